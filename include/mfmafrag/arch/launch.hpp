// Launching a kernel whose LDS is one object, under either runtime.
#pragma once

#include "runtime.hpp"
#include "targets.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "nvidia/hopper/launch.hpp"
#endif

namespace mfmafrag::detail {

#ifdef MFMAFRAG_NVIDIA

using stream_type = cudaStream_t;
using error_type = cudaError_t;
inline constexpr error_type invalid_value = cudaErrorInvalidValue;
inline error_type last_error() { return cudaGetLastError(); }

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

#else

using stream_type = hipStream_t;
using error_type = hipError_t;
inline constexpr error_type invalid_value = hipErrorInvalidValue;
inline error_type last_error() { return hipGetLastError(); }

/// Static, so that the compiler knows how many workgroups fit and allots registers to match.
template <class Storage>
MFMAFRAG_DEVICE Storage& kernel_storage() {
  __shared__ Storage storage;
  return storage;
}

template <class... Arguments>
void launch(void (*kernel)(Arguments...), unsigned blocks, unsigned threads, int /*storage_bytes*/, stream_type stream,
            Arguments... arguments) {
  hipLaunchKernelGGL(kernel, dim3(blocks), dim3(threads), 0, stream, arguments...);
}

#endif

}  // namespace mfmafrag::detail
