// The boundary between the two halves of the extension, so that the GPU compiler reads no PyTorch header.
#pragma once

#include "../flash_attention/problem.hpp"

namespace attention {

/// Starts the kernel on a stream of `device`, which must be current. Returns null, or else what is wrong.
const char* launch_any(const problem& p, bool bfloat16, int head_size, int device, void* stream);

}  // namespace attention
