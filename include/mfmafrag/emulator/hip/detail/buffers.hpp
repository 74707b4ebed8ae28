// Address spaces, and raw buffer accesses with their range check.
#pragma once

#include <type_traits>

#include "accesses.hpp"
#include "wave.hpp"

/// A buffer descriptor: opaque on the device too.
struct __amdgpu_buffer_rsrc_t {
  char* base;
  std::uint64_t bytes;
};

namespace mfmafrag_emulator::detail {

// How many bytes of an access lie within the buffer. Hardware checks each 32-bit word by itself. Whether it counts
// the scalar offset depends on the target, so an access for which that matters is refused.
inline unsigned bytes_in_range(__amdgpu_buffer_rsrc_t buffer, unsigned lane_offset, unsigned scalar_offset,
                               unsigned bytes) {
  const std::uint64_t room = buffer.bytes > lane_offset ? buffer.bytes - lane_offset : 0;
  const unsigned inside = room >= bytes ? bytes : static_cast<unsigned>(room) / 4 * 4;
  if (inside > 0 && std::uint64_t{scalar_offset} + inside > room) {
    stop(device.lane,
         "a buffer access is out of range only by its scalar offset, which the range check may ignore: add "
         "it to the lane's offset");
  }
  return inside;
}

// Words out of range read as zero.
inline void buffer_load(void* data, unsigned bytes, __amdgpu_buffer_rsrc_t buffer, unsigned lane_offset,
                        unsigned scalar_offset) {
  std::memset(data, 0, bytes);
  const unsigned inside = bytes_in_range(buffer, lane_offset, scalar_offset, bytes);
  if (inside == 0) return;
  const char* address = buffer.base + lane_offset + scalar_offset;
  note_access(address, inside, touch::read);
  std::memcpy(data, address, inside);
}

inline void buffer_store(const void* data, unsigned bytes, __amdgpu_buffer_rsrc_t buffer, unsigned lane_offset,
                         unsigned scalar_offset) {
  const unsigned inside = bytes_in_range(buffer, lane_offset, scalar_offset, bytes);
  if (inside == 0) return;
  char* address = buffer.base + lane_offset + scalar_offset;
  note_access(address, inside, touch::write);
  std::memcpy(address, data, inside);
}

// A vector of three words takes the room of four.
template <class T>
constexpr bool is_store_operand(std::size_t bytes) {
  return bytes <= 4 ? std::is_integral_v<T> : sizeof(T) == bytes || (bytes == 12 && sizeof(T) == 16);
}

namespace global {

inline bool __builtin_amdgcn_is_private(const void* address) {
  return device.job != nullptr && lane_at(device.lane).stack.stack_holds(address);
}

inline bool __builtin_amdgcn_is_shared(const void* address) {
  const unobserved unseen;
  return device.job != nullptr && is_in_lds(address_of(address));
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
