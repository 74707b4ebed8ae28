// The host's calls that allocate, copy and fill memory.
#pragma once

#include <cstdint>
#include <cstring>

#include "allocations.hpp"
#include "device_properties.hpp"
#include "errors.hpp"
#include "program.hpp"
#include "streams.hpp"

enum hipMemcpyKind : int {
  hipMemcpyHostToHost = 0,
  hipMemcpyHostToDevice = 1,
  hipMemcpyDeviceToHost = 2,
  hipMemcpyDeviceToDevice = 3,
  hipMemcpyDefault = 4,
};

using hipDeviceptr_t = void*;
inline constexpr unsigned hipHostMallocDefault = 0;
inline constexpr unsigned hipHostMallocPortable = 1;
inline constexpr unsigned hipHostMallocMapped = 2;
inline constexpr unsigned hipHostRegisterDefault = 0;
inline constexpr unsigned hipHostRegisterPortable = 1;
inline constexpr unsigned hipHostRegisterMapped = 2;
inline constexpr unsigned hipMemAttachGlobal = 1;

namespace mfmafrag_emulator::detail {

// Memory that hipMalloc did not give has no known end, and passes.
inline bool is_valid_range(const void* address, std::size_t bytes) {
  const scoped_lock lock(runtime_mutex);
  const allocation* owner = find_allocation(address_of(address));
  if (owner != nullptr) return owner->block == nullptr || owner->holds(address_of(address), bytes);
  for (const allocation& freed : allocations().freed) {
    if (freed.holds(address_of(address))) return false;
  }
  return address != nullptr;
}

// Whether it is in a variable of static storage, as a device's are.
inline bool is_symbol(const void* address) {
  const scoped_lock lock(runtime_mutex);
  update_program_map();
  return module_at(address_of(address)) != nullptr;
}

inline hipError_t give_symbol(void** address, const void* symbol, std::size_t bytes) {
  if (!is_symbol(symbol)) return record(hipErrorInvalidSymbol);
  const scoped_lock lock(runtime_mutex);
  bool is_known = false;
  for (const address_range& known : allocations().symbols) is_known |= known.holds(address_of(symbol), bytes);
  if (!is_known) allocations().symbols.push_back({address_of(symbol), bytes});
  return answer(address, const_cast<void*>(symbol));
}

// The allocation that begins at `pointer`, or null.
inline const allocation* allocation_at(const void* pointer) {
  const allocation* owner = find_allocation(address_of(pointer));
  return owner != nullptr && owner->begin == address_of(pointer) ? owner : nullptr;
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
  const scoped_lock lock(runtime_mutex);
  const allocation* owner = allocation_at(pointer);
  if (owner == nullptr || owner->block == nullptr) return record(hipErrorInvalidValue);
  free_on_device(*owner);
  return hipSuccess;
}

inline hipError_t hipHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
  if (pointer == nullptr || bytes == 0) return record(hipErrorInvalidValue);
  const scoped_lock lock(runtime_mutex);
  const allocation* owner = find_allocation(address_of(pointer));
  if (owner != nullptr && owner->holds(address_of(pointer))) return record(hipErrorHostMemoryAlreadyRegistered);
  add_allocation({{address_of(pointer), bytes}});
  return hipSuccess;
}

inline hipError_t hipHostUnregister(void* pointer) {
  const scoped_lock lock(runtime_mutex);
  const allocation* owner = allocation_at(pointer);
  if (owner == nullptr || owner->block != nullptr) return record(hipErrorHostMemoryNotRegistered);
  remove_allocation(*owner);
  return hipSuccess;
}

template <class T>
hipError_t hipHostGetDevicePointer(T** on_device, void* on_host, unsigned /*flags*/) {
  const scoped_lock lock(runtime_mutex);
  if (find_allocation(address_of(on_host)) == nullptr) return record(hipErrorInvalidValue);
  return answer(on_device, static_cast<T*>(on_host));
}

inline hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total) {
  const scoped_lock lock(runtime_mutex);
  const std::size_t all = hipDeviceProp_t().totalGlobalMem;
  std::size_t used = 0;
  for (const allocation& each : allocations().live) used += each.bytes;
  const hipError_t error = answer(total, all);
  return error != hipSuccess ? error : answer(free, used < all ? all - used : 0);
}

template <class T>
hipError_t hipMallocPitch(T** pointer, std::size_t* pitch, std::size_t row_bytes, std::size_t rows) {
  const hipError_t error = answer(pitch, (row_bytes + 255) / 256 * 256);
  return error != hipSuccess ? error : hipMalloc(pointer, *pitch * rows);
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
inline hipError_t hipMemcpyWithStream(void* destination, const void* source, std::size_t bytes, hipMemcpyKind kind,
                                      hipStream_t /*stream*/) {
  return hipMemcpy(destination, source, bytes, kind);
}
inline hipError_t hipMemcpy2DAsync(void* destination, std::size_t destination_pitch, const void* source,
                                   std::size_t source_pitch, std::size_t row_bytes, std::size_t rows,
                                   hipMemcpyKind kind, hipStream_t /*stream*/ = nullptr) {
  return hipMemcpy2D(destination, destination_pitch, source, source_pitch, row_bytes, rows, kind);
}
inline hipError_t hipMemsetAsync(void* destination, int value, std::size_t bytes, hipStream_t /*stream*/ = nullptr) {
  return hipMemset(destination, value, bytes);
}

// As in HIP, a symbol is the variable itself, or its address as a `const void*`.
inline hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return give_symbol(address, symbol, /*bytes=*/INT32_MAX);  // Its size is not known.
}
inline hipError_t hipMemcpyToSymbol(const void* symbol, const void* source, std::size_t bytes, std::size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyHostToDevice) {
  if (!is_symbol(symbol)) return record(hipErrorInvalidSymbol);
  return hipMemcpy(static_cast<char*>(const_cast<void*>(symbol)) + offset, source, bytes, kind);
}
inline hipError_t hipMemcpyFromSymbol(void* destination, const void* symbol, std::size_t bytes, std::size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  if (!is_symbol(symbol)) return record(hipErrorInvalidSymbol);
  return hipMemcpy(destination, static_cast<const char*>(symbol) + offset, bytes, kind);
}

template <class T>
hipError_t hipGetSymbolAddress(void** address, T& symbol) {
  return give_symbol(address, &symbol, sizeof(T));
}
template <class T>
hipError_t hipGetSymbolSize(std::size_t* bytes, const T& symbol) {
  return is_symbol(&symbol) ? answer(bytes, sizeof(T)) : record(hipErrorInvalidSymbol);
}
template <class T>
hipError_t hipMemcpyToSymbol(T& symbol, const void* source, std::size_t bytes, std::size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice) {
  if (offset > sizeof(T) || bytes > sizeof(T) - offset) return record(hipErrorInvalidValue);
  return hipMemcpyToSymbol(static_cast<const void*>(&symbol), source, bytes, offset, kind);
}
template <class T>
hipError_t hipMemcpyFromSymbol(void* destination, const T& symbol, std::size_t bytes, std::size_t offset = 0,
                               hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  if (offset > sizeof(T) || bytes > sizeof(T) - offset) return record(hipErrorInvalidValue);
  return hipMemcpyFromSymbol(destination, static_cast<const void*>(&symbol), bytes, offset, kind);
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
