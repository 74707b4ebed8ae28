// Lanes, waves, and how the lanes of a wave meet for an operation that involves them all.
//
// A lane runs alone until it reaches such an operation, leaves a request, and hands over to the next lane.
// The last to arrive carries the operation out for all. A wave keeps the processor until it has returned or
// waits at a barrier, so waves are as far out of step as a program allows and a missing barrier shows.
#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "fiber.hpp"
#include "language.hpp"
#include "target.hpp"

namespace mfmafrag_emulator::detail {

using lane_mask = std::uint64_t;
inline constexpr lane_mask all_lanes = ~lane_mask{0} >> (64 - wave_size);

constexpr lane_mask bit(int lane) { return lane_mask{1} << lane; }
constexpr int first_lane(lane_mask lanes) { return __builtin_ctzll(lanes); }

// Every byte of fresh memory: a NaN in the IEEE and OCP formats.
inline constexpr int poison = 0xff;

// Which lanes an operation needs. When a wave has diverged, the earlier kinds run first, because the lanes
// that the later kinds wait for may still be on their way.
enum class needs : std::uint8_t { any_lanes, wave_if_possible, whole_wave, workgroup };

struct operation {
  const char* name;
  needs lanes;
  void (*execute)(lane_mask active);
};

struct lane_state {
  fiber stack;
  dim3 thread_index{0, 0, 0};
  const operation* waits_for = nullptr;
  call_site site{};
  void* request = nullptr;
  lane_mask reads = 0;  // The lanes whose values it asks for.
};

struct pending_copy;

struct wave_state {
  lane_mask live = 0;   // Launched and not yet returned.
  lane_mask ready = 0;  // Live and not waiting.
  pending_copy* copies = nullptr;
};

struct device_state {
  const char* kernel_name = nullptr;  // Null outside a launch.
  void (*kernel)(const void* closure) = nullptr;
  const void* closure = nullptr;
  dim3 grid{0, 0, 0}, block{0, 0, 0}, block_index{0, 0, 0}, thread_index{0, 0, 0};
  void* dynamic_shared = nullptr;
  std::size_t dynamic_shared_bytes = 0;
  int lanes_per_wave = 0;
  int wave = 0, lane = 0;  // The running ones.
  fiber host;
  wave_state waves[max_block_threads / wave_size];
  lane_state lanes[max_block_threads];
};

inline device_state device;

inline wave_state& this_wave() { return device.waves[device.wave]; }
inline lane_state& lane_at(int lane) { return device.lanes[device.wave * wave_size + lane]; }

template <class Request>
Request& request_of(int lane) {
  return *static_cast<Request*>(lane_at(lane).request);
}

// Ends the program, naming a lane of the running wave.
[[noreturn]] __attribute__((format(printf, 2, 3))) inline void stop(int lane, const char* format, ...) {
  std::fflush(stdout);
  std::fprintf(stderr, "mfmafrag emulator (" MFMAFRAG_EMULATOR_TARGET "): ");
  if (device.kernel_name != nullptr) {
    std::fprintf(stderr, "kernel %s, block (%u, %u, %u), wave %d, lane %d: ", device.kernel_name, device.block_index.x,
                 device.block_index.y, device.block_index.z, device.wave, lane);
  }
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fputc('\n', stderr);
  std::abort();
}

// The lanes among `candidates` that wait at the same place as the first of them.
inline lane_mask first_group(lane_mask candidates) {
  const lane_state& leader = lane_at(first_lane(candidates));
  lane_mask group = 0;
  for (; candidates != 0; candidates &= candidates - 1) {
    const lane_state& lane = lane_at(first_lane(candidates));
    if (lane.waits_for == leader.waits_for && lane.site.line == leader.site.line &&
        (lane.site.file == leader.site.file || std::strcmp(lane.site.file, leader.site.file) == 0)) {
      group |= bit(first_lane(candidates));
    }
  }
  return group;
}

// The control flow graph is out of sight, so the order in which diverged lanes go on is inferred: a group
// that lacks none of the lanes it needs, and then the earliest line.
inline lane_mask next_group(lane_mask waiting) {
  lane_mask best = first_group(waiting);
  if (best == waiting) return best;
  std::int64_t best_rank = INT64_MAX;
  while (waiting != 0) {
    const lane_mask group = first_group(waiting);
    waiting &= ~group;
    const lane_state& leader = lane_at(first_lane(group));
    needs lanes = leader.waits_for->lanes;
    for (lane_mask rest = group; rest != 0; rest &= rest - 1) {
      if ((lane_at(first_lane(rest)).reads & this_wave().live & ~group) != 0) lanes = needs::wave_if_possible;
    }
    const std::int64_t rank = (static_cast<std::int64_t>(lanes) << 32) + leader.site.line;
    if (rank < best_rank) {
      best = group;
      best_rank = rank;
    }
  }
  return best;
}

[[noreturn]] inline void stop_for_absent_lane(lane_mask present, int absent) {
  const lane_state& leader = lane_at(first_lane(present));
  const lane_state& other = lane_at(absent);
  const char* name = leader.waits_for->name;
  if ((this_wave().live & bit(absent)) == 0) {
    stop(absent, "%s at %s:%d in a partial wave: this lane has returned or lies outside the block", name,
         leader.site.file, leader.site.line);
  }
  stop(absent, "%s at %s:%d %s a divergent wave: this lane is at %s at %s:%d", name, leader.site.file, leader.site.line,
       leader.waits_for->lanes == needs::workgroup ? "cannot complete in" : "in", other.waits_for->name,
       other.site.file, other.site.line);
}

// Every live lane waits. Runs one operation and readies its lanes, unless the wave is at a barrier.
inline void run_next_operation() {
  wave_state& wave = this_wave();
  const lane_mask group = next_group(wave.live);
  const operation& next = *lane_at(first_lane(group)).waits_for;
  const lane_mask required = next.lanes == needs::whole_wave  ? all_lanes
                             : next.lanes == needs::workgroup ? wave.live
                                                              : group;
  if (group != required) stop_for_absent_lane(group, first_lane(required & ~group));
  if (next.execute != nullptr) next.execute(group);
  if (next.lanes != needs::workgroup) wave.ready = group;
}

// Makes the first ready lane of the running wave the current one.
inline fiber& select_ready_lane() {
  device.lane = first_lane(this_wave().ready);
  lane_state& lane = lane_at(device.lane);
  device.thread_index = lane.thread_index;
  return lane.stack;
}

// Returns when the running lane is ready again.
inline void suspend() {
  wave_state& wave = this_wave();
  fiber& self = lane_at(device.lane).stack;
  wave.ready &= ~bit(device.lane);
  if (wave.ready == 0 && wave.live != 0) run_next_operation();
  fiber& next = wave.ready != 0 ? select_ready_lane() : device.host;
  if (&next != &self) self.switch_to(next);
}

// Takes part in `what`, which finds this lane's operands and leaves its result in `request`.
__attribute__((noinline)) inline void meet(const operation& what, void* request, call_site site, lane_mask reads = 0) {
  if (device.kernel_name == nullptr)
    stop(0, "%s at %s:%d outside a kernel: use hipLaunchKernelGGL", what.name, site.file, site.line);
  lane_state& lane = lane_at(device.lane);
  lane.waits_for = &what;
  lane.site = site;
  lane.request = request;
  lane.reads = reads;
  suspend();
}

namespace global {

inline constexpr const dim3& threadIdx = device.thread_index;
inline constexpr const dim3& blockIdx = device.block_index;
inline constexpr const dim3& blockDim = device.block;
inline constexpr const dim3& gridDim = device.grid;
inline unsigned __builtin_amdgcn_workitem_id_x() { return threadIdx.x; }
inline unsigned __builtin_amdgcn_workitem_id_y() { return threadIdx.y; }
inline unsigned __builtin_amdgcn_workitem_id_z() { return threadIdx.z; }
inline unsigned __builtin_amdgcn_workgroup_id_x() { return blockIdx.x; }
inline unsigned __builtin_amdgcn_workgroup_id_y() { return blockIdx.y; }
inline unsigned __builtin_amdgcn_workgroup_id_z() { return blockIdx.z; }

// Its value is not a constant expression, since it is none in ROCm 7.
inline constexpr const int& warpSize = device.lanes_per_wave;

}  // namespace global
}  // namespace mfmafrag_emulator::detail

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
