// What mfmafrag-emulate --strict finds in plain array accesses.
#include <cstring>
#include <mfmafrag/mfmafrag.hpp>

#include "harness.hpp"

namespace {

const bool checks_pointers = !(settings.allows_host_memory = false);

std::string here(int line) { return "strict_test.hip:" + std::to_string(line); }

constexpr int flag_line = __LINE__ + 3;
__global__ void pass_flag(int* out, unsigned writer, bool waits) {
  __shared__ int flag;
  if (threadIdx.x == writer) flag = 7;
  if (waits) __syncthreads();
  out[threadIdx.x] = flag;
}

template <class T>
__global__ void read_at(T* out, int written, int index) {
  // NOLINTNEXTLINE(clang-diagnostic-undefined-internal): mfmafrag-emulate defines it.
  extern __shared__ int words[];
  T* const values = reinterpret_cast<T*>(words);
  std::memset(values, 0, written * sizeof(T));
  values[index] += 1;
  *out = values[index];
}

struct wrapped {
  const int* pointer;
};

__global__ void follow(int* out, wrapped in, int index) { *out = in.pointer[index]; }

__global__ void transpose(float* data) {
  using namespace mfmafrag;
  __shared__ float staged[16][16];
  fragment<accumulator, 16, 16, 16, float, row_major> square;
  load_matrix_sync(square, data, 16);
  if (this_wave::index() == 0) store_matrix_sync(staged[0], square, 16);
  __syncthreads();
  data[threadIdx.x] = staged[threadIdx.x % 16][threadIdx.x / 16];
}

float first_of(float4 vector) { return vector.x; }

__global__ void pass_structs(float4* data, int from, int to) { data[to] = make_float4(first_of(data[from]), 2, 3, 4); }

__global__ void start_by_exchange(int* out) {
  __shared__ int flag;
  atomicExch(&flag, 5);
  *out = flag;
}

template <class T>
T* on_the_device(std::size_t count) {
  T* memory = nullptr;
  REQUIRE(hipMalloc(&memory, count * sizeof(T)) == hipSuccess);
  return memory;
}

struct padded {
  char tag;
  double value;
  short tail;
};

struct unpadded {
  int first, second;
};

__global__ void copy_structs(padded* out, unpadded* half_written) {
  __shared__ padded staged[2];
  __shared__ unpadded pair;
  for (padded& each : staged) each.tag = 1, each.value = 2, each.tail = 3;
  std::memcpy(out, staged, sizeof(staged));
  out[1] = staged[0];
  pair.second = 1;
  if (half_written != nullptr) *half_written = pair;
}

__global__ void use_heap(int* out, int index, bool frees_early) {
  int *allocated = static_cast<int*>(malloc(2 * sizeof(int))), *made = new int(4);
  allocated[index] = static_cast<int>(blockIdx.x);
  int* const kept[] = {allocated};
  if (frees_early) free(allocated);
  out[blockIdx.x * blockDim.x + threadIdx.x] = kept[0][index] + *made;
  if (!frees_early) free(allocated);
  delete made;
}

int on_host[2] = {1, 2};
__device__ int declared[2] = {3, 4};
__managed__ int managed[2] = {5, 6};

__global__ void fetch(int* out, const int* in) { *out = *in; }

}  // namespace

TEST_CASE("a struct's padding in LDS is not unwritten, but its members can be") {
  auto* out = on_the_device<padded>(2);
  hipLaunchKernelGGL(copy_structs, 1, 1, 0, nullptr, out, nullptr);
  CHECK((out[0].value == 2 && out[1].tail == 3));
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(copy_structs, 1, 1, 0, nullptr, out, on_the_device<unpadded>(1)); }),
             says("reads byte 0 of `pair`"));
}

TEST_CASE("what a kernel allocates is device memory, to its end and until it is freed") {
  int* out = on_the_device<int>(384);
  hipLaunchKernelGGL(use_heap, 3, 128, 0, nullptr, out, 1, false);
  CHECK((out[0] == 4 && out[383] == 6));
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(use_heap, 1, 1, 0, nullptr, out, 2, false); }),
             says("writes 4 bytes at"));
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(use_heap, 1, 1, 0, nullptr, out, 1, true); }),
             says("reads 4 bytes at"));
}

