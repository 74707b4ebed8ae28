// On the emulator a header names the target, and the catalogue must see it even when included first.
#include <mfmafrag/catalogue.hpp>
#include <mfmafrag/instructions.hpp>

using mfma = mfmafrag::instructions::mfma_f32_16x16x4_f32;
static_assert(mfma::info.runs_on(mfmafrag::current_target()));

__global__ void multiply(mfmafrag::c_operand<mfma>* sums) {
  *sums = mfmafrag::execute(mfmafrag::a_operand<mfma>{}, mfmafrag::b_operand<mfma>{}, *sums);
}
