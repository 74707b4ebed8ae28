// Attention for one head, on the host and as its definition has it.
#pragma once

#include <algorithm>
#include <cmath>

#include <support/matrix.hpp>

namespace attention {

inline support::matrix reference(const support::matrix& q, const support::matrix& k, const support::matrix& v,
                                 double scale, bool causal) {
  support::matrix weights = support::reference_gemm(q, support::transposed(k), {q.rows(), k.rows()}, scale);
  for (int i = 0; i < q.rows(); ++i) {
    double* row = &weights(i, 0);
    const int seen = causal ? std::min(i + 1, k.rows()) : k.rows();
    const double peak = *std::max_element(row, row + seen);
    double total = 0;
    for (int j = 0; j < seen; ++j) total += std::exp(row[j] - peak);
    for (int j = 0; j < k.rows(); ++j) row[j] = j < seen && peak > -HUGE_VAL ? std::exp(row[j] - peak) / total : 0;
  }
  return support::reference_gemm(weights, v, {q.rows(), v.columns()});
}

}  // namespace attention
