// Code that hipcc's host pass and device pass read differently, which hipcc and mfmafrag-emulate both compile.
#include <hip/hip_runtime.h>

#include <catch2/catch_test_macros.hpp>
#include <support/test.hpp>
#include <vector>

#ifdef __HIP_DEVICE_COMPILE__
#define SIDE 2
#else
#include <bitset>
#define SIDE 1
#endif

namespace {

__host__ __device__ int by_declaration() {
#if defined(__GFX9__) || defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
  const int side = 2;
#else
  const int side = 1;
#endif
  return side;
}

template <class T>
struct holder {
  T factor;
  [[nodiscard]] __host__ __device__ auto by_macro() const -> T { return SIDE * factor; }
};

#ifndef __HIP_DEVICE_COMPILE__
int only_on_the_host() { return 5; }
#endif

#ifdef __HIP_DEVICE_COMPILE__
constexpr int depth = 16;
__device__ __forceinline__ int defined_twice() { return 2; }
__global__ void only_for_cards(int* out) { *out = defined_twice(); }
#else
constexpr int depth = 8;
inline int defined_twice() { return static_cast<int>(std::bitset<8>(4).count()); }
__global__ void only_for_cards(int* /*out*/) {}
#endif

struct shape {
  static constexpr int size = depth;
  static constexpr int rows = 3;
};

int namesakes(int depth) {
  const int factor = 2, size = depth;
  return factor * size * shape::rows;
}

int lanes_of_wave32() { return 32; }
int lanes_of_wave64() { return 64; }

template <class Function>
__global__ void evaluate(int* out, Function function) {
  out[0] = by_declaration();
  out[1] = holder<int>{10}.by_macro();
  out[2] = function();
  out[3] = SIDE * shape::size;
}

}  // namespace

TEST_CASE("the host and the device each run their own side of a condition") {
  CHECK(by_declaration() == 1);
  CHECK(holder<int>{10}.by_macro() == 10);
  int value = 0;
#ifndef __HIP_DEVICE_COMPILE__
  value = only_on_the_host();
#endif
  CHECK(value == 5);
  CHECK(sizeof("__device__ {") == 13);
  const auto both = [] { return 100 * SIDE; };
  CHECK(both() == 100);

  support::device_or_skip();
  const support::device_buffer<int> out(4);
  evaluate<<<1, 1>>>(out.data(), both);
  CHECK(out.to_host() == std::vector{2, 20, 200, 32});
  evaluate<<<1, 1>>>(out.data(), [] __device__() { return 7 * SIDE; });
  CHECK(out.to_host()[2] == 14);
}

TEST_CASE("a name that the passes define in different places, or that only looks alike, serves both") {
#ifndef __HIP_DEVICE_COMPILE__
  CHECK(defined_twice() == 1);
#endif
  CHECK(namesakes(5) == 30);
  CHECK(lanes_of_wave32() + lanes_of_wave64() == 96);
  const auto lanes = [] {
#ifdef __HIP_DEVICE_COMPILE__
    return lanes_of_wave64();
#else
    return lanes_of_wave32();
#endif
  };
  CHECK(lanes() == 32);

  support::device_or_skip();
  const support::device_buffer<int> out(1);
  only_for_cards<<<1, 1>>>(out.data());
  CHECK(out.to_host()[0] == 2);
}
