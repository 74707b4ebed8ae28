/// \file
/// `hipExtLaunchKernelGGL` on the emulator.
#pragma once

#include "hip_runtime.h"

namespace mfmafrag_emulator::detail {

// The text of a macro's first argument, given that of them all.
struct first_argument {
  explicit first_argument(const char* arguments) {
    int depth = 0;
    for (std::size_t length = 0; length + 1 < sizeof(text) && arguments[length] != 0; ++length) {
      const char next = arguments[length];
      if (next == ',' && depth == 0) break;
      depth += next == '(' || next == '<' ? 1 : next == ')' || next == '>' ? -1 : 0;
      text[length] = next;
    }
  }
  char text[256] = {};
};

template <class... Parameters>
void launch_between_events(const char* call, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                           std::size_t shared_bytes, hipStream_t stream, hipEvent_t start, hipEvent_t end,
                           unsigned /*flags*/, converted<Parameters>... arguments) {
  if (start != nullptr) hipEventRecord(start, stream);
  const first_argument name(call);
  run_kernel(name.text, kernel, {grid, block, shared_bytes}, arguments...);
  if (end != nullptr) hipEventRecord(end, stream);
}

}  // namespace mfmafrag_emulator::detail

/// As hipLaunchKernelGGL, with a start event, a stop event and flags before the kernel's arguments. In HIP
/// this is a function, so the kernel's template arguments need no parentheses.
#define hipExtLaunchKernelGGL(...) ::mfmafrag_emulator::detail::launch_between_events(#__VA_ARGS__, __VA_ARGS__)
