// Which lanes of a diverged wave go on first, when their branches are out of sight.
//
// Lanes with the same call path are together. Of two groups, the one whose call comes first in the code should be the
// one that the other is waiting for. That is a guess, so it is checked: if a lane later reaches an operation that has
// run without it, and its presence would have changed a result, the program stops.
#pragma once

#include "state.hpp"

namespace mfmafrag_emulator::detail {

MFMAFRAG_EMULATOR_INLINE bool is_in_library(const call_site& site) {
  if (site.file == device.library_file) return true;
  // A header that the drop-in included first has a path through its folder.
  if (std::strstr(site.file, "mfmafrag/detail/") == nullptr && std::strstr(site.file, "mfmafrag/compat/") == nullptr)
    return false;
  device.library_file = site.file;
  return true;
}

// Such an operation is meant for the whole wave, so its lanes had better wait for the rest.
inline bool expects_whole_wave(const place& at) {
  return at.waits_for->lanes >= needs::whole_wave ||
         (at.waits_for->lanes != needs::any_lanes && is_in_library(at.site));
}

// Where the compiler may have copied a call, two paths to one line may be one place.
inline bool may_be_copies(const place& a, const place& b) {
  return !device.job->sees.exact_calls && !device.follows_branches && a.waits_for == b.waits_for &&
         a.site.line == b.site.line && std::strcmp(a.site.file, b.site.file) == 0;
}

MFMAFRAG_EMULATOR_INLINE bool is_same_call(const place& a, const place& b) {
  return a.path == b.path && a.waits_for == b.waits_for && a.site.line == b.site.line;
}

// The lanes among `candidates` that wait at the same place as the first of them.
MFMAFRAG_EMULATOR_UNCHECKED inline lane_mask first_group(lane_mask candidates) {
  const lane_state& leader = lane_at(first_lane(candidates));
  lane_mask group = 0;
  for (; candidates != 0; candidates &= candidates - 1) {
    const lane_state& lane = lane_at(first_lane(candidates));
    if (is_same_call(lane, leader) ||
        (may_be_copies(lane, leader) && (expects_whole_wave(leader) || is_in_library(leader.site))))
      group |= bit(first_lane(candidates));
  }
  return group;
}

inline lane_mask lanes_read_by(lane_mask group) {
  lane_mask reads = 0;
  for (; group != 0; group &= group - 1) reads |= lane_at(first_lane(group)).reads;
  return reads;
}

inline bool went_back(const lane_state& lane) {
  return lane.came_from != nullptr && !comes_before(*lane.came_from, *lane.path);
}

// Lanes that went on from where `leader` went back. They may have left its loop, or be in a branch near its end.
inline lane_mask lanes_that_went_on(const lane_state& leader, lane_mask others) {
  lane_mask found = 0;
  for (; others != 0 && went_back(leader); others &= others - 1) {
    const lane_state& lane = lane_at(first_lane(others));
    if (lane.came_from == leader.came_from && !went_back(lane) && !expects_whole_wave(lane))
      found |= bit(first_lane(others));
  }
  return found;
}

// The lowest rank goes first.
inline int rank_of(lane_mask group) {
  const lane_state& leader = lane_at(first_lane(group));
  if (expects_whole_wave(leader)) return 2 + static_cast<int>(leader.waits_for->lanes);
  if (is_in_library(leader.site)) return -1;  // It reads what all lanes have alike, such as the wave's index.
  // Lanes that have gone back to the head of a loop are ahead of the others, if they are about to read them.
  const bool is_move = leader.reads != all_lanes;
  return is_move && (lanes_read_by(group) & lanes_that_went_on(leader, this_wave().live & ~group)) != 0 ? 1 : 0;
}

inline lane_mask guess_next_group(lane_mask waiting) {
  lane_mask best = first_group(waiting);
  for (waiting &= ~best; waiting != 0;) {
    const lane_mask group = first_group(waiting);
    waiting &= ~group;
    const int difference = rank_of(group) - rank_of(best);
    if (difference < 0 ||
        (difference == 0 && comes_before(*lane_at(first_lane(group)).path, *lane_at(first_lane(best)).path)))
      best = group;
  }
  return best;
}

// Stops if `group` is late for an operation, and notes who is missing from this one.
inline void check_guesses(lane_mask group) {
  wave_state& wave = this_wave();
  const lane_state& leader = lane_at(first_lane(group));
  const lane_mask reads = lanes_read_by(group);
  parting* here = nullptr;
  lane_mask missing = 0;
  for (parting& earlier : wave.partings) {
    const lane_mask late = group & earlier.absent;
    const bool matters = (earlier.reads & late) != 0 || (reads & earlier.present & ~group) != 0;
    if (late != 0 && matters && (is_same_call(earlier, leader) || may_be_copies(earlier, leader))) {
      stop(first_lane(late),
           "cannot decide whether this lane should have taken part when lane %d ran %s at %s:%d: compile with "
           "mfmafrag-emulate, which follows every branch",
           first_lane(earlier.present), leader.waits_for->name, leader.site.file, leader.site.line);
    }
    if ((group & earlier.present) != 0) earlier.absent &= ~group | (expects_whole_wave(leader) ? 0 : earlier.doubted);
    earlier.doubted &= earlier.absent;
    missing |= earlier.absent;
    if (is_same_call(earlier, leader)) here = &earlier;
  }
  if (group == wave.live && (missing & wave.live) == 0) wave.partings.clear();
  if (group == wave.live) return;
  if (here == nullptr) here = &wave.partings.emplace_back(parting{leader});
  here->present |= group;
  here->absent |= wave.live & ~group;
  here->doubted |= lanes_that_went_on(leader, wave.live & ~group);
  here->reads |= reads;
}

inline lane_mask inferred_group() {
  wave_state& wave = this_wave();
  const lane_mask group = guess_next_group(wave.live);
  if (lane_at(first_lane(group)).path == &device.block->no_path) return group;
  if (group != wave.live || !wave.partings.empty()) check_guesses(group);
  for (lane_mask rest = group; rest != 0; rest &= rest - 1)
    lane_at(first_lane(rest)).came_from = lane_at(first_lane(rest)).path;
  return group;
}

}  // namespace mfmafrag_emulator::detail
