// Barriers, fences and waits, and the copies to LDS that only these complete.
#pragma once

#include "accesses.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

// A copy writes LDS when it is issued and when it lands, and nothing may touch those bytes between.
inline void note_copy(const pending_copy& copy, int lane, bool has_landed) {
  const int running = device.lane;
  device.lane = lane;
  const std::uintptr_t address = address_of(copy.destination[lane]);
  if (lds_region* region = check_access(address, copy.bytes, copy.kind, *copy.path, true)) {
    for (unsigned byte = 0; byte < copy.bytes; byte += 1U << region->stamps.shift)
      stamp_of(*region, touch::write, address - region->begin + byte) = has_landed ? copy.path->stamp : in_flight;
  }
  device.lane = running;
}

// Lands all but the `outstanding` newest copies of the running wave, in the order of their issue.
MFMAFRAG_EMULATOR_ENTRY void retire_copies(int outstanding) {
  pending_copy** link = &this_wave().copies;
  for (; *link != nullptr && outstanding > 0; --outstanding) link = &(*link)->older;
  while (*link != nullptr) {
    pending_copy** oldest = link;
    while ((*oldest)->older != nullptr) oldest = &(*oldest)->older;
    const pending_copy& copy = **oldest;
    for (int lane = 0; lane < wave_size; ++lane) {
      if (copy.destination[lane] == nullptr) continue;
      note_copy(copy, lane, true);
      std::memcpy(copy.destination[lane], copy.data[lane], copy.bytes);
    }
    delete *oldest;
    *oldest = nullptr;
  }
}

inline bool has_pending_copies() { return device.job != nullptr && this_wave().copies != nullptr; }

inline void wait_for_copies(int outstanding, call_site site) {
  static constexpr operation wait{"a wait for copies", needs::wave_if_possible,
                                  [](lane_mask active) { retire_copies(request_of<int>(first_lane(active))); }};
  if (has_pending_copies()) meet(wait, &outstanding, site);
}

namespace global {

inline void __builtin_amdgcn_s_barrier(call_site site = call_site::here()) {
  static constexpr operation barrier{"a barrier", needs::workgroup, nullptr};
  meet(barrier, nullptr, site);
}

// Hardware runs the lanes of a wave in step. Here they are in step only where they meet.
inline void __builtin_amdgcn_wave_barrier(call_site site = call_site::here()) {
  static constexpr operation barrier{"wave_barrier", needs::wave_if_possible, nullptr};
  meet(barrier, nullptr, site);
}

// Memory is coherent here. The compiler waits for direct-to-LDS loads when it releases
// LDS to other waves. It leaves gfx1250's asynchronous loads to s_wait_asynccnt.
inline void __builtin_amdgcn_fence(int order, const char* scope, const char* space = "local",
                                   const char* second_space = "", call_site site = call_site::here()) {
  // With a fence between a store and a load, the lanes of a wave can pass data. The library has barriers beside its
  // own.
  static constexpr operation fence{"a fence", needs::any_lanes, nullptr};
  if (device.job != nullptr && !is_in_library(site)) meet(fence, nullptr, site, 0);
  if ((device.races == nullptr && !has_pending_copies()) || order == __ATOMIC_ACQUIRE) return;
  if (std::strcmp(scope, "wavefront") == 0 || std::strcmp(scope, "singlethread") == 0) return;
  note_fence(std::strcmp(scope, "workgroup") == 0 ? reach::block : reach::device);
  if (gfx1250) return;
  if (std::strcmp(space, "local") == 0 || std::strcmp(second_space, "local") == 0) wait_for_copies(0, site);
}

// Only the vmcnt field has an effect: bits 15:14 and 3:0 on the targets that load directly to LDS.
inline void __builtin_amdgcn_s_waitcnt(int counters, call_site site = call_site::here()) {
  if (gfx9 || gfx10) wait_for_copies((counters >> 14 & 3) << 4 | (counters & 15), site);
}

template <class T = void>
void __builtin_amdgcn_s_wait_asynccnt(int outstanding, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_REQUIRE(gfx1250, T, "s_wait_asynccnt");
  wait_for_copies(outstanding, site);
}

// These steer the instruction scheduler or the wave arbiter, and change no result.
inline void __builtin_amdgcn_sched_barrier(int /*mask*/) {}
inline void __builtin_amdgcn_sched_group_barrier(int /*mask*/, int /*size*/, int /*group*/) {}
inline void __builtin_amdgcn_iglp_opt(int /*strategy*/) {}
inline void __builtin_amdgcn_s_setprio(int /*priority*/) {}

inline void __threadfence_block(call_site site = call_site::here()) {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup", "local", "global", site);
}
inline void __threadfence(call_site site = call_site::here()) {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent", "local", "global", site);
}
inline void __threadfence_system(call_site site = call_site::here()) { __threadfence(site); }

inline void __syncthreads(call_site site = call_site::here()) {
  if (!gfx1250) wait_for_copies(0, site);
  __builtin_amdgcn_s_barrier(site);
}

inline int __syncthreads_count(int vote, call_site site = call_site::here()) {
  int& votes = device.block->votes;
  votes += vote != 0 ? 1 : 0;
  __syncthreads(site);
  const int count = votes;
  __syncthreads(site);
  votes = 0;
  __syncthreads(site);
  return count;
}
inline int __syncthreads_or(int vote, call_site site = call_site::here()) {
  return __syncthreads_count(vote, site) != 0 ? 1 : 0;
}
inline int __syncthreads_and(int vote, call_site site = call_site::here()) {
  return __syncthreads_count(vote == 0 ? 1 : 0, site) == 0 ? 1 : 0;
}

inline void __syncwarp(lane_mask /*lanes*/ = all_lanes, call_site site = call_site::here()) {
  __builtin_amdgcn_wave_barrier(site);
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
