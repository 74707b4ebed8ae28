// Lanes that wait for memory to change: how they let other waves run, and how the emulator stops if nothing helps.
#pragma once

#include <csignal>
#include <ctime>

#include "matrix_unit.hpp"
#include "settings.hpp"
#include "state.hpp"

namespace mfmafrag_emulator::detail {

// The running lane has read what another may be about to write. After many such reads its wave's turn ends early.
MFMAFRAG_EMULATOR_ENTRY MFMAFRAG_EMULATOR_UNCHECKED void note_poll(const void* address) {
  constexpr int polls_in_a_turn = 1 << 14;
  lane_state& lane = lane_at(device.lane);
  if (lane.polled == address) ++device.done.repeated_polls;
  lane.polled = address;
  if (++device.polls < polls_in_a_turn) return;
  const bool ran_emulator = device.runs_emulator;
  device.runs_emulator = true;
  // It may hold operands or results of the wave's other lanes, so the next wave must make another.
  matrix_unit* const unit = unit_of_thread.value;
  unit_of_thread.value = nullptr;
  lane.stack.switch_to(device.block->host);
  delete unit_of_thread.value;
  unit_of_thread.value = unit;
  device.runs_emulator = ran_emulator;
}

// Looks at the earliest running block from the launching thread. It counts the processor's time and not the clock's,
// so neither a debugger nor a busy machine sets it off.
class watchdog {
 public:
  explicit watchdog(const visibility& sees) : no_waits_(sees.no_waits) {}

  void operator()(const worker& earliest) {
    const auto* state = static_cast<const device_state*>(__atomic_load_n(&earliest.state, __ATOMIC_ACQUIRE));
    clockid_t clock{};
    std::timespec time{};
    if (state == nullptr || pthread_getcpuclockid(earliest.thread, &clock) != 0 || clock_gettime(clock, &time) != 0)
      return;
    const double now = static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    const activity done{peek(state->done.changes), peek(state->done.rounds), peek(state->done.repeated_polls)};
    // A block that passes barriers, whose lanes advance together, or that has no way to wait, may well take long.
    constexpr double slow_work = 30;
    const bool may_be_working = done.repeated_polls == done_.repeated_polls &&
                                (no_waits_ || done.rounds != done_.rounds || peek(state->follows_branches));
    const bool has_advanced = &earliest != watched_ || done.changes != done_.changes;
    idle_ = has_advanced ? 0 : idle_ + (now - time_) / (may_be_working ? slow_work : 1);
    watched_ = &earliest, done_ = done, time_ = now;
    if (idle_ >= settings().patience) give_up(earliest, *state);
  }

 private:
  template <class T>
  static T peek(const T& value) {
    return __atomic_load_n(&value, __ATOMIC_RELAXED);
  }

  [[noreturn]] static void give_up(const worker& stuck, const device_state& state) {
    const dim3 grid = state.job->shape.grid;
    std::fflush(pool.output);
    std::fprintf(stderr,
                 "mfmafrag emulator (" MFMAFRAG_EMULATOR_TARGET
                 "): kernel %s, block (%u, %u, %u), wave %d, lane %d: seems to wait for ever. A lane can wait only for "
                 "an earlier block, or for another wave through an atomic* function or, with mfmafrag-emulate, a "
                 "volatile variable. If it is only slow, set MFMAFRAG_EMULATOR_PATIENCE to more than %g seconds\n",
                 state.job->name, static_cast<unsigned>(stuck.block % grid.x),
                 static_cast<unsigned>(stuck.block / grid.x % grid.y),
                 static_cast<unsigned>(stuck.block / grid.x / grid.y), peek(state.wave), peek(state.lane),
                 settings().patience);
    pthread_kill(stuck.thread, SIGABRT);  // So that a debugger shows the lane.
    sleep(1);
    std::abort();
  }

  bool no_waits_;
  const worker* watched_ = nullptr;
  activity done_;
  double time_ = 0, idle_ = 0;
};

}  // namespace mfmafrag_emulator::detail
