// HIP's shuffles, which it builds on ds_bpermute, and its names for the builtins.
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

inline unsigned __mbcnt_lo(unsigned mask, unsigned base) { return __builtin_amdgcn_mbcnt_lo(mask, base); }
inline unsigned __mbcnt_hi(unsigned mask, unsigned base) { return __builtin_amdgcn_mbcnt_hi(mask, base); }

#define MFMAFRAG_EMULATOR_PERMUTES(suffix, T)                                                         \
  inline T __hip_ds_permute##suffix(int byte_address, T value, call_site site = call_site::here()) {  \
    return bit_cast<T>(__builtin_amdgcn_ds_permute(byte_address, bit_cast<int>(value), site));        \
  }                                                                                                   \
  inline T __hip_ds_bpermute##suffix(int byte_address, T value, call_site site = call_site::here()) { \
    return bit_cast<T>(__builtin_amdgcn_ds_bpermute(byte_address, bit_cast<int>(value), site));       \
  }                                                                                                   \
  inline T __hip_ds_swizzle##suffix(T value, int pattern, call_site site = call_site::here()) {       \
    return bit_cast<T>(__builtin_amdgcn_ds_swizzle(bit_cast<int>(value), pattern, site));             \
  }

MFMAFRAG_EMULATOR_PERMUTES(, unsigned)
MFMAFRAG_EMULATOR_PERMUTES(f, float)
#undef MFMAFRAG_EMULATOR_PERMUTES

inline int __hip_move_dpp(int value, int control, int row_mask, int bank_mask, bool bound_control,
                          call_site site = call_site::here()) {
  return __builtin_amdgcn_mov_dpp(value, control, row_mask, bank_mask, bound_control, site);
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
