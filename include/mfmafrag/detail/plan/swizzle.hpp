// Moves a tile's bytes about within each row of banks, so that its accesses have no conflicts.
//
// Take a tile whose rows are 128 bytes long, as long as the row of banks. A fragment's load has 8 lanes read the same
// 16-byte chunk of 8 rows. Stored plainly, those chunks are in the same four banks, and the read takes 8 turns. A
// swizzle stores chunk c of row r at position c XOR r, and the read takes one:
//
//              position  0 1 2 3 4 5 6 7
//     row 0 has chunk    0 1 2 3 4 5 6 7
//     row 1              1 0 3 2 5 4 7 6
//     row 2              2 3 0 1 6 7 4 5      chunk 0 of each row is in other banks
//
// Which bits to XOR depends on the rows' length, on the fragments' layouts and on which lanes the hardware serves
// together, so it is worked out here from those three. Treating layouts and swizzles as linear maps of bits is the
// idea of Triton's linear layouts.
#pragma once

#include "access_plan.hpp"
#include "banks.hpp"

namespace mfmafrag::detail {

/// Each bit `from[i]` of a byte offset flips the bits `flips[i]`, which lie within a row of banks. In the picture
/// above, `from` is the row's bits {128, 256, 512} and `flips` the chunk's {16, 32, 64}.
struct swizzle {
  static constexpr int capacity = 12;
  unsigned from[capacity] = {};
  unsigned flips[capacity] = {};

  [[nodiscard]] MFMAFRAG_CONSTEXPR int size() const {
    int count = 0;
    while (count < capacity && from[count] != 0) ++count;
    return count;
  }
  [[nodiscard]] MFMAFRAG_CONSTEXPR unsigned all_flips() const {
    unsigned result = 0;
    for (const unsigned each : flips) result |= each;
    return result;
  }
  /// Code that runs on the device gives `size()` as `Size`, and so leaves the compiler less to fold.
  template <int Size = capacity>
  [[nodiscard]] MFMAFRAG_CONSTEXPR unsigned flips_of(unsigned offset) const {
    unsigned result = 0;
    MFMAFRAG_UNROLL
    for (int i = 0; i < Size; ++i) result ^= (offset & from[i]) != 0 ? flips[i] : 0;
    return result;
  }
  [[nodiscard]] MFMAFRAG_CONSTEXPR int moved(int offset) const { return offset ^ static_cast<int>(flips_of(offset)); }
};

/// All the XORs of some offsets. Gaussian elimination keeps them as constants that give the same XORs, and of which
/// each has a highest bit that no other has at all.
struct xor_span {
  static constexpr int bits = 19;  // No LDS is larger.
  int basis[bits] = {};            // basis[b] is the constant whose highest bit is b, or 0.

  /// Zero if the offset is one of the XORs.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int remainder(int offset) const {
    for (int bit = 0; bit < bits && offset >> bit != 0; ++bit) offset ^= (offset >> bit & 1) * basis[bit];
    return offset;
  }
  /// Returns whether that made more XORs.
  MFMAFRAG_CONSTEXPR bool add(int offset) {
    offset = remainder(offset) % (1 << bits);
    if (offset == 0) return false;
    const int leading = bit_position(offset);
    for (int& other : basis) other ^= (other >> leading & 1) * offset;
    basis[leading] = offset;
    return true;
  }
};

/// The words of one lane's access.
MFMAFRAG_CONSTEXPR xor_span words_of_access(int bytes) {
  xor_span span;
  for (int word = 4; word < bytes; word *= 2) span.basis[bit_position(word)] = word;
  return span;
}

