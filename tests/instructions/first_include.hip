// On the emulator a header names the target. instructions.hpp must see it when included first, and must
// object if the catalogue was read without it.
#ifdef CATALOGUE_FIRST
#include <mfmafrag/catalogue.hpp>
#endif
#include <mfmafrag/instructions.hpp>

using mfma = mfmafrag::instructions::mfma_f32_16x16x4_f32;
static_assert(mfma::info.runs_on(mfmafrag::current_target()));

__global__ void multiply(mfmafrag::c_operand<mfma>* sums) {
  *sums = mfmafrag::execute(mfmafrag::a_operand<mfma>{}, mfmafrag::b_operand<mfma>{}, *sums);
}
