// Checks a launch, and runs its grid before it returns.
#pragma once

#include <initializer_list>

#include "../hip_runtime_api.h"
#include "blocks.hpp"
#include "loading.hpp"

// Where the idle instructions of __launch_bounds__ begin. The linker defines the two if there are any.
extern "C" __attribute__((weak)) const char *const __start___patchable_function_entries[],
    *const __stop___patchable_function_entries[];

namespace mfmafrag_emulator::detail {

inline std::uint64_t launches_so_far = 0;

// The linker keeps one copy of each inline function, so two targets in one program would be mixed silently.
inline bool check_one_target(const char* name, int lanes) {
  static const char* const first_name = name;
  static const int first_lanes = lanes;
  if (std::strcmp(name, first_name) != 0 || lanes != first_lanes) {
    stop(0, "one program has objects for %s (wave%d) and %s (wave%d): build one for each", first_name, first_lanes,
         name, lanes);
  }
  return true;
}
[[maybe_unused]] static const bool target_is_checked = check_one_target(MFMAFRAG_EMULATOR_TARGET, wave_size);

// Added to a number that hipcc's host pass has another value for.
struct only_on_device {
  constexpr int operator+(int number) const {
    if (!__builtin_is_constant_evaluated() && runs_on_host())
      stop(no_lane, "the host evaluates a macro that depends on the target: compile with mfmafrag-emulate");
    return number;
  }
};

// The first argument of a kernel's __launch_bounds__, as far as it is known.
inline int bound_of(std::uintptr_t kernel) {
#ifdef __x86_64__
  for (const auto* entry = __start___patchable_function_entries; entry != __stop___patchable_function_entries;
       ++entry) {
    const std::size_t distance = kernel - address_of(*entry);
    if (distance == 0 || distance > max_block_threads) continue;
    if (**entry == '\x90' && std::memcmp(*entry, *entry + 1, distance - 1) == 0) return static_cast<int>(distance);
  }
#endif
  return max_block_threads;
}

// mfmafrag-emulate makes a kernel that has bounds begin with this.
MFMAFRAG_EMULATOR_UNCHECKED inline bool exceeds_bound(long long bound) {
  const dim3& block = device.job->shape.block;
  if (1LL * block.x * block.y * block.z <= bound) return false;
  __atomic_store_n(&device.job->exceeded_bound, static_cast<int>(bound), __ATOMIC_RELAXED);
  return true;
}

inline bool is_possible(const launch_shape& shape) {
  const hipDeviceProp_t limits;
  const unsigned grid[] = {shape.grid.x, shape.grid.y, shape.grid.z};
  const unsigned block[] = {shape.block.x, shape.block.y, shape.block.z};
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint64_t threads = std::uint64_t{grid[axis]} * block[axis];
    if (threads == 0 || threads > UINT32_MAX || grid[axis] > static_cast<unsigned>(limits.maxGridSize[axis]))
      return false;
  }
  return 1.0 * block[0] * block[1] * block[2] <= max_block_threads;
}

inline void check_pointer(const launch_job& job, std::size_t argument, std::uintptr_t address) {
  if (address == 0 || is_device_pointer(address, job.sees.every_access)) return;
  if (settings().allows_host_memory) return;
  stop(no_lane, "argument %zu of kernel %s is no device memory: %s", argument, job.name, advice_on_host_memory);
}

// `pointers` has each argument that is one, and 0 for the others.
MFMAFRAG_EMULATOR_ENTRY hipError_t run_grid(launch_job job, std::initializer_list<std::uintptr_t> pointers) {
  if (borrowed_mutex == &runtime_mutex)
    stop(no_lane, "a default or converted argument launches kernel %s: make that argument before its launch", job.name);
  const scoped_lock lock(runtime_mutex);
  const auto& [grid, block, shared_bytes, is_cooperative] = job.shape;
  if (!is_possible(job.shape)) return record(hipErrorInvalidConfiguration);
  if (shared_bytes > lds_bytes)
    stop(no_lane, "kernel %s asks for %zu bytes of LDS, and the target has %u", job.name, shared_bytes, lds_bytes);
  update_program_map();
  std::size_t argument = 0;
  for (const std::uintptr_t pointer : pointers) check_pointer(job, ++argument, pointer);

  const int threads = static_cast<int>(block.x * block.y * block.z);
  const std::uint64_t blocks = std::uint64_t{grid.x} * grid.y * grid.z;
  std::uint64_t workers = resident_blocks(threads);
  if (is_cooperative && blocks > workers) return record(hipErrorCooperativeLaunchTooLarge);
  if (!is_cooperative && workers > static_cast<unsigned>(settings().threads)) workers = settings().threads;
  if (threads > bound_of(job.address)) {
    job.exceeded_bound = bound_of(job.address);
  } else {
    job.serial = ++launches_so_far;
    running_job = &job;
    const fault_handler reports_faults;
    run_on_workers(blocks, static_cast<int>(blocks < workers ? blocks : workers), run_block, watchdog(job.sees));
    running_job = nullptr;
  }
  if (job.exceeded_bound == 0) return hipSuccess;
  warn(no_lane, "kernel %s was not run: its blocks have %d threads, and its __launch_bounds__ allow %d", job.name,
       threads, job.exceeded_bound);
  return record(hipErrorLaunchFailure);
}

template <class Closure>
hipError_t run_closure(const char* name, std::uintptr_t address, const launch_shape& shape, const Closure& closure,
                       std::initializer_list<std::uintptr_t> pointers) {
  const auto run = [](const void* erased) { (*static_cast<const Closure*>(erased))(); };
  return run_grid({name, address, run, &closure, shape, MFMAFRAG_EMULATOR_VISIBILITY}, pointers);
}

namespace global {

template <class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel kernel, std::size_t shared_bytes = 0,
                                             int most_threads = 0) {
  const int bound = bound_of(address_of(kernel));
  const hipError_t error = answer(threads, most_threads > 0 && most_threads < bound ? most_threads : bound);
  if (error != hipSuccess) return error;
  int each = 0;
  static_cast<void>(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, *threads, shared_bytes));
  return answer(blocks, each * compute_units());
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
