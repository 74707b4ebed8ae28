// The host's side of the HIP runtime: its errors, its devices, and launching a kernel whose LDS is one object.
#pragma once

#include "../runtime.hpp"
#include "../targets.hpp"

namespace mfmafrag::detail {

using stream_type = hipStream_t;
using error_type = hipError_t;
inline constexpr error_type invalid_value = hipErrorInvalidValue;

#ifdef MFMAFRAG_ON_EMULATOR
inline constexpr bool on_emulator = true;
#else
inline constexpr bool on_emulator = false;
#endif

/// Takes the error that the runtime holds. A query of a busy stream or event leaves "not ready", which is none.
inline error_type last_error() {
  const error_type error = hipGetLastError();
  return error == hipErrorNotReady ? hipSuccess : error;
}

/// See `device_target`.
inline target query_target(int device) {
  hipDeviceProp_t properties;
  if (hipGetDeviceProperties(&properties, device) != hipSuccess) return find_target("");
  target found = find_target(properties.gcnArchName);
  if (found.isa == instruction_set::unknown) found = generic_target_for(properties.gcnArchName);
  if (found.isa == instruction_set::unknown) found.wave_size = properties.warpSize;
  return found;
}

/// A target that has the current device's tiles. Its wave size is 0 if there is no device.
inline target target_for_tiles() {
  int device = 0;
  return hipGetDevice(&device) == hipSuccess ? query_target(device) : find_target("");
}

/// The current device's compute units, or on RDNA its workgroup processors; 0 if there is none.
inline int compute_units() {
  int device = 0, count = 0;
  const bool known = hipGetDevice(&device) == hipSuccess &&
                     hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, device) == hipSuccess;
  return known ? count : 0;
}

/// A kernel that `launch` starts calls this before it touches memory. Where a kernel may start while the one before it
/// in the stream is ending, this waits for that one and its writes, and lets the next start in turn.
MFMAFRAG_DEVICE void follow_previous_kernel() {}

/// Static, so that the compiler knows how many workgroups fit and allots registers to match.
template <class Storage>
MFMAFRAG_DEVICE Storage& kernel_storage() {
  __shared__ Storage storage;
  return storage;
}

/// Returns this launch's own error. The runtime holds it too, but on ROCm 6 only until its next call.
template <class... Arguments>
error_type launch(void (*kernel)(Arguments...), unsigned blocks, unsigned threads, int /*storage_bytes*/,
                  stream_type stream, Arguments... arguments) {
  // The emulator needs the kernel's type.
  using handle = conditional<on_emulator, void (*)(Arguments...), const void*>;
  void* addresses[] = {&arguments...};
  return hipLaunchKernel(reinterpret_cast<handle>(kernel), dim3(blocks), dim3(threads), addresses, 0, stream);
}

}  // namespace mfmafrag::detail
