// On gfx125x a wave's first vector instruction must be a harmless one, and its first access to memory must stand
// outside any clause. Clang 23 begins every kernel with such a pair (llvm-project#208467). With clang 22 a kernel must
// write the pair itself, and one that multiplies without having done so is refused.
#pragma once

#include "../targets.hpp"
#include "hazards.hpp"

namespace mfmafrag::detail {

#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
inline constexpr bool must_begin_kernels = current_isa == instruction_set::gfx1250 && is_before_clang<23>;

/// Always true, but the compiler knows that only after `begin_kernel`.
MFMAFRAG_DEVICE bool has_begun() { return __builtin_amdgcn_groupstaticsize() != ~1U; }

MFMAFRAG_DEVICE void begin_kernel() {
  if constexpr (must_begin_kernels) {
    __asm__ volatile("v_nop\n\tglobal_prefetch_b8 v0, %0 scope:SCOPE_SE" : : "s"(0ULL));  // A prefetch cannot fault.
    __builtin_amdgcn_sched_barrier(0);  // `keep_order` would compute the thread's index first.
    const bool fact = has_begun();
    __builtin_assume(fact);
  }
}

/// The refusal is the name of an undefined symbol. So no code object comes of the kernel, but its assembly can be read.
MFMAFRAG_DEVICE void require_begun_kernel() {
#ifndef MFMAFRAG_TRUST_COMPILER
  if constexpr (must_begin_kernels) {
    const bool is_known = has_begun();
    if (__builtin_constant_p(is_known)) return;
    __asm__ volatile(
        ".long \"mfmafrag: clang 22 omits two instructions with which every kernel for gfx125x must start "
        "(llvm-project#208467). Use clang 23, or optimise and begin each kernel with "
        "mfmafrag::this_wave::begin_kernel()\"@rel32@lo");
  }
#endif
}
#else
MFMAFRAG_DEVICE void begin_kernel() {}
#endif

}  // namespace mfmafrag::detail
