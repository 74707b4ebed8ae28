// The arguments of a product, and which of them make one.
#pragma once

#include "../../matrix_view.hpp"

namespace mfmafrag::detail {

/// An `int` parameter that is negative if its argument does not fit.
class matrix_extent {
 public:
  constexpr matrix_extent() = default;
  template <class Number, class = decltype(leading_dimension(*static_cast<Number*>(nullptr)))>
  constexpr matrix_extent(Number count) : value_(static_cast<int>(leading_dimension(count).saturated)) {}

  constexpr operator int() const { return value_; }

 private:
  int value_ = 0;
};

/// D = A B, where A is m x k and B is k x n. All three are matrix_view types.
template <class A, class B, class D>
struct gemm_problem {
  A a;
  B b;
  D d;
  int m;
  int n;
  int k;
};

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

template <class View>
footprint footprint_of(View matrix, int rows, int cols) {
  constexpr size_t bytes = sizeof(*matrix.data);
  constexpr bool by_rows = View::layout == mem_row_major;
  return {reinterpret_cast<size_t>(matrix.data), matrix.ld * bytes, (by_rows ? cols : rows) * bytes,
          static_cast<size_t>(by_rows ? rows : cols)};
}

/// Whether two matrices share a byte. Those whose lines take turns in one array do not.
inline bool overlap(const footprint& one, const footprint& other) {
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

/// Whether a matrix's lines are apart, and `tile_lines` of them span no more than the 4 GiB that a load reaches.
inline bool is_reachable(const footprint& matrix, size_t tile_lines) {
  const size_t lines = matrix.lines < tile_lines ? matrix.lines : tile_lines;
  return matrix.pitch >= matrix.length && lines * matrix.pitch <= size_t{1} << 32;
}

/// Whether a matrix that has elements is at an address where they could be.
inline bool has_address(const footprint& matrix, size_t element_bytes) {
  return matrix.is_empty() || (matrix.first != 0 && matrix.first % element_bytes == 0);
}

/// `tile_lines` is the longest side of any tile that may be chosen.
template <class A, class B, class D>
bool is_valid(const gemm_problem<A, B, D>& problem, int tile_lines) {
  const auto& [a, b, d, m, n, k] = problem;
  if (m < 0 || n < 0 || k < 0) return false;
  const footprint of_a = footprint_of(a, m, k), of_b = footprint_of(b, k, n), of_d = footprint_of(d, m, n);
  if (!is_reachable(of_a, tile_lines) || !is_reachable(of_b, tile_lines) || !is_reachable(of_d, tile_lines)) {
    return false;
  }
  return of_d.is_empty() || (has_address(of_a, sizeof(*a.data)) && has_address(of_b, sizeof(*b.data)) &&
                             has_address(of_d, sizeof(*d.data)) && !overlap(of_d, of_a) && !overlap(of_d, of_b));
}

}  // namespace mfmafrag::detail
