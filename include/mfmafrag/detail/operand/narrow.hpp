// Makes the codes of packed and scaled data of a lane's values, a register at a time: the inverse of widen.hpp.
// Every route gives what encode.hpp gives.
#pragma once

#include "../../narrow_types.hpp"
#include "../plan/run_layout.hpp"
#include "conversion.hpp"

namespace mfmafrag::detail {

/// `chosen` where `mask` has ones, and `rest` elsewhere. It is one instruction.
MFMAFRAG_DEVICE unsigned merge_bits(unsigned mask, unsigned chosen, unsigned rest) {
  return (chosen & mask) | (rest & ~mask);
}

/// 6-bit codes without gaps, from those that have a byte each: three bytes of every four.
template <int Count, int Words>
MFMAFRAG_DEVICE auto without_gaps(words<Words> codes) {
  MFMAFRAG_UNROLL
  for (unsigned& word : codes.items) {
    word = merge_bits(0x003f003f, word, word >> 2);
    word = merge_bits(0xfff, word, word >> 4);
  }
  words<divide_up(Count * 6, 32)> packed;
  MFMAFRAG_UNROLL
  for (int i = 0; i < divide_up(Count * 6, 32); ++i) {
    const unsigned selector = i % 3 == 0 ? 0x04020100 : i % 3 == 1 ? 0x05040201 : 0x06050402;
    packed[i] = permute_bytes(codes[4 * i / 3], codes[smaller(4 * i / 3 + 1, Words - 1)], selector);
  }
  return packed;
}

/// The bits in which a code travels between lanes. 6-bit codes are packed only after that.
MFMAFRAG_CONSTEXPR int carried_bits(number_format format) { return bits_of(format) == 4 ? 4 : 8; }

/// One byte, as `bytes` selects it from a pair, of each of the four slots from `first` on that start a byte of codes.
template <int Bits, int Count, class WordOf>
MFMAFRAG_DEVICE unsigned gather_bytes(const WordOf& word_of, int first, unsigned bytes) {
  const auto at = [&](int i) -> unsigned { return word_of(smaller(first + i * 8 / Bits, Count - 1)); };
  return permute_bytes(permute_bytes(at(0), at(1), bytes), permute_bytes(at(2), at(3), bytes), 0x05040100);
}

/// Codes of `Bits` bits, 4 or 8, from the lowest bits of `code_of(slot)`. Small floats may take their sign, which is
/// bit `SignBit`, from the top of `sign_of(slot)`.
template <int Bits, int Count, int SignBit = 0, class CodeOf, class SignOf = CodeOf>
MFMAFRAG_DEVICE auto pack_codes(CodeOf code_of, [[maybe_unused]] const SignOf* sign_of = nullptr) {
  const auto four = [&](int first) {
    const unsigned codes = detail::gather_bytes<Bits, Count>(code_of, first, 0x0400);
    if constexpr (SignBit == 0) return codes;
    if constexpr (SignBit != 0)
      return merge_bits(0x01010101U << SignBit,
                        detail::gather_bytes<Bits, Count>(*sign_of, first, 0x0703) >> (7 - SignBit), codes);
  };
  words<divide_up(Count * Bits, 32)> packed;
  MFMAFRAG_UNROLL
  for (int i = 0; i < divide_up(Count * Bits, 32); ++i)
    packed[i] = Bits == 8 ? four(4 * i) : merge_bits(0x0f0f0f0f, four(8 * i), four(8 * i + 1) << 4);
  return packed;
}

/// The code of a number's magnitude, in the lowest byte. An addition does the rounding: the other term is so large that
/// its last place is the code's, and has the code's exponent in its own lowest bits.
template <number_format Format>
MFMAFRAG_DEVICE unsigned magnitude_code(float value) {
  constexpr float_fields fields = fields_of(Format);
  constexpr int lowest = 128 - fields.bias, kept = fields.mantissa_bits;
  const float magnitude = fminf(fabsf(value), decode_small<Format>(fields.largest));
  const unsigned exponent = larger(static_cast<int>(detail::bit_cast<unsigned>(magnitude) >> 23), lowest);
  const unsigned term = exponent * ((1U << 23) + (1U << kept)) + (((23U - kept) << 23) - (lowest << kept));
  return detail::bit_cast<unsigned>(magnitude + detail::bit_cast<float>(term));
}

/// The codes of numbers, each divided by 2^(`scale_of(slot)` - 127). Slots 2i and 2i + 1 have the same scale, which is
/// less than 254.
template <class T, int Count, class ScaleOf>
MFMAFRAG_DEVICE auto scaled_codes(const float (&values)[Count], ScaleOf scale_of) {
  constexpr number_format format = format_of<T>;
  constexpr int bits = carried_bits(format);
  if constexpr (narrows_with_scale<format>) {
    words<divide_up(Count * bits, 32)> packed = {};
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; i += 2) {
      unsigned& word = packed[i * bits / 32];
      word = detail::narrow_with_scale<format>(word, i * bits % 32 / (2 * bits), values[i], values[i + 1], scale_of(i));
    }
    return packed;
  } else {
    float divided[Count];
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; ++i) divided[i] = values[i] * detail::bit_cast<float>((254 - scale_of(i)) << 23);
    if constexpr (narrows_pairs<format>) {
      T codes[Count];
      detail::convert_elements(codes, divided);
      return detail::to_words(codes);
    } else {
      const auto sign_of = [&](int i) { return detail::bit_cast<unsigned>(divided[i]); };
      return detail::pack_codes<bits, Count, bits_of(format) - 1>(
          [&](int i) { return detail::magnitude_code<format>(divided[i]); }, &sign_of);
    }
  }
}

