// Reductions agree with a loop over the matrix, whatever the padding holds.
#include "cases.hpp"

namespace {

using namespace mfmafrag;
using support::matrix;

constexpr int reductions = 6;
constexpr double sentinel = -1000;

/// Each reduction's values for the rows, then those for the columns.
template <class F>
__global__ void __launch_bounds__(64) reduce_each_way(const float* in, float* out) {
  constexpr int stride = F::rows + F::cols;
  const F frag = cases::load_packed<F>(in);
  const auto toggle = [](int a, int b) { return a ^ b; };
  const auto add = [](float a, float b) { return a + b; };
  const auto store = [&](int index, const auto& of_rows, const auto& of_cols) {
    store_vector(out + index * stride, of_rows);
    store_vector(out + index * stride + F::rows, of_cols);
  };
  store(0, row_sum(frag), col_sum(frag));
  store(1, row_max(frag), col_max(frag));
  store(2, row_min(frag), col_min(frag));
  store(3, reduce_rows(frag, 0, toggle), reduce_cols(frag, 0, toggle));
  store(4, row_sum(partial_reduce_rows(frag, 0.0F, add) * row_max(frag)),
        col_sum(partial_reduce_cols(frag, 0.0F, add) * col_max(frag)));
  store(5, row_max(frag) * 0.0F + col_sum(row_sum(frag)).x[0], col_max(frag) * 0.0F + row_sum(col_sum(frag)).x[0]);
}

double reduced(const matrix& values, int reduction, int row) {
  double sum = 0, all = 0, most = -HUGE_VAL, least = HUGE_VAL;
  int bits = 0;
  for (int j = 0; j < values.columns(); ++j) {
    sum += values(row, j);
    for (int i = 0; i < values.rows(); ++i) all += values(i, j);
    most = std::fmax(most, values(row, j));
    least = std::fmin(least, values(row, j));
    bits ^= static_cast<int>(values(row, j));
  }
  const double results[reductions] = {sum, most, least, static_cast<double>(bits), sum * most, all};
  return results[reduction];
}

/// Values all of one sign show any zero that is mistaken for an identity.
void check_reductions(cases::kernel function, int rows, int cols) {
  for (const int centre : {0, -60, 60}) {
    CAPTURE(rows, cols, centre);
    const matrix values = support::random_matrix<int>(rows, cols, rows + centre, centre - 50, centre + 50);
    const matrix turned = support::transposed(values);
    const auto expected = [&](int reduction, int i) {
      return i < rows ? reduced(values, reduction, i) : reduced(turned, reduction, i - rows);
    };
    CHECK(cases::errors(function, values, reductions, rows + cols, expected) == "");
  }
}

using odd = cases::sum<6, 21, float>;

__global__ void extremes(const float* in, float* out) {
  const auto frag = cases::load_packed<odd>(in);
  const auto shown = [](float value) { return value != value ? static_cast<float>(sentinel) : value; };
  store_vector(out, map_elements(shown, row_max(frag)));
  store_vector(out + 6, map_elements(shown, row_min(frag)));
  store_vector(out + 12, map_elements(shown, row_sum(frag)));
}

__global__ void sum_quarters(const float* in, float* out) {
  const auto quarters = cases::load_packed<odd>(in);
  store_vector(out, reduce_rows(quarters, 0, [](float a, float b) { return a + b; }));
  store_vector(out + 6, reduce_rows(quarters, 0, [](auto a, auto b) { return a + b; }));
}

__global__ void common_bits(const float* in, float* out) {
  const auto bits = cases::load_packed<cases::sum<6, 21, unsigned>>(in);
  store_vector(out, reduce_rows(bits, ~0, [](unsigned a, unsigned b) { return a & b; }));
}

/// The input is four values that end with their allocation, and the output has room for five.
template <class Vector>
__global__ void short_vector(const float* in, float* out) {
  Vector values;
  load_vector(values, in, 4, sentinel);
  store_vector(out, values, 5U);
  store_vector(out, values * 0, -1);
}

}  // namespace

TEST_CASE("rows and columns reduce as a loop does") {
  support::device_or_skip();
  cases::for_each_fragment([](auto* type) {
    using F = std::remove_pointer_t<decltype(type)>;
    check_reductions(reduce_each_way<F>, F::rows, F::cols);
  });
}

TEST_CASE("infinities and NaN reduce as fmax, fmin and + have them") {
  support::device_or_skip();
  matrix values(6, 21, 1);
  for (int j = 0; j < 21; ++j) {
    values(0, j) = -HUGE_VAL;
    values(1, j) = HUGE_VAL;
    values(2, j) = NAN;
  }
  values(3, 20) = NAN;
  values(4, 0) = -HUGE_VAL;
  const double expected[3][6] = {{-HUGE_VAL, HUGE_VAL, sentinel, 1, 1, 1},
                                 {-HUGE_VAL, HUGE_VAL, sentinel, 1, -HUGE_VAL, 1},
                                 {-HUGE_VAL, HUGE_VAL, sentinel, sentinel, -HUGE_VAL, 21}};
  CHECK(cases::errors(extremes, values, 3, 6, [&](int i, int j) { return expected[i][j]; }) == "");
}

TEST_CASE("an integer identity does not make a sum of floats an integer") {
  support::device_or_skip();
  CHECK(cases::errors(sum_quarters, matrix(6, 21, 0.25), 2, 6, [](int, int) { return 5.25; }) == "");
}

TEST_CASE("an identity of another sign than the values keeps its bits") {
  support::device_or_skip();
  CHECK(cases::errors(common_bits, matrix(6, 21, 0xf0), 1, 6, [](int, int) { return 0xf0; }) == "");
}

TEST_CASE("a vector's count limits what is read and written") {
  support::device_or_skip();
  const matrix values = cases::integers(1, 4, 1);
  const auto expected = [&](int, int j) { return j < 4 ? values(0, j) : sentinel; };
  CHECK(cases::errors(short_vector<per_row<odd>>, values, 1, 5, expected) == "");
  CHECK(cases::errors(short_vector<per_col<odd, float16_t>>, values, 1, 5, expected) == "");
}
