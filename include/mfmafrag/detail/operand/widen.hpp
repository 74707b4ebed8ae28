// Widens a register of 4-bit or 8-bit codes to 16-bit floats, or of 4-bit integers to bytes. Every such code has an
// exact f16 and an exact bf16, so nothing is rounded, and most of the work is moving bytes.
#pragma once

#include "../../types.hpp"
#include "../device/vendor.hpp"

namespace mfmafrag::detail {

/// Whether `widen_codes` exists.
template <number_format From, number_format To>
inline constexpr bool widens_codes =
    To == number_format::f16 || To == number_format::bf16
        ? bits_of(From) == 4 || (bits_of(From) == 8 && (From != number_format::bf8_fnuz || widens_pairs<From>))
        : To == number_format::i8 && bits_of(From) == 4 && is_integer(From);

/// An integer is widened as an unsigned code less a zero point. A signed one is made so by flipping its top bit.
template <number_format From>
struct own_zero_point {
  static constexpr unsigned value = is_integer(From) && !is_unsigned(From) ? 1U << (bits_of(From) - 1) : 0;
  static constexpr unsigned flips = value * (bits_of(From) == 4 ? 0x11111111 : 0x01010101);

  MFMAFRAG_CONSTEXPR unsigned operator()(int /*slot*/) const { return value; }
};

/// Two floats that bf16 holds exactly: their upper halves.
MFMAFRAG_DEVICE unsigned upper_halves(float low, float high) {
  return permute_bytes(bit_cast<unsigned>(low), bit_cast<unsigned>(high), 0x07060302);
}

/// 1024 has ten bits of mantissa in f16, whose lowest counts 1. So an integer put there makes 1024 plus that integer,
/// and one subtraction frees it. A nibble four bits higher does the same under 64. FasterTransformer converts likewise
/// (Kim et al., 2022).
template <number_format From, int Pair>
MFMAFRAG_DEVICE unsigned integers_to_f16(unsigned codes, unsigned zero) {
  codes ^= own_zero_point<From>::flips;
  if constexpr (bits_of(From) == 8) {
    constexpr unsigned selector = 0x04010400 + Pair * 0x00020002;
    return subtract_pairs<number_format::f16>(permute_bytes(codes, 0x64646464, selector), 0x64006400 + zero * 0x10001);
  } else {
    constexpr unsigned exponents = 0x54006400;
    const unsigned four = permute_bytes(codes, 0, 0x01010000 + Pair / 2 * 0x02020202) & 0xf00ff00f;
    return subtract_pairs<number_format::f16>(permute_bytes(four, exponents, 0x07010500 + Pair % 2 * 0x00020002),
                                              exponents + zero * 0x00100001);
  }
}

/// bf16 has seven bits of mantissa: enough for that trick with nibbles, where pairs can be subtracted. Bytes become
/// floats.
template <number_format From, int Pair>
MFMAFRAG_DEVICE unsigned integers_to_bf16(unsigned codes, [[maybe_unused]] unsigned zero) {
  if constexpr (bits_of(From) == 8) {
    const auto value = [=](unsigned byte) -> float {
      if constexpr (is_unsigned(From)) return static_cast<float>(byte % 256) - static_cast<float>(zero);
      if constexpr (!is_unsigned(From)) return static_cast<signed char>(byte);
    };
    return upper_halves(value(codes >> 16 * Pair), value(codes >> (16 * Pair + 8)));
  } else {
    codes ^= own_zero_point<From>::flips;
    const unsigned four = permute_bytes(codes, codes >> 4, 0x05010400 + Pair / 2 * 0x02020202) & 0x0f0f0f0f;
    return subtract_pairs<number_format::bf16>(permute_bytes(four, 0x43434343, 0x04010400 + Pair % 2 * 0x00020002),
                                               0x43004300 + zero * 0x10001);
  }
}

/// The low nibbles and the high ones, as signed bytes. Each byte of `zeros` is the zero point of two. Without any, the
/// bytes are not negative.
template <number_format From, bool HasZeros>
MFMAFRAG_DEVICE words<2> nibbles_as_bytes(unsigned codes, unsigned zeros) {
  constexpr unsigned tops = 0x80808080;  // They stop a borrow.
  codes ^= own_zero_point<From>::flips;
  const auto less = [=](unsigned nibbles) { return opaque(HasZeros ? (nibbles + (tops - zeros)) ^ tops : nibbles); };
  return {{less(codes & 0x0f0f0f0f), less(codes >> 4 & 0x0f0f0f0f)}};
}

/// Byte `Which` of the 16-bit code of each of fp4's magnitudes: 0, 0.5, 1, 1.5, 2, 3, 4 and 6.
template <number_format To, int Which>
MFMAFRAG_CONSTEXPR words<2> fp4_table() {
  constexpr int mantissa_bits = To == number_format::f16 ? 10 : 7, bias = To == number_format::f16 ? 15 : 127;
  words<2> table = {};
  for (unsigned code = 1; code < 8; ++code) {
    const unsigned wide = (code == 1 ? 2 * bias - 2 : 2 * bias - 2 + code) << (mantissa_bits - 1);
    table[code / 4] |= (wide >> 8 * Which & 0xff) << 8 * (code % 4);
  }
  return table;
}

/// A byte permute looks four magnitudes up at once, in a table of eight.
template <number_format To, int Pair>
MFMAFRAG_DEVICE unsigned fp4_by_table(unsigned codes) {
  constexpr words<2> lower = fp4_table<To, 0>(), upper = fp4_table<To, 1>();
  const unsigned four = permute_bytes(codes, codes >> 4, 0x05010400 + Pair / 2 * 0x02020202),
                 magnitudes = four & 0x07070707;
  const unsigned high = permute_bytes(upper[0], upper[1], magnitudes) | (four << 4 & 0x80808080);
  const unsigned low = To == number_format::f16 ? 0 : permute_bytes(lower[0], lower[1], magnitudes);
  return permute_bytes(low, high, 0x05010400 + Pair % 2 * 0x02020202);
}

/// For want of an instruction. bf8 is f16's upper byte. fp8's fields move to where f16 has them, and a multiplication
/// mends the bias, of subnormals too. NaN's exponent is filled with ones, in four bytes at once.
template <number_format From, int Pair>
MFMAFRAG_DEVICE unsigned byte_floats_to_f16(unsigned codes) {
  constexpr unsigned selector = 0x05010400 + Pair * 0x02020202, tops = 0x80808080;
  if constexpr (From == number_format::bf8) {
    return permute_bytes(0, codes, selector);
  } else {
    constexpr bool is_fnuz = From == number_format::fp8_fnuz;
    const unsigned magnitudes = codes & ~tops;
    const unsigned nans = (is_fnuz ? codes & ~(magnitudes + ~tops) : magnitudes + 0x01010101) & tops;
    const unsigned upper = (codes & tops) | (codes >> 1 & 0x3f3f3f3f) | (nans - (nans >> 7));
    return multiply_f16_pairs(permute_bytes(codes << 7 & tops, upper, selector), is_fnuz ? 0x58005800 : 0x5c005c00);
  }
}

/// The register's `Pair`-th two codes. What the pairs have in common, the compiler computes once.
template <number_format From, number_format To, int Pair>
MFMAFRAG_DEVICE unsigned widen_two(unsigned codes, [[maybe_unused]] unsigned zero) {
  if constexpr (From == number_format::bf8 && To == number_format::f16) {
    return byte_floats_to_f16<From, Pair>(codes);
  } else if constexpr (widens_to_halves<From, To>) {
    return widen_to_halves<From, To, Pair>(codes);
  } else if constexpr (is_integer(From) && To == number_format::f16) {
    return integers_to_f16<From, Pair>(codes, zero);
  } else if constexpr (is_integer(From)) {
    return integers_to_bf16<From, Pair>(codes, zero);
  } else if constexpr (bits_of(From) == 4) {
    return fp4_by_table<To, Pair>(codes);
  } else if constexpr (widens_pairs<From>) {
    const array<float, 2> wide = widen_pair<From, Pair == 1>(codes);
    return To == number_format::bf16 ? upper_halves(wide[0], wide[1]) : exact_f16_pair(wide[0], wide[1]);
  } else {
    const unsigned halves = byte_floats_to_f16<From, Pair>(codes);
    const auto values = bit_cast<array<float16_t, 2>>(halves);
    return To == number_format::f16 ? halves : upper_halves(from_half(values[0]), from_half(values[1]));
  }
}

/// `codes` holds `Count` of them, from the lowest bits on. For unsigned integers, `zero_point_of(slot)` may give the
/// code that stands for zero in that slot and the next.
template <number_format From, class To, int Count, int Words, class ZeroPointOf = own_zero_point<From>>
MFMAFRAG_DEVICE void widen_codes(To (&to)[Count], const words<Words>& codes, ZeroPointOf zero_point_of = {}) {
  constexpr number_format format = format_of<To>;
  constexpr int pairs = 16 / bits_of(From), each = pairs * static_cast<int>(sizeof(To)) / 2;
  constexpr bool is_own = is_same<ZeroPointOf, own_zero_point<From>>, has_zeros = !is_unsigned(From) || !is_own;
  constexpr bool through_bytes =
      pairs == 4 && is_integer(From) && format != number_format::f16 && (sizeof(To) == 1 || !subtracts_bf16_pairs);
  words<Words * each> wide;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Words; ++i) {
    unsigned* const out = wide.items + each * i;
    const auto zero = [&](int pair) -> unsigned { return zero_point_of(smaller(2 * (pairs * i + pair), Count - 1)); };
    if constexpr (through_bytes) {
      using byte = conditional<has_zeros, signed char, unsigned char>;
      const unsigned zeros = is_own ? zero(0) * 0x01010101
                                    : permute_bytes(permute_bytes(zero(0), zero(1), 0x0400),
                                                    permute_bytes(zero(2), zero(3), 0x0400), 0x05040100);
      const auto bytes = nibbles_as_bytes<From, has_zeros>(codes[i], zeros);
      MFMAFRAG_UNROLL
      for (int j = 0; j < each; ++j) {
        out[j] = sizeof(To) == 1
                     ? permute_bytes(bytes[0], bytes[1], 0x05010400 + j * 0x02020202)
                     : upper_halves(static_cast<byte>(bytes[0] >> 8 * j), static_cast<byte>(bytes[1] >> 8 * j));
      }
    } else {
      out[0] = widen_two<From, format, 0>(codes[i], zero(0));
      out[1] = widen_two<From, format, 1>(codes[i], zero(1));
      if constexpr (pairs == 4) {
        out[2] = widen_two<From, format, 2>(codes[i], zero(2));
        out[3] = widen_two<From, format, 3>(codes[i], zero(3));
      }
    }
  }
  static_assert(sizeof(to) <= sizeof(wide));
  detail::copy_bytes(to, &wide, sizeof(to));
}

}  // namespace mfmafrag::detail
