// Which lanes of a diverged wave go on first, when every basic block reports itself.
//
// Unoptimised code lies in the source's order, so lanes rejoin if those go first that are in the deepest call, and of
// them those at the lowest address: the arm of an `if` comes before what follows it, and a loop's body before its
// exit. Lanes run ahead and leave a trace, and that rule is then played through on the traces.
#pragma once

#include "state.hpp"

namespace mfmafrag_emulator::detail {

inline constexpr int trace_capacity = 2048;

// What a lane with a full trace waits at.
inline constexpr operation pause{"a branch", needs::any_lanes, nullptr};

// The lowest mark goes first.
MFMAFRAG_EMULATOR_INLINE void add_mark(lane_state& lane, const void* frame, const void* code) {
  const std::uint64_t room = fiber::stack_bytes - (address_of(lane.stack.top()) - address_of(frame));
  lane.trace.marks[lane.trace.size++] = room / 16 << 48 | address_of(code);
}

// Plays on as far as all of `group` go the same way, and short of the marks at which they wait.
MFMAFRAG_EMULATOR_UNCHECKED inline void skip_common_marks(lane_mask group) {
  const branch_trace& leader = lane_at(first_lane(group)).trace;
  int common = leader.size - 1 - leader.replayed;
  for (lane_mask rest = group; rest != 0; rest &= rest - 1) {
    const branch_trace& trace = lane_at(first_lane(rest)).trace;
    int same = 0;
    while (same < common && trace.replayed + same < trace.size - 1 &&
           trace.marks[trace.replayed + same] == leader.marks[leader.replayed + same])
      ++same;
    common = same;
  }
  for (; group != 0; group &= group - 1) lane_at(first_lane(group)).trace.replayed += common;
}

// The lanes among `waiting` whose next mark is the lowest. Those at a barrier let the others go on.
MFMAFRAG_EMULATOR_UNCHECKED inline lane_mask lanes_at_lowest_mark(lane_mask waiting) {
  std::uint64_t lowest = UINT64_MAX;
  lane_mask group = 0;
  for (; waiting != 0; waiting &= waiting - 1) {
    const lane_state& lane = lane_at(first_lane(waiting));
    const bool at_barrier = lane.trace.replayed == lane.trace.size - 1 && lane.waits_for->lanes == needs::workgroup;
    const std::uint64_t mark = at_barrier ? UINT64_MAX : lane.trace.marks[lane.trace.replayed];
    if (mark < lowest) group = 0;
    if (mark <= lowest) group |= bit(first_lane(waiting)), lowest = mark;
  }
  return group;
}

// The lanes that are first to reach the ends of their traces.
MFMAFRAG_EMULATOR_UNCHECKED inline lane_mask replay_traces(lane_mask waiting) {
  for (;;) {
    const lane_mask group = lanes_at_lowest_mark(waiting);
    lane_mask at_end = 0;
    for (lane_mask rest = group; rest != 0; rest &= rest - 1) {
      const branch_trace& trace = lane_at(first_lane(rest)).trace;
      if (trace.replayed == trace.size - 1) at_end |= bit(first_lane(rest));
    }
    if (at_end != 0) return at_end;
    for (lane_mask rest = group; rest != 0; rest &= rest - 1) ++lane_at(first_lane(rest)).trace.replayed;
    if (group == waiting) skip_common_marks(group);
  }
}

}  // namespace mfmafrag_emulator::detail
