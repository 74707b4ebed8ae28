// One binary serves cards with and without matrix cores, and each reports its own support.
#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

using namespace mfmafrag;

#if defined(__gfx1151__)
static_assert(is_native<float16_t, float16_t, float>() && current_target().wave_size == 32);
#elif defined(__gfx1030__)
static_assert(!is_native<float16_t, float16_t, float>() && current_target().wave_size == 32);
#elif defined(__gfx906__)
static_assert(!is_native<float16_t, float16_t, float>() && current_target().wave_size == 64);
#endif

namespace {

__global__ void gram(const float16_t* input, float* product, int* native) {
  fragment<matrix_a, 16, 16, 16, float16_t, row_major> a;
  fragment<accumulator, 16, 16, 16, float, row_major> sum;
  load_matrix_sync(a, input, 16);
  fill_fragment(sum, 0);
  mma_sync(sum, a, apply_transpose(a), sum);
  store_matrix_sync(product, sum, 16);
  *native = is_native<float16_t, float16_t, float>();
}

}  // namespace

TEST_CASE("the product is right, and host and device agree on whether it is native") {
  support::device_or_skip();
  const target gpu = device_target();
  const support::matrix a = support::random_matrix<float16_t>(16, 16, 1);
  const support::device_matrix<float16_t> input(a);
  const support::device_matrix<float> product(16, 16);
  const support::device_buffer<int> native(1);
  hipLaunchKernelGGL(gram, dim3(1), dim3(gpu.wave_size), 0, nullptr, input.data(), product.data(), native.data());

  const support::matrix expected = support::reference_gemm(a, support::transposed(a), support::matrix(16, 16));
  CHECK(support::mismatches(product.to_host(), expected, {1e-4}) == "");
  CHECK(native.to_host()[0] == is_native<float16_t, float16_t, float>(gpu));
}
