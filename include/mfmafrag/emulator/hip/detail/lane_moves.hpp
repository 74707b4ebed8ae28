// The builtins through which lanes read one another's registers.
#pragma once

#include <type_traits>
#include <utility>

#include "participation.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

inline constexpr int first_active_lane = -2;

struct lane_read : lane_request {
  std::uint32_t offered;
  int source;
  std::uint32_t value = 0;
  bool found = false;  // False when there is no such lane or it is inactive.
};

inline void check_readers(lane_mask active) {
  const auto& first = request_of<lane_read>(first_lane(active));
  bool is_sure = true;
  for (lane_mask rest = active; rest != 0; rest &= rest - 1) {
    const int lane = first_lane(rest);
    const auto& read = request_of<lane_read>(lane);
    if (read.source == first_active_lane) {
      is_sure &= read.offered == first.offered;
    } else if (read.source != no_lane && read.source != lane) {
      is_sure &= (read.call->promised & bit(read.source)) != 0 && is_promise_kept(lane, active);
    }
  }
  require_known_lanes(active, name_of_call(active),
                      !is_sure                            ? depends_on_lanes
                      : first.source == first_active_lane ? first.offered
                                                          : 0);
}

inline void execute_lane_reads(lane_mask active) {
  if (may_be_guessed(active)) check_readers(active);
  for (lane_mask rest = active; rest != 0; rest &= rest - 1) {
    auto& read = request_of<lane_read>(first_lane(rest));
    const int source = read.source == first_active_lane ? first_lane(active) : read.source;
    read.found = source != no_lane && (active & bit(source)) != 0;
    if (read.found) read.value = request_of<lane_read>(source).offered;
  }
}

inline lane_read read_lane(std::uint32_t offered, int source, const lane_call& call) {
  static constexpr operation move{"a lane move", needs::any_lanes, execute_lane_reads};
  lane_read read{{&call}, offered, source};
  meet(move, &read, call.site, source >= 0 ? bit(source) : source == no_lane ? 0 : all_lanes);
  return read;
}

// For instructions that ignore EXEC. An inactive lane has not computed the value, so there is none to give.
inline std::uint32_t value_of_active_lane(const lane_read& read) {
  if (read.found) return read.value;
  stop(device.lane, "the lane move at %s:%d reads a register of inactive lane %d", read.call->site.file,
       read.call->site.line, read.source);
}

// In wave64, gfx10 and gfx11 permute each half of the wave by itself.
inline int lane_within_reach(int lane) {
  constexpr int reach = gfx10 || gfx11 ? 31 : wave_size - 1;
  return (device.lane & ~reach) | (lane & reach);
}

// The highest lane that sends to one wins.
inline void execute_lane_writes(lane_mask active) {
  if (may_be_guessed(active)) require_known_lanes(active, name_of_call(active), depends_on_lanes);
  for (lane_mask rest = active; rest != 0; rest &= rest - 1) {
    const auto& sent = request_of<lane_read>(first_lane(rest));
    if ((active & bit(sent.source)) != 0) request_of<lane_read>(sent.source).value = sent.offered;
  }
}

// The lane that `lane` reads under a DPP control. A row is 16 lanes. Inlined, its jump table would defeat loops.hpp.
__attribute__((noinline)) inline int dpp_source(int lane, int control) {
  const int row = lane & ~15;
  const int position = lane & 15;
  const int amount = control & 15;
  if (control < 0x100) return (lane & ~3) | (control >> 2 * (lane & 3) & 3);  // quad_perm
  switch (amount != 0 ? control - amount : 0) {
    case 0x100: return position + amount < 16 ? lane + amount : no_lane;  // row_shl
    case 0x110: return position >= amount ? lane - amount : no_lane;      // row_shr
    case 0x120: return row | ((position - amount) & 15);                  // row_ror
    default: break;
  }
  if (control == 0x140) return lane ^ 15;                                       // row_mirror
  if (control == 0x141) return lane ^ 7;                                        // row_half_mirror
  if (control - amount == 0x150 && (!gfx9 || from_cdna2)) return row | amount;  // row_share, row_newbcast
  if (control - amount == 0x160 && !gfx9) return lane ^ amount;                 // row_xmask
  switch (gfx9 ? control : 0) {
    case 0x130: return lane < 63 ? lane + 1 : no_lane;  // wave_shl
    case 0x134: return (lane + 1) & 63;                 // wave_rol
    case 0x138: return lane > 0 ? lane - 1 : no_lane;   // wave_shr
    case 0x13c: return (lane - 1) & 63;                 // wave_ror
    case 0x142: return lane >= 16 ? row - 1 : no_lane;  // row_bcast:15
    case 0x143: return lane >= 32 ? 31 : no_lane;       // row_bcast:31
    default: stop(lane, "DPP control 0x%x does not exist on this target", static_cast<unsigned>(control));
  }
}

