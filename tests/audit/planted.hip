// Kernels for compiled_test.py, from raw builtins. The name of each says what the audit must make of it. The faults
// are planted in the source, so that they stay when a compiler is mended.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void __launch_bounds__(512)

template <class T, int Size>
using vector = T __attribute__((ext_vector_type(Size)));

#if defined(__GFX9__) || defined(WAVE64)
constexpr unsigned lanes = 64;
#else
constexpr unsigned lanes = 32;
#endif

using sums = vector<float, 256 / lanes>;
#if defined(__GFX9__)
using operand = vector<_Float16, 4>;
#define PRODUCT(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#elif defined(__gfx1250__)
using operand = vector<_Float16, 16>;
#define PRODUCT(a, b, c) __builtin_amdgcn_wmma_f32_16x16x32_f16(false, a, false, b, 0, c, false, false)
#elif defined(__GFX12__) && defined(WAVE64)
using operand = vector<_Float16, 4>;
#define PRODUCT __builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12
#elif defined(__GFX12__)
using operand = vector<_Float16, 8>;
#define PRODUCT __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#elif defined(__GFX11__) && defined(WAVE64)
using operand = vector<_Float16, 16>;
#define PRODUCT __builtin_amdgcn_wmma_f32_16x16x16_f16_w64
#elif defined(__GFX11__)
using operand = vector<_Float16, 16>;
#define PRODUCT __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#else  // The host, and GPUs without matrix cores.
using operand = sums;
#define PRODUCT(a, b, c) ((a) * (b) + (c))
#endif

#if defined(__GFX12__)
#define LOAD_FROM_LDS "ds_load_b32"
#define WAIT_FOR_LDS "s_wait_dscnt 0"
#define WAIT_FOR_STORES "s_wait_storecnt 0"
#define BARRIER "s_barrier_signal -1\ns_barrier_wait -1"
#else
#define LOAD_FROM_LDS "ds_read_b32"
#define WAIT_FOR_LDS "s_waitcnt lgkmcnt(0)"
#define BARRIER "s_barrier"
#if defined(__GFX9__)
#define WAIT_FOR_STORES "s_waitcnt vmcnt(0)"
#else
#define WAIT_FOR_STORES "s_waitcnt_vscnt null, 0"
#endif
#endif

// The operands are loaded by all lanes, and multiplied under `condition`.
__device__ __forceinline__ void multiply_if(bool condition, const operand* in, sums* out) {
  operand a = in[threadIdx.x];
  asm volatile("" : "+v"(a));
  if (condition) out[threadIdx.x] = PRODUCT(a, a, sums{});
}

