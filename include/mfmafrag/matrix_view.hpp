/// @file
/// How a call is told where a matrix lies: its alignment, and a view of it.
#pragma once

#include "bounds.hpp"
#include "detail/operand/planes.hpp"
#include "fragment.hpp"

namespace mfmafrag {

/// A pointer to `T` with the promise of `aligned_to<Bytes>`.
template <class T, int Bytes>
struct aligned_pointer {
  T* address;  ///< The matrix's first element.

  /// Moves on by a number of elements that keeps the promise.
  MFMAFRAG_CONSTEXPR aligned_pointer operator+(long long count) const { return {address + count}; }
};

/// Promises that `address` and the leading dimension, in bytes, are multiples of `Bytes`.
///
/// NVIDIA needs this for accesses wider than an element, and 16 for ldmatrix. AMD's plain accesses do not, but
/// its transposing loads do, and so do the 16-byte copies that go straight to LDS.
///
/// @tparam Bytes   A power of two, and at least the element's size.
/// @param address  The matrix's first element.
template <int Bytes, class T>
MFMAFRAG_HOST_DEVICE aligned_pointer<T, Bytes> aligned_to(T* address) {
  static_assert(Bytes >= static_cast<int>(sizeof(T)) && Bytes == detail::even_part(Bytes),
                "mfmafrag: an alignment is a power of two, and at least the element's size");
  return {address};
}

namespace detail {

template <class T, int Bytes>
struct pointer_traits<aligned_pointer<T, Bytes>> : pointer_traits<T*> {
  template <int Index>
  static MFMAFRAG_CONSTEXPR plane_pointer<T, Bytes> start(aligned_pointer<T, Bytes> data) {
    return {data.address};
  }
};

/// For asking what can be done with a `T`.
template <class T>
MFMAFRAG_CONSTEXPR T* pointer_to() {
  return nullptr;
}

/// An `unsigned` parameter that refuses a `layout_t`, and notices a number that does not fit.
class leading_dimension {
  static MFMAFRAG_CONSTEXPR unsigned converted(unsigned number) { return number; }

 public:
  constexpr leading_dimension() = default;
  template <class Number, class = decltype(converted(*pointer_to<Number>()))>
  MFMAFRAG_CONSTEXPR leading_dimension(Number count) : value(static_cast<unsigned>(count)) {
    detail::refuse_layout<Number>();
    if constexpr (sizeof(Number) > sizeof(unsigned)) {
      if (static_cast<unsigned long long>(count) != value)
        value = ~0U;  // So large a number fails every check of a span.
    }
  }

  unsigned value = 0;
};

/// What a view of `T` holds: a plain pointer, unless `T` is itself one of the library's.
template <class T, bool = pointer_traits<T>::is_pointer>
struct viewed {
  using pointer = T*;
};
template <class T>
struct viewed<T, true> {
  using pointer = T;
};
template <class T>
struct viewed<T*, true> : viewed<T*, false> {};

}  // namespace detail

/// A matrix in memory: its first element, its leading dimension and its layout.
///
/// @tparam T       The element type, const for an input. For narrow data, the type of its pointer:
///                 `packed_pointer`, `scaled_pointer` or `sparse_pointer`.
/// @tparam Layout  row_major or col_major.
template <class T, class Layout>
struct matrix_view {
  static_assert(detail::is_same<Layout, row_major> || detail::is_same<Layout, col_major>,
                "mfmafrag: a matrix_view is row_major or col_major");
  using pointer = typename detail::viewed<T>::pointer;  ///< `T*`, or `T` if that is one of the library's pointers.
  /// The type of the matrix's elements, without const.
  using element_type = detail::remove_const<typename detail::pointer_traits<pointer>::element>;
  using layout_type = Layout;  ///< row_major or col_major.

  /// The layout, as a value.
  static constexpr layout_t layout = detail::is_same<Layout, row_major> ? mem_row_major : mem_col_major;

  pointer data;  ///< The first element.
  unsigned ld;   ///< The leading dimension.

  /// From its `first` element and `leading_dimension`. One that does not fit `ld` makes a view that `gemm` refuses.
  MFMAFRAG_CONSTEXPR matrix_view(pointer first, detail::leading_dimension leading_dimension)
      : data(first), ld(leading_dimension.value) {}

  /// The part of the matrix that starts at (`row`, `col`).
  [[nodiscard]] MFMAFRAG_HOST_DEVICE matrix_view from(detail::size_t row, detail::size_t col) const {
    return {data + (layout == mem_row_major ? row * ld + col : col * ld + row), ld};
  }

  /// Whether every row, or every column if col_major, starts on a multiple of `bytes`. Of scaled and sparse data it
  /// asks about the codes and the values.
  [[nodiscard]] MFMAFRAG_HOST_DEVICE bool is_aligned_to(detail::size_t bytes) const {
    const auto* const start = detail::pointer_traits<pointer>::template start<0>(data).address;
    const detail::size_t pitch = detail::first_plane<element_type>::units(ld) * sizeof(*start);
    return (reinterpret_cast<detail::size_t>(start) | pitch) % bytes == 0;
  }
};

/// The view with the promise that `aligned_to` makes of its pointer.
/// @param view  Of plain, packed, scaled or sparse data.
template <int Bytes, class T, class Layout>
MFMAFRAG_HOST_DEVICE auto aligned_to(matrix_view<T, Layout> view) {
  const auto data = aligned_to<Bytes>(view.data);  // Unqualified, to find those of narrow data.
  return matrix_view<detail::remove_const<decltype(data)>, Layout>(data, view.ld);
}

}  // namespace mfmafrag
