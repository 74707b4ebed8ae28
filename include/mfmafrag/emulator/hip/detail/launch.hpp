// Runs a grid, one block after another, before the launch returns.
#pragma once

#include "../hip_runtime_api.h"
#include "synchronization.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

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

// A lane's fiber outlives the kernel, and serves the same lane of every later block.
[[noreturn]] inline void lane_main() {
  lane_at(device.lane).stack.entered();
  for (;;) {
    device.kernel(device.closure);
    this_wave().live &= ~bit(device.lane);
    suspend();
  }
}

inline void run_block(int threads) {
  const int waves = (threads + wave_size - 1) / wave_size;
  for (int wave = 0; wave < waves; ++wave) {
    const int lanes = threads - wave * wave_size;
    device.waves[wave].live = lanes >= wave_size ? all_lanes : bit(lanes) - 1;
  }
  std::memset(device.dynamic_shared, poison, device.dynamic_shared_bytes);
  // Each round takes every wave to its next barrier or to its end.
  for (bool at_barrier = true; at_barrier;) {
    at_barrier = false;
    for (device.wave = 0; device.wave < waves; ++device.wave) {
      wave_state& wave = this_wave();
      if (wave.live == 0) continue;
      wave.ready = wave.live;
      device.host.switch_to(select_ready_lane());
      if (wave.live == 0) retire_copies(0);
      at_barrier |= wave.live != 0;
    }
  }
  device.wave = 0;
}

struct launch_shape {
  dim3 grid, block;
  std::size_t shared_bytes;
};

inline hipError_t check_launch(const char* name, const launch_shape& shape) {
  const double threads = 1.0 * shape.block.x * shape.block.y * shape.block.z;
  if (threads == 0 || threads > max_block_threads || shape.grid.x == 0 || shape.grid.y == 0 || shape.grid.z == 0) {
    return record(hipErrorInvalidConfiguration);
  }
  if (shape.shared_bytes > lds_bytes) {
    stop(0, "kernel %s asks for %zu bytes of LDS, and the target has %u", name, shape.shared_bytes, lds_bytes);
  }
  return hipSuccess;
}

inline void run_grid(const char* name, const launch_shape& shape, void (*kernel)(const void*), const void* closure) {
  const runtime_lock lock;
  if (check_launch(name, shape) != hipSuccess) return;
  const dim3 block = shape.block;
  const int threads = static_cast<int>(block.x * block.y * block.z);
  for (int thread = 0; thread < threads; ++thread) {
    lane_state& lane = device.lanes[thread];
    if (!lane.stack.has_stack()) lane.stack.create(lane_main, thread);
    const auto index = static_cast<unsigned>(thread);
    lane.thread_index = {index % block.x, index / block.x % block.y, index / block.x / block.y};
  }
  device.dynamic_shared = allocate_poisoned(shape.shared_bytes);
  if (device.dynamic_shared == nullptr) stop(0, "no memory for the LDS of kernel %s", name);
  device.dynamic_shared_bytes = shape.shared_bytes;
  device.kernel_name = name;
  device.kernel = kernel;
  device.closure = closure;
  device.grid = shape.grid;
  device.block = block;
  device.lanes_per_wave = wave_size;
  dim3& index = device.block_index;
  for (index.z = 0; index.z < shape.grid.z; ++index.z) {
    for (index.y = 0; index.y < shape.grid.y; ++index.y) {
      for (index.x = 0; index.x < shape.grid.x; ++index.x) run_block(threads);
    }
  }
  device.kernel_name = nullptr;
  device.closure = nullptr;
  std::free(device.dynamic_shared);
}

template <class Kernel, class... Arguments>
void launch(const char* name, Kernel kernel, dim3 grid, dim3 block, std::size_t shared_bytes, hipStream_t /*stream*/,
            Arguments... arguments) {
  const auto call = [&] { kernel(arguments...); };
  run_grid(
      name, {grid, block, shared_bytes}, [](const void* closure) { (*static_cast<decltype(&call)>(closure))(); },
      &call);
}

}  // namespace mfmafrag_emulator::detail

// The lambda keeps overloads, deduced template arguments and default arguments working, as with <<<...>>>.
#define MFMAFRAG_EMULATOR_CALLER(...) [&](auto&... mfmafrag_arguments) { (__VA_ARGS__)(mfmafrag_arguments...); }

/// Runs `kernel` to its end. The other arguments: grid, block, dynamic LDS bytes, stream, and the kernel's
/// own.
#define hipLaunchKernelGGL(kernel, ...) \
  ::mfmafrag_emulator::detail::launch(#kernel, MFMAFRAG_EMULATOR_CALLER(kernel), __VA_ARGS__)

/// Declares `name` as the block's dynamic LDS, in place of `extern __shared__ type name[];`.
#define HIP_DYNAMIC_SHARED(type, name) \
  auto* const name = static_cast<type*>(::mfmafrag_emulator::detail::device.dynamic_shared);
