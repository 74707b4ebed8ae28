// How gfx11's matrix instructions use the copies of A and B that each group of 16 lanes holds.
//
// Each group computes its own rows of D from its own copies, as in AMD's simulator rocjitsu. AMD's manual asks for
// equal copies. rocWMMA relies on less: its groups have the same pairs of A and B, in different orders along K.
#pragma once

#include <cstring>

#include "matrix_operands.hpp"
#include "settings.hpp"

namespace mfmafrag_emulator::detail {

inline constexpr int group_lanes = 16, lane_groups = wave_size / group_lanes;

MFMAFRAG_EMULATOR_INLINE bool is_repeated(const wave_registers& registers, std::size_t bytes) {
  return std::memcmp(registers.bytes, registers.bytes + group_lanes * bytes, (wave_size - group_lanes) * bytes) == 0;
}

// Whether that group's A and B are the first group's, but for one order of K that both share.
MFMAFRAG_EMULATOR_UNCHECKED inline bool is_reordered(const matrix_unit& unit, int group) {
  constexpr int depth = 16;
  const int bits = unit.request.a.format.bits;
  const auto is_same = [&](int own, int first) {
    for (const wave_registers* registers : {&unit.a, &unit.b}) {
      for (int lane = 0; lane < group_lanes; ++lane) {
        if (read_field(registers->bytes, ((group * group_lanes + lane) * depth + own) * bits, bits) !=
            read_field(registers->bytes, (lane * depth + first) * bits, bits))
          return false;
      }
    }
    return true;
  };
  unsigned taken = 0;
  for (int own = 0; own < depth; ++own) {
    int first = 0;
    while (first < depth && ((taken >> first & 1) != 0 || !is_same(own, first))) ++first;
    if (first == depth) return false;
    taken |= 1U << first;
  }
  return true;
}

// For other differences only that simulator tells the result, and they are mostly mistakes.
[[noreturn]] inline void stop_for_unequal_copies(const matrix_unit& unit, int group) {
  const std::size_t bytes = unit.lane_bytes[0];
  for (int index = 0;; ++index) {
    const bool is_a = index < group_lanes;
    const int lane = group * group_lanes + index % group_lanes;
    const unsigned char* const registers = is_a ? unit.a.bytes : unit.b.bytes;
    if (std::memcmp(registers + lane * bytes, registers + lane % group_lanes * bytes, bytes) == 0) continue;
    const lane_state& state = lane_at(lane);
    stop(lane,
         "%s at %s:%d: %s differs from that of lane %d, and gfx11 needs it repeated every 16 lanes, but for an order "
         "of K "
         "that A and B share. If you mean each 16 lanes to use their own, set MFMAFRAG_EMULATOR_GUESSES=allow",
         state.waits_for->name, state.site.file, state.site.line, is_a ? "A" : "B", lane % group_lanes);
  }
}

// `multiply` reads the first group's A and B.
MFMAFRAG_EMULATOR_UNCHECKED inline void multiply_each_group(matrix_unit& unit, void (*multiply)()) {
  const std::size_t of_input = group_lanes * unit.lane_bytes[0], of_d = group_lanes * unit.lane_bytes[2];
  for (int group = 1; group < lane_groups && !settings().allows_guesses; ++group) {
    if (!is_reordered(unit, group)) stop_for_unequal_copies(unit, group);
  }
  unsigned char results[sizeof(unit.d.bytes)];
  for (int group = 0; group < lane_groups; ++group) {
    for (unsigned char* lanes : {unit.a.bytes, unit.b.bytes}) std::memmove(lanes, lanes + group * of_input, of_input);
    multiply();
    std::memcpy(results + group * of_d, unit.d.bytes + group * of_d, of_d);
  }
  std::memcpy(unit.d.bytes, results, lane_groups * of_d);
}

}  // namespace mfmafrag_emulator::detail
