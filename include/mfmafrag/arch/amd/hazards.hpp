// What clang 18 to 22 get wrong around a matrix instruction, and the cures. The audit tool finds both faults.
#pragma once

#include "../instruction.hpp"

namespace mfmafrag::detail {

/// A mended fault has no builtin to test for. AMD's builds call themselves 22.0, and may be older than the fix.
#if defined(__clang__) && __clang_major__ * 100 + __clang_minor__ >= 2201
inline constexpr bool gfx12_wmma_may_sink = false;
#else
inline constexpr bool gfx12_wmma_may_sink = true;
#endif

/// A matrix instruction needs every lane, but LLVM does not know that of WMMA and of the f8f6f4 MFMAs. If only some
/// lanes use the result, it moves the instruction into their branch (llvm-project#165602, #178314, #178627).
MFMAFRAG_CONSTEXPR bool may_sink(const instruction_info& info) {
  if (is_mfma(info.first)) return info.selects_format;
  return info.first != instruction_set::rdna4 || gfx12_wmma_may_sink;
}

/// Holds the instruction that computed `result` in its place. LLVM takes any assembly to need every lane. This
/// one is empty and not volatile, so it takes no instruction and orders nothing else.
template <bool MaySink, class Vector>
MFMAFRAG_DEVICE Vector kept_in_place(Vector result) {
#ifdef __AMDGCN__
  if constexpr (MaySink) __asm__("" : "+v"(result));
#endif
  return result;
}

#if defined(__AMDGCN__) && __clang_major__ < 19
inline constexpr bool constant_bf16_sums_crash = true;
#else
inline constexpr bool constant_bf16_sums_crash = false;
#endif

/// Clang 18 crashes on a gfx12 WMMA whose bf16 C is a constant, so it is not shown the value.
template <number_format Format, int Count>
MFMAFRAG_DEVICE words<Count> selectable_sum(words<Count> sum) {
  if constexpr (constant_bf16_sums_crash && Format == number_format::bf16) {
    MFMAFRAG_UNROLL
    for (unsigned& word : sum.items) word = kept_in_place<true>(word);
  }
  return sum;
}

/// From gfx942 on, an MFMA can take over the sums of the one before it only if both take the same passes through
/// the same unit. Otherwise it must wait, and LLVM does not see to that (llvm-project#218363).
///
/// A call cannot know what came before it. So the instructions that most kernels use, which all agree, run freely,
/// and each of the others keeps its distance on both sides. On gfx950 the others include those that it inherited.
MFMAFRAG_CONSTEXPR bool is_odd_one_out(const instruction_info& info, instruction_set isa) {
  if (!is_mfma(isa) || isa <= instruction_set::cdna2 || info.d == number_format::f64) return false;
  if (info.a == number_format::f32) return true;  // It runs on the vector unit.
  const bool inherited = isa == instruction_set::cdna4 && info.m * stored_k(info) * bits_of(info.a) < 4 * 32 * 64;
  return info.blocks == 1 && (inherited || info.cycles != info.m);
}

/// The wait states between an instruction of so many cycles and a different one that takes its sums.
MFMAFRAG_CONSTEXPR int wait_states_after(int cycles) { return cycles / 4 + 2; }

#ifdef __AMDGCN__
/// It has no builtin, and the compiler would not count the wait states of inline assembly.
__attribute__((device)) void s_nop(short further_wait_states) __asm("llvm.amdgcn.s.nop");
#endif

/// No matrix instruction after this point issues within `WaitStates` of one before it.
template <int WaitStates>
MFMAFRAG_DEVICE void separate_matrix_instructions() {
#ifdef __AMDGCN__
  constexpr int longest = 8, vector_and_memory_instructions = 0x7f2;
  __builtin_amdgcn_sched_barrier(vector_and_memory_instructions);
  s_nop(smaller(WaitStates, longest) - 1);
  if constexpr (WaitStates > longest) return separate_matrix_instructions<WaitStates - longest>();
  __builtin_amdgcn_sched_barrier(vector_and_memory_instructions);
#endif
}

#ifdef MFMAFRAG_UNMIXED_PRODUCTS
inline constexpr bool products_may_mix = false;
#else
inline constexpr bool products_may_mix = true;
#endif

/// While it lives, `Instruction` may be issued any number of times, at a safe distance from all others.
template <class Instruction>
class kept_apart {
 public:
  MFMAFRAG_DEVICE kept_apart() {
    if constexpr (is_odd) separate_matrix_instructions<wait_states_after(cycles_of_others)>();
  }
  MFMAFRAG_DEVICE ~kept_apart() {
    if constexpr (is_odd) separate_matrix_instructions<wait_states_after(cycles)>();
  }

 private:
  static constexpr bool is_odd = products_may_mix && is_odd_one_out(Instruction::info, current_isa);
  static constexpr int cycles = Instruction::info.cycles;
  static constexpr int cycles_of_others = Instruction::info.blocks == 1 ? Instruction::info.m : cycles;
};

}  // namespace mfmafrag::detail