/// The 4-bit codes that `convert_value` gives.
template <class T, class Element, int Count>
MFMAFRAG_DEVICE auto nibble_codes(const Element (&elements)[Count]) {
  constexpr number_format format = format_of<T>;
  if constexpr (is_same<decltype(detail::exact_value(Element())), float>) {
    float values[Count];
    detail::convert_elements(values, elements);
    if constexpr (is_integer(format)) {
      return detail::pack_codes<4, Count>([&](int i) { return detail::integer_code<format>(values[i]); });
    } else {
      const float most = decode_small<format>(fields_of(format).largest);
      MFMAFRAG_UNROLL
      for (float& value : values) value = value < most ? value : most;  // NaN too.
      return detail::scaled_codes<T>(values, [](int /*slot*/) { return 127U; });
    }
  } else {
    return detail::pack_codes<4, Count>([&](int i) { return mfmafrag::convert_value<T>(elements[i]).bits; });
  }
}

/// How the codes of `Map`'s elements get to the lanes that store them, `Widest` bytes at a time or fewer.
template <number_format Format, class Map, int Widest>
struct code_route {
  static constexpr int bits = bits_of(Format);
  /// Values are converted in pairs.
  using pairs = whole_runs_map<Map, 2>;
  using carried = grouped_map<pairs, 8 / carried_bits(Format)>;
  /// A lane gathers a word, or three words of 6-bit codes: moving packed codes costs less than storing bytes.
  using gathered = whole_runs_map<carried, smaller(Widest, 4) * (bits == 6 ? 4 : 1)>;
  struct bytes {
    static constexpr layout value = bits == 6 ? in_bytes(gathered::value, 6) : gathered::value;
  };

  template <class T>
  static MFMAFRAG_DEVICE void pair_up(T (&paired)[slots_of<pairs>], const T (&slots)[slots_of<Map>]) {
    detail::from_words(paired, detail::relayout<Map, pairs, sizeof(T)>(detail::to_words(slots)));
  }

  static MFMAFRAG_DEVICE registers<bytes, 1> gather(const registers<carried, 1>& codes) {
    const auto held = detail::relayout<carried, gathered, 1>(codes);
    if constexpr (bits == 6) {
      return detail::without_gaps<slots_of<gathered>>(held);
    } else {
      return held;
    }
  }
};

}  // namespace mfmafrag::detail
