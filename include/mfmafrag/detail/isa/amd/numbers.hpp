// AMD's instructions that convert two values at once, and its exponential.
#pragma once

#include "../../core/small_float.hpp"
#include "../runtime.hpp"
#include "../targets.hpp"

namespace mfmafrag::detail {

/// Whether the conversion instructions' "fp8" or "bf8" is this format.
MFMAFRAG_CONSTEXPR bool is_own_byte_float(number_format format) {
  const bool is_fnuz = format == number_format::fp8_fnuz || format == number_format::bf8_fnuz;
  const bool is_ocp = format == number_format::fp8 || format == number_format::bf8;
  return (is_fnuz && current_family.converted_bytes == byte_floats::fnuz) ||
         (is_ocp && (current_family.converted_bytes == byte_floats::ocp ||
                     current_family.converted_bytes == byte_floats::ocp_and_scaled));
}

#ifdef MFMAFRAG_HIP_COMPILER
/// v_cvt_pk_f16_f32 and v_cvt_pk_bf16_f32, where they exist, have no builtins: clang selects them for
/// casts of vectors. Elsewhere such a cast to f16 ends in v_pack_b32_f16, which beats shifts and masks.
MFMAFRAG_CONSTEXPR bool narrows_vectors(number_format to) {
  constexpr bool has_pairs = current_family.converted_halves == paired_halves::f16_and_bf16;
  return to == number_format::f16 || (to == number_format::bf16 && has_pairs);
}

template <number_format To>
MFMAFRAG_DEVICE unsigned narrow_vector(float low, float high) {
  using floats = float __attribute__((ext_vector_type(2)));
  using halves = conditional<To == number_format::f16, _Float16, __bf16> __attribute__((ext_vector_type(2)));
  return bit_cast<unsigned>(__builtin_convertvector(floats{low, high}, halves));
}
#else
constexpr bool narrows_vectors(number_format /*to*/) { return false; }

template <number_format To>
unsigned narrow_vector(float low, float high) = delete;
#endif

/// Whether an instruction rounds floats to bf16.
inline constexpr bool rounds_to_bf16 = current_family.converted_halves == paired_halves::f16_and_bf16;

/// Whether `narrow_pair<To>` exists. The older v_cvt_pkrtz_f16_f32 does not count: it rounds toward zero.
template <number_format To>
inline constexpr bool narrows_pairs = is_own_byte_float(To) || narrows_vectors(To) || To == number_format::bf16;

/// Two converted values, side by side from the lowest bit.
template <number_format To, class Float>
MFMAFRAG_DEVICE unsigned narrow_pair(Float low, Float high) {
  if constexpr (narrows_vectors(To)) {
    return narrow_vector<To>(low, high);
  } else if constexpr (To == number_format::bf16) {  // One permute does the shifts and masks of both.
    return __builtin_amdgcn_perm(round_upper_bits<16>(high), round_upper_bits<16>(low), 0x07060302);
  } else {
    // The instructions overflow to NaN or infinity, and the median would turn NaN into a number.
    const float most = decode_small<To>(fields_of(To).largest);
    low = is_nan(low) ? low : __builtin_amdgcn_fmed3f(low, -most, most);
    high = is_nan(high) ? high : __builtin_amdgcn_fmed3f(high, -most, most);
    if constexpr (fields_of(To).mantissa_bits == 3) {
      return static_cast<unsigned>(__builtin_amdgcn_cvt_pk_fp8_f32(low, high, 0, false));
    } else {
      return static_cast<unsigned>(__builtin_amdgcn_cvt_pk_bf8_f32(low, high, 0, false));
    }
  }
}

/// Whether `narrow_with_scale<To>` exists.
template <number_format To>
inline constexpr bool narrows_with_scale =
    current_family.converted_bytes == byte_floats::ocp_and_scaled &&
    MFMAFRAG_HAS_AMD_BUILTIN(cvt_scalef32_pk_fp4_f32) && (To == number_format::fp4 || is_own_byte_float(To));

/// `word` with its `pair`-th two codes replaced by those of two values that are no NaN, each divided by
/// 2^(`scale` - 127). `pair` must be a constant once loops are unrolled.
template <number_format To, class Float>
MFMAFRAG_DEVICE unsigned narrow_with_scale(unsigned word, int pair, Float low, Float high, unsigned scale) {
  const auto divisor = bit_cast<float>(scale << 23);  // Only its exponent is read.
  if constexpr (To == number_format::fp4) {           // It has no infinity, so it saturates.
    switch (pair) {
      case 0: return __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(word, low, high, divisor, 0);
      case 1: return __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(word, low, high, divisor, 1);
      case 2: return __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(word, low, high, divisor, 2);
      default: return __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(word, low, high, divisor, 3);
    }
  } else {
    const auto most =
        bit_cast<float>(bit_cast<unsigned>(decode_small<To>(fields_of(To).largest)) + ((scale - 127) << 23));
    low = __builtin_amdgcn_fmed3f(low, -most, most);
    high = __builtin_amdgcn_fmed3f(high, -most, most);
    using halves = short __attribute__((vector_size(4)));
    const auto old = bit_cast<halves>(word);
    if constexpr (To == number_format::fp8) {
      return bit_cast<unsigned>(pair == 0 ? __builtin_amdgcn_cvt_scalef32_pk_fp8_f32(old, low, high, divisor, false)
                                          : __builtin_amdgcn_cvt_scalef32_pk_fp8_f32(old, low, high, divisor, true));
    } else {
      return bit_cast<unsigned>(pair == 0 ? __builtin_amdgcn_cvt_scalef32_pk_bf8_f32(old, low, high, divisor, false)
                                          : __builtin_amdgcn_cvt_scalef32_pk_bf8_f32(old, low, high, divisor, true));
    }
  }
}

/// Whether `widen_pair<From>` exists.
template <number_format From>
inline constexpr bool widens_pairs = is_own_byte_float(From);

/// The exact values of a register's lower two bytes, or its upper two.
template <number_format From, bool Upper = false, class Word>
MFMAFRAG_DEVICE array<float, 2> widen_pair(Word bytes) {
  if constexpr (fields_of(From).mantissa_bits == 3) {
    return bit_cast<array<float, 2>>(__builtin_amdgcn_cvt_pk_f32_fp8(bytes, Upper));
  } else {
    return bit_cast<array<float, 2>>(__builtin_amdgcn_cvt_pk_f32_bf8(bytes, Upper));
  }
}

/// Whether `widen_to_halves<From, To>` exists, where `To` is f16 or bf16.
template <number_format From, number_format To>
inline constexpr bool widens_to_halves = current_family.converted_bytes == byte_floats::ocp_and_scaled &&
                                         MFMAFRAG_HAS_AMD_BUILTIN(cvt_scalef32_pk_bf16_fp4) &&
                                         (From == number_format::fp4 || From == number_format::fp8 ||
                                          (From == number_format::bf8 && To == number_format::bf16));

/// The register's `Pair`-th two codes, as a pair of 16-bit floats. The instructions also scale, here by 1.
template <number_format From, number_format To, int Pair, class Word>
MFMAFRAG_DEVICE unsigned widen_to_halves(Word codes) {
  constexpr bool to_f16 = To == number_format::f16;
  if constexpr (From == number_format::fp4 && to_f16) {
    return bit_cast<unsigned>(__builtin_amdgcn_cvt_scalef32_pk_f16_fp4(codes, 1.0F, Pair));
  } else if constexpr (From == number_format::fp4) {
    return bit_cast<unsigned>(__builtin_amdgcn_cvt_scalef32_pk_bf16_fp4(codes, 1.0F, Pair));
  } else if constexpr (From == number_format::bf8) {
    return bit_cast<unsigned>(__builtin_amdgcn_cvt_scalef32_pk_bf16_bf8(codes, 1.0F, Pair == 1));
  } else if constexpr (to_f16) {
    return bit_cast<unsigned>(__builtin_amdgcn_cvt_scalef32_pk_f16_fp8(codes, 1.0F, Pair == 1));
  } else {
    return bit_cast<unsigned>(__builtin_amdgcn_cvt_scalef32_pk_bf16_fp8(codes, 1.0F, Pair == 1));
  }
}

template <class Combine>
MFMAFRAG_DEVICE unsigned combine_f16_pairs(unsigned left, unsigned right, Combine combine) {
#ifdef MFMAFRAG_HIP_COMPILER
  using halves = _Float16 __attribute__((ext_vector_type(2)));
  return bit_cast<unsigned>(combine(bit_cast<halves>(left), bit_cast<halves>(right)));
#else
  const auto a = bit_cast<array<_Float16, 2>>(left), b = bit_cast<array<_Float16, 2>>(right);
  return bit_cast<unsigned>(array<_Float16, 2>{{combine(a[0], b[0]), combine(a[1], b[1])}});
#endif
}

/// Whether `subtract_pairs` takes bf16. It always takes f16.
inline constexpr bool subtracts_bf16_pairs = false;

template <number_format Format>
MFMAFRAG_DEVICE unsigned subtract_pairs(unsigned from, unsigned amounts) {
  static_assert(Format == number_format::f16);
  return combine_f16_pairs(from, amounts, [](auto a, auto b) { return a - b; });
}

MFMAFRAG_DEVICE unsigned multiply_f16_pairs(unsigned values, unsigned factors) {
  return combine_f16_pairs(values, factors, [](auto a, auto b) { return a * b; });
}

/// Whether the next two exist, and no compiler flag makes the first flush subnormals. Here `-fdenormal-fp-math` would.
inline constexpr bool always_keeps_subnormal_pairs = false;

template <number_format Format, class Word>
MFMAFRAG_DEVICE unsigned multiply_add_pairs(Word values, unsigned factors, unsigned terms) = delete;

/// That byte of `low` and of `high`, each with a zero above it. The one of `low` must be less than 128.
template <int Byte>
MFMAFRAG_DEVICE unsigned bytes_as_halves(unsigned low, unsigned high) = delete;

/// Two floats that f16 holds exactly, so that rounding toward zero does no harm.
MFMAFRAG_DEVICE unsigned exact_f16_pair(float low, float high) {
  return bit_cast<unsigned>(__builtin_amdgcn_cvt_pkrtz(low, high));
}

/// The value, of which the compiler then knows nothing. If LLVM sees how a register was masked, it extracts each field
/// by itself.
template <class Word>
MFMAFRAG_DEVICE Word opaque(Word value) {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  __asm__("" : "+v"(value));
#endif
  return value;
}

/// Four words are also made to lie in adjacent registers.
MFMAFRAG_DEVICE words<4> opaque(words<4> value) {
  using vector = unsigned __attribute__((vector_size(16)));
  return bit_cast<words<4>>(opaque(bit_cast<vector>(value)));
}

/// A word that LLVM does not join with a neighbouring `unsigned`. From gfx90a on such a pair must start on an even
/// register, which can take a copy. As a `float` it would stay in scratch memory if it were made of halves.
class unpaired_word {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  using other_type = __attribute__((address_space(3))) char*;  // An address in LDS has 32 bits.
#else
  using other_type = size_t;
#endif
  other_type word_;

 public:
  MFMAFRAG_DEVICE explicit unpaired_word(size_t value) : word_(other_type(value)) {}
  [[nodiscard]] MFMAFRAG_DEVICE unsigned opaque_value() const { return static_cast<unsigned>(size_t(opaque(word_))); }
};

enum class transcendental { exp2, reciprocal };

/// On gfx125x the next vector instruction must not overwrite `x`, and clang 22 and 23 let a v_dual do so.
template <transcendental Function>
MFMAFRAG_DEVICE float approximate(float x) {
  constexpr bool is_read_late = current_isa == instruction_set::gfx1250;
  if constexpr (is_read_late) x = opaque(x);  // Or else a negation would be folded in, and another register read.
  float result = Function == transcendental::exp2 ? __builtin_amdgcn_exp2f(x) : __builtin_amdgcn_rcpf(x);
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  if constexpr (is_read_late) __asm__("v_nop" : "+v"(result) : "v"(x));
#endif
  return result;
}

MFMAFRAG_DEVICE float approximate_exp2(float x) { return approximate<transcendental::exp2>(x); }
MFMAFRAG_DEVICE float approximate_reciprocal(float x) { return approximate<transcendental::reciprocal>(x); }

}  // namespace mfmafrag::detail
