// The attention kernels whose machine code check_loops.py reads.
#include <samples/flash_attention/launch.hpp>

#ifndef HEAD_SIZE
#define HEAD_SIZE 128
#endif

namespace attention {

template __global__ void forward<bfloat16_t, HEAD_SIZE>(problem);
template __global__ void forward<float16_t, HEAD_SIZE>(problem);
template __global__ void decode_pieces<bfloat16_t, bfloat16_t, HEAD_SIZE>(decoding, partial_sums);
template __global__ void decode_pieces<float16_t, float8_t, HEAD_SIZE>(decoding, partial_sums);

}  // namespace attention
