// The host's side of the CUDA runtime. See amd/launch.hpp for the contracts.
#pragma once

#include "../runtime.hpp"
#include "../targets.hpp"

namespace mfmafrag::detail {

using stream_type = cudaStream_t;
using error_type = cudaError_t;
inline constexpr error_type invalid_value = cudaErrorInvalidValue;

/// CUDA never holds on to "not ready".
inline error_type last_error() { return cudaGetLastError(); }

inline int current_device() {
  int device = 0;
  return cudaGetDevice(&device) == cudaSuccess ? device : -1;
}

/// Such as 86, or 0 if there is no such device.
inline int capability_of(int device) {
  int tens = 0, ones = 0;
  const bool known = cudaDeviceGetAttribute(&tens, cudaDevAttrComputeCapabilityMajor, device) == cudaSuccess &&
                     cudaDeviceGetAttribute(&ones, cudaDevAttrComputeCapabilityMinor, device) == cudaSuccess;
  return known ? 10 * tens + ones : 0;
}

inline target target_of_card(int device) {
  const int capability = capability_of(device);
  return capability != 0 ? nvidia_target(capability) : find_target("");
}

/// Its PTX version is the `__CUDA_ARCH__` that it was compiled with.
template <class File>
__global__ void target_marker() {}

template <class File>
target target_of_code(int device) {
  const int current = current_device();
  if (current < 0) return find_target("");
  // Making a device current costs it a context, and a card like the current one loads the same code.
  const bool switches = capability_of(device) != capability_of(current);
  if (switches && cudaSetDevice(device) != cudaSuccess) return find_target("");
  const bool was_clean = cudaPeekAtLastError() == cudaSuccess;
  cudaFuncAttributes marker = {};
  const error_type error = cudaFuncGetAttributes(&marker, target_marker<File>);
  if (error != cudaSuccess && was_clean) cudaGetLastError();
  if (switches) cudaSetDevice(current);
  return error == cudaSuccess ? nvidia_target(marker.ptxVersion) : find_target("");
}

inline int compute_units() {
  const int device = current_device();
  int count = 0;
  if (device >= 0) cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
  return count;
}

/// Programmatic dependent launch, for a kernel that was compiled with `follow_previous_kernel`.
inline cudaLaunchAttribute overlap_attribute([[maybe_unused]] const cudaFuncAttributes& compiled) {
  cudaLaunchAttribute attribute = {};
#ifndef MFMAFRAG_NO_DEPENDENT_LAUNCH
  if (compiled.ptxVersion >= 90) {
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
  }
#endif
  return attribute;
}

template <class... Arguments>
error_type launch(void (*kernel)(Arguments...), unsigned blocks, unsigned threads, int storage_bytes, bool follows,
                  stream_type stream, Arguments... arguments) {
  cudaFuncAttributes compiled = {};
  error_type error = cudaFuncGetAttributes(&compiled, kernel);
  if (error == cudaSuccess)
    error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, storage_bytes);
  if (error != cudaSuccess) return error;
  cudaLaunchAttribute overlap = overlap_attribute(compiled);
  const cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), static_cast<size_t>(storage_bytes),
                                     stream,       &overlap,      follows ? 1U : 0U};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace mfmafrag::detail
