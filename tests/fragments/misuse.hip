// Each macro selects one mistake, which must stop the compiler with a helpful message.
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

template <class T, unsigned K = 16, class Schedule = fragment_scheduler::default_schedule>
struct operands {
  fragment<matrix_a, 16, 16, K, T, row_major, Schedule> a;
  fragment<matrix_b, 16, 16, K, T, col_major, Schedule> b;
  fragment<accumulator, 16, 16, K, float, void, Schedule> sum;
};

__global__ void kernel([[maybe_unused]] float* data) {
  [[maybe_unused]] operands<float16_t> half = {};
#if defined(SHAPES_DIFFER)
  mma_sync(half.sum, half.a, operands<float16_t, 32>().b, half.sum);
#elif defined(OPERANDS_SWAPPED)
  mma_sync(half.sum, half.b, half.a, half.sum);
#elif defined(TYPES_DIFFER)
  mma_sync(half.sum, half.a, operands<bfloat16_t>().b, half.sum);
#elif defined(NO_LAYOUT)
  store_matrix_sync(data, half.sum, 16);
#elif defined(VOID_POINTER)
  load_matrix_sync(half.a, static_cast<void*>(data), 16);
#elif defined(WIDE_DOUBLES)
  using wide = fragment_scheduler::block_32x32;
  fragment<accumulator, 16, 16, 16, double, void, wide> sum = {};
  mma_sync(sum, operands<double, 16, wide>().a, operands<double, 16, wide>().b, sum);
#elif defined(NO_ELEMENT_TYPE)
  [[maybe_unused]] fragment<matrix_a, 16, 16, 16, long, row_major> a;
#elif defined(BYTES_FOR_FP8)
  operands<float8_t> bytes;
  load_matrix_sync(bytes.a, reinterpret_cast<unsigned char*>(data), 16);
#elif defined(NO_INSTRUCTION)
  operands<NO_INSTRUCTION> other = {};
  mma_sync(other.sum, other.a, other.b, other.sum);
#elif defined(COOPERATIVE_PRODUCT)
  operands<float16_t, 16, fragment_scheduler::coop_row_major_2d<64, 2> > shared = {};
  mma_sync(shared.sum, shared.a, shared.b, shared.sum);
#elif defined(PARTIAL_WAVE)
  [[maybe_unused]] operands<float16_t, 16, fragment_scheduler::coop_row_major_2d<48, 1> > shared;
#elif defined(OTHER_EXTENT)
  apply_fragment<decltype(operands<float16_t, 32>::a)>(half.sum);
#elif defined(LAYOUT_AS_FILL)
  load_matrix_sync(half.a, data, 16, bounds(3, 3), mem_col_major);
#elif defined(LAYOUT_AS_LD)
  store_matrix_sync(data, half.a, mem_col_major);
#elif defined(LAYOUT_IN_VIEW)
  load_matrix_sync(half.a, matrix_view<float, row_major>(data, mem_col_major));
#else
  mma_sync(half.sum, half.a, half.b, half.sum);
#endif
}
