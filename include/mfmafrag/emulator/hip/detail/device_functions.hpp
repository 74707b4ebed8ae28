// HIP's device functions beyond those of <math.h>. The fast approximations are as exact as the host's.
#pragma once

#include <math.h>

#include <cmath>

#include "small_float.hpp"
#include "target.hpp"

// glibc declares these names and does not define them.
#define __expf(x) expf(x)
#define __exp10f(x) powf(10, x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __log10f(x) log10f(x)
#define __powf(x, y) powf(x, y)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __sincosf(x, sine, cosine) sincosf(x, sine, cosine)

// C++17 has these, and libstdc++ only from version 14.
// NOLINTBEGIN(bugprone-std-namespace-modification, misc-unused-using-decls)
namespace std {
using ::acosf, ::asinf, ::atanf, ::atan2f, ::ceilf, ::cosf, ::coshf, ::expf, ::fabsf, ::floorf, ::fmodf, ::frexpf,
    ::ldexpf, ::logf, ::log10f, ::modff, ::powf, ::sinf, ::sinhf, ::sqrtf, ::tanf, ::tanhf;
}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification, misc-unused-using-decls)

namespace mfmafrag_emulator::detail {

// `direction` is -1 to round down, and 1 to round up. A long double holds every integer.
template <class To>
To round_toward(int direction, long double exact) {
  const auto nearest = static_cast<To>(exact);
  const bool is_beyond = direction < 0 ? nearest > exact : nearest < exact;
  return is_beyond ? std::nexttoward(nearest, exact) : nearest;
}

}  // namespace mfmafrag_emulator::detail

namespace mfmafrag_emulator::detail::global {

// Templates, so that they yield to a C library that has these C23 functions.
template <class = void>
float rsqrtf(float x) {
  return 1 / sqrtf(x);
}
template <class = void>
double rsqrt(double x) {
  return 1 / sqrt(x);
}

inline float __fdividef(float a, float b) { return a / b; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __frsqrt_rn(float x) { return static_cast<float>(rsqrt(x)); }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}

#define MFMAFRAG_EMULATOR_TO_REAL(name, From, To)                            \
  inline To __##name##2##To##_rn(From x) { return static_cast<To>(x); }      \
  inline To __##name##2##To##_rd(From x) { return round_toward<To>(-1, x); } \
  inline To __##name##2##To##_ru(From x) { return round_toward<To>(1, x); }  \
  inline To __##name##2##To##_rz(From x) { return round_toward<To>(x > 0 ? -1 : 1, x); }

MFMAFRAG_EMULATOR_TO_REAL(double, double, float)

#define MFMAFRAG_EMULATOR_TO_INTEGER(From, name, Integer)                                \
  inline Integer __##From##2##name##_rn(From x) { return saturated<Integer>(rint(x)); }  \
  inline Integer __##From##2##name##_rz(From x) { return saturated<Integer>(x); }        \
  inline Integer __##From##2##name##_rd(From x) { return saturated<Integer>(floor(x)); } \
  inline Integer __##From##2##name##_ru(From x) { return saturated<Integer>(ceil(x)); }  \
  MFMAFRAG_EMULATOR_TO_REAL(name, Integer, From)

MFMAFRAG_EMULATOR_TO_INTEGER(float, int, int)
MFMAFRAG_EMULATOR_TO_INTEGER(float, uint, unsigned)
MFMAFRAG_EMULATOR_TO_INTEGER(float, ll, long long)
MFMAFRAG_EMULATOR_TO_INTEGER(float, ull, unsigned long long)
MFMAFRAG_EMULATOR_TO_INTEGER(double, int, int)
MFMAFRAG_EMULATOR_TO_INTEGER(double, uint, unsigned)
MFMAFRAG_EMULATOR_TO_INTEGER(double, ll, long long)
MFMAFRAG_EMULATOR_TO_INTEGER(double, ull, unsigned long long)
#undef MFMAFRAG_EMULATOR_TO_INTEGER
#undef MFMAFRAG_EMULATOR_TO_REAL

#define MFMAFRAG_EMULATOR_MIN_MAX(result, first, second)                                                   \
  inline result min(first a, second b) { return static_cast<result>(b) < static_cast<result>(a) ? b : a; } \
  inline result max(first a, second b) { return static_cast<result>(a) < static_cast<result>(b) ? b : a; }

MFMAFRAG_EMULATOR_MIN_MAX(int, int, int)
MFMAFRAG_EMULATOR_MIN_MAX(unsigned, unsigned, unsigned)
MFMAFRAG_EMULATOR_MIN_MAX(unsigned, unsigned, int)
MFMAFRAG_EMULATOR_MIN_MAX(unsigned, int, unsigned)
MFMAFRAG_EMULATOR_MIN_MAX(long, long, long)
MFMAFRAG_EMULATOR_MIN_MAX(unsigned long, unsigned long, unsigned long)
MFMAFRAG_EMULATOR_MIN_MAX(long long, long long, long long)
MFMAFRAG_EMULATOR_MIN_MAX(unsigned long long, unsigned long long, unsigned long long)
#undef MFMAFRAG_EMULATOR_MIN_MAX

inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }

template <class T>
T __ldg(const T* address) {
  return *address;
}

// Clang has these on every target.
#ifndef __clang__
template <class T>
T __builtin_nontemporal_load(const T* address) {
  return *address;
}
template <class T, class Value>
void __builtin_nontemporal_store(Value value, T* address) {
  *address = value;
}
#endif

}  // namespace mfmafrag_emulator::detail::global
