// HIP's own barriers at the head of a loop, where they have only the last trip's stores to wait for.
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

enum class barrier { plain, qualified, all, any, count };

template <barrier Kind, bool ThroughLds>
__global__ void pass_tiles(float* global, int count) {
  __shared__ float shared[2 * 256];
  float* const tiles = ThroughLds ? shared : global;
  const unsigned wave = threadIdx.x / current_target().wave_size;
  fragment<accumulator, 16, 16, 16, float, row_major> tile = {};
  MFMAFRAG_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    int votes = 1;
    if constexpr (Kind == barrier::plain) __syncthreads();
    if constexpr (Kind == barrier::qualified) ::__syncthreads();
    if constexpr (Kind == barrier::all) votes = __syncthreads_and(i % 3);
    if constexpr (Kind == barrier::any) votes = __syncthreads_or(i % 3);
    if constexpr (Kind == barrier::count) votes = __syncthreads_count(i % 3);
    load_matrix_sync(tile, tiles + (wave + i) % 2 * 256, 16);
    store_matrix_sync(tiles + (wave + i) % 2 * 256, tile + votes, 16);
  }
  store_matrix_sync(global, tile, 16);
}

template __global__ void pass_tiles<barrier::plain, true>(float*, int);
template __global__ void pass_tiles<barrier::qualified, false>(float*, int);
template __global__ void pass_tiles<barrier::all, false>(float*, int);
template __global__ void pass_tiles<barrier::any, false>(float*, int);
template __global__ void pass_tiles<barrier::count, false>(float*, int);
