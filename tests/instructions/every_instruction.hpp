// A kernel that executes any of the target's instructions, with any of a few sets of modifiers.
#pragma once

#include <hip/hip_runtime.h>

#include <mfmafrag/instructions.hpp>

#include "draws.hpp"

/// One lane's registers, for each `mfmafrag::operand`.
struct lane_registers {
  unsigned of[7][32];
};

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

template <class Instruction, int Draw = FIRST_DRAW>
MFMAFRAG_DEVICE void execute_draw(int draw, lane_registers* lane) {
  constexpr bool exists = is_drawn(Instruction::info, mfmafrag::current_target().isa, Draw);
  if constexpr (exists) {
    if (draw == Draw) execute_once<Instruction, Draw>(lane);
  }
  if constexpr (Draw < LAST_DRAW) execute_draw<Instruction, Draw + 1>(draw, lane);
}

template <class Instruction>
MFMAFRAG_DEVICE void count_down(int& position, int draw, lane_registers* lane) {
  constexpr bool exists = mfmafrag::detail::device_pass && Instruction::info.runs_on(mfmafrag::current_target());
  if constexpr (exists) {
    if (position-- == 0) execute_draw<Instruction>(draw, lane);
  }
}

template <class... Instructions>
MFMAFRAG_DEVICE void execute_from(mfmafrag::detail::type_list<Instructions...> /*list*/, int position, int draw,
                                  lane_registers* lane) {
  // Not a fold, which older clangs limit to 256 terms.
  [[maybe_unused]] const bool counted[] = {(count_down<Instructions>(position, draw, lane), true)...};
}

/// `position` is the instruction's in `instructions_of(the target)`.
// NOLINTNEXTLINE(misc-definitions-in-headers): a kernel cannot be inline, and each program includes it once.
__global__ void execute_any(int position, int draw, lane_registers* lanes) {
  execute_from(mfmafrag::detail::all_instructions{}, position, draw, lanes + threadIdx.x);
}
