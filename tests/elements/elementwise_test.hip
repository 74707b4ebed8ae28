// Coordinates, maps, arithmetic and vectors agree with the same work done element by element.
#include "cases.hpp"

namespace {

using namespace mfmafrag;
using cases::load_packed;
using support::matrix;

/// Each element is 1 if one slot owns it and all its slots hold its value.
template <class F>
__global__ void count_owners(const float* in, float* out) {
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (unsigned i = thread; i < F::rows * F::cols; i += blockDim.x * blockDim.y) out[i] = 0;
  synchronize_workgroup();
  const F frag = load_packed<F>(in);
  for (int i = 0; i < F::num_elements; ++i) {
    const element_position at = position_of(frag, i);
    if (at.is_padding) continue;
    const int index = at.row * F::cols + at.col;
    atomicAdd(out + index, convert_value<float>(frag.x[i]) != in[index] ? 100.0F : at.is_duplicate ? 0 : 1.0F);
  }
  for_each_element(
      [&](auto value, int row, int col) { atomicAdd(out + row * F::cols + col, convert_value<float>(value)); }, frag);
}

/// The input is a matrix, then a row whose start is a value for each row, and likewise for each column.
template <class F>
__global__ void scale_and_shift(const float* in, float* out) {
  per_row<F> scale;
  per_col<F> shift;
  load_vector(scale, in + F::rows * F::cols);
  load_vector(shift, in + F::rows * F::cols + F::rows);
  cases::poison_padding(scale);
  F frag = load_packed<F>(in);
  frag *= scale;
  const auto placed = map_with_coordinates(
      [](auto value, auto offset, int row, int col) {
        return convert_value<float>(value) + convert_value<float>(offset) + 256 * (row - 2 * col);
      },
      frag, shift);
  store_matrix_sync(out, placed, F::cols);
}

template <class F>
void check_elements(int waves = 1) {
  constexpr int rows = F::rows, cols = F::cols;
  CAPTURE(rows, cols);
  matrix values = cases::integers(rows + (rows + cols - 1) / cols + 1, cols, rows);
  const double* vectors = values.begin() + rows * cols;
  CHECK(
      cases::errors(count_owners<F>, values, rows, cols, [&](int i, int j) { return 1 + values(i, j); }, waves) == "");
  const auto expected = [&](int i, int j) { return values(i, j) * vectors[i] + vectors[rows + j] + 256 * (i - 2 * j); };
  CHECK(cases::errors(scale_and_shift<F>, values, rows, cols, expected, waves) == "");
}

__global__ void mix_uses(const float* in, float* out) {
  const auto x = load_packed<cases::sum<32, 16, float>>(in);
  const auto y = load_packed<cases::a<32, 16, bfloat16_t>>(in + 32 * 16);
  per_row<cases::b<32, 16, float16_t>, int> z;
  load_vector(z, in + 64 * 16);
  store_matrix_sync(out, z - (x + 3) * -y / 2 + 1 / (0 * x + 4), 16);
}

__global__ void integer_edges(const float* in, float* out) {
  auto wide = load_packed<cases::sum<3, 5, int>>(in);
  store_matrix_sync(out, (wide * 0x40000000 * 4 + 100) / (wide * wide + 1) * 0.5F, 5);
  store_matrix_sync(out + 15, load_packed<cases::a<3, 5, std::int8_t>>(in) * 50, 5);
}

/// A user's number. Its member has a name that fragments have too.
struct number {
  float k;
  __device__ operator float() const { return k; }
};

__global__ void other_numbers(const float* in, float* out) {
  const auto frag = load_packed<cases::sum<3, 5, int>>(in);
  store_matrix_sync(out, frag * 0x100000003LL, 5);
  store_matrix_sync(out + 15, frag * number{0.5F}, 5);
}

__global__ void find_each_value(const float* in, float* out) {
  const auto frag = load_packed<cases::a<5, 7, float>>(in);
  for (int wanted = 0; wanted < 40; ++wanted) {
    const bool found =
        any_element([](float value, int other) { return !(value < other || value > other); }, frag, wanted);
    if (threadIdx.x == blockDim.x - 1) out[wanted] = found;
  }
}

__global__ void powers_of_two(const float* in, float* out) {
  store_matrix_sync(out, map_elements([](float x) { return fast_exp2(x); }, load_packed<cases::sum<16, 16, float>>(in)),
                    16);
}

/// A result has its operands' element type, or the wider one.
[[maybe_unused]] __device__ void check_result_types() {
  using halves = cases::sum<16, 16, float16_t>;
  using floats = cases::sum<16, 16, float>;
  using integers = cases::sum<16, 16, int>;
  static_assert(std::is_same_v<decltype(halves() * 0.5 + halves()), halves>);
  static_assert(std::is_same_v<decltype(halves() + floats()), floats>);
  static_assert(std::is_same_v<decltype(integers() * 2L), integers>);
  static_assert(std::is_same_v<decltype(per_row<integers, float>() * integers()), floats>);
  static_assert(std::is_same_v<per_row<floats>, per_row<cases::sum<16, 64, float16_t>, float>>);
}

}  // namespace

TEST_CASE("each element has one owner, at its position, and vectors apply to their rows and columns") {
  support::device_or_skip();
  cases::for_each_fragment([](auto* type) { check_elements<std::remove_pointer_t<decltype(type)>>(); });
  check_elements<cases::a<24, 32, float16_t, cases::two_waves>>(2);
}

TEST_CASE("operands may differ in use and type") {
  support::device_or_skip();
  const matrix values = cases::integers(66, 16, 1);
  const auto expected = [&](int i, int j) {
    return values(64 + i / 16, i % 16) + (values(i, j) + 3) * values(32 + i, j) / 2 + 0.25;
  };
  CHECK(cases::errors(mix_uses, values, 32, 16, expected) == "");
}

TEST_CASE("32-bit integers wrap, bytes saturate, and padding is never divided by") {
  support::device_or_skip();
  const matrix values = cases::integers(3, 5, 2);
  const auto expected = [&](int i, int j) {
    const double value = values(i % 3, j);
    return i < 3 ? std::trunc(100 / (value * value + 1)) / 2 : std::fmin(std::fmax(50 * value, -128), 127);
  };
  CHECK(cases::errors(integer_edges, values, 6, 5, expected) == "");
}

TEST_CASE("a 64-bit value wraps beside integers, and a user's number keeps its fraction") {
  support::device_or_skip();
  const matrix values = cases::integers(3, 5, 4);
  const auto expected = [&](int i, int j) { return values(i % 3, j) * (i < 3 ? 3 : 0.5); };
  CHECK(cases::errors(other_numbers, values, 6, 5, expected) == "");
}

TEST_CASE("any_element tells every lane, and ignores padding") {
  support::device_or_skip();
  matrix values(5, 7);
  double next = 2;
  for (double& value : values) value = next++;
  CHECK(cases::errors(find_each_value, values, 1, 40, [](int, int j) { return j >= 2 && j < 37; }) == "");
}

TEST_CASE("fast_exp2 is within two units in the last place") {
  support::device_or_skip();
  matrix values = support::random_matrix<float>(16, 16, 3, -120, 120), expected = values;
  for (double& value : expected) value = std::exp2(value);
  values(0, 0) = -HUGE_VAL;
  values(0, 1) = -130;
  expected(0, 0) = expected(0, 1) = 0;
  CHECK(support::mismatches(cases::run(powers_of_two, values, 16, 16), expected, {0, 0x1.4p-22}) == "");
}
