// Where the lines of an operand are in memory: a constant distance apart, or anywhere. Either kind hands out the
// memory of each plane, as transfer.hpp takes it. tile.hpp has a third kind.
#pragma once

#include "../../matrix_view.hpp"
#include "../device/guarded.hpp"

namespace mfmafrag {
template <class Pointer>
struct optional_line;
}  // namespace mfmafrag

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

/// What an `address_of` returns: a pointer, or an `optional_line` of one.
template <class Result>
struct line_result {
  using pointer = Result;
  static constexpr bool is_optional = false;
};
template <class Pointer>
struct line_result<optional_line<Pointer>> {
  using pointer = Pointer;
  static constexpr bool is_optional = true;
};

/// One plane of the lines that `address_of` returns. `with_rows_found` makes it cheap to access.
template <class AddressOf, class Result, class Plane>
struct gathered_rows {
  using pointer = typename line_result<Result>::pointer;
  using start = decltype(pointer_traits<pointer>::template start<Plane::index>(pointer()));
  using element = typename start::unit;
  static constexpr int alignment = start::alignment;
  static constexpr bool strided = false;
  static constexpr address_space space = address_space::global;
  AddressOf& address_of;
  bool may_be_null;

  [[nodiscard]] MFMAFRAG_DEVICE element* start_of(pointer line) const {
    element* const first = pointer_traits<pointer>::template start<Plane::index>(line).address;
    check(first != nullptr || may_be_null,
          "mfmafrag: a gathered row or column is null; return or_zeros(address) for it to read as zeros");
    check(reinterpret_cast<size_t>(first) % alignment == 0,
          "mfmafrag: a row or column is not aligned as its type or aligned_to promises");
    return first;
  }

  /// The unit `col` of a line, or else `Width` fillers.
  template <int Width>
  [[nodiscard]] MFMAFRAG_DEVICE element* start_of(const optional_line<pointer>& line, int col = 0) const {
    auto* const fillers = static_cast<element*>(detail::row_of_fillers<Width * sizeof(element), Plane::filler_byte>());
    return line.exists ? start_of(line.address + line.skipped) + col : fillers;
  }

  /// For an access or two. It asks for the row's address each time.
  MFMAFRAG_DEVICE element* operator()(coordinate origin, coordinate offset) const {
    if constexpr (line_result<Result>::is_optional) {
      return start_of<chunk_bytes / sizeof(element)>(address_of(origin.row + offset.row), origin.col + offset.col);
    } else {
      return start_of(address_of(origin.row + offset.row)) + origin.col + offset.col;
    }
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

  MFMAFRAG_DEVICE void advance(long long count) {
    MFMAFRAG_UNROLL
    for (T*& row : rows) row += count;
  }
};

template <class T, int Alignment, class Rows>
MFMAFRAG_DEVICE bool is_dropped(const found_rows<T, Alignment, Rows>& found, coordinate offset) {
  return found.rows[detail::index_of<Rows, &layout::element>(offset)] == nullptr;
}

/// `found_rows` in which a row of `Filler` stands in for each that is missing.
template <class T, int Alignment, class Rows, unsigned char Filler>
struct optional_rows : found_rows<T, Alignment, Rows> {
  bool exists[slots_of<Rows>];

  MFMAFRAG_DEVICE void advance(long long count) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<Rows>; ++i) this->rows[i] += exists[i] ? count : 0;
  }
};

template <class T, int Alignment, class Rows, unsigned char Filler>
MFMAFRAG_DEVICE bool is_dropped(const optional_rows<T, Alignment, Rows, Filler>& found, coordinate offset) {
  return !found.exists[detail::index_of<Rows, &layout::element>(offset)];
}

template <class T, int Alignment, class Rows>
inline constexpr bool drops_to_zeros<optional_rows<T, Alignment, Rows, 0>> = true;

/// The last row that exists stands in for those beyond it, so that only a matrix without any rows takes a branch.
template <class Map, class AddressOf, class Result, class Plane, class OriginOf>
MFMAFRAG_DEVICE auto with_rows_found(const gathered_rows<AddressOf, Result, Plane>& source, OriginOf origin_of,
                                     int rows) {
  using gather = gathered_rows<AddressOf, Result, Plane>;
  using element = typename gather::element;
  constexpr bool is_optional = line_result<Result>::is_optional;
  constexpr auto offsets = slot_offsets<row_map<Map>>();
  conditional<is_optional, optional_rows<element, gather::alignment, row_map<Map>, Plane::filler_byte>,
              found_rows<element, gather::alignment, row_map<Map>>>
      found = {};
  if (rows <= 0) return found;
  MFMAFRAG_UNROLL
  for (int i = 0; i < slots_of<row_map<Map>>; ++i) {
    const Result line = source.address_of(smaller(origin_of(offsets.items[i]).row + offsets.items[i].row, rows - 1));
    if constexpr (is_optional) {
      constexpr int width = Map::value.extent(axis::col);
      found.rows[i] = source.template start_of<width>(line);
      found.exists[i] = line.exists;
    } else {
      found.rows[i] = source.start_of(line);
    }
  }
  return found;
}

template <class AddressOf>
struct gathered_lines {
  AddressOf& address_of;
  bool may_be_null = false;

  template <class Result>
  static MFMAFRAG_DEVICE Result by_value(Result line);
  using result = decltype(by_value(address_of(0)));
  using element = typename checked_pointer<typename line_result<result>::pointer>::element;

  template <class Plane>
  [[nodiscard]] MFMAFRAG_DEVICE gathered_rows<AddressOf, result, Plane> memory_of() const {
    return {address_of, may_be_null};
  }
};

}  // namespace mfmafrag::detail
