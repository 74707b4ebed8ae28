// The bytes that matrices occupy, and whether two of them share any.
#pragma once

#include "../../matrix_view.hpp"

namespace mfmafrag::detail {

/// The bytes that a matrix occupies: `lines` runs of `length`, which start `pitch` apart.
struct footprint {
  size_t first;
  size_t pitch;
  size_t length;
  size_t lines;

  [[nodiscard]] bool is_empty() const { return length == 0 || lines == 0; }
  [[nodiscard]] size_t end() const { return first + (lines - 1) * pitch + length; }

  /// Whether it has any of the `count` bytes from `start` on.
  [[nodiscard]] bool meets(size_t start, size_t count) const {
    if (start + count <= first || start >= end()) return false;
    const size_t line = start < first + length ? 0 : (start - first - length) / pitch + 1;  // The first to end later.
    return first + line * pitch < start + count;
  }
};

inline footprint footprint_of_bytes(const void* first, size_t bytes) {
  return {reinterpret_cast<size_t>(first), bytes, bytes, 1};
}

template <class Plane, class View>
footprint footprint_of(View matrix, int rows, int cols) {
  constexpr size_t bytes = sizeof(typename Plane::unit);
  constexpr bool by_rows = View::layout == mem_row_major;
  const auto* const first = pointer_traits<typename View::pointer>::template start<Plane::index>(matrix.data).address;
  return {reinterpret_cast<size_t>(first), Plane::units(size_t{matrix.ld}) * bytes,
          Plane::units(static_cast<size_t>(by_rows ? cols : rows)) * bytes, static_cast<size_t>(by_rows ? rows : cols)};
}

/// Whether two matrices share a byte. Those whose lines take turns in one array do not.
MFMAFRAG_OUT_OF_LINE bool overlap(const footprint& one, const footprint& other) {
  if (one.is_empty() || other.is_empty() || one.end() <= other.first || other.end() <= one.first) return false;
  const footprint& fewer = one.lines <= other.lines ? one : other;
  const footprint& more = one.lines <= other.lines ? other : one;
  // With equal pitches all lines have the same neighbours, so if any overlaps, the first or the last does.
  const size_t step = fewer.pitch == more.pitch && fewer.lines > 1 ? fewer.lines - 1 : 1;
  for (size_t line = 0; line < fewer.lines; line += step) {
    if (more.meets(fewer.first + line * fewer.pitch, fewer.length)) return true;
  }
  return false;
}

/// `count` matrices like `first`, `stride` bytes apart.
struct footprints {
  footprint first;
  size_t stride = 0;
  size_t count = 1;

  [[nodiscard]] footprint at(size_t i) const {
    return {first.first + i * stride, first.pitch, first.length, first.lines};
  }
  [[nodiscard]] size_t distinct() const { return stride == 0 ? 1 : count; }
  [[nodiscard]] size_t end() const { return at(count - 1).end(); }
  [[nodiscard]] size_t first_to_end_after(size_t address) const {
    return address < first.end() || stride == 0 ? 0 : (address - first.end()) / stride + 1;
  }
};

MFMAFRAG_OUT_OF_LINE bool overlap(const footprints& one, const footprints& other) {
  if (one.first.is_empty() || other.first.is_empty()) return false;
  if (one.end() <= other.first.first || other.end() <= one.first.first) return false;
  for (size_t i = 0; i < one.distinct(); ++i) {
    const footprint own = one.at(i);
    // With equal strides only the distance between the two indices matters.
    const size_t partners = i > 0 && one.stride == other.stride ? 1 : other.distinct();
    for (size_t j = other.first_to_end_after(own.first); j < partners && other.at(j).first < own.end(); ++j) {
      if (overlap(own, other.at(j))) return true;
    }
  }
  return false;
}

inline bool overlap_each_other(const footprints& all) {
  return all.count > 1 && overlap(footprints{all.first}, footprints{all.at(1), all.stride, all.count - 1});
}

}  // namespace mfmafrag::detail
