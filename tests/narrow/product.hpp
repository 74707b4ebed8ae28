// A GEMM of any size from any kind of fragment. A and B both have K along their lines.
#pragma once

#include <mfmafrag/encode.hpp>
#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

namespace narrow {

using namespace mfmafrag;

template <class A, class B, class Sum, int M, int N, int K, class Schedule = fragment_scheduler::default_schedule>
struct tiles {
  using a = fragment<matrix_a, M, N, K, A, row_major, Schedule>;
  using b = fragment<matrix_b, M, N, K, B, col_major, Schedule>;
  using sum = fragment<accumulator, M, N, K, Sum, row_major, Schedule>;
};

/// Promises an alignment if the test has one.
template <int Alignment, class Pointer>
__device__ auto promised(Pointer data) {
  if constexpr (Alignment > 0) {
    return aligned_to<Alignment>(data);
  } else {
    return data;
  }
}

template <class Tiles, int Alignment, class A, class B, class... Mode>
__global__ void __launch_bounds__(64)
    gemm(A a, B b, typename Tiles::sum::element_type* c, int m, int n, int k, int ld) {
  typename Tiles::a a_tile;
  typename Tiles::b b_tile;
  typename Tiles::sum sum;
  const int row = blockIdx.x * sum.m, column = blockIdx.y * sum.n;
  load_matrix_sync(sum, c + row * n + column, n, bounds(m - row, n - column));
  for (int step = 0; step < k; step += sum.k) {
    load_matrix_sync(a_tile, promised<Alignment>(a + (row * ld + step)), ld, bounds(m - row, k - step));
    load_matrix_sync(b_tile, promised<Alignment>(b + (column * ld + step)), ld, bounds(k - step, n - column));
    mma_sync(sum, a_tile, b_tile, sum, Mode()...);
  }
  store_matrix_sync(c + row * n + column, sum, n, bounds(m - row, n - column));
}

/// A B + C over the first `k` elements of lines that are `ld` apart.
template <class Tiles, int Alignment = 0, class... Mode, class A, class B>
support::matrix multiply(A a, B b, const support::matrix& c, int k, int ld) {
  using sum = typename Tiles::sum;
  const support::device_matrix<typename sum::element_type> result(c, support::fenced(support::order::row_major));
  const dim3 grid((c.rows() + sum::m - 1) / sum::m, (c.columns() + sum::n - 1) / sum::n);
  hipLaunchKernelGGL((gemm<Tiles, Alignment, A, B, Mode...>), grid, dim3(support::device_or_skip().wave_size), 0,
                     nullptr, a, b, result.data(), c.rows(), c.columns(), k, ld);
  return result.to_host();
}

/// The same on the host. `b` has a row for each of B's columns.
inline support::matrix expected(const support::matrix& a, const support::matrix& b, support::matrix c, int k) {
  for (int i = 0; i < c.rows(); ++i) {
    for (int j = 0; j < c.columns(); ++j) {
      for (int step = 0; step < k; ++step) c(i, j) += a(i, step) * b(j, step);
    }
  }
  return c;
}

template <class T = double>
std::vector<T> elements(support::matrix values) {
  std::vector<T> result;
  for (const double value : values) result.push_back(convert_value<T>(value));
  return result;
}

}  // namespace narrow
