// NVIDIA's loads and stores, one lane's access at a time. See amd/memory.hpp for the contracts.
#pragma once

#include "lanes.hpp"

namespace mfmafrag::detail {

template <int Size>
using raw_bytes =
    typename list_item<bit_position(Size), type_list<unsigned char, unsigned short, unsigned, uint2, uint4>>::type;

template <int Size, int Alignment>
MFMAFRAG_DEVICE auto load_bytes(const void* address) {
  static_assert(Size <= Alignment);
  const raw_bytes<Size> value = *static_cast<const raw_bytes<Size>*>(address);
  if constexpr (Size <= 4) {
    return words<1>{{value}};
  } else {
    return detail::bit_cast<words<Size / 4>>(value);
  }
}

template <int Size, int Alignment>
MFMAFRAG_DEVICE void store_bytes(void* address, const void* source) {
  static_assert(Size <= Alignment);
  raw_bytes<Size> value;
  copy_bytes(&value, source, Size);
  *static_cast<raw_bytes<Size>*>(address) = value;
}

template <int Size, int Alignment>
MFMAFRAG_DEVICE auto load_from_tile(const void* address) {
  return load_bytes<Size, Alignment>(address);
}

inline constexpr bool has_predicates = true;
inline constexpr bool has_transposing_global_load = false;

template <class T>
MFMAFRAG_DEVICE words<4> load_transposed(const T* address) = delete;

MFMAFRAG_DEVICE bool is_shared(const void* address) { return __isShared(address) != 0; }

#define MFMAFRAG_LDMATRIX(variant)                                                             \
  if constexpr (Words == 4) {                                                                  \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" variant ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(result[0]), "=r"(result[1]), "=r"(result[2]), "=r"(result[3])          \
                 : "r"(row)                                                                    \
                 : "memory");                                                                  \
  } else if constexpr (Words == 2) {                                                           \
    asm volatile("ldmatrix.sync.aligned.m8n8.x2" variant ".shared.b16 {%0, %1}, [%2];"         \
                 : "=r"(result[0]), "=r"(result[1])                                            \
                 : "r"(row)                                                                    \
                 : "memory");                                                                  \
  } else {                                                                                     \
    asm volatile("ldmatrix.sync.aligned.m8n8.x1" variant ".shared.b16 {%0}, [%1];"             \
                 : "=r"(result[0])                                                             \
                 : "r"(row)                                                                    \
                 : "memory");                                                                  \
  }

template <bool Transposing, int Words, int Bytes>
MFMAFRAG_DEVICE words<Words> load_across_lanes(const void* address) {
  const auto row = static_cast<unsigned>(__cvta_generic_to_shared(address));
  words<Words> result;
  if constexpr (Transposing) {
    MFMAFRAG_LDMATRIX(".trans")
  } else {
    MFMAFRAG_LDMATRIX("")
  }
  return result;
}

#undef MFMAFRAG_LDMATRIX

struct row_buffer {
  static constexpr bool exists = false;
  static constexpr bool loads_to_lds = false;
};

}  // namespace mfmafrag::detail
