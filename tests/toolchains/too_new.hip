// A product that the target or the compiler is too old for.
#include <mfmafrag/instructions.hpp>
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

#ifndef INPUT
#define INPUT float16_t
#endif

__global__ void multiply(const INPUT* inputs, float* d) {
#ifdef BARE_INSTRUCTION
  using instruction = instructions::mma_f32_16x8x32_fp8_fp8;
  store_operand(d, execute(a_operand<instruction>(), b_operand<instruction>(), c_operand<instruction>()), {8, 1});
#endif
  fragment<matrix_a, 16, 16, 32, INPUT, row_major> a;
  fragment<accumulator, 16, 16, 32, float, row_major> sum = {};
  load_matrix_sync(a, inputs, 32);
  mma_sync(sum, a, apply_transpose(a), sum);
  store_matrix_sync(d, sum, 16);
}
