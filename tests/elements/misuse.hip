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
#endif
  store_matrix_sync(out, frag, 48, mem_row_major);
}
