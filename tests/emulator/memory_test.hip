// Overruns, too much LDS, memory that is not the device's, launch bounds, and a lane's stack.
#include <mfmafrag/mfmafrag.hpp>

#include "harness.hpp"

using namespace mfmafrag;

namespace {

using sums = fragment<accumulator, 16, 16, 16, float, row_major>;

const bool checks_pointers = !(settings.allows_host_memory = false);

template <class T>
__global__ void assign(T* destination, T value) {
  *destination = value;
}

__global__ void load_view(matrix_view<const float, row_major> view) {
  sums loaded;
  load_matrix_sync(loaded, view);
}

// Two arrays of whole pages, which would otherwise lie back to back.
template <int Count>
__global__ void store_fragment_at(int first) {
  __shared__ float one[Count], other[Count];
  store_matrix_sync(other, sums{}, 16);
  store_matrix_sync(&one[0] + first, sums{}, 16);
}

template <int Count>
__global__ void store_at(int index) {
  __shared__ int values[Count];
  int* __volatile__ pointer = values;
  pointer[index] = 1;
}

__global__ void read_and_write_dynamic(int index, float* seen) {
  HIP_DYNAMIC_SHARED(float, lds)
  seen[blockIdx.x] = lds[index];
  lds[index] = 7;
}

__global__ void __launch_bounds__(96) bounded(int* flag) { *flag = 1; }

template <int Threads>
__global__ void __launch_bounds__(2 * Threads, 2) bounded_template(int* flag) {
  *flag = 1;
}

template <std::size_t Bytes>
__global__ void large_frame(int index) {
  __volatile__ char frame[Bytes];
  frame[index] = 1;
  frame[index + 1] = frame[index];
}

template <class T>
T* on_the_device(std::size_t count) {
  T* memory = nullptr;
  REQUIRE(hipMalloc(&memory, count * sizeof(T)) == hipSuccess);
  return memory;
}

#define OUTCOME(kernel, threads, bytes, ...) \
  outcome_of([&] { hipLaunchKernelGGL(kernel, 1, threads, bytes, nullptr, __VA_ARGS__); })

}  // namespace

TEST_CASE("the library's overrun of LDS stops at the access") {
  CHECK_FALSE(OUTCOME(store_fragment_at<2048>, wave, 0, 2048 - 256).failed);
  CHECK_THAT(OUTCOME(store_fragment_at<2048>, wave, 0, 2048 - 255).message,
             says("overrun of LDS: writes 4 bytes from byte 8192 of `one`, which has 8192"));
  CHECK_THAT(OUTCOME(store_fragment_at<2048>, wave, 0, -1).message, says("from byte -4 of `one`"));
}

TEST_CASE("a plain write past either kind of LDS is caught, in a template too") {
#ifdef MFMAFRAG_EMULATOR_ASAN
  const std::string expected = "AddressSanitizer: use-after-poison";
#else
  const std::string expected = "wrote past the end of";
#endif
  CHECK_FALSE(OUTCOME(store_at<64>, 1, 0, 63).failed);
  CHECK_THAT(OUTCOME(store_at<64>, 1, 0, 64).message, says(expected));
  CHECK_THAT(OUTCOME(store_at<4096>, 1, 0, 4100).message, says(expected));
  auto* seen = on_the_device<float>(1);
  CHECK_FALSE(OUTCOME(read_and_write_dynamic, 1, 16, 3, seen).failed);
  CHECK_THAT(OUTCOME(read_and_write_dynamic, 1, 12, 3, seen).message, says(expected));
}

TEST_CASE("LDS holds NaN at the start of each block") {
  auto* seen = on_the_device<float>(5);
  hipLaunchKernelGGL(read_and_write_dynamic, 5, 1, 16, nullptr, 3, seen);
  for (int block = 0; block < 5; ++block) CHECK(std::isnan(seen[block]));
}

