// HIP's integer intrinsics, and the builtins for bit fields and dot products.
#pragma once

#include <cstdint>

#include "state.hpp"

namespace mfmafrag_emulator::detail {

// The `width` bits from `offset` on, with their sign if `Integer` has one.
template <class Integer>
std::int64_t field_of(unsigned word, unsigned offset, unsigned width) {
  if (width == 0) return 0;
  const std::int64_t low = std::int64_t{static_cast<Integer>(word)} >> offset & ((std::int64_t{1} << width) - 1);
  return Integer(-1) < 0 && low >> (width - 1) != 0 ? low - (std::int64_t{1} << width) : low;
}

template <class Sum>
Sum dot_product(unsigned a, bool a_is_signed, unsigned b, bool b_is_signed, unsigned width, Sum sum, bool clamp) {
  std::int64_t total = sum;
  for (unsigned offset = 0; offset < 32; offset += width) {
    total += (a_is_signed ? field_of<int> : field_of<unsigned>)(a, offset, width) *
             (b_is_signed ? field_of<int> : field_of<unsigned>)(b, offset, width);
  }
  const std::int64_t least = Sum(-1) < 0 ? INT32_MIN : 0, most = least + UINT32_MAX;
  return static_cast<Sum>(!clamp ? total : total < least ? least : total > most ? most : total);
}

inline constexpr bool has_dot_products =
    !target_starts_with("gfx900") && !target_starts_with("gfx1010") && !target_starts_with("gfx1013");

namespace global {

inline unsigned __popc(unsigned x) { return static_cast<unsigned>(__builtin_popcount(x)); }
inline unsigned __popcll(unsigned long long x) { return static_cast<unsigned>(__builtin_popcountll(x)); }
inline int __clz(unsigned x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(unsigned long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline unsigned __ffs(unsigned x) { return x == 0 ? 0 : static_cast<unsigned>(__builtin_ctz(x)) + 1; }
inline unsigned __ffsll(unsigned long long x) { return x == 0 ? 0 : static_cast<unsigned>(__builtin_ctzll(x)) + 1; }

inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int place = 0; place < 64; ++place) reversed |= (x >> place & 1) << (63 - place);
  return reversed;
}
inline unsigned __brev(unsigned x) { return static_cast<unsigned>(__brevll(x) >> 32); }

inline int __mulhi(int a, int b) { return static_cast<int>(1LL * a * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(1ULL * a * b >> 32); }
inline long long __mul64hi(long long a, long long b) { return static_cast<long long>(__int128_t{a} * b >> 64); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(__uint128_t{a} * b >> 64);
}
inline int __mul24(int a, int b) { return static_cast<int>(field_of<int>(a, 0, 24) * field_of<int>(b, 0, 24)); }
inline int __umul24(unsigned a, unsigned b) { return static_cast<int>((a & 0xffffff) * (b & 0xffffff)); }
inline int __hadd(int a, int b) { return static_cast<int>((1LL * a + b) >> 1); }
inline int __rhadd(int a, int b) { return static_cast<int>((1LL * a + b + 1) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return static_cast<unsigned>((1ULL * a + b) >> 1); }
inline unsigned __urhadd(unsigned a, unsigned b) { return static_cast<unsigned>((1ULL * a + b + 1) >> 1); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return (a > b ? a - b : b - a) + sum; }
inline unsigned __sad(int a, int b, unsigned sum) { return __usad(a ^ 1U << 31, b ^ 1U << 31, sum); }

// Each of the selector's four low digits takes a byte of high:low.
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (int byte = 0; byte < 4; ++byte)
    result |= ((std::uint64_t{high} << 32 | low) >> 8 * (selector >> 4 * byte & 7) & 0xff) << 8 * byte;
  return result;
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> (shift < 32 ? shift : 32));
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift < 32 ? 32 - shift : 0);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}

inline unsigned __builtin_amdgcn_ubfe(unsigned word, unsigned offset, unsigned width) {
  return static_cast<unsigned>(field_of<unsigned>(word, offset & 31, width & 31));
}
inline unsigned __builtin_amdgcn_sbfe(unsigned word, unsigned offset, unsigned width) {
  return static_cast<unsigned>(field_of<int>(word, offset & 31, width & 31));
}
inline unsigned __bitextract_u32(unsigned word, unsigned offset, unsigned width) {
  return __builtin_amdgcn_ubfe(word, offset, width);
}
inline unsigned __bitinsert_u32(unsigned word, unsigned field, unsigned offset, unsigned width) {
  const unsigned mask = ((1U << (width & 31)) - 1) << (offset & 31);
  return (word & ~mask) | (field << (offset & 31) & mask);
}

inline lane_mask __lanemask_eq() { return bit(device.lane); }
inline lane_mask __lanemask_lt() { return bit(device.lane) - 1; }
inline lane_mask __lanemask_gt() { return all_lanes & ~(__lanemask_lt() | __lanemask_eq()); }

// gfx11 and gfx12 replace the signed forms by one that is told each input's sign.
#define MFMAFRAG_EMULATOR_DOT_PRODUCTS(count)                                                                \
  template <class T = void>                                                                                  \
  int __builtin_amdgcn_sdot##count(int a, int b, int sum, bool clamp) {                                      \
    MFMAFRAG_EMULATOR_REQUIRE(has_dot_products && (gfx9 || gfx10), T, "sdot" #count);                        \
    return dot_product(a, true, b, true, 32 / (count), sum, clamp);                                          \
  }                                                                                                          \
  template <class T = void>                                                                                  \
  unsigned __builtin_amdgcn_udot##count(unsigned a, unsigned b, unsigned sum, bool clamp) {                  \
    MFMAFRAG_EMULATOR_REQUIRE(has_dot_products, T, "udot" #count);                                           \
    return dot_product(a, false, b, false, 32 / (count), sum, clamp);                                        \
  }                                                                                                          \
  template <class T = void>                                                                                  \
  int __builtin_amdgcn_sudot##count(bool a_is_signed, int a, bool b_is_signed, int b, int sum, bool clamp) { \
    MFMAFRAG_EMULATOR_REQUIRE(!gfx9 && !gfx10, T, "sudot" #count);                                           \
    return dot_product(a, a_is_signed, b, b_is_signed, 32 / (count), sum, clamp);                            \
  }

MFMAFRAG_EMULATOR_DOT_PRODUCTS(4)
MFMAFRAG_EMULATOR_DOT_PRODUCTS(8)
#undef MFMAFRAG_EMULATOR_DOT_PRODUCTS

}  // namespace global
}  // namespace mfmafrag_emulator::detail
