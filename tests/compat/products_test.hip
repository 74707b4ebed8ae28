// Products of fragments in rocWMMA's order, alone and with mfmafrag's fragments and functions.
#include <rocwmma/rocwmma.hpp>
#include <rocwmma/rocwmma_transforms.hpp>

#include <mfmafrag/packed.hpp>

#include "../fragments/copies.hpp"
#include "../fragments/product.hpp"

namespace {

using mfmafrag::accumulator;
using mfmafrag::col_major;
using mfmafrag::float16_t;
using mfmafrag::matrix_a;
using mfmafrag::matrix_b;
using mfmafrag::row_major;
using support::order;

/// Which of the operands are mfmafrag's own fragments.
constexpr int own_a = 1, own_b = 2, own_sum = 4;

template <unsigned Rows, unsigned Cols, unsigned Depth, class Input, class Sum, int Layouts, int Own = 0>
void check_product() {
  using layout_a = std::conditional_t<(Layouts & product::a_by_cols) != 0, col_major, row_major>;
  using layout_b = std::conditional_t<(Layouts & product::b_by_cols) != 0, col_major, row_major>;
  using a = std::conditional_t<(Own & own_a) != 0, mfmafrag::fragment<matrix_a, Rows, Cols, Depth, Input, layout_a>,
                               rocwmma::fragment<matrix_a, Rows, Cols, Depth, Input, layout_a>>;
  using b = std::conditional_t<(Own & own_b) != 0, mfmafrag::fragment<matrix_b, Rows, Cols, Depth, Input, layout_b>,
                               rocwmma::fragment<matrix_b, Rows, Cols, Depth, Input, layout_b>>;
  using sum = std::conditional_t<(Own & own_sum) != 0, mfmafrag::fragment<accumulator, Rows, Cols, Depth, Sum>,
                                 rocwmma::fragment<accumulator, Rows, Cols, Depth, Sum>>;
  CAPTURE(Rows, Cols, Depth, sizeof(Input), Layouts, Own);
  CHECK(product::errors<Input, Input, Sum>(product::multiply<a, b, sum>, Rows, Cols, Depth,
                                           {Layouts, 3, 1, dim3(0), 1}) == "");
}

template <class Fragment>
__device__ void double_in_place(Fragment& frag) {
  frag *= 2;
}

/// out = 2 * in - its row's maximum, + row, through mfmafrag's functions and types.
template <unsigned Rows, unsigned Cols, class Use, class T>
__global__ void mix(const T* in, T* out) {
  constexpr unsigned depth = std::is_same_v<Use, matrix_a> ? Cols : 16;
  using theirs = rocwmma::fragment<Use, Rows, Cols, depth, T, col_major>;
  using ours = mfmafrag::fragment<Use, Rows, Cols, depth, T, col_major>;
  theirs frag;
  mfmafrag::load_matrix_sync(frag, in, Rows);
  const mfmafrag::per_row<theirs> greatest = mfmafrag::row_max(frag);
  ours copy = frag;
  double_in_place(copy);
  frag = copy;
  frag = frag - greatest;
  for (int i = 0; i < frag.num_elements; ++i) frag.x[i] += static_cast<T>(mfmafrag::position_of(frag, i).row);
  const auto turned = mfmafrag::apply_data_layout<row_major>(frag);
  mfmafrag::store_matrix_sync(out, mfmafrag::get_slice<Rows / 2, Cols>(turned, 0, 0), Cols);
  mfmafrag::store_matrix_sync(out + Rows / 2 * Cols, mfmafrag::get_slice<Rows / 2, Cols>(turned, 1, 0), Cols);
}

template <unsigned Rows, unsigned Cols, class Use, class T>
void check_mix() {
  const support::matrix values = support::random_matrix<int>(Rows, Cols, Rows + Cols, -1000, 1000);
  support::matrix expected(Rows, Cols);
  for (unsigned row = 0; row < Rows; ++row) {
    double greatest = values(row, 0);
    for (unsigned col = 0; col < Cols; ++col) greatest = std::max(greatest, values(row, col));
    for (unsigned col = 0; col < Cols; ++col) expected(row, col) = 2 * values(row, col) - greatest + row;
  }
  const support::device_matrix<T> in(values, {order::col_major}), out(Rows, Cols, support::fenced(order::row_major));
  const auto kernel = mix<Rows, Cols, Use, T>;
  hipLaunchKernelGGL(kernel, dim3(1), dim3(support::current_device().wave_size), 0, nullptr, in.data(), out.data());
  CAPTURE(Rows, Cols, sizeof(T));
  CHECK(support::mismatches(out.to_host(), expected) == "");
}

__device__ void add_one(mfmafrag::fragment<accumulator, 32, 32, 32, int>& sums) { sums += 1; }

/// D = A B + 1, with A through a shared tile, a 4-bit B, and a sum that saturates.
__global__ void through_the_library(const std::int8_t* a, const unsigned char* b, int* d) {
  using a_type = rocwmma::fragment<matrix_a, 32, 32, 32, std::int8_t, row_major>;
  __shared__ mfmafrag::shared_tile<a_type, 32, 32> tile;
  a_type left;
  mfmafrag::fragment<matrix_b, 32, 32, 32, mfmafrag::int4_t, col_major> right;
  rocwmma::fragment<accumulator, 32, 32, 32, int> sums = {};
  load_matrix_sync(left, a, 32);
  store_matrix_sync(tile, left, 0, 0);
  left = {};
  load_matrix_sync(left, tile, 0, 0);
  load_matrix_sync(right, mfmafrag::packed_pointer<mfmafrag::int4_t>{b}, 32);
  add_one(sums);
  mma_sync(sums, left, right, sums, mfmafrag::saturating());
  store_matrix_sync(d, sums, 32, mfmafrag::mem_row_major);
}

template <class Use, unsigned Size, class T, class Layout>
constexpr bool has_our_order = std::is_convertible_v<rocwmma::fragment<Use, Size, Size, Size, T, Layout>&,
                                                     mfmafrag::fragment<Use, Size, Size, Size, T, Layout>&>;

}  // namespace

