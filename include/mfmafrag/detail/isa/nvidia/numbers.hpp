// NVIDIA's instructions that convert two values at once, and its exponential. See amd/numbers.hpp for
// the contracts.
#pragma once

#include "../../core/format.hpp"
#include "../runtime.hpp"
#include "../targets.hpp"

namespace mfmafrag::detail {

/// CUDA 12.0 converts fp8 on sm_90 only.
inline constexpr bool converts_byte_floats = current_family.converted_bytes == byte_floats::ocp &&
                                             (MFMAFRAG_CUDA_AT_LEAST(1201) || current_isa != instruction_set::sm89);

template <number_format From>
inline constexpr bool widens_pairs = converts_byte_floats && (From == number_format::fp8 || From == number_format::bf8);

template <number_format To>
inline constexpr bool narrows_pairs =
    is_nvidia(current_isa) && (widens_pairs<To> || bits_of(To) == 16 || (is_integer(To) && bits_of(To) == 8));

inline constexpr bool rounds_to_bf16 = true;

/// PTX names the upper value first.
template <number_format To>
MFMAFRAG_DEVICE unsigned narrow_pair(float low, float high) {
  conditional<widens_pairs<To>, unsigned short, unsigned> pair;
  if constexpr (To == number_format::f16) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else if constexpr (To == number_format::bf16) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else if constexpr (To == number_format::fp8) {
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
  } else if constexpr (To == number_format::bf8) {
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
  } else if constexpr (To == number_format::i8) {
    asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, 0;" : "=r"(pair) : "r"(__float2int_rn(high)), "r"(__float2int_rn(low)));
  } else {
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(pair) : "r"(__float2int_rn(high)), "r"(__float2int_rn(low)));
  }
  return pair;
}

template <number_format To>
inline constexpr bool narrows_with_scale = false;

template <number_format To, class Float>
MFMAFRAG_DEVICE unsigned narrow_with_scale(unsigned word, int pair, Float low, Float high, unsigned scale) = delete;

template <number_format From, number_format To>
inline constexpr bool widens_to_halves = widens_pairs<From> && To == number_format::f16;

template <number_format From, number_format To, int Pair>
MFMAFRAG_DEVICE unsigned widen_to_halves(unsigned codes) {
  const auto bytes = static_cast<unsigned short>(codes >> 16 * Pair);
  unsigned halves;
  if constexpr (From == number_format::fp8) {
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(bytes));
  } else {
    asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(halves) : "h"(bytes));
  }
  return halves;
}

template <number_format From, bool Upper = false>
MFMAFRAG_DEVICE array<float, 2> widen_pair(unsigned bytes) {
  const unsigned halves = widen_to_halves<From, number_format::f16, Upper ? 1 : 0>(bytes);
  return detail::bit_cast<array<float, 2>>(__half22float2(bit_cast<__half2>(halves)));
}

inline constexpr bool always_keeps_subnormal_pairs = true;

template <number_format Format>
MFMAFRAG_DEVICE unsigned multiply_add_pairs(unsigned values, unsigned factors, unsigned terms) {
  if constexpr (Format == number_format::f16) {
    asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(values) : "r"(factors), "r"(terms));
  } else {
    asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(values) : "r"(factors), "r"(terms));
  }
  return values;
}

inline constexpr bool subtracts_bf16_pairs = true;

template <number_format Format>
MFMAFRAG_DEVICE unsigned subtract_pairs(unsigned from, unsigned amounts) {
  if constexpr (Format == number_format::f16) {
    asm("sub.f16x2 %0, %0, %1;" : "+r"(from) : "r"(amounts));
  } else {  // Before sm_90 bf16 has no subtraction. This adds -1 times the amounts.
    from = multiply_add_pairs<Format>(amounts, 0xbf80bf80, from);
  }
  return from;
}

MFMAFRAG_DEVICE unsigned multiply_f16_pairs(unsigned values, unsigned factors) {
  asm("mul.f16x2 %0, %0, %1;" : "+r"(values) : "r"(factors));
  return values;
}

/// prmt has no zero, but a selector of 8 or more repeats a byte's top bit.
template <int Byte>
MFMAFRAG_DEVICE unsigned bytes_as_halves(unsigned low, unsigned high) {
  asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "n"(0x8480 + 0x1111 * Byte));
  return low;
}

MFMAFRAG_DEVICE unsigned exact_f16_pair(float low, float high) {
  return detail::bit_cast<unsigned>(__floats2half2_rn(low, high));
}

template <class Word>
MFMAFRAG_DEVICE Word opaque(Word value) {
  return value;
}
template <class T>
MFMAFRAG_DEVICE T* opaque(T* address) {
  asm("" : "+l"(address));
  return address;
}

/// See amd/neighbours.hpp.
template <char Symbol>
inline constexpr bool combines_neighbours = false;

template <char Symbol, int Lanes, class Float>
MFMAFRAG_DEVICE void combine_neighbours(Float* four) = delete;
class unpaired_word {
  unsigned word_;

 public:
  MFMAFRAG_DEVICE explicit unpaired_word(unsigned value) : word_(value) {}
  [[nodiscard]] MFMAFRAG_DEVICE unsigned opaque_value() const { return word_; }
};

MFMAFRAG_DEVICE float approximate_reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

MFMAFRAG_DEVICE float approximate_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

}  // namespace mfmafrag::detail
