// The functions that HIP has for both __half and __hip_bfloat16, and for their pairs. Where HIP's code and its
// reference disagree, as on `__half2int_rn`, which truncates, the function is left out.
#pragma once

#include <cmath>
#include <type_traits>

#include "small_float.hpp"

// `wide` makes a double of a value, and `narrowed` rounds one. A double has more than twice the precision, so one
// operation in it and a second rounding are exact.
#define MFMAFRAG_EMULATOR_UNARY(One, Pair, name, pair_name, result) \
  inline One name(One value) {                                      \
    const double x = mfmafrag_emulator::detail::wide(value);        \
    return mfmafrag_emulator::detail::narrowed<One>(result);        \
  }                                                                 \
  inline Pair pair_name(Pair value) { return {name(value.x), name(value.y)}; }

#define MFMAFRAG_EMULATOR_BINARY(One, Pair, name, pair_name, result)                                      \
  inline One name(One first, One second) {                                                                \
    const double a = mfmafrag_emulator::detail::wide(first), b = mfmafrag_emulator::detail::wide(second); \
    return mfmafrag_emulator::detail::narrowed<One>(result);                                              \
  }                                                                                                       \
  inline Pair pair_name(Pair a, Pair b) { return {name(a.x, b.x), name(a.y, b.y)}; }

