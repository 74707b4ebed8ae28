// A fragment of two slices. With SLICES above that, this must not compile.
#include <mfmafrag/mfmafrag.hpp>

#ifndef SLICES
#define SLICES 2
#endif

using namespace mfmafrag;
using pair = fragment<accumulator, 16, 32, 16, float, row_major>;

__global__ void constant_places(float* data) {
  pair both;
  load_matrix_sync(both, data, 32);
  for (int i = 0; i < SLICES; ++i) store_matrix_sync(data + 256 * i, get_slice<16, 16>(both, 0, i), 16);
}

/// The optimiser must not unroll this as far as a slice that does not exist.
__global__ void run_time_places(float* data, int count) {
  pair both = {};
  for (int i = 0; i < count; ++i) set_slice(both, 0, i, get_slice<16, 16>(both, 0, i) + data[i]);
  store_matrix_sync(data, both, 32);
}
