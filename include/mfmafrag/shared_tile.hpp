/// @file
/// A matrix in LDS, laid out so that its fragments load wide and without bank conflicts.
#pragma once

#include "arch/tile_transfer.hpp"
#include "memory.hpp"

namespace mfmafrag {

/// A `Rows` x `Cols` matrix in LDS. Declare it `__shared__`, or place it in dynamic shared memory.
///
/// Its size is that of its elements on every target, and in the host pass. Their order is not specified.
///
/// @tparam Fragment  The fragment that will load it. This gives the element type, and the memory layout of
///                   the matrices that are copied in. Other fragments of that element type may load and
///                   store it too, at whatever speed its order allows them.
template <class Fragment, unsigned Rows, unsigned Cols>
struct shared_tile {
  using fragment_type = Fragment;                        ///< The fragment that it is laid out for.
  using element_type = typename Fragment::element_type;  ///< The type of its elements.
  using layout_type = typename Fragment::layout_type;    ///< row_major or col_major.

  static constexpr unsigned rows = Rows;  ///< The matrix's height.
  static constexpr unsigned cols = Cols;  ///< The matrix's width.

  static_assert(!detail::is_same<layout_type, void>,
                "mfmafrag: a shared tile takes its memory layout from its fragment; give that row_major or "
                "col_major");
  static_assert(Rows > 0 && Cols > 0 && Rows % Fragment::rows == 0 && Cols % Fragment::cols == 0,
                "mfmafrag: a shared tile's rows and columns must be multiples of its fragment's");
  static_assert((detail::is_same<layout_type, col_major> ? Rows : Cols) * sizeof(element_type) % 16 == 0,
                "mfmafrag: a shared tile's rows (or columns, if col_major) must be multiples of 16 bytes");

  /// The elements, in the tile's own order.
  alignas(16) unsigned char storage[sizeof(element_type) * Rows * Cols];
};

namespace detail {

template <class Tile>
struct tile_traits {
  using reader = typename Tile::fragment_type;
  using view = oriented<reader, typename Tile::layout_type>;
  static constexpr bool k_down_columns =
      !reader::schedule_type::cooperative &&
      is_same<typename reader::use_type, conditional<view::turned, matrix_a, matrix_b>>;
  using format = tile_format<typename view::map, k_down_columns, view::turned ? Tile::cols : Tile::rows,
                             view::turned ? Tile::rows : Tile::cols, bytes_of<reader>>;
};

/// The blocks of a tile that have the size of `Fragment`.
template <class Tile, class Fragment>
struct tile_blocks {
  using format = typename tile_traits<Tile>::format;
  using view = oriented<Fragment, typename Tile::layout_type>;
  using map = typename view::map;

  static_assert(format_of<typename Fragment::element_type> == format_of<typename Tile::element_type>,
                "mfmafrag: a fragment and a shared tile need the same element type; convert with apply_fragment");
  static_assert(Tile::rows % Fragment::rows == 0 && Tile::cols % Fragment::cols == 0,
                "mfmafrag: a shared tile's rows and columns must be multiples of the fragment's");
  static_assert(!device_pass || (!view::padded && view::height % format::depth == 0 &&
                                 (format::depth == 1 || view::width % format::chunk == 0)),
                "mfmafrag: this fragment is too small or odd for a shared tile; use multiples of 16, or 32 "
                "for block_32x32, and give a cooperative one an element for each thread");

  static MFMAFRAG_DEVICE coordinate corner(int down, int across) {
    check_whole_wave();
    check(static_cast<unsigned>(down) < Tile::rows / Fragment::rows &&
              static_cast<unsigned>(across) < Tile::cols / Fragment::cols,
          "mfmafrag: the shared tile has no such block; count in fragments, not in elements");
    return {(view::turned ? across : down) * view::height, (view::turned ? down : across) * view::width};
  }
};

}  // namespace detail

/// Loads the block of a tile that is `down` fragments from the top and `across` fragments from the left.
template <class Fragment, class Reader, unsigned Rows, unsigned Cols>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, const shared_tile<Reader, Rows, Cols>& tile, int down,
                                      int across) {
  using blocks = detail::tile_blocks<shared_tile<Reader, Rows, Cols>, Fragment>;
  using schedule = typename Fragment::schedule_type;
  if (!schedule::takes_part()) return;
  detail::from_words(frag.x, detail::load_block<typename blocks::format, typename blocks::map>(
                                 reinterpret_cast<const typename Reader::element_type*>(tile.storage),
                                 blocks::corner(down, across), schedule::wave_index()));
}

/// Stores to the block of a tile that is `down` fragments from the top and `across` fragments from the left.
template <class Fragment, class Reader, unsigned Rows, unsigned Cols>
MFMAFRAG_DEVICE void store_matrix_sync(shared_tile<Reader, Rows, Cols>& tile, const Fragment& frag, int down,
                                       int across) {
  using blocks = detail::tile_blocks<shared_tile<Reader, Rows, Cols>, Fragment>;
  using schedule = typename Fragment::schedule_type;
  if (!schedule::takes_part()) return;
  detail::synchronize_wave();  // Other lanes may have yet to read what this one overwrites.
  detail::store_block<typename blocks::format, typename blocks::map>(
      reinterpret_cast<typename Reader::element_type*>(tile.storage), blocks::corner(down, across),
      schedule::wave_index(), detail::to_words(frag.x));
  detail::synchronize_wave();
}

}  // namespace mfmafrag
