// Kernels in which a compiler misplaces a matrix instruction or a wait, unless the library prevents it. The audit
// reads their machine code.
#include <mfmafrag/instructions.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/sparse.hpp>
#include <type_traits>

using namespace mfmafrag;

namespace {

template <class T>
struct operand_of {
  using a_source = const T*;
  using b_source = const T*;
  using b_element = T;
};
template <class T>
struct operand_of<sparse<T>> : operand_of<T> {
  using a_source = sparse_pointer<T>;
};
template <class T>
struct operand_of<scaled<T>> {
  using a_source = scaled_pointer<T>;
  using b_source = scaled_pointer<T>;
  using b_element = scaled<T>;
};
template <>
struct operand_of<int4_t> {
  using a_source = packed_pointer<int4_t>;
  using b_source = packed_pointer<int4_t>;
  using b_element = int4_t;
};

/// A product of depth `K`, whose A has elements of `T`.
template <class T, unsigned K>
struct term {
  using b_element = typename operand_of<T>::b_element;
  typename operand_of<T>::a_source a;
  typename operand_of<T>::b_source b;

  template <class Sum>
  static constexpr bool is_native = mfmafrag::is_native<T, b_element, Sum>();

  /// Returns the function that adds the product, so that nothing need come between two of those.
  template <class Sums>
  [[nodiscard]] __device__ auto load() const {
    fragment<matrix_a, Sums::m, Sums::n, K, T, row_major, typename Sums::schedule_type> left;
    fragment<matrix_b, Sums::m, Sums::n, K, b_element, col_major, typename Sums::schedule_type> right;
    load_matrix_sync(left, a, K);
    load_matrix_sync(right, b, K);
    return [=](Sums& sums) { mma_sync(sums, left, right, sums); };
  }
};

}  // namespace

/// Only the lanes that hold the one column store anything.
template <class Term, class Sum>
__global__ void store_one_column(Term product, Sum* d) {
  if constexpr (Term::template is_native<Sum>) {
    fragment<accumulator, 16, 1, 16, Sum, row_major> sums = {};
    product.template load<decltype(sums)>()(sums);
    store_matrix_sync(d, sums, 1);
  }
}

template <class Instruction>
__global__ void store_odd_lanes(a_operand<Instruction>* a, b_operand<Instruction>* b, c_operand<Instruction>* d) {
  if constexpr (Instruction::info.runs_on(current_target())) {
    const auto result = execute(a[threadIdx.x], b[threadIdx.x], c_operand<Instruction>());
    if (threadIdx.x % 2 != 0) d[threadIdx.x] = result;
  }
}

/// Different instructions take turns on one accumulator, within a loop and round it.
template <class First, class Second, class Sum, unsigned Size>
__global__ void mix_products(First first, Second second, Sum* d, int count) {
  if constexpr (First::template is_native<Sum> && Second::template is_native<Sum>) {
    fragment<accumulator, Size, Size, 16, Sum, row_major,
             std::conditional_t<Size == 32, fragment_scheduler::block_32x32, fragment_scheduler::default_schedule>>
        sums = {};
    const auto add_first = first.template load<decltype(sums)>();
    const auto add_second = second.template load<decltype(sums)>();
    for (int i = 0; i < count; ++i) {
      add_first(sums);
      add_second(sums);
    }
    store_matrix_sync(d, sums, Size);
  }
}

template <class First, class Second>
__global__ void mix_instructions(a_operand<First> a, b_operand<First> b, a_operand<Second> next_a,
                                 b_operand<Second> next_b, c_operand<Second>* d) {
  if constexpr (First::info.runs_on(current_target()) && Second::info.runs_on(current_target())) {
    d[threadIdx.x] = execute(next_a, next_b, c_operand<Second>{execute(a, b, c_operand<First>()).registers});
  }
}

/// A v_dual overwrites C, or else A, just after the WMMA. The registers are named, so that nothing is left to chance.
template <class Instruction, bool OfC>
__global__ void overwrite_operand() {
#ifdef __HIP_DEVICE_COMPILE__
  if constexpr (Instruction::info.runs_on(current_target())) {
    using eight_words = unsigned __attribute__((ext_vector_type(8)));
    eight_words a, b, c;
    float first, second;
    __asm__ volatile("" : "={v[0:7]}"(a), "={v[8:15]}"(b), "={v[16:23]}"(c), "={v40}"(first), "={v41}"(second));
    const auto d = execute(__builtin_bit_cast(a_operand<Instruction>, a), __builtin_bit_cast(b_operand<Instruction>, b),
                           __builtin_bit_cast(c_operand<Instruction>, c));
    __asm__ volatile("" : : "v"(d.registers[0]), "{v[16:23]}"(c));  // C outlives the WMMA, so D is elsewhere.
    __builtin_amdgcn_sched_barrier(0);
    if constexpr (OfC) __asm__ volatile("" : : "{v16}"(first * first), "{v17}"(second * second));
    if constexpr (!OfC) __asm__ volatile("" : : "{v0}"(first * first), "{v1}"(second * second));
    __asm__ volatile("" : : "v"(d.registers[0]));
  }
#endif
}

