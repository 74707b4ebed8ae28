// Each macro selects a use that must not compile.
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/packed.hpp>

using namespace mfmafrag;

using reader = fragment<matrix_a, 16, 16, 16, float16_t, row_major>;

__global__ void misuse([[maybe_unused]] const float16_t* halves, [[maybe_unused]] const float* floats) {
  [[maybe_unused]] __shared__ shared_tile<reader, 32, 32> tile;
#if defined(NO_LAYOUT)
  __shared__ shared_tile<fragment<matrix_a, 16, 16, 16, float16_t>, 32, 32> other;
#elif defined(PARTIAL_BLOCK)
  __shared__ shared_tile<reader, 24, 32> other;
#elif defined(SECOND_TOO_LARGE)
  __shared__ shared_tile<reader, 32, 32, fragment<matrix_a, 64, 16, 16, float16_t, row_major> > other;
#elif defined(TRANSPOSING_COPY)
  finish_copies(start_copy<64>(tile, matrix_view<const float16_t, col_major>(halves, 32)));
#elif defined(PADDED_FRAGMENT)
  fragment<matrix_a, 4, 16, 16, float16_t, row_major> frag;
  load_matrix_sync(frag, tile, 0, 0);
#elif defined(CONVERTING_COPY)
  finish_copies(start_copy<64>(tile, floats, 32));
#elif defined(ODD_BLOCK)
  finish_copies(start_copy<192>(tile, halves, 32));
#elif defined(ODD_RUN)
  finish_copies(start_copy<64, 24>(tile, [](int, int) { return 0; }, [](int, auto&) {}));
#elif defined(DECODING_TO_CODES)
  __shared__ shared_tile<fragment<matrix_a, 16, 16, 64, int4_t, row_major>, 16, 64> codes;
  finish_copies(start_copy<64, 8>(codes, [](int, int) { return 0; }, [](int, auto&) {}));
#endif
}
