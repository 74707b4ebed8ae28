// What the one emulated device says about itself.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdint>

#include "errors.hpp"
#include "target.hpp"

/// The properties that mean something on the emulator. A default-constructed value describes its device.
struct hipDeviceProp_t {
  char name[256] = "mfmafrag CPU emulator";
  char gcnArchName[256] = MFMAFRAG_EMULATOR_TARGET;
  std::size_t totalGlobalMem = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::size_t sharedMemPerBlock = mfmafrag_emulator::detail::lds_bytes;
  std::size_t sharedMemPerBlockOptin = sharedMemPerBlock;
  std::size_t sharedMemPerMultiprocessor = sharedMemPerBlock;
  std::size_t maxSharedMemoryPerMultiProcessor = sharedMemPerBlock;
  int warpSize = mfmafrag_emulator::detail::wave_size;
  int maxThreadsPerBlock = mfmafrag_emulator::detail::max_block_threads;
  int maxThreadsPerMultiProcessor = maxThreadsPerBlock;
  int maxThreadsDim[3] = {maxThreadsPerBlock, maxThreadsPerBlock, maxThreadsPerBlock};
  int maxGridSize[3] = {INT32_MAX, 65536, 65536};
  int multiProcessorCount = 1;
  int clockRate = 1000000;          ///< In kHz, and nominal: the emulator has no timing.
  int memoryClockRate = clockRate;  ///< Nominal.
  int memoryBusWidth = 64;          ///< Nominal.
  int major = mfmafrag_emulator::detail::major_version;
  int minor = mfmafrag_emulator::detail::minor_version;
  int regsPerBlock = 65536;  ///< Nominal.
  int cooperativeLaunch = 1;
  int managedMemory = 1;
  int pciDomainID = 0, pciBusID = 0, pciDeviceID = 0;
};

enum hipDeviceAttribute_t : int {
  hipDeviceAttributeClockRate,
  hipDeviceAttributeMaxSharedMemoryPerBlock,
  hipDeviceAttributeMaxSharedMemoryPerMultiprocessor,
  hipDeviceAttributeMaxThreadsPerBlock,
  hipDeviceAttributeMultiprocessorCount,
  hipDeviceAttributeSharedMemPerBlockOptin,
  hipDeviceAttributeWarpSize,
  hipDeviceAttributeCooperativeLaunch,
  hipDeviceAttributeManagedMemory,
};

enum hipFuncAttribute : int {
  hipFuncAttributeMaxDynamicSharedMemorySize = 8,
  hipFuncAttributePreferredSharedMemoryCarveout = 9,
};

using hipDevice_t = int;

namespace mfmafrag_emulator::detail {

// How many blocks may run at once. Each lane takes two of the mappings that Linux allows a process.
constexpr int resident_blocks(int threads) {
  constexpr int lanes = 8192;
  return threads <= lanes / max_workers ? max_workers : lanes / threads;
}

}  // namespace mfmafrag_emulator::detail

namespace mfmafrag_emulator::detail::global {

inline hipError_t hipGetDeviceCount(int* count) { return answer(count, 1); }
inline hipError_t hipGetDevice(int* ordinal) { return answer(ordinal, 0); }
inline hipError_t hipSetDevice(int ordinal) { return ordinal == 0 ? hipSuccess : record(hipErrorInvalidDevice); }
inline hipError_t hipDeviceSynchronize() { return hipSuccess; }

inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  return ordinal == 0 ? answer(properties, hipDeviceProp_t{}) : record(hipErrorInvalidDevice);
}

inline hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int ordinal) {
  if (ordinal != 0) return record(hipErrorInvalidDevice);
  const hipDeviceProp_t properties;
  switch (attribute) {
    case hipDeviceAttributeClockRate: return answer(value, properties.clockRate);
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor:
    case hipDeviceAttributeSharedMemPerBlockOptin: return answer(value, static_cast<int>(lds_bytes));
    case hipDeviceAttributeMaxThreadsPerBlock: return answer(value, properties.maxThreadsPerBlock);
    case hipDeviceAttributeMultiprocessorCount: return answer(value, properties.multiProcessorCount);
    case hipDeviceAttributeCooperativeLaunch: return answer(value, properties.cooperativeLaunch);
    case hipDeviceAttributeManagedMemory: return answer(value, properties.managedMemory);
    case hipDeviceAttributeWarpSize: return answer(value, properties.warpSize);
  }
  return record(hipErrorInvalidValue);
}

// The one device has no peer.
inline hipError_t hipDeviceCanAccessPeer(int* can, int ordinal, int peer) {
  return ordinal == 0 && peer == 0 ? answer(can, 0) : record(hipErrorInvalidDevice);
}
inline hipError_t hipDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { return record(hipErrorInvalidDevice); }
inline hipError_t hipDeviceDisablePeerAccess(int /*peer*/) { return record(hipErrorInvalidDevice); }

// The emulated device's own occupancy, which says nothing about a card's.
template <class Kernel>
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/, int threads,
                                                        std::size_t shared_bytes) {
  if (threads <= 0) return record(hipErrorInvalidValue);
  return answer(blocks, shared_bytes > lds_bytes ? 0 : max_block_threads / (threads < wave_size ? wave_size : threads));
}

// AMD targets give a kernel all of LDS without being asked, so only the value is checked.
inline hipError_t hipFuncSetAttribute(const void* /*kernel*/, hipFuncAttribute attribute, int value) {
  const bool valid =
      attribute != hipFuncAttributeMaxDynamicSharedMemorySize || static_cast<unsigned>(value) <= lds_bytes;
  return valid ? hipSuccess : record(hipErrorInvalidValue);
}

}  // namespace mfmafrag_emulator::detail::global
