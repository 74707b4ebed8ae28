// Attention for one head, on the host and as its definition has it.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <support/matrix.hpp>

namespace attention {

struct expectation {
  support::matrix out, log_sums;
};

/// Query i has the position i + `offset`.
inline expectation expect(const support::matrix& q, const support::matrix& k, const support::matrix& v, double scale,
                          bool causal, int offset = 0, int window = 0) {
  support::matrix weights = support::reference_gemm(q, support::transposed(k), {q.rows(), k.rows()}, scale);
  support::matrix log_sums(q.rows(), 1);
  for (int i = 0; i < q.rows(); ++i) {
    const auto sees = [&](int key) {
      const int back = i + offset - key;
      return !(causal && back < 0) && !(window > 0 && back >= window);
    };
    double peak = -DBL_MAX, total = 0;
    for (int j = 0; j < k.rows(); ++j) {
      if (sees(j)) peak = std::max(peak, weights(i, j));
    }
    for (int j = 0; j < k.rows(); ++j) total += weights(i, j) = sees(j) ? std::exp(weights(i, j) - peak) : 0;
    for (int j = 0; j < k.rows() && total > 0; ++j) weights(i, j) /= total;
    log_sums(i, 0) = peak + std::log(total);
  }
  return {support::reference_gemm(weights, v, {q.rows(), v.columns()}), log_sums};
}

inline support::matrix reference(const support::matrix& q, const support::matrix& k, const support::matrix& v,
                                 double scale, bool causal) {
  return expect(q, k, v, scale, causal).out;
}

}  // namespace attention
