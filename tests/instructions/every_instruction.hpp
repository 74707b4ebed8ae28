// A kernel that executes any of the target's instructions, with any of a few sets of modifiers.
#pragma once

#include <hip/hip_runtime.h>

#include <mfmafrag/instructions.hpp>

#ifndef DRAWS
#define DRAWS 2  // Sets of modifiers for each instruction, besides none.
#endif

/// One lane's registers, for each `mfmafrag::operand`.
struct lane_registers {
  unsigned of[7][32];
};

/// Draw 0 is no modifiers. Odd draws are pseudo-random, and each even one is the opposite of the one before,
/// so that every flag is seen both ways.
MFMAFRAG_CONSTEXPR mfmafrag::modifiers drawn_modifiers(const mfmafrag::instruction_info& info,
                                                       mfmafrag::instruction_set isa, int draw) {
  mfmafrag::modifiers with = mfmafrag::highest_modifiers(info, isa);
  unsigned state = (draw + 1) / 2 + 7 * static_cast<int>(info.a) + 131 * static_cast<int>(info.b);
  for (const char* letter = info.type; *letter != '\0'; ++letter) state = state * 31 + *letter;
  const auto next = [&state, draw](int highest) {
    state = state * 1664525 + 1013904223;
    const int value = static_cast<int>(state >> 16) % (highest + 1);
    return draw == 0 ? 0 : draw % 2 == 1 ? value : highest - value;
  };
  bool* const flags[] = {&with.a_unsigned, &with.b_unsigned, &with.clamp,    &with.opsel,     &with.tied,
                         &with.negate_a,   &with.negate_b,   &with.negate_c, &with.absolute_c};
  int* const numbers[] = {&with.cbsz, &with.blgp, &with.index_set, &with.a_scale_set, &with.b_scale_set};
  for (bool* flag : flags) *flag = next(*flag ? 1 : 0) != 0;
  for (int* number : numbers) *number = next(*number);
  with.abid = next((1 << with.cbsz) - 1);
  return with;
}

/// The draws that an instruction is run with. Where 25 pairs of formats share an opcode, they share the
/// draws.
MFMAFRAG_CONSTEXPR bool is_drawn(const mfmafrag::instruction_info& info, mfmafrag::instruction_set isa,
                                 int draw) {
  const mfmafrag::modifiers highest = mfmafrag::highest_modifiers(info, isa);
  if (!highest.clamp && !highest.negate_a && !highest.negate_c &&
      highest.blgp + highest.index_set + highest.b_scale_set == 0) {
    return draw == 0;
  }
  return !info.selects_format || draw == (static_cast<int>(info.a) + static_cast<int>(info.b)) % (DRAWS + 1);
}

template <class Instruction, int Draw>
struct drawn_option {
  static MFMAFRAG_CONSTEXPR void apply(mfmafrag::modifiers& with) {
    with = drawn_modifiers(Instruction::info, mfmafrag::current_target().isa, Draw);
  }
};

template <class Instruction, mfmafrag::operand Which>
MFMAFRAG_DEVICE auto fetch(const lane_registers* lane) {
  mfmafrag::instruction_operand<Instruction, Which> result;
  __builtin_memcpy(&result.registers, lane->of[static_cast<int>(Which)], sizeof result.registers);
  return result;
}

/// A function of its own, so that the disassembly shows which code is whose.
template <class Instruction, int Draw>
__device__ __attribute__((noinline)) void execute_once(lane_registers* lane) {
  using mfmafrag::operand;
  using option = drawn_option<Instruction, Draw>;
  const auto a = fetch<Instruction, operand::a>(lane);
  const auto b = fetch<Instruction, operand::b>(lane);
  const auto c = fetch<Instruction, operand::c>(lane);
  mfmafrag::d_operand<Instruction> d;
  if constexpr (Instruction::info.sparse) {
    d = mfmafrag::execute<option>(a, b, c, fetch<Instruction, operand::index>(lane));
  } else if constexpr (Instruction::info.scale_block != 0) {
    d = mfmafrag::execute<option>(a, b, c, fetch<Instruction, operand::a_scale>(lane),
                                  fetch<Instruction, operand::b_scale>(lane));
  } else {
    d = mfmafrag::execute<option>(a, b, c);
  }
  __builtin_memcpy(lane->of[static_cast<int>(operand::d)], &d.registers, sizeof d.registers);
}

template <class Instruction, int Draw = 0>
MFMAFRAG_DEVICE void execute_draw(int draw, lane_registers* lane) {
  constexpr bool exists = is_drawn(Instruction::info, mfmafrag::current_target().isa, Draw);
  if constexpr (exists) {
    if (draw == Draw) execute_once<Instruction, Draw>(lane);
  }
  if constexpr (Draw < DRAWS) execute_draw<Instruction, Draw + 1>(draw, lane);
}

template <class Instruction>
MFMAFRAG_DEVICE void count_down(int& position, int draw, lane_registers* lane) {
  constexpr bool exists =
      mfmafrag::detail::device_pass && Instruction::info.runs_on(mfmafrag::current_target());
  if constexpr (exists) {
    if (position-- == 0) execute_draw<Instruction>(draw, lane);
  }
}

template <class... Instructions>
MFMAFRAG_DEVICE void execute_from(mfmafrag::detail::type_list<Instructions...> /*list*/, int position,
                                  int draw, lane_registers* lane) {
  (count_down<Instructions>(position, draw, lane), ...);
}

/// `position` is the instruction's in `instructions_of(the target)`.
// NOLINTNEXTLINE(misc-definitions-in-headers): a kernel cannot be inline, and each program includes it once.
__global__ void execute_any(int position, int draw, lane_registers* lanes) {
  execute_from(mfmafrag::detail::all_instructions{}, position, draw, lanes + threadIdx.x);
}
