/// @file
/// Loading and storing fragments, in global memory or LDS.
///
/// `data` is a pointer to the matrix's first element, or that pointer through `aligned_to`. Its elements
/// may have another type than the fragment's, and are then converted as by `convert_value`.
/// `ld`, the leading dimension, is the distance in elements between rows (row-major) or columns.
/// Only the fragment's own elements are touched, and they must span less than 4 GiB.
/// A wave can load what it has stored at once; other waves need `synchronize_workgroup` first.
#pragma once

#include "arch/transfer.hpp"
#include "conversion.hpp"
#include "fragment.hpp"

namespace mfmafrag {

/// A pointer with a promise; see `aligned_to`.
template <class T, int Bytes>
struct aligned_pointer {
  T* address;  ///< The matrix's first element.
};

/// Promises that `address` and the leading dimension, in bytes, are multiples of `Bytes`.
///
/// NVIDIA needs this for accesses wider than an element, and 16 for ldmatrix. AMD needs it only for
/// transposing loads from LDS.
template <int Bytes, class T>
MFMAFRAG_HOST_DEVICE aligned_pointer<T, Bytes> aligned_to(T* address) {
  static_assert(Bytes >= static_cast<int>(sizeof(T)) && Bytes == detail::even_part(Bytes),
                "mfmafrag: an alignment is a power of two, and at least the element's size");
  return {address};
}

/// How much of the matrix there is, counted from the fragment's first element: for a tile at (row, col) of
/// an m x n matrix, `bounds(m - row, n - col)`. Either may exceed the fragment, or be zero or negative.
struct bounds {
  int rows;  ///< The rows that exist.
  int cols;  ///< The columns that exist.

  /// Takes any integers. An unsigned difference that has wrapped round counts as negative.
  template <class Rows, class Cols>
  MFMAFRAG_CONSTEXPR bounds(Rows row_count, Cols col_count) : rows(clamp(row_count)), cols(clamp(col_count)) {}

 private:
  template <class Integer>
  static MFMAFRAG_CONSTEXPR int clamp(Integer count) {
    using signed_type = detail::conditional<(sizeof(Integer) > sizeof(int)), long long, int>;
    constexpr signed_type plenty = 1 << 30;
    const auto value = static_cast<signed_type>(count);
    return static_cast<int>(value < 0 ? 0 : value > plenty ? plenty : value);
  }
};

namespace detail {

/// In place of `bounds`: the whole fragment exists.
struct unbounded {};

template <class T>
MFMAFRAG_DEVICE strided_rows<T, sizeof(T)> lines_at(T* data, unsigned ld) {
  return {data, ld};
}
template <class T, int Bytes>
MFMAFRAG_DEVICE strided_rows<T, Bytes> lines_at(aligned_pointer<T, Bytes> data, unsigned ld) {
  return {data.address, ld};
}
template <class Other>
MFMAFRAG_DEVICE void lines_at(Other /*data*/, unsigned /*ld*/) {
  static_assert(sizeof(Other) == 0, "mfmafrag: pass a pointer to elements; cast a void* to one");
}

/// A fragment as memory sees it: transposed if column-major, so that a row is always adjacent.
template <class Fragment, class Layout, class Map = map_of<Fragment>>
struct oriented {
  static_assert(!is_same<Layout, void>,
                "mfmafrag: this fragment has no memory layout; give its type row_major or col_major, or pass "
                "mem_row_major or mem_col_major to this call");
  static constexpr bool turned = is_same<Layout, col_major>;
  using map = conditional<turned, transposed_map<Map>, Map>;
  static constexpr int height = turned ? Fragment::cols : Fragment::rows;
  static constexpr int width = turned ? Fragment::rows : Fragment::cols;
  static constexpr bool padded = map::value.extent(axis::row) != height || map::value.extent(axis::col) != width;