TEST_CASE("static and dynamic LDS together must fit the target") {
  CHECK_FALSE(OUTCOME(store_fragment_at<8192>, wave, 0, 0).failed);
  CHECK_THAT(OUTCOME(store_fragment_at<8192>, wave, 4, 0).message,
             says("needs 65540 bytes of LDS, and the target has 65536") && says("`other` takes 32768"));
  CHECK_THAT(OUTCOME(store_at<16385>, 1, 0, 0).message, says("`values` takes 65540"));
}

TEST_CASE("a kernel is given neither the host's memory nor freed memory") {
  std::vector<float> host(256);
  float* freed = on_the_device<float>(256);
  REQUIRE(hipFree(freed) == hipSuccess);
  float* fresh = on_the_device<float>(256);
  float local = 0;
  for (float* pointer : {host.data(), freed, &local}) {
    CHECK_THAT(OUTCOME(assign, 1, 0, pointer, 1.0F).message, says("argument 1 of kernel assign is no device memory"));
    CHECK_THAT(OUTCOME(load_view, wave, 0, matrix_view<const float, row_major>(pointer, 16)).message,
               says("that are no device memory"));
  }
  CHECK(OUTCOME(load_view, wave, 0, matrix_view<const float, row_major>(fresh, 16)).message.empty());

  REQUIRE(hipHostRegister(host.data(), 256 * sizeof(float), hipHostRegisterDefault) == hipSuccess);
  hipLaunchKernelGGL(assign, 1, 1, 0, nullptr, &host[255], 3.0F);
  CHECK(host[255] == 3);
  CHECK(hipFree(host.data()) == hipErrorInvalidValue);
  CHECK(hipHostUnregister(host.data()) == hipSuccess);
  CHECK(hipHostUnregister(host.data()) == hipErrorHostMemoryNotRegistered);
  CHECK(hipGetLastError() == hipErrorHostMemoryNotRegistered);
}

TEST_CASE("a block beyond the kernel's launch bounds is an error, and does not run") {
#if defined(__clang__) || !defined(__x86_64__)
  SKIP("only mfmafrag-emulate shows this compiler's bounds");
#endif
  int* flag = on_the_device<int>(1);
  for (const int threads : {97, 96}) {
    const hipError_t expected = threads > 96 ? hipErrorLaunchFailure : hipSuccess;
    *flag = 0;
    hipLaunchKernelGGL(bounded, 1, threads, 0, nullptr, flag);
    CHECK(hipGetLastError() == expected);
    hipLaunchKernelGGL(bounded_template<48>, 1, dim3(1, threads), 0, nullptr, flag);
    CHECK(hipGetLastError() == expected);
    CHECK(*flag == (threads > 96 ? 0 : 1));
  }
}

TEST_CASE("a lane's stack overflow is named") {
  CHECK_FALSE(OUTCOME(large_frame<100'000>, wave, 0, 0).failed);
  CHECK_THAT(OUTCOME(large_frame<5'000'000>, wave, 0, 0).message, says("lane 0: stack overflow"));
}

TEST_CASE("an overrun of device memory is reported") {
  int* memory = on_the_device<int>(25);
  const auto message_after_writing = [&](int index) {
    return outcome_of([&] {
             hipLaunchKernelGGL(assign, 1, 1, 0, nullptr, memory + index, 1);
             static_cast<void>(hipFree(memory));
           })
        .message;
  };
  CHECK(message_after_writing(24).empty());
#ifdef MFMAFRAG_EMULATOR_ASAN
  CHECK_THAT(message_after_writing(25), says("heap-buffer-overflow"));
#else
  CHECK_THAT(message_after_writing(8000), says("a block of 100 bytes was written past its end"));
  CHECK_THAT(message_after_writing(-1), says("before its start"));
#endif
  const matrix_view<const float, row_major> too_short(on_the_device<float>(255), 16);
  CHECK_THAT(OUTCOME(load_view, wave, 0, too_short).message,
             says("overrun of device memory: reads 4 bytes from byte 1020 of a block of 1020"));
}