KERNEL narrow_exec_odd_lanes(const operand* in, sums* out) { multiply_if(threadIdx.x % 2 == 1, in, out); }
KERNEL narrow_exec_columns(const operand* in, sums* out, unsigned n) { multiply_if(__lane_id() % 16 < n, in, out); }
KERNEL narrow_exec_half_wave(const operand* in, sums* out) { multiply_if(threadIdx.x < lanes / 2, in, out); }
KERNEL sound_first_wave(const operand* in, sums* out) { multiply_if(threadIdx.x / lanes == 0, in, out); }
KERNEL sound_odd_waves(const operand* in, sums* out) { multiply_if(threadIdx.x / lanes % 2 == 1, in, out); }
KERNEL sound_tile_in_bounds(const operand* in, sums* out, unsigned m, unsigned n) {
  const unsigned row = (blockIdx.x * blockDim.x + threadIdx.x) / lanes * 16;
  multiply_if(row < m && (blockIdx.y * blockDim.y + threadIdx.y) * 16 < n, in, out);
}
KERNEL sound_first_waves(const operand* in, sums* out, unsigned waves) {
  multiply_if(threadIdx.x < waves * lanes, in, out);
}
KERNEL sound_team_of_three_waves(const operand* in, sums* out, unsigned teams) {
  if (threadIdx.x / (3 * lanes) < teams) multiply_if(true, in, out);
}
KERNEL sound_flattened_wave(const operand* in, sums* out, unsigned waves) {
  multiply_if((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / lanes < waves, in, out);
}

// Here the operands are loaded under the condition too.
KERNEL narrow_exec_guard(const operand* in, sums* out, int n) {
  if (static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) < n) multiply_if(true, in, out);
}
KERNEL narrow_exec_flag_of_lane(const operand* in, sums* out, const float* flags) {
  if (flags[threadIdx.x] > 0) multiply_if(true, in, out);
}
KERNEL narrow_exec_shifted_waves(const operand* in, sums* out, unsigned n) {
  if ((threadIdx.x + 16) / lanes < n) multiply_if(true, in, out);
}
KERNEL narrow_exec_assigned_in_branch(const operand* in, sums* out, const volatile int* flag) {
  int goes_on = 0;
  if (threadIdx.x % 4 == 0) goes_on = *flag;
  asm volatile("" : "+v"(goes_on));
  if (goes_on != 0) multiply_if(true, in, out);
}
KERNEL narrow_exec_short_circuit(const operand* in, sums* out, const volatile int* flag) {
  if (threadIdx.x % 4 == 0 || *flag != 0) multiply_if(true, in, out);
}
KERNEL narrow_exec_stride_loop(const operand* in, sums* out, unsigned n) {
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) out[i] = PRODUCT(in[i], in[i], sums{});
}
KERNEL narrow_exec_trips_of_lane(const operand* in, sums* out, const unsigned* trips) {
  sums sum = {};
  for (unsigned trip = 0; trip < trips[threadIdx.x]; ++trip) sum = PRODUCT(in[trip], in[trip], sum);
  out[threadIdx.x] = sum;
}
extern "C" __global__ void __launch_bounds__(16) narrow_exec_small_block(const operand* in, sums* out) {
  multiply_if(true, in, out);
}

__device__ __attribute__((noinline)) sums square(operand a) { return PRODUCT(a, a, sums{}); }
KERNEL narrow_exec_call(const operand* in, sums* out, unsigned n) {
  if (threadIdx.x < n) out[threadIdx.x] = square(in[threadIdx.x]);
}
KERNEL sound_call(const operand* in, sums* out) {
  if (threadIdx.x < lanes) out[threadIdx.x] = square(in[threadIdx.x]);
}

// Blocks whose rows are shorter than a wave, and one whose rows are waves.
KERNEL narrow_exec_first_row(const operand* in, sums* out) {
  if (threadIdx.y == 0) multiply_if(true, in, out);
}
KERNEL narrow_exec_first_layer(const operand* in, sums* out) { multiply_if(threadIdx.z == 0, in, out); }
__device__ __forceinline__ void multiply_rows(unsigned lane, const operand* in, sums* out, unsigned rows, unsigned k) {
  if (blockIdx.y * blockDim.y + threadIdx.y >= rows) return;
  sums sum = {};
#pragma nounroll
  for (unsigned step = 0; step < k; ++step) sum = PRODUCT(in[step * 512 + lane], in[lane], sum);
  out[lane] = sum;
}
KERNEL narrow_exec_short_rows(const operand* in, sums* out, unsigned rows, unsigned k) {
  multiply_rows(threadIdx.y * 16 + threadIdx.x, in, out, rows, k);
}
KERNEL sound_wave_in_each_row(const operand* in, sums* out, unsigned rows, unsigned k) {
  multiply_rows(threadIdx.y * lanes + threadIdx.x, in, out, rows, k);
}
KERNEL sound_first_row_of_waves(const operand* in, sums* out) {
  multiply_if(threadIdx.y == 0, in + threadIdx.x / 16, out);
}

