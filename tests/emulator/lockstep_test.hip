// Lanes and waves that pass data through volatile memory, built with mfmafrag-emulate.
#include <numeric>
#include <random>

#include "harness.hpp"

namespace {

// Each lane adds another's element to its own, if it takes part.
struct step {
  unsigned long long lanes;
  int distance;
};

__device__ int after_steps(volatile int* values, int lane, const std::vector<step>& steps) {
  values[lane] = lane;
  for (const step& each : steps) {
    if ((each.lanes >> lane & 1) != 0) values[lane] += values[(lane + each.distance) % wave];
  }
  return values[wave - 1 - lane];
}

}  // namespace

TEST_CASE("the lanes of a wave pass data through volatile LDS and global memory as lanes in step do") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 4; ++trial) {
    std::vector<step> steps(6);
    std::vector<int> expected(wave), global(wave);
    std::iota(expected.begin(), expected.end(), 0);
    for (step& each : steps) {
      each = {random(), static_cast<int>(random() % wave)};
      const std::vector<int> before = expected;
      for (int lane = 0; lane < wave; ++lane) {
        if ((each.lanes >> lane & 1) != 0) expected[lane] += before[(lane + each.distance) % wave];
      }
    }
    static __shared__ int shared[64];
    CHECK_LANES(after_steps(shared, lane, steps), expected[wave - 1 - lane]);
    CHECK_LANES(after_steps(global.data(), lane, steps), expected[wave - 1 - lane]);
  }
}

TEST_CASE("atomics and plain accesses to LDS keep their places among the volatile ones") {
  const auto counts = on_device([](int lane) {
    __shared__ int count;
    if (lane == wave - 1) *static_cast<volatile int*>(&count) = 100;
    atomicAdd(&count, 1);
    return count;
  });
  CHECK(counts == std::vector<double>(wave, 100 + wave));
}

TEST_CASE("waves wait for one another through a volatile flag, last to first") {
  const auto order = on_device(
      [](int thread) {
        __shared__ volatile int turn, next;
        if (thread == 0) turn = 2, next = 10;
        __syncthreads();
        while (turn != thread / wave) {
        }
        const int mine = next;
        if (thread % wave == 0) next = mine + 1, turn = turn - 1;
        return mine;
      },
      3 * wave);
  CHECK(order == for_each_lane([](int thread) { return 12 - thread / wave; }, 3 * wave));
}

TEST_CASE("a wait for what nobody writes stops") {
  const std::string message = failure_of([] {
    settings.patience = 0.2;
    run([](int /*lane*/) {
      static volatile int never;
      while (never == 0) __syncthreads();
    });
  });
  CHECK_THAT(message, says("seems to wait for ever"));
}

TEST_CASE("a wait that allows for other loads is not silently short of a copy") {
  const auto copied_after = [](int outstanding) {
    return [=](int lane) {
      static const int source = 7;
      __shared__ int copies[64];
      __builtin_amdgcn_global_load_lds(&source, copies, 4, 0, 0);
      __builtin_amdgcn_s_waitcnt(0x0f70 | outstanding);
      return copies[lane];
    };
  };
  CHECK(on_device(copied_after(0)) == std::vector<double>(wave, 7));
  CHECK_THAT(stop_of(copied_after(1)), says("vmcnt counts only such copies"));
}
