// Issues one matrix instruction, so that no other touches its registers while it runs.
#pragma once

#include "../instruction_table.hpp"
#include "hazards.hpp"

namespace mfmafrag::detail {

/// On gfx125x vector instructions run beside a WMMA, and nothing checks their registers. This many, after it, must
/// leave D unread, and all its operands unwritten. The figures are LLVM's.
MFMAFRAG_CONSTEXPR int overlapping_instructions(const instruction_info& info, bool at_full_rate) {
  if (info.first != instruction_set::gfx1250 || info.a == number_format::f32) return 0;
  const bool both_fp4 = info.selects_format && info.a == number_format::fp4 && info.b == number_format::fp4;
  const bool is_short = both_fp4 || (info.k == 64 && !is_integer(info.a));
  if (!at_full_rate) return is_short || bits_of(info.a) == 16 ? 8 : 16;
  return is_integer(info.a) ? 8 : 4;
}

#ifdef __gfx1250__  // Its relatives take two to four times as long.
inline constexpr bool has_full_rate_wmma = true;
#else
inline constexpr bool has_full_rate_wmma = false;
#endif

#ifdef __AMDGCN__
template <int Count>
using word_vector __attribute__((ext_vector_type(Count))) = unsigned;

/// A copy of C for WMMAs alone. The last of them leaves its D there, where the compiler does protect it.
template <int Count>
MFMAFRAG_DEVICE words<Count> own_sums(words<Count> c) {
  return bit_cast<words<Count>>(kept_in_place<true>(bit_cast<word_vector<Count>>(c)));
}

/// Whether the compiler knows C to be zero, which takes no register.
template <int Count>
MFMAFRAG_DEVICE bool is_constant_zero(words<Count> c) {
  unsigned any = 0;
  MFMAFRAG_UNROLL
  for (const unsigned word : c.items) any |= word;
  return __builtin_constant_p(any) && any == 0;
}

/// The instruction, followed at once by so many v_nop. Volatile assembly holds the WMMA between the two barriers, and
/// they keep all else out.
template <int Nops, class Instruction, class Options, class A, class B, int Count, class... More>
MFMAFRAG_DEVICE auto with_vector_nops(A a, B b, words<Count> c, More... more) {
  static_assert(Nops == 4 || Nops == 8 || Nops == 16);
  auto sums = bit_cast<word_vector<Count>>(c);
  __builtin_amdgcn_sched_barrier(0);
  __asm__ volatile("" : "+v"(sums));
  constexpr int of_d = result_words(Instruction::info, Count);
  auto d =
      bit_cast<word_vector<of_d>>(Instruction::template call<Options>(a, b, bit_cast<words<Count>>(sums), more...));
#define MFMAFRAG_NOPS "v_nop\n\tv_nop\n\tv_nop\n\tv_nop\n\t"
  if constexpr (Nops == 4) __asm__ volatile(MFMAFRAG_NOPS : "+v"(d));
  if constexpr (Nops == 8) __asm__ volatile(MFMAFRAG_NOPS MFMAFRAG_NOPS : "+v"(d));
  if constexpr (Nops == 16) __asm__ volatile(MFMAFRAG_NOPS MFMAFRAG_NOPS MFMAFRAG_NOPS MFMAFRAG_NOPS : "+v"(d));
#undef MFMAFRAG_NOPS
  __builtin_amdgcn_sched_barrier(0);
  return bit_cast<words<of_d>>(d);
}

/// `d`, a wait state later than the compiler reckons: it does not count assembly.
template <int Count>
MFMAFRAG_DEVICE words<Count> after_hidden_wait_state(words<Count> d) {
  auto held = bit_cast<word_vector<Count>>(d);
  __asm__("s_nop 0" : "+v"(held));
  return bit_cast<words<Count>>(held);
}
#endif

/// gfx950's slowest MFMAs need 20 wait states before their result is read, and clang 20 to 23 are content with exactly
/// 19 (llvm-project#222040). Those of f32 and f64 need fewer.
MFMAFRAG_CONSTEXPR bool is_a_wait_state_short(const instruction_info& info, instruction_set isa) {
  return isa == instruction_set::cdna4 && info.cycles == 64 && bits_of(info.a) < 32;
}

/// `Instruction::call`, with what the compiler leaves out.
///
/// Clang 22 lets a v_dual, or a transcendental, touch a running WMMA's registers (llvm-project#183573, #186269). So
/// there each WMMA is followed by nothing but v_nop for as long as it runs. Clang 23 still lets any instruction
/// overwrite C (llvm-project#222932), so there D takes C's registers, if it fits them.
template <class Instruction, class Options, int A, int B, int C, class... More>
MFMAFRAG_DEVICE auto issue_safely(words<A> a, words<B> b, words<C> c, More... more) {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  constexpr instruction_info info = Instruction::info;
  constexpr int overlapping = overlapping_instructions(info, has_full_rate_wmma);
  if constexpr (overlapping > 0 && (is_before_clang<23> || info.c != info.d)) {
    return detail::with_vector_nops<overlapping, Instruction, Options>(a, b, c, more...);
  } else if constexpr (overlapping > 0) {
    return Instruction::template call<Options>(a, b, detail::is_constant_zero(c) ? c : detail::own_sums(c), more...);
  } else if constexpr (is_a_wait_state_short(info, current_isa)) {
    return detail::after_hidden_wait_state(Instruction::template call<Options>(a, b, c, more...));
  } else {
    return Instruction::template call<Options>(a, b, c, more...);
  }
#else
  return Instruction::template call<Options>(a, b, c, more...);
#endif
}

}  // namespace mfmafrag::detail
