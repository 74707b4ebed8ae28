// AMD's loads and stores, one lane's access at a time.
#pragma once

#include "lanes.hpp"

namespace mfmafrag::detail {

using two_words = unsigned __attribute__((vector_size(8)));
using four_words = unsigned __attribute__((vector_size(16)));

template <int Size, int Alignment>
struct raw_bytes {
  using type = typename list_item<bit_position(Size),
                                  type_list<unsigned char, unsigned short, unsigned, two_words, four_words>>::type;
  struct __attribute__((packed, may_alias, aligned(Alignment))) in_memory {
    type value;
  };

  static MFMAFRAG_DEVICE auto to_words(type value) {
    if constexpr (Size <= 4) {
      return words<1>{{value}};
    } else {
      return bit_cast<words<Size / 4>>(value);
    }
  }
  static MFMAFRAG_DEVICE type from(const void* source) {
    type value;
    copy_bytes(&value, source, Size);
    return value;
  }
};

/// Fewer than four bytes are zero-extended. Compute queues run in unaligned mode, so any alignment will do.
template <int Size, int Alignment>
MFMAFRAG_DEVICE auto load_bytes(const void* address) {
  using raw = raw_bytes<Size, smaller(Size, Alignment)>;
  return raw::to_words(static_cast<const typename raw::in_memory*>(address)->value);
}

template <int Size, int Alignment>
MFMAFRAG_DEVICE void store_bytes(void* address, const void* source) {
  using raw = raw_bytes<Size, smaller(Size, Alignment)>;
  static_cast<typename raw::in_memory*>(address)->value = raw::from(source);
}

inline constexpr int flat_space = 0, global_space = 1, lds_space = 3;

/// The pointer to a vector that builtins take. No named cast changes the address space.
template <int Space, class Element, int Size>
MFMAFRAG_DEVICE auto vector_at(const void* address) {
  using vector __attribute__((vector_size(Size))) = Element;
#ifdef __HIP__
  return (__attribute__((address_space(Space))) vector*)address;
#else
  return (vector*)address;
#endif
}

template <class T>
MFMAFRAG_DEVICE bool is_shared(const T* address) {
  // The host pass of older clangs does not take a plain pointer to be a flat one.
  return __builtin_amdgcn_is_shared(vector_at<flat_space, int, 4>(address));
}

/// A load in which lanes get bytes that others address; see `shared_access`.
template <bool Transposing, int Words, int Bytes>
MFMAFRAG_DEVICE words<Words> load_across_lanes(const void* address) {
  static_assert(Transposing);
  const auto from = vector_at<lds_space, conditional<Bytes == 2, short, int>, Words * 4>(address);
  if constexpr (current_family.lds_loads == cross_lane_load::load_tr && Bytes == 2) {
    return bit_cast<words<Words>>(__builtin_amdgcn_ds_load_tr16_b128_v8i16(from));
  } else if constexpr (current_family.lds_loads == cross_lane_load::load_tr) {
    return bit_cast<words<Words>>(__builtin_amdgcn_ds_load_tr8_b64_v2i32(from));
  } else if constexpr (Bytes == 2) {
    return bit_cast<words<Words>>(__builtin_amdgcn_ds_read_tr16_b64_v4i16(from));
  } else {
    return bit_cast<words<Words>>(__builtin_amdgcn_ds_read_tr8_b64_v2i32(from));
  }
}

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
      : descriptor_(describe(base)),
        pitch_(pitch),
        bytes_(bytes),
        lane_offset_((origin.row * pitch + origin.col) * bytes) {}

  template <int Size>
  [[nodiscard]] MFMAFRAG_DEVICE auto load(coordinate offset) const {
    using raw = raw_bytes<Size, 1>;
    const auto lane = static_cast<int>(lane_offset_ + offset.col * bytes_);
    const auto scalar = static_cast<int>(offset.row * bytes_ * pitch_);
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

  static MFMAFRAG_DEVICE __amdgpu_buffer_rsrc_t describe(const void* base) {
    auto halves = bit_cast<words<2>>(base);
    halves = {{uniform(halves[0]), uniform(halves[1])}};
    return __builtin_amdgcn_make_buffer_rsrc(bit_cast<void*>(halves), 0, 0xffffffffU, flags);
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
