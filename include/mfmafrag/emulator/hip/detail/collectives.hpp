// HIP's functions whose results come from the values of all lanes: matches and reductions.
#pragma once

#include "atomics.hpp"
#include "participation.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

template <class T>
struct gathering : lane_request {
  T own;
  lane_mask active = 0;
  T values[wave_size] = {};
};

template <class T>
void execute_gathering(lane_mask active) {
  if (may_be_guessed(active))
    require_known_lanes(active, name_of_call(active), are_promises_kept(active) ? 0 : depends_on_lanes);
  for (lane_mask to = active; to != 0; to &= to - 1) {
    auto& each = request_of<gathering<T>>(first_lane(to));
    each.active = active;
    for (lane_mask from = active; from != 0; from &= from - 1)
      each.values[first_lane(from)] = request_of<gathering<T>>(first_lane(from)).own;
  }
}

// Calls `visit(lane, its value)` for each lane that takes part.
template <class T, class Visit>
void for_each_value(T value, const lane_call& call, Visit visit) {
  static constexpr operation gather{"a match or a reduction", needs::any_lanes, execute_gathering<T>};
  gathering<T> all{{&call}, value};
  meet(gather, &all, call.site);
  const unobserved unseen;
  for (lane_mask rest = call.promised != 0 ? all.active & call.promised : all.active; rest != 0; rest &= rest - 1)
    visit(first_lane(rest), all.values[first_lane(rest)]);
}

template <class T>
lane_mask matching_lanes(T value, const lane_call& call, int* all_match = nullptr) {
  lane_mask same = 0, others = 0;
  for_each_value(value, call, [&](int lane, T other) { (other == value ? same : others) |= bit(lane); });
  if (all_match == nullptr) return same;
  *all_match = others == 0 ? 1 : 0;
  return others == 0 ? same : 0;
}

namespace global {

template <class T>
unsigned long long __match_any(T value, call_site site = call_site::here()) {
  return matching_lanes(value, {"__match_any", site});
}
template <class T>
unsigned long long __match_all(T value, int* all_match, call_site site = call_site::here()) {
  return matching_lanes(value, {"__match_all", site}, all_match);
}
template <class T>
unsigned long long __match_any_sync(lane_mask lanes, T value, call_site site = call_site::here()) {
  return matching_lanes(value, {"__match_any_sync", site, lanes});
}
template <class T>
unsigned long long __match_all_sync(lane_mask lanes, T value, int* all_match, call_site site = call_site::here()) {
  return matching_lanes(value, {"__match_all_sync", site, lanes}, all_match);
}

// Only for integers: a card's order of adding others is not known.
#define MFMAFRAG_EMULATOR_REDUCTION(name, result)                                            \
  template <class T, class = std::enable_if_t<std::is_integral_v<T>>>                        \
  T __reduce_##name##_sync(lane_mask lanes, T value, call_site site = call_site::here()) {   \
    T own = value;                                                                           \
    for_each_value(value, {"__reduce_" #name "_sync", site, lanes}, [&](int lane, T other) { \
      if (lane != device.lane) own = static_cast<T>(result);                                 \
    });                                                                                      \
    return own;                                                                              \
  }

MFMAFRAG_EMULATOR_REDUCTION(add, wrapping(own) + wrapping(other))
MFMAFRAG_EMULATOR_REDUCTION(min, other < own ? other : own)
MFMAFRAG_EMULATOR_REDUCTION(max, other > own ? other : own)
MFMAFRAG_EMULATOR_REDUCTION(and, (own & other))
MFMAFRAG_EMULATOR_REDUCTION(or, own | other)
MFMAFRAG_EMULATOR_REDUCTION(xor, own ^ other)
#undef MFMAFRAG_EMULATOR_REDUCTION

}  // namespace global
}  // namespace mfmafrag_emulator::detail
