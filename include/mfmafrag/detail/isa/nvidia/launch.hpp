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

inline target query_target(int device) {
  cudaDeviceProp properties;
  if (cudaGetDeviceProperties(&properties, device) != cudaSuccess) return find_target("");
  return nvidia_target(properties.major * 10 + properties.minor);
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0, value = 0;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

/// `query_target` takes longer than a small product.
inline target target_for_tiles() {
  const int capability =
      10 * device_attribute(cudaDevAttrComputeCapabilityMajor) + device_attribute(cudaDevAttrComputeCapabilityMinor);
  return nvidia_target(larger(capability, 80));
}

inline int compute_units() { return device_attribute(cudaDevAttrMultiProcessorCount); }

MFMAFRAG_DEVICE void follow_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// Programmatic dependent launch, for a kernel that was compiled with the wait above.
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

/// Static shared memory ends at 48 KiB.
template <class Storage>
MFMAFRAG_DEVICE Storage& kernel_storage() {
  extern __shared__ __align__(128) unsigned char dynamic_storage[];
  return *reinterpret_cast<Storage*>(dynamic_storage);
}

template <class... Arguments>
error_type launch(void (*kernel)(Arguments...), unsigned blocks, unsigned threads, int storage_bytes,
                  stream_type stream, Arguments... arguments) {
  cudaFuncAttributes compiled = {};
  error_type error = cudaFuncGetAttributes(&compiled, kernel);
  if (error == cudaSuccess)
    error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, storage_bytes);
  if (error != cudaSuccess) return error;
  cudaLaunchAttribute overlap = overlap_attribute(compiled);
  const cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), static_cast<size_t>(storage_bytes),
                                     stream,       &overlap,      1};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace mfmafrag::detail
