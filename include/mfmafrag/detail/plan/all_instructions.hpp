// The whole catalogue, and its families beyond the dense instructions.
#pragma once

#include "../isa/amd/mfma_blocks.hpp"
#include "../isa/amd/scaled.hpp"
#include "../isa/amd/sparse.hpp"
#include "../isa/amd/wmma_narrow.hpp"
#include "../isa/nvidia/mma_narrow.hpp"
#include "../isa/nvidia/sparse.hpp"
#include "instruction_choice.hpp"

namespace mfmafrag::detail {

using int4_instructions = join<wmma_int4_instructions, mma_int4_instructions>;
using sparse_instructions = join<smfmac_instructions, swmmac_instructions, mma_sparse_instructions>;

/// Without scales. `dense_instructions` has gfx950's pairs of 8-bit formats too.
using f8f6f4_instructions =
    join<f8f6f4_pairs<instructions::mfma_f32_16x16x128_f8f6f4>, f8f6f4_pairs<instructions::mfma_f32_32x32x64_f8f6f4>,
         f8f6f4_pairs<instructions::wmma_f32_16x16x128_f8f6f4>>;

using all_instructions =
    join<mfma_fixed_formats, multi_block_instructions, wmma_instructions, wmma_narrow_instructions, mma_instructions,
         int4_instructions, sparse_instructions, f8f6f4_instructions, scaled_instructions>;

}  // namespace mfmafrag::detail
