/// @file
/// A matrix in LDS, laid out so that its fragments load wide and without bank conflicts.
#pragma once

#include "detail/operand/tile.hpp"
#include "memory.hpp"

namespace mfmafrag {

/// A `Rows` x `Cols` matrix in LDS. Declare it `__shared__`, or place it in dynamic shared memory.
///
/// Its size is that of its elements on every target, and in the host pass. Their order is not specified. A tile of
/// scaled or sparse fragments has room for the scales or the indices too.
///
/// @tparam Fragment  The fragment that will load it. This gives the element type, and the memory layout of
///                   the matrices that are copied in. Other fragments may load and store it too, converting
///                   as they would from memory, at whatever speed its order allows them.
/// @tparam Second    Another fragment that the order is to suit, if any: one of another size, say, or a B where the
///                   first is an A. It sees the same matrix, whatever its own memory layout.
template <class Fragment, unsigned Rows, unsigned Cols, class Second = void>
struct shared_tile {
  using fragment_type = Fragment;                        ///< The fragment that it is laid out for.
  using second_fragment_type = Second;                   ///< The other, or void.
  using element_type = typename Fragment::element_type;  ///< The type of its elements.
  using layout_type = typename Fragment::layout_type;    ///< row_major or col_major.

  static constexpr unsigned rows = Rows;  ///< The matrix's height.
  static constexpr unsigned cols = Cols;  ///< The matrix's width.

  static_assert(!detail::is_same<layout_type, void>,
                "mfmafrag: a shared tile takes its memory layout from its fragment; give that row_major or "
                "col_major");
  static_assert(Rows > 0 && Cols > 0 && detail::divides_tile<Fragment>(Rows, Cols) &&
                    detail::divides_tile<Second>(Rows, Cols),
                "mfmafrag: a shared tile's rows and columns must be multiples of its fragment's");
  static_assert(detail::first_plane<element_type>::bytes(detail::is_same<layout_type, col_major> ? Rows : Cols) % 16 ==
                    0,
                "mfmafrag: a shared tile's rows (or columns, if col_major) must be multiples of 16 bytes");

  /// The elements, in the tile's own order.
  alignas(detail::tile_alignment<Fragment>) unsigned char storage[detail::bytes_in_planes(
      detail::planes_of<element_type>(),
      detail::is_same<layout_type, col_major> ? detail::coordinate{Cols, Rows} : detail::coordinate{Rows, Cols})];
};

/// Loads the block of a tile that is `down` fragments from the top and `across` fragments from the left.
/// @param tile          A `shared_tile`.
/// @param down, across  Counted in fragments, from 0.
template <class Fragment, class Reader, unsigned Rows, unsigned Cols, class Second>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, const shared_tile<Reader, Rows, Cols, Second>& tile, int down,
                                      int across) {
  if (!Fragment::schedule_type::takes_part()) return;
  const detail::tile_lines<const shared_tile<Reader, Rows, Cols, Second>, Fragment> block(tile, down, across);
  detail::load<typename Reader::layout_type>(frag, block, detail::unbounded());
}

/// Stores to the block of a tile that is `down` fragments from the top and `across` fragments from the left.
/// @param tile          A `shared_tile`.
/// @param down, across  Counted in fragments, from 0.
template <class Fragment, class Reader, unsigned Rows, unsigned Cols, class Second>
MFMAFRAG_DEVICE void store_matrix_sync(shared_tile<Reader, Rows, Cols, Second>& tile, const Fragment& frag, int down,
                                       int across) {
  if (!Fragment::schedule_type::takes_part()) return;
  const detail::tile_lines<shared_tile<Reader, Rows, Cols, Second>, Fragment> block(tile, down, across);
  detail::store<typename Reader::layout_type>(block, frag, detail::unbounded());
}

/// How many times as long a `Fragment`'s loads from a `Tile` take for their bank conflicts, at worst: 1 if they have
/// none. It is computed for the target being compiled for, and is 1 in the host pass, so a `static_assert` may test it.
template <class Fragment, class Tile>
inline constexpr int bank_conflict_degree =
    detail::conflict_in_planes<detail::remove_const<Tile>, Fragment>(detail::planes_of<typename Tile::element_type>());

}  // namespace mfmafrag
