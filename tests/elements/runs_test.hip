// Alternate columns and rows, and reductions over runs, agree with a loop over the matrix.
#include "cases.hpp"

namespace {

using namespace mfmafrag;
using support::matrix;

/// The even columns, then the odd ones times 2 as the usual fragment, then a value that takes both and a reduction.
template <class F>
__global__ void __launch_bounds__(64) split_cols(const float* in, float* out) {
  constexpr int half = F::cols / 2;
  const auto [even, odd] = alternate_cols(cases::load_packed<F>(in));
  using usual = slice_t<std::remove_const_t<decltype(odd)>, F::rows, half>;
  store_matrix_sync(out, even, 3 * half);
  store_matrix_sync(out + half, apply_fragment<usual>(odd * 2), 3 * half);
  store_matrix_sync(out + 2 * half, even - odd + row_max(odd) + col_min(even), 3 * half);
}

template <class F>
__global__ void __launch_bounds__(64) split_rows(const float* in, float* out) {
  const auto halves = alternate_rows(cases::load_packed<F>(in));
  store_matrix_sync(out, halves.even, F::cols);
  store_matrix_sync(out + F::rows / 2 * F::cols, halves.odd, F::cols);
}

template <class F>
void check_alternating() {
  constexpr int rows = F::rows, cols = F::cols, half = cols / 2;
  CAPTURE(rows, cols);
  const matrix values = cases::integers(rows, cols, rows + cols, 30);
  const auto of_cols = [&](int i, int j) {
    const int col = j % half * 2;
    if (j < 2 * half) return j < half ? values(i, col) : 2 * values(i, col + 1);
    double most = -HUGE_VAL, least = HUGE_VAL;
    for (int other = 1; other < cols; other += 2) most = std::fmax(most, values(i, other));
    for (int other = 0; other < rows; ++other) least = std::fmin(least, values(other, col));
    return values(i, col) - values(i, col + 1) + most + least;
  };
  CHECK(cases::errors(split_cols<F>, values, rows, 3 * half, of_cols) == "");
  const auto of_rows = [&](int i, int j) { return values(i % (rows / 2) * 2 + i / (rows / 2), j); };
  CHECK(cases::errors(split_rows<F>, values, rows, cols, of_rows) == "");
}

using gated = cases::sum<16, 64, float>;

/// The halves of an accumulator are multiplied, and added to, as they are.
__global__ void __launch_bounds__(64) multiply_halves(const float* in, float* out) {
  auto [even, odd] = alternate_cols(cases::load_packed<gated>(in));
  const auto left = alternate_cols(cases::load_packed<fragment<matrix_a, 16, 32, 64, float16_t, row_major>>(in)).odd;
  fragment<matrix_b, 16, 32, 32, float16_t> ones;
  fill_fragment(ones, 1);
  mma_sync(even, left, ones, odd);
  store_matrix_sync(out, even, 32);
}

/// The matrix less each run's maximum and plus each block's minimum; then the sums along rows, and those down columns.
template <class F, unsigned Down, unsigned Across>
__global__ void __launch_bounds__(64) reduce_runs(const float* in, float* out) {
  const F frag = cases::load_packed<F>(in);
  const auto blocks = col_min<Down>(row_min<Across>(frag));
  const auto shift = [](float least, float value, float most) { return value - most + least; };
  store_matrix_sync(out, map_elements(shift, blocks, frag, row_max<Across>(frag)), F::cols);
  store_matrix_sync(out + F::rows * F::cols, row_sum<Across>(frag) + row_max(frag), F::cols);
  store_matrix_sync(out + 2 * F::rows * F::cols, reduce_cols<Down>(frag, 0, [](auto a, auto b) { return a + b; }),
                    F::cols);
}

/// The input's first columns serve as the runs' factors.
template <class F, unsigned Across>
__global__ void __launch_bounds__(64) scale_runs(const float* in, float* out) {
  per_row_run<F, Across, float> factors;
  load_matrix_sync(factors, in, F::cols);
  store_matrix_sync(out, cases::load_packed<F>(in) * factors, F::cols);
}

template <class Combine>
double over_block(const matrix& values, int row, int col, int height, int width, Combine combine) {
  double result = values(row, col);
  for (int i = 1; i < height * width; ++i) result = combine(result, values(row + i / width, col + i % width));
  return result;
}

template <class F, int Down, int Across>
void check_runs() {
  constexpr int rows = F::rows, cols = F::cols;
  CAPTURE(rows, cols, Down, Across);
  const matrix values = cases::integers(rows, cols, rows + Across, 100);
  constexpr double unwritten = 0.5;
  matrix found = cases::run(reduce_runs<F, Down, Across>, values, 3 * rows, cols);
  for (int i = 0; i < 3 * rows; ++i) {
    for (int j = 0; j < cols; ++j) found(i, j) = std::isnan(found(i, j)) ? unwritten : found(i, j);
  }
  const auto most = [](double a, double b) { return std::fmax(a, b); };
  const auto least = [](double a, double b) { return std::fmin(a, b); };
  matrix wanted(3 * rows, cols, unwritten);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < cols; ++j) {
      const int top = i / Down * Down, left = j / Across * Across;
      wanted(i, j) = values(i, j) - over_block(values, i, left, 1, Across, most) +
                     over_block(values, top, left, Down, Across, least);
      wanted(rows + i, j / Across) =
          over_block(values, i, left, 1, Across, std::plus<>()) + over_block(values, i, 0, 1, cols, most);
      wanted(2 * rows + i / Down, j) = over_block(values, top, j, Down, 1, std::plus<>());
    }
  }
  CHECK(support::mismatches(found, wanted) == "");
  const auto scaled = [&](int i, int j) { return values(i, j) * values(i, j / Across); };
  CHECK(cases::errors(scale_runs<F, Across>, values, rows, cols, scaled) == "");
}

}  // namespace

TEST_CASE("alternate columns and rows make two fragments") {
  support::device_or_skip();
  check_alternating<cases::sum<16, 128, float>>();
  check_alternating<cases::derived<cases::sum<6, 42, double>>>();
  check_alternating<cases::sum<48, 16, int, cases::schedulers::chained_as_b>>();
  check_alternating<cases::a<20, 40, float16_t>>();
  check_alternating<cases::b<10, 32, std::int8_t, cases::schedulers::block_32x32>>();
}

TEST_CASE("alternate columns take part in products") {
  support::device_or_skip();
  const matrix values = cases::integers(16, 64, 1);
  const auto expected = [&](int i, int j) {
    double sum = values(i, 2 * j + 1);
    for (int k = 1; k < 64; k += 2) sum += values(i, k);
    return sum;
  };
  CHECK(cases::errors(multiply_halves, values, 16, 32, expected) == "");
}

TEST_CASE("runs reduce as a loop does, and are repeated along themselves") {
  support::device_or_skip();
  check_runs<cases::sum<16, 128, float>, 16, 32>();
  check_runs<cases::derived<cases::sum<6, 40, double>>, 2, 8>();
  check_runs<cases::sum<32, 96, int, cases::schedulers::chained_as_a>, 8, 32>();
  check_runs<cases::a<20, 48, float16_t>, 4, 16>();
  check_runs<cases::b<8, 32, std::int8_t, cases::schedulers::block_32x32>, 1, 2>();
}
