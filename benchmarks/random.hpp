// Random operands, made on the device.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

namespace benchmark {

/// SplitMix64 of an item's number.
__device__ inline std::uint64_t random_bits(std::uint64_t seed, std::size_t item) {
  std::uint64_t x = ((seed << 40) + item) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  return (x ^ (x >> 27)) * 0x94d049bb133111eb;
}

/// Uniform in [-1, 1).
__device__ inline float random_value(std::uint64_t seed, std::size_t item) {
  return static_cast<float>(random_bits(seed, item) >> 40) * 0x1p-23F - 1;
}

constexpr int block_size = 256;

/// Launches a thread for each of `count` items.
template <typename Kernel, typename... Arguments>
void for_each_item(Kernel kernel, std::size_t count, Arguments... arguments) {
  hipLaunchKernelGGL(kernel, dim3((count + block_size - 1) / block_size), dim3(block_size), 0, nullptr, count,
                     arguments...);
}

__device__ inline std::size_t item() { return std::size_t{blockIdx.x} * block_size + threadIdx.x; }

}  // namespace benchmark
