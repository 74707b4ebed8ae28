// Device memory as the host sees it: poisoned blocks of the heap.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "errors.hpp"
#include "streams.hpp"
#include "wave.hpp"

enum hipMemcpyKind : int {
  hipMemcpyHostToHost = 0,
  hipMemcpyHostToDevice = 1,
  hipMemcpyDeviceToHost = 2,
  hipMemcpyDeviceToDevice = 3,
  hipMemcpyDefault = 4,
};

using hipDeviceptr_t = void*;
inline constexpr unsigned hipHostMallocDefault = 0;
inline constexpr unsigned hipMemAttachGlobal = 1;

namespace mfmafrag_emulator::detail {

// Host threads take turns on the device. <mutex> is slow to compile.
class runtime_lock {
 public:
  runtime_lock() { pthread_mutex_lock(&mutex_); }
  ~runtime_lock() { pthread_mutex_unlock(&mutex_); }
  runtime_lock(const runtime_lock&) = delete;
  runtime_lock& operator=(const runtime_lock&) = delete;

 private:
  static inline pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

inline void* allocate_poisoned(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 256, bytes) != 0) return nullptr;
  return std::memset(memory, poison, bytes);
}

// A GPU allocates whole pages, so programs that overrun a block a little run there, and would corrupt the
// heap here. Slack lets them finish and be told. AddressSanitizer does better: it stops at the access.
#ifdef MFMAFRAG_EMULATOR_ASAN
inline constexpr std::size_t slack_bytes = 0;
#else
inline constexpr std::size_t slack_bytes = std::size_t{64} << 10;
#endif

inline void report_overrun(const void* memory, std::size_t bytes) {
  if constexpr (slack_bytes != 0) {
    const unsigned char* slack = static_cast<const unsigned char*>(memory) + bytes;
    if (slack[0] == poison && std::memcmp(slack, slack + 1, slack_bytes - 1) == 0) return;
    std::fprintf(stderr,
                 "mfmafrag emulator: warning: a block of %zu bytes was written past its end; "
                 "-fsanitize=address shows where\n",
                 bytes);
  }
}

struct allocation {
  allocation* next;
  std::uintptr_t begin;
  std::size_t bytes;
};

inline allocation* allocations = nullptr;

// The link to the allocation that holds `address`, or the null link that ends the list.
inline allocation*& find_allocation(const void* address) {
  allocation** link = &allocations;
  while (*link != nullptr && reinterpret_cast<std::uintptr_t>(address) - (*link)->begin >= (*link)->bytes)
    link = &(*link)->next;
  return *link;
}

// Memory that hipMalloc did not give has no known end, and passes.
inline bool is_valid_range(const void* address, std::size_t bytes) {
  const runtime_lock lock;
  const allocation* owner = find_allocation(address);
  if (owner == nullptr) return address != nullptr;
  return bytes <= owner->begin + owner->bytes - reinterpret_cast<std::uintptr_t>(address);
}

inline void* allocate_on_device(std::size_t bytes) {
  void* memory = bytes == 0 || bytes > PTRDIFF_MAX - slack_bytes ? nullptr : allocate_poisoned(bytes + slack_bytes);
  if (memory == nullptr) return nullptr;
  const runtime_lock lock;
  allocations = new allocation{allocations, reinterpret_cast<std::uintptr_t>(memory), bytes};
  return memory;
}

namespace global {

template <class T>
hipError_t hipMalloc(T** pointer, std::size_t bytes) {
  if (pointer == nullptr) return record(hipErrorInvalidValue);
  *pointer = static_cast<T*>(allocate_on_device(bytes));
  return *pointer != nullptr || bytes == 0 ? hipSuccess : record(hipErrorOutOfMemory);
}

inline hipError_t hipFree(void* pointer) {
  if (pointer == nullptr) return hipSuccess;
  const runtime_lock lock;
  allocation*& link = find_allocation(pointer);
  const allocation* owner = link;
  if (owner == nullptr || owner->begin != reinterpret_cast<std::uintptr_t>(pointer))
    return record(hipErrorInvalidValue);
  report_overrun(pointer, owner->bytes);
  link = owner->next;
  delete owner;
  std::free(pointer);
  return hipSuccess;
}

template <class T>
hipError_t hipHostMalloc(T** pointer, std::size_t bytes, unsigned /*flags*/ = hipHostMallocDefault) {
  return hipMalloc(pointer, bytes);
}
template <class T>
hipError_t hipMallocManaged(T** pointer, std::size_t bytes, unsigned /*flags*/ = hipMemAttachGlobal) {
  return hipMalloc(pointer, bytes);
}
template <class T>
hipError_t hipMallocAsync(T** pointer, std::size_t bytes, hipStream_t /*stream*/) {
  return hipMalloc(pointer, bytes);
}
inline hipError_t hipHostFree(void* pointer) { return hipFree(pointer); }
inline hipError_t hipFreeAsync(void* pointer, hipStream_t /*stream*/) { return hipFree(pointer); }

inline hipError_t hipMemcpy(void* destination, const void* source, std::size_t bytes, hipMemcpyKind /*kind*/) {
  if (bytes == 0) return hipSuccess;
  if (!is_valid_range(destination, bytes) || !is_valid_range(source, bytes)) return record(hipErrorInvalidValue);
  std::memmove(destination, source, bytes);
  return hipSuccess;
}

inline hipError_t hipMemcpy2D(void* destination, std::size_t destination_pitch, const void* source,
                              std::size_t source_pitch, std::size_t row_bytes, std::size_t rows, hipMemcpyKind kind) {
  if (row_bytes > destination_pitch || row_bytes > source_pitch) return record(hipErrorInvalidValue);
  hipError_t error = hipSuccess;
  for (std::size_t row = 0; row < rows && error == hipSuccess; ++row) {
    error = hipMemcpy(static_cast<char*>(destination) + row * destination_pitch,
                      static_cast<const char*>(source) + row * source_pitch, row_bytes, kind);
  }
  return error;
}

inline hipError_t hipMemset(void* destination, int value, std::size_t bytes) {
  if (bytes == 0) return hipSuccess;
  if (!is_valid_range(destination, bytes)) return record(hipErrorInvalidValue);
  std::memset(destination, value, bytes);
  return hipSuccess;
}

inline hipError_t hipMemcpyAsync(void* destination, const void* source, std::size_t bytes, hipMemcpyKind kind,
                                 hipStream_t /*stream*/ = nullptr) {
  return hipMemcpy(destination, source, bytes, kind);
}
inline hipError_t hipMemsetAsync(void* destination, int value, std::size_t bytes, hipStream_t /*stream*/ = nullptr) {
  return hipMemset(destination, value, bytes);
}

template <class T>
hipError_t hipMemcpyToSymbol(T& symbol, const void* source, std::size_t bytes, std::size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice) {
  if (offset > sizeof(T) || bytes > sizeof(T) - offset) return record(hipErrorInvalidValue);
  return hipMemcpy(reinterpret_cast<char*>(&symbol) + offset, source, bytes, kind);
}
template <class T>
hipError_t hipMemcpyFromSymbol(void* destination, const T& symbol, std::size_t bytes, std::size_t offset = 0,
                               hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  if (offset > sizeof(T) || bytes > sizeof(T) - offset) return record(hipErrorInvalidValue);
  return hipMemcpy(destination, reinterpret_cast<const char*>(&symbol) + offset, bytes, kind);
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
