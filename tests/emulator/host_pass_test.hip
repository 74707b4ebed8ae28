// Code that hipcc's host pass and device pass read differently, which hipcc and mfmafrag-emulate both compile.
#include <hip/hip_runtime.h>

#include <catch2/catch_test_macros.hpp>
#include <support/test.hpp>
#include <vector>

#ifdef __HIP_DEVICE_COMPILE__
#define SIDE 2
#else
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

template <class Function>
__global__ void evaluate(int* out, Function function) {
  out[0] = by_declaration();
  out[1] = holder<int>{10}.by_macro();
  out[2] = function();
  out[3] = SIDE;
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
  CHECK(out.to_host() == std::vector{2, 20, 200, 2});
  evaluate<<<1, 1>>>(out.data(), [] __device__() { return 7 * SIDE; });
  CHECK(out.to_host()[2] == 14);
}
