// Transposes a matrix through LDS, so that reads and writes of global memory both run along rows.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <array>
#include <support/device_matrix.hpp>

constexpr int tile = 32;

template <int Padding>
__global__ void transpose(int size, const float* in, float* out) {
  __shared__ float lds[tile][tile + Padding];
  const int x = threadIdx.x, top = blockIdx.y * tile, left = blockIdx.x * tile;
  for (int y = threadIdx.y; y < tile; y += blockDim.y) lds[y][x] = in[(top + y) * size + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < tile; y += blockDim.y) out[(left + y) * size + top + x] = lds[x][y];
}

// How many turns 32 lanes take to read down a column.
int turns(int pitch) {
  std::array<int, 32> lanes_in_bank = {};
  for (int lane = 0; lane < 32; ++lane) ++lanes_in_bank[lane * pitch % 32];
  return *std::max_element(lanes_in_bank.begin(), lanes_in_bank.end());
}

template <int Padding>
int run() {
  constexpr int size = 2 * tile;
  const support::matrix values = support::random_matrix<float>(size, size, 1);
  const support::device_matrix<float> in(values), out(size, size);
  hipLaunchKernelGGL(transpose<Padding>, dim3(2, 2), dim3(tile, 8), 0, nullptr, size, in.data(), out.data());
  std::printf("Padding %d: turns to read a column: %d\n", Padding, turns(tile + Padding));
  return support::verify(out.to_host(), support::transposed(values));
}

int main() {
  support::device_or_exit();
  return run<0>() | run<1>();
}
