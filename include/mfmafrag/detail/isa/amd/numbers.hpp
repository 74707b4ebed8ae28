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
         (is_ocp && current_family.converted_bytes == byte_floats::ocp);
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

/// Whether `narrow_pair<To>` exists. The older v_cvt_pkrtz_f16_f32 does not count: it rounds toward zero.
template <number_format To>
inline constexpr bool narrows_pairs = is_own_byte_float(To) || narrows_vectors(To);

/// Two converted values, side by side from the lowest bit.
template <number_format To, class Float>
MFMAFRAG_DEVICE unsigned narrow_pair(Float low, Float high) {
  if constexpr (bits_of(To) == 16) {
    return narrow_vector<To>(low, high);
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

/// Whether `widen_pair<From>` exists.
template <number_format From>
inline constexpr bool widens_pairs = is_own_byte_float(From);

/// The exact values of two bytes.
template <number_format From, class Pair>
MFMAFRAG_DEVICE array<float, 2> widen_pair(Pair bytes) {
  if constexpr (fields_of(From).mantissa_bits == 3) {
    return bit_cast<array<float, 2>>(__builtin_amdgcn_cvt_pk_f32_fp8(bytes, false));
  } else {
    return bit_cast<array<float, 2>>(__builtin_amdgcn_cvt_pk_f32_bf8(bytes, false));
  }
}

MFMAFRAG_DEVICE float approximate_exp2(float x) { return __builtin_amdgcn_exp2f(x); }

}  // namespace mfmafrag::detail
