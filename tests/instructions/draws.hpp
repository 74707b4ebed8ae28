// The sets of modifiers that each instruction is tested with. They are the same on the host and the device.
#pragma once

#include <mfmafrag/detail/isa/operands.hpp>

#ifndef FIRST_DRAW
#define FIRST_DRAW 1
#endif
#ifndef LAST_DRAW
#define LAST_DRAW 2
#endif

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
MFMAFRAG_CONSTEXPR bool is_drawn(const mfmafrag::instruction_info& info, mfmafrag::instruction_set isa, int draw) {
  if (draw < FIRST_DRAW || draw > LAST_DRAW) return false;
  const int turn = (static_cast<int>(info.a) + static_cast<int>(info.b)) % (LAST_DRAW - FIRST_DRAW + 1);
  if (info.selects_format) return draw == FIRST_DRAW + turn;
  if (draw == FIRST_DRAW || info.sparse || info.scale_block != 0) return true;
  const mfmafrag::modifiers highest = mfmafrag::highest_modifiers(info, isa);
  return highest.clamp || highest.negate_c || highest.blgp > 0;
}
