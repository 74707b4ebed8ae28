// What HIP's 8- and 16-bit floating-point classes have in common.
#pragma once

#include <limits>
#include <type_traits>

#include "number_formats.hpp"

namespace mfmafrag_emulator::detail {

template <class T>
using if_number = std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, _Float16>, int>;

inline float widen(const number_format& format, unsigned code) { return static_cast<float>(decode(format, code)); }

inline unsigned short narrow(const number_format& format, double value, rounding mode = rounding::nearest_even) {
  return static_cast<unsigned short>(encode(format, value, mode));
}

// As the GPU converts: toward zero, with NaN as 0, and never out of range.
template <class Integer>
Integer saturated(double value) {
  constexpr Integer least = std::numeric_limits<Integer>::min(), most = std::numeric_limits<Integer>::max();
  if (value >= static_cast<double>(most)) return most;
  return value <= static_cast<double>(least) ? least : value == value ? static_cast<Integer>(value) : 0;
}

}  // namespace mfmafrag_emulator::detail

#define MFMAFRAG_EMULATOR_ARITHMETIC(type, to_float, from_float, sign, compound)                               \
  inline type operator sign(const type& a, const type& b) { return from_float(to_float(a) sign to_float(b)); } \
  inline type& operator compound(type& a, const type& b) { return a = a sign b; }

#define MFMAFRAG_EMULATOR_COMPARISON(type, to_float, sign) \
  inline bool operator sign(const type& a, const type& b) { return to_float(a) sign to_float(b); }

// The operators of a class that computes in float.
#define MFMAFRAG_EMULATOR_OPERATORS(type, to_float, from_float)   \
  MFMAFRAG_EMULATOR_ARITHMETIC(type, to_float, from_float, +, +=) \
  MFMAFRAG_EMULATOR_ARITHMETIC(type, to_float, from_float, -, -=) \
  MFMAFRAG_EMULATOR_ARITHMETIC(type, to_float, from_float, *, *=) \
  MFMAFRAG_EMULATOR_ARITHMETIC(type, to_float, from_float, /, /=) \
  MFMAFRAG_EMULATOR_COMPARISON(type, to_float, ==)                \
  MFMAFRAG_EMULATOR_COMPARISON(type, to_float, !=)                \
  MFMAFRAG_EMULATOR_COMPARISON(type, to_float, <)                 \
  MFMAFRAG_EMULATOR_COMPARISON(type, to_float, <=)                \
  MFMAFRAG_EMULATOR_COMPARISON(type, to_float, >)                 \
  MFMAFRAG_EMULATOR_COMPARISON(type, to_float, >=)                \
  inline type operator+(const type& value) { return value; }      \
  inline type operator-(const type& value) { return from_float(-to_float(value)); }