/// The words of one phase of an access, from its first. Each of the phase's masks changes a lane's offset by XOR with a
/// constant. Two words collide if the XOR between them, once swizzled, has no bit within the row of banks.
MFMAFRAG_CONSTEXPR xor_span words_of_phase(instruction_set isa, const digits& lanes, const digits& order,
                                           int element_bytes, int bytes, lds_use use) {
  xor_span span = words_of_access(bytes);
  const array<int, 6> masks = lanes_in_phase(isa, bytes, use);
  for (const int mask : masks.items) {
    const int offset = mask == 0 ? 0 : order.index_of(lanes.locate(mask)) * element_bytes;
    span.add(offset & (offset < chunk_bytes ? -4 : -chunk_bytes));  // Only 6-bit codes have bits on both sides.
  }
  return span;
}

/// The accesses that a swizzle is to serve, the most important first: two reads and two writes, which may be empty.
struct phase_list {
  static constexpr int capacity = 4;
  xor_span phases[capacity] = {};
};

struct chosen_swizzle {
  swizzle swizzled = {};
  int granule = chunk_bytes;                         // The bytes that it keeps together.
  int degrees[phase_list::capacity] = {1, 1, 1, 1};  // Of the conflict that each access is left with.

  [[nodiscard]] MFMAFRAG_CONSTEXPR int worst_read() const { return larger(degrees[0], degrees[1]); }
};

/// Goes up through the bits above the row of banks. A phase that has a constant with this highest bit doubles its words
/// here, and the bit's flips should send the new ones to banks that the phase has not used yet. Bit i of `variant`
/// picks the last such flips for the i-th bit, and not the first.
MFMAFRAG_CONSTEXPR chosen_swizzle greedy_swizzle(const phase_list& list, int row, int granule, int variant) {
  chosen_swizzle result = {{}, granule};
  xor_span used[phase_list::capacity] = {};
  for (int i = 0; i < phase_list::capacity; ++i) {
    for (int bit = 0; 1 << bit < row; ++bit) used[i].basis[bit] = list.phases[i].basis[bit];
  }
  for (int bit = bit_position(row), count = 0; bit < xor_span::bits; ++bit) {
    int banks[phase_list::capacity] = {}, concerned = 0, first = 0;  // A mask, with the first phase highest.
    for (int i = phase_list::capacity - 1; i >= 0; --i) {
      if (list.phases[i].basis[bit] == 0) continue;
      banks[i] = result.swizzled.moved(list.phases[i].basis[bit]) % row;
      concerned |= 8 >> i;
      first = i;
    }
    if (concerned == 0) continue;

    int flips = 0, most_served = 0;
    for (int place = 0; place < row && most_served != concerned; place += granule) {
      const int tried = (banks[first] & -granule) ^ (variant % 2 == 0 ? place : row - granule - place);
      int served = 0;
      for (int i = first; i < phase_list::capacity; ++i) {
        if ((concerned & 8 >> i) != 0 && used[i].remainder(banks[i] ^ tried) != 0) served |= 8 >> i;
      }
      if (served <= most_served) continue;
      most_served = served;
      flips = tried;
    }
    variant /= 2;
    for (int i = first; i < phase_list::capacity; ++i) {
      if ((concerned & 8 >> i) != 0 && !used[i].add(banks[i] ^ flips)) result.degrees[i] *= 2;
    }
    if (flips == 0) continue;
    result.swizzled.from[count] = 1U << bit;
    result.swizzled.flips[count++] = flips;
  }
  return result;
}

/// Early flips can leave none for a later bit that suit all accesses, so it makes a few tries.
MFMAFRAG_CONSTEXPR chosen_swizzle solve_swizzle(const phase_list& list, int row, int granule) {
  const auto cost = [](const chosen_swizzle& each) {
    return 16 * each.worst_read() + each.degrees[2] + each.degrees[3];
  };
  chosen_swizzle best = greedy_swizzle(list, row, granule, 0);
  for (int variant = 1; variant < 4 && cost(best) > cost({}); ++variant) {
    const chosen_swizzle other = greedy_swizzle(list, row, granule, variant);
    if (cost(other) < cost(best)) best = other;
  }
  return best;
}

}  // namespace mfmafrag::detail
