// What clang 18 to 23 get wrong around a matrix instruction, and the cures. The audit tool finds such faults.
#pragma once

#include "../instruction.hpp"

namespace mfmafrag::detail {

/// A mended fault has no builtin to test for. AMD's builds call themselves 22.0, and may be older than a fix in 22.1.
#ifdef __clang__
template <int Major>
inline constexpr bool is_before_clang = __clang_major__ * 100 + __clang_minor__ <= Major * 100;
#else
template <int Major>
inline constexpr bool is_before_clang = true;
#endif

/// A matrix instruction needs every lane, but LLVM does not know that of WMMA and of the f8f6f4 MFMAs. If only some
/// lanes use the result, it moves the instruction into their branch (llvm-project#165602, #178314, #178627).
MFMAFRAG_CONSTEXPR bool may_sink(const instruction_info& info) {
  const matrix_hazard hazard = family_of(info.first).hazard;
  return info.selects_format || hazard == matrix_hazard::sinking ||
         (hazard == matrix_hazard::sinking_before_22 && is_before_clang<22>);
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
  const family facts = family_of(isa);
  if (facts.hazard != matrix_hazard::mixed_passes || info.d == number_format::f64) return false;
  if (info.a == number_format::f32) return true;  // It runs on the vector unit.
  const int words_of_a = info.m * stored_k(info) * bits_of(info.a) / 32 / info.wave_size;
  const bool inherited = words_of_a < static_cast<int>(facts.usual_operand);
  return info.blocks == 1 && (inherited || info.cycles != info.m);
}

/// The wait states between an instruction of so many cycles and a different one that takes its sums.
MFMAFRAG_CONSTEXPR int wait_states_after(int cycles) { return cycles / 4 + 2; }

/// After so many, any MFMA has ended.
inline constexpr int most_wait_states = 20;

/// The same for those that sum one tile of this height, in elements of so many bytes.
MFMAFRAG_CONSTEXPR int wait_states_to_end(int height, int bytes) {
  return height == 16 && bytes < 8 ? 12 : most_wait_states;
}

#ifdef __AMDGCN__
/// It has no builtin, and the compiler would not count the wait states of inline assembly.
__attribute__((device)) void s_nop(short further_wait_states) __asm("llvm.amdgcn.s.nop");
#endif

template <int WaitStates>
MFMAFRAG_DEVICE void idle() {
#ifdef __AMDGCN__
  constexpr int longest = 8;
  constexpr short further = smaller(WaitStates, longest) - 1;  // At -O0 only a constant becomes an immediate.
  s_nop(further);
  if constexpr (WaitStates > longest) idle<WaitStates - longest>();
#endif
}

/// No matrix instruction after this point issues within `WaitStates` of one before it.
template <int WaitStates>
MFMAFRAG_DEVICE void separate_matrix_instructions() {
#ifdef __AMDGCN__
  constexpr int longest = 8, vector_and_memory_instructions = 0x7f2;
  __builtin_amdgcn_sched_barrier(vector_and_memory_instructions);
  constexpr short further = smaller(WaitStates, longest) - 1;  // At -O0 only a constant becomes an immediate.
  s_nop(further);
  if constexpr (WaitStates > longest) return separate_matrix_instructions<WaitStates - longest>();
  __builtin_amdgcn_sched_barrier(vector_and_memory_instructions);
#endif
}

/// Whether products of other instructions may come just before or after a product, on the same accumulator.
enum class mixing { possible, ruled_out };

#ifdef MFMAFRAG_UNMIXED_PRODUCTS
inline constexpr mixing usual_mixing = mixing::ruled_out;
#else
inline constexpr mixing usual_mixing = mixing::possible;
#endif

/// While it lives, `Instruction` may be issued any number of times, at a safe distance from all others.
template <class Instruction, mixing Mixing = usual_mixing>
class kept_apart {
 public:
  MFMAFRAG_DEVICE kept_apart() {
    if constexpr (is_odd) separate_matrix_instructions<wait_states_after(cycles_of_others)>();
  }
  MFMAFRAG_DEVICE ~kept_apart() {
    if constexpr (is_odd) separate_matrix_instructions<wait_states_after(cycles)>();
  }

 private:
  static constexpr bool is_odd = Mixing == mixing::possible && is_odd_one_out(Instruction::info, current_isa);
  static constexpr int cycles = Instruction::info.cycles;
  static constexpr int cycles_of_others = Instruction::info.blocks == 1 ? Instruction::info.m : cycles;
};

/// If gfx908's steps may overlap, LLVM moves the sums between accumulation registers on every trip round the
/// caller's loop, at two instructions a register.
MFMAFRAG_DEVICE void end_step() {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  [[maybe_unused]] constexpr int all_but_matrix_instructions = 0x7f6;
  if constexpr (current_family.hazard == matrix_hazard::overlapping_steps) {
    __builtin_amdgcn_sched_barrier(all_but_matrix_instructions);
  }
#endif
}

}  // namespace mfmafrag::detail
