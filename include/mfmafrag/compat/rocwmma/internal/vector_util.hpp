// rocWMMA's shuffles of a vector's elements, within a lane.
#pragma once

#include "utility/vector.hpp"

namespace rocwmma {
namespace detail {

/// Half of the elements, `step` apart. A vector of one has only that.
template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto half_of(const VecT<T, Size>& v, uint32_t first, uint32_t step) {
  return detail::tabulated<VecT<T, (Size + 1) / 2>>([&](uint32_t i) { return v[(first + i * step) % Size]; });
}

}  // namespace detail

template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto extractLo(const VecT<T, Size>& v) {
  return detail::half_of(v, 0, 1);
}
template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto extractHi(const VecT<T, Size>& v) {
  return detail::half_of(v, Size / 2, 1);
}
template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto extractEven(const VecT<T, Size>& v) {
  return detail::half_of(v, 0, 2);
}
template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto extractOdd(const VecT<T, Size>& v) {
  return detail::half_of(v, 1, 2);
}

template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto concat(const VecT<T, Size>& a, const VecT<T, Size>& b) {
  return detail::tabulated<VecT<T, 2 * Size>>([&](uint32_t i) { return (i < Size ? a : b)[i % Size]; });
}

/// a0 b1 a2 b3.
template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto zip(const VecT<T, Size>& a, const VecT<T, Size>& b) {
  return detail::tabulated<VecT<T, Size>>([&](uint32_t i) { return (i % 2 == 0 ? a : b)[i]; });
}

/// a0 b0 a1 b1.
template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto unpackLo(const VecT<T, Size>& a, const VecT<T, Size>& b) {
  return detail::tabulated<VecT<T, Size>>([&](uint32_t i) { return (i % 2 == 0 ? a : b)[i / 2]; });
}

/// a2 b2 a3 b3.
template <class T, uint32_t Size>
MFMAFRAG_CONSTEXPR auto unpackHi(const VecT<T, Size>& a, const VecT<T, Size>& b) {
  return detail::tabulated<VecT<T, Size>>([&](uint32_t i) { return (i % 2 == 0 ? a : b)[(Size + i) / 2]; });
}

}  // namespace rocwmma
