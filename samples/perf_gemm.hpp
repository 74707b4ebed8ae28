// What the perf samples share: D = alpha A B + beta C through mfmafrag::gemm, verified and timed.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <string>

#include <mfmafrag/gemm.hpp>
#include <mfmafrag/transform.hpp>

#include <support/device_matrix.hpp>
#include <support/timing.hpp>

namespace perf {

using namespace mfmafrag;

// The epilogue. As in BLAS, C is not read if beta is zero.
template <class Scalar, class T>
struct scale_and_add {
  Scalar alpha;
  Scalar beta;
  matrix_view<const T, row_major> c;

  template <class Sums>
  __device__ void operator()(Sums& sums, int row, int col, bounds part) const {
    apply_data_layout_t<Sums, row_major> old = {};
    if (beta != 0) load_matrix_sync(old, c.from(row, col).data, c.ld, part);
#pragma unroll
    for (int i = 0; i < Sums::num_elements; ++i) sums.x[i] = alpha * sums.x[i] + beta * old.x[i];
  }
};

struct sizes {
  int m = 270;  // Small enough for the emulator, and ragged.
  int n = 256;
  int k = 136;
};

// From the command line: nothing, or M, N and K.
inline sizes parse_sizes(int argc, char** argv) {
  if (argc == 1) return {};
  const sizes given = argc == 4 ? sizes{std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3])} : sizes{0};
  if (given.m <= 0 || given.n <= 0 || given.k <= 0) throw std::invalid_argument("pass M, N and K, all positive");
  return given;
}

// About 40 evenly spread rows. A reference for all of a large product would take minutes.
inline support::matrix some_rows(const support::matrix& all) {
  const int step = all.rows() / 40 | 1;
  support::matrix some((all.rows() - 1) / step + 1, all.columns());
  for (int i = 0; i < some.rows(); ++i) {
    for (int j = 0; j < some.columns(); ++j) some(i, j) = all(all.rows() - 1 - i * step, j);
  }
  return some;
}

template <class Layout>
constexpr bool is_row_major = std::is_same_v<Layout, row_major>;

// Runs one product and returns whether it is right. C and D are row-major; an operand is N if it is too, else
// T.
template <class Input, class Output, class LayoutA, class LayoutB, class Scalar>
bool run(const char* name, sizes size, Scalar alpha, Scalar beta, support::tolerance allowed) {
  constexpr double range = std::is_integral_v<Input> ? 127 : 1;
  const auto order = [](bool by_rows) { return by_rows ? support::order::row_major : support::order::col_major; };
  const support::matrix a = support::random_matrix<Input>(size.m, size.k, 1, -range, range);
  const support::matrix b = support::random_matrix<Input>(size.k, size.n, 2, -range, range);
  const support::matrix c = support::random_matrix<Output>(size.m, size.n, 3, -range, range);
  const support::device_matrix<Input> device_a(a, {order(is_row_major<LayoutA>)});
  const support::device_matrix<Input> device_b(b, {order(is_row_major<LayoutB>)});
  const support::device_matrix<Output> device_c(c), device_d(size.m, size.n);

  const matrix_view<const Input, LayoutA> view_a(device_a.data(), device_a.leading_dimension());
  const matrix_view<const Input, LayoutB> view_b(device_b.data(), device_b.leading_dimension());
  const matrix_view<Output, row_major> view_d(device_d.data(), size.n);
  const scale_and_add<Scalar, Output> epilogue = {alpha, beta, {device_c.data(), view_d.ld}};
  const double operations = 2.0 * size.m * size.n * size.k;
  const double seconds = support::seconds_per_launch(operations > 1e9 ? 20 : 1, [&] {
    support::check(gemm(size.m, size.n, size.k, view_a, view_b, view_d, epilogue).error);
  });

  const std::string wrong = support::mismatches(
      some_rows(device_d.to_host()), support::reference_gemm(some_rows(a), b, some_rows(c), alpha, beta), allowed);
  std::printf("%s %c%c %d x %d x %d: %.4g T operations a second, %s%s\n", name, is_row_major<LayoutA> ? 'N' : 'T',
              is_row_major<LayoutB> ? 'N' : 'T', size.m, size.n, size.k, operations / seconds / 1e12,
              wrong.empty() ? "PASSED" : "FAILED: ", wrong.c_str());
  return wrong.empty();
}

// Runs NN, NT, TN and TT, and returns an exit code. -DPERF_ONE_LAYOUT keeps NT alone, to compile sooner.
template <class Input, class Output, class Scalar>
int run_layouts(const char* name, sizes size, Scalar alpha, Scalar beta, support::tolerance allowed = {}) {
  bool right = run<Input, Output, row_major, col_major>(name, size, alpha, beta, allowed);
#ifndef PERF_ONE_LAYOUT
  right &= run<Input, Output, row_major, row_major>(name, size, alpha, beta, allowed);
  right &= run<Input, Output, col_major, row_major>(name, size, alpha, beta, allowed);
  right &= run<Input, Output, col_major, col_major>(name, size, alpha, beta, allowed);
#endif
  return right ? 0 : 1;
}

}  // namespace perf
