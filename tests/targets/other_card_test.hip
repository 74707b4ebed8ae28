// The host plans for the code that was built. Here the card has another target: the emulator's is told to call itself
// gfx950, and nvcc builds this for sm_80.
#include <support/test.hpp>

#ifdef MFMAFRAG_EMULATOR
#include <cstring>

namespace {

hipError_t properties_of_gfx950(hipDeviceProp_t* properties, int device) {
  const hipError_t error = hipGetDeviceProperties(properties, device);
  std::strcpy(properties->gcnArchName, "gfx950:sramecc+:xnack-");
  properties->warpSize = 64;
  return error;
}

}  // namespace
#define hipGetDeviceProperties properties_of_gfx950
#endif

#include <mfmafrag/quantized_gemm.hpp>

namespace {

using namespace mfmafrag;

__global__ void describe(int* out) { out[0] = static_cast<int>(current_target().isa); }

/// Larger where there is more LDS, as on the card.
struct tiles_by_lds {
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format /*format*/) {
    return {gpu.lds_bytes() > 128 << 10 ? 64 : 32, 32, 32, 16, 16, 2};
  }
};

template <class T>
using by_rows = matrix_view<T, row_major>;
template <class T>
using by_columns = matrix_view<T, col_major>;

constexpr int m = 40, n = 48, k = 128;

support::device_buffer<bfloat16_t> twos(int count) {
  return support::device_buffer<bfloat16_t>(std::vector<bfloat16_t>(count, bfloat16_t(2.0F)));
}

}  // namespace

TEST_CASE("device_target is the kernels' target") {
  const int wave_size = support::device_or_skip().wave_size;
  const support::device_buffer<int> out(1);
  hipLaunchKernelGGL(describe, dim3(1), dim3(1), 0, nullptr, out.data());
  CHECK(static_cast<int>(device_target().isa) == out.to_host()[0]);
  CHECK(device_target().wave_size == wave_size);
}

TEST_CASE("a dense product takes the tiles of the build") {
  support::device_or_skip();
  const auto a = twos(m * k), b = twos(k * n);
  const support::device_buffer<float> d(m * n);
  support::check(gemm<tiles_by_lds>(m, n, k, by_rows<const bfloat16_t>(a.data(), k),
                                    by_columns<const bfloat16_t>(b.data(), k), by_rows<float>(d.data(), n))
                     .error);
  CHECK(d.to_host() == std::vector<float>(m * n, 4.0F * k));
}

TEST_CASE("a quantised product runs with the tile that it would choose for a large one") {
  support::device_or_skip();
  const auto a = twos(m * k);
  const support::device_buffer<unsigned char> threes(std::vector<unsigned char>(n * k / 2, 0x55)),
      halves(std::vector<unsigned char>(n * k / 32, 126));
  const support::device_buffer<float> d(m * n);
  const by_rows<const bfloat16_t> left(a.data(), k);
  const by_columns<scaled_pointer<float4_e2m1_t>> right({threes.data(), halves.data()}, k);
  gemm_options options;
  options.choice = gemm_choices({4096, 4096, 4096}, left, right)[0];
  options.choice.splits = 1;
  support::check(gemm(m, n, k, left, right, by_rows<float>(d.data(), n), no_epilogue(), nullptr, options).error);
  CHECK(d.to_host() == std::vector<float>(m * n, 3.0F * k));
}
