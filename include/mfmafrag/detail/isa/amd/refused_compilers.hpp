// Compilers that leave a wait out of nearly every kernel for a target, in code that no library can reach.
// Define MFMAFRAG_TRUST_COMPILER if yours has the fix under an older version number.
#pragma once

#include "../targets.hpp"

#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__) && !defined(MFMAFRAG_TRUST_COMPILER)
namespace mfmafrag::detail {

/// AMD's builds end in .0. They cannot be dated, so those of ROCm 6.4, the first for these cards, and later pass.
inline constexpr bool waits_for_scalar_writes =
    __clang_major__ >= 21 || (__clang_major__ >= 19 && __clang_minor__ == 0);

static_assert(current_isa != instruction_set::rdna4 || waits_for_scalar_writes,
              "mfmafrag: on gfx12 this compiler lets instructions read a scalar register before it is written "
              "(llvm-project#100067, #118750). Use clang 21, or ROCm 6.4, or later");

static_assert(current_isa != instruction_set::rdna3 || wave_size == 32 || __clang_major__ >= 22,
              "mfmafrag: with 64 lanes on gfx11 this compiler lets instructions read a lane mask before it is written "
              "(llvm-project#138663). Use clang 22 or later, or leave out -mwavefrontsize64");

/// Older compilers copy an MFMA's result before issue.hpp can add its wait states, and unoptimised code spills it.
#ifdef __OPTIMIZE__
inline constexpr bool leaves_results_in_place = __clang_major__ >= 22;
#else
inline constexpr bool leaves_results_in_place = false;
#endif

static_assert(current_isa != instruction_set::cdna_generic || leaves_results_in_place,
              "mfmafrag: this compiler's code for gfx9-4-generic reads an MFMA's result too soon on gfx950 "
              "(llvm-project#126132). Optimise with clang 22 or later, or compile for gfx942 and gfx950 by name");

}  // namespace mfmafrag::detail
#endif