// Each wave makes its own number of trips, and some lanes skip a load in each.
KERNEL sound_ragged_loop(const operand* in, sums* out, const unsigned* trips, unsigned n) {
  const operand a = in[threadIdx.x];
  sums sum = {};
  for (unsigned trip = 0; trip < trips[threadIdx.x / lanes]; ++trip) {
    operand b = {};
    if (threadIdx.x % 16 < n) b = in[trip * 512 + threadIdx.x];
    sum = PRODUCT(a, b, sum);
  }
  out[threadIdx.x] = sum;
}

// The compiler keeps this pair apart, and compiled_test.py takes one wait state away.
KERNEL sound_chain(const operand* in, sums* out) {
  union {
    sums result;
    operand next;
  } both = {};
  operand a = in[threadIdx.x];
  both.next = a;
  both.result = PRODUCT(a, a, sums{});
  out[threadIdx.x] = PRODUCT(both.next, a, sums{});
}

template <bool Waits>
__device__ __forceinline__ void load_by_hand(unsigned* out) {
  unsigned value = 0;
  asm volatile(LOAD_FROM_LDS " %0, %1" : "=v"(value) : "v"(4 * threadIdx.x));
  if (Waits) asm volatile(WAIT_FOR_LDS : "+v"(value));
  asm volatile("v_not_b32 %0, %0" : "+v"(value));
  out[threadIdx.x] = value;
}
KERNEL load_in_flight_by_hand(unsigned* out) { load_by_hand<false>(out); }
KERNEL sound_load_by_hand(unsigned* out) { load_by_hand<true>(out); }

// Only the loop's backward branch brings an access to the barrier.
template <bool Waits, class Access>
__device__ __forceinline__ void after_each_barrier(int trips, Access access) {
#pragma nounroll
  for (int trip = 0; trip < trips; ++trip) {
    if (Waits) asm volatile(WAIT_FOR_LDS "\n" WAIT_FOR_STORES ::: "memory");
    asm volatile(BARRIER ::: "memory");
    access(trip);
  }
}
template <bool Waits>
__device__ __forceinline__ void write_to_lds(int* out, int trips) {
  __shared__ int shared[512];
  after_each_barrier<Waits>(trips, [&](int trip) { shared[(threadIdx.x + trip) % 512] = trip; });
  out[threadIdx.x] = shared[threadIdx.x];
}
template <bool Waits>
__device__ __forceinline__ void store(int* out, int trips) {
  after_each_barrier<Waits>(trips, [&](int trip) { out[threadIdx.x + trip] = trip; });
}
KERNEL barrier_lds_write_in_loop(int* out, int trips) { write_to_lds<false>(out, trips); }
KERNEL sound_lds_write(int* out, int trips) { write_to_lds<true>(out, trips); }
KERNEL barrier_store_in_loop(int* out, int trips) { store<false>(out, trips); }
KERNEL sound_store(int* out, int trips) { store<true>(out, trips); }
KERNEL barrier_lds_read_by_hand() { asm volatile(LOAD_FROM_LDS " v1, v0\n" BARRIER); }

KERNEL scratch_table(int* data) {
  volatile int table[256];
  for (int i = 0; i < 256; ++i) table[i] = data[i];
  data[0] = table[data[1]];
}

// On gfx1250 the loads in flight share the low bits of their registers' numbers.
extern "C" __global__ void __launch_bounds__(32) sound_many_registers(volatile vector<int, 4>* data) {
#if defined(__gfx1250__)
  vector<int, 4> held[80];
#pragma unroll
  for (int i = 0; i < 80; ++i)
    held[i] = __builtin_nontemporal_load(const_cast<vector<int, 4>*>(data) + threadIdx.x + 32 * i);
  __builtin_amdgcn_sched_barrier(0);
#pragma unroll
  for (int i = 0; i < 80; ++i) const_cast<vector<int, 4>*>(data)[threadIdx.x + 32 * i] = held[i] + 1;
#else
  data[0] = 0;
#endif
}

template <bool OnDevice>
__global__ void host_name_of_target() {}
#ifdef __HIP_DEVICE_COMPILE__
template __global__ void host_name_of_target<true>();
#else
template __global__ void host_name_of_target<false>();
#endif
