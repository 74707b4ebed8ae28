// How a row of an AMD table calls its builtin.
#pragma once

#include "../instruction_table.hpp"
#include "hazards.hpp"

namespace mfmafrag::detail {

/// Registers that become whichever vector type a builtin's parameter has.
template <int Count>
struct builtin_operand {
  words<Count> value;

  template <class Vector, class = char[sizeof(Vector) == sizeof(words<Count>) ? 1 : -1]>
  MFMAFRAG_DEVICE operator Vector() const {
    return bit_cast<Vector>(value);
  }
};

template <int Count>
MFMAFRAG_DEVICE builtin_operand<Count> pass(words<Count> value) {
  return {value};
}

}  // namespace mfmafrag::detail

// clang-format off
/// How the facts of an AMD row begin.
#define MFMAFRAG_AMD_NAMES(mnemonic, builtin)                                                                \
  MFMAFRAG_HAS_AMD_BUILTIN(builtin), "v_" #mnemonic, "__builtin_amdgcn_" #builtin

/// The statement that calls an AMD builtin.
#define MFMAFRAG_BUILTIN(builtin, ...)                                                                       \
  return detail::bit_cast<detail::words<WordsD>>(                                                            \
      detail::kept_in_place<detail::may_sink(info)>(__builtin_amdgcn_##builtin(__VA_ARGS__)))
// clang-format on
