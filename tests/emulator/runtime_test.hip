// Launches, memory, barriers and the host's calls.
#include <hip/hip_ext.h>

#include <algorithm>
#include <thread>

#include "harness.hpp"

namespace {

__global__ void __launch_bounds__(30) number_threads(int* numbers) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  numbers[block * 30 + thread] = static_cast<int>(block * 100 + __lane_id());
}

template <class T, int Factor>
__global__ void scale(T* value, T addend) {
  *value = *value * Factor + addend;
}

template <class T>
__global__ void assign(T* destination, T value) {
  *destination = value;
}

__global__ void barriers_in_both_branches() {
  if (blockIdx.y == 1 && threadIdx.x == warpSize + 5U) {
    __syncthreads();
  } else {
    __syncthreads();
  }
}

__constant__ int table[2];

}  // namespace

TEST_CASE("every thread of a three-dimensional launch runs once, with x fastest") {
  std::vector<int> numbers(24 * 30, -1);
  hipLaunchKernelGGL(number_threads, dim3(2, 3, 4), dim3(5, 3, 2), 0, nullptr, numbers.data());
  std::vector<int> expected(numbers.size());
  for (int index = 0; index < 24 * 30; ++index) expected[index] = index / 30 * 100 + index % 30;
  CHECK(numbers == expected);
}

TEST_CASE("kernels may be templates, and arguments are evaluated once") {
  int value = 1;
  int evaluations = 0;
  hipLaunchKernelGGL(assign, 2, 64, 0, nullptr, &value, ++evaluations + 4);
  CHECK(evaluations == 1);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(scale<int, 2>), 1, 1, 0, nullptr, &value, 1);
  hipLaunchKernelGGL((scale<int, 3>), 1, 1, 0, nullptr, &value, 0);
  CHECK(value == 33);
}

TEST_CASE("the host evaluates the kernel's expression and converts the arguments, once") {
  static int conversions, copies, ends;
  struct counted {
    int value = 3;
    counted() = default;
    counted(const counted& other) : value(other.value) { ++copies; }
    counted& operator=(const counted&) = delete;
    ~counted() { ++ends; }
    operator int*() { return ++conversions, &value; }
  };
  counted kept;
  int index = 0;
  void (*const kernels[])(int*, int) = {assign<int>, scale<int, 2>};
  hipLaunchKernelGGL(kernels[index++], 2, 64, 0, nullptr, kept, 9);
  CHECK((kept.value == 9 && index == 1 && conversions == 1 && copies == 0 && ends == 0));

  void (*const by_value)(int*, counted) = [](int* sum, counted own) { atomicAdd(sum, own.value++); };
  int sum = 0;
  hipLaunchKernelGGL(by_value, 2, 64, 0, nullptr, &sum, kept);
  CHECK((sum == 128 * 9 && copies == 1 && ends == 1));
}

TEST_CASE("a wave waits for a later one through an atomic, and a wait that cannot end stops") {
  int flag = 0, seen = 0;
  const auto sums = on_device(
      [&](int thread) {
        // The first wave's other lanes have yet to take their sums when it gives way.
        const float sum = __builtin_amdgcn_mfma_f32_16x16x4f32(thread < wave ? 1 : 2, 1, vec<float, 4>{}, 0, 0, 0)[0];
        if (thread == wave) atomicExch(&flag, 5);
        while (thread == 0 && seen == 0) seen = atomicAdd(&flag, 0);
        return sum;
      },
      2 * wave);
  CHECK((seen == 5 && sums == for_each_lane([](int thread) { return thread < wave ? 4 : 8; }, 2 * wave)));
  const auto stop_of_blocks = [](void (*kernel)()) {
    return failure_of([&] {
      settings.patience = 0.2;
      settings.threads = 1;
      hipLaunchKernelGGL(kernel, 2, 1, 0, nullptr);
    });
  };
  static int later;
  CHECK_THAT(stop_of_blocks([] {
               atomicAdd(&later, 1);
               while (atomicAdd(&later, 0) < 2) __syncthreads();
             }),
             says("block (0, 0, 0), ") && says("seems to wait for ever"));
  CHECK_THAT(stop_of_blocks([] {
               while (*static_cast<__volatile__ int*>(&later) == 0) {
               }
             }),
             says("seems to wait for ever"));
}

TEST_CASE("hipExtLaunchKernelGGL records its events") {
  hipEvent_t start = nullptr;
  hipEvent_t end = nullptr;
  REQUIRE(hipEventCreate(&start) == hipSuccess);
  REQUIRE(hipEventCreate(&end) == hipSuccess);
  float milliseconds = -1;
  CHECK(hipEventElapsedTime(&milliseconds, start, end) == hipErrorInvalidHandle);
  double value = 2;
  hipExtLaunchKernelGGL(scale<double, 4>, 1, 1, 0, nullptr, start, end, 0, &value, 1);
  CHECK(value == 9);
  CHECK(hipEventElapsedTime(&milliseconds, start, end) == hipSuccess);
  CHECK(milliseconds >= 0);
  CHECK(hipEventDestroy(start) == hipSuccess);
  CHECK(hipEventDestroy(end) == hipSuccess);
}

