// Scales that the compiler could pass as constants or in scalar registers, where they mean something else.
#include <mfmafrag/instructions.hpp>

using namespace mfmafrag;

#ifdef __gfx1250__
using product = instructions::wmma_scale_f32_16x16x128_f8f6f4<number_format::fp4, number_format::fp4>;
#else
using product = instructions::mfma_scale_f32_16x16x128_f8f6f4<number_format::fp4, number_format::fp4>;
#endif

__device__ __forceinline__ void multiply(float* sums, unsigned scales) {
  store_operand(sums,
                execute(a_operand<product>{}, b_operand<product>{}, c_operand<product>{}, {{{scales}}}, {{{scales}}}),
                {16, 1});
}

__global__ void constant_scales(float* sums) { multiply(sums, 0); }
__global__ void scalar_scales(float* sums, unsigned scales) { multiply(sums, scales); }
