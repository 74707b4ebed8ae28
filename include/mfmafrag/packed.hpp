/// @file
/// 4-bit data, two values to a byte: integer fragments that multiply it as it is, and loads that widen it.
#pragma once

#include "arch/amd/wmma_narrow.hpp"
#include "arch/nvidia/mma_narrow.hpp"
#include "encoded_fragment.hpp"
#include "narrow_types.hpp"

namespace mfmafrag {

/// Points into an array of 4-bit values. Value 2i is the low half of byte i, and value 2i + 1 the high half.
template <class T, int Alignment = 1>
struct packed_pointer {
  static_assert(bits_of(format_of<T>) == 4, "mfmafrag: a packed_pointer is to int4_t, uint4_t or float4_e2m1_t");

  const unsigned char* bytes;  ///< The byte whose low half is the first value.

  /// Moves on by an even number of values.
  MFMAFRAG_DEVICE packed_pointer operator+(long long count) const {
    detail::check(count % 2 == 0, "mfmafrag: a packed_pointer moves by multiples of 2");
    return {bytes + count / 2};
  }
};

/// Promises that the address and the leading dimension, in bytes, are multiples of `Bytes`.
template <int Bytes, class T>
MFMAFRAG_HOST_DEVICE packed_pointer<T, Bytes> aligned_to(packed_pointer<T> data) {
  return {aligned_to<Bytes>(data.bytes).address};
}

/// A row_major A or a col_major B of `int4_t` or `uint4_t`, with an even K.
///
/// Targets without a 4-bit instruction widen it to bytes in `mma_sync`, which gives the same sums.
template <class Use, unsigned M, unsigned N, unsigned K, number_format Format, class Layout, class Schedule>
struct fragment<Use, M, N, K, narrow_integer<Format>, Layout, Schedule>
    : detail::encoded_fragment<Use, M, N, K, narrow_integer<Format>, Layout, Schedule> {
  static_assert(K % 2 == 0, "mfmafrag: two 4-bit values share a byte, so K must be even");

  /// @cond
  // The order of K is free, so pairs of values can lie wherever bytes would.
  using bytes_type = fragment<Use, M, N, K / 2, unsigned char, Layout, Schedule>;
  detail::registers<detail::map_of<bytes_type>, 1> pairs;
  /// @endcond
};

namespace detail {

template <number_format A, number_format B>
struct product<narrow_integer<A>, narrow_integer<B>> {
  using list = join<wmma_int4_instructions, mma_int4_instructions>;

  static MFMAFRAG_CONSTEXPR bool sums_into(number_format sum) { return is_integer(sum); }
  static MFMAFRAG_CONSTEXPR bool is_native(target gpu) { return lists_product<list>(gpu, A, B); }

  /// The low or the high halves of the bytes, as an int8 fragment.
  template <class Fragment>
  static MFMAFRAG_DEVICE auto widened(const Fragment& frag, int shift) {
    auto halves = frag.pairs;
    MFMAFRAG_UNROLL
    for (unsigned& word : halves.items) {
      word = word >> shift & 0x0f0f0f0f;
      if (!is_unsigned(format_of<typename Fragment::element_type>)) word |= (word & 0x08080808) * 0x1e;
    }
    return bit_cast<fragment<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k / 2, signed char, void,
                             typename Fragment::schedule_type>>(halves);
  }

  template <class D, class FragmentA, class FragmentB, class C>
  static MFMAFRAG_DEVICE void multiply_add(D& d, const FragmentA& a, const FragmentB& b, const C& c) {
    if constexpr (has_instruction<list, A, B, typename D::schedule_type>) {
      constexpr int k = 2 * map_of<typename FragmentA::bytes_type>::value.extent(axis::col);
      detail::multiply_natively<list, A, B, k>(d, a.pairs, b.pairs, c);
    } else {
      using bytes = product<signed char, signed char>;
      bytes::multiply_add(d, widened(a, 0), widened(b, 0), c);
      bytes::multiply_add(d, widened(a, 4), widened(b, 4), d);
    }
  }
};

template <class Fragment, class T, int Alignment, class Bounds>
MFMAFRAG_DEVICE void load_packed(Fragment& frag, packed_pointer<T, Alignment> data, unsigned ld, Bounds part) {
  using element = typename Fragment::element_type;
  using layout_type = typename Fragment::layout_type;
  using schedule = typename Fragment::schedule_type;
  constexpr bool ordinary = bits_of(format_of<element>) >= 8;
  static_assert(ordinary || is_same<element, T>,
                "mfmafrag: a packed_pointer loads a fragment of its own integer type, or an ordinary fragment");
  if (!schedule::takes_part()) return;
  const coordinate limit = detail::packed_limit<Fragment, 2>(part, ld), bytes = {limit.row, limit.col / 2};

  if constexpr (ordinary) {
    using view = oriented<Fragment, layout_type>;
    using map = typename view::map;
    static_assert(view::width % 2 == 0,
                  "mfmafrag: two 4-bit values share a byte, so the fragment's lines must have an even length");
    constexpr auto offsets = slot_offsets<map>();
    constexpr auto slots = group_slots<map, 2>();
    const unsigned wave = schedule::wave_index();
    const auto pairs = detail::load_array<grouped_map<map, 2>, Alignment>(data.bytes, ld / 2, bytes, {}, wave);
    const int first = detail::lane_origin<map>(wave).col % 2;  // Two lanes may share a byte.
    T values[Fragment::num_elements];
    MFMAFRAG_UNROLL
    for (int i = 0; i < Fragment::num_elements; ++i) {
      values[i] = detail::from_code<T>(detail::field_at<8>(pairs, slots[i]) >> 4 * (first + offsets[i].col % 2));
    }
    detail::convert_elements(frag.x, values);
  } else if constexpr (is_same<element, T>) {
    using map = typename oriented<typename Fragment::bytes_type, layout_type>::map;
    frag.pairs = detail::load_array<map, Alignment>(data.bytes, ld / 2, bytes);
  }
}

}  // namespace detail

/// Loads 4-bit values into a fragment of their own type, or converts them into any ordinary fragment.
/// `ld` counts values, and is even.
template <class Fragment, class T, int Alignment>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, packed_pointer<T, Alignment> data, unsigned ld) {
  detail::load_packed(frag, data, ld, detail::unbounded());
}

/// Loads the 4-bit values that are within bounds, and makes the rest zero. Lines end on a whole byte.
template <class Fragment, class T, int Alignment>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, packed_pointer<T, Alignment> data, unsigned ld, bounds part) {
  detail::load_packed(frag, data, ld, part);
}

}  // namespace mfmafrag
