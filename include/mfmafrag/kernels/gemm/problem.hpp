// The arguments of a product.
#pragma once

#include <mfmafrag/gemm_options.hpp>
#include <mfmafrag/indexing.hpp>
#include <mfmafrag/matrix_view.hpp>

namespace mfmafrag::library_kernels {

using namespace indexing;

/// The sizes of D = A B, where A is m x k and B is k x n.
struct gemm_shape {
  int m;
  int n;
  int k;
  int count;        // Of batches, or of groups.
  bool is_grouped;  // Groups share out the m rows, where each batch has its own.

  [[nodiscard]] bool has_work() const { return m > 0 && n > 0 && k >= 0 && count > 0; }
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

}  // namespace mfmafrag::library_kernels
