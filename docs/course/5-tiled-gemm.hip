// D = A B. A block computes 64x64 of D, and each of its four waves a quarter. A and D are row-major and B is
// column-major; M and N are multiples of the tile.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/stream.hpp>
#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int side = 64, wave_side = 32, depth = 32;
using a_part = fragment<matrix_a, wave_side, wave_side, depth, float16_t, row_major>;
using b_part = fragment<matrix_b, wave_side, wave_side, depth, float16_t, col_major>;
using plan = plan_for_waves<4, depth, /*Stages=*/2>;
using stages = stage_stream<plan, shared_tile<a_part, side, depth>, shared_tile<b_part, depth, side>>;

__global__ void __launch_bounds__(plan::threads) gemm(int n, int k, const float16_t* a, const float16_t* b, float* d) {
  const int top = blockIdx.x / (n / side) * side, left = blockIdx.x % (n / side) * side;
  const int down = this_wave::index() / 2, across = this_wave::index() % 2;

  const auto job = stream_job(k, rows_of(matrix_view<const float16_t, row_major>(a + top * k, k), side),
                              columns_of(matrix_view<const float16_t, col_major>(b + left * k, k), side));
  fragment<accumulator, wave_side, wave_side, depth, float, row_major> sum = {};
  kernel_storage<stages>().run(job, [&](auto /*step*/, const auto& a_tile, const auto& b_tile) {
    a_part wave_a;
    b_part wave_b;
    load_matrix_sync(wave_a, a_tile, down, 0);
    load_matrix_sync(wave_b, b_tile, 0, across);
    mma_sync(sum, wave_a, wave_b, sum);
  });
  store_matrix_sync(d + (top + down * wave_side) * n + left + across * wave_side, sum, n);
}

int main() {
  constexpr int m = 128, n = 192, k = 104;
  support::device_or_exit();
  const support::matrix a = support::random_matrix<float16_t>(m, k, 1);
  const support::matrix b = support::random_matrix<float16_t>(k, n, 2);
  const support::device_matrix<float16_t> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<float> d(m, n);
  const launch_shape shape = {m / side * (n / side), plan::threads_on(device_target()), sizeof(stages)};
  support::check(launch_kernel(gemm, shape, nullptr, n, k, device_a.data(), device_b.data(), d.data()));
  return support::verify(d.to_host(), support::reference_gemm(a, b, {m, n}), {1e-3});
}
