// The few standard facilities that the library needs. hipRTC and NVRTC have no standard headers, and they
// would double the compile time of a small kernel.
#pragma once

#include "compiler.hpp"

namespace mfmafrag::detail {

using size_t = decltype(sizeof(0));

template <class Left, class Right>
inline constexpr bool is_same = false;
template <class Left>
inline constexpr bool is_same<Left, Left> = true;

template <bool Condition, class Then, class Else>
struct choice {
  using type = Then;
};
template <class Then, class Else>
struct choice<false, Then, Else> {
  using type = Else;
};
template <bool Condition, class Then, class Else>
using conditional = typename choice<Condition, Then, Else>::type;

template <class T>
struct without_const {
  using type = T;
};
template <class T>
struct without_const<const T> {
  using type = T;
};
template <class T>
using remove_const = typename without_const<T>::type;

template <class... Types>
struct type_list {};

template <int Index, class List>
struct list_item;
template <int Index, class First, class... Rest>
struct list_item<Index, type_list<First, Rest...>> : list_item<Index - 1, type_list<Rest...>> {};
template <class First, class... Rest>
struct list_item<0, type_list<First, Rest...>> {
  using type = First;
};

template <class T, int Size>
struct array {
  T items[Size];

  MFMAFRAG_CONSTEXPR T& operator[](int i) { return items[i]; }
  MFMAFRAG_CONSTEXPR const T& operator[](int i) const { return items[i]; }
};

/// One lane's share of `Count` 32-bit registers.
template <int Count>
using words = array<unsigned, Count>;

/// The `index`-th run of `Bits` bits in the lowest bits of the result. The higher ones are unspecified.
template <int Bits, int Count>
MFMAFRAG_DEVICE unsigned field_at(const words<Count>& packed, int index) {
  const int word = index * Bits / 32, shift = index * Bits % 32;
  const unsigned long long next = shift + Bits > 32 ? packed[word + 1] : 0;
  return static_cast<unsigned>((next << 32 | packed[word]) >> shift);
}

MFMAFRAG_HOST_DEVICE void copy_bytes(void* to, const void* from, size_t size) {
#ifdef MFMAFRAG_NVIDIA  // CUDA declares it everywhere, and MSVC has no builtin.
  ::memcpy(to, from, size);
#else
  __builtin_memcpy(to, from, size);
#endif
}

template <class To, class From>
MFMAFRAG_HOST_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  detail::copy_bytes(&to, &from, sizeof(To));
  return to;
}

/// More rows or columns than any fragment or tile has.
inline constexpr int plenty = 1 << 30;

MFMAFRAG_CONSTEXPR int smaller(int a, int b) { return a < b ? a : b; }
MFMAFRAG_CONSTEXPR int larger(int a, int b) { return a < b ? b : a; }
MFMAFRAG_CONSTEXPR int divide_up(int value, int step) { return (value + step - 1) / step; }
MFMAFRAG_CONSTEXPR int round_up(int value, int step) { return divide_up(value, step) * step; }

/// The largest power of two that divides `value`.
MFMAFRAG_CONSTEXPR int even_part(int value) { return value & -value; }

/// The logarithm of a power of two.
MFMAFRAG_CONSTEXPR int bit_position(int power) { return power <= 1 ? 0 : 1 + bit_position(power / 2); }

}  // namespace mfmafrag::detail
