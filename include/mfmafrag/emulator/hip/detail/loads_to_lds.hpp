// Loads from global memory straight to LDS. Hardware may write at any time between the issue and the wait,
// so the destination holds poison for all of that time.
#pragma once

#include "buffers.hpp"
#include "participation.hpp"
#include "synchronization.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

struct lds_load {
  char* destination;
  unsigned bytes;
  char data[16] = {};
};

// Whether the lanes agree on where the wave's data goes: all give that place, or each gives its own part of it.
inline bool agree_on_destination(lane_mask active, std::ptrdiff_t stride) {
  const char* const first = request_of<lds_load>(first_lane(active)).destination;
  bool give_place = true, give_parts = first_lane(active) == 0;
  for (; active != 0; active &= active - 1) {
    const char* const own = request_of<lds_load>(first_lane(active)).destination;
    give_place &= own == first;
    give_parts &= own == first + first_lane(active) * stride;
  }
  return give_place || give_parts;
}

// Before gfx1250 the destination is a scalar, taken from the first active lane, and lanes write side by side:
// a word each, or four words if they load more than one.
MFMAFRAG_EMULATOR_ENTRY void execute_lds_load(lane_mask active) {
  const auto& first = request_of<lds_load>(first_lane(active));
  const std::ptrdiff_t stride = first.bytes <= 4 ? 4 : 16;
  if (!gfx1250 && may_be_guessed(active))
    require_known_lanes(active, "a load to LDS", agree_on_destination(active, stride) ? 0 : depends_on_lanes);
  const lane_state& leader = lane_at(first_lane(active));
  const touch kind = leader.repeats_next_write ? touch::repeat : touch::write;
  auto* copy =
      new pending_copy{this_wave().copies, leader.path, kind, !gfx1250 && first.bytes < 4 ? 4 : first.bytes, {}, {}};
  this_wave().copies = copy;
  for (; active != 0; active &= active - 1) {
    const int lane = first_lane(active);
    const auto& load = request_of<lds_load>(lane);
    lane_at(lane).repeats_next_write = false;
    copy->destination[lane] = gfx1250 ? load.destination : first.destination + lane * stride;
    std::memcpy(copy->data[lane], load.data, sizeof(load.data));
    note_copy(*copy, lane, false);
    std::memset(copy->destination[lane], poison, copy->bytes);
  }
}

inline void issue_lds_load(lds_load& load, call_site site) {
  static constexpr operation issue_load{"a load to LDS", needs::wave_if_possible, execute_lds_load};
  meet(issue_load, &load, site);
}

inline unsigned checked_lds_size(unsigned bytes) {
  if (bytes == 1 || bytes == 2 || bytes == 4 || (gfx950 && (bytes == 12 || bytes == 16))) return bytes;
  stop(device.lane, "a load to LDS of %u bytes: it takes 1, 2 or 4, and on gfx950 also 12 or 16", bytes);
}

// The immediate offset moves both addresses.
inline void load_global_to_lds(const char* source, char* destination, unsigned bytes, int offset, call_site site) {
  lds_load load{destination + offset, bytes};
  note_access(source + offset, bytes, touch::read);
  std::memcpy(load.data, source + offset, bytes);
  issue_lds_load(load, site);
}

namespace global {

#define MFMAFRAG_EMULATOR_LOAD(name)                                                                            \
  template <class Source, class Destination>                                                                    \
  void __builtin_amdgcn_##name(Source source, Destination destination, unsigned bytes, int offset,              \
                               unsigned /*cache_policy*/, call_site site = call_site::here()) {                 \
    MFMAFRAG_EMULATOR_REQUIRE(gfx9 || gfx10, Source, #name);                                                    \
    load_global_to_lds(flat_address(source), flat_address(destination), checked_lds_size(bytes), offset, site); \
  }

MFMAFRAG_EMULATOR_LOAD(global_load_lds)
MFMAFRAG_EMULATOR_LOAD(load_to_lds)
#undef MFMAFRAG_EMULATOR_LOAD

template <class Destination>
void __builtin_amdgcn_raw_ptr_buffer_load_lds(__amdgpu_buffer_rsrc_t buffer, Destination destination, unsigned bytes,
                                              int lane_offset, int scalar_offset, int offset, int /*cache_policy*/,
                                              call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE(gfx9 || gfx10, Destination, "raw_ptr_buffer_load_lds");
  lds_load load{flat_address(destination) + offset, checked_lds_size(bytes)};
  buffer_load(load.data, bytes, buffer,
              static_cast<int>(static_cast<unsigned>(lane_offset) + static_cast<unsigned>(offset)), scalar_offset);
  issue_lds_load(load, site);
}

#define MFMAFRAG_EMULATOR_ASYNC_LOAD(bits)                                                                           \
  template <class Source, class Destination>                                                                         \
  void __builtin_amdgcn_global_load_async_to_lds_b##bits(Source source, Destination destination, int offset,         \
                                                         int /*cache_policy*/, call_site site = call_site::here()) { \
    MFMAFRAG_EMULATOR_REQUIRE(gfx1250, Source, "global_load_async_to_lds_b" #bits);                                  \
    load_global_to_lds(flat_address(source), flat_address(destination), (bits) / 8, offset, site);                   \
  }

MFMAFRAG_EMULATOR_ASYNC_LOAD(8)
MFMAFRAG_EMULATOR_ASYNC_LOAD(32)
MFMAFRAG_EMULATOR_ASYNC_LOAD(64)
MFMAFRAG_EMULATOR_ASYNC_LOAD(128)
#undef MFMAFRAG_EMULATOR_ASYNC_LOAD

}  // namespace global
}  // namespace mfmafrag_emulator::detail
