// Issues matrix instructions so that no other instruction touches their registers while they run.
#pragma once

#include "../instruction_table.hpp"
#include "hazards.hpp"
#include "kernel_start.hpp"

namespace mfmafrag::detail {

#ifdef __gfx1250__  // Its relatives take two to four times as long.
inline constexpr bool has_full_rate_wmma = true;
#else
inline constexpr bool has_full_rate_wmma = false;
#endif

/// On gfx125x vector instructions run beside a WMMA, and nothing checks their registers. This many, after it, must
/// leave D unread and all its operands unwritten. The figures are LLVM's, rounded up to four.
MFMAFRAG_CONSTEXPR int overlapping_instructions(const instruction_info& info) {
  if (info.first != instruction_set::gfx1250 || info.a == number_format::f32) return 0;
  if (has_full_rate_wmma) return is_integer(info.a) ? 8 : 4;
  const bool both_fp4 = info.selects_format && info.a == number_format::fp4 && info.b == number_format::fp4;
  return both_fp4 || (info.k <= 64 && !is_integer(info.a)) ? 8 : 16;
}

/// How many wait states the compiler can leave out before an MFMA's result is read on gfx950.
MFMAFRAG_CONSTEXPR int missing_wait_states(const instruction_info& info) {
  const bool is_narrow = bits_of(info.a) < 32;
  // The slowest need 20, and clang 20 to 23 are content with exactly 19 (llvm-project#222040).
  if (current_isa == instruction_set::cdna4) return is_narrow && info.cycles == 64 ? 1 : 0;
  // Generic code runs there too, but gets gfx942's shorter waits (llvm-project#117262, #126132).
  if (current_isa != instruction_set::cdna_generic) return 0;
  return is_narrow ? 1 : info.a == number_format::f64 && info.m == 16 ? 8 : 0;
}

/// What the library adds to a matrix instruction.
enum class issue_guard {
  none,
  /// Nothing but v_nop follows the WMMA for as long as it runs. Clang 22 would put a v_dual or a transcendental there
  /// (llvm-project#183573, #186269).
  idle,
  /// D takes C's registers, since clang 23 protects only D (llvm-project#222932). And v_nop follow the last WMMA of a
  /// product, since it looks at each basic block only once, and so can miss the way round a loop.
  in_place,
  /// The `missing_wait_states` follow in assembly, which the compiler does not count.
  more_wait_states,
};

MFMAFRAG_CONSTEXPR issue_guard issue_guard_of(const instruction_info& info) {
  if (overlapping_instructions(info) > 0) {
    const bool fits_c = info.c == info.d;
    // Clang 23 takes these for as quick as fp4 by fp4.
    const bool is_underrated = !has_full_rate_wmma && info.selects_format && info.a != info.b;
    return is_before_clang<23> || !fits_c || is_underrated ? issue_guard::idle : issue_guard::in_place;
  }
  return missing_wait_states(info) > 0 ? issue_guard::more_wait_states : issue_guard::none;
}

#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
template <int Count>
using word_vector __attribute__((ext_vector_type(Count))) = unsigned;

template <int Count>
MFMAFRAG_DEVICE word_vector<Count> as_vector(words<Count> value) {
  return bit_cast<word_vector<Count>>(value);
}

/// Whether the compiler knows the value to be zero, which takes no register.
template <int Count>
MFMAFRAG_DEVICE bool is_constant_zero(words<Count> value) {
  unsigned any = 0;
  MFMAFRAG_UNROLL
  for (const unsigned word : value.items) any |= word;
  return __builtin_constant_p(any) && any == 0;
}

#define MFMAFRAG_FOUR_NOPS "v_nop\n\tv_nop\n\tv_nop\n\tv_nop"

/// `Instruction::call`, with its guard. `end_products` must follow the last of a run.
template <class Instruction, class Options, int WordsA, int WordsB, int WordsC, class... More>
MFMAFRAG_DEVICE auto issue_guarded(words<WordsA> a, words<WordsB> b, words<WordsC> c, More... more) {
  using result = words<result_words(Instruction::info, WordsC)>;
  constexpr issue_guard needed = issue_guard_of(Instruction::info);
  if constexpr (needed == issue_guard::idle) {
    // Volatile assembly holds the WMMA between the two barriers, and they keep all else out.
    auto sums = detail::as_vector(c);
    __builtin_amdgcn_sched_barrier(0);
    __asm__ volatile("" : "+v"(sums));
    auto d = detail::as_vector(Instruction::template call<Options>(a, b, bit_cast<words<WordsC>>(sums), more...));
    constexpr int nops = overlapping_instructions(Instruction::info);
    MFMAFRAG_UNROLL
    for (int i = 0; i < nops; i += 4) __asm__ volatile(MFMAFRAG_FOUR_NOPS : "+v"(d));
    __builtin_amdgcn_sched_barrier(0);
    return bit_cast<result>(d);
  } else if constexpr (needed == issue_guard::in_place) {
    // Only WMMAs read this copy, and the last of them overwrites it.
    if (!detail::is_constant_zero(c)) c = bit_cast<words<WordsC>>(kept_in_place<true>(detail::as_vector(c)));
    return Instruction::template call<Options>(a, b, c, more...);
  } else if constexpr (needed == issue_guard::more_wait_states) {
    constexpr int further = missing_wait_states(Instruction::info) - 1;
    auto d = detail::as_vector(Instruction::template call<Options>(a, b, c, more...));
    __asm__("s_nop %1" : "+v"(d) : "n"(further));
    return bit_cast<result>(d);
  } else {
    return Instruction::template call<Options>(a, b, c, more...);
  }
}

/// The instructions that gave these results have ended before their basic block does.
template <class Instruction, int Count, int Results>
MFMAFRAG_DEVICE void end_products(words<Count> (&results)[Results]) {
  require_begun_kernel();
  if constexpr (issue_guard_of(Instruction::info) == issue_guard::in_place) {
    unsigned link = 0;  // It orders the statements. If they were volatile, no load could pass them.
    MFMAFRAG_UNROLL
    for (const words<Count>& d : results) __asm__("" : "+s"(link) : "v"(detail::as_vector(d)));
    constexpr int nops = overlapping_instructions(Instruction::info);
    MFMAFRAG_UNROLL
    for (int i = 0; i < nops; i += 4) __asm__(MFMAFRAG_FOUR_NOPS : "+s"(link));
    MFMAFRAG_UNROLL
    for (words<Count>& d : results) {
      auto held = detail::as_vector(d);
      __asm__("" : "+v"(held) : "s"(link));
      d = bit_cast<words<Count>>(held);
    }
  }
}

#undef MFMAFRAG_FOUR_NOPS
#else
template <class Instruction, class Options, int WordsA, int WordsB, int WordsC, class... More>
MFMAFRAG_DEVICE auto issue_guarded(words<WordsA> a, words<WordsB> b, words<WordsC> c, More... more) {
  return Instruction::template call<Options>(a, b, c, more...);
}

template <class Instruction, int Count, int Results>
MFMAFRAG_DEVICE void end_products(words<Count> (& /*results*/)[Results]) {}
#endif

/// A run of one instruction.
template <class Instruction, class Options, int WordsA, int WordsB, int WordsC, class... More>
MFMAFRAG_DEVICE words<result_words(Instruction::info, WordsC)> issue_alone(words<WordsA> a, words<WordsB> b,
                                                                           words<WordsC> c, More... more) {
  words<result_words(Instruction::info, WordsC)> d[] = {detail::issue_guarded<Instruction, Options>(a, b, c, more...)};
  detail::end_products<Instruction>(d);
  return d[0];
}

}  // namespace mfmafrag::detail
