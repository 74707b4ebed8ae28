// One wgmma whose width is a power of two, with A in shared memory or in registers.
#pragma once

#include "wgmma.hpp"

namespace mfmafrag::detail::hopper {

template <int Columns>
struct columns_wide {};

// start_wgmma<Format, TurnsA, TurnsB>(columns_wide<N>(), sums, a, b) starts sums += A B. `sums[i]` is a reference to a
// thread's i-th sum, `b` a descriptor, and `a` a descriptor or four registers. An operand is turned if K is across its
// lines. The numbers after a width's count are those of the operands that follow the sums.
// clang-format off
#define MFMAFRAG_ONE_WGMMA(n, count, constraint, types, operands, ...)                                          \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #n types " {" MFMAFRAG_TEXT_##n "}, " operands ";"           \
               : MFMAFRAG_SUMS_##count(constraint, 0) : __VA_ARGS__ : "memory")
#define MFMAFRAG_EACH_TYPE(n, count, inputs, turns, ...)                                                        \
  if constexpr (Format == number_format::f16)                                                                  \
    MFMAFRAG_ONE_WGMMA(n, count, "+f", "k16.f32.f16.f16", inputs ", 1, 1, 1, " turns, __VA_ARGS__);             \
  else if constexpr (Format == number_format::bf16)                                                            \
    MFMAFRAG_ONE_WGMMA(n, count, "+f", "k16.f32.bf16.bf16", inputs ", 1, 1, 1, " turns, __VA_ARGS__);           \
  else if constexpr (Format == number_format::i8)                                                              \
    MFMAFRAG_ONE_WGMMA(n, count, "+r", "k32.s32.s8.s8", inputs ", 1", __VA_ARGS__);                             \
  else if constexpr (Format == number_format::u8)                                                              \
    MFMAFRAG_ONE_WGMMA(n, count, "+r", "k32.s32.u8.u8", inputs ", 1", __VA_ARGS__);                             \
  else if constexpr (Format == number_format::fp8)                                                             \
    MFMAFRAG_ONE_WGMMA(n, count, "+f", "k32.f32.e4m3.e4m3", inputs ", 1, 1, 1", __VA_ARGS__);                   \
  else                                                                                                          \
    MFMAFRAG_ONE_WGMMA(n, count, "+f", "k32.f32.e5m2.e5m2", inputs ", 1, 1, 1", __VA_ARGS__)
#define MFMAFRAG_START_WGMMA(n, count, first, second, third, fourth, fifth, sixth)                              \
  template <number_format Format, bool TurnsA, bool TurnsB, class Sums>                                        \
  MFMAFRAG_DEVICE void start_wgmma(columns_wide<n> /*width*/, Sums sums, unsigned long long a, unsigned long long b) { \
    MFMAFRAG_EACH_TYPE(n, count, "%" #first ", %" #second, "%" #third ", %" #fourth,                            \
                       "l"(a), "l"(b), "n"(int{TurnsA}), "n"(int{TurnsB}));                                     \
  }                                                                                                             \
  template <number_format Format, bool TurnsA, bool TurnsB, class Sums>                                        \
  MFMAFRAG_DEVICE void start_wgmma(columns_wide<n> /*width*/, Sums sums, const words<4>& a, unsigned long long b) { \
    MFMAFRAG_EACH_TYPE(n, count, "{%" #first ", %" #second ", %" #third ", %" #fourth "}, %" #fifth, "%" #sixth, \
                       "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(int{TurnsB}));                   \
  }
MFMAFRAG_START_WGMMA(16, 8, 8, 9, 10, 11, 12, 13)
MFMAFRAG_START_WGMMA(32, 16, 16, 17, 18, 19, 20, 21)
MFMAFRAG_START_WGMMA(64, 32, 32, 33, 34, 35, 36, 37)
MFMAFRAG_START_WGMMA(128, 64, 64, 65, 66, 67, 68, 69)
MFMAFRAG_START_WGMMA(256, 128, 128, 129, 130, 131, 132, 133)
#undef MFMAFRAG_START_WGMMA
#undef MFMAFRAG_EACH_TYPE
#undef MFMAFRAG_ONE_WGMMA
// clang-format on

}  // namespace mfmafrag::detail::hopper
