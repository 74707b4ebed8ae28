// The instructions of gfx950 and gfx1250 that scale each run of 32 or 16 inputs along K by a power of two.
// A scale is a byte in the OCP format E8M0: the exponent plus 127.
#pragma once

#include "mfma.hpp"
#include "wmma_narrow.hpp"

namespace mfmafrag {

// clang-format off
#define MFMAFRAG_MFMA_SCALE(type, size, k)                                                                   \
  MFMAFRAG_MFMA_F8F6F4(type, type, size, k, 32, MFMAFRAG_SCALED(unsigned), with.a_scale_set,                 \
                       static_cast<int>(a_scale), with.b_scale_set, static_cast<int>(b_scale))

// Each operand has its set, its format (0 for E8M0) and its scales.
#define MFMAFRAG_WMMA_SCALES(integer)                                                                        \
  (, with.a_scale_set, 0, static_cast<integer>(a_scale), with.b_scale_set, 0, static_cast<integer>(b_scale), \
   false, false)

/// @cond
namespace instructions {
MFMAFRAG_MFMA_SCALE(mfma_scale_f32_16x16x128_f8f6f4, 16, 128)
MFMAFRAG_MFMA_SCALE(mfma_scale_f32_32x32x64_f8f6f4, 32, 64)
MFMAFRAG_GFX1250_F8F6F4(wmma_scale_f32_16x16x128_f8f6f4, 32, MFMAFRAG_SCALED(unsigned),
                        MFMAFRAG_WMMA_SCALES(int))
MFMAFRAG_GFX1250_F8F6F4(wmma_scale16_f32_16x16x128_f8f6f4, 16, MFMAFRAG_SCALED(unsigned long long),
                        MFMAFRAG_WMMA_SCALES(long long))
}  // namespace instructions
/// @endcond

#define MFMAFRAG_SCALED_F4_TABLE(X)                                                                          \
  MFMAFRAG_GFX1250_F4(X, wmma_scale_f32_32x16x128_f4, 32, MFMAFRAG_SCALED(unsigned),                         \
                      MFMAFRAG_WMMA_SCALES(int))                                                             \
  MFMAFRAG_GFX1250_F4(X, wmma_scale16_f32_32x16x128_f4, 16, MFMAFRAG_SCALED(unsigned long long),             \
                      MFMAFRAG_WMMA_SCALES(long long))

MFMAFRAG_DEFINE_TABLE(scaled_f4_instructions, MFMAFRAG_SCALED_F4_TABLE)
// clang-format on

namespace detail {

/// Keeps scales in a vector register, where a fragment's loads leave them anyway. Of a scalar one gfx1250
/// reads only the lowest byte, and both targets take the constant 0 for no scaling.
template <int Count>
MFMAFRAG_DEVICE auto per_lane(words<Count> scales) {
  auto value = bit_cast<conditional<Count == 1, unsigned, unsigned long long>>(scales);
#ifdef __AMDGCN__
  __asm__("" : "+v"(value));
#endif
  return value;
}

using scaled_instructions = join<f8f6f4_pairs<instructions::mfma_scale_f32_16x16x128_f8f6f4>,
                                 f8f6f4_pairs<instructions::mfma_scale_f32_32x32x64_f8f6f4>,
                                 f8f6f4_pairs<instructions::wmma_scale_f32_16x16x128_f8f6f4>,
                                 f8f6f4_pairs<instructions::wmma_scale16_f32_16x16x128_f8f6f4>, scaled_f4_instructions>;

}  // namespace detail
}  // namespace mfmafrag
