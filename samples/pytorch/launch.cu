#include "launch.hpp"

#include "../flash_attention/launch.hpp"

namespace attention {
namespace {

/// Calls `start` with a value of the queries' type, and the head size as a constant.
template <class Start>
const char* with_kernel(bool bfloat16, int head_size, Start start) {
  const auto of_size = [&](auto size) { return bfloat16 ? start(bfloat16_t(), size) : start(float16_t(), size); };
  if (head_size == 64) return of_size(std::integral_constant<int, 64>());
  if (head_size == 128) return of_size(std::integral_constant<int, 128>());
  if (head_size == 256) return of_size(std::integral_constant<int, 256>());
  return fault_in_head_size(head_size);
}

}  // namespace

const char* launch_any(const problem& p, bool bfloat16, int head_size, int device, void* stream) {
  return with_kernel(bfloat16, head_size, [&](auto element, auto size) {
    return launch<decltype(element), decltype(size)::value>(p, device_target(device), static_cast<hipStream_t>(stream));
  });
}

const char* launch_any(const decoding& p, bool bfloat16, cache_type cache, int head_size, int splits, float* workspace,
                       int device, void* stream) {
  return with_kernel(bfloat16, head_size, [&](auto element, auto size) {
    using T = decltype(element);
    constexpr int head = decltype(size)::value;
    const auto start = cache == cache_type::fp8        ? launch_decoding<T, float8_t, head>
                       : cache == cache_type::fp8_fnuz ? launch_decoding<T, float8_fnuz_t, head>
                                                       : launch_decoding<T, T, head>;
    return start(p, splits, workspace, device_target(device), static_cast<hipStream_t>(stream));
  });
}

int compute_units_of(int device) {
  int count = 0;
  return hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, device) == hipSuccess ? count : 1;
}

}  // namespace attention
