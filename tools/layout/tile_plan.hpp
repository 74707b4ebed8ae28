// What the library's planners decide about a shared tile. A tile is made of lines, which are its rows if it is
// row-major and otherwise its columns, and layouts here are oriented so that a line is a row.
#pragma once

#include <mfmafrag/detail/plan/tile_layout.hpp>

#include "fragment.hpp"

namespace explorer {

/// What follows from the fragment alone, whatever the tile's size.
struct tile_reads {
  bool possible;  ///< A fragment with padding, or smaller than an interleaved block, cannot read a tile.
  int bytes;      ///< Of an element.
  int chunk;      ///< The elements in 16 bytes.
  int depth;      ///< The lines that are interleaved together.
  /// Where interleaving moves the element numbered `line * chunk + position` in its block of `depth` chunks.
  detail::digits interleaving;
  detail::access_plan plan;  ///< In interleaved coordinates.
};

inline tile_reads plan_reads(target gpu, const mapping& reader, const fragment_type& type) {
  const bool turned = type.order == "col_major";
  const detail::layout map = turned ? reader.map.transposed() : reader.map;
  const int bytes = reader.bits / 8, chunk = detail::chunk_bytes / bytes;
  const bool k_across_lines = !is_cooperative(type) && type.use == (turned ? "matrix_a" : "matrix_b");
  const int depth = k_across_lines ? detail::interleaving_depth(gpu, map, bytes) : 1;
  const bool padded = map.extent(axis::row) * map.extent(axis::col) != reader.rows * reader.cols;
  if (padded || map.extent(axis::row) % depth != 0 || (depth > 1 && map.extent(axis::col) % chunk != 0)) return {};
  return {true,
          bytes,
          chunk,
          depth,
          detail::interleaved(detail::digits{detail::cols(chunk, 1), detail::rows(depth, 1)}, depth, chunk),
          detail::shared_access(gpu, detail::interleaved(map, depth, chunk), bytes)};
}

/// A tile's interleaved coordinates in the order of their addresses, before the swizzle.
inline detail::digits order_of(int lines, int length) { return detail::tile_order(lines, length).element; }

/// Pairs of a bit of the byte offset, and the bits that it flips.
using swizzle_rules = std::vector<std::pair<unsigned, unsigned>>;

inline swizzle_rules plan_swizzle(target gpu, const tile_reads& reads, const detail::digits& order) {
  const detail::swizzle chosen = detail::choose_swizzle(gpu, {{reads.plan}}, order, reads.bytes, reads.depth).swizzled;
  swizzle_rules rules;
  if (order.size() * reads.bytes % detail::bank_row_bytes(gpu.isa) != 0) return rules;
  for (int i = 0; i < detail::swizzle::capacity; ++i) {
    if (chosen.from[i] != 0) rules.emplace_back(chosen.from[i], chosen.flips[i]);
  }
  return rules;
}

inline int banks_of(target gpu) { return detail::bank_row_bytes(gpu.isa) / 4; }

/// LDS serves a read of `bytes` a lane in phases. This numbers each lane's, by its lowest lane.
inline std::vector<int> phases_of(target gpu, int bytes) {
  const auto masks = detail::lanes_in_phase(gpu.isa, bytes);
  std::vector<int> phases;
  int count = 0;
  for (int lane = 0; lane < gpu.wave_size; ++lane) {
    std::vector<int> together = {lane};
    for (const int mask : masks.items) {
      for (std::size_t i = 0, size = mask != 0 ? together.size() : 0; i < size; ++i) {
        together.push_back(together[i] ^ mask);
      }
    }
    const int lowest = *std::min_element(together.begin(), together.end());
    phases.push_back(lowest == lane ? count++ : phases[lowest]);
  }
  return phases;
}

}  // namespace explorer
