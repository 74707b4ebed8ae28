// Wave tiles of any size: large, no power of two, and partial.
#include "product.hpp"

namespace {

using namespace mfmafrag;
using product::check_shape;

template <unsigned M, unsigned N, unsigned K, class Schedule = fragment_scheduler::default_schedule>
void check_f16() {
  check_shape<M, N, K, float16_t, float16_t, float, Schedule>(1);
}

/// Every slot of A and B is written, padding included.
template <class T>
__global__ void multiply_filled(float* d, float in_a, float in_b) {
  fragment<matrix_a, 5, 7, 9, T, row_major> a;
  fragment<matrix_b, 5, 7, 9, T, col_major> b;
  fragment<accumulator, 5, 7, 9, float, row_major> sum;
  fill_fragment(a, in_a);
  fill_fragment(b, in_b);
  fill_fragment(sum, 0);
  mma_sync(sum, a, b, sum);
  store_matrix_sync(d, sum, 7);
}

/// The padding of A, which loads as zero, becomes infinite, and infinity times zero is NaN.
__global__ void multiply_beside_infinity(float* d, const float16_t* ones) {
  fragment<matrix_a, 5, 7, 9, float16_t, row_major> a;
  fragment<matrix_b, 5, 7, 9, float16_t, col_major> b;
  fragment<accumulator, 5, 7, 9, float, row_major> sum;
  load_matrix_sync(a, ones, 9);
  load_matrix_sync(b, ones, 9);
  const auto reciprocal = [](float16_t value) {
    const auto wide = convert_value<float>(value);
    return convert_value<float16_t>(1 / wide);
  };
  for (float16_t& value : a.x) value = reciprocal(value);
  fill_fragment(sum, 0);
  mma_sync(sum, a, b, sum);
  store_matrix_sync(d, sum, 7);
}

}  // namespace

TEST_CASE("a side need not be a power of two, and costs only its own tiles") {
  check_f16<48, 48, 48>();
  check_f16<16, 80, 16>();
  check_f16<96, 16, 32>();
  using sum = fragment<accumulator, 48, 48, 16, float>;
  STATIC_CHECK(sum::num_elements == 9 * fragment<accumulator, 16, 16, 16, float>::num_elements);
}

TEST_CASE("a side may be 256 long") {
  check_f16<256, 16, 16>();
  check_f16<16, 16, 128>();
}

TEST_CASE("32x32 blocks and plain tiles give the same product") {
  check_f16<64, 32, 16, fragment_scheduler::block_32x32>();
  check_f16<40, 33, 12, fragment_scheduler::block_32x32>();
  check_f16<32, 32, 32, fragment_scheduler::plain_tiles>();
}

TEST_CASE("partial fragments multiply") {
  check_f16<5, 7, 9>();
  check_f16<1, 16, 16>();
  check_shape<17, 3, 21, std::int8_t, std::int8_t, std::int32_t>();
}

TEST_CASE("padding never reaches a sum") {
  const dim3 wave(support::device_or_skip().wave_size);
  const support::device_matrix<float> d(5, 7, support::fenced(support::order::row_major));
  hipLaunchKernelGGL(multiply_filled<float16_t>, dim3(1), wave, 0, nullptr, d.data(), 2.0F, 3.0F);
  CHECK(support::mismatches(d.to_host(), support::matrix(5, 7, 54), support::exact_sum_tolerance(16, 9, 54)) == "");

  const support::device_matrix<float16_t> ones(support::matrix(7, 9, 1));
  hipLaunchKernelGGL(multiply_beside_infinity, dim3(1), wave, 0, nullptr, d.data(), ones.data());
  CHECK(support::mismatches(d.to_host(), support::matrix(5, 7, 9), support::exact_sum_tolerance(16, 9, 9)) == "");
}
