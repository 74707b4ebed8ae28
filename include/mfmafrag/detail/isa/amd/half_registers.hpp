// gfx942 and gfx950 cannot forward half a register to the next instruction.
#pragma once

#include "../../core/compiler.hpp"

namespace mfmafrag::detail {

/// The value, for a conversion to f16 that must not be fused with the arithmetic before it. That would give a
/// v_fma_mixlo_f16, after which clang 18 to 23 leave out the wait state.
MFMAFRAG_HOST_DEVICE float unfused(float value) {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__) && \
    (defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__))
  if (!__builtin_constant_p(value)) __asm__("" : "+v"(value));
#endif
  return value;
}

}  // namespace mfmafrag::detail
