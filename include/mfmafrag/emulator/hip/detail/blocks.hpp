// Runs one block on the calling thread, which is a worker's.
#pragma once

#include <csignal>

#include "accesses.hpp"
#include "synchronization.hpp"
#include "waiting.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

inline launch_job* running_job = nullptr;

// A lane's fiber outlives the kernel, and serves the same lane of every later block.
[[noreturn]] MFMAFRAG_EMULATOR_UNCHECKED inline void lane_main() {
  lane_state& lane = lane_at(device.lane);
  lane.stack.entered();
  for (;;) {
    lane.trace.size = lane.trace.replayed = 0;
    lane.came_from = nullptr;
    device.runs_emulator = false;
    device.job->run(device.job->closure);
    device.runs_emulator = true;
    this_wave().live &= ~bit(device.lane);
    ++device.done.changes;
    suspend(lane.stack);
  }
}

// While it lives, a kernel's segmentation fault is reported as such.
class fault_handler {
 public:
  fault_handler() {
    struct sigaction action = {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &before_);
  }
  ~fault_handler() { sigaction(SIGSEGV, &before_, nullptr); }
  fault_handler(const fault_handler&) = delete;
  fault_handler& operator=(const fault_handler&) = delete;

  // The lane's own stack may be the trouble.
  static void give_thread_a_stack() {
    constexpr std::size_t bytes = 256 << 10;
    const stack_t stack = {mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0, bytes};
    sigaltstack(&stack, nullptr);
  }

 private:
  // Returning repeats the fault, for the handler that was there before.
  static void handle(int /*signal*/, siginfo_t* info, void* /*context*/) {
    if (device.job != nullptr && lane_at(device.lane).stack.guard_holds(info->si_addr)) {
      stop(device.lane, "stack overflow: a lane has %zu bytes here, and fewer on a card", fiber::stack_bytes);
    }
    if (device.job != nullptr) warn(device.lane, "memory fault at address %p", info->si_addr);
    sigaction(SIGSEGV, &before_, nullptr);
  }

  static inline struct sigaction before_ = {};
};

// Before a thread's first block of a launch.
inline void prepare_launch(const launch_job& job, int threads) {
  const dim3 block = job.shape.block;
  for (int thread = 0; thread < threads; ++thread) {
    lane_state& lane = device.block->lanes[thread];
    if (!lane.stack.has_stack()) lane.stack.create(lane_main, thread);
    const auto index = static_cast<unsigned>(thread);
    lane.thread_index = {index % block.x, index / block.x % block.y, index / block.x / block.y};
  }
  global::blockDim = block;
  global::gridDim = job.shape.grid;
  recent = {};
  device.races = nullptr;
  device.follows_branches = false;
  device.in_lockstep = job.sees.volatiles;
  if (job.sees.every_branch) follow_branches();
  prepare_lds(job);
}

// Returns whether the wave has reached a barrier or its end. If not, it waits for another wave, and has given way.
inline bool take_turn(wave_state& wave) {
  device.running_wave = &wave;
  device.lanes_of_wave = device.block->lanes + std::ptrdiff_t{device.wave} * wave_size;
  device.polls = 0;
  start_turn();
  device.block->host.switch_to(select_lane(wave.ready));
  if (wave.live == 0) retire_copies(0);
  return wave.ready == 0;
}

// Takes every wave to its next barrier or to its end, and returns whether any is at a barrier.
inline bool run_to_barrier(int waves) {
  wave_state* const all = device.block->waves;
  ++device.block->barriers;
  if (device.job->sees.every_access) {  // Blocks take turns; see launch_order.hpp.
    wait_for_turn();
    prepare_global_races(*device.job);
  }
  for (int index = 0; index < waves; ++index) all[index].ready = all[index].live;
  // Waves that wait for each other through memory order their accesses as a barrier would.
  for (bool is_anyone_waiting = true; is_anyone_waiting;) {
    is_anyone_waiting = false;
    start_epoch();
    for (device.wave = 0; device.wave < waves; ++device.wave) {
      if (all[device.wave].ready == 0 || take_turn(all[device.wave])) continue;
      is_anyone_waiting = true;
      start_epoch();
    }
  }
  report_unwritten_read();
  if (device.races != nullptr) device.races->order.pass_barrier();
  lane_mask live = 0;
  for (int index = 0; index < waves; ++index) live |= all[index].live;
  return live != 0;
}

inline void run_block(std::uint64_t number) {
  if (device.block == nullptr) {
    device.block = new block_state;
    device.block->lane_entry = address_of(&lane_main);
    device.lanes_of_wave = device.block->lanes;
    fault_handler::give_thread_a_stack();
    __atomic_store_n(&this_worker.value->state, &device, __ATOMIC_RELEASE);
  }
  device.job = running_job;
  const auto& [grid, block, shared_bytes, is_cooperative] = device.job->shape;
  const int threads = static_cast<int>(block.x * block.y * block.z);
  global::blockIdx = dim3(number % grid.x, number / grid.x % grid.y, number / grid.x / grid.y);
  if (device.prepared_for != device.job->serial) prepare_launch(*device.job, threads);
  device.prepared_for = device.job->serial;

  const int waves = (threads + wave_size - 1) / wave_size;
  for (int index = 0; index < waves; ++index) {
    wave_state& wave = device.block->waves[index];
    const int lanes = threads - index * wave_size;
    wave.live = lanes >= wave_size ? all_lanes : bit(lanes) - 1;
    wave.partings.clear();
    wave.histories.clear();
  }
  start_block();
  while (run_to_barrier(waves)) {
    if (device.waits_for_grid) wait_for_other_blocks();
    device.waits_for_grid = false;
  }
  refresh_lds();
  if (device.races != nullptr) device.races->order.end_block();
  device.job = nullptr;
}

}  // namespace mfmafrag_emulator::detail