// The lane that `lane` reads under a ds_swizzle pattern, which works within 32 lanes.
inline int swizzle_source(int lane, int pattern) {
  const int half = lane & 32;
  const int fixed = pattern & 31;
  if (pattern < 0x8000) return half | (((lane & fixed) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31));
  if (pattern < 0xc000) return dpp_source(lane, pattern & 0xff);
  if (pattern >= 0xe000) stop(lane, "the FFT mode of ds_swizzle is not emulated");
  const int rotation = (pattern & 0x400) != 0 ? -(pattern >> 5 & 31) : pattern >> 5 & 31;
  return half | (lane & fixed) | ((lane + rotation) & ~fixed & 31);
}

// `selectors` has four bits for each lane of a row. `other_row` is 16 to read the neighbouring row.
inline unsigned permute_row(unsigned old, unsigned value, std::uint64_t selectors, int other_row, bool fetch_inactive,
                            bool bound_control, const lane_call& call) {
  const int source = ((device.lane & ~15) ^ other_row) | static_cast<int>(selectors >> 4 * (device.lane & 15) & 15);
  const lane_read read = read_lane(value, source, call);
  return fetch_inactive ? value_of_active_lane(read) : read.found || bound_control ? read.value : old;
}

// Exchanges `first` of the lanes that have the bit `distance` set with `second` of those that have not.
inline vector<unsigned, 2> swap_rows(unsigned first, unsigned second, int distance, const lane_call& call) {
  const bool upper = (device.lane & distance) != 0;
  const unsigned received = value_of_active_lane(read_lane(upper ? first : second, device.lane ^ distance, call));
  return vector<unsigned, 2>{upper ? received : first, upper ? second : received};
}

// With no loop, so that each word has a call of its own; see loops.hpp.
template <class T, class Move, std::size_t... Index>
T move_words(T value, Move move, std::index_sequence<Index...> /*indices*/) {
  std::uint32_t words[sizeof...(Index)] = {};
  std::memcpy(words, &value, sizeof(T));
  ((words[Index] = move(words[Index], Index)), ...);
  std::memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// Applies `move(word, index)` to each 32-bit word of a value.
template <class T, class Move>
T move_words(T value, Move move) {
  return move_words(value, move, std::make_index_sequence<(sizeof(T) + 3) / 4>());
}

namespace global {

inline unsigned __builtin_amdgcn_wavefrontsize() { return wave_size; }

inline unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base) {
  return base + static_cast<unsigned>(__builtin_popcountll(mask & (bit(device.lane) - 1)));
}
inline unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned base) {
  return base + static_cast<unsigned>(__builtin_popcountll(mask & (bit(device.lane) - 1) >> 32));
}

inline int __builtin_amdgcn_readfirstlane(int value, call_site site = call_site::here()) {
  return static_cast<int>(read_lane(static_cast<unsigned>(value), first_active_lane, {"readfirstlane", site}).value);
}
inline int __builtin_amdgcn_readlane(int value, int lane, call_site site = call_site::here()) {
  // The lane number is a scalar operand, so the first active lane's counts.
  const lane_call call{"readlane", site};
  const auto source =
      static_cast<int>(read_lane(static_cast<unsigned>(lane), first_active_lane, call).value % wave_size);
  return static_cast<int>(value_of_active_lane(read_lane(static_cast<unsigned>(value), source, call)));
}

inline int __builtin_amdgcn_ds_bpermute(int byte_address, int value, call_site site = call_site::here()) {
  return static_cast<int>(
      read_lane(static_cast<unsigned>(value), lane_within_reach(byte_address >> 2), {"ds_bpermute", site}).value);
}

