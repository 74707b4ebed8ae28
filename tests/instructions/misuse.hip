// Each use must be refused on gfx942 with its own message. A test expects all of its group, in this order.
#include <hip/hip_runtime.h>

#include <mfmafrag/instructions.hpp>

using namespace mfmafrag;
using namespace mfmafrag::instructions;

template <class Instruction, class... Options>
__device__ void run() {
  static_cast<void>(execute<Options...>(a_operand<Instruction>{}, b_operand<Instruction>{}, c_operand<Instruction>{}));
}

#if defined(MODIFIERS)
__global__ void illegal_modifiers() {
  run<mfma_i32_16x16x32_i8, option::clamp>();
  run<mfma_f32_16x16x4_4b_f16, option::cbsz<3>>();
  run<mfma_f32_16x16x4_4b_f16, option::cbsz<1>, option::abid<2>>();
  run<mfma_f32_16x16x16_f16, option::blgp<1>>();
  run<mfma_f32_16x16x16_f16, option::tied>();
  run<mfma_f32_16x16x16_f16, option::negate_a>();
  run<mfma_f64_16x16x4_f64, option::absolute_c>();
  run<mfma_f32_16x16x16_f16, option::index_set<1>>();
  run<mfma_f32_16x16x16_f16, option::a_scale_set<1>>();
}
#elif defined(OPERANDS)
__global__ void illegal_operands(const float* values) {
  [[maybe_unused]] const index_operand<mfma_f32_16x16x16_f16> index;
  run<mfma_f32_16x16x32_f16>();
  run<smfmac_f32_16x16x32_f16>();
  a_operand<mfma_f32_16x16x16_f16> halves;
  load_operand(halves, values, {16, 1});
  c_operand<wmma_f32_16x16x16_f16_w32> narrow_wave;
  load_operand(narrow_wave, values, {16, 1});
}
#endif
