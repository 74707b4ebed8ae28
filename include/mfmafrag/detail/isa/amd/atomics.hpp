// AMD's atomic addition of two 16-bit floats.
#pragma once

#include "../../core/format.hpp"
#include "memory.hpp"

namespace mfmafrag::detail {

/// Whether `add_pair_atomically` exists. gfx908 and gfx90a have one for f16, but it does nothing in fine-grained
/// memory.
template <number_format Format>
inline constexpr bool adds_pairs_atomically =
    (descends(current_isa, instruction_set::cdna_generic) || current_isa == instruction_set::rdna4 ||
     current_isa == instruction_set::gfx1250) &&
    MFMAFRAG_HAS_AMD_BUILTIN(flat_atomic_fadd_v2bf16);

/// `address` is a multiple of 4, in global memory or LDS.
template <number_format Format, class Word>
MFMAFRAG_DEVICE void add_pair_atomically(void* address, Word terms) {
  using element = conditional<Format == number_format::f16, _Float16, short>;
  using pair __attribute__((vector_size(4))) = element;
  if constexpr (Format == number_format::f16) {
    __builtin_amdgcn_flat_atomic_fadd_v2f16(vector_at<flat_space, element, 4>(address), bit_cast<pair>(terms));
  } else {
    __builtin_amdgcn_flat_atomic_fadd_v2bf16(vector_at<flat_space, element, 4>(address), bit_cast<pair>(terms));
  }
}

}  // namespace mfmafrag::detail
