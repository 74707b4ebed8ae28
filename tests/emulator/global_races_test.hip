// Races on global memory, which mfmafrag-emulate --strict finds, and the ways of passing data that are none.
#include <hip/hip_cooperative_groups.h>

#include <random>

#include "harness.hpp"

namespace {

int* zeros(std::size_t count) {
  int* memory = nullptr;
  REQUIRE(hipMalloc(&memory, count * sizeof(int)) == hipSuccess);
  REQUIRE(hipMemset(memory, 0, count * sizeof(int)) == hipSuccess);
  return memory;
}

enum action : std::uint8_t { reads, writes, adds };

struct step {
  unsigned block, thread, round;
  action does;
  int index;
};

// Two rounds, with a barrier between.
__global__ void take_steps(int* data, step first, step second) {
  for (unsigned round = 0; round < 2; ++round) {
    for (const step& each : {first, second}) {
      if (each.block != blockIdx.x || each.thread != threadIdx.x || each.round != round) continue;
      if (each.does == writes) data[each.index] = 1;
      if (each.does == adds) atomicAdd(data + each.index, 1);
      if (each.does == reads && data[each.index] < 0) std::abort();
    }
    __syncthreads();
  }
}

bool is_race(const step& a, const step& b) {
  if (a.index != b.index || (a.does == b.does && a.does != writes)) return false;
  if (a.block != b.block) return true;
  if (a.round != b.round || a.thread == b.thread) return false;
  // The lanes of a wave keep step at an atomic, and may all write.
  return a.thread / wave != b.thread / wave || (a.does != b.does && a.does != adds && b.does != adds);
}

enum fence : std::uint8_t { none, of_block, of_device, in_the_atomic };

// The block that finishes last adds up what all have written.
__global__ void sum_in_last_block(int* parts, int* finished, int* sum, fence kind) {
  __shared__ bool is_last;
  parts[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) {
    if (kind == of_block) __threadfence_block();
    if (kind == of_device) __threadfence();
    const int before =
        kind == in_the_atomic ? __atomic_fetch_add(finished, 1, __ATOMIC_ACQ_REL) : atomicAdd(finished, 1);
    is_last = before + 1U == gridDim.x;
  }
  __syncthreads();
  for (unsigned block = 0; is_last && block < gridDim.x; ++block)
    atomicAdd(sum, parts[block * blockDim.x + threadIdx.x]);
}

__global__ void count_under_lock(int* lock, int* count) {
  if (threadIdx.x % warpSize != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  ++*count;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void count_by_exchange(int* count) {
  for (int seen = *count, expected = -1; seen != expected;) expected = seen, seen = atomicCAS(count, seen, seen + 1);
}

__global__ void hand_over(volatile int* flag, int* data, bool fences) {
  if (threadIdx.x == blockDim.x - 1) {
    data[0] = 7;
    if (fences) __threadfence_block();
    *flag = 1;
  } else if (threadIdx.x == 0) {
    while (*flag == 0) {
    }
    data[1] = data[0];
  }
}

__device__ int of_each_block[3];

__global__ void rotate(int* out, bool waits) {
  of_each_block[blockIdx.x] = static_cast<int>(blockIdx.x);
  if (waits) cooperative_groups::this_grid().sync();
  out[blockIdx.x] = of_each_block[(blockIdx.x + 1) % 3];
}

}  // namespace

TEST_CASE("two accesses race just if one writes and nothing orders them") {
  std::mt19937 random(11);
  const auto below = [&](unsigned count) { return static_cast<unsigned>(random() % count); };
  int* data = zeros(2);
  int races = 0;
  for (int trial = 0; trial < 40; ++trial) {
    step steps[2];
    for (step& each : steps)
      each = {below(5) / 4, below(2) * wave + below(2), below(5) / 4, static_cast<action>(below(3)),
              static_cast<int>(below(8) / 7)};
    const auto launch = [&] { hipLaunchKernelGGL(take_steps, 2, wave + 2, 0, nullptr, data, steps[0], steps[1]); };
    INFO("trial " << trial);
    if (!is_race(steps[0], steps[1])) {
      launch();
    } else {
      CHECK_THAT(failure_of(launch), says("race on global memory") && says("global_races_test.hip:"));
      ++races;
    }
  }
  CHECK((races > 5 && races < 35));
}

TEST_CASE("a fence and an atomic hand data to another block, if the fence reaches that far") {
  for (const fence kind : {none, of_block, of_device, in_the_atomic}) {
    int *parts = zeros(384), *counts = zeros(2);
    const auto launch = [&] {
      hipLaunchKernelGGL(sum_in_last_block, 3, 128, 0, nullptr, parts, counts, counts + 1, kind);
    };
    if (kind < of_device) {
      CHECK_THAT(failure_of(launch), says("with no __threadfence and atomic between"));
    } else {
      launch();
      CHECK(counts[1] == 384);
    }
  }
}

TEST_CASE("a lock, a loop of comparing exchanges and a volatile flag are no races") {
  int* data = zeros(6);
  hipLaunchKernelGGL(count_under_lock, 3, 2 * wave, 0, nullptr, data, data + 1);
  hipLaunchKernelGGL(count_by_exchange, 2, 3, 0, nullptr, data + 2);
  hipLaunchKernelGGL(hand_over, 1, 2 * wave, 0, nullptr, data + 3, data + 4, true);
  CHECK((data[1] == 6 && data[2] == 6 && data[5] == 7));
  data[3] = 0;
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(hand_over, 1, 2 * wave, 0, nullptr, data + 3, data + 4, false); }),
             says("reads byte 16 of a block of 24"));
}

TEST_CASE("a grid's barrier orders its blocks, in a variable too, and races can be allowed") {
  int* out = zeros(3);
  bool waits = true;
  void* arguments[] = {static_cast<void*>(&out), &waits};
  REQUIRE(hipLaunchCooperativeKernel(rotate, 3, 1, arguments, 0, nullptr) == hipSuccess);
  CHECK((out[0] == 1 && out[2] == 0));
  for (const bool allows : {false, true}) {
    const outcome result = outcome_of([&] {
      settings.allows_races = allows;
      hipLaunchKernelGGL(rotate, 3, 1, 0, nullptr, out, false);
    });
    CHECK(result.failed == !allows);
  }
}
