// The arguments of a product, and which of them make one.
#pragma once

#include "../../gemm_options.hpp"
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

/// The sizes of D = A B, where A is m x k and B is k x n.
struct gemm_shape {
  int m;
  int n;
  int k;
  int count;        // Of batches, or of groups.
  bool is_grouped;  // Groups share out the m rows, where each batch has its own.
};

/// All three are matrix_view types. `Grouped` repeats the shape's flag, for what only grouped kernels contain.
template <class A, class B, class D, bool Grouped>
struct gemm_problem {
  static constexpr bool is_grouped = Grouped;
  gemm_shape shape;
  A a;
  B b;
  D d;
  long long a_stride = 0, b_stride = 0, d_stride = 0;
  const int* group_sizes = nullptr;
  row_indices gather = {}, scatter = {};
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

template <class Plane, class View>
footprint footprint_of(View matrix, int rows, int cols) {
  constexpr size_t bytes = sizeof(typename Plane::unit);
  constexpr bool by_rows = View::layout == mem_row_major;
  const auto* const first = pointer_traits<typename View::pointer>::template start<Plane::index>(matrix.data).address;
  return {reinterpret_cast<size_t>(first), Plane::units(size_t{matrix.ld}) * bytes,
          Plane::units(static_cast<size_t>(by_rows ? cols : rows)) * bytes, static_cast<size_t>(by_rows ? rows : cols)};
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

/// `count` matrices like `first`, `stride` bytes apart.
struct footprints {
  footprint first;
  size_t stride;
  size_t count;

  [[nodiscard]] footprint at(size_t i) const {
    return {first.first + i * stride, first.pitch, first.length, first.lines};
  }
  [[nodiscard]] size_t distinct() const { return stride == 0 ? 1 : count; }
  [[nodiscard]] size_t end() const { return at(count - 1).end(); }
};

inline bool overlap(const footprints& one, const footprints& other) {
  if (one.first.is_empty() || other.first.is_empty()) return false;
  if (one.end() <= other.first.first || other.end() <= one.first.first) return false;
  for (size_t i = 0; i < one.distinct(); ++i) {
    // With equal strides only the distance between the two indices matters.
    const size_t partners = i > 0 && one.stride == other.stride ? 1 : other.distinct();
    for (size_t j = 0; j < partners; ++j) {
      if (overlap(one.at(i), other.at(j))) return true;
    }
  }
  return false;
}

inline bool overlap_each_other(const footprints& all) {
  return all.count > 1 && overlap(footprints{all.first, 0, 1}, footprints{all.at(1), all.stride, all.count - 1});
}

/// What a product writes. Nothing that it reads may share a byte with these.
struct written_memory {
  footprints d, workspace;
  bool is_used;  // Whether the product has any element.

  /// `element_bytes` is the alignment that the input needs.
  [[nodiscard]] bool admits(const footprints& input, size_t element_bytes, int tile_lines) const {
    return is_reachable(input.first, tile_lines) &&
           (!is_used || (has_address(input.first, element_bytes) && !overlap(d, input) && !overlap(workspace, input)));
  }

  /// `count` matrices of `size`, `stride` elements apart.
  template <class View, class... Planes>
  [[nodiscard]] bool admits(View view, type_list<Planes...> /*planes*/, coordinate size, size_t stride, size_t count,
                            int tile_lines) const {
    constexpr size_t granule = encoding<typename View::element_type>::granule;
    return (view.ld | stride | (View::layout == mem_row_major ? size.col : size.row)) % granule == 0 &&
           (admits({footprint_of<Planes>(view, size.row, size.col),
                    Planes::units(stride) * sizeof(typename Planes::unit), count},
                   sizeof(typename Planes::unit), tile_lines) &&
            ...);
  }
};

/// The rows of a matrix that serves a product of `m` rows.
inline int rows_with(row_indices chosen, int m) { return chosen.index != nullptr ? chosen.rows : m; }

template <class Problem>
written_memory written_by(const Problem& problem, const gemm_options& options) {
  using element = typename decltype(problem.d)::element_type;
  const auto [m, n, k, count, is_grouped] = problem.shape;
  const size_t bytes = options.workspace != nullptr ? options.workspace_bytes : 0;
  return {{footprint_of<first_plane<element>>(problem.d, rows_with(problem.scatter, m), n),
           problem.d_stride * sizeof(element), is_grouped ? 1 : static_cast<size_t>(count)},
          {{reinterpret_cast<size_t>(options.workspace), bytes, bytes, 1}, 0, 1},
          m != 0 && n != 0 && count != 0};
}

/// `tile_lines` is the longest side of any tile that may be chosen.
template <class Problem>
bool is_valid(const Problem& problem, int tile_lines, const gemm_options& options) {
  const auto [m, n, k, count, is_grouped] = problem.shape;
  if (m < 0 || n < 0 || k < 0 || count < 0 || (problem.a_stride | problem.b_stride | problem.d_stride) < 0)
    return false;
  const int a_rows = rows_with(problem.gather, m);
  if (m > 0 && (a_rows <= 0 || rows_with(problem.scatter, m) <= 0)) return false;

  const written_memory written = detail::written_by(problem, options);
  const auto& [d, workspace, is_used] = written;
  if (!is_reachable(d.first, tile_lines) ||
      !written.admits(problem.a, planes_of<typename decltype(problem.a)::element_type>(), {a_rows, k}, problem.a_stride,
                      d.count, tile_lines) ||
      !written.admits(problem.b, planes_of<typename decltype(problem.b)::element_type>(), {k, n}, problem.b_stride,
                      count, tile_lines)) {
    return false;
  }
  return !is_used ||
         (has_address(d.first, sizeof(*problem.d.data)) && (!is_grouped || problem.group_sizes != nullptr) &&
          workspace.first.length == options.workspace_bytes && workspace.first.first % 16 == 0 &&
          !overlap_each_other(d) && !overlap(workspace, d));
}

}  // namespace mfmafrag::detail
