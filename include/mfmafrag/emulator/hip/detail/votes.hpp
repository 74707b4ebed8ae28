// The builtins and HIP's functions through which lanes vote.
#pragma once

#include "participation.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

struct tally : lane_request {
  lane_mask votes;
  bool needs_only_any;  // The caller does not ask who voted.
};

inline void check_voters(lane_mask active, lane_mask votes) {
  const bool agree = votes == 0 || (votes == active && request_of<tally>(first_lane(active)).needs_only_any);
  constexpr std::int64_t as_promised = 2;
  require_known_lanes(active, name_of_call(active),
                      are_promises_kept(active) ? as_promised
                      : !agree                  ? depends_on_lanes
                      : votes != 0              ? 1
                                                : 0);
}

inline void execute_ballot(lane_mask active) {
  lane_mask votes = 0;
  for (lane_mask rest = active; rest != 0; rest &= rest - 1) votes |= request_of<tally>(first_lane(rest)).votes;
  if (may_be_guessed(active)) check_voters(active, votes);
  for (lane_mask rest = active; rest != 0; rest &= rest - 1) request_of<tally>(first_lane(rest)).votes = votes;
}

inline constexpr operation voting{"a ballot", needs::any_lanes, execute_ballot};

inline lane_mask ballot(bool vote, const lane_call& call, bool needs_only_any = false, const operation& how = voting) {
  tally result{{&call}, vote ? bit(device.lane) : 0, needs_only_any};
  meet(how, &result, call.site);
  return result.votes;
}

// Code reads EXEC to check that the wave is whole, so lanes that are still in a branch get to catch up.
inline lane_mask active_lanes(call_site site) {
  static constexpr operation count{"read_exec", needs::wave_if_possible, execute_ballot};
  return ballot(true, {"read_exec", site}, false, count);
}

namespace global {

template <class T = void>
unsigned __builtin_amdgcn_ballot_w32(bool vote, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE(wave_size == 32, T, "ballot_w32");
  return static_cast<unsigned>(ballot(vote, {"ballot_w32", site}));
}
inline lane_mask __builtin_amdgcn_ballot_w64(bool vote, call_site site = call_site::here()) {
  return ballot(vote, {"ballot_w64", site});
}
inline lane_mask __builtin_amdgcn_read_exec(call_site site = call_site::here()) { return active_lanes(site); }
inline unsigned __builtin_amdgcn_read_exec_lo(call_site site = call_site::here()) {
  return static_cast<unsigned>(active_lanes(site));
}
inline unsigned __builtin_amdgcn_read_exec_hi(call_site site = call_site::here()) {
  return static_cast<unsigned>(active_lanes(site) >> 32);
}

inline unsigned long long __ballot(int vote, call_site site = call_site::here()) {
  return ballot(vote != 0, {"__ballot", site});
}
inline unsigned long long __ballot64(int vote, call_site site = call_site::here()) { return __ballot(vote, site); }
inline unsigned long long __activemask(call_site site = call_site::here()) {
  return ballot(true, {"__activemask", site});
}
inline int __any(int vote, call_site site = call_site::here()) {
  return ballot(vote != 0, {"__any", site}, /*needs_only_any=*/true) != 0 ? 1 : 0;
}
inline int __all(int vote, call_site site = call_site::here()) {
  return ballot(vote == 0, {"__all", site}, /*needs_only_any=*/true) != 0 ? 0 : 1;
}
inline unsigned long long __ballot_sync(lane_mask lanes, int vote, call_site site = call_site::here()) {
  return ballot(vote != 0, {"__ballot_sync", site, lanes}) & lanes;
}
inline int __any_sync(lane_mask lanes, int vote, call_site site = call_site::here()) {
  return (ballot(vote != 0, {"__any_sync", site, lanes}) & lanes) != 0 ? 1 : 0;
}
inline int __all_sync(lane_mask lanes, int vote, call_site site = call_site::here()) {
  return (ballot(vote != 0, {"__all_sync", site, lanes}) & lanes) == (lanes & all_lanes) ? 1 : 0;
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
