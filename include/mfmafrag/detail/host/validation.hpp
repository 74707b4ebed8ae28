// Which arguments make a product, and the reason for each refusal. A function here returns the reason, or null.
#pragma once

#include <type_traits>

#include <mfmafrag/kernels/gemm/problem.hpp>
#include "../product/output_parts.hpp"
#include "footprint.hpp"

namespace mfmafrag::detail {

using library_kernels::gemm_problem;
using library_kernels::gemm_shape;

/// The rows of a matrix that serves a product of `m` rows.
inline int rows_with(row_indices chosen, int m) { return chosen.index != nullptr ? chosen.rows : m; }

/// What can be wrong with one of a product's arrays.
struct array_reasons {
  const char *is_null, *is_misaligned, *has_short_ld, *has_long_ld, *splits_a_unit, *has_negative_stride, *overlaps_d,
      *overlaps_scales, *overlaps_second, *overlaps_workspace;
};

// A status points to its reason, so each must be a literal.
#define MFMAFRAG_REASONS_FOR(name)                                                                             \
  array_reasons {                                                                                              \
    "the pointer to " name " is null", "the pointer to " name " is not aligned to its elements",               \
        "the leading dimension of " name " is less than the length of its rows (or columns, if column-major)", \
        "the leading dimension of " name " is negative, or so large that a tile would span more than 4 GiB",   \
        "K, and the leading dimension, stride and first element of " name                                      \
        ", must be multiples of 2 for 4-bit data, 8 for sparse data and 32 for MX",                            \
        "the stride of " name " is negative", "D overlaps " name, "D's scales overlap " name,                  \
        "a second result overlaps " name, "the workspace overlaps " name                                       \
  }

/// The same for A or B, and what belongs to it.
struct operand_reasons {
  array_reasons codes, scales, zero_points;
  const char *starts_within_a_block, *lacks_scale_stride;
};

#define MFMAFRAG_OPERAND_REASONS_FOR(name)                                            \
  operand_reasons{MFMAFRAG_REASONS_FOR(name), MFMAFRAG_REASONS_FOR(name "'s scales"), \
                  MFMAFRAG_REASONS_FOR(name "'s zero points"),                        \
                  name " does not start where a block of its scales does",            \
                  name " has a stride and its scales have none; give them one by with_stride, or 0 to share them"}

inline constexpr operand_reasons reasons_for_a = MFMAFRAG_OPERAND_REASONS_FOR("A"),
                                 reasons_for_b = MFMAFRAG_OPERAND_REASONS_FOR("B");
inline constexpr array_reasons reasons_for_d = MFMAFRAG_REASONS_FOR("D"),
                               reasons_for_d_scales = MFMAFRAG_REASONS_FOR("D's scales"),
                               reasons_for_second = MFMAFRAG_REASONS_FOR("a second result"),
                               reasons_for_sizes = MFMAFRAG_REASONS_FOR("the groups' sizes"),
                               reasons_for_gather = MFMAFRAG_REASONS_FOR("the gather's indices"),
                               reasons_for_scatter = MFMAFRAG_REASONS_FOR("the scatter's indices");
#undef MFMAFRAG_OPERAND_REASONS_FOR
#undef MFMAFRAG_REASONS_FOR

/// `count` matrices of `size`, `stride` elements apart. A load reaches 4 GiB, and covers up to `tile_lines` lines.
struct array_extent {
  coordinate size;
  long long stride;
  int count;
  int tile_lines;
};

template <class Plane, class View>
footprints footprints_of(View view, const array_extent& extent) {
  return {footprint_of<Plane>(view, extent.size.row, extent.size.col),
          Plane::units(static_cast<size_t>(extent.stride)) * sizeof(typename Plane::unit),
          static_cast<size_t>(extent.count)};
}

/// Checks a product's arrays. Nothing that it reads may share a byte with what it writes.
class array_checker {
 public:
  array_checker(const gemm_shape& shape, const gemm_options& options)
      : is_used_(shape.m != 0 && shape.n != 0 && shape.count != 0),
        workspace_{footprint_of_bytes(options.workspace, options.workspace_bytes)} {}

  [[nodiscard]] const char* fault_in_workspace() const {
    if (!is_used_) return nullptr;
    if (workspace_.first.first == 0 && !workspace_.first.is_empty()) return "the workspace has a size, but is null";
    return workspace_.first.first % 16 != 0 ? "the workspace is not aligned to 16 bytes" : nullptr;
  }

