// How long the emulator takes for an f16 gemm of random matrices. docs/emulator.md has the command.
//
//   emulator_benchmark [SIZE [OTHER_LIVE_ALLOCATIONS]]
#include <hip/hip_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <mfmafrag/gemm.hpp>
#include <random>

using namespace mfmafrag;

template <class T>
T* allocate(std::size_t count) {
  T* memory = nullptr;
  if (hipMallocManaged(&memory, count * sizeof(T)) != hipSuccess) std::abort();
  return memory;
}

int main(int count, char** arguments) {
  const int size = count > 1 ? std::atoi(arguments[1]) : 1024;
  const std::size_t elements = static_cast<std::size_t>(size) * size;
  auto *a = allocate<float16_t>(elements), *b = allocate<float16_t>(elements);
  auto* d = allocate<float>(elements);
  for (int other = count > 2 ? std::atoi(arguments[2]) : 0; other > 0; --other) allocate<char>(256);
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (std::size_t index = 0; index < elements; ++index) {
    a[index] = static_cast<float16_t>(uniform(random));
    b[index] = static_cast<float16_t>(uniform(random));
  }

  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  const gemm_status status =
      gemm(size, size, size, matrix_view<const float16_t, row_major>(a, size),
           matrix_view<const float16_t, col_major>(b, size), matrix_view<float, row_major>(d, size));
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;

  double checksum = 0;
  for (std::size_t index = 0; index < elements; ++index) checksum += d[index];
  std::printf("%s: %.2f s wall, %.2f s CPU, checksum %a\n", device_target().name, wall.count(), cpu, checksum);
  return status.error == hipSuccess ? 0 : 1;
}
