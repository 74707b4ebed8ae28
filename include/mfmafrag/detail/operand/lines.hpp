// Where the lines of an operand are in memory: a constant distance apart, or anywhere. Either kind hands out the
// memory of each plane, as transfer.hpp takes it. tile.hpp has a third kind.
#pragma once

#include "../../matrix_view.hpp"
#include "../device/guarded.hpp"

namespace mfmafrag::detail {

/// A fragment or a tile as memory sees it: transposed if column-major, so that a row is always a line.
template <class Matrix, class Layout>
struct oriented {
  static_assert(!is_same<Layout, void>,
                "mfmafrag: this fragment has no memory layout; give its type row_major or col_major, or pass "
                "mem_row_major or mem_col_major to this call");
  static constexpr bool turned = is_same<Layout, col_major>;
  static constexpr int height = turned ? Matrix::cols : Matrix::rows;
  static constexpr int width = turned ? Matrix::rows : Matrix::cols;

  /// The lines that exist, and the elements of each.
  static MFMAFRAG_CONSTEXPR coordinate limit(unbounded /*all*/) { return {height, width}; }
  static MFMAFRAG_DEVICE coordinate limit(bounds part) {
    return {smaller(turned ? part.cols : part.rows, height), smaller(turned ? part.rows : part.cols, width)};
  }
};

template <class Layout>
MFMAFRAG_CONSTEXPR guard guard_for(const void* /*other_bounds*/) {
  return guard::none;
}
template <class Layout, bounded How>
MFMAFRAG_CONSTEXPR guard guard_for(const simple_bounds<How>* /*part*/) {
  if (How == bounded::loosely) return guard::loosely;
  return (How == bounded::in_cols) == is_same<Layout, col_major> ? guard::rows : guard::none;
}

/// How a matrix in this layout can be kept within such bounds without a branch.
template <class Layout, class Bounds>
inline constexpr guard guard_of = guard_for<Layout>(static_cast<const Bounds*>(nullptr));

template <class Fragment, class Layout>
using oriented_map = conditional<is_same<Layout, col_major>, transposed_map<map_of<Fragment>>, map_of<Fragment>>;

template <class Pointer>
struct checked_pointer : pointer_traits<Pointer> {
  static_assert(pointer_traits<Pointer>::is_pointer, "mfmafrag: pass a pointer to elements; cast a void* to one");
  using element = remove_const<typename pointer_traits<Pointer>::element>;
  using unit = remove_const<typename decltype(pointer_traits<Pointer>::template start<0>(Pointer()))::unit>;
  static_assert(bits_of(format_of<unit>) == 8 * sizeof(unit),
                "mfmafrag: the pointer's type is not an element type; cast it");
};

template <class Element>
MFMAFRAG_DEVICE void check_granule([[maybe_unused]] unsigned elements) {
  if constexpr (is_encoded<Element>) {
    check(elements % encoding<Element>::granule == 0,
          "mfmafrag: the leading dimension and the bound along it must be multiples of 2 for 4-bit data, 32 "
          "for scaled data and 8 for sparse data");
  }
}

template <class Pointer>
struct strided_lines {
  using element = typename checked_pointer<Pointer>::element;
  Pointer data;
  unsigned ld;
  bool was_measured = false;  // See `strided_rows`.

  template <class Plane>
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto memory_of() const {
    detail::check_granule<element>(ld);
    const auto first = pointer_traits<Pointer>::template start<Plane::index>(data);
    using start = decltype(first);
    return strided_rows<typename start::unit, start::alignment>{first.address, Plane::units(ld), was_measured};
  }
};

template <class Pointer>
MFMAFRAG_DEVICE strided_lines<Pointer> lines_at(Pointer data, leading_dimension ld) {
  return {data, ld.value};
}

/// One plane of lines whose pointers `address_of` returns. `with_rows_found` makes it cheap to access.
template <class AddressOf, class Pointer, int Index>
struct gathered_rows {
  using start = decltype(pointer_traits<Pointer>::template start<Index>(Pointer()));
  using element = typename start::unit;
  static constexpr int alignment = start::alignment;
  static constexpr bool strided = false;
  static constexpr address_space space = address_space::global;
  AddressOf& address_of;

  [[nodiscard]] MFMAFRAG_DEVICE element* line(int row) const {
    element* const first = pointer_traits<Pointer>::template start<Index>(address_of(row)).address;
    check(reinterpret_cast<size_t>(first) % alignment == 0,
          "mfmafrag: a row or column is not aligned as its type or aligned_to promises");
    return first;
  }

  /// For an access or two. It asks for the row's address each time.
  MFMAFRAG_DEVICE element* operator()(coordinate origin, coordinate offset) const {
    return line(origin.row + offset.row) + origin.col + offset.col;
  }
};

MFMAFRAG_CONSTEXPR layout rows_of_lane(const layout& map) {
  layout result = {};
  for (const digit& each : map.element) {
    if (each.along == axis::row) result.element.append(each);
  }
  return result;
}

/// Its slots are the rows that a lane has in `Map`.
template <class Map>
struct row_map {
  static constexpr layout value = rows_of_lane(Map::value);
};

/// As `strided_rows`, for a lane that holds the address of each of its rows.
template <class T, int Alignment, class Rows>
struct found_rows {
  using element = T;
  static constexpr int alignment = Alignment;
  static constexpr bool strided = false;
  static constexpr address_space space = address_space::global;
  T* rows[slots_of<Rows>];

  MFMAFRAG_DEVICE T* operator()(coordinate origin, coordinate offset) const {
    return rows[detail::index_of<Rows, &layout::element>(offset)] + origin.col + offset.col;
  }
};

template <class T, int Alignment, class Rows>
MFMAFRAG_DEVICE bool is_dropped(const found_rows<T, Alignment, Rows>& found, coordinate offset) {
  return found.rows[detail::index_of<Rows, &layout::element>(offset)] == nullptr;
}

/// The last row that exists stands in for those beyond it, so that only a matrix without any rows takes a branch.
template <class Map, class AddressOf, class Pointer, int Index, class OriginOf>
MFMAFRAG_DEVICE auto with_rows_found(const gathered_rows<AddressOf, Pointer, Index>& source, OriginOf origin_of,
                                     int rows) {
  using gather = gathered_rows<AddressOf, Pointer, Index>;
  constexpr auto offsets = slot_offsets<row_map<Map>>();
  found_rows<typename gather::element, gather::alignment, row_map<Map>> found = {};
  if (rows <= 0) return found;
  MFMAFRAG_UNROLL
  for (int i = 0; i < slots_of<row_map<Map>>; ++i) {
    found.rows[i] = source.line(smaller(origin_of(offsets.items[i]).row + offsets.items[i].row, rows - 1));
  }
  return found;
}

template <class AddressOf>
struct gathered_lines {
  AddressOf& address_of;

  template <class Pointer>
  static MFMAFRAG_DEVICE Pointer by_value(Pointer line);
  using pointer = decltype(by_value(address_of(0)));
  using element = typename checked_pointer<pointer>::element;

  template <class Plane>
  [[nodiscard]] MFMAFRAG_DEVICE gathered_rows<AddressOf, pointer, Plane::index> memory_of() const {
    return {address_of};
  }
};

}  // namespace mfmafrag::detail
