// f16 products in every layout, stride and block shape.
#include <hip/hip_fp16.h>

#include "product.hpp"

namespace {

using namespace mfmafrag;
using product::problem;

template <int Layouts, int Bit>
using layout_in = std::conditional_t<(Layouts & Bit) != 0, col_major, row_major>;

template <unsigned M, unsigned N, unsigned K, int... Layouts>
void check_static_layouts(std::integer_sequence<int, Layouts...> /*all*/) {
  void (*const kernels[])(problem) = {
      product::multiply<fragment<matrix_a, M, N, K, float16_t, layout_in<Layouts, product::a_by_cols>>,
                        fragment<matrix_b, M, N, K, float16_t, layout_in<Layouts, product::b_by_cols>>,
                        fragment<accumulator, M, N, K, float, layout_in<Layouts, product::sum_by_cols>>>...};
  for (const int layouts : {Layouts...}) {
    for (const int padding : {0, 8, 1}) {
      CAPTURE(M, N, K, layouts, padding);
      CHECK(product::errors<float16_t, float16_t, float>(kernels[layouts], M, N, K, {layouts, padding, padding % 2}) ==
            "");
    }
  }
}

using tile_a = fragment<matrix_a, 16, 16, 16, float16_t>;
using tile_b = fragment<matrix_b, 16, 16, 16, float16_t>;
using tile_sum = fragment<accumulator, 16, 16, 16, float>;

/// Parks a fragment in LDS and fetches it again, with no barrier between.
template <class Fragment>
__device__ __forceinline__ void through_lds(Fragment& frag, layout_t layout) {
  using element = typename Fragment::element_type;
  constexpr unsigned ld = 40;
  __shared__ __attribute__((aligned(16))) element lds[32 * ld];
  store_matrix_sync(lds, frag, ld, layout);
  fill_fragment(frag, 77);
  load_matrix_sync(frag, aligned_to<16>(lds), ld, layout);
}

template <unsigned Size>
__global__ void __launch_bounds__(64) multiply_through_lds(problem p) {
  const unsigned row = blockIdx.x % p.tiles_down * Size, col = blockIdx.x / p.tiles_down * Size;
  fragment<accumulator, Size, Size, 32, float> sum;
  product::load(sum, p.c, row, col);
  for (unsigned k = 0; k < p.depth; k += 32) {
    fragment<matrix_a, Size, Size, 32, float16_t> a;
    fragment<matrix_b, Size, Size, 32, float16_t> b;
    load_matrix_sync(a, aligned_to<16>(p.a.at<const float16_t>(row, k)), p.a.ld, p.a.layout);
    load_matrix_sync(b, aligned_to<16>(p.b.at<const float16_t>(k, col)), p.b.ld, p.b.layout);
    through_lds(a, p.a.layout);
    through_lds(b, p.b.layout);
    fragment<accumulator, Size, Size, 32, float> next;
    mma_sync(next, a, b, sum);
    through_lds(next, p.d.layout);
    sum = next;
  }
  store_matrix_sync(aligned_to<16>(p.d.at<float>(row, col)), sum, p.d.ld, p.d.layout);
}

}  // namespace

TEST_CASE("fragments with static layouts multiply, NN through TT") {
  support::device_or_skip();
  check_static_layouts<16, 16, 16>(std::make_integer_sequence<int, product::layout_combinations>());
  check_static_layouts<32, 64, 16>(std::make_integer_sequence<int, product::layout_combinations>());
}

TEST_CASE("fragments with run-time layouts multiply") {
  product::check_shape<64, 32, 32, float16_t, float16_t, float>();
  product::check_shape<16, 32, 64, __half, __half, float>();
}

TEST_CASE("accumulators may be f16") {
  product::check_shape<32, 32, 32, float16_t, float16_t, float16_t>();
  product::check_shape<16, 16, 16, __half, __half, __half>();
}

TEST_CASE("any block of whole waves works") {
  const auto wave = static_cast<unsigned>(support::device_or_skip().wave_size);
  std::vector<dim3> blocks = {dim3(8, 8, 4), dim3(16, 4), dim3(1, 2 * wave)};
  for (const unsigned x : {1U, 2U, 4U}) {
    for (const unsigned y : {1U, 2U, 4U}) blocks.emplace_back(x * wave, y);
  }
  for (const dim3 block : blocks) {
    for (int layouts = 0; layouts < product::layout_combinations; ++layouts) {
      CAPTURE(block.x, block.y, block.z, layouts);
      CHECK(product::errors<float16_t, float16_t, float>(product::multiply<tile_a, tile_b, tile_sum>, 16, 16, 16,
                                                         {layouts, 0, 0, block, 4}) == "");
    }
  }
}

TEST_CASE("aligned operands go through LDS, and D need not be C") {
  support::device_or_skip();
  for (int layouts = 0; layouts < product::layout_combinations; ++layouts) {
    CAPTURE(layouts);
    CHECK(product::errors<float16_t, float16_t, float>(multiply_through_lds<16>, 16, 16, 32, {layouts, 8}) == "");
    CHECK(product::errors<float16_t, float16_t, float>(multiply_through_lds<32>, 32, 32, 32, {layouts, 8}) == "");
  }
}
