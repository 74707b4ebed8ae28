// The one order of a shared tile that Hopper's copy engine writes and wgmma reads. Lines are cut into blocks of 128
// bytes, a row of banks, and each block has all the lines. The index of a chunk in its line, bits 4 to 6 of its
// address, is XORed with the line's, bits 7 to 9. Fragments load from it without conflicts too.
#pragma once

#include "../plan/copy_layout.hpp"
#include "lines.hpp"

namespace mfmafrag::detail {

inline constexpr int engine_line_bytes = 128;
/// A tile must start where the swizzle's pattern does.
inline constexpr int engine_period_bytes = 8 * engine_line_bytes;

/// Stands for the fragment of a `product_tile`.
template <class Fragment>
struct product_reader : Fragment {
  using read_as = Fragment;
};

template <class Reader>
inline constexpr bool is_product_reader = false;
template <class Fragment>
inline constexpr bool is_product_reader<product_reader<Fragment>> = true;

/// It is the same in all of a compiler's passes, so that the host knows the size of what holds tiles.
template <class Reader>
inline constexpr int tile_alignment = is_product_reader<Reader> && is_nvidia(current_isa) ? engine_period_bytes : 16;

/// As `tile_format`.
template <int Height, int Width, int Bytes>
struct engine_format {
  static constexpr int bytes = Bytes, height = Height, width = Width, depth = 1;
  static constexpr int alignment = chunk_bytes, chunk = chunk_bytes / Bytes, widest_block = engine_line_bytes / Bytes;
  static constexpr layout value = tile_order(Height, Width, widest_block);
  static constexpr swizzle swizzled = {{1 << 7, 1 << 8, 1 << 9}, {1 << 4, 1 << 5, 1 << 6}};
};

/// A wave's direct copies land side by side, so it keeps to one block.
template <int Height, int Width, int Bytes, int Threads, int Run>
struct run_copy_map<engine_format<Height, Width, Bytes>, Threads, Run> {
  static constexpr int block = larger(engine_line_bytes / Bytes, Run);
  static constexpr layout value =
      shared_out({cols(block / Run, Run), rows(even_part(Height), 1), cols(even_part(Width) / block, block)}, wave_size,
                 larger(Threads / wave_size, 1), {Height, Width}, Run);
};

/// Whether K is along the lines of a tile of A or B.
template <class Tile>
inline constexpr bool has_lines_along_k =
    is_same<typename Tile::fragment_type::use_type, matrix_a> == is_same<typename Tile::layout_type, row_major>;

template <class Tile>
MFMAFRAG_CONSTEXPR bool suits_engine() {
  using view = oriented<Tile, typename Tile::layout_type>;
  constexpr int bits = bits_of(format_of<typename Tile::element_type>), line = view::width * bits / 8;
  // Only 16-bit elements can be transposed on their way to the matrix cores.
  return (bits == 16 || (bits == 8 && has_lines_along_k<Tile>)) && line % engine_line_bytes == 0 &&
         view::height % 16 == 0 && (view::height == even_part(view::height) || line == engine_line_bytes);
}

template <class Tile, class = void>
inline constexpr bool has_engine_format = false;
template <class Tile>
inline constexpr bool has_engine_format<Tile, decltype(void(sizeof(typename Tile::fragment_type::read_as)))> =
    current_isa == instruction_set::sm90 && suits_engine<Tile>();

}  // namespace mfmafrag::detail
