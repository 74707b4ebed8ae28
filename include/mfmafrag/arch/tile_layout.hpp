// Where a shared tile keeps its elements, derived from the layout of the fragment that reads it. Layouts
// here are oriented so that a row is adjacent in memory.
//
// A tile is made of 16-byte chunks. Three steps take an element to its byte:
//   1. Packing transposes small blocks in place, so that a reader that runs down columns finds whole chunks.
//   2. The order lays out blocks whose sides are powers of two, each row after row.
//   3. The swizzle moves a chunk within its row of banks, by XOR with higher bits of its address.
#pragma once

#include "access_plan.hpp"

namespace mfmafrag::detail {

inline constexpr int chunk_bytes = 16;

/// The bytes that LDS serves in a cycle: four from each of 32 or 64 banks.
MFMAFRAG_CONSTEXPR int bank_row_bytes(instruction_set isa) {
  return isa == instruction_set::cdna4 || isa == instruction_set::gfx1250 ? 256 : 128;
}

/// Lanes that a read of `bytes` each serves in one cycle differ by XORs of these masks. They are neighbours,
/// except in AMD's 16-byte reads before gfx12. docs/shared-tiles.md has the sources.
MFMAFRAG_CONSTEXPR array<int, 6> lanes_in_phase(instruction_set isa, int bytes) {
  if (bytes == 16 && isa == instruction_set::cdna4) return {{1, 2, 12, 20}};
  if (bytes == 16 && isa <= instruction_set::rdna3) return {{1, 2, 20}};
  array<int, 6> masks = {};
  for (int i = 0; larger(bytes, 4) << i < bank_row_bytes(isa); ++i) masks[i] = 1 << i;
  return masks;
}

/// How many rows to pack together for a reader whose K runs down the columns: enough that a chunk belongs to
/// one lane, and that an instruction's operand arrives in adjacent registers. 1 if a load can transpose.
MFMAFRAG_CONSTEXPR int packing_depth(target gpu, const layout& reader, int bytes) {
  if (shared_access(gpu, reader, bytes).kind != access::plain) return 1;
  const int operand = bytes > 2 ? 1 : bytes == 2 && gpu.isa < instruction_set::cdna4 ? 4 : 8;
  const int filling = chunk_bytes / bytes / even_part(reader.run(axis::col));
  return smaller(larger(operand, filling), even_part(reader.run(axis::row)));
}

/// Where packing takes each digit. A block is `depth` chunks of `width` elements, one above the other, and
/// its chunks are refilled with one column after another.
MFMAFRAG_CONSTEXPR digits packed(const digits& list, int depth, int width) {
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

MFMAFRAG_CONSTEXPR layout packed(const layout& map, int depth, int width) {
  return {packed(map.element, depth, width), packed(map.lane, depth, width), packed(map.wave, depth, width)};
}

/// A layout whose slots are the tile's elements in the order of their addresses, before the swizzle.
MFMAFRAG_CONSTEXPR layout tile_order(int height, int width) {
  const int block_height = even_part(height), block_width = even_part(width);
  return {{cols(block_width, 1), rows(block_height, 1), cols(width / block_width, block_width),
           rows(height / block_height, block_height)}};
}

/// Each bit `from[i]` of a byte offset flips the bits `flips[i]`, which number the chunks of a row of banks.
struct swizzle {
  static constexpr int capacity = 4;
  unsigned from[capacity] = {};
  unsigned flips[capacity] = {};

  [[nodiscard]] MFMAFRAG_CONSTEXPR unsigned all_flips() const { return flips[0] | flips[1] | flips[2] | flips[3]; }
  [[nodiscard]] MFMAFRAG_CONSTEXPR unsigned flips_of(unsigned offset) const {
    unsigned result = 0;
    MFMAFRAG_UNROLL
    for (int i = 0; i < capacity; ++i) result ^= (offset & from[i]) != 0 ? flips[i] : 0;
    return result;
  }
};

/// The offsets that one phase reads form a vector space over GF(2). Elimination gives each basis vector a
/// leading bit that no other has. Where that lies above the banks, it is made to select a bank that is free.
MFMAFRAG_CONSTEXPR swizzle choose_swizzle(target gpu, const access_plan& read, const digits& order, int bytes) {
  constexpr int bits = 20;
  const int bank_bits = bit_position(bank_row_bytes(gpu.isa));
  const array<int, 6> phase = lanes_in_phase(gpu.isa, read.width * bytes);
  int basis[bits] = {};
  for (const int mask : phase.items) {
    int offset = order.index_of(read.addresses.lane.locate(mask)) * bytes & -chunk_bytes;
    for (int bit = 0; bit < bits; ++bit) offset ^= (offset >> bit & 1) * basis[bit];
    if (offset == 0) continue;
    const int leading = bit_position(offset);
    for (int& other : basis) other ^= (other >> leading & 1) * offset;
    basis[leading] = offset;
  }

  swizzle result;
  int free_bit = bit_position(chunk_bytes);
  for (int bit = bank_bits, count = 0; bit < bits; ++bit) {
    while (free_bit < bank_bits && basis[free_bit] != 0) ++free_bit;
    if (basis[bit] == 0 || free_bit == bank_bits) continue;
    result.from[count] = 1U << bit;
    result.flips[count++] = basis[bit] % (1U << bank_bits) ^ 1U << free_bit++;
  }
  return result;
}

/// How a workgroup shares out a tile to copy it. A lane takes whole chunks, and neighbours take adjacent
/// ones. The rows of a packed block go to one lane, or if it has too few chunks, to lanes of one wave.
MFMAFRAG_CONSTEXPR layout copy_layout(int lanes, int waves, coordinate size, int depth, int width) {
  const int block_height = even_part(size.row), across = even_part(size.col) / width;
  const int own_rows = smaller(depth, larger(block_height * across / (lanes * waves), 1));
  const int neighbours = smaller(smaller(across, 8), lanes * own_rows / depth);
  const digits threads = {cols(neighbours, width), rows(depth / own_rows, own_rows),
                          cols(across / neighbours, neighbours * width), rows(block_height / depth, depth)};
  layout map = {{cols(width, 1)}};
  for (int mask = 1; mask < lanes * waves; mask *= 2) {
    (mask < lanes ? map.lane : map.wave).append(threads.bit(mask));
  }
  cover(map, axis::col, size.col);
  cover(map, axis::row, size.row);
  return map;
}

/// All that is fixed about a tile. `value` is its order.
template <class Reader, bool KDownColumns, int Height, int Width, int Bytes>
struct tile_format {
  static constexpr int bytes = Bytes;
  static constexpr int chunk = chunk_bytes / Bytes;
  static constexpr int height = Height;
  static constexpr int width = Width;
  static constexpr int depth = KDownColumns ? packing_depth({"", current_isa, wave_size}, Reader::value, Bytes) : 1;
  static constexpr layout value = tile_order(Height, Width);
  static constexpr swizzle swizzled = choose_swizzle(
      {"", current_isa, wave_size},
      shared_access({"", current_isa, wave_size}, packed(Reader::value, depth, chunk), Bytes), value.element, Bytes);
};

template <class Map, class Format>
struct packed_map {
  static constexpr layout value = packed(Map::value, Format::depth, Format::chunk);
};

/// Where a lane cannot load a chunk at once it takes a word or two, so that each load touches few cache
/// lines.
template <class Format, int Threads, int Widest>
struct copy_map {
  static constexpr int run = Format::depth > 1 ? Format::chunk : larger(Widest, 4) / Format::bytes;
  static constexpr layout value =
      copy_layout(wave_size, larger(Threads / wave_size, 1), {Format::height, Format::width}, Format::depth, run);
};

}  // namespace mfmafrag::detail
