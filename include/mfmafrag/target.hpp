/// @file
/// Asking which GPU a device is. `find_target`, `current_target` and `is_native` complete the queries.
#pragma once

#include "arch/runtime.hpp"
#include "arch/targets.hpp"

namespace mfmafrag {

#ifndef MFMAFRAG_RUNTIME_COMPILATION
/// The target of a device, for host code. Launches take their wave size from here.
/// A device that does not exist gives `instruction_set::unknown` and a wave size of 0.
inline target device_target(int device = 0) {
#ifdef MFMAFRAG_NVIDIA
  cudaDeviceProp properties;
  if (cudaGetDeviceProperties(&properties, device) != cudaSuccess) return find_target("");
  return detail::nvidia_target(properties.major * 10 + properties.minor);
#else
  hipDeviceProp_t properties;
  if (hipGetDeviceProperties(&properties, device) != hipSuccess) return find_target("");
  target found = find_target(properties.gcnArchName);
  if (found.isa == instruction_set::unknown) found.wave_size = properties.warpSize;
  return found;
#endif
}
#endif

}  // namespace mfmafrag
