// HIP's shuffles, which it builds on ds_bpermute.
#pragma once

#include "lane_moves.hpp"

namespace mfmafrag_emulator::detail {

template <class T>
T shuffle(T value, int source, const lane_call& call) {
  return move_words(
      value, [&](std::uint32_t word, std::size_t) { return read_lane(word, lane_within_reach(source), call).value; });
}

// The running lane, unless `source` is before the end of its run of `width`.
inline int source_or_self(int source, int width) {
  return source < (device.lane & -width) + width ? source : device.lane;
}

namespace global {

inline unsigned __lane_id() { return static_cast<unsigned>(device.lane); }

// HIP requires a `_sync` mask to name exactly the active lanes, so it selects nothing.
#define MFMAFRAG_EMULATOR_SHUFFLE(name, Operand, source)                                        \
  template <class T>                                                                            \
  T name(T value, Operand operand, int width = wave_size, call_site site = call_site::here()) { \
    return shuffle(value, source, {#name, site});                                               \
  }                                                                                             \
  template <class T>                                                                            \
  T name##_sync(lane_mask lanes, T value, Operand operand, int width = wave_size,               \
                call_site site = call_site::here()) {                                           \
    return shuffle(value, source, {#name "_sync", site, lanes});                                \
  }

MFMAFRAG_EMULATOR_SHUFFLE(__shfl, int, (device.lane & -width) + (operand & (width - 1)))
MFMAFRAG_EMULATOR_SHUFFLE(__shfl_up, unsigned,
                          device.lane -
                              (static_cast<int>(operand) > (device.lane & (width - 1)) ? 0 : static_cast<int>(operand)))
MFMAFRAG_EMULATOR_SHUFFLE(__shfl_down, unsigned, source_or_self(device.lane + static_cast<int>(operand), width))
MFMAFRAG_EMULATOR_SHUFFLE(__shfl_xor, int, source_or_self(device.lane ^ operand, width))
#undef MFMAFRAG_EMULATOR_SHUFFLE

}  // namespace global
}  // namespace mfmafrag_emulator::detail
