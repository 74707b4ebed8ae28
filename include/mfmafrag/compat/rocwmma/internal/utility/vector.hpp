// Making rocWMMA's vectors, and taking them apart.
#pragma once

#include "../vector_types.hpp"

namespace rocwmma {
namespace detail {

/// The vector whose element i is `element(i)`.
template <class Vector, class Element>
MFMAFRAG_CONSTEXPR Vector tabulated(Element element) {
  Vector result = {};
  for (uint32_t i = 0; i < Vector::size(); ++i) result[i] = static_cast<typename Vector::value_type>(element(i));
  return result;
}

template <class T, uint32_t Size>
struct builtin_vector {
  typedef T type __attribute__((vector_size(Size * sizeof(T)),  // NOLINT(modernize-use-using): g++ would drop these.
                                aligned(alignof(VecT<T, Size>)), may_alias));
};

}  // namespace detail

template <uint32_t Index, class T, uint32_t Size, detail::vector_kind Kind>
MFMAFRAG_CONSTEXPR T& get(detail::vector<T, Size, Kind>& v) {
  static_assert(Index < Size, "rocwmma::get: the vector has no element of that index");
  return v[Index];
}
template <uint32_t Index, class T, uint32_t Size, detail::vector_kind Kind>
MFMAFRAG_CONSTEXPR T get(const detail::vector<T, Size, Kind>& v) {
  static_assert(Index < Size, "rocwmma::get: the vector has no element of that index");
  return v[Index];
}

template <class Vector>
MFMAFRAG_CONSTEXPR uint32_t vector_size(const Vector& /*v*/) {
  return VecTraits<Vector>::size();
}

template <class T, class... Rest>
MFMAFRAG_CONSTEXPR non_native_vector_base<T, 1 + sizeof...(Rest)> make_vector(T first, Rest... rest) {
  static_assert((is_same_v<T, Rest> && ...), "rocwmma::make_vector takes values of one type");
  return non_native_vector_base<T, 1 + sizeof...(Rest)>(first, rest...);
}

/// `Size` copies of a value.
template <class T, uint32_t Size, class Value>
MFMAFRAG_CONSTEXPR VecT<T, Size> make_vector(Value value) {
  return detail::tabulated<VecT<T, Size>>([&](uint32_t /*i*/) { return value; });
}

template <class T, uint32_t Size, uint32_t Start = 0, uint32_t Stride = 1>
MFMAFRAG_CONSTEXPR VecT<T, Size> make_vector_sequence() {
  return detail::tabulated<VecT<T, Size>>([](uint32_t i) { return Start + i * Stride; });
}

template <class T, uint32_t First, detail::vector_kind Kind, uint32_t Second, detail::vector_kind OtherKind>
MFMAFRAG_CONSTEXPR auto vector_cat(const detail::vector<T, First, Kind>& a,
                                   const detail::vector<T, Second, OtherKind>& b) {
  return detail::tabulated<non_native_vector_base<T, First + Second>>(
      [&](uint32_t i) { return i < First ? a[i] : b[i - First]; });
}

template <class T, detail::vector_kind Kind>
MFMAFRAG_CONSTEXPR detail::vector<T, 2, Kind> swap(const detail::vector<T, 2, Kind>& v) {
  return {v[1], v[0]};
}

template <class T, uint32_t Size, detail::vector_kind Kind>
MFMAFRAG_CONSTEXPR T vector_reduce_and(const detail::vector<T, Size, Kind>& v) {
  T all = v[0];
  for (uint32_t i = 1; i < Size; ++i) all &= v[i];
  return all;
}

template <class T, uint32_t Size, detail::vector_kind Kind>
MFMAFRAG_CONSTEXPR T vector_reduce_or(const detail::vector<T, Size, Kind>& v) {
  T any = v[0];
  for (uint32_t i = 1; i < Size; ++i) any |= v[i];
  return any;
}

/// The compiler's own vector type, as its builtins take it.
template <class T, uint32_t Size>
MFMAFRAG_HOST_DEVICE typename detail::builtin_vector<T, Size>::type& to_native_vector(VecT<T, Size>& v) {
  return reinterpret_cast<typename detail::builtin_vector<T, Size>::type&>(v);
}
template <class T, uint32_t Size>
MFMAFRAG_HOST_DEVICE const typename detail::builtin_vector<T, Size>::type& to_native_vector(const VecT<T, Size>& v) {
  return reinterpret_cast<const typename detail::builtin_vector<T, Size>::type&>(v);
}

}  // namespace rocwmma
