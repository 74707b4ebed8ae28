// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// Every header path, and the macros.
#include <mfmafrag/arithmetic.hpp>
#include <mfmafrag/catalogue.hpp>
#include <mfmafrag/conversion.hpp>
#include <mfmafrag/coordinates.hpp>
#include <mfmafrag/elementwise.hpp>
#include <mfmafrag/encode.hpp>
#include <mfmafrag/encoded_fragment.hpp>
#include <mfmafrag/fragment.hpp>
#include <mfmafrag/gather.hpp>
#include <mfmafrag/gemm.hpp>
#include <mfmafrag/instructions.hpp>
#include <mfmafrag/matrix_view.hpp>
#include <mfmafrag/memory.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/mma.hpp>
#include <mfmafrag/narrow_types.hpp>
#include <mfmafrag/packed.hpp>
#include <mfmafrag/pipeline.hpp>
#include <mfmafrag/print.hpp>
#include <mfmafrag/reduce.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/schedule.hpp>
#include <mfmafrag/shared_tile.hpp>
#include <mfmafrag/slice.hpp>
#include <mfmafrag/sparse.hpp>
#include <mfmafrag/target.hpp>
#include <mfmafrag/transform.hpp>
#include <mfmafrag/types.hpp>
#include <mfmafrag/vector.hpp>
#include <mfmafrag/version.hpp>
#include <mfmafrag/workgroup.hpp>

static_assert(MFMAFRAG_VERSION_MAJOR * 1000 + MFMAFRAG_VERSION_MINOR >= 1 && MFMAFRAG_VERSION_PATCH >= 0);

namespace macros {

MFMAFRAG_CONSTEXPR int twice(int value) { return 2 * value; }
MFMAFRAG_HOST_DEVICE int four_times(int value) { return twice(twice(value)); }
MFMAFRAG_DEVICE void scale(int* values, int count) {
  MFMAFRAG_UNROLL
  for (int i = 0; i < 4; ++i) values[i] = four_times(values[i]);
  MFMAFRAG_NO_UNROLL
  for (int i = 4; i < count; ++i) values[i] = twice(values[i]);
}
__global__ void kernel(int* values, int count) { scale(values, count); }

#if defined(MFMAFRAG_NVIDIA) != (defined(__CUDACC__) && !defined(__HIP__))
#error "MFMAFRAG_NVIDIA says that nvcc is compiling"
#endif

}  // namespace macros
