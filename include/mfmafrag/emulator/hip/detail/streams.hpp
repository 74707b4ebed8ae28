// Streams and events. Work is done when it is submitted, which is one of the orders that any stream allows.
#pragma once

#include <ctime>
#include <type_traits>

#include "errors.hpp"

struct ihipStream_t {};
struct ihipEvent_t {
  bool recorded = false;
  std::timespec time{};
};
using hipStream_t = ihipStream_t*;
using hipEvent_t = ihipEvent_t*;

// HIP's is a literal 0, which programs pass for the default stream too.
inline constexpr struct {
  constexpr operator unsigned() const { return 0; }
  template <class Stream, class = std::enable_if_t<std::is_same_v<Stream, ihipStream_t>>>
  constexpr operator Stream*() const {
    return nullptr;
  }
} hipStreamDefault = {};
inline constexpr unsigned hipStreamNonBlocking = 1;
inline constexpr unsigned hipEventDefault = 0;
inline constexpr unsigned hipEventBlockingSync = 1;
inline constexpr unsigned hipEventDisableTiming = 2;

namespace mfmafrag_emulator::detail {

inline hipError_t check_handle(const void* handle) {
  return handle != nullptr ? hipSuccess : record(hipErrorInvalidHandle);
}

template <class Object>
hipError_t create_handle(Object** handle) {
  return handle != nullptr ? answer(handle, new Object) : record(hipErrorInvalidValue);
}

template <class Object>
hipError_t destroy_handle(Object* handle) {
  const hipError_t error = check_handle(handle);
  delete handle;
  return error;
}

namespace global {

inline hipError_t hipStreamCreate(hipStream_t* stream) { return create_handle(stream); }
inline hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) { return create_handle(stream); }
inline hipError_t hipStreamDestroy(hipStream_t stream) { return destroy_handle(stream); }
inline hipError_t hipStreamSynchronize(hipStream_t /*stream*/) { return hipSuccess; }
inline hipError_t hipStreamQuery(hipStream_t /*stream*/) { return hipSuccess; }
inline hipError_t hipStreamWaitEvent(hipStream_t /*stream*/, hipEvent_t event, unsigned /*flags*/ = 0) {
  return check_handle(event);
}

inline hipError_t hipEventCreate(hipEvent_t* event) { return create_handle(event); }
inline hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) { return create_handle(event); }
inline hipError_t hipEventDestroy(hipEvent_t event) { return destroy_handle(event); }
inline hipError_t hipEventSynchronize(hipEvent_t event) { return check_handle(event); }
inline hipError_t hipEventQuery(hipEvent_t event) { return check_handle(event); }

inline hipError_t hipEventRecord(hipEvent_t event, hipStream_t /*stream*/ = nullptr) {
  if (event == nullptr) return record(hipErrorInvalidHandle);
  event->recorded = true;
  clock_gettime(CLOCK_MONOTONIC, &event->time);
  return hipSuccess;
}

// The host's time spent emulating, which says nothing about a GPU.
inline hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end) {
  if (start == nullptr || end == nullptr || !start->recorded || !end->recorded) return record(hipErrorInvalidHandle);
  const auto seconds = static_cast<double>(end->time.tv_sec - start->time.tv_sec);
  const auto nanoseconds = static_cast<double>(end->time.tv_nsec - start->time.tv_nsec);
  return answer(milliseconds, static_cast<float>(seconds * 1e3 + nanoseconds * 1e-6));
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
