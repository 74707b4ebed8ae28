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

/// Or -1 if there is none.
inline int current_device() {
  int device = 0;
  return hipGetDevice(&device) == hipSuccess ? device : -1;
}

/// The card's own target, or the generic one that covers it.
inline target target_of_card(int device) {
  hipDeviceProp_t properties;
  if (hipGetDeviceProperties(&properties, device) != hipSuccess) return find_target("");
  target found = find_target(properties.gcnArchName);
  if (found.isa == instruction_set::unknown) found = generic_target_for(properties.gcnArchName);
  if (found.isa == instruction_set::unknown) found.wave_size = properties.warpSize;
  return found;
}

/// A target as a number of threads: 1 and 2 are unknown ones of 32 and 64 lanes, and the known ones follow.
MFMAFRAG_CONSTEXPR int number_of_target(target gpu) {
  const auto targets = known_targets();
  for (int i = 0; i < target_count; ++i) {
    if (names_match(targets[i].name, gpu.name)) return i + 3;
  }
  return gpu.wave_size / 32;
}

/// Its wave size is 0 if no target has the number.
MFMAFRAG_CONSTEXPR target target_of_number(int number) {
  if (number < 1 || number >= target_count + 3) return find_target("");
  return number < 3 ? target{"unknown", instruction_set::unknown, 32 * number} : known_targets()[number - 3];
}

/// Never launched: its attributes tell the host which code the runtime chose. HIP gives the card's version as a
/// kernel's, so the target goes into the bound.
template <class File>
__global__ void __launch_bounds__(number_of_target(current_target())) target_marker() {}

/// The target of the code that a device loads from `File`. Its wave size is 0 if there is none. This neither
/// allocates nor waits.
template <class File>
target target_of_code(int device) {
  const int current = current_device();
  if (current < 0) return find_target("");
#ifdef MFMAFRAG_ON_EMULATOR  // A program has one target, and one device.
  return device == current ? current_target() : find_target("");
#else
  if (device != current && hipSetDevice(device) != hipSuccess) return find_target("");
  const bool was_clean = hipPeekAtLastError() == hipSuccess;
  hipFuncAttributes marker = {};
  const error_type error = hipFuncGetAttributes(&marker, reinterpret_cast<const void*>(target_marker<File>));
  if (error != hipSuccess && was_clean) (void)hipGetLastError();
  if (device != current) (void)hipSetDevice(current);
  return target_of_number(error == hipSuccess ? marker.maxThreadsPerBlock : 0);
#endif
}

/// The current device's compute units, or on RDNA its workgroup processors; 0 if there is none.
inline int compute_units() {
  const int device = current_device();
  int count = 0;
  const bool known =
      device >= 0 && hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, device) == hipSuccess;
  return known ? count : 0;
}

/// Returns this launch's own error. The runtime holds it too, but on ROCm 6 only until its next call.
/// `follows` is whether the kernel calls `follow_previous_kernel`.
template <class... Arguments>
error_type launch(void (*kernel)(Arguments...), unsigned blocks, unsigned threads, int /*storage_bytes*/,
                  bool /*follows*/, stream_type stream, Arguments... arguments) {
  // The emulator needs the kernel's type.
  using handle = conditional<on_emulator, void (*)(Arguments...), const void*>;
  void* addresses[] = {&arguments...};
  return hipLaunchKernel(reinterpret_cast<handle>(kernel), dim3(blocks), dim3(threads), addresses, 0, stream);
}

}  // namespace mfmafrag::detail
