// AMD's loads and stores, one lane's access at a time.
#pragma once

#include "lanes.hpp"

// The emulator's hook, through which it finds races and overruns. The kind is `read` or `write`, or `repeat` ahead of
// a write that another wave makes too, with the same bytes.
#ifndef MFMAFRAG_ON_ACCESS
#define MFMAFRAG_ON_ACCESS(address, bytes, kind)
#endif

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
  MFMAFRAG_ON_ACCESS(address, Size, read);
  return raw::to_words(static_cast<const typename raw::in_memory*>(address)->value);
}

template <int Size, int Alignment>
MFMAFRAG_DEVICE void store_bytes(void* address, const void* source) {
  using raw = raw_bytes<Size, smaller(Size, Alignment)>;
  MFMAFRAG_ON_ACCESS(address, Size, write);
  static_cast<typename raw::in_memory*>(address)->value = raw::from(source);
}

/// Whether a lane can sit a load out at no cost. Here that takes a branch.
inline constexpr bool has_predicates = false;

inline constexpr int flat_space = 0, global_space = 1, lds_space = 3;

/// The pointer to a vector that builtins take. No named cast changes the address space.
template <int Space, class Element, int Size>
MFMAFRAG_DEVICE auto vector_at(const void* address) {
  using vector __attribute__((vector_size(Size))) = Element;
#ifdef MFMAFRAG_HIP_COMPILER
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

/// A load from a shared tile. LLVM makes a read of LDS wait for every direct copy in flight, unless the read has an
/// alias scope and the copy has none. `__restrict__` gives it one, and leaves the waiting to `wait_for_copies`.
template <int Size, int Alignment>
MFMAFRAG_DEVICE auto load_from_tile(const void* __restrict__ address) {
  using raw = raw_bytes<Size, smaller(Size, Alignment)>;  // A call of `load_bytes` would hide what is read.
  MFMAFRAG_ON_ACCESS(address, Size, read);
  return raw::to_words(static_cast<const typename raw::in_memory*>(address)->value);
}

/// gfx12's load of 8 x 8 elements of 16 bits from global memory: each of 8 lanes addresses a row, and gets a column.
inline constexpr bool has_transposing_global_load = current_family.global_loads == global_transposes::of_16_bits &&
                                                    wave_size == 32 &&
                                                    MFMAFRAG_HAS_AMD_BUILTIN(global_load_tr_b128_v8i16);

template <class T>
MFMAFRAG_DEVICE words<4> load_transposed(const T* address) {
  return bit_cast<words<4>>(__builtin_amdgcn_global_load_tr_b128_v8i16(
      vector_at<global_space, conditional<sizeof(T) == 2, short, T>, 16>(address)));
}

/// See `load_from_tile` for the qualifier.
template <int Words, int Bytes, class Vector>
MFMAFRAG_DEVICE words<Words> read_transposed(Vector* __restrict__ from) {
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

/// A load in which lanes get bytes that others address; see `shared_access`.
template <bool Transposing, int Words, int Bytes>
MFMAFRAG_DEVICE words<Words> load_across_lanes(const void* address) {
  static_assert(Transposing);
  return read_transposed<Words, Bytes>(vector_at<lds_space, conditional<Bytes == 2, short, int>, Words * 4>(address));
}

}  // namespace mfmafrag::detail
