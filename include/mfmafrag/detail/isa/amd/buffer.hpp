// AMD's loads and stores through a buffer descriptor.
#pragma once

#include "memory.hpp"

namespace mfmafrag::detail {

#if MFMAFRAG_HAS_AMD_BUILTIN(raw_buffer_load_b128)
/// Global memory through a buffer descriptor. The base and each row's offset stay in scalar registers, so
/// a fragment needs one vector register for its addresses, where pointers would need two for every row.
class row_buffer {
 public:
  static constexpr bool exists = true;
  static constexpr bool loads_to_lds =
      current_family.copies == direct_copy::load_to_lds && MFMAFRAG_HAS_AMD_BUILTIN(raw_ptr_buffer_load_lds);

  /// The compiler folds this wherever it can see what the pointer came from.
  template <class T>
  static MFMAFRAG_DEVICE bool reaches(const T* address) {
    return !__builtin_amdgcn_is_shared(address) && !__builtin_amdgcn_is_private(address);
  }

  /// `pitch` and all columns count elements of `bytes` each.
  MFMAFRAG_DEVICE row_buffer(const void* base, unsigned pitch, int bytes, coordinate origin)
      : descriptor_(describe(base, 0xffffffffU)),
        pitch_(pitch),
        bytes_(bytes),
        lane_offset_((origin.row * pitch + origin.col) * bytes) {}

  /// A lane that is not `present` reads zeros, and touches no memory: its offset is beyond the descriptor's range.
  /// Not every target counts the scalar offset there, so an access's offset must then stay within the row.
  MFMAFRAG_DEVICE row_buffer(const void* base, unsigned pitch, int bytes, coordinate origin, bool present)
      : descriptor_(describe(base, guarded_span)),
        pitch_(pitch),
        bytes_(bytes),
        lane_offset_(present ? (origin.row * pitch + origin.col) * bytes : guarded_span) {}

  /// One row of `count` elements. Every word beyond them reads as zero.
  static MFMAFRAG_DEVICE row_buffer first_of(const void* base, unsigned count, int bytes, coordinate origin) {
    row_buffer row(base, 0, bytes, origin);
    row.descriptor_ = describe(base, uniform(count * bytes));
    return row;
  }

  /// Each row's offset takes a scalar register for as long as the caller's loop runs. Rows that are a multiple of
  /// `Period` apart share one, and differ in the lane's offset.
  template <int Size, int Period = plenty>
  [[nodiscard]] MFMAFRAG_DEVICE auto load(coordinate offset) const {
    using raw = raw_bytes<Size, 1>;
    const int row = offset.row % Period;
    const auto lane = static_cast<int>(lane_offset_ + (offset.row - row) * bytes_ * pitch_ + offset.col * bytes_);
    const auto scalar = static_cast<int>(row * bytes_ * pitch_);
    if constexpr (Size == 1) return raw::to_words(__builtin_amdgcn_raw_buffer_load_b8(descriptor_, lane, scalar, 0));
    if constexpr (Size == 2) return raw::to_words(__builtin_amdgcn_raw_buffer_load_b16(descriptor_, lane, scalar, 0));
    if constexpr (Size == 4) return raw::to_words(__builtin_amdgcn_raw_buffer_load_b32(descriptor_, lane, scalar, 0));
    if constexpr (Size == 8)
      return bit_cast<words<2>>(__builtin_amdgcn_raw_buffer_load_b64(descriptor_, lane, scalar, 0));
    if constexpr (Size == 16)
      return bit_cast<words<4>>(__builtin_amdgcn_raw_buffer_load_b128(descriptor_, lane, scalar, 0));
  }

  /// See `copy_chunks_async`. It needs `loads_to_lds`.
  template <class T>
  MFMAFRAG_DEVICE void load_to_lds(T* destination, coordinate offset) const {
    __builtin_amdgcn_raw_ptr_buffer_load_lds(descriptor_, vector_at<lds_space, T, 16>(destination), 16,
                                             static_cast<int>(lane_offset_ + offset.col * bytes_),
                                             static_cast<int>(offset.row * bytes_ * pitch_), 0, 0);
  }

  template <int Size>
  MFMAFRAG_DEVICE void store(coordinate offset, const void* source) const {
    const auto value = raw_bytes<Size, 1>::from(source);
    // The row goes into the lane's offset. LLVM shares a scalar one with a preceding loop's loads, misplaces
    // it in a vector register, and then wraps the store in a loop over the lanes.
    const auto at = static_cast<int>(lane_offset_ + (offset.row * pitch_ + offset.col) * bytes_);
    if constexpr (Size == 1) __builtin_amdgcn_raw_buffer_store_b8(value, descriptor_, at, 0, 0);
    if constexpr (Size == 2) __builtin_amdgcn_raw_buffer_store_b16(value, descriptor_, at, 0, 0);
    if constexpr (Size == 4) __builtin_amdgcn_raw_buffer_store_b32(value, descriptor_, at, 0, 0);
    if constexpr (Size == 8) __builtin_amdgcn_raw_buffer_store_b64(value, descriptor_, at, 0, 0);
    if constexpr (Size == 16) __builtin_amdgcn_raw_buffer_store_b128(value, descriptor_, at, 0, 0);
  }

 private:
  static constexpr int flags = static_cast<int>(current_family.descriptor);

  static MFMAFRAG_DEVICE __amdgpu_buffer_rsrc_t describe(const void* base, unsigned span) {
    auto halves = bit_cast<words<2>>(base);
    halves = {{uniform(halves[0]), uniform(halves[1])}};
    return __builtin_amdgcn_make_buffer_rsrc(bit_cast<void*>(halves), 0, span, flags);
  }

  __amdgpu_buffer_rsrc_t descriptor_;
  unsigned pitch_;
  unsigned bytes_;
  unsigned lane_offset_;
};
#else  // Clang 18 has no descriptors, so fragments go through pointers.
struct row_buffer {
  static constexpr bool exists = false;
  static constexpr bool loads_to_lds = false;
};
#endif

}  // namespace mfmafrag::detail