TEST_CASE("an impossible launch runs nothing and leaves an error") {
  int value = 0;
  for (const dim3 block : {dim3(0), dim3(1025), dim3(65536, 65536, 1)}) {
    hipLaunchKernelGGL(assign, 1, block, 0, nullptr, &value, 1);
    CHECK(hipGetLastError() == hipErrorInvalidConfiguration);
  }
  for (const dim3 grid : {dim3(1U << 31), dim3(1U << 26), dim3(1, 65537), dim3(1, 1, 65537)}) {
    hipLaunchKernelGGL(assign, grid, 64, 0, nullptr, &value, 1);
    CHECK(hipGetLastError() == hipErrorInvalidConfiguration);
  }
  CHECK(hipGetLastError() == hipSuccess);
  CHECK(value == 0);
}

TEST_CASE("the device describes the target") {
  hipDeviceProp_t properties;
  REQUIRE(hipGetDeviceProperties(&properties, 0) == hipSuccess);
  CHECK(std::string(properties.gcnArchName) == "gfx942");
  CHECK(properties.warpSize == 64);
  CHECK(properties.multiProcessorCount == 304);
  CHECK(properties.sharedMemPerBlock == 65536);
  CHECK(properties.major * 10 + properties.minor == 94);
  CHECK(hipSetDevice(1) == hipErrorInvalidDevice);
  CHECK(std::string(hipGetErrorName(hipGetLastError())) == "hipErrorInvalidDevice");
}

TEST_CASE("device memory starts as NaN, and the host's calls respect its bounds") {
  float* memory = nullptr;
  REQUIRE(hipMalloc(&memory, 4 * sizeof(float)) == hipSuccess);
  float copy[5] = {};
  CHECK(hipMemset(memory + 1, 0, sizeof(float)) == hipSuccess);
  CHECK(hipMemcpy(copy, memory, 4 * sizeof(float), hipMemcpyDeviceToHost) == hipSuccess);
  CHECK((std::isnan(copy[0]) && copy[1] == 0 && std::isnan(copy[3])));
  CHECK(hipMemcpy(memory + 1, copy, 4 * sizeof(float), hipMemcpyHostToDevice) == hipErrorInvalidValue);
  CHECK(hipMemset(memory, 0, 17) == hipErrorInvalidValue);
  CHECK(hipFree(memory + 1) == hipErrorInvalidValue);
  CHECK(hipFree(memory) == hipSuccess);
  CHECK(hipMalloc(&memory, ~std::size_t{0}) == hipErrorOutOfMemory);
  CHECK(hipGetLastError() == hipErrorOutOfMemory);
}

TEST_CASE("symbols are copied to and from") {
  const int values[] = {3, 4};
  REQUIRE(hipMemcpyToSymbol(HIP_SYMBOL(table), values, sizeof(values)) == hipSuccess);
  CHECK_LANES(table[lane % 2], 3 + lane % 2);
  int second = 0;
  CHECK(hipMemcpyFromSymbol(&second, table, sizeof(int), sizeof(int)) == hipSuccess);
  CHECK(second == 4);
  CHECK(hipMemcpyToSymbol(table, values, sizeof(values), 1) == hipErrorInvalidValue);
  CHECK(hipGetLastError() == hipErrorInvalidValue);
}

TEST_CASE("a symbol may be given by its address, and must be one") {
  const void* const address = table;
  int value = 9;
  REQUIRE(hipMemcpyToSymbol(address, &value, sizeof(int), sizeof(int)) == hipSuccess);
  CHECK_LANES(table[1], 9);
  int local = 0;
  CHECK((hipMemcpyFromSymbol(&local, address, sizeof(int), sizeof(int)) == hipSuccess && local == 9));
  CHECK(hipMemcpyToSymbol(local, &value, sizeof(int)) == hipErrorInvalidSymbol);
  CHECK(hipGetLastError() == hipErrorInvalidSymbol);
}

TEST_CASE("address spaces are told apart") {
  int* global = nullptr;
  REQUIRE(hipMalloc(&global, sizeof(int)) == hipSuccess);
  static __shared__ int shared;
  CHECK_LANES(__builtin_amdgcn_is_shared(&shared) + 2 * __builtin_amdgcn_is_shared(global), 1);
  CHECK_LANES(__builtin_amdgcn_is_shared(table), 0);
  CHECK_LANES(__builtin_amdgcn_is_private(&lane) + 2 * __builtin_amdgcn_is_private(global), 1);
  CHECK(hipFree(global) == hipSuccess);
}

