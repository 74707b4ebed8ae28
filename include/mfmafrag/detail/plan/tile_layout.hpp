// Where a shared tile keeps its elements. Layouts here are oriented so that a row is adjacent in memory.
//
// LDS is a row of 32 or 64 banks, each 4 bytes wide, repeated over and over. It serves a group of lanes in one cycle
// if they all want different banks. Take a tile whose rows are 128 bytes long, as long as the row of banks. A
// fragment's load has 8 lanes read the same 16-byte chunk of 8 rows. Stored plainly, those chunks are in the same four
// banks, and the read takes 8 cycles. A swizzle stores chunk c of row r at position c XOR r, and the read takes one:
//
//              position  0 1 2 3 4 5 6 7
//     row 0 has chunk    0 1 2 3 4 5 6 7
//     row 1              1 0 3 2 5 4 7 6
//     row 2              2 3 0 1 6 7 4 5      chunk 0 of each row is in other banks
//
// Which bits to XOR depends on the rows' length, on the fragment's layout and on which lanes the hardware serves
// together, so it is worked out here from those three. Treating layouts and swizzles as linear maps of bits is the
// idea of Triton's linear layouts.
//
// Three steps take an element to its byte:
//   1. Interleaving transposes small blocks in place, if the fragment reads down the columns.
//   2. The order lays the elements out row after row.
//   3. The swizzle moves each chunk within its row of banks.
#pragma once

#include "access_plan.hpp"

namespace mfmafrag::detail {

inline constexpr int chunk_bytes = 16;

/// The bytes that LDS serves in a cycle.
MFMAFRAG_CONSTEXPR int bank_row_bytes(instruction_set isa) { return 4 * family_of(isa).lds.banks; }

/// Which lanes a read of `bytes` each serves in one cycle, as masks: lanes are served together if their ids differ by
/// an XOR of some of them. {1, 2, 4} is 8 neighbours, and {1, 2, 20} is lanes 0 to 3 with 20 to 23.
MFMAFRAG_CONSTEXPR array<int, 6> lanes_in_phase(instruction_set isa, int bytes) {
  const array<int, 4> widest = family_of(isa).lds.served_together;
  if (bytes == chunk_bytes) return {{widest[0], widest[1], widest[2], widest[3]}};
  array<int, 6> masks = {};  // Narrower reads serve as many neighbours as fill the banks.
  for (int i = 0; larger(bytes, 4) << i < bank_row_bytes(isa); ++i) masks[i] = 1 << i;
  return masks;
}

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

/// Each bit `from[i]` of a byte offset flips the bits `flips[i]`, which number the chunks of a row of banks. In the
/// picture above, `from` is the row's bits {128, 256, 512} and `flips` the chunk's {16, 32, 64}.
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

/// The swizzle under which the lanes of one phase read different banks.
///
/// Each mask of the phase changes a lane's offset by XOR with a constant, so the phase's offsets are all the XORs of
/// a few constants. Two lanes collide if the XOR between them has no bit within the row of banks.
///
/// The first loop is Gaussian elimination: it finds constants that give the same XORs, and of which each has a highest
/// bit that no other has at all. One whose highest bit is a bank's can cause no collision. The second loop takes each
/// of the rest, and makes its highest bit flip a bank bit that nothing else claims.
MFMAFRAG_CONSTEXPR swizzle choose_swizzle(target gpu, const access_plan& read, const digits& order, int bytes) {
  constexpr int bits = 20;
  const int bank_bits = bit_position(bank_row_bytes(gpu.isa));
  const array<int, 6> phase = lanes_in_phase(gpu.isa, read.width * bytes);
  int basis[bits] = {};  // basis[b] is the constant whose highest bit is b, or 0.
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

/// All that is fixed about one plane of a tile. `value` is its order.
template <class Reader, bool KDownColumns, int Height, int Width, int Bytes>
struct tile_format {
  static constexpr int bytes = Bytes;
  /// Only scales and indices have rows of less than a chunk. Those lie close together, and need no swizzle. Interleaved
  /// scales lie in blocks one word wide, so that what one instruction takes fills the banks once.
  static constexpr int widest_block = KDownColumns && Width * Bytes < chunk_bytes ? 4 / Bytes : plenty;
  static constexpr int alignment = smaller(even_part(smaller(Width, widest_block) * Bytes), chunk_bytes);
  static constexpr int chunk = alignment / Bytes;
  static constexpr int height = Height;
  static constexpr int width = Width;
  static constexpr int depth =
      KDownColumns ? interleaving_depth({"", current_isa, wave_size}, Reader::value, Bytes) : 1;
  static constexpr layout value = tile_order(Height, Width, widest_block);
  static constexpr swizzle swizzled =
      alignment < chunk_bytes || Height * Width * Bytes % bank_row_bytes(current_isa) != 0
          ? swizzle()
          : choose_swizzle({"", current_isa, wave_size},
                           shared_access({"", current_isa, wave_size}, interleaved(Reader::value, depth, chunk), Bytes),
                           value.element, Bytes);
};

template <class Map, class Format>
struct interleaved_map {
  static constexpr layout value = interleaved(Map::value, Format::depth, Format::chunk);
};

/// A copy in which a lane takes `Run` adjacent elements at a time.
template <class Format, int Threads, int Run>
struct run_copy_map {
  static constexpr layout value =
      copy_layout(wave_size, larger(Threads / wave_size, 1), {Format::height, Format::width}, Format::depth, Run);
};

/// Where a lane cannot load a chunk at once it takes a word or two, so that each load touches few cache
/// lines.
template <class Format, int Threads, int Widest>
using copy_map =
    run_copy_map<Format, Threads,
                 (Format::depth > 1 ? Format::chunk : smaller(larger(Widest, 4) / Format::bytes, Format::chunk))>;

/// For loads that transpose, 8 neighbours take the rows of a block. A lane's next load takes the rest of the cache
/// line.
template <class Format, int Threads>
struct transposing_copy_map {
  static constexpr layout value = shared_out(
      {rows(8, 1), cols(4, 8), rows(even_part(Format::height) / 8, 8), cols(even_part(Format::width) / 32, 32)},
      wave_size, larger(Threads / wave_size, 1), {Format::height, Format::width}, Format::chunk);
};

}  // namespace mfmafrag::detail
