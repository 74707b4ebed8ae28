// Widens a register of 4-bit or 8-bit codes to 16-bit floats. Every such code has an exact f16 and an exact bf16, so
// nothing is rounded, and most of the work is moving bytes.
#pragma once

#include "../../types.hpp"
#include "vendor.hpp"

namespace mfmafrag::detail {

/// Whether `widen_codes` exists.
template <number_format From, number_format To>
inline constexpr bool widens_codes = (To == number_format::f16 || To == number_format::bf16) &&
                                     (bits_of(From) == 4 || (bits_of(From) == 8 && From != number_format::bf8_fnuz) ||
                                      (bits_of(From) == 8 && widens_pairs<From>));

/// Two floats that bf16 holds exactly: their upper halves.
MFMAFRAG_DEVICE unsigned upper_halves(float low, float high) {
  return permute_bytes(bit_cast<unsigned>(low), bit_cast<unsigned>(high), 0x07060302);
}

/// 1024 has ten bits of mantissa in f16, whose lowest counts 1. So an integer put there makes 1024 plus that integer,
/// and one subtraction frees it. A nibble four bits higher does the same under 64. FasterTransformer converts likewise
/// (Kim et al., 2022). A signed code is first made unsigned, by flipping its top bit.
template <number_format From, int Pair>
MFMAFRAG_DEVICE unsigned integers_to_f16(unsigned codes) {
  constexpr unsigned offset = is_unsigned(From) ? 0 : 1U << (bits_of(From) - 1);
  if constexpr (bits_of(From) == 8) {
    constexpr unsigned selector = 0x04010400 + Pair * 0x00020002;
    return subtract_pairs<number_format::f16>(permute_bytes(codes ^ offset * 0x01010101, 0x64646464, selector),
                                              (0x6400 + offset) * 0x10001);
  } else {
    constexpr unsigned exponents = 0x54006400;
    const unsigned four =
        permute_bytes(codes ^ offset * 0x11111111, 0, 0x01010000 + Pair / 2 * 0x02020202) & 0xf00ff00f;
    return subtract_pairs<number_format::f16>(permute_bytes(four, exponents, 0x07010500 + Pair % 2 * 0x00020002),
                                              exponents + offset * 0x00100001);
  }
}

/// bf16 has seven bits of mantissa: enough for that trick with nibbles, where pairs can be subtracted. Otherwise each
/// integer becomes a float.
template <number_format From, int Pair>
MFMAFRAG_DEVICE unsigned integers_to_bf16(unsigned codes) {
  if constexpr (bits_of(From) == 8) {
    using byte = conditional<is_unsigned(From), unsigned char, signed char>;
    return upper_halves(static_cast<byte>(codes >> 16 * Pair), static_cast<byte>(codes >> (16 * Pair + 8)));
  } else {
    constexpr unsigned offset = is_unsigned(From) ? 0 : 8;
    codes ^= offset * 0x11111111;
    const unsigned both = permute_bytes(codes, codes >> 4, 0x04040000 + Pair * 0x01010101);
    return subtract_pairs<number_format::bf16>((both & 0x000f000f) | 0x43004300, (0x4300 + offset) * 0x10001);
  }
}

/// Where pairs of bf16 cannot be subtracted, each nibble is first given a byte, which one instruction makes a float.
template <number_format From>
MFMAFRAG_DEVICE void nibbles_to_bf16(unsigned* four, unsigned codes) {
  using byte = conditional<is_unsigned(From), unsigned char, signed char>;
  if constexpr (!is_unsigned(From)) codes ^= 0x88888888;
  const auto as_bytes = [](unsigned nibbles) {
    return opaque(is_unsigned(From) ? nibbles : (nibbles + 0x78787878) ^ 0x80808080);
  };
  const unsigned low = as_bytes(codes & 0x0f0f0f0f), high = as_bytes(codes >> 4 & 0x0f0f0f0f);
  MFMAFRAG_UNROLL
  for (int i = 0; i < 4; ++i) four[i] = upper_halves(static_cast<byte>(low >> 8 * i), static_cast<byte>(high >> 8 * i));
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
MFMAFRAG_DEVICE unsigned widen_two(unsigned codes) {
  if constexpr (From == number_format::bf8 && To == number_format::f16) {
    return byte_floats_to_f16<From, Pair>(codes);
  } else if constexpr (widens_to_halves<From, To>) {
    return widen_to_halves<From, To, Pair>(codes);
  } else if constexpr (is_integer(From) && To == number_format::f16) {
    return integers_to_f16<From, Pair>(codes);
  } else if constexpr (is_integer(From)) {
    return integers_to_bf16<From, Pair>(codes);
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

/// `codes` holds `Count` of them, from the lowest bits on.
template <number_format From, class To, int Count, int Words>
MFMAFRAG_DEVICE void widen_codes(To (&to)[Count], const words<Words>& codes) {
  constexpr number_format format = format_of<To>;
  constexpr int pairs = 16 / bits_of(From);
  words<Words * pairs> wide;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Words; ++i) {
    if constexpr (pairs == 4 && is_integer(From) && format == number_format::bf16 && !subtracts_bf16_pairs) {
      nibbles_to_bf16<From>(wide.items + pairs * i, codes[i]);
    } else {
      wide[pairs * i] = widen_two<From, format, 0>(codes[i]);
      wide[pairs * i + 1] = widen_two<From, format, 1>(codes[i]);
      if constexpr (pairs == 4) {
        wide[pairs * i + 2] = widen_two<From, format, 2>(codes[i]);
        wide[pairs * i + 3] = widen_two<From, format, 3>(codes[i]);
      }
    }
  }
  static_assert(sizeof(to) <= sizeof(wide));
  detail::copy_bytes(to, &wide, sizeof(to));
}

}  // namespace mfmafrag::detail
