/// \file
/// `float4`, `int2` and their kin on the emulator, with `make_float4` and so on.
#pragma once

#include <type_traits>

/// `Length` values of `T`, named x, y, z and w.
template <class T, unsigned Length>
struct HIP_vector_type;

/// \cond
template <class T>
struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
  HIP_vector_type() = default;
  constexpr HIP_vector_type(T first, T second) : x(first), y(second) {}
  T x, y;
};

template <class T>
struct HIP_vector_type<T, 3> {
  HIP_vector_type() = default;
  constexpr HIP_vector_type(T first, T second, T third) : x(first), y(second), z(third) {}
  T x, y, z;
};

template <class T>
struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
  HIP_vector_type() = default;
  constexpr HIP_vector_type(T first, T second, T third, T fourth) : x(first), y(second), z(third), w(fourth) {}
  T x, y, z, w;
};

#define MFMAFRAG_EMULATOR_VECTOR_OPERATOR(sign, compound)                                            \
  template <class T, unsigned Length>                                                                \
  constexpr HIP_vector_type<T, Length>& operator compound(HIP_vector_type<T, Length>& a,             \
                                                          const HIP_vector_type<T, Length>& b) {     \
    a.x compound b.x;                                                                                \
    a.y compound b.y;                                                                                \
    if constexpr (Length > 2) a.z compound b.z;                                                      \
    if constexpr (Length > 3) a.w compound b.w;                                                      \
    return a;                                                                                        \
  }                                                                                                  \
  template <class T, unsigned Length>                                                                \
  constexpr HIP_vector_type<T, Length>& operator compound(HIP_vector_type<T, Length>& a,             \
                                                          std::enable_if_t<true, T> b) {             \
    a.x compound b;                                                                                  \
    a.y compound b;                                                                                  \
    if constexpr (Length > 2) a.z compound b;                                                        \
    if constexpr (Length > 3) a.w compound b;                                                        \
    return a;                                                                                        \
  }                                                                                                  \
  template <class T, unsigned Length, class Other>                                                   \
  constexpr HIP_vector_type<T, Length> operator sign(HIP_vector_type<T, Length> a, const Other& b) { \
    return a compound b;                                                                             \
  }

MFMAFRAG_EMULATOR_VECTOR_OPERATOR(+, +=)
MFMAFRAG_EMULATOR_VECTOR_OPERATOR(-, -=)
MFMAFRAG_EMULATOR_VECTOR_OPERATOR(*, *=)
MFMAFRAG_EMULATOR_VECTOR_OPERATOR(/, /=)
#undef MFMAFRAG_EMULATOR_VECTOR_OPERATOR

// The makers are templates so that the types that a program does not use are never instantiated.
#define MFMAFRAG_EMULATOR_VECTORS(name, type)                       \
  using name##2 = HIP_vector_type<type, 2>;                         \
  using name##3 = HIP_vector_type<type, 3>;                         \
  using name##4 = HIP_vector_type<type, 4>;                         \
  template <class Vector = name##2>                                 \
  constexpr Vector make_##name##2(type x, type y) {                 \
    return {x, y};                                                  \
  }                                                                 \
  template <class Vector = name##3>                                 \
  constexpr Vector make_##name##3(type x, type y, type z) {         \
    return {x, y, z};                                               \
  }                                                                 \
  template <class Vector = name##4>                                 \
  constexpr Vector make_##name##4(type x, type y, type z, type w) { \
    return {x, y, z, w};                                            \
  }

MFMAFRAG_EMULATOR_VECTORS(char, char)
MFMAFRAG_EMULATOR_VECTORS(uchar, unsigned char)
MFMAFRAG_EMULATOR_VECTORS(short, short)
MFMAFRAG_EMULATOR_VECTORS(ushort, unsigned short)
MFMAFRAG_EMULATOR_VECTORS(int, int)
MFMAFRAG_EMULATOR_VECTORS(uint, unsigned)
MFMAFRAG_EMULATOR_VECTORS(long, long)
MFMAFRAG_EMULATOR_VECTORS(ulong, unsigned long)
MFMAFRAG_EMULATOR_VECTORS(longlong, long long)
MFMAFRAG_EMULATOR_VECTORS(ulonglong, unsigned long long)
MFMAFRAG_EMULATOR_VECTORS(float, float)
MFMAFRAG_EMULATOR_VECTORS(double, double)
#undef MFMAFRAG_EMULATOR_VECTORS
/// \endcond
