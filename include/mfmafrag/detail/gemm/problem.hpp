// The arguments of a product.
#pragma once

#include <type_traits>

#include "../../gemm_options.hpp"
#include "../../matrix_view.hpp"

namespace mfmafrag::detail {

/// An `int` parameter that is negative if its argument does not fit.
class matrix_extent {
 public:
  constexpr matrix_extent() = default;
  /// Asked about a copy, `leading_dimension` would ask this again.
  template <class Number, class = std::enable_if_t<!is_same<Number, matrix_extent>>,
            class = decltype(leading_dimension(*static_cast<Number*>(nullptr)))>
  constexpr matrix_extent(Number count) : value_(static_cast<int>(leading_dimension(count).value)) {}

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

/// `d` is an output. `Grouped` repeats the shape's flag, for what only grouped kernels contain.
template <class ViewA, class ViewB, class Output, bool Grouped>
struct gemm_problem {
  static constexpr bool is_grouped = Grouped;
  gemm_shape shape;
  ViewA a;
  ViewB b;
  Output d;
  long long a_stride = 0, b_stride = 0, d_stride = 0;
  const int* group_sizes = nullptr;
  row_indices gather = {}, scatter = {};

  /// The same product with its matrices in other forms.
  template <class OtherA, class OtherB, class Other>
  [[nodiscard]] gemm_problem<OtherA, OtherB, Other, Grouped> with(const OtherA& as_a, const OtherB& as_b,
                                                                  const Other& output) const {
    return {shape, as_a, as_b, output, a_stride, b_stride, d_stride, group_sizes, gather, scatter};
  }
};

/// The rows of a matrix that serves a product of `m` rows.
inline int rows_with(row_indices chosen, int m) { return chosen.index != nullptr ? chosen.rows : m; }

}  // namespace mfmafrag::detail
