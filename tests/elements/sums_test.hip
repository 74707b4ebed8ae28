// Cumulative sums, outer products and atomic additions agree with a loop over the matrix.
#include "cases.hpp"

namespace {

using namespace mfmafrag;
using support::matrix;
using support::order;

template <class F>
__global__ void __launch_bounds__(64) scan_rows(const float* in, float* out) {
  store_matrix_sync(out, cumulative_row_sum(cases::load_packed<F>(in)), F::cols);
}

template <class F>
__global__ void __launch_bounds__(64) scan_cols(const float* in, float* out) {
  store_matrix_sync(out, cumulative_col_sum(cases::load_packed<F>(in)), F::cols);
}

template <class F>
__global__ void __launch_bounds__(64) scan_maxima(const float* in, float* out) {
  const F frag = cases::load_packed<F>(in);
  const auto down = cumulative_col_sum(row_max(frag));
  const auto across = cumulative_row_sum(col_max(frag));
  store_matrix_sync(out, outer_product<decltype(cumulative_row_sum(frag))>(down, across), F::cols);
}

double sum_up_to(const matrix& values, int row, int last) {
  double sum = 0;
  for (int j = 0; j <= last; ++j) sum += values(row, j);
  return sum;
}

/// The sum of the maxima of the first rows.
double sum_of_maxima(const matrix& values, int last) {
  double sum = 0;
  for (int i = 0; i <= last; ++i) {
    double most = -HUGE_VAL;
    for (int j = 0; j < values.columns(); ++j) most = std::fmax(most, values(i, j));
    sum += most;
  }
  return sum;
}

template <class F>
void check_scans() {
  constexpr int rows = F::rows, cols = F::cols;
  CAPTURE(rows, cols);
  const matrix values = cases::integers(rows, cols, rows, 20), turned = support::transposed(values);
  const auto of_maxima = [&](int i, int j) { return sum_of_maxima(values, i) * sum_of_maxima(turned, j); };
  CHECK(cases::errors(scan_rows<F>, values, rows, cols, [&](int i, int j) { return sum_up_to(values, i, j); }) == "");
  CHECK(cases::errors(scan_cols<F>, values, rows, cols, [&](int i, int j) { return sum_up_to(turned, j, i); }) == "");
  CHECK(cases::errors(scan_maxima<F>, values, rows, cols, of_maxima) == "");
}

using decays = cases::a<16, 32, bfloat16_t>;

/// The vectors are an accumulator's, so they move.
__global__ void differences(const float* in, float* out) {
  per_row<cases::sum<16, 32, float>> of_rows;
  per_col<cases::sum<16, 32, float>> of_cols;
  load_vector(of_rows, in);
  load_vector(of_cols, in);
  store_matrix_sync(out, outer_map<decays>(of_rows, of_cols, [](float a, float b) { return a - b; }), 32);
}

constexpr int adders = 3;

template <class F, class T>
__global__ void __launch_bounds__(128) add(const float* in, T* out, int ld, layout_t layout, int rows, int cols) {
  atomic_add_matrix(out, cases::load_packed<F>(in), ld, layout, bounds(rows, cols));
}

/// Several blocks add to one matrix, whose lines start anywhere.
template <class F, class T>
void check_additions(int waves = 1) {
  const int lanes = support::current_device().wave_size;
  const matrix values = support::random_matrix<int>(F::rows, F::cols, F::cols, std::is_unsigned_v<T> ? 0 : -9, 9);
  const support::device_matrix<float> in(values);
  for (const int cut : {0, 1, 3}) {
    const int rows = F::rows - cut, cols = F::cols - cut;
    const order layout = cut == 3 ? order::col_major : order::row_major;
    CAPTURE(F::rows, F::cols, cut, name_of(format_of<T>));
    matrix wanted = support::random_matrix<int>(rows, cols, cut, 0, 9);
    const support::device_matrix<T> out(wanted, support::fenced(layout, cut));
    hipLaunchKernelGGL((add<F, T>), dim3(adders), dim3(lanes, waves), 0, nullptr, in.data(), out.data(),
                       out.leading_dimension(), cut == 3 ? mem_col_major : mem_row_major, rows, cols);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < cols; ++j) wanted(i, j) += adders * values(i, j);
    }
    CHECK(support::mismatches(out.to_host(), wanted) == "");
  }
}

using small = cases::sum<8, 32, float>;

/// The matrix twice; its even rows added up, by way of LDS; and its columns' sums, of which one is left out.
__global__ void __launch_bounds__(64) add_each_way(const float* in, float* out) {
  __shared__ __attribute__((aligned(4))) float16_t staged[32];
  const small frag = cases::load_packed<small>(in);
  store_matrix_sync(out, cases::sum<10, 32, float>(), 32);
  atomic_add_matrix(out, frag, 32);
  atomic_add_matrix(matrix_view<float, row_major>(out, 32), frag);
  per_col<small> line = {};
  store_vector(staged, line);
  atomic_add_rows([&](int row) { return aligned_to<4>(row % 2 == 0 ? staged : nullptr); }, frag);
  load_vector(line, staged, 32);
  atomic_add_vector(out + 8 * 32, line);
  atomic_add_vector(out + 9 * 32, col_sum(frag), 31);
}

}  // namespace

TEST_CASE("cumulative sums and outer products are those of a loop") {
  support::device_or_skip();
  cases::for_each_fragment([](auto* type) { check_scans<std::remove_pointer_t<decltype(type)>>(); });
  check_scans<cases::sum<16, 128, float>>();
}

TEST_CASE("an outer map takes any function, and any fragment's vectors") {
  support::device_or_skip();
  const matrix values = cases::integers(1, 32, 1, 100);
  CHECK(cases::errors(differences, values, 16, 32, [&](int i, int j) { return values(0, i) - values(0, j); }) == "");
}

TEST_CASE("atomic additions add each element once, and touch nothing beyond the bounds") {
  support::device_or_skip();
  check_additions<cases::sum<16, 64, float>, float>();
  check_additions<cases::sum<5, 7, double>, double>();
  check_additions<cases::a<20, 8, float16_t>, int>();
  check_additions<cases::sum<16, 32, float>, bfloat16_t>();
  check_additions<cases::sum<19, 6, int, cases::schedulers::chained_as_a>, float16_t>();
  check_additions<cases::a<8, 12, float16_t, cases::two_waves>, float16_t>(2);
}

TEST_CASE("atomic additions go to views, scattered rows, LDS and vectors") {
  support::device_or_skip();
  const matrix values = cases::integers(8, 32, 1);
  const auto expected = [&](int i, int j) {
    if (i < 8) return 2 * values(i, j);
    double sum = 0;
    for (int k = 0; k < 8; k += i == 8 ? 2 : 1) sum += values(k, j);
    return i == 9 && j == 31 ? 0 : sum;
  };
  CHECK(cases::errors(add_each_way, values, 10, 32, expected) == "");
}
