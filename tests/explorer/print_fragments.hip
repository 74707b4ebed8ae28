// Loads real fragments from a matrix whose elements are numbered from 1, and prints what each thread got, as
// a line of JSON for each type. layouts_test.py holds the explorer to it.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

#include <mfmafrag/mfmafrag.hpp>

namespace {

using namespace mfmafrag;
using namespace mfmafrag::fragment_scheduler;

template <class Fragment>
__global__ void load(const typename Fragment::element_type* matrix, int* held) {
  Fragment frag;
  load_matrix_sync(frag, matrix, Fragment::cols, mem_row_major);
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (int i = 0; i < Fragment::num_elements; ++i) {
    held[thread * Fragment::num_elements + i] = convert_value<int>(frag.x[i]);
  }
}

template <class Fragment>
void print(const char* type, dim3 block) {
  using element = typename Fragment::element_type;
  std::vector<element> matrix(Fragment::rows * Fragment::cols);
  for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = convert_value<element>(static_cast<int>(i) + 1);
  std::vector<int> held(block.x * block.y * Fragment::num_elements);
  hipHostRegister(matrix.data(), matrix.size() * sizeof(element), hipHostRegisterDefault);
  hipHostRegister(held.data(), held.size() * sizeof(int), hipHostRegisterDefault);
  hipLaunchKernelGGL(load<Fragment>, dim3(1), block, 0, nullptr, matrix.data(), held.data());
  hipHostUnregister(matrix.data());
  hipHostUnregister(held.data());
  if (hipGetLastError() != hipSuccess) std::exit(EXIT_FAILURE);

  std::printf(R"({"type": "%s", "held": [)", type);
  for (std::size_t i = 0; i < held.size(); ++i) std::printf("%s%d", i == 0 ? "" : ",", held[i]);
  std::puts("]}");
}

}  // namespace

#define PRINT(block, ...) print<__VA_ARGS__>(#__VA_ARGS__, block)

int main() {
  const dim3 wave(64), team(128, 4);
  PRINT(wave, fragment<matrix_a, 32, 16, 64, float16_t, row_major>);
  PRINT(wave, fragment<matrix_b, 5, 7, 9, signed char>);
  PRINT(wave, fragment<accumulator, 32, 32, 8, float, void, block_32x32>);
  PRINT(wave, fragment<accumulator, 32, 16, 8, float, void, plain_tiles>);
  PRINT(wave, fragment<accumulator, 32, 16, 8, float, void, chained_as_a>);
  PRINT(wave, fragment<matrix_b, 16, 32, 16, float16_t, row_major, chained_as_a_from_bytes>);
  PRINT(team, fragment<matrix_a, 32, 16, 16, float, row_major, coop_col_major_2d<128, 4>>);
  PRINT(team, fragment<matrix_a, 32, 16, 16, float, col_major, coop_row_slice_2d<128, 4>>);
  PRINT(team, fragment<matrix_b, 32, 16, 16, float, row_major, coop_col_slice_2d<128, 4>>);
}
