// A layout says which matrix element each slot of each lane holds.
//
// Write the slot's index and the lane's id as mixed-radix numbers, lowest digit first. Each digit steps
// along the rows or the columns by a stride, or along nothing. The accumulator of a 16x16 MFMA is
//
//     element: {rows(4, 1)}                slot i is i rows down
//     lane:    {cols(16, 1), rows(4, 4)}   lane l is l % 16 columns across and 4 * (l / 16) rows down
//
// so slot 2 of lane 17 holds row 2 + 4 = 6, column 1. Lanes that differ only in a digit along nothing hold
// duplicates; slots that do are unused. A cooperative fragment has digits for the wave's index too.
//
// Every stride is a power of two, and so is every extent but that of an axis's outermost element digit.
// A layout is thus a permutation of bits, apart from that one digit which lets 48x48 cost nine tiles.
//
// Describing a layout by extents and strides is the idea of CuTe.
#pragma once

#include "config.hpp"

namespace mfmafrag::detail {

/// `block` numbers the independent products of a multi-block instruction.
enum class axis { none, row, col, block };

MFMAFRAG_CONSTEXPR axis other(axis along) {
  return along == axis::row ? axis::col : along == axis::col ? axis::row : along;
}

struct coordinate {
  int row = 0;
  int col = 0;
  int block = 0;

  [[nodiscard]] MFMAFRAG_CONSTEXPR int on(axis along) const {
    return along == axis::row ? row : along == axis::col ? col : along == axis::block ? block : 0;
  }
  friend MFMAFRAG_CONSTEXPR coordinate operator+(coordinate a, coordinate b) {
    return {a.row + b.row, a.col + b.col, a.block + b.block};
  }
  friend MFMAFRAG_CONSTEXPR bool operator==(coordinate a, coordinate b) {
    return a.row == b.row && a.col == b.col && a.block == b.block;
  }
};

/// The point `distance` along an axis from the origin.
MFMAFRAG_CONSTEXPR coordinate step(axis along, int distance) {
  return {along == axis::row ? distance : 0, along == axis::col ? distance : 0, along == axis::block ? distance : 0};
}

struct digit {
  int extent = 1;
  axis along = axis::none;
  int stride = 0;

  friend MFMAFRAG_CONSTEXPR bool operator==(digit a, digit b) {
    return a.extent == b.extent && a.along == b.along && a.stride == b.stride;
  }
};

MFMAFRAG_CONSTEXPR digit rows(int extent, int stride) { return {extent, axis::row, stride}; }
MFMAFRAG_CONSTEXPR digit cols(int extent, int stride) { return {extent, axis::col, stride}; }
MFMAFRAG_CONSTEXPR digit blocks(int extent, int stride) { return {extent, axis::block, stride}; }
MFMAFRAG_CONSTEXPR digit copies(int extent) { return {extent, axis::none, 0}; }

/// The digits of one index, lowest first. Equal mappings have equal digits: `append` drops those of extent
/// 1 and joins neighbours that continue each other.
struct digits {
  static constexpr int capacity = 12;
  digit list[capacity] = {};
  int count = 0;

  constexpr digits() = default;
  template <class... More>
  MFMAFRAG_CONSTEXPR digits(digit first, More... more) {
    append(first);
    (append(more), ...);
  }

  [[nodiscard]] MFMAFRAG_CONSTEXPR const digit* begin() const { return list; }
  [[nodiscard]] MFMAFRAG_CONSTEXPR const digit* end() const { return list + count; }

  MFMAFRAG_CONSTEXPR void append(digit next) {
    if (next.extent == 1) return;
    digit& last = list[larger(count - 1, 0)];
    if (count > 0 && last.along == next.along && last.extent * last.stride == next.stride) {
      last.extent *= next.extent;
    } else {
      list[count++] = next;
    }
  }

  /// How many values the index takes.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int size() const {
    int product = 1;
    for (const digit& each : *this) product *= each.extent;
    return product;
  }

