// Address spaces, and raw buffer accesses with their range check.
#pragma once

#include <type_traits>

#include "host_memory.hpp"
#include "wave.hpp"

/// A buffer descriptor: opaque on the device too.
struct __amdgpu_buffer_rsrc_t {
  char* base;
  std::uint64_t bytes;
};

namespace mfmafrag_emulator::detail {

// Calls `access(address, position, bytes)` for the parts of an access that lie within the buffer. Hardware
// checks each 32-bit word by itself. Whether it counts the scalar offset depends on the target, so an access
// for which that matters is refused.
template <class Access>
void for_words_in_range(__amdgpu_buffer_rsrc_t buffer, int lane_offset, int scalar_offset, unsigned bytes,
                        Access access) {
  const unsigned step = bytes < 4 ? bytes : 4;
  for (unsigned position = 0; position < bytes; position += step) {
    const std::uint64_t checked = std::uint64_t{static_cast<unsigned>(lane_offset)} + position;
    if (checked + step > buffer.bytes) return;
    const std::uint64_t offset = checked + static_cast<unsigned>(scalar_offset);
    if (offset + step > buffer.bytes) {
      stop(device.lane,
           "a buffer access is out of range only by its scalar offset, which the range check may ignore: add "
           "it to the lane's offset");
    }
    access(buffer.base + offset, position, step);
  }
}

// Words out of range read as zero.
inline void buffer_load(void* data, unsigned bytes, __amdgpu_buffer_rsrc_t buffer, int lane_offset, int scalar_offset) {
  std::memset(data, 0, bytes);
  for_words_in_range(buffer, lane_offset, scalar_offset, bytes,
                     [&](const char* address, unsigned position, unsigned size) {
                       std::memcpy(static_cast<char*>(data) + position, address, size);
                     });
}

inline void buffer_store(const void* data, unsigned bytes, __amdgpu_buffer_rsrc_t buffer, int lane_offset,
                         int scalar_offset) {
  for_words_in_range(buffer, lane_offset, scalar_offset, bytes, [&](char* address, unsigned position, unsigned size) {
    std::memcpy(address, static_cast<const char*>(data) + position, size);
  });
}

// A vector of three words takes the room of four.
template <class T>
constexpr bool is_store_operand(std::size_t bytes) {
  return bytes <= 4 ? std::is_integral_v<T> : sizeof(T) == bytes || (bytes == 12 && sizeof(T) == 16);
}

namespace global {

inline bool __builtin_amdgcn_is_private(const void* address) { return lane_at(device.lane).stack.stack_holds(address); }

// LDS is ordinary memory here, so it is known by what it is not. A __device__ variable counts as LDS.
inline bool __builtin_amdgcn_is_shared(const void* address) {
  return address != nullptr && !__builtin_amdgcn_is_private(address) && find_allocation(address) == nullptr;
}

inline __amdgpu_buffer_rsrc_t __builtin_amdgcn_make_buffer_rsrc(void* base, short stride, std::int64_t bytes,
                                                                int /*flags*/) {
  if (stride != 0) stop(device.lane, "only raw buffers are emulated: give make_buffer_rsrc a stride of 0");
  constexpr int size_bits = gfx1250 ? 45 : 32;
  return {static_cast<char*>(base), static_cast<std::uint64_t>(bytes) & ((std::uint64_t{1} << size_bits) - 1)};
}

#define MFMAFRAG_EMULATOR_BUFFER_ACCESS(bits, ...)                                                            \
  inline __VA_ARGS__ __builtin_amdgcn_raw_buffer_load_b##bits(__amdgpu_buffer_rsrc_t buffer, int lane_offset, \
                                                              int scalar_offset, int /*cache_policy*/) {      \
    __VA_ARGS__ data{};                                                                                       \
    buffer_load(&data, (bits) / 8, buffer, lane_offset, scalar_offset);                                       \
    return data;                                                                                              \
  }                                                                                                           \
  template <class T>                                                                                          \
  void __builtin_amdgcn_raw_buffer_store_b##bits(T data, __amdgpu_buffer_rsrc_t buffer, int lane_offset,      \
                                                 int scalar_offset, int /*cache_policy*/) {                   \
    static_assert(is_store_operand<T>((bits) / 8),                                                            \
                  "raw_buffer_store_b" #bits " takes an integer or a vector of that size");                   \
    const std::conditional_t<(bits) <= 32, unsigned, T> words = data;                                         \
    buffer_store(&words, (bits) / 8, buffer, lane_offset, scalar_offset);                                     \
  }

MFMAFRAG_EMULATOR_BUFFER_ACCESS(8, unsigned char)
MFMAFRAG_EMULATOR_BUFFER_ACCESS(16, unsigned short)
MFMAFRAG_EMULATOR_BUFFER_ACCESS(32, unsigned)
MFMAFRAG_EMULATOR_BUFFER_ACCESS(64, vector<unsigned, 2>)
MFMAFRAG_EMULATOR_BUFFER_ACCESS(96, vector<unsigned, 3>)
MFMAFRAG_EMULATOR_BUFFER_ACCESS(128, vector<unsigned, 4>)
#undef MFMAFRAG_EMULATOR_BUFFER_ACCESS

}  // namespace global
}  // namespace mfmafrag_emulator::detail