// For pairs, one form gives 1 or 0 in each half, and the other says whether it holds in both. The form that ends in
// u also holds if either is NaN.
#define MFMAFRAG_EMULATOR_RELATION(One, Pair, name, sign)                                            \
  inline bool __h##name(One a, One b) {                                                              \
    return mfmafrag_emulator::detail::wide(a) sign mfmafrag_emulator::detail::wide(b);               \
  }                                                                                                  \
  inline bool __h##name##u(One a, One b) { return __hisnan(a) || __hisnan(b) || __h##name(a, b); }   \
  inline bool __hb##name##2(Pair a, Pair b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }   \
  inline Pair __h##name##2(Pair a, Pair b) {                                                         \
    using mfmafrag_emulator::detail::narrowed;                                                       \
    return {narrowed<One>(__h##name(a.x, b.x) ? 1 : 0), narrowed<One>(__h##name(a.y, b.y) ? 1 : 0)}; \
  }

// `one` and `pair` are the types as the functions' names spell them.
#define MFMAFRAG_EMULATOR_HALF_FUNCTIONS(One, Pair, one, pair)                                               \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hadd, __hadd2, a + b)                                                \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hsub, __hsub2, a - b)                                                \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hmul, __hmul2, (a * b))                                              \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hdiv, __h2div, a / b)                                                \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hadd_rn, __hadd2_rn, a + b)                                          \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hsub_rn, __hsub2_rn, a - b)                                          \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hmul_rn, __hmul2_rn, (a * b))                                        \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hmax, __hmax2, std::fmax(a, b))                                      \
  MFMAFRAG_EMULATOR_BINARY(One, Pair, __hmin, __hmin2, std::fmin(a, b))                                      \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, __hneg, __hneg2, -x)                                                    \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, __habs, __habs2, std::fabs(x))                                          \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hceil, h2ceil, std::ceil(x))                                            \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hfloor, h2floor, std::floor(x))                                         \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hrint, h2rint, std::rint(x))                                            \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, htrunc, h2trunc, std::trunc(x))                                         \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hsin, h2sin, std::sin(x))                                               \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hcos, h2cos, std::cos(x))                                               \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hexp, h2exp, std::exp(x))                                               \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hexp2, h2exp2, std::exp2(x))                                            \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hexp10, h2exp10, std::pow(10.0, x))                                     \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hlog, h2log, std::log(x))                                               \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hlog2, h2log2, std::log2(x))                                            \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hlog10, h2log10, std::log10(x))                                         \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hrcp, h2rcp, 1 / x)                                                     \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hsqrt, h2sqrt, std::sqrt(x))                                            \
  MFMAFRAG_EMULATOR_UNARY(One, Pair, hrsqrt, h2rsqrt, 1 / std::sqrt(x))                                      \
  inline bool __hisnan(One value) { return std::isnan(mfmafrag_emulator::detail::wide(value)); }             \
  inline bool __hisinf(One value) { return std::isinf(mfmafrag_emulator::detail::wide(value)); }             \
  MFMAFRAG_EMULATOR_RELATION(One, Pair, eq, ==)                                                              \
  MFMAFRAG_EMULATOR_RELATION(One, Pair, ne, !=)                                                              \
  MFMAFRAG_EMULATOR_RELATION(One, Pair, lt, <)                                                               \
  MFMAFRAG_EMULATOR_RELATION(One, Pair, le, <=)                                                              \
  MFMAFRAG_EMULATOR_RELATION(One, Pair, gt, >)                                                               \
  MFMAFRAG_EMULATOR_RELATION(One, Pair, ge, >=)                                                              \
  inline One __hfma(One a, One b, One c) {                                                                   \
    using mfmafrag_emulator::detail::wide;                                                                   \
    return mfmafrag_emulator::detail::narrowed<One>(wide(a) * wide(b) + wide(c));                            \
  }                                                                                                          \
  inline Pair __hfma2(Pair a, Pair b, Pair c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }     \
  inline Pair __halves2##pair(One low, One high) { return {low, high}; }                                     \
  inline Pair __##one##2##pair(One value) { return {value, value}; }                                         \
  inline One __low2##one(Pair value) { return value.x; }                                                     \
  inline One __high2##one(Pair value) { return value.y; }                                                    \
  inline Pair __low2##pair(Pair value) { return {value.x, value.x}; }                                        \
  inline Pair __high2##pair(Pair value) { return {value.y, value.y}; }                                       \
  inline Pair __lows2##pair(Pair a, Pair b) { return {a.x, b.x}; }                                           \
  inline Pair __highs2##pair(Pair a, Pair b) { return {a.y, b.y}; }                                          \
  inline Pair __lowhigh2highlow(Pair value) { return {value.y, value.x}; }                                   \
  inline float __low2float(Pair value) { return __##one##2float(value.x); }                                  \
  inline float __high2float(Pair value) { return __##one##2float(value.y); }                                 \
  inline One __ushort_as_##one(unsigned short bits) { return __builtin_bit_cast(One, bits); }                \
  inline One __short_as_##one(short bits) { return __builtin_bit_cast(One, bits); }                          \
  inline unsigned short __##one##_as_ushort(One value) { return __builtin_bit_cast(unsigned short, value); } \
  inline short __##one##_as_short(One value) { return __builtin_bit_cast(short, value); }

#define MFMAFRAG_EMULATOR_PAIR_OPERATOR(Pair, sign, compound, function) \
  inline Pair operator sign(Pair a, Pair b) { return function(a, b); }  \
  inline Pair& operator compound(Pair& a, Pair b) { return a = function(a, b); }

#define MFMAFRAG_EMULATOR_PAIR_OPERATORS(Pair)                 \
  MFMAFRAG_EMULATOR_PAIR_OPERATOR(Pair, +, +=, __hadd2)        \
  MFMAFRAG_EMULATOR_PAIR_OPERATOR(Pair, -, -=, __hsub2)        \
  MFMAFRAG_EMULATOR_PAIR_OPERATOR(Pair, *, *=, __hmul2)        \
  MFMAFRAG_EMULATOR_PAIR_OPERATOR(Pair, /, /=, __h2div)        \
  inline Pair operator-(Pair value) { return __hneg2(value); } \
  inline bool operator==(Pair a, Pair b) { return __hbeq2(a, b); }

namespace mfmafrag_emulator::detail {

// Each class's header gives its own.
template <class One>
inline constexpr number_format format_of = {};

template <class One>
double wide(One value) {
  return decode(format_of<One>, __builtin_bit_cast(unsigned short, value));
}

template <class One>
One narrowed(double value, rounding mode = rounding::nearest_even) {
  return __builtin_bit_cast(One, narrow(format_of<One>, value, mode));
}

}  // namespace mfmafrag_emulator::detail
