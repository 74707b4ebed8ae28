/// @file
/// Launching a kernel whose LDS is one object, such as a stream, in the same words for both vendors.
#pragma once

#include "detail/device/checks.hpp"
#include "target.hpp"

namespace mfmafrag {

/// The kernel's LDS. A kernel has one such object: on NVIDIA it is the dynamic shared memory, since static ends at 48
/// KiB. There the kernel stops if the launch has given it too little.
///
/// @tparam Storage  A stream, or a struct of all that the kernel keeps in LDS.
template <class Storage>
MFMAFRAG_DEVICE Storage& kernel_storage() {
  detail::require(detail::has_storage_of(sizeof(Storage)),
                  "mfmafrag: the launch has too little dynamic shared memory for kernel_storage; use launch_kernel");
  return detail::storage_of_kernel<Storage>();
}

/// Waits for the kernel before this one on its stream, and for all that it wrote. If the launch says `follows`, every
/// thread must call this before it touches global memory. Hopper then starts the kernel while that one is still ending.
MFMAFRAG_DEVICE void follow_previous_kernel() { detail::follow_previous_kernel(); }

/// Ends the kernel with an error, which the host gets at its next synchronisation.
MFMAFRAG_DEVICE void stop_kernel() { detail::stop_kernel(); }

/// False while the compiler reads the file for the host. A kernel's body within `if constexpr` on this compiles sooner.
inline constexpr bool is_device_pass = detail::device_pass;

#ifndef MFMAFRAG_RUNTIME_COMPILATION
using launch_error = detail::error_type;    ///< `hipError_t`, or under nvcc `cudaError_t`.
using launch_stream = detail::stream_type;  ///< `hipStream_t`, or under nvcc `cudaStream_t`.

/// The sizes of a launch.
struct launch_shape {
  int blocks;            ///< Along x.
  int threads;           ///< Of a block, along x.
  int storage_bytes;     ///< At least the size of the kernel's `kernel_storage` on the device's target.
  bool follows = false;  ///< Whether the kernel calls `follow_previous_kernel`.
};

/// Launches a kernel that uses `kernel_storage`, and returns the runtime's error. With no blocks it does nothing.
///
/// @param kernel     A `__global__` function.
/// @param shape      Its grid, block and LDS.
/// @param stream     Where it runs.
/// @param arguments  The kernel's.
template <class... Parameters, class... Arguments>
[[nodiscard]] launch_error launch_kernel(void (*kernel)(Parameters...), launch_shape shape, launch_stream stream,
                                         const Arguments&... arguments) {
  if (shape.blocks < 0 || shape.threads < 1 || shape.storage_bytes < 0) return detail::invalid_value;
  if (shape.blocks == 0) return {};
  return detail::launch<Parameters...>(kernel, shape.blocks, shape.threads, shape.storage_bytes, shape.follows, stream,
                                       arguments...);
}

/// How many blocks to launch for a stream's `run_jobs` on the current device: one for each job, or on Hopper no more
/// than its multiprocessors.
///
/// @tparam File  Leave it out, as for `device_target`.
/// @param count  The jobs.
template <class File = detail::this_file>
int blocks_for_jobs(int count) {
  const bool stays = detail::target_for_tiles<File>().isa == instruction_set::sm90;
  return stays ? detail::smaller(count, detail::compute_units()) : count;
}
#endif

}  // namespace mfmafrag
