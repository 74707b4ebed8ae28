/// @file
/// Sources, which say where the stages of a stream come from.
///
/// A block owns some rows of a matrix, and the stream takes it along them, a tile at a time; or it owns some columns,
/// and the stream goes down. Either way the stream's axis is called K, and what lies beyond its length becomes zero.
#pragma once

#include "detail/schedule/feeds.hpp"
#include "detail/schedule/line_feeds.hpp"
#include "detail/schedule/value_copy.hpp"

namespace mfmafrag {
namespace detail {

/// Lines that lie anywhere; see `gathered_feed`.
template <class Fastest, class Plain, bool OwnsRows>
struct gathered_source {
  Fastest fastest;
  Plain plain;
  bool is_aligned;
  int count;

  template <int Threads, class Tile>
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto feed(int part) const {
    const int first = strip_of<Tile, OwnsRows>::start_of(part, count);
    const bool is_fast = count > 0 && is_aligned;
    const auto existing = [line_at = fastest, first, last = count - 1](int line) {
      return line_at(smaller(first + line, last));
    };
    if constexpr (is_encoded<typename Tile::element_type>) {
      return gathered_feed<Threads, Tile, Plain, decltype(existing), OwnsRows>{plain, first, count - first, is_fast,
                                                                               existing};
    } else {
      decltype(mfmafrag::find_lines<Threads, Tile>(existing)) found = {};
      if (is_fast) found = mfmafrag::find_lines<Threads, Tile>(existing);
      return gathered_feed<Threads, Tile, Plain, decltype(found), OwnsRows>{plain, first, count - first, is_fast,
                                                                            found};
    }
  }
};

/// Picks lines by indices from the device, any of which may name none.
struct pick_by_index {
  struct picked {
    int index;
    bool exists;
    MFMAFRAG_DEVICE operator int() const { return exists ? index : 0; }  // NOLINT(google-explicit-constructor)
  };
  const int* indices;
  int lines;

  MFMAFRAG_DEVICE picked operator()(int line) const {
    const int index = indices[line];
    return {index, index >= 0 && index < lines};
  }
};

template <class View, class Pick, bool OwnsRows, int Alignment>
struct picked_line {
  View view;
  Pick pick;

  MFMAFRAG_DEVICE auto operator()(int line) const {
    const auto picked = pick(line);
    const auto index = static_cast<int>(picked);
    const auto address = aligned_to<Alignment>(view.from(OwnsRows ? index : 0, OwnsRows ? 0 : index).data);
    if constexpr (is_same<Pick, pick_by_index>) {
      return mfmafrag::or_zeros(address, picked.exists);
    } else {
      return address;
    }
  }
};

template <class Function, bool OwnsRows>
struct function_source {
  Function function;

  template <int Threads, class Tile>
  [[nodiscard]] MFMAFRAG_DEVICE function_feed<Tile, Function, OwnsRows> feed(int part) const {
    return {{}, function, part * strip_of<Tile, OwnsRows>::side};
  }
};

}  // namespace detail

/// Some rows of a view, or columns. `rows_of` and `columns_of` make one.
///
/// @tparam View      A matrix_view type.
/// @tparam OwnsRows  Whether they are rows.
template <class View, bool OwnsRows>
struct view_source {
  View view;  ///< From the first of them on.
  int count;  ///< How many there are.

  /// The source whose row i is the view's row `indices[i]`; or likewise of columns. They must be the view's lines.
  ///
  /// @param indices  In device memory: `count` of them. One that names no line, such as -1, gives zeros.
  /// @param lines    The rows, or columns, that the view has.
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto gathered(const int* indices, int lines) const {
    return gathered(detail::pick_by_index{indices, lines});
  }

  /// The same, with a function in place of the indices.
  ///
  /// @param pick  Returns one that the view has. It is never asked about an i from `count` on.
  template <class Pick>
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto gathered(Pick pick) const {
    using plain = detail::picked_line<View, Pick, OwnsRows, detail::least_alignment<typename View::element_type>>;
    using fastest = detail::conditional<detail::has_async_copy,
                                        detail::picked_line<View, Pick, OwnsRows, detail::chunk_bytes>, plain>;
    static_assert(OwnsRows == (View::layout == mem_row_major),
                  "mfmafrag: gathered rows need a row_major matrix, and columns a col_major one");
    return detail::gathered_source<fastest, plain, OwnsRows>{
        {view, pick}, {view, pick}, !detail::has_async_copy || detail::is_aligned_to_chunks(view), count};
  }

  /// @private
  template <int Threads, class Tile>
  [[nodiscard]] MFMAFRAG_DEVICE detail::strided_feed<Threads, Tile, View, OwnsRows> feed(int part) const {
    using strip = detail::strip_of<Tile, OwnsRows>;
    const int first = strip::start_of(part, count);
    return {strip::from(view, first, 0), count - first};
  }
};

/// The first rows of a matrix, as for the A of a product. Lines that start on multiples of 16 bytes are fastest.
///
/// @param view   The matrix, from the block's first row on.
/// @param count  The rows that there are from there on. A tile's further rows get unspecified values, which costs
///               nothing and suits a product, whose results for them are thrown away.
template <class T, class Layout>
MFMAFRAG_DEVICE view_source<matrix_view<T, Layout>, true> rows_of(matrix_view<T, Layout> view, int count) {
  return {view, count};
}

/// The first columns of a matrix, as for the B of a product.
///
/// @param view   The matrix, from the block's first column on.
/// @param count  The columns that there are from there on. A tile's further columns get unspecified values.
template <class T, class Layout>
MFMAFRAG_DEVICE view_source<matrix_view<T, Layout>, false> columns_of(matrix_view<T, Layout> view, int count) {
  return {view, count};
}

/// Rows that lie anywhere, for a row-major tile.
///
/// @param address_of  Returns the pointer to row i: plain, or through `aligned_to<16>` or `or_zeros`.
/// @param count       The rows that there are. It is never asked about another.
template <class AddressOf>
MFMAFRAG_DEVICE detail::gathered_source<AddressOf, AddressOf, true> rows_at(AddressOf address_of, int count) {
  return {address_of, address_of, true, count};
}

/// Which pages hold a sequence of lines, as in a cache of keys.
struct page_table {
  const int* pages;  ///< In device memory: the number of each page, in order.
  int page_size;     ///< The lines of a page: at least the plan's depth.
  int page_count;    ///< The pages that the cache has. A stream that needs any other stops the kernel.
  int first = 0;     ///< The line of the sequence with which the stream starts.
  /// True promises that `has_pages` has said so, and saves the stream from asking again.
  bool is_checked = false;