  /// How many of them differ along one axis.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int size(axis along) const {
    int product = 1;
    for (const digit& each : *this) product *= each.along == along ? each.extent : 1;
    return product;
  }

  /// The offset that `index` stands for.
  [[nodiscard]] MFMAFRAG_CONSTEXPR coordinate locate(int index) const {
    coordinate at;
    for (const digit& each : *this) {
      const int distance = index % each.extent * each.stride;
      if (each.along == axis::row) at.row += distance;
      if (each.along == axis::col) at.col += distance;
      if (each.along == axis::block) at.block += distance;
      index /= each.extent;
    }
    return at;
  }

  /// The lowest index among those that hold `at`, given that some index does.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int index_of(coordinate at) const {
    int index = 0;
    int weight = 1;
    for (const digit& each : *this) {
      if (each.along != axis::none) index += at.on(each.along) / each.stride % each.extent * weight;
      weight *= each.extent;
    }
    return index;
  }

  /// What the index's bit of value `mask` steps along, as a digit of extent 2.
  [[nodiscard]] MFMAFRAG_CONSTEXPR digit bit(int mask) const {
    for (const digit& each : *this) {
      if (mask < each.extent) return {2, each.along, each.stride * mask};
      mask /= each.extent;
    }
    return copies(2);
  }

  /// The mask of the index's bit that is `wanted`, or 0. Every extent must be a power of two.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int mask_of(digit wanted) const {
    return index_of(step(wanted.along, wanted.stride));
  }

  /// The mask of the index's bits that step along an axis. Every extent must be a power of two.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int mask_of(axis along) const {
    int mask = 0;
    int weight = 1;
    for (const digit& each : *this) {
      if (each.along == along) mask += (each.extent - 1) * weight;
      weight *= each.extent;
    }
    return mask;
  }

  /// Those that step along one axis.
  [[nodiscard]] MFMAFRAG_CONSTEXPR digits only(axis along) const {
    digits result;
    for (const digit& each : *this) {
      if (each.along == along) result.append(each);
    }
    return result;
  }

  [[nodiscard]] MFMAFRAG_CONSTEXPR digits transposed() const {
    digits result = *this;
    for (int i = 0; i < count; ++i) result.list[i].along = other(list[i].along);
    return result;
  }

  friend MFMAFRAG_CONSTEXPR bool operator==(const digits& a, const digits& b) {
    for (int i = 0; i < a.count; ++i) {
      if (!(a.list[i] == b.list[i])) return false;
    }
    return a.count == b.count;
  }
};

struct layout {
  digits element = {};
  digits lane = {};
  digits wave = {};

  [[nodiscard]] MFMAFRAG_CONSTEXPR coordinate locate(int slot, int lane_id, int wave_index = 0) const {
    return element.locate(slot) + lane.locate(lane_id) + wave.locate(wave_index);
  }

  /// The rows or columns covered, padding included.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int extent(axis along) const {
    return element.size(along) * lane.size(along) * wave.size(along);
  }

  [[nodiscard]] MFMAFRAG_CONSTEXPR coordinate extents() const { return {extent(axis::row), extent(axis::col)}; }

  /// Whether no two digits step through the same bit of a coordinate, so that adding their steps is XOR. Only the
  /// bytes of 6-bit codes, which come in threes, do not.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool permutes_bits() const {
    const digits all[] = {element, lane, wave};
    for (const digits& list : all) {
      for (const digit& each : list) {
        if (each.stride != even_part(each.stride)) return false;
      }
    }
    return true;
  }

  /// The length of the runs of adjacent elements that a lane holds along an axis. A digit with an odd factor ends a
  /// run: what continues it from other slots, as with the bytes of 6-bit codes, cannot be cut into powers of two.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int run(axis along) const {
    int length = 1;
    for (int pass = 0; pass < element.count; ++pass) {
      for (const digit& each : element) {
        if (each.along == along && each.stride == length && length == even_part(length)) length *= each.extent;
      }
    }
    return length;
  }

  [[nodiscard]] MFMAFRAG_CONSTEXPR layout transposed() const {
    return {element.transposed(), lane.transposed(), wave.transposed()};
  }

  friend MFMAFRAG_CONSTEXPR bool operator==(const layout& a, const layout& b) {
    return a.element == b.element && a.lane == b.lane && a.wave == b.wave;
  }
};

/// Appends to the element digits, in rising order, all that the layout lacks to cover `extent` along an
/// axis. `extent` must be a multiple of every digit's reach on that axis.
MFMAFRAG_CONSTEXPR void cover(layout& map, axis along, int extent) {
  for (int stride = 1; stride < extent; stride *= 2) {
    if (extent / stride % 2 != 0) return map.element.append({extent / stride, along, stride});
    const digit next = {2, along, stride};
    if (map.element.mask_of(next) + map.lane.mask_of(next) + map.wave.mask_of(next) == 0) {
      map.element.append(next);
    }
  }
}

}  // namespace mfmafrag::detail
