// What the one emulated device says about itself.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdint>

#include "errors.hpp"
#include "settings.hpp"
#include "target.hpp"

namespace mfmafrag_emulator::detail {

// What the target's largest card reports: on RDNA its workgroup processors. A target whose cards we do not know has the
// number of its family's.
constexpr int units_of_card() {
  constexpr struct {
    const char* prefix;
    int units;
  } cards[] = {{"gfx900", 64},  {"gfx906", 64},  {"gfx908", 120}, {"gfx90a", 110}, {"gfx950", 256},
               {"gfx9", 304},   {"gfx1012", 12}, {"gfx101", 20},  {"gfx1031", 20}, {"gfx1032", 16},
               {"gfx1033", 4},  {"gfx1034", 8},  {"gfx1035", 6},  {"gfx1036", 1},  {"gfx10", 40},
               {"gfx1101", 30}, {"gfx1102", 16}, {"gfx1103", 6},  {"gfx1151", 20}, {"gfx1152", 4},
               {"gfx115", 8},   {"gfx11", 48},   {"gfx1200", 16}, {"gfx125", 256}, {"gfx12-5", 256}};
  for (const auto& card : cards) {
    if (target_starts_with(card.prefix)) return card.units;
  }
  return 32;
}

// All lanes of a cooperative launch need stacks at once, and each takes two of the mappings that Linux allows a
// process.
inline constexpr int resident_lanes = 8192, units_of_grid = resident_lanes / max_block_threads;
inline bool uses_grid_groups = false;

// A program that has a grid's barrier sizes its grid by this, so it gets a device whose blocks can all run at once.
inline int compute_units() {
  if (settings().compute_units > 0) return settings().compute_units;
  return uses_grid_groups && units_of_card() > units_of_grid ? units_of_grid : units_of_card();
}

// How many blocks may run at once.
constexpr int resident_blocks(int threads) {
  return threads <= resident_lanes / max_workers ? max_workers : resident_lanes / threads;
}

}  // namespace mfmafrag_emulator::detail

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
  int multiProcessorCount = mfmafrag_emulator::detail::compute_units();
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
  return answer(blocks, shared_bytes > lds_bytes ? 0 : resident_blocks(threads) / units_of_grid);
}

// AMD targets give a kernel all of LDS without being asked, so only the value is checked.
inline hipError_t hipFuncSetAttribute(const void* /*kernel*/, hipFuncAttribute attribute, int value) {
  const bool valid =
      attribute != hipFuncAttributeMaxDynamicSharedMemorySize || static_cast<unsigned>(value) <= lds_bytes;
  return valid ? hipSuccess : record(hipErrorInvalidValue);
}

}  // namespace mfmafrag_emulator::detail::global