TEST_CASE("the host's address of a static variable is no argument, unless it is managed") {
  int* out = on_the_device<int>(1);
  for (const int* address : {on_host + 1, declared + 1})
    CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(fetch, 1, 1, 0, nullptr, out, address); }), says("argument 2"));
  void* symbol = nullptr;
  REQUIRE(hipGetSymbolAddress(&symbol, declared) == hipSuccess);
  hipLaunchKernelGGL(fetch, 1, 1, 0, nullptr, out, static_cast<int*>(symbol) + 1);
  CHECK(*out == 4);
  hipLaunchKernelGGL(fetch, 1, 1, 0, nullptr, out, managed + 1);
  CHECK(*out == 6);
}

TEST_CASE("a plain race is found, whichever wave ran first") {
  int* out = on_the_device<int>(128);
  for (const unsigned writer : {0, 127}) {
    hipLaunchKernelGGL(pass_flag, 1, 128, 0, nullptr, out, writer, true);
    CHECK((out[0] == 7 && out[127] == 7));
    CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(pass_flag, 1, 128, 0, nullptr, out, writer, false); }),
               says("race on LDS: wave 1 ") && says("`flag`") && says(here(flag_line)) && says(here(flag_line + 2)));
  }
}

TEST_CASE("a plain read of LDS that is unwritten, or beyond the end, stops") {
  int* out = on_the_device<int>(1);
  hipLaunchKernelGGL(read_at, 1, 1, 40, nullptr, out, 9, 8);
  CHECK(*out == 1);
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(read_at, 1, 1, 40, nullptr, out, 9, 9); }),
             says("reads byte 36 of the dynamic LDS"));
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(read_at, 1, 1, 40, nullptr, out, 9, 10); }),
             says("overrun of LDS: reads 4 bytes from byte 40"));
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(read_at, 1, 1, 40, nullptr, out, 11, 0); }),
             says("overrun of LDS: writes 44 bytes"));
}

TEST_CASE("a pointer inside an argument is checked where it is used") {
  int *out = on_the_device<int>(1), *in = on_the_device<int>(4);
  const std::vector<int> host(4);
  in[3] = 5;
  hipLaunchKernelGGL(follow, 1, 1, 0, nullptr, out, wrapped{in}, 3);
  CHECK(*out == 5);
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(follow, 1, 1, 0, nullptr, out, wrapped{in}, 4); }),
             says("overrun of device memory"));
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(follow, 1, 1, 0, nullptr, out, wrapped{host.data()}, 0); }),
             says("that are no device memory"));
}

TEST_CASE("the library's accesses and plain ones pass together") {
  auto* data = on_the_device<float>(256);
  for (int at = 0; at < 256; ++at) data[at] = static_cast<float>(at);
  hipLaunchKernelGGL(transpose, 1, 256, 0, nullptr, data);
  CHECK((data[1] == 16 && data[35] == 50));
}

TEST_CASE("structs that calls take and return are seen") {
  auto* data = on_the_device<float4>(2);
  hipLaunchKernelGGL(pass_structs, 1, 1, 0, nullptr, data, 0, 1);
  CHECK(data[1].w == 4);
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(pass_structs, 1, 1, 0, nullptr, data, 2, 1); }),
             says("overrun of device memory: reads"));
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(pass_structs, 1, 1, 0, nullptr, data, 0, 2); }),
             says("overrun of device memory: writes"));
}

TEST_CASE("half a word of LDS can be unwritten, and an exchange is a write") {
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(read_at, 1, 1, 40, nullptr, on_the_device<short>(1), 9, 9); }),
             says("reads byte 18 of the dynamic LDS"));
  int* out = on_the_device<int>(1);
  hipLaunchKernelGGL(start_by_exchange, 1, 1, 0, nullptr, out);
  CHECK(*out == 5);
}
