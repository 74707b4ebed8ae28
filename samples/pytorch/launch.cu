#include "launch.hpp"

#include <map>

#include "../flash_attention/launch.hpp"

namespace attention {

const char* launch_any(const problem& p, bool bfloat16, int head_size, int device, void* stream) {
  if (head_size != 64 && head_size != 128) return "the head size must be 64 or 128";
  thread_local std::map<int, target> targets;  // Asking the driver takes longer than a small kernel.
  if (targets.count(device) == 0) targets[device] = device_target(device);

  const auto of_f16 = head_size == 64 ? launch<float16_t, 64> : launch<float16_t, 128>;
  const auto of_bf16 = head_size == 64 ? launch<bfloat16_t, 64> : launch<bfloat16_t, 128>;
  return (bfloat16 ? of_bf16 : of_f16)(p, targets[device], static_cast<hipStream_t>(stream));
}

}  // namespace attention
