// The part of the catalogue that plain fragments choose from: one dense product, inputs of 8 bits or more.
#pragma once

#include "amd/mfma.hpp"
#include "amd/wmma.hpp"
#include "nvidia/mma.hpp"

namespace mfmafrag::detail {

/// Those of every target; `info.runs_on` picks one target's.
using dense_instructions = join<mfma_instructions, wmma_instructions, mma_instructions>;

}  // namespace mfmafrag::detail
