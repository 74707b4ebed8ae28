// Makes the codes of packed and scaled data of a lane's values, a register at a time: the inverse of widen.hpp.
// Every route gives what encode.hpp gives.
#pragma once

#include "../../narrow_types.hpp"
#include "../plan/run_layout.hpp"
#include "conversion.hpp"

namespace mfmafrag::detail {

/// Codes of `Bits` bits without gaps, from those that have a byte each.
template <int Bits, class T, int Count>
MFMAFRAG_DEVICE auto without_gaps(const T (&codes)[Count]) {
  words<divide_up(Count * Bits, 32)> packed = {};
  MFMAFRAG_UNROLL
  for (int i = 0; i < Count; ++i) {
    const unsigned code = detail::bit_cast<unsigned char>(codes[i]);
    const int word = i * Bits / 32, shift = i * Bits % 32;
    packed[word] |= code << shift;
    if (shift + Bits > 32) packed[word + 1] |= code >> (32 - shift);
  }
  return packed;
}

/// The bits in which a code travels between lanes. 6-bit codes are packed only after that.
MFMAFRAG_CONSTEXPR int carried_bits(number_format format) { return bits_of(format) == 4 ? 4 : 8; }

/// The codes of finite values, each divided by 2^(`scale_of(i)` - 127). Slots 2i and 2i + 1 have the same scale, which
/// is less than 254.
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
    T codes[Count];
    detail::convert_elements(codes, divided);
    return detail::without_gaps<bits>(codes);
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
      unsigned char each[slots_of<gathered>];
      detail::from_words(each, held);
      return detail::without_gaps<6>(each);
    } else {
      return held;
    }
  }
};

}  // namespace mfmafrag::detail
