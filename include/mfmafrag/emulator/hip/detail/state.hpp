// What a thread knows of the block that it runs, and how the emulator stops.
#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "call_path.hpp"
#include "fiber.hpp"
#include "language.hpp"
#include "target.hpp"
#include "workers.hpp"

namespace mfmafrag_emulator::detail {

using lane_mask = std::uint64_t;
inline constexpr lane_mask all_lanes = ~lane_mask{0} >> (64 - wave_size);

MFMAFRAG_EMULATOR_INLINE constexpr lane_mask bit(int lane) { return lane_mask{1} << lane; }
MFMAFRAG_EMULATOR_INLINE constexpr int first_lane(lane_mask lanes) { return __builtin_ctzll(lanes); }

// Every byte of fresh memory: a NaN in the IEEE and OCP formats.
inline constexpr int poison = 0xff;

// Which lanes an operation needs.
enum class needs : std::uint8_t { any_lanes, wave_if_possible, whole_wave, workgroup };

struct operation {
  const char* name;
  needs lanes;
  void (*execute)(lane_mask active);
};

// Where a lane waits.
struct place {
  const operation* waits_for = nullptr;
  call_site site{};
  call_path* path = nullptr;
};

// The basic blocks that a lane has entered since it last waited; see branch_traces.hpp.
struct branch_trace {
  std::uint64_t* marks = nullptr;
  int size = 0, replayed = 0;
};

struct alignas(64) lane_state : place {
  const call_path* came_from = nullptr;  // Where it last met others.
  void* request = nullptr;
  lane_mask reads = 0;  // The lanes on which its result depends.
  branch_trace trace;
  dim3 thread_index{0, 0, 0};
  bool repeats_next_write = false;
  const void* polled = nullptr;  // See waiting.hpp.
  fiber stack;
};

// An operation that some lanes ran while others waited elsewhere; see divergence.hpp.
struct parting : place {
  lane_mask present = 0, absent = 0, reads = 0;
  lane_mask doubted = 0;  // Absent lanes that may still be in the loop's round before.
};

// A vote or a lane move since the wave was last whole; see participation.hpp.
struct call_history : place {
  lane_mask always_present = 0;
  std::int64_t outcome = 0;
};

struct pending_copy;

struct wave_state {
  lane_mask live = 0;   // Launched and not yet returned.
  lane_mask ready = 0;  // Live and not waiting.
  std::uint64_t meetings = 0;
  pending_copy* copies = nullptr;
  std::vector<parting> partings;
  std::vector<call_history> histories;
};

// What the compiler lets the emulator see of a kernel.
struct visibility {
  bool exact_calls;   // Each call in the source is one call in the code.
  bool every_branch;  // Each basic block reports itself.
  bool volatiles;     // So does each access that is volatile or to LDS.
  bool every_access;
  bool no_waits = false;  // The source has nothing with which one wave could wait for another.
};

#ifndef MFMAFRAG_EMULATOR_NO_WAITS
#define MFMAFRAG_EMULATOR_NO_WAITS false
#endif

#if defined(MFMAFRAG_EMULATOR_EVERY_ACCESS)
#define MFMAFRAG_EMULATOR_VISIBILITY {true, true, true, true}
#elif defined(MFMAFRAG_EMULATOR_LOCKSTEP)
#define MFMAFRAG_EMULATOR_VISIBILITY {true, true, true, false}
#elif defined(MFMAFRAG_EMULATOR_EVERY_BRANCH)
#define MFMAFRAG_EMULATOR_VISIBILITY {true, true, false, false}
#elif defined(__clang__) && defined(__OPTIMIZE__)
#define MFMAFRAG_EMULATOR_VISIBILITY {false, false, false, false, MFMAFRAG_EMULATOR_NO_WAITS}
#else
#define MFMAFRAG_EMULATOR_VISIBILITY {true, false, false, false, MFMAFRAG_EMULATOR_NO_WAITS}
#endif

struct launch_shape {
  dim3 grid, block;
  std::size_t shared_bytes;
  bool is_cooperative = false;
};

struct launch_job {
  const char* name;
  std::uintptr_t address;  // Of the kernel, or 0 if it is not known.
  void (*run)(const void* closure);
  const void* closure;
  launch_shape shape;
  visibility sees;
  std::uint64_t serial = 0;
  int exceeded_bound = 0;
};

struct block_state {
  wave_state waves[max_block_threads / wave_size];
  lane_state lanes[max_block_threads];
  fiber host;
  std::uintptr_t lane_entry = 0;  // The function at the root of each lane's stack.
  known_paths paths;
  call_path no_path;
  std::uint32_t barriers = 0;
  int votes = 0;  // Of __syncthreads_count.
};

// Counts that only grow, from which another thread tells whether a block is stuck; see waiting.hpp.
struct activity {
  unsigned changes = 0;         // A lane returned, or an atomic or a volatile access wrote something.
  unsigned rounds = 0;          // A barrier, or an operation of a whole wave.
  unsigned repeated_polls = 0;  // A lane looked again where it had last looked.
};

class global_races;

struct device_state {
  launch_job* job = nullptr;  // Null outside a kernel.
  block_state* block = nullptr;
  wave_state* running_wave = nullptr;
  lane_state* lanes_of_wave = nullptr;
  int wave = 0, lane = 0;     // The running ones.
  bool runs_emulator = true;  // And not the kernel's own code.
  bool follows_branches = false;
  bool in_lockstep = false;
  bool waits_for_grid = false;
  int polls = 0;  // In the running wave's turn.
  activity done;
  global_races* races = nullptr;       // Null unless they are looked for.
  const char* library_file = nullptr;  // The latest that was found to be one of the library's headers.
  std::uint64_t prepared_for = 0;      // The serial number of a launch.
};

inline thread_local device_state device;
inline int lanes_per_wave = wave_size;

namespace global {

inline thread_local dim3 threadIdx, blockIdx, blockDim, gridDim;
// Its value is not a constant expression, since it is none in ROCm 7.
inline constexpr const int& warpSize = lanes_per_wave;

}  // namespace global

// While it lives, the running lane's accesses and branches are the emulator's own, and are not checked.
class unobserved {
 public:
  MFMAFRAG_EMULATOR_INLINE unobserved() : before_(device.runs_emulator) { device.runs_emulator = true; }
  MFMAFRAG_EMULATOR_INLINE ~unobserved() { device.runs_emulator = before_; }
  unobserved(const unobserved&) = delete;
  unobserved& operator=(const unobserved&) = delete;

