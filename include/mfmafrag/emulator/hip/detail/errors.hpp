// HIP's error codes, and the last error of each host thread.
#pragma once

#include "state.hpp"

enum hipError_t : int {
  hipSuccess = 0,
  hipErrorInvalidValue = 1,
  hipErrorOutOfMemory = 2,
  hipErrorInvalidConfiguration = 9,
  hipErrorInvalidSymbol = 13,
  hipErrorInsufficientDriver = 35,
  hipErrorNoDevice = 100,
  hipErrorInvalidDevice = 101,
  hipErrorInvalidHandle = 400,
  hipErrorNotReady = 600,
  hipErrorHostMemoryAlreadyRegistered = 712,
  hipErrorHostMemoryNotRegistered = 713,
  hipErrorLaunchFailure = 719,
  hipErrorCooperativeLaunchTooLarge = 720,
  hipErrorNotSupported = 801,
  hipErrorUnknown = 999,
};

namespace mfmafrag_emulator::detail {

inline thread_local per_thread<hipError_t> last_error{hipSuccess};

inline hipError_t record(hipError_t error) { return last_error.value = error; }

// Stores the answer to a query.
template <class T>
hipError_t answer(T* destination, const T& value) {
  if (destination == nullptr) return record(hipErrorInvalidValue);
  *destination = value;
  return hipSuccess;
}

struct error_text {
  const char* name;
  const char* description;
};

inline error_text describe(hipError_t error) {
  switch (error) {
    case hipSuccess: return {"hipSuccess", "no error"};
    case hipErrorInvalidValue: return {"hipErrorInvalidValue", "invalid argument"};
    case hipErrorOutOfMemory: return {"hipErrorOutOfMemory", "out of memory"};
    case hipErrorInvalidConfiguration: return {"hipErrorInvalidConfiguration", "invalid configuration argument"};
    case hipErrorInsufficientDriver: return {"hipErrorInsufficientDriver", "the driver is too old"};
    case hipErrorNoDevice: return {"hipErrorNoDevice", "no device"};
    case hipErrorInvalidSymbol: return {"hipErrorInvalidSymbol", "invalid device symbol"};
    case hipErrorInvalidDevice: return {"hipErrorInvalidDevice", "invalid device ordinal"};
    case hipErrorInvalidHandle: return {"hipErrorInvalidHandle", "invalid resource handle"};
    case hipErrorNotReady: return {"hipErrorNotReady", "device not ready"};
    case hipErrorHostMemoryAlreadyRegistered: return {"hipErrorHostMemoryAlreadyRegistered", "already registered"};
    case hipErrorHostMemoryNotRegistered: return {"hipErrorHostMemoryNotRegistered", "memory is not registered"};
    case hipErrorCooperativeLaunchTooLarge: return {"hipErrorCooperativeLaunchTooLarge", "too many blocks"};
    case hipErrorLaunchFailure: return {"hipErrorLaunchFailure", "unspecified launch failure"};
    case hipErrorNotSupported: return {"hipErrorNotSupported", "operation not supported"};
    default: return {"hipErrorUnknown", "unknown error"};
  }
}

namespace global {

inline const char* hipGetErrorName(hipError_t error) { return describe(error).name; }
inline const char* hipGetErrorString(hipError_t error) { return describe(error).description; }
inline hipError_t hipPeekAtLastError() { return last_error.value; }

inline hipError_t hipGetLastError() {
  const hipError_t error = last_error.value;
  last_error.value = hipSuccess;
  return error;
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