TEST_CASE("a barrier orders waves, and its absence shows") {
  for (const bool barrier : {true, false}) {
    const auto reversed = on_device(
        [&](int thread) {
          __shared__ int values[1024];
          values[thread] = barrier ? thread : -thread;
          if (barrier) __syncthreads();
          return barrier ? values[1023 - thread] : -values[1023 - thread];
        },
        1024);
    CHECK((reversed == for_each_lane([](int thread) { return 1023 - thread; }, 1024)) == barrier);
  }
}

TEST_CASE("lanes and waves that have returned leave barriers") {
  int arrived = 0;
  const auto seen = on_device(
      [&](int thread) {
        if (thread < wave || thread >= 2 * wave + 3) return -1;
        atomicAdd(&arrived, 1);
        __syncthreads();
        return arrived;
      },
      4 * wave);
  CHECK(seen[wave] == wave + 3);
}

TEST_CASE("atomics return the old value, and integers wrap") {
  int sum = INT32_MAX;
  float greatest = 0;
  unsigned ticket = 0;
  int owner = -1;
  int winners = 0;
  run([&](int lane) {
    atomicAdd(&sum, 1);
    atomicMax(&greatest, lane % 50);
    atomicInc(&ticket, 9);
    if (atomicCAS(&owner, -1, lane) == -1) ++winners;
  });
  CHECK((sum == INT32_MIN + 63 && greatest == 49 && ticket == 4 && winners == 1));
}

TEST_CASE("host threads may launch at the same time") {
  int count = 0;
  const auto launches = [&] {
    for (int repeat = 0; repeat < 20; ++repeat) run([&](int) { atomicAdd(&count, __shfl_xor_sync(~0ULL, 1, 1)); });
  };
  std::thread other(launches);
  launches();
  other.join();
  CHECK(count == 40 * wave);
}

TEST_CASE("a stop names the kernel, the block, the wave and the lane") {
  const std::string message =
      failure_of([] { hipLaunchKernelGGL(barriers_in_both_branches, dim3(1, 2), 2 * wave, 0, nullptr); });
  CHECK_THAT(message, says("kernel barriers_in_both_branches, block (0, 1, 0), wave 1, lane 0: a barrier at") &&
                          says("cannot complete in a divergent wave"));
  CHECK_THAT(stop_of([](int lane) {
               if (lane == 9) MFMAFRAG_ON_FAILED_CHECK("100% wrong");
             }),
             says("wave 0, lane 9: 100% wrong"));
}

TEST_CASE("misuse of the runtime stops the program") {
  int value = 0;
  CHECK_THAT(
      failure_of([&] { hipExtLaunchKernelGGL(scale<int, 2>, 1, 1, 65537, nullptr, nullptr, nullptr, 0, &value, 0); }),
      says("kernel scale<int, 2> asks for 65537 bytes of LDS, and the target has 65536"));
  CHECK_THAT(failure_of([] { __syncthreads(); }), says("outside a kernel"));
}

TEST_CASE("blocks run on several threads, and their atomics and output come in the order of one") {
  static float sum;
  static int order[40], next;
  const auto kernel = [] {
    // Later blocks arrive first.
    if (threadIdx.x == 0) usleep((40 - blockIdx.x) % 4 * 300);
    if (threadIdx.x == 0) printf("%u ", blockIdx.x);
    atomicAdd(&sum, 1.0F / static_cast<float>(blockIdx.x * 7 % 11 + threadIdx.x + 1));
    if (threadIdx.x == 0) order[atomicAdd(&next, 1)] = static_cast<int>(blockIdx.x);
  };
  const auto output_with = [&](int threads) {
    return outcome_of(
               [&] {
                 settings.threads = threads;
                 hipLaunchKernelGGL(kernel, 40, 64, 0, nullptr);
                 printf("%a %d", sum, std::is_sorted(order, order + 40) ? 1 : 0);
               },
               STDOUT_FILENO)
        .message;
  };
  const std::string alone = output_with(1);
  CHECK_THAT(alone, Catch::Matchers::StartsWith("0 1 2 3 4 ") && Catch::Matchers::EndsWith(" 1"));
  CHECK(output_with(4) == alone);
}

TEST_CASE("blocks that run at once have LDS of their own") {
  settings.threads = 3;
  static int started, seen[3];
  const auto kernel = [] {
    __shared__ int mine;
    mine = static_cast<int>(blockIdx.x);
    __atomic_add_fetch(&started, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&started, __ATOMIC_SEQ_CST) < 3) usleep(100);
    seen[blockIdx.x] = *static_cast<__volatile__ int*>(&mine);
  };
  hipLaunchKernelGGL(kernel, 3, 1, 0, nullptr);
  CHECK((seen[0] == 0 && seen[1] == 1 && seen[2] == 2));
}