 private:
  bool before_;
};

MFMAFRAG_EMULATOR_INLINE wave_state& this_wave() { return *device.running_wave; }
MFMAFRAG_EMULATOR_INLINE lane_state& lane_at(int lane) { return device.lanes_of_wave[lane]; }

template <class Request>
MFMAFRAG_EMULATOR_INLINE Request& request_of(int lane) {
  return *static_cast<Request*>(lane_at(lane).request);
}

// The path of the running lane's call of the function that uses this, which must not be inlined.
#define MFMAFRAG_EMULATOR_CALLERS_PATH() \
  device.block->paths.find(lane_at(device.lane).stack.top(), __builtin_frame_address(0), __builtin_return_address(0))

inline constexpr int no_lane = -1;

// Prints a line that names the running wave and one of its lanes. Of several blocks, the earliest speaks first.
MFMAFRAG_EMULATOR_ENTRY void complain(int lane, const char* format, std::va_list arguments) {
  device.runs_emulator = true;
  wait_for_turn();
  std::fflush(device.job != nullptr ? pool.output : stdout);
  std::fprintf(stderr, "mfmafrag emulator (" MFMAFRAG_EMULATOR_TARGET "): ");
  if (device.job != nullptr) {
    const dim3& block = global::blockIdx;
    std::fprintf(stderr, "kernel %s, block (%u, %u, %u)", device.job->name, block.x, block.y, block.z);
    if (lane != no_lane) std::fprintf(stderr, ", wave %d, lane %d", device.wave, lane);
    std::fputs(": ", stderr);
  }
  std::vfprintf(stderr, format, arguments);
  std::fputc('\n', stderr);
}

__attribute__((format(printf, 2, 3))) inline void warn(int lane, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  complain(lane, format, arguments);
  va_end(arguments);
}

[[noreturn]] __attribute__((format(printf, 2, 3))) inline void stop(int lane, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  complain(lane, format, arguments);
  va_end(arguments);
  std::abort();
}

// mfmafrag-emulate writes these two into functions that hipcc's host pass reads otherwise than its device pass.
inline bool runs_on_host() { return device.job == nullptr; }

inline void stop_on_host(const char* name, const char* file, int line) {
  if (!runs_on_host()) return;
  stop(no_lane,
       "the host runs the function at %s:%d, whose `%s` depends on __HIP_DEVICE_COMPILE__ or on the target's macros, "
       "and has only the device's meaning here. Move the condition into a function that is not constexpr, or pass "
       "-DMFMAFRAG_EMULATOR_ONE_PASS to give the host the device's meaning",
       file, line, name);
}

}  // namespace mfmafrag_emulator::detail
