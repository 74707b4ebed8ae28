// The host evaluates a launch's kernel and each of its arguments once, however C++ arrives at them.
#include <hip/hip_runtime.h>

#include <catch2/catch_test_macros.hpp>
#include <support/test.hpp>
#include <vector>

namespace {

int evaluations = 0;

__host__ __device__ int side() {
#ifdef __HIP_DEVICE_COMPILE__
  return 2;
#else
  return 1;
#endif
}

int next() { return 100 * side() + ++evaluations; }

struct ticket {
  ticket(int offset) : number(offset + next()) {}
  int number;
};

// A copy would free the memory.
struct owner {
  operator int*() const {
    evaluations += memory.to_host().empty() ? 0 : 1;  // It may call the runtime.
    return memory.data();
  }
  support::device_buffer<int> memory{128};
};

template <class, int Value>
constexpr int constant = Value;

__device__ void store(int* out, int value) { out[blockIdx.x * blockDim.x + threadIdx.x] = value; }

__global__ void put(int* out, int value) { store(out, value); }

__global__ void __launch_bounds__(64)
    with_defaults(int* out, int first = constant<int, 3> < 4 ? next() : 0, int2 pair = {5, 6}, int* none = nullptr) {
  store(out, none == nullptr ? first + pair.y : -1);
}

template <class T>
__global__ void deduced(int* out, T value, ticket given, T added = T(side())) {
  store(out, static_cast<int>(value + added) + given.number);
}

template <class T>
__global__ void overloaded(int* out, T value, long /*added*/) {
  store(out, value);
}
template <class T>
__global__ void overloaded(int* out, T /*value*/, ticket given) {
  store(out, given.number);
}

template <int Size, bool IsSmall = false>
__global__ void sized(int* out) {
  store(out, Size + IsSmall);
}

struct table {
  void (*kernel)(int*, int) = put;
};

const table* look_up() {
  static const table only;
  ++evaluations;
  return &only;
}

// Each thread has stored `value`, after this many evaluations.
void check(const owner& out, int value, int count) {
  CHECK(out.memory.to_host() == std::vector<int>(128, value));
  CHECK(evaluations == count);
  evaluations = 0;
}

}  // namespace

TEST_CASE("defaults and conversions run once, as the host") {
  support::device_or_skip();
  const owner out;
  int* const pointer = out.memory.data();
  for (int round = 0; round < 2; ++round) {
    with_defaults<<<2, 64>>>(pointer);
    check(out, 107, 1);
  }
  with_defaults<<<2, 64>>>(out, 1);
  check(out, 7, 1);
  deduced<<<2, 64>>>(pointer, 2.0, 1000);
  check(out, 1104, 1);
  hipLaunchKernelGGL(deduced, 2, 64, 0, nullptr, pointer, 3, 2000, 0);
  check(out, 2104, 1);
  overloaded<<<2, 64>>>(out, 4, 0);
  check(out, 4, 1);
  const struct {
    int narrow : 4;
  } fields{5};
  overloaded<<<2, 64>>>(pointer, fields.narrow, 0);
  check(out, 5, 0);
}

TEST_CASE("the kernel is any expression, which is evaluated once") {
  support::device_or_skip();
  const owner out;
  int* const pointer = out.memory.data();
  look_up()->kernel<<<2, 64>>>(out, 8);
  check(out, 8, 2);
  constexpr int size = 3;
  // clang-format off
  sized<1 << 8><<<2, 64>>>(pointer);
  check(out, 256, 0);
  evaluations < 1 ? sized<size, size < 4><<<2, constant<std::vector<int>, 64> >>>(pointer) : void();
  // clang-format on
  check(out, 4, 0);
}
