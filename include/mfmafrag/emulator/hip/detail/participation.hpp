// Stops a vote or a lane move whose result depends on who takes part, unless the emulator knows who does.
//
// Where branches are out of sight, lanes that reach one call in different rounds of a loop look just like lanes in
// step.
#pragma once

#include "divergence.hpp"
#include "loops.hpp"
#include "settings.hpp"

namespace mfmafrag_emulator::detail {

// A vote or a lane move as the user wrote it.
struct lane_call {
  const char* name;
  call_site site;
  lane_mask promised = 0;  // The lanes that the caller says are together: a `_sync` mask, or a cooperative group.
};

// What all requests of such calls begin with.
struct lane_request {
  const lane_call* call;
};

inline const char* name_of_call(lane_mask group) { return request_of<lane_request>(first_lane(group)).call->name; }

// Whether the lanes that the caller named are here, and name the same.
inline bool is_promise_kept(int lane, lane_mask group) {
  const lane_mask promised = request_of<lane_request>(lane).call->promised;
  if ((promised & bit(lane)) == 0 || (promised & this_wave().live & ~group) != 0) return false;
  for (lane_mask rest = promised & group; rest != 0; rest &= rest - 1) {
    if (request_of<lane_request>(first_lane(rest)).call->promised != promised) return false;
  }
  return true;
}

inline bool are_promises_kept(lane_mask group) {
  bool are_kept = true;
  for (lane_mask rest = group; rest != 0; rest &= rest - 1) are_kept &= is_promise_kept(first_lane(rest), group);
  return are_kept;
}

// The library checks that its waves are whole.
MFMAFRAG_EMULATOR_INLINE bool may_be_guessed(lane_mask group) {
  if (device.follows_branches && group == this_wave().live && this_wave().histories.empty()) return false;
  return !is_in_library(lane_at(first_lane(group)).site) && !settings().allows_guesses;
}

inline constexpr std::int64_t depends_on_lanes = -1;

// `outcome` is what any of `group` would get without the others, or beside further lanes that have the same outcome.
MFMAFRAG_EMULATOR_ENTRY void require_known_lanes(lane_mask group, const char* name, std::int64_t outcome) {
  const lane_state& leader = lane_at(first_lane(group));
  call_history* history = nullptr;
  for (call_history& each : this_wave().histories) {
    if (is_same_call(each, leader)) history = &each;
  }
  if (history == nullptr) history = &this_wave().histories.emplace_back(call_history{leader, group, outcome});
  // A lane that has missed a call that it should have made is in another round from then on.
  history->always_present = (group & ~history->always_present) == 0 ? group : 0;
  if (history->outcome != outcome) history->outcome = depends_on_lanes;
  if (history->outcome != depends_on_lanes) return;

  bool& is_decided = leader.path->is_decided;
  const bool has_late_lanes = history->always_present == 0;
  if (device.follows_branches) {
    if (!has_late_lanes || is_decided) return;
    is_decided = !leaves_loop(*leader.path, device.block->lane_entry);
    if (is_decided) return;
    stop(first_lane(group),
         "cannot decide which lanes take part in %s at %s:%d: lanes reach it as they leave a loop in different rounds, "
         "and hipcc may run it for all of them together. Move it behind the loop",
         name, leader.site.file, leader.site.line);
  }
  is_decided = is_decided || (device.job->sees.exact_calls && keeps_to_rounds(*leader.path, device.block->lane_entry));
  if (is_decided && !has_late_lanes) return;
  stop(first_lane(group),
       "cannot decide which lanes take part in %s at %s:%d: compile with mfmafrag-emulate, which follows every branch. "
       "If you know that lanes never reach it in different rounds of a loop, set MFMAFRAG_EMULATOR_GUESSES=allow",
       name, leader.site.file, leader.site.line);
}

}  // namespace mfmafrag_emulator::detail