  /// Checks an array that the product writes, and keeps it to compare with those that follow. The first is D.
  template <class View>
  [[nodiscard]] const char* add_output(View view, const array_extent& extent, bool is_scales) {
    const result_role role = results_ == 0 ? d : is_scales ? scales : second;
    if ((view.ld | extent.stride | extent.size.col) % encoding<typename View::element_type>::granule != 0)
      return "a result's columns, leading dimension and stride must be multiples of 2 for 4-bit data and 32 for MX";
    if (const char* reason = fault_in_input(view, extent, *role.own)) return reason;
    return keep_planes(view, planes_of<typename View::element_type>(), extent, role);
  }

  template <class View>
  [[nodiscard]] const char* fault_in_input(View view, const array_extent& extent, const array_reasons& reasons) const {
    if (extent.stride < 0) return reasons.has_negative_stride;
    const int length = View::layout == mem_row_major ? extent.size.col : extent.size.row;
    if ((view.ld | extent.stride | length) % encoding<typename View::element_type>::granule != 0)
      return reasons.splits_a_unit;
    return fault_in_planes(view, planes_of<typename View::element_type>(), extent, reasons);
  }

  [[nodiscard]] const char* fault_in_indices(const int* first, int count, const array_reasons& reasons) const {
    return fault_in_input(matrix_view<const int, row_major>(first, count), {{1, count}, 0, 1, 0}, reasons);
  }

 private:
  using reason_of = decltype(&array_reasons::overlaps_d);
  struct result_role {
    const array_reasons* own;
    reason_of overlaps;
    const char* overlaps_itself;
  };
  static constexpr result_role
      d = {&reasons_for_d, &array_reasons::overlaps_d, "the batches' Ds overlap each other"},
      scales = {&reasons_for_d_scales, &array_reasons::overlaps_scales,
                "the batches' scales of D overlap each other; give them a stride by with_stride"},
      second = {&reasons_for_second, &array_reasons::overlaps_second,
                "the batches' second results overlap each other; give them a stride, as beside's third argument"};
  static constexpr int most_results = 12;

  template <class View, class... Planes>
  const char* keep_planes(View view, type_list<Planes...> /*planes*/, const array_extent& extent, result_role role) {
    for (const footprints& plane : {footprints_of<Planes>(view, extent)...}) {
      if (is_used_ && overlap_each_other(plane)) return role.overlaps_itself;
      if (const char* reason = overlap_with_results(plane, *role.own)) return reason;
      if (results_ == most_results) return "the output writes more than 12 arrays";
      roles_[results_] = role;
      written_[results_++] = plane;
    }
    return nullptr;
  }

  [[nodiscard]] MFMAFRAG_OUT_OF_LINE const char* overlap_with_results(const footprints& array,
                                                                      const array_reasons& reasons) const {
    for (int i = 0; is_used_ && i < results_; ++i) {
      if (overlap(written_[i], array)) return reasons.*roles_[i].overlaps;
    }
    return nullptr;
  }

  [[nodiscard]] const char* fault_in_place(const footprint& matrix, size_t element_bytes, size_t lines_at_once,
                                           const array_reasons& reasons) const {
    if (matrix.pitch < matrix.length) return reasons.has_short_ld;
    if ((matrix.lines < lines_at_once ? matrix.lines : lines_at_once) * matrix.pitch > size_t{1} << 32)
      return reasons.has_long_ld;
    if (!is_used_ || matrix.is_empty()) return nullptr;
    return matrix.first == 0 ? reasons.is_null : matrix.first % element_bytes != 0 ? reasons.is_misaligned : nullptr;
  }

  template <class View, class... Planes>
  const char* fault_in_planes(View view, type_list<Planes...> /*planes*/, const array_extent& extent,
                              const array_reasons& reasons) const {
    const size_t element_bytes[] = {sizeof(typename Planes::unit)...};
    const footprints planes[] = {footprints_of<Planes>(view, extent)...};
    for (size_t i = 0; i < sizeof...(Planes); ++i) {
      if (const char* reason = fault_in_place(planes[i].first, element_bytes[i], extent.tile_lines, reasons))
        return reason;
      if (const char* reason = overlap_with_results(planes[i], reasons)) return reason;
      if (is_used_ && overlap(workspace_, planes[i])) return reasons.overlaps_workspace;
    }
    return nullptr;
  }

  bool is_used_;  // Whether the product has any element.
  footprints workspace_;
  int results_ = 0;
  footprints written_[most_results];
  result_role roles_[most_results];
};

}  // namespace mfmafrag::detail

namespace mfmafrag {

/// What `gemm` passes to an output's `check`, on the host, before it launches anything.
class output_checker {
 public:
  int cols;          ///< The columns that the output is given.
  long long stride;  ///< The `stride` of its places.

  /// @private
  output_checker(detail::array_checker& arrays, detail::array_extent all, detail::output_extent own)
      : cols(own.cols), stride(own.stride), arrays_(arrays), all_(all) {}

  /// How many runs of `length` cover the columns.
  [[nodiscard]] int runs_of(int length) const { return cols == 0 ? 0 : (cols - 1) / length + 1; }