TEST_CASE("fragments in rocWMMA's order multiply") {
  support::device_or_skip();
  check_product<16, 16, 16, float16_t, float16_t, product::b_by_cols>();
  check_product<32, 64, 32, std::int8_t, int, product::a_by_cols>();
  check_product<32, 32, 4, double, double, product::sum_by_cols>();
  check_product<5, 20, 13, float16_t, float, 7>();
#ifdef EVERY_CASE
  check_product<64, 32, 32, float16_t, float16_t, 1>();
  check_product<128, 16, 16, rocwmma::bfloat16_t, float, 0>();
  check_product<16, 128, 16, float16_t, float, 3>();
  check_product<16, 16, 256, std::uint8_t, int, 2>();
  check_product<16, 32, 128, float16_t, float, 1>();
  check_product<32, 32, 4, float16_t, float, 0>();
  check_product<32, 16, 4, std::int8_t, int, 1>();
  check_product<32, 32, 8, float, float, 1>();
  check_product<32, 32, 32, rocwmma::float8_t, float, 3>();
  check_product<10, 30, 16, float16_t, float, 2>();
  check_product<1, 1, 1, double, double, 0>();
#endif
}

TEST_CASE("so do those that rocWMMA lacks, or can only load") {
  support::device_or_skip();
  check_product<48, 32, 16, float16_t, float, 1>();
  check_product<8, 32, 32, float16_t, float, 2>();
#ifdef EVERY_CASE
  check_product<16, 16, 48, float16_t, float, 2>();
  check_product<32, 8, 16, float16_t, float, 0>();
  check_product<1, 64, 64, float, float, 3>();
  check_product<48, 16, 12, double, double, 0>();
#endif
}

TEST_CASE("rocwmma's and mfmafrag's fragments make one product") {
  support::device_or_skip();
  check_product<32, 32, 32, float16_t, float, 1, own_b>();
  check_product<32, 16, 4, double, double, 2, own_a>();
#ifdef EVERY_CASE
  check_product<128, 16, 16, float16_t, float, 0, own_a | own_b>();
  check_product<16, 16, 128, float16_t, float, 3, own_sum>();
  check_product<7, 9, 5, std::int8_t, int, 0, own_a>();
#endif
}

TEST_CASE("mfmafrag's functions take a rocwmma::fragment") {
  support::device_or_skip();
  check_mix<32, 32, matrix_a, float>();
  check_mix<32, 16, accumulator, double>();
#ifdef EVERY_CASE
  check_mix<128, 16, accumulator, float>();
  check_mix<32, 128, matrix_a, float>();
#endif
  using sums = rocwmma::fragment<accumulator, 32, 16, 16, float>;
  STATIC_CHECK(
      std::is_same_v<mfmafrag::per_row<sums>, mfmafrag::per_row<mfmafrag::fragment<accumulator, 32, 64, 8, float>>>);
}

TEST_CASE("where it is free, the library's own order is rocWMMA's") {
  STATIC_CHECK(has_our_order<accumulator, 64, float, void>);
  STATIC_CHECK(has_our_order<accumulator, 32, float16_t, col_major>);
  STATIC_CHECK(has_our_order<matrix_a, 64, float16_t, row_major> == !(ROCWMMA_ARCH_GFX11 && ROCWMMA_WAVE32_MODE));
  STATIC_CHECK(has_our_order<matrix_b, 16, std::int8_t, row_major> == !(ROCWMMA_ARCH_GFX11 && ROCWMMA_WAVE32_MODE));
}

TEST_CASE("cooperative fragments keep their matrix from one order to the other") {
  support::device_or_skip();
  using theirs = rocwmma::fragment<accumulator, 64, 32, 16, double, row_major,
                                   rocwmma::fragment_scheduler::coop_row_major_2d<64, 2>>;
  using ours = mfmafrag::fragment<accumulator, 64, 32, 16, double, row_major,
                                  mfmafrag::fragment_scheduler::coop_row_major_2d<64, 2>>;
  CHECK(copies::transform_errors<theirs, copies::to_layout<col_major>>(dim3(64, 2)) == "");
  CHECK(copies::transform_errors<theirs, copies::to_transpose>(dim3(64, 2), true) == "");
  CHECK(copies::transform_errors<theirs, copies::to_fragment<ours>>(dim3(64, 2)) == "");
}

TEST_CASE("a rocwmma::fragment works with shared tiles and 4-bit operands") {
  const int lanes = support::device_or_skip().wave_size;
  const support::matrix a = support::random_matrix<int>(32, 32, 1, -128, 127);
  const support::matrix b = support::random_matrix<int>(32, 32, 2, -8, 7);
  support::matrix pairs(16, 32), ones(32, 32);
  for (int col = 0; col < 32; ++col) {
    for (int k = 0; k < 32; ++k) pairs(k / 2, col) += (static_cast<int>(b(k, col)) & 15) << k % 2 * 4;
  }
  for (double& one : ones) one = 1;
  const support::device_matrix<std::int8_t> device_a(a);
  const support::device_matrix<unsigned char> device_b(pairs, {order::col_major});
  const support::device_matrix<int> d(32, 32, support::fenced(order::row_major));
  hipLaunchKernelGGL(through_the_library, dim3(1), dim3(lanes), 0, nullptr, device_a.data(), device_b.data(), d.data());
  CHECK(support::mismatches(d.to_host(), support::reference_gemm(a, b, ones)) == "");
}