  /// Whether the cache has the pages of so many `lines` from `first` on. A whole wave calls it.
  [[nodiscard]] MFMAFRAG_DEVICE bool has_pages(int lines) const {
    bool lacks = false;
    const unsigned begin = first, size = page_size, end = lines > 0 ? (begin + lines - 1) / size + 1 : 0;
    for (unsigned i = begin / size + detail::lane_id(); i < end; i += detail::wave_size)
      lacks |= pages[i] < 0 || pages[i] >= page_count;
    return !detail::any_lane(lacks);
  }
};

namespace detail {

template <class View>
struct paged_source {
  View view;
  int count, delay;
  page_table table;
  long long page_stride;
};

}  // namespace detail

/// The lines of a view, one after another along the stream. `lines_of` makes one.
/// @tparam View  A `matrix_view`.
template <class View>
struct line_source {
  View view;      ///< From the first of them on.
  int count;      ///< How many there are.
  int delay = 0;  ///< The stages of zeros that come before them.

  /// The source whose lines come later, so that a stage holds them beside another source's next ones. Make the job so
  /// much longer.
  ///
  /// @param stages  How much later: not negative.
  [[nodiscard]] MFMAFRAG_DEVICE line_source delayed(int stages) const { return {view, count, delay + stages}; }

  /// The source whose lines lie in pages, of which the view is number 0. The table is read a stage ahead, so that no
  /// copy waits for it, and only for the `count` lines. There must be one, unless the job is empty.
  ///
  /// @param table        Which pages, and from which line on.
  /// @param page_stride  The elements from one page to the next. It keeps the view's promise of alignment.
  [[nodiscard]] MFMAFRAG_DEVICE detail::paged_source<View> paged(page_table table, long long page_stride) const {
    return {view, count, delay, table, page_stride};
  }
};

/// A matrix whose lines follow each other along the stream, as tokens do: a stage has its next rows, or columns if it
/// is col_major. Each line is as long as the tile's. A ragged end costs no second loop.
///
/// @param view   The matrix, from its first line on. Give it through `aligned_to<16>` for the fastest copies.
/// @param count  The lines that there are. Those beyond are not read, and become zero.
template <class T, class Layout>
MFMAFRAG_DEVICE line_source<matrix_view<T, Layout>> lines_of(matrix_view<T, Layout> view, int count) {
  return {view, count};
}

/// A source of your own that goes along rows, such as a format that a copy transforms.
///
/// @param start  `start(tile, row, col)` returns what `start_copy` does, for the tile whose first element is at that
///               place in the block's rows. It keeps to all bounds. It may be asked for the last stage again.
template <class Function>
MFMAFRAG_DEVICE detail::function_source<Function, true> rows_copied_by(Function start) {
  return {start};
}

/// A source of your own that goes down columns.
///
/// @param start  As for `rows_copied_by`.
template <class Function>
MFMAFRAG_DEVICE detail::function_source<Function, false> columns_copied_by(Function start) {
  return {start};
}

/// A stage's `Count` values of a vector of `T`, as one of a stream's tiles. `load_vector` reads it through
/// `aligned_to<16>`.
template <class T, int Count>
struct shared_values {
  alignas(16) T values[Count];  ///< In order.
};

namespace detail {

template <int Threads, class Tile, class Stored, int Depth>
struct value_feed;
template <int Threads, class T, int Count, class Stored, int Depth>
struct value_feed<Threads, shared_values<T, Count>, Stored, Depth>
    : complete_feed<value_feed<Threads, shared_values<T, Count>, Stored, Depth>, Depth> {
  const Stored* data;
  int count;

  MFMAFRAG_DEVICE auto start_at(shared_values<T, Count>& tile, int k) const {
    using copy_type = value_copy<Threads, Count, Stored, T>;
    const int first = k / Depth * Count;
    copy_type copy = {tile.values, smaller(count - first, Count)};
    copy.start([&](int i) { return data + smaller(first + static_cast<int>(copy_type::place(i)), count - 1); });
    keep_loads_ahead();
    return copy;
  }
};

template <class Stored>
struct value_source {
  const Stored* data;
  int count;
};

}  // namespace detail

/// A vector that goes along with the stream, such as a bias or a decay: each stage brings its next values to a
/// `shared_values`, converted to that's type. A load of your own within a step would wait for the later stages too.
///
/// @param data   The first value.
/// @param count  How many there are: at least one. Those beyond become zero.
template <class T>
MFMAFRAG_DEVICE detail::value_source<T> values_of(const T* data, int count) {
  return {data, count};
}

}  // namespace mfmafrag
