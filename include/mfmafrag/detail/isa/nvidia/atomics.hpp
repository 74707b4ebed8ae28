// NVIDIA's atomic addition of two 16-bit floats. See amd/atomics.hpp for the contract.
#pragma once

#include "../../core/format.hpp"
#include "../runtime.hpp"
#include "../targets.hpp"

namespace mfmafrag::detail {

template <number_format Format>
inline constexpr bool adds_pairs_atomically = Format == number_format::f16 || current_isa == instruction_set::sm90;

template <number_format Format>
MFMAFRAG_DEVICE void add_pair_atomically(void* address, unsigned terms) {
  if constexpr (Format == number_format::f16) {
    asm volatile("red.add.noftz.f16x2 [%0], %1;" : : "l"(address), "r"(terms) : "memory");
  } else {
    asm volatile("red.add.noftz.bf16x2 [%0], %1;" : : "l"(address), "r"(terms) : "memory");
  }
}

}  // namespace mfmafrag::detail
