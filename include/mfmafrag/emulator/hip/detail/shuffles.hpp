// HIP's shuffles and votes, on the builtins that HIP itself uses.
#pragma once

#include "lane_moves.hpp"

namespace mfmafrag_emulator::detail {

template <class T>
T shuffle(T value, int source, call_site site) {
  return move_words(value, [&](std::uint32_t word, std::size_t) {
    return static_cast<std::uint32_t>(__builtin_amdgcn_ds_bpermute(source * 4, static_cast<int>(word), site));
  });
}

namespace global {

inline unsigned __lane_id() { return static_cast<unsigned>(device.lane); }

template <class T>
T __shfl(T value, int source, int width = wave_size, call_site site = call_site::here()) {
  return shuffle(value, (device.lane & -width) + (source & (width - 1)), site);
}

template <class T>
T __shfl_up(T value, unsigned distance, int width = wave_size, call_site site = call_site::here()) {
  const int source = device.lane - static_cast<int>(distance);
  return shuffle(value, source < (device.lane & -width) ? device.lane : source, site);
}

template <class T>
T __shfl_down(T value, unsigned distance, int width = wave_size, call_site site = call_site::here()) {
  const int source = device.lane + static_cast<int>(distance);
  return shuffle(value, source >= (device.lane & -width) + width ? device.lane : source, site);
}

template <class T>
T __shfl_xor(T value, int mask, int width = wave_size, call_site site = call_site::here()) {
  const int source = device.lane ^ mask;
  return shuffle(value, source >= (device.lane & -width) + width ? device.lane : source, site);
}

// HIP requires the mask to name exactly the active lanes, so it selects nothing.
template <class T>
T __shfl_sync(lane_mask /*lanes*/, T value, int source, int width = wave_size, call_site site = call_site::here()) {
  return __shfl(value, source, width, site);
}
template <class T>
T __shfl_up_sync(lane_mask /*lanes*/, T value, unsigned distance, int width = wave_size,
                 call_site site = call_site::here()) {
  return __shfl_up(value, distance, width, site);
}
template <class T>
T __shfl_down_sync(lane_mask /*lanes*/, T value, unsigned distance, int width = wave_size,
                   call_site site = call_site::here()) {
  return __shfl_down(value, distance, width, site);
}
template <class T>
T __shfl_xor_sync(lane_mask /*lanes*/, T value, int mask, int width = wave_size, call_site site = call_site::here()) {
  return __shfl_xor(value, mask, width, site);
}

inline unsigned long long __ballot(int vote, call_site site = call_site::here()) {
  return ballot(vote != 0, "__ballot", site);
}
inline unsigned long long __activemask(call_site site = call_site::here()) {
  return ballot(true, "__activemask", site);
}
inline int __any(int vote, call_site site = call_site::here()) { return any_vote(vote != 0, "__any", site) ? 1 : 0; }
inline int __all(int vote, call_site site = call_site::here()) { return any_vote(vote == 0, "__all", site) ? 0 : 1; }
inline unsigned long long __ballot_sync(lane_mask lanes, int vote, call_site site = call_site::here()) {
  return ballot_among(lanes, vote != 0, "__ballot_sync", site);
}
inline int __any_sync(lane_mask lanes, int vote, call_site site = call_site::here()) {
  return ballot_among(lanes, vote != 0, "__any_sync", site) != 0 ? 1 : 0;
}
inline int __all_sync(lane_mask lanes, int vote, call_site site = call_site::here()) {
  return ballot_among(lanes, vote != 0, "__all_sync", site) == (lanes & all_lanes) ? 1 : 0;
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