  /// Checks a matrix that the output writes as D is checked, and returns the reason to refuse it, or null.
  ///
  /// @param view          It has the result's rows.
  /// @param columns       Its columns.
  /// @param batch_stride  In elements, from one batch's to the next.
  template <class View>
  [[nodiscard]] const char* writes(View view, int columns, long long batch_stride) const {
    return arrays_.add_output(view, extent(columns, batch_stride), false);
  }

  /// The same, but the reasons speak of scales.
  template <class View>
  [[nodiscard]] const char* writes_scales(View view, int columns, long long batch_stride) const {
    return arrays_.add_output(view, extent(columns, batch_stride), true);
  }

 private:
  [[nodiscard]] detail::array_extent extent(int columns, long long batch_stride) const {
    return {{all_.size.row, columns}, batch_stride, all_.count, all_.tile_lines};
  }

  detail::array_checker& arrays_;
  detail::array_extent all_;
};

}  // namespace mfmafrag

namespace mfmafrag::detail {

template <class Output, class = void>
inline constexpr bool has_check = false;
template <class Output>
inline constexpr bool
    has_check<Output, decltype(void(pointer_to<const Output>()->check(*pointer_to<output_checker>())))> = true;

template <class Problem>
const char* fault_in_output(array_checker& arrays, const Problem& problem, int tile_lines) {
  const array_extent all = {{rows_with(problem.scatter, problem.shape.m), problem.shape.n},
                            problem.d_stride,
                            Problem::is_grouped ? 1 : problem.shape.count,
                            tile_lines};
  return detail::for_each_end(problem.d, {problem.shape.n, problem.d_stride},
                              [&]([[maybe_unused]] const auto& end, [[maybe_unused]] output_extent own) -> const char* {
                                if constexpr (has_check<std::decay_t<decltype(end)>>) {
                                  output_checker checker(arrays, all, own);
                                  return end.check(checker);
                                } else {
                                  return nullptr;
                                }
                              });
}

/// A or B. quantized_operands.hpp has the overload for one with scales.
template <class T, class Layout>
const char* fault_in_operand(const array_checker& checker, matrix_view<T, Layout> view, const array_extent& extent,
                             const operand_reasons& reasons) {
  return checker.fault_in_input(view, extent, reasons.codes);
}

template <class Problem>
const char* fault_in_sizes(const Problem& problem) {
  const auto [m, n, k, count, is_grouped] = problem.shape;
  if (m < 0) return "m is negative, or does not fit an int";
  if (n < 0) return "n is negative, or does not fit an int";
  if (k < 0) return "k is negative, or does not fit an int";
  if (count < 0) return is_grouped ? "the count of groups is negative" : "the count of batches is negative";
  if (problem.d_stride < 0) return reasons_for_d.has_negative_stride;
  if (rows_with(problem.gather, m) < smaller(m, 1)) return "gather.rows must be the rows that A has: 1 or more";
  if (rows_with(problem.scatter, m) < smaller(m, 1)) return "scatter.rows must be the rows that D has: 1 or more";
  return nullptr;
}

template <class Problem>
const char* fault_in_groups(const array_checker& checker, const Problem& problem) {
  const auto in_rows = [&](row_indices rows, const array_reasons& reasons) {
    return rows.index != nullptr ? checker.fault_in_indices(rows.index, problem.shape.m, reasons) : nullptr;
  };
  if (const char* reason = in_rows(problem.gather, reasons_for_gather)) return reason;
  if (const char* reason = in_rows(problem.scatter, reasons_for_scatter)) return reason;
  return checker.fault_in_indices(problem.group_sizes, problem.shape.count, reasons_for_sizes);
}

/// No side of a tile is longer than `tile_lines`.
template <class Problem>
const char* fault_in(const Problem& problem, const gemm_options& options, int tile_lines) {
  if (const char* reason = detail::fault_in_sizes(problem)) return reason;
  const auto [m, n, k, count, is_grouped] = problem.shape;
  array_checker checker(problem.shape, options);
  const array_extent of_a = {{rows_with(problem.gather, m), k}, problem.a_stride, count, tile_lines},
                     of_b = {{k, n}, problem.b_stride, count, tile_lines};
  if (const char* reason = checker.fault_in_workspace()) return reason;
  if (const char* reason = detail::fault_in_output(checker, problem, tile_lines)) return reason;
  if (const char* reason = fault_in_operand(checker, problem.a, of_a, reasons_for_a)) return reason;
  if (const char* reason = fault_in_operand(checker, problem.b, of_b, reasons_for_b)) return reason;
  return is_grouped ? detail::fault_in_groups(checker, problem) : nullptr;
}

}  // namespace mfmafrag::detail
