// Slices, chained products and printing.
#include <unistd.h>

#include "cases.hpp"

namespace {

using namespace mfmafrag;
using cases::load_packed;
using support::matrix;

/// Stores each slice where it came from, and below that the matrix with its slices in reverse order.
template <class F, unsigned Rows, unsigned Cols>
__global__ void __launch_bounds__(64) reverse_slices(const float* in, float* out) {
  constexpr int down = F::rows / Rows, across = F::cols / Cols;
  const F frag = load_packed<F>(in);
  F reversed;
  fill_fragment(reversed, 0);
  for (int i = 0; i < down; ++i) {
    for (int j = 0; j < across; ++j) {
      const auto slice = get_slice<Rows, Cols>(frag, i, j);
      store_matrix_sync(out + i * Rows * F::cols + j * Cols, slice, F::cols);
      set_slice(reversed, down - 1 - i, across - 1 - j, slice);
    }
  }
  store_matrix_sync(out + F::rows * F::cols, reversed, F::cols);
}

std::string slice_errors(cases::kernel function, int rows, int cols, int height, int width) {
  const matrix values = cases::integers(rows, cols, rows + width, 127);
  return cases::errors(function, values, 2 * rows, cols, [&](int i, int j) {
    if (i < rows) return values(i, j);
    return values(2 * rows - height - i + 2 * ((i - rows) % height), cols - width - j + 2 * (j % width));
  });
}

template <class F, unsigned Rows, unsigned Cols>
std::string slice_errors() {
  return slice_errors(reverse_slices<F, Rows, Cols>, F::rows, F::cols, Rows, Cols);
}

/// With X and Y, both Size x Size, (X Y) Y or Y (X Y).
template <unsigned Size, class TypeA, class TypeB, class Sum, class Schedule>
__global__ void __launch_bounds__(64) chain(const float* in, float* out) {
  using a = cases::a<Size, Size, TypeA, Schedule>;
  using b = cases::b<Size, Size, TypeB, Schedule>;
  cases::sum<Size, Size, Sum, Schedule> zero, first, second;
  fill_fragment(zero, 0);
  mma_sync(first, load_packed<a>(in), load_packed<b>(in + Size * Size), zero);
  if constexpr (!std::is_same_v<Schedule, fragment_scheduler::chained_as_b>) {
    mma_sync(second, apply_fragment<a>(first), load_packed<b>(in + Size * Size), zero);
  } else {
    mma_sync(second, load_packed<a>(in + Size * Size), apply_fragment<b>(first), zero);
  }
  store_matrix_sync(out, second, Size);
}

std::string chain_errors(cases::kernel function, int input_bits, int size, bool as_a, int lowest_y = -2) {
  const matrix x = cases::integers(size, size, 1, 1), y = support::random_matrix<int>(size, size, 2, lowest_y, 2);
  matrix both(2 * size, size);
  for (int i = 0; i < 2 * size; ++i) {
    for (int j = 0; j < size; ++j) both(i, j) = i < size ? x(i, j) : y(i - size, j);
  }
  const matrix zero(size, size), first = support::reference_gemm(x, y, zero);
  // The second product's own loss, and twice as much again for what it makes of the first's, narrowed.
  const support::tolerance allowed = support::exact_sum_tolerance(input_bits, 3 * size, 4.0 * size * size);
  return support::mismatches(cases::run(function, both, size, size),
                             as_a ? support::reference_gemm(first, y, zero) : support::reference_gemm(y, first, zero),
                             allowed);
}

__global__ void print_matrices(const float* in, float* out) {
  print_fragment(load_packed<cases::a<2, 3, float16_t>>(in) / 4, "quarters");
  const auto sums = row_sum(load_packed<cases::sum<2, 3, int>>(in)) * 100000;
  print_fragment(sums);
  store_vector(out, sums);
}

std::string printed_by(cases::kernel function, const matrix& input) {
  support::device_or_skip();
  std::FILE* file = std::tmpfile();
  REQUIRE(file != nullptr);
  std::fflush(stdout);
  const int terminal = dup(STDOUT_FILENO);
  dup2(fileno(file), STDOUT_FILENO);
  cases::run(function, input, 1, 2);
  std::fflush(stdout);
  dup2(terminal, STDOUT_FILENO);
  close(terminal);
  std::string text(1024, '\0');
  const ssize_t length = pread(fileno(file), text.data(), text.size(), 0);
  std::fclose(file);
  return text.substr(0, length);
}

}  // namespace

TEST_CASE("slices are the sub-tiles that their indices name") {
  support::device_or_skip();
  CHECK(slice_errors<cases::derived<cases::sum<32, 48, float>>, 16, 16>() == "");
  CHECK(slice_errors<cases::sum<5, 64, float16_t, fragment_scheduler::chained_as_a>, 5, 32>() == "");
  CHECK(slice_errors<cases::sum<16, 48, float, fragment_scheduler::chained_as_a_from_bytes>, 16, 16>() == "");
  CHECK(slice_errors<cases::a<32, 64, float16_t>, 32, 16>() == "");
  CHECK(slice_errors<cases::b<96, 32, std::int8_t>, 32, 16>() == "");
}

TEST_CASE("chained schedulers multiply as the default one does") {
  support::device_or_skip();
  using as_a = fragment_scheduler::chained_as_a;
  using as_b = fragment_scheduler::chained_as_b;
  CHECK(chain_errors(chain<32, float16_t, float16_t, float, as_a>, 16, 32, true) == "");
  CHECK(chain_errors(chain<19, bfloat16_t, bfloat16_t, float, as_b>, 16, 19, false) == "");
  CHECK(chain_errors(chain<24, std::int8_t, std::uint8_t, int, as_a>, 8, 24, true, 0) == "");
  using from_bytes = fragment_scheduler::chained_as_a_from_bytes;
  CHECK(chain_errors(chain<48, float16_t, float16_t, float, from_bytes>, 16, 48, true) == "");
  CHECK(chain_errors(chain<19, bfloat16_t, bfloat16_t, float, from_bytes>, 16, 19, true) == "");
  CHECK(chain_errors(chain<32, std::int8_t, std::int8_t, int, from_bytes>, 8, 32, true, 0) == "");
}

TEST_CASE("print_fragment shows the matrix") {
  support::device_or_skip();
  matrix values(2, 3);
  double next = -1;
  for (double& value : values) value = next++;
  CHECK(printed_by(print_matrices, values) ==
        "quarters: 2 x 3 f16\n"
        "       -0.25           0        0.25\n"
        "         0.5        0.75           1\n"
        "fragment: 2 x 1 i32\n"
        "           0\n"
        "      900000\n");
}
