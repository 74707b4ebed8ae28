// Which thread of a workgroup copies which part of a shared tile. Layouts here are oriented so that a row is adjacent
// in memory.
#pragma once

#include "tile_layout.hpp"

namespace mfmafrag::detail {

/// Threads take the chunks of a tile in the order of `threads`, and then go round again.
MFMAFRAG_CONSTEXPR layout shared_out(const digits& threads, int lanes, int waves, coordinate size, int width) {
  layout map = {{cols(width, 1)}};
  for (int mask = 1; mask < lanes * waves; mask *= 2) {
    (mask < lanes ? map.lane : map.wave).append(threads.bit(mask));
  }
  cover(map, axis::col, size.col);
  cover(map, axis::row, size.row);
  return map;
}

/// How a workgroup shares out a tile to copy it. A lane takes whole chunks, and neighbours take adjacent
/// ones, so that a wave reads whole cache lines. The rows of an interleaved block go to one lane, which can then
/// transpose it in its own registers; or if a lane has too few chunks for that, to lanes of one wave. Where there are
/// more threads than chunks, some copy the same ones.
MFMAFRAG_CONSTEXPR layout copy_layout(int lanes, int waves, coordinate size, int depth, int width) {
  const int block_height = even_part(size.row), across = even_part(size.col) / width;
  const int own_rows = smaller(depth, larger(block_height * across / (lanes * waves), 1));
  const int neighbours = smaller(smaller(across, 8), lanes * own_rows / depth);
  const digits threads = {cols(neighbours, width), rows(depth / own_rows, own_rows),
                          cols(across / neighbours, neighbours * width), rows(block_height / depth, depth)};
  return shared_out(threads, lanes, waves, size, width);
}

/// `map` with its lanes renumbered, if need be, so that those whose stores are served together want different banks.
MFMAFRAG_CONSTEXPR layout spread_over_banks(instruction_set isa, const layout& map, const digits& order,
                                            const swizzle& swizzled, int bytes, int store_bytes) {
  const int row = bank_row_bytes(isa, lds_use::write), phase = row / larger(store_bytes, 4);
  xor_span used = words_of_access(store_bytes);
  digits together, rest;
  for (int mask = 1; mask < map.lane.size(); mask *= 2) {
    const int offset = order.index_of(map.lane.locate(mask)) * bytes & -4;
    const bool fits = together.size() < phase && (offset == 0 || used.add(swizzled.moved(offset) % row));
    (fits ? together : rest).append(map.lane.bit(mask));
  }
  return {map.element, followed_by(together, rest), map.wave};
}

/// A copy in which a lane takes `Run` adjacent elements at a time.
template <class Format, int Threads, int Run>
struct run_copy_map {
  static constexpr layout in_order =
      copy_layout(wave_size, larger(Threads / wave_size, 1), {Format::height, Format::width}, Format::depth, Run);
  static constexpr layout value =
      Format::chunk * Format::bytes < chunk_bytes
          ? in_order
          : spread_over_banks(current_isa, in_order, Format::value.element, Format::swizzled, Format::bytes,
                              smaller(Run* Format::bytes, Format::alignment));
};

/// Where a lane cannot load a chunk at once it takes a word or two, so that each load touches few cache
/// lines.
template <class Format, int Threads, int Widest>
using copy_map =
    run_copy_map<Format, Threads,
                 (Format::depth > 1 ? Format::chunk : smaller(larger(Widest, 4) / Format::bytes, Format::chunk))>;

/// For loads that transpose, 8 neighbours take the rows of a block. A lane's next load takes the rest of the cache
/// line.
MFMAFRAG_CONSTEXPR layout transposing_copy_layout(int lanes, int waves, coordinate size) {
  return shared_out({rows(8, 1), cols(4, 8), rows(even_part(size.row) / 8, 8), cols(even_part(size.col) / 32, 32)},
                    lanes, waves, size, 8);
}

template <class Format, int Threads>
struct transposing_copy_map {
  static constexpr layout value =
      transposing_copy_layout(wave_size, larger(Threads / wave_size, 1), {Format::height, Format::width});
};

}  // namespace mfmafrag::detail