  static MFMAFRAG_DEVICE coordinate limit(unbounded /*all*/) { return {height, width}; }
  static MFMAFRAG_DEVICE coordinate limit(bounds part) {
    return {smaller(turned ? part.cols : part.rows, height), smaller(turned ? part.rows : part.cols, width)};
  }
};

template <class Stored, class Element>
MFMAFRAG_CONSTEXPR void check_stored_type() {
  static_assert(bits_of(format_of<Stored>) == 8 * sizeof(Stored),
                "mfmafrag: the pointer's type is not an element type, or is const in a store; cast it");
  static_assert(sizeof(Stored) + sizeof(Element) > 2 || is_integer(format_of<Stored>) == is_integer(format_of<Element>),
                "mfmafrag: these bytes would be converted as integers, not taken as 8-bit floats' codes; cast the "
                "pointer to the fragment's element type");
}

template <class Memory>
MFMAFRAG_DEVICE void check_access(const Memory& memory, coordinate limit, bool storing) {
  check_whole_wave();
  if constexpr (checking && Memory::strided) {
    if (limit.row <= 0 || limit.col <= 0) return;
    const size_t bytes = sizeof(*memory.data), pitch = memory.pitch * bytes, row = limit.col * bytes;
    check(limit.row == 1 || pitch >= row || (pitch == 0 && !storing),
          "mfmafrag: the leading dimension is less than the length of the fragment's rows or columns");
    check((limit.row - 1) * pitch + row < size_t{1} << 32, "mfmafrag: a fragment must span less than 4 GiB");
    check((reinterpret_cast<size_t>(memory.data) | pitch) % Memory::alignment == 0,
          "mfmafrag: the address or the leading dimension is not aligned as its type or aligned_to promises");
  }
}

template <class Layout, class Fragment, class Memory, class Bounds, class Value = int>
MFMAFRAG_DEVICE void load(Fragment& frag, const Memory& memory, Bounds part, Value value_outside = 0) {
  using view = oriented<Fragment, Layout>;
  using map = typename view::map;
  using schedule = typename Fragment::schedule_type;
  using stored = remove_const<typename Memory::element>;
  detail::check_stored_type<stored, typename Fragment::element_type>();
  if (!schedule::takes_part()) return;
  const coordinate limit = view::limit(part);
  detail::check_access(memory, limit, false);

  [[maybe_unused]] const auto outside = mfmafrag::convert_value<typename Fragment::element_type>(value_outside);
  constexpr bool converts = format_of<stored> != format_of<typename Fragment::element_type>;
  const unsigned wave = schedule::wave_index();
  const bool whole = !view::padded && limit == view::limit(unbounded());
  registers<map, sizeof(stored)> held;
  if constexpr (is_same<Bounds, unbounded> && !view::padded) {
    held = detail::load_whole<map>(memory, wave);
  } else {
    const stored filler = mfmafrag::convert_value<stored>(outside);
    held = whole ? detail::load_whole<map>(memory, wave) : detail::load_within<map>(memory, wave, limit, filler);
  }

  if constexpr (converts) {
    stored elements[Fragment::num_elements];
    detail::from_words(elements, held);
    detail::convert_elements(frag.x, elements);
    if (whole) return;
    // `outside` need not survive a trip through the stored type.
    constexpr auto offsets = slot_offsets<map>();
    const coordinate origin = detail::lane_origin<map>(wave);
    MFMAFRAG_UNROLL
    for (int i = 0; i < Fragment::num_elements; ++i) {
      const coordinate at = origin + offsets[i];
      if (at.row >= limit.row || at.col >= limit.col) frag.x[i] = outside;
    }
  } else {
    detail::from_words(frag.x, held);
  }
}

template <class Layout, class Fragment, class Memory, class Bounds>
MFMAFRAG_DEVICE void store(const Memory& memory, const Fragment& frag, Bounds part) {
  using view = oriented<Fragment, Layout>;
  using schedule = typename Fragment::schedule_type;
  using stored = typename Memory::element;
  using map = converted_map<stored, typename Fragment::element_type, typename view::map,
                            addresses_of<plain_plan<typename view::map, sizeof(stored), widest_access<Memory>>>>;
  detail::check_stored_type<stored, typename Fragment::element_type>();
  if (!schedule::takes_part()) return;
  const coordinate limit = view::limit(part);
  detail::check_access(memory, limit, true);

  registers<map, sizeof(stored)> held;
  if constexpr (format_of<stored> == format_of<typename Fragment::element_type>) {
    held = detail::to_words(frag.x);
  } else {
    stored elements[Fragment::num_elements];
    detail::convert_in_order<typename view::map, map>(elements, frag.x);
    held = detail::to_words(elements);
  }

  synchronize_wave();  // Other lanes may have yet to read what this one overwrites.
  const unsigned wave = schedule::wave_index();
  if constexpr (is_same<Bounds, unbounded> && !view::padded) {
    detail::store_whole<map>(memory, wave, held);
  } else if (!view::padded && limit == view::limit(unbounded())) {
    detail::store_whole<map>(memory, wave, held);
  } else {
    detail::store_within<map>(memory, wave, limit, held);
  }
  synchronize_wave();
}

}  // namespace detail

/// Loads a fragment from memory in the fragment's layout. An `ld` of 0 repeats one row or column.
template <class Fragment, class Pointer>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, unsigned ld) {
  detail::load<typename Fragment::layout_type>(frag, detail::lines_at(data, ld), detail::unbounded());
}

/// Loads a fragment from memory in the given layout.
template <class Fragment, class Pointer>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, unsigned ld, layout_t layout) {
  if (layout == mem_row_major) return detail::load<row_major>(frag, detail::lines_at(data, ld), detail::unbounded());
  detail::load<col_major>(frag, detail::lines_at(data, ld), detail::unbounded());
}

/// Loads the part of a fragment that is within bounds. The rest is not read, and becomes `outside`.
template <class Fragment, class Pointer, class Value = int>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, unsigned ld, bounds part, Value outside = 0) {
  detail::load<typename Fragment::layout_type>(frag, detail::lines_at(data, ld), part, outside);
}

/// Loads the part of a fragment that is within bounds, from memory in the given layout.
template <class Fragment, class Pointer, class Value = int>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, unsigned ld, layout_t layout, bounds part,
                                      Value outside = 0) {
  if (layout == mem_row_major) return detail::load<row_major>(frag, detail::lines_at(data, ld), part, outside);
  detail::load<col_major>(frag, detail::lines_at(data, ld), part, outside);
}

/// Stores a fragment to memory in the fragment's layout.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, unsigned ld) {
  detail::store<typename Fragment::layout_type>(detail::lines_at(data, ld), frag, detail::unbounded());
}

/// Stores a fragment to memory in the given layout.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, unsigned ld, layout_t layout) {
  if (layout == mem_row_major) return detail::store<row_major>(detail::lines_at(data, ld), frag, detail::unbounded());
  detail::store<col_major>(detail::lines_at(data, ld), frag, detail::unbounded());
}

/// Stores the part of a fragment that is within bounds.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, unsigned ld, bounds part) {
  detail::store<typename Fragment::layout_type>(detail::lines_at(data, ld), frag, part);
}

/// Stores the part of a fragment that is within bounds, to memory in the given layout.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, unsigned ld, layout_t layout, bounds part) {
  if (layout == mem_row_major) return detail::store<row_major>(detail::lines_at(data, ld), frag, part);
  detail::store<col_major>(detail::lines_at(data, ld), frag, part);
}

}  // namespace mfmafrag
