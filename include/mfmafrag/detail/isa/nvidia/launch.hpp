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

/// All chips have the same tiles, and asking which this is takes longer than a small product.
inline target target_for_tiles() { return nvidia_target(80); }

/// The current device's multiprocessors, or 0 if there is none.
inline int compute_units() {
  int device = 0, count = 0;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
  return count;
}

/// Static shared memory ends at 48 KiB.
template <class Storage>
MFMAFRAG_DEVICE Storage& kernel_storage() {
  extern __shared__ __align__(128) unsigned char dynamic_storage[];
  return *reinterpret_cast<Storage*>(dynamic_storage);
}

template <class... Arguments>
void launch(void (*kernel)(Arguments...), unsigned blocks, unsigned threads, int storage_bytes, stream_type stream,
            Arguments... arguments) {
  if (cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, storage_bytes) == cudaSuccess) {
    kernel<<<blocks, threads, storage_bytes, stream>>>(arguments...);
  }
}

}  // namespace mfmafrag::detail
