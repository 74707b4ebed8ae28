// rocWMMA's helpers for integers and coordinates, and the short names of its types.
#pragma once

#include "types.hpp"
#include "utility/vector.hpp"

#include "../../../fragment.hpp"

namespace rocwmma {

using mfmafrag::col_major;
using mfmafrag::row_major;

template <class Integer, class Divisor>
MFMAFRAG_CONSTEXPR Integer ceil_div(Integer value, Divisor divisor) {
  return static_cast<Integer>((value + divisor - 1) / divisor);
}

/// rocWMMA 1's name. Programs for rocWMMA 2 often have a `ceilDiv` of their own, which the pack lets win.
template <class Integer, class... Divisor>
MFMAFRAG_CONSTEXPR Integer ceilDiv(Integer value, Divisor... divisor) {
  return rocwmma::ceil_div(value, divisor...);
}

template <class Integer>
MFMAFRAG_CONSTEXPR Integer next_multiple(Integer value, Integer step) {
  return static_cast<Integer>(rocwmma::ceil_div(value, step) * step);
}

template <class Integer, class = enable_if_integral_t<Integer>>
MFMAFRAG_CONSTEXPR bool is_pow2(Integer value) {
  return value > 0 && (value & (value - 1)) == 0;
}

/// The least power of two that is no less than `value`; 0 stays 0.
template <class Integer, class = enable_if_integral_t<Integer>>
MFMAFRAG_CONSTEXPR Integer next_pow2(Integer value) {
  return value <= 1 ? value : static_cast<Integer>(uint64_t{2} << (63 - __builtin_clzll(value - 1)));
}

template <uint32_t Value>
struct Log2 {
  static_assert((Value & (Value - 1)) == 0, "rocwmma::Log2 needs a power of two");
  static constexpr uint32_t value = Value == 0 ? 0 : __builtin_ctz(Value);
};

template <uint32_t Bits>
struct LsbMask {
  static constexpr auto value = static_cast<uint32_t>((uint64_t{1} << Bits) - 1);
};

MFMAFRAG_CONSTEXPR Coord2d make_coord2d(uint32_t row, uint32_t column) { return {row, column}; }

namespace detail {

template <class T>
inline constexpr const char* short_name = nullptr;
#define MFMAFRAG_NAME(type, name) \
  template <>                     \
  inline constexpr const char* short_name<type> = name;
MFMAFRAG_NAME(float8_t, "f8")
MFMAFRAG_NAME(bfloat8_t, "bf8")
MFMAFRAG_NAME(float8_fnuz_t, "f8(fnuz)")
MFMAFRAG_NAME(bfloat8_fnuz_t, "bf8(fnuz)")
MFMAFRAG_NAME(float16_t, "f16")
MFMAFRAG_NAME(__half, "h16")
MFMAFRAG_NAME(bfloat16_t, "bf16")
MFMAFRAG_NAME(xfloat32_t, "xf32")
MFMAFRAG_NAME(float, "f32")
MFMAFRAG_NAME(double, "f64")
MFMAFRAG_NAME(int8_t, "i8")
MFMAFRAG_NAME(uint8_t, "u8")
MFMAFRAG_NAME(int16_t, "i16")
MFMAFRAG_NAME(uint16_t, "u16")
MFMAFRAG_NAME(int32_t, "i32")
MFMAFRAG_NAME(uint32_t, "u32")
MFMAFRAG_NAME(int64_t, "i64")
MFMAFRAG_NAME(uint64_t, "u64")
MFMAFRAG_NAME(row_major, "T")
MFMAFRAG_NAME(col_major, "N")
#undef MFMAFRAG_NAME

}  // namespace detail

template <class T>
MFMAFRAG_CONSTEXPR const char* dataTypeToString() {
  static_assert(detail::short_name<T> != nullptr, "rocwmma::dataTypeToString takes an element type or a layout");
  return detail::short_name<T>;
}

}  // namespace rocwmma
