// HIP as people write it, which hipcc and mfmafrag-emulate both compile.
#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <catch2/catch_test_macros.hpp>
#include <numeric>
#include <support/test.hpp>
#include <vector>

namespace cg = cooperative_groups;
using buffer = support::device_buffer<int>;

extern __shared__ int outside[];

namespace kernels {

template <class T, int Step = 1>
__global__ void __launch_bounds__(64) reverse(T* data, const T* unused, int offset = 0) {
  extern __shared__ __align__(16) T staged[];
  static __shared__ T first;
  staged[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x == 0) first = unused == nullptr ? Step : 0;
  __syncthreads();
  data[threadIdx.x] = outside[blockDim.x - 1 - threadIdx.x] + first + offset;
}

extern "C" __global__ void set(int* data, int2 pair) {
  __shared__ struct {
    int sum;
  } unnamed;
  unnamed.sum = pair.x + pair.y;
  *data = unnamed.sum;
}

}  // namespace kernels

#define LAUNCH(name, threads, ...) kernels::name<<<1, (threads), (threads) * sizeof(int)>>>(__VA_ARGS__)

TEST_CASE("launches in angle brackets, and every spelling of LDS") {
  support::device_or_skip();
  const buffer data(std::vector{1, 2, 3, 4});
  kernels::reverse<<<1, 4, 16>>>(data.data(), static_cast<const int*>(nullptr));
  CHECK(data.to_host() == std::vector{5, 4, 3, 2});
  ::kernels::reverse<int, 4><<<dim3(1), 4, 16, hipStreamDefault>>>(data.data(), nullptr, 10);
  CHECK(data.to_host() == std::vector{16, 17, 18, 19});
  LAUNCH(reverse<int>, 2, data.data(), data.data());
  void (*const table[])(int*, int2) = {kernels::set};
  if (data.size() == 4) table[0]<<<1, 1>>>(data.data() + 3, {20, 3});
  CHECK(data.to_host() == std::vector{17, 16, 18, 23});
  CHECK(hipGetLastError() == hipSuccess);

  LAUNCH(reverse<int>, 65, data.data(), data.data());
  CHECK(hipGetLastError() != hipSuccess);
}

__global__ void compute(int* out, __half2* sum) {
  const __half2 pair = __floats2half2_rn(4, 0.25F);
  const __hip_bfloat162 wide = __float22bfloat162_rn({3, -2});
  const int results[] = {
      static_cast<int>(__high2float(h2rsqrt(pair)) + __low2float(h2log2(pair) * pair)),
      __hbgt2(pair, __lowhigh2highlow(pair)) + 2 * __hgeu(hlog(-pair.x), pair.y),
      static_cast<int>(__low2float(__hmul2(wide, __highs2bfloat162(wide, wide)))),
      __float2int_rd(-2.5F) + 10 * __float2int_rn(2.5F),
      static_cast<int>(__byte_perm(0x33221100, 0x77665544, 0x0527)),
      static_cast<int>(__brev(0x0f000000) + __funnelshift_l(0x80000000, 1, 1)),
      __mul24(0x00ffffff, 5) + __mulhi(-1, 1),
      static_cast<int>(__sad(-3, 4, 1) + __builtin_amdgcn_ubfe(0xabc, 4, 4)),
      static_cast<int>(__builtin_amdgcn_sbfe(0xabc, 4, 4)),
      static_cast<int>(__builtin_amdgcn_udot4(0xff010203, 0x02020202, 1, false)),
      static_cast<int>(__int2float_rz(-0x1000003) + __uint2float_ru(0x1000005)),
      __syncthreads_count(threadIdx.x % 3 == 0) + 1000 * __syncthreads_and(threadIdx.x < 99),
  };
  if (threadIdx.x < sizeof(results) / sizeof(int)) out[threadIdx.x] = results[threadIdx.x];
  unsafeAtomicAdd(sum, pair);
}

TEST_CASE("half, bfloat16 and integer functions") {
  support::device_or_skip();
  const buffer out(12), sum(std::vector{0});
  compute<<<1, 100>>>(out.data(), reinterpret_cast<__half2*>(sum.data()));
  CHECK(out.to_host() == std::vector{10, 2, -6, 17, 0x00552277, 0xf3, -6, 19, -5, 523, 4, 34});
  CHECK(sum.to_host()[0] == 0x4e405e40);  // 25 and 400.
}

__global__ void cooperate(int* out, int* firsts) {
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  int value = static_cast<int>(grid.thread_rank());
  for (unsigned mask = tile.size() / 2; mask > 0; mask /= 2) value += tile.shfl_xor(value, mask);
  if (tile.thread_rank() % 3 == 1) {
    const cg::coalesced_group active = cg::coalesced_threads();
    value = 1000 * active.shfl(static_cast<int>(block.thread_rank()), 2) + static_cast<int>(active.size());
  }
  if (block.thread_rank() == 8) firsts[block.group_index().x] = value;
  grid.sync();
  out[grid.thread_rank()] = block.thread_rank() == 0 ? firsts[2 - block.group_index().x] : value;
}

TEST_CASE("cooperative groups") {
  support::device_or_skip();
  const buffer out(48), firsts(3);
  int *first = out.data(), *second = firsts.data();
  void* arguments[] = {static_cast<void*>(&first), static_cast<void*>(&second)};
  REQUIRE(hipLaunchCooperativeKernel(cooperate, dim3(3), dim3(16), arguments, 0, nullptr) == hipSuccess);
  std::vector<int> expected(48);
  for (int rank = 0; rank < 48; ++rank) expected[rank] = rank % 8 % 3 == 1 ? 7006 : rank / 8 * 64 + 28;
  for (std::size_t block = 0; block < 3; ++block) expected[16 * block] = expected[16 * (2 - block) + 8];
  CHECK(out.to_host() == expected);
}

__global__ void count_blocks(int* count, int* seen) {
  if (threadIdx.x == 0) atomicAdd(count, 1);
  cg::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x == 0) *seen = *count;
}

TEST_CASE("a cooperative launch may fill the device") {
  support::device_or_skip();
  int units = 0, each = 0;
  REQUIRE(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0) == hipSuccess);
  for (const int threads : {32, 256}) {
    REQUIRE(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, count_blocks, threads, 0) == hipSuccess);
    const buffer counts(std::vector{0, 0});
    int *count = counts.data(), *seen = count + 1;
    void* arguments[] = {static_cast<void*>(&count), static_cast<void*>(&seen)};
    REQUIRE(hipLaunchCooperativeKernel(count_blocks, dim3(units * each), dim3(threads), arguments, 0, nullptr) ==
            hipSuccess);
    CHECK(counts.to_host()[1] == units * each);
  }
}
