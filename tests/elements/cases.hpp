// The fragments that each operation is tried on, and a host side that is the same for all of them: matrices
// travel as floats that hold small integers, so every result is exact.
#pragma once

#include <cmath>
#include <cstdint>

#include <mfmafrag/mfmafrag.hpp>
#include <support/test.hpp>

namespace cases {

namespace schedulers = mfmafrag::fragment_scheduler;

template <unsigned Rows, unsigned Cols, class T, class Schedule = schedulers::default_schedule>
using sum = mfmafrag::fragment<mfmafrag::accumulator, Rows, Cols, 16, T, mfmafrag::row_major, Schedule>;
template <unsigned Rows, unsigned Cols, class T, class Schedule = schedulers::default_schedule>
using a = mfmafrag::fragment<mfmafrag::matrix_a, Rows, 16, Cols, T, mfmafrag::row_major, Schedule>;
template <unsigned Rows, unsigned Cols, class T, class Schedule = schedulers::default_schedule>
using b = mfmafrag::fragment<mfmafrag::matrix_b, 16, Cols, Rows, T, mfmafrag::row_major, Schedule>;

/// As the rocWMMA layer's fragments are.
template <class Fragment>
struct derived : Fragment {};

/// Two waves side by side along y. An alias would put the wave size, which the host pass lacks, into kernels'
/// names.
struct two_waves : schedulers::coop_row_major_2d<mfmafrag::current_target().wave_size, 2> {};

/// Calls `check(Fragment*)` for every use and element size, with and without padding.
template <class Check>
void for_each_fragment(Check check) {
  check(static_cast<derived<sum<32, 48, float>>*>(nullptr));
  check(static_cast<sum<5, 7, double>*>(nullptr));
  check(static_cast<sum<40, 19, int, schedulers::chained_as_a>*>(nullptr));
  check(static_cast<a<20, 40, mfmafrag::float16_t>*>(nullptr));
  check(static_cast<b<9, 32, std::int8_t, schedulers::block_32x32>*>(nullptr));
}

/// Fills the padding with NaN, or with an integer larger than any element.
template <class Fragment>
__device__ void poison_padding(Fragment& frag) {
  using T = typename Fragment::element_type;
  const auto nan = mfmafrag::detail::bit_cast<float>(0x7fc00000);  // Clang refuses NAN under -ffast-math.
  for (int i = 0; i < Fragment::num_elements; ++i) {
    if (position_of(frag, i).is_padding) frag.x[i] = mfmafrag::convert_value<T>(std::is_integral_v<T> ? 127 : nan);
  }
}

template <class Fragment>
__device__ __forceinline__ Fragment load_packed(const float* data) {
  Fragment frag;
  load_matrix_sync(frag, data, Fragment::cols);
  poison_padding(frag);
  return frag;
}

/// Reads and writes matrices that are packed row after row.
using kernel = void (*)(const float* in, float* out);

inline support::matrix integers(int rows, int cols, std::uint64_t seed, int most = 9) {
  return support::random_matrix<int>(rows, cols, seed, -most, most);
}

/// The input ends where its allocation does.
inline support::matrix run(kernel function, const support::matrix& input, int rows, int cols, int waves = 1) {
  const int lanes = support::current_device().wave_size;
  const support::device_matrix<float> in(input), out(rows, cols, support::fenced(support::order::row_major));
  hipLaunchKernelGGL(function, dim3(1), dim3(lanes, waves), 0, nullptr, in.data(), out.data());
  return out.to_host();
}

/// Says where the kernel's output differs from `expected(row, col)`.
template <class Expected>
std::string errors(kernel function, const support::matrix& input, int rows, int cols, Expected expected,
                   int waves = 1) {
  support::matrix wanted(rows, cols);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < cols; ++j) wanted(i, j) = expected(i, j);
  }
  return support::mismatches(run(function, input, rows, cols, waves), wanted);
}

}  // namespace cases
