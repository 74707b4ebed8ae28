// How the lanes of a wave meet for an operation that involves them all.
//
// A lane runs alone until it reaches such an operation, leaves a request, and hands over to the next lane.
// The last to arrive carries the operation out for all. A wave keeps the processor until it has returned or
// waits at a barrier.
#pragma once

#include "branch_traces.hpp"
#include "divergence.hpp"
#include "state.hpp"

namespace mfmafrag_emulator::detail {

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
__attribute__((noinline)) inline void run_next_operation() {
  wave_state& wave = this_wave();
  const lane_mask group = device.follows_branches ? first_group(replay_traces(wave.live)) : inferred_group();
  const operation& next = *lane_at(first_lane(group)).waits_for;
  const lane_mask required = next.lanes == needs::whole_wave  ? all_lanes
                             : next.lanes == needs::workgroup ? wave.live
                                                              : group;
  if (group != required) stop_for_absent_lane(group, first_lane(required & ~group));
  ++wave.meetings;
  if (next.lanes != needs::any_lanes) ++device.done.rounds;
  if (next.lanes >= needs::whole_wave) wave.histories.clear();
  if (next.execute != nullptr) next.execute(group);
  if (next.lanes != needs::workgroup) wave.ready = group;
}

// Makes the first of `ready`, in the running wave, the current lane.
MFMAFRAG_EMULATOR_INLINE fiber& select_lane(lane_mask ready) {
  const int index = first_lane(ready);
  lane_state& lane = lane_at(index);
  device.lane = index;
  global::threadIdx = lane.thread_index;
  lane_at((index + 2) & (wave_size - 1)).stack.prefetch();
  return lane.stack;
}

// Returns when the running lane is ready again. It is the first of the ready ones.
MFMAFRAG_EMULATOR_INLINE void suspend(fiber& self) {
  wave_state& wave = this_wave();
  wave.ready &= wave.ready - 1;
  if (wave.ready == 0 && wave.live != 0) run_next_operation();
  fiber& next = wave.ready != 0 ? select_lane(wave.ready) : device.block->host;
  if (&next != &self) self.switch_to(next);
}

// Takes part in `what`, which finds this lane's operands and leaves its result in `request`.
#ifdef __clang__
__attribute__((convergent, nomerge))
#endif
MFMAFRAG_EMULATOR_ENTRY MFMAFRAG_EMULATOR_UNCHECKED void meet(const operation& what, void* request, call_site site,
                                                              lane_mask reads = all_lanes) {
  if (device.job == nullptr)
    stop(0, "%s at %s:%d outside a kernel: use hipLaunchKernelGGL", what.name, site.file, site.line);
  const bool ran_emulator = device.runs_emulator;
  device.runs_emulator = true;
  lane_state& lane = lane_at(device.lane);
  lane.waits_for = &what;
  lane.site = site;
  // Finding the path costs more than all the rest. The library checks that a wave is whole, which takes one, before
  // its lanes trade anything.
  const bool is_checked = (what.lanes == needs::whole_wave || what.lanes == needs::any_lanes) && is_in_library(site);
  lane.path = is_checked ? &device.block->no_path : MFMAFRAG_EMULATOR_CALLERS_PATH();
  lane.request = request;
  lane.reads = reads;
  if (device.follows_branches && &what != &pause)
    add_mark(lane, __builtin_frame_address(0), __builtin_return_address(0));
  suspend(lane.stack);
  lane.trace.size = lane.trace.replayed = 0;
  device.runs_emulator = ran_emulator;
}

MFMAFRAG_EMULATOR_UNCHECKED inline void follow_branches() {
  const bool ran_emulator = device.runs_emulator;
  device.follows_branches = device.runs_emulator = true;
  const dim3 block = device.job->shape.block;
  for (unsigned thread = 0; thread < block.x * block.y * block.z; ++thread) {
    branch_trace& trace = device.block->lanes[thread].trace;
    if (trace.marks == nullptr) trace.marks = new std::uint64_t[trace_capacity];
  }
  device.runs_emulator = ran_emulator;
}

// The running lane has entered the basic block at `code`.
MFMAFRAG_EMULATOR_INLINE void note_branch(const void* frame, const void* code) {
  if (device.runs_emulator) return;
  if (!device.follows_branches) {  // The launch may be in another source, which was compiled otherwise.
    constexpr std::uintptr_t longest_prologue = 512;
    if (address_of(code) - device.job->address > longest_prologue) return;
    follow_branches();
  }
  lane_state& lane = lane_at(device.lane);
  add_mark(lane, frame, code);
  if (lane.trace.size < trace_capacity - 1) return;
  meet(pause, nullptr, {"another place", 0});
  add_mark(lane, frame, code);  // The replay stopped short of it.
}

// Where accesses report themselves, a wave's lanes meet before each through which they may pass data. So all have made
// one such access before any makes the next, as on a card.
MFMAFRAG_EMULATOR_INLINE void keep_in_step() {
  static constexpr operation step{"an access to memory", needs::any_lanes, nullptr};
  if (device.in_lockstep && device.follows_branches) meet(step, nullptr, {"another place", 0}, 0);
}

namespace global {

inline unsigned __builtin_amdgcn_workitem_id_x() { return threadIdx.x; }
inline unsigned __builtin_amdgcn_workitem_id_y() { return threadIdx.y; }
inline unsigned __builtin_amdgcn_workitem_id_z() { return threadIdx.z; }
inline unsigned __builtin_amdgcn_workgroup_id_x() { return blockIdx.x; }
inline unsigned __builtin_amdgcn_workgroup_id_y() { return blockIdx.y; }
inline unsigned __builtin_amdgcn_workgroup_id_z() { return blockIdx.z; }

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
