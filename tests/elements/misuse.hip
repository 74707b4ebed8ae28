// Each macro selects a mistake that must not compile.
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/packed.hpp>

using namespace mfmafrag;

using sums = fragment<accumulator, 48, 48, 16, float>;
using shared = fragment<matrix_a, 64, 64, 64, float, row_major, fragment_scheduler::coop_row_major_2d<64, 2>>;

__global__ void misuse(float* out) {
  sums frag = {};
#if defined(OTHER_SHAPE)
  frag += fragment<accumulator, 16, 48, 16, float>();
#elif defined(UNREDUCED)
  frag *= partial_per_row<sums>();
#elif defined(ODD_SLICE)
  store_matrix_sync(out, get_slice<24, 48>(frag, 0, 0), 48, mem_row_major);
#elif defined(COOPERATIVE_SUM)
  store_vector(out, row_sum(shared()));
#elif defined(PACKED_OPERAND)
  frag += fragment<matrix_a, 48, 16, 48, int4_t, row_major>();
#elif defined(ODD_RUN)
  frag /= row_max<32>(frag);
#elif defined(ODD_WIDTH)
  store_matrix_sync(out, alternate_cols(fragment<accumulator, 16, 15, 16, float>()).even, 48, mem_row_major);
#elif defined(ADDED_BYTES)
  atomic_add_matrix(reinterpret_cast<signed char*>(out), frag, 48, mem_row_major);
#elif defined(SCANNED_ACROSS)
  frag += cumulative_row_sum(row_max(frag));
#elif defined(SWAPPED_VECTORS)
  frag = outer_product<sums>(col_max(frag), row_max(frag));
#elif defined(ROUNDED_HALVES)
  frag += apply_fragment<fragment<accumulator, 48, 48, 16, float16_t>, rounding::toward_zero>(frag);
#endif
  store_matrix_sync(out, frag, 48, mem_row_major);
}
