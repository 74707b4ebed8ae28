// Where a shared tile keeps its elements. Layouts here are oriented so that a row is adjacent in memory.
//
// Three steps take an element to its byte:
//   1. Interleaving transposes small blocks in place, if the fragment reads down the columns.
//   2. The order lays the elements out row after row.
//   3. The swizzle moves each chunk within its row of banks; see swizzle.hpp.
#pragma once

#include "swizzle.hpp"

namespace mfmafrag::detail {

/// How many rows to interleave for a fragment whose K runs down the columns, such as a row-major B. A lane of it wants
/// several rows of one column, which would be as many narrow reads. Interleaved, they are side by side.
///
/// It takes enough rows that an instruction's operand arrives in adjacent registers, and that a whole chunk belongs
/// to one lane. Where a load can transpose there is no need, and the answer is 1.
MFMAFRAG_CONSTEXPR int interleaving_depth(target gpu, const layout& reader, int bytes) {
  if (shared_access(gpu, reader, bytes).kind != access::plain) return 1;
  const int of_halves = 2 * static_cast<int>(family_of(gpu.isa).usual_operand);
  const int operand = bytes > 2 ? 1 : bytes == 2 ? of_halves : 8;
  const int filling = chunk_bytes / bytes / even_part(reader.run(axis::col));
  return smaller(larger(operand, filling), even_part(reader.run(axis::row)));
}

/// Where interleaving takes each digit. A block is `depth` chunks of `width` elements, one above the other, and its
/// chunks are refilled with one column after another. With a depth of 2 and a width of 4:
///
///     a0 a1 a2 a3      becomes      a0 b0 a1 b1
///     b0 b1 b2 b3                   a2 b2 a3 b3
MFMAFRAG_CONSTEXPR digits interleaved(const digits& list, int depth, int width) {
  digits result;
  for (digit each : list) {
    const int block = each.along == axis::row ? depth : each.along == axis::col && depth > 1 ? width : 0;
    for (; each.stride < block && each.extent % 2 == 0; each.stride *= 2, each.extent /= 2) {
      const int position = each.along == axis::row ? each.stride : each.stride * depth;
      result.append(position < width ? cols(2, position) : rows(2, position / width));
    }
    result.append(each);
  }
  return result;
}

MFMAFRAG_CONSTEXPR layout interleaved(const layout& map, int depth, int width) {
  return {interleaved(map.element, depth, width), interleaved(map.lane, depth, width),
          interleaved(map.wave, depth, width)};
}

/// A layout whose slots are the tile's elements in the order of their addresses, before the swizzle. XOR needs sides
/// that are powers of two, so a tile 96 wide is three blocks 32 wide, one after the other.
MFMAFRAG_CONSTEXPR layout tile_order(int height, int width, int widest_block = plenty) {
  const int block_height = even_part(height), block_width = smaller(even_part(width), widest_block);
  return {{cols(block_width, 1), rows(block_height, 1), cols(width / block_width, block_width),
           rows(height / block_height, block_height)}};
}

/// How a tile's one or two fragments read it, in interleaved coordinates.
struct tile_reads {
  access_plan plans[2] = {};
  int count = 1;
};

/// Whether gfx12's transposing loads can fill such a tile. They take all of a wave, and four whole blocks side by side.
MFMAFRAG_CONSTEXPR bool suits_transposing_copy(target gpu, int bytes, int depth, int width) {
  return family_of(gpu.isa).global_loads == global_transposes::of_16_bits && gpu.wave_size == 32 && bytes == 2 &&
         depth == 8 && width % 32 == 0;
}

/// The best swizzle that keeps `granule` bytes together.
MFMAFRAG_CONSTEXPR chosen_swizzle swizzle_of_granule(target gpu, const tile_reads& reads, const digits& order,
                                                     int bytes, int depth, int granule) {
  const auto phase = [&](const digits& lanes, int width, lds_use use) {
    return words_of_phase(gpu.isa, lanes, order, bytes, smaller(width * bytes, granule), use);
  };
  phase_list list;
  for (int i = 0; i < reads.count; ++i)
    list.phases[i] = phase(reads.plans[i].addresses.lane, reads.plans[i].width, lds_use::read);
  // A copy's neighbouring lanes store the rows of one block if its loads transpose, and else one block after another.
  const int chunk = chunk_bytes / bytes, width = order.size(axis::col);
  if (granule == chunk_bytes && suits_transposing_copy(gpu, bytes, depth, width))
    list.phases[2] = phase({rows(8, 1)}, chunk, lds_use::write);
  const int blocks_down = larger(even_part(order.size(axis::row)) / depth, 1);
  list.phases[3] = phase({cols(even_part(width) / chunk, chunk), rows(blocks_down, depth)}, chunk, lds_use::write);
  return solve_swizzle(list, bank_row_bytes(gpu.isa), granule);
}

/// The swizzle for a tile's reads. Where 16 lanes each read 8 bytes of another row, whole chunks offer only 8 places.
/// If `may_split` allows, it then moves parts of chunks, which rules out direct copies and makes a copy's stores
/// narrow.
MFMAFRAG_CONSTEXPR chosen_swizzle choose_swizzle(target gpu, const tile_reads& reads, const digits& order, int bytes,
                                                 int depth, bool may_split = true) {
  int finest = may_split && (depth > 1 || family_of(gpu.isa).copies == direct_copy::none) ? 4 : chunk_bytes;
  for (int i = 0; i < reads.count; ++i) {  // Reads of half the width take no more turns.
    const access_plan& read = reads.plans[i];
    finest = larger(finest, read.kind != access::plain ? chunk_bytes : larger(read.width / reads.count, 1) * bytes);
  }
  chosen_swizzle best = swizzle_of_granule(gpu, reads, order, bytes, depth, chunk_bytes);
  for (int granule = chunk_bytes / 2; granule >= finest && best.worst_read() > 1; granule /= 2) {
    const chosen_swizzle finer = swizzle_of_granule(gpu, reads, order, bytes, depth, granule);
    if (finer.worst_read() < best.worst_read()) best = finer;
  }
  return best;
}

struct tile_reader {
  layout map = {};
  bool k_down_columns = false;
};

/// What one plane of a tile is planned from.
struct tile_request {
  tile_reader readers[2] = {};
  int reader_count = 1;
  int height = 0;
  int width = 0;
  int bytes = 0;  // Of an element.
  bool may_split = true;
};

struct tile_plan {
  int depth = 1;
  int chunk = 0;      // The elements that are interleaved, and copied, as one.
  int alignment = 0;  // The bytes of those that stay adjacent.
  layout order = {};
  swizzle swizzled = {};
  int turns = 0;  // In proportion to what all its readers take for the whole tile.
};

MFMAFRAG_CONSTEXPR tile_plan plan_tile_of_depth(target gpu, const tile_request& tile, int depth) {
  // Only scales and indices have rows of less than a chunk. Those lie close together, and need no swizzle. Interleaved
  // scales lie in blocks one word wide, so that what one instruction takes fills the banks once.
  const bool has_short_rows = tile.width * tile.bytes < chunk_bytes;
  const int widest_block = tile.readers[0].k_down_columns && has_short_rows ? 4 / tile.bytes : plenty;
  const int whole = smaller(even_part(smaller(tile.width, widest_block) * tile.bytes), chunk_bytes);
  tile_plan plan = {depth, whole / tile.bytes, whole, tile_order(tile.height, tile.width, widest_block)};
  if (whole < chunk_bytes || tile.height * tile.width * tile.bytes % bank_row_bytes(gpu.isa) != 0) return plan;

  tile_reads reads = {{}, tile.reader_count};
  for (int i = 0; i < reads.count; ++i)
    reads.plans[i] = shared_access(gpu, interleaved(tile.readers[i].map, depth, plan.chunk), tile.bytes);
  const chosen_swizzle chosen = choose_swizzle(gpu, reads, plan.order.element, tile.bytes, depth, tile.may_split);
  plan.alignment = chosen.granule;
  plan.swizzled = chosen.swizzled;
  for (int i = 0; i < reads.count; ++i)
    plan.turns += chosen.degrees[i] * chunk_bytes / smaller(reads.plans[i].width * tile.bytes, chosen.granule);
  return plan;
}

/// Whether a fragment covers whole blocks of an interleaved tile.
MFMAFRAG_CONSTEXPR bool covers_blocks(const layout& map, int depth, int chunk) {
  return depth == 1 || (map.extent(axis::row) % depth == 0 && map.extent(axis::col) % chunk == 0);
}

/// Two readers may want different interleaving. They get that of one, whichever takes fewer turns for both.
MFMAFRAG_CONSTEXPR tile_plan plan_tile(target gpu, const tile_request& tile) {
  int depths[2] = {};
  for (int i = 0; i < tile.reader_count; ++i)
    depths[i] = tile.readers[i].k_down_columns ? interleaving_depth(gpu, tile.readers[i].map, tile.bytes) : 1;
  if (tile.reader_count == 1) return plan_tile_of_depth(gpu, tile, depths[0]);

  const auto suits_both = [&](int depth) {
    return covers_blocks(tile.readers[0].map, depth, chunk_bytes / tile.bytes) &&
           covers_blocks(tile.readers[1].map, depth, chunk_bytes / tile.bytes);
  };
  const int shallow = smaller(depths[0], depths[1]), deep = larger(depths[0], depths[1]);
  const tile_plan plain = plan_tile_of_depth(gpu, tile, suits_both(shallow) ? shallow : 1);
  if (deep == plain.depth || !suits_both(deep)) return plain;
  const tile_plan other = plan_tile_of_depth(gpu, tile, deep);
  return other.turns < plain.turns ? other : plain;
}

/// Stands for the layout of a second reader where there is none.
struct no_map {
  static constexpr layout value = {};
};

/// All that is fixed about one plane of a tile. `value` is its order.
template <class Reader, bool KDownColumns, int Height, int Width, int Bytes, bool MaySplit = false,
          class Second = no_map, bool SecondDownColumns = false>
struct tile_format {
  static constexpr tile_plan plan =
      plan_tile({"", current_isa, wave_size}, {{{Reader::value, KDownColumns}, {Second::value, SecondDownColumns}},
                                               is_same<Second, no_map> ? 1 : 2,
                                               Height,
                                               Width,
                                               Bytes,
                                               MaySplit});
  static constexpr int bytes = Bytes;
  static constexpr int height = Height;
  static constexpr int width = Width;
  static constexpr int depth = plan.depth;
  static constexpr int chunk = plan.chunk;
  static constexpr int alignment = plan.alignment;
  static constexpr layout value = plan.order;
  static constexpr swizzle swizzled = plan.swizzled;
};

/// The worst conflict of an access by `plan` to a tile's first block. Other blocks only flip the same bits in all
/// lanes.
MFMAFRAG_CONSTEXPR int conflict_degree(target gpu, const access_plan& plan, const digits& order,
                                       const swizzle& swizzled, int bytes, lds_use use) {
  // So do other accesses, but for those of 6-bit codes.
  const int accesses = plan.addresses.permutes_bits() ? 1 : plan.addresses.element.size() / plan.width;
  array<coordinate, 64> origins = {};
  for (int lane = 0; lane < gpu.wave_size; ++lane) origins[lane] = plan.addresses.lane.locate(lane);
  int degree = 1;
  for (int i = 0; i < accesses; ++i) {
    const coordinate offset = plan.addresses.element.locate(i * plan.width);
    if (offset.row != 0) continue;
    lane_offsets offsets = {};
    for (int lane = 0; lane < gpu.wave_size; ++lane)
      offsets[lane] = swizzled.moved(order.index_of(origins[lane] + offset) * bytes);
    degree = larger(degree, count_turns(gpu, offsets, plan.width * bytes, use).worst);
  }
  return degree;
}

template <class Map, class Format>
struct interleaved_map {
  static constexpr layout value = interleaved(Map::value, Format::depth, Format::chunk);
};

}  // namespace mfmafrag::detail
