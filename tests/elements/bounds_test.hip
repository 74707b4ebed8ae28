// Loads and stores with run-time bounds, strided or gathered, touch what exists and nothing else.
#include <algorithm>

#include "cases.hpp"

namespace {

using namespace mfmafrag;
using support::matrix;
using support::order;

constexpr int filler = -77;

/// Copies the part that exists, and shows the whole fragment in `seen`.
template <class T>
using copier = void (*)(const T* in, T* out, unsigned ld, layout_t layout, bounds part, float* seen);

template <class F, class T, int Alignment>
__global__ void copy_strided(const T* in, T* out, unsigned ld, layout_t layout, bounds part, float* seen) {
  F frag;
  load_matrix_sync(frag, aligned_to<Alignment>(in), ld, layout, part, filler);
  store_matrix_sync(aligned_to<Alignment>(out), frag, ld, layout, part);
  for_each_element([&](auto value, int row, int col) { seen[row * F::cols + col] = convert_value<float>(value); },
                   frag);
}

/// Goes through the lines backwards. Asked for one that does not exist, it gives a null pointer.
template <class F, class T, int Alignment>
__global__ void copy_gathered(const T* in, T* out, unsigned ld, layout_t layout, bounds part, float* seen) {
  const bool by_rows = layout == mem_row_major;
  const int lines = by_rows ? min(part.rows, static_cast<int>(F::rows)) : min(part.cols, static_cast<int>(F::cols));
  const auto backwards = [=](auto* data) {
    return [=](int i) { return aligned_to<Alignment>(i < lines ? data + (lines - 1 - i) * ld : nullptr); };
  };
  F frag;
  if (by_rows) {
    gather_rows(frag, backwards(in), part, filler);
    scatter_rows(backwards(out), frag, part);
  } else {
    gather_cols(frag, backwards(in), part, filler);
    scatter_cols(backwards(out), frag, part);
  }
  for_each_element(
      [&](auto value, int row, int col) {
        int& line = by_rows ? row : col;
        if (line < lines) line = lines - 1 - line;
        seen[row * F::cols + col] = convert_value<float>(value);
      },
      frag);
}

/// The input ends with its allocation, where the sanitizers see any read beyond it.
template <class T>
void check_copies(copier<T> copy, int rows, int cols, int alignment, int waves) {
  const dim3 block(support::current_device().wave_size, waves);
  support::random_numbers random(rows);
  for (int trial = 0; trial < 12; ++trial) {
    const int height = trial < 2 ? rows : random.integer(1, rows), width = trial < 4 ? cols : random.integer(1, cols);
    const order major = trial % 2 == 0 ? order::row_major : order::col_major;
    const int step = alignment / sizeof(T), length = trial % 2 == 0 ? width : height;
    const int padding = step - length % step;
    CAPTURE(rows, cols, height, width, trial);

    const matrix values = cases::integers(height, width, trial, 60);
    const support::device_matrix<T> in(values, {major, padding, step});
    const support::device_matrix<T> out(height, width, support::fenced(major, padding, step));
    const support::device_matrix<float> seen(rows, cols);
    const auto launch = [&](bounds part) {
      hipLaunchKernelGGL(copy, dim3(1), block, 0, nullptr, in.data(), out.data(),
                         static_cast<unsigned>(length + padding), trial % 2 == 0 ? mem_row_major : mem_col_major, part,
                         seen.data());
    };
    matrix expected(rows, cols, filler);
    launch(trial % 3 == 0 ? bounds(0U - 5U, width) : bounds(height, 0));
    CHECK(support::mismatches(seen.to_host(), expected) == "");

    launch(bounds(height == rows ? 1LL << 40 : height, width == cols ? cols + 1 : width));
    for (int i = 0; i < height; ++i) {
      for (int j = 0; j < width; ++j) expected(i, j) = values(i, j);
    }
    CHECK(support::mismatches(seen.to_host(), expected) == "");
    CHECK(support::mismatches(out.to_host(), values) == "");
  }
}

template <class F, class T, int Alignment = sizeof(T)>
void check_strided(int waves = 1) {
  check_copies<T>(copy_strided<F, T, Alignment>, F::rows, F::cols, Alignment, waves);
}

template <class F, class T, int Alignment = sizeof(T)>
void check_gathered(int waves = 1) {
  check_copies<T>(copy_gathered<F, T, Alignment>, F::rows, F::cols, Alignment, waves);
}

__global__ void transpose_by_gathering(const float* in, float* out) {
  cases::derived<cases::sum<16, 32, float>> frag;
  gather_rows(frag, [=](int row) { return in + row * 7 % 16 * 32; });
  scatter_cols([=](int col) { return out + col * 16; }, frag);
}

/// The values, then zeros; the values, then `filler`; and the same by way of LDS.
template <class Vector, class T>
__global__ void __launch_bounds__(64) load_counted(const T* in, int count, float* out) {
  constexpr int length = Vector::rows * Vector::cols, filler = 77;
  __shared__ T staged[length];
  Vector values;
  load_vector(values, in, count);
  store_vector(out, values);
  store_vector(staged, values, count);
  load_vector(values, in, count, filler);
  store_vector(out + length, values);
  load_vector(values, staged, count, filler);
  store_vector(out + 2 * length, values);
}

/// Each input ends where its allocation does.
template <class Vector, class T>
void check_counts() {
  constexpr int length = Vector::rows * Vector::cols;
  for (int count = -1; count <= length + 1; ++count) {
    CAPTURE(length, count, mfmafrag::name_of(mfmafrag::format_of<T>));
    const support::matrix values = cases::integers(1, std::clamp(count, 1, length), count + 1, 60);
    const support::device_matrix<T> in(values);
    const support::device_matrix<float> out(3, length);
    hipLaunchKernelGGL((load_counted<Vector, T>), dim3(1), dim3(support::current_device().wave_size), 0, nullptr,
                       count > 0 ? in.data() : nullptr, count, out.data());
    support::matrix wanted(3, length);
    for (int i = 0; i < 3 * length; ++i)
      wanted(i / length, i % length) = i % length < count ? values(0, i % length) : i < length ? 0 : 77;
    CHECK(support::mismatches(out.to_host(), wanted) == "");
  }
}

}  // namespace

TEST_CASE("bounds limit strided loads and stores") {
  support::device_or_skip();
  check_strided<cases::a<32, 64, float16_t>, float16_t, 16>();
  check_strided<cases::sum<21, 35, float>, std::int8_t>();
  check_strided<cases::b<32, 32, float16_t, cases::two_waves>, float16_t>(2);
}

TEST_CASE("bounds limit gathered loads and stores") {
  support::device_or_skip();
  check_gathered<cases::b<32, 32, float16_t>, float16_t, 16>();
  check_gathered<cases::a<9, 40, std::int8_t, cases::two_waves>, std::int8_t>(2);
}

TEST_CASE("without bounds, the whole fragment is gathered") {
  support::device_or_skip();
  const matrix values = cases::integers(16, 32, 1);
  const auto expected = [&](int i, int j) { return values(j * 7 % 16, i); };
  CHECK(cases::errors(transpose_by_gathering, values, 32, 16, expected) == "");
}

TEST_CASE("a counted vector reads just its values, whatever the count") {
  support::device_or_skip();
  check_counts<per_row<cases::sum<32, 16, float>>, float>();
  check_counts<per_col<cases::sum<16, 64, float>>, float16_t>();
  check_counts<per_row<cases::sum<19, 16, std::int8_t>>, std::int8_t>();
  check_counts<per_row<cases::sum<16, 16, double>>, double>();
}