/// A transcendental is the first to read a product.
template <class Instruction>
__global__ void exponentiate(a_operand<Instruction>* a, b_operand<Instruction>* b, float* d) {
  if constexpr (Instruction::info.runs_on(current_target())) {
    const auto result = execute(a[threadIdx.x], b[threadIdx.x], c_operand<Instruction>());
    d[threadIdx.x] = fast_exp2(__builtin_bit_cast(float, result.registers[0]));
  }
}

/// The result is read after 19 wait states, one fewer than gfx950 needs.
template <class Instruction>
__global__ void read_too_soon(a_operand<Instruction>* a, b_operand<Instruction>* b, unsigned* d) {
  if constexpr (Instruction::info.runs_on(current_target())) {
    const auto result = execute(a[threadIdx.x], b[threadIdx.x], c_operand<Instruction>());
    this_wave::keep_order();
    detail::separate_matrix_instructions<19>();
    this_wave::keep_order();
    *d = result.registers[0] + result.registers[31];
  }
}

/// Of the two ways from the product to its store, the compiler counts only the longer.
template <class Term>
__global__ void branch_before_reading(Term product, float* d, const int* starts, int start) {
  fragment<accumulator, 32, 32, 16, float, row_major, fragment_scheduler::block_32x32> sums = {};
  const auto add = product.template load<decltype(sums)>();
  this_wave::keep_order();
  add(sums);
  this_wave::finish_products();
  if (starts != nullptr) start = starts[start];
  d[start] = sums.x[0] + sums.x[1];
}

/// Two waves pass a tile to and fro, so the barrier at the loop's head has the last trip's stores to wait for.
template <bool ThroughLds>
__global__ void pass_tiles(float* global, int count) {
  __shared__ float shared[2 * 256];
  float* const tiles = ThroughLds ? shared : global;
  const unsigned wave = threadIdx.x / current_target().wave_size;
  fragment<accumulator, 16, 16, 16, float, row_major> tile = {};
  MFMAFRAG_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    synchronize_workgroup();
    load_matrix_sync(tile, tiles + (wave + i) % 2 * 256, 16);
    store_matrix_sync(tiles + (wave + i) % 2 * 256, tile + 1, 16);
  }
  store_matrix_sync(global, tile, 16);
}

template <auto... Kernels>
const void* const instances[] = {reinterpret_cast<const void*>(Kernels)...};

const void* const* kernels() {
  namespace bare = instructions;
  using short_f16 = term<float16_t, 16>;
  using long_f16 = term<float16_t, 32>;
  return instances<
      store_one_column<short_f16, float>, store_one_column<short_f16, float16_t>,
      store_one_column<term<bfloat16_t, 16>, bfloat16_t>, store_one_column<term<int8_t, 16>, int>,
      store_one_column<term<int4_t, 32>, int>, store_one_column<term<float8_t, 128>, float>,
      store_one_column<term<sparse<float16_t>, 32>, float>, store_one_column<term<scaled<float4_e2m1_t>, 128>, float>,
      store_odd_lanes<bare::wmma_bf16_16x16x16_bf16_w32>, store_odd_lanes<bare::wmma_f32_16x16x16_f16_w32_gfx12>,
      store_odd_lanes<bare::mfma_f32_32x32x64_f8f6f4<number_format::fp6, number_format::fp4>>,
      mix_products<long_f16, short_f16, float, 16>, mix_products<short_f16, term<float16_t, 8>, float, 32>,
      mix_products<term<int8_t, 64>, term<int8_t, 32>, int, 16>, mix_products<long_f16, term<float, 4>, float, 16>,
      mix_products<term<float8_t, 128>, term<bfloat16_t, 32>, float, 16>,
      mix_products<term<sparse<float16_t>, 32>, long_f16, float, 16>,
      mix_instructions<bare::mfma_f32_16x16x32_f16, bare::mfma_f32_16x16x16_f16>,
      mix_instructions<bare::mfma_f32_32x32x8_bf16, bare::mfma_f32_32x32x2_f32>,
      overwrite_operand<bare::wmma_f32_16x16x32_f16, false>, overwrite_operand<bare::wmma_f32_16x16x32_f16, true>,
      overwrite_operand<bare::wmma_bf16f32_16x16x32_bf16, true>, overwrite_operand<bare::wmma_i32_16x16x64_iu8, false>,
      exponentiate<bare::wmma_f32_16x16x128_f8f6f4<number_format::fp4, number_format::fp6>>,
      exponentiate<bare::wmma_f32_16x16x32_f16>, read_too_soon<bare::mfma_f32_32x32x4_2b_f16>,
      branch_before_reading<term<float16_t, 8>>, pass_tiles<false>, pass_tiles<true>>;
}