// A lane to which nobody sends gets 0.
inline int __builtin_amdgcn_ds_permute(int byte_address, int value, call_site site = call_site::here()) {
  static constexpr operation move{"a lane move", needs::any_lanes, execute_lane_writes};
  const lane_call call{"ds_permute", site};
  lane_read sent{{&call}, static_cast<unsigned>(value), lane_within_reach(byte_address >> 2)};
  meet(move, &sent, site);
  return static_cast<int>(sent.value);
}

inline int __builtin_amdgcn_ds_swizzle(int value, int pattern, call_site site = call_site::here()) {
  return static_cast<int>(
      read_lane(static_cast<unsigned>(value), swizzle_source(device.lane, pattern & 0xffff), {"ds_swizzle", site})
          .value);
}

template <class Old, class T>
T __builtin_amdgcn_update_dpp(Old old, T value, int control, int row_mask, int bank_mask, bool bound_control,
                              call_site site = call_site::here()) {
  static_assert(
      std::is_same_v<Old, T> || (std::is_integral_v<Old> && std::is_integral_v<T> && sizeof(Old) == sizeof(T)),
      "the first two arguments of __builtin_amdgcn_update_dpp must have the same type");
  const int lane = device.lane;
  const bool enabled = (row_mask >> lane / 16 & bank_mask >> lane / 4 % 4 & 1) != 0;
  std::uint32_t old_words[(sizeof(T) + 3) / 4] = {};
  std::memcpy(old_words, &old, sizeof(T));
  return move_words(value, [&](std::uint32_t word, std::size_t index) {
    const lane_read read = read_lane(word, dpp_source(lane, control), {"a DPP move", site});
    return enabled && (read.found || bound_control) ? read.value : old_words[index];
  });
}

// A lane that is not written holds an undefined value, which is poison here.
template <class T>
T __builtin_amdgcn_mov_dpp(T value, int control, int row_mask, int bank_mask, bool bound_control,
                           call_site site = call_site::here()) {
  T undefined;
  std::memset(&undefined, poison, sizeof(T));
  return __builtin_amdgcn_update_dpp(undefined, value, control, row_mask, bank_mask, bound_control, site);
}

template <class T>
T __builtin_amdgcn_mov_dpp8(T value, unsigned selectors, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE(!gfx9, T, "mov_dpp8");
  const int source = (device.lane & ~7) | static_cast<int>(selectors >> 3 * (device.lane & 7) & 7);
  return move_words(value,
                    [&](std::uint32_t word, std::size_t) { return read_lane(word, source, {"mov_dpp8", site}).value; });
}

template <class T = void>
unsigned __builtin_amdgcn_permlane16(unsigned old, unsigned value, unsigned low, unsigned high, bool fetch_inactive,
                                     bool bound_control, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE(!gfx9, T, "permlane16");
  return permute_row(old, value, std::uint64_t{high} << 32 | low, 0, fetch_inactive, bound_control,
                     {"permlane16", site});
}

template <class T = void>
unsigned __builtin_amdgcn_permlanex16(unsigned old, unsigned value, unsigned low, unsigned high, bool fetch_inactive,
                                      bool bound_control, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE(!gfx9, T, "permlanex16");
  return permute_row(old, value, std::uint64_t{high} << 32 | low, 16, fetch_inactive, bound_control,
                     {"permlanex16", site});
}

// In wave32 the instruction does nothing, so using it there is a mistake.
template <class T = void>
unsigned __builtin_amdgcn_permlane64(unsigned value, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE((gfx11 || gfx12) && wave_size == 64, T, "permlane64");
  return value_of_active_lane(read_lane(value, device.lane ^ 32, {"permlane64", site}));
}

template <class T = void>
vector<unsigned, 2> __builtin_amdgcn_permlane16_swap(unsigned first, unsigned second, bool /*fetch_inactive*/,
                                                     bool /*bound_control*/, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE(gfx950 || gfx1250, T, "permlane16_swap");
  return swap_rows(first, second, 16, {"permlane16_swap", site});
}

template <class T = void>
vector<unsigned, 2> __builtin_amdgcn_permlane32_swap(unsigned first, unsigned second, bool /*fetch_inactive*/,
                                                     bool /*bound_control*/, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE(gfx950, T, "permlane32_swap");
  return swap_rows(first, second, 32, {"permlane32_swap", site});
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
