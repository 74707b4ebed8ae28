// Copies matrices into real shared tiles, and prints the row and the column of the element at each place in LDS, as
// a line of JSON for each type. layouts_test.py holds the explorer to it.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include <mfmafrag/mfmafrag.hpp>

namespace {

using namespace mfmafrag;
using namespace mfmafrag::fragment_scheduler;

constexpr unsigned threads = 64;

/// Fills `matrix` with each element's row or column, and gives back the tile's storage as integers.
template <class Tile>
__global__ void copy(typename Tile::element_type* matrix, bool of_rows, int* stored) {
  using element = typename Tile::element_type;
  constexpr bool by_rows = std::is_same_v<typename Tile::layout_type, row_major>;
  constexpr unsigned length = by_rows ? Tile::cols : Tile::rows, size = Tile::rows * Tile::cols;
  for (unsigned i = threadIdx.x; i < size; i += threads) {
    matrix[i] = convert_value<element>(of_rows == by_rows ? i / length : i % length);
  }
  synchronize_workgroup();
  __shared__ Tile tile;
  finish_copies(start_copy<threads>(tile, matrix, length));
  wait_for_copies();
  for (unsigned i = threadIdx.x; i < size; i += threads) {
    stored[i] = convert_value<int>(reinterpret_cast<const element*>(tile.storage)[i]);
  }
}

void require(hipError_t error) {
  if (error != hipSuccess) std::exit(EXIT_FAILURE);
}

template <class Tile>
void print(const char* type) {
  std::vector<int> numbers(Tile::rows * Tile::cols);
  typename Tile::element_type* matrix = nullptr;
  int* stored = nullptr;
  require(hipMalloc(&matrix, sizeof(Tile)));
  require(hipMalloc(&stored, numbers.size() * sizeof(int)));
  std::printf(R"({"target": "%s", "type": "%s", "bytes": %zu)", device_target().name, type, sizeof *matrix);
  for (const bool of_rows : {true, false}) {
    hipLaunchKernelGGL(copy<Tile>, dim3(1), dim3(threads), 0, nullptr, matrix, of_rows, stored);
    require(hipMemcpy(numbers.data(), stored, numbers.size() * sizeof(int), hipMemcpyDeviceToHost));
    std::printf(R"(, "%s": [)", of_rows ? "rows" : "cols");
    for (std::size_t i = 0; i < numbers.size(); ++i) std::printf("%s%d", i == 0 ? "" : ",", numbers[i]);
    std::printf("]");
  }
  std::puts("}");
  require(hipFree(matrix));
  require(hipFree(stored));
}

}  // namespace

#define PRINT(...) print<__VA_ARGS__>(#__VA_ARGS__)

int main() {
  PRINT(shared_tile<fragment<matrix_a, 32, 32, 32, float16_t, row_major>, 64, 96>);
  PRINT(shared_tile<fragment<matrix_b, 32, 32, 32, float16_t, row_major>, 64, 128>);
  PRINT(shared_tile<fragment<matrix_a, 32, 32, 32, float16_t, col_major, plain_tiles>, 64, 64>);
  PRINT(shared_tile<fragment<matrix_a, 64, 16, 32, signed char, col_major>, 128, 64>);
}
