/// @file
/// 4-bit data, two values to a byte: integer fragments that multiply it as it is, loads that widen it, and stores
/// that round to it.
#pragma once

#include "detail/isa/amd/wmma_narrow.hpp"
#include "detail/isa/nvidia/mma_narrow.hpp"
#include "detail/operand/encoded_fragment.hpp"
#include "detail/operand/narrow.hpp"
#include "memory.hpp"
#include "mma.hpp"
#include "narrow_types.hpp"

namespace mfmafrag {

/// Points into an array of 4-bit values. Value 2i is the low half of byte i, and value 2i + 1 the high half.
///
/// It loads a fragment of its own type, or converts into any ordinary one. The leading dimension and the bounds count
/// values, and lines end on a whole byte.
///
/// @tparam T          The type of a value.
/// @tparam Alignment  In bytes; `aligned_to` sets it.
template <class T, int Alignment = 1>
struct packed_pointer {
  static_assert(bits_of(format_of<T>) == 4, "mfmafrag: a packed_pointer is to int4_t, uint4_t or float4_e2m1_t");

  const unsigned char* bytes;  ///< The byte whose low half is the first value.

  /// Moves on by an even number of values.
  MFMAFRAG_HOST_DEVICE packed_pointer operator+(long long count) const {
    detail::check_on_device(count % 2 == 0, "mfmafrag: a packed_pointer moves by multiples of 2");
    return {bytes + count / 2};
  }
};

/// Promises that the address and the leading dimension, in bytes, are multiples of `Bytes`.
/// @param data  A packed, scaled or sparse pointer.
template <int Bytes, class T>
MFMAFRAG_HOST_DEVICE packed_pointer<T, Bytes> aligned_to(packed_pointer<T> data) {
  return {aligned_to<Bytes>(data.bytes).address};
}

/// A `packed_pointer` that can be stored through: a fragment of its own type, or any ordinary one, whose elements are
/// converted as by `convert_value`. `T` and `Alignment` are as there.
template <class T, int Alignment = 1>
struct writable_packed_pointer {
  unsigned char* bytes;  ///< The byte whose low half is the first value.

  /// The same place, to be read only.
  MFMAFRAG_CONSTEXPR operator packed_pointer<T, Alignment>() const { return {bytes}; }

  /// Moves on by an even number of values.
  MFMAFRAG_HOST_DEVICE writable_packed_pointer operator+(long long count) const {
    return {const_cast<unsigned char*>((packed_pointer<T, Alignment>{bytes} + count).bytes)};
  }
};

/// The same promise of a pointer that can be stored through.
template <int Bytes, class T>
MFMAFRAG_HOST_DEVICE writable_packed_pointer<T, Bytes> aligned_to(writable_packed_pointer<T> data) {
  return {aligned_to<Bytes>(data.bytes).address};
}

namespace detail {

struct packed_encoding {
  using planes = type_list<plane<0, unsigned char, 4>>;
  static constexpr int granule = 2;
};
template <number_format Format>
struct encoding<narrow_integer<Format>> : packed_encoding {};
template <>
struct encoding<float4_e2m1_t> : packed_encoding {};

template <class T, int Alignment>
struct pointer_traits<packed_pointer<T, Alignment>> {
  static constexpr bool is_pointer = true;
  using element = const T;

  template <int Index>
  static MFMAFRAG_CONSTEXPR plane_pointer<const unsigned char, Alignment> start(packed_pointer<T, Alignment> data) {
    return {data.bytes};
  }
};

template <class T, int Alignment>
struct pointer_traits<writable_packed_pointer<T, Alignment>> : pointer_traits<packed_pointer<T, Alignment>> {
  using element = T;

  template <int Index>
  static MFMAFRAG_CONSTEXPR plane_pointer<unsigned char, Alignment> start(writable_packed_pointer<T, Alignment> data) {
    return {data.bytes};
  }
};

template <class T, class Element, class Map, class Memory>
struct packed_writing {
  using route = code_route<format_of<T>, Map, widest_access(current_isa, Memory::space, Memory::alignment)>;
  using maps = type_list<typename route::bytes>;

  template <class Put>
  static MFMAFRAG_DEVICE void write(const Element (&slots)[slots_of<Map>], Put put) {
    Element paired[slots_of<typename route::pairs>];
    route::pair_up(paired, slots);
    put(route::gather(detail::nibble_codes<T>(paired)));
  }
};
template <number_format Format, class Element, class Map, class Memory>
struct writing<narrow_integer<Format>, Element, Map, Memory>
    : packed_writing<narrow_integer<Format>, Element, Map, Memory> {};
template <class Element, class Map, class Memory>
struct writing<float4_e2m1_t, Element, Map, Memory> : packed_writing<float4_e2m1_t, Element, Map, Memory> {};

template <class T, class Map>
struct packed_reading {
  using maps = type_list<bytes_map<Map, 4>>;

  template <class To, int Words>
  static MFMAFRAG_DEVICE void read(To (&slots)[slots_of<Map>], unsigned wave, const words<Words>& pairs) {
    detail::convert_codes<T, Map>(slots, pairs, wave);
  }
};
template <number_format Format, class Map>
struct reading<narrow_integer<Format>, Map> : packed_reading<narrow_integer<Format>, Map> {};
template <class Map>
struct reading<float4_e2m1_t, Map> : packed_reading<float4_e2m1_t, Map> {};

/// The order of K is free, so pairs of values can lie wherever bytes would.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Layout, class Schedule>
struct packed_fragment : encoded_fragment<Use, SizeM, SizeN, SizeK, T, Layout, Schedule> {
  static_assert(SizeK % 2 == 0, "mfmafrag: two 4-bit values share a byte, so K must be even");
  using pairs_map = oriented_map<fragment<Use, SizeM, SizeN, SizeK / 2, unsigned char, Layout, Schedule>, Layout>;
  using plane_maps = type_list<pairs_map>;
};

}  // namespace detail

/// A row_major A or a col_major B of `int4_t` or `uint4_t`, with an even K.
///
/// Targets without a 4-bit instruction widen it to bytes in `mma_sync`, which gives the same sums.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, number_format Format, class Layout, class Schedule>
struct fragment<Use, SizeM, SizeN, SizeK, narrow_integer<Format>, Layout, Schedule>
    : detail::packed_fragment<Use, SizeM, SizeN, SizeK, narrow_integer<Format>, Layout, Schedule> {
  /// @cond
  detail::registers<typename fragment::pairs_map, 1> pairs;

  template <class Visit>
  MFMAFRAG_DEVICE void with_planes(Visit visit) const {
    visit(pairs);
  }
  /// @endcond
};

/// A row_major A or a col_major B of `float4_e2m1_t`. Only scaled ones are multiplied: this one serves to lay out a
/// `shared_tile` of such values, from which ordinary fragments load.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class Layout, class Schedule>
struct fragment<Use, SizeM, SizeN, SizeK, float4_e2m1_t, Layout, Schedule>
    : detail::packed_fragment<Use, SizeM, SizeN, SizeK, float4_e2m1_t, Layout, Schedule> {
  /// @cond
  detail::registers<typename fragment::pairs_map, 1> pairs;

  template <class Visit>
  MFMAFRAG_DEVICE void with_planes(Visit visit) const {
    visit(pairs);
  }
  /// @endcond
};

namespace detail {

template <number_format FormatA, number_format FormatB>
struct product<narrow_integer<FormatA>, narrow_integer<FormatB>> {
  using list = join<wmma_int4_instructions, mma_int4_instructions>;

  static MFMAFRAG_CONSTEXPR bool sums_into(number_format sum) { return is_integer(sum); }
  static MFMAFRAG_CONSTEXPR bool is_native(target gpu) { return lists_product<list>(gpu, FormatA, FormatB); }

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

  template <mixing Mixing, class FragmentD, class FragmentA, class FragmentB, class FragmentC>
  static MFMAFRAG_DEVICE void multiply_add(FragmentD& d, const FragmentA& a, const FragmentB& b, const FragmentC& c) {
    if constexpr (has_instruction<list, FormatA, FormatB, typename FragmentD::schedule_type>) {
      constexpr int k = 2 * FragmentA::pairs_map::value.extent(axis::col);
      detail::multiply_natively<list, FormatA, FormatB, k, Mixing>(d, a.pairs, b.pairs, c);
    } else {
      using bytes = product<signed char, signed char>;
      bytes::multiply_add<Mixing>(d, widened(a, 0), widened(b, 0), c);
      bytes::multiply_add<Mixing>(d, widened(a, 4), widened(b, 4), d);
    }
  }
};

/// The layout of a 4-bit fragment's values.
template <class Fragment>
struct nibbles_map {
  static MFMAFRAG_CONSTEXPR layout doubled(const layout& pairs) {
    layout map = {{cols(2, 1)}, stretched(pairs.lane, 1, 2)};
    const digits runs = stretched(pairs.element, 1, 2);
    for (const digit& each : runs) map.element.append(each);
    return map;
  }
  static constexpr layout value = doubled(Fragment::pairs_map::value);
};

/// The same values as bytes. Those have another order along K, so lanes may have to trade them.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, number_format Format, class Layout, class Schedule>
MFMAFRAG_DEVICE auto as_bytes(
    const fragment<Use, SizeM, SizeN, SizeK, narrow_integer<Format>, Layout, Schedule>& frag) {
  using from = nibbles_map<fragment<Use, SizeM, SizeN, SizeK, narrow_integer<Format>, Layout, Schedule>>;
  using result_type = fragment<Use, SizeM, SizeN, SizeK, signed char, Layout, Schedule>;
  using to = oriented_map<result_type, Layout>;
  static_assert(!device_pass || from::value.extents() == to::value.extents(),
                "mfmafrag: a product of 8-bit and 4-bit integers needs a K that is a multiple of 32");
  signed char values[slots_of<from>];
  detail::widen_codes<Format>(values, frag.pairs);
  result_type result;
  detail::from_words(result.x, detail::relayout<from, to, 1>(detail::to_words(values)));
  return result;
}
template <class Fragment>
MFMAFRAG_DEVICE Fragment as_bytes(const Fragment& frag) {
  return frag;
}

/// No target has an instruction for 8-bit by 4-bit integers, so the nibbles are widened.
template <class Other>
struct product_with_nibbles : product<Other, signed char> {
  static MFMAFRAG_CONSTEXPR bool is_native(target /*gpu*/) { return false; }

  template <mixing Mixing, class FragmentD, class FragmentA, class FragmentB, class FragmentC>
  static MFMAFRAG_DEVICE void multiply_add(FragmentD& d, const FragmentA& a, const FragmentB& b, const FragmentC& c) {
    detail::multiply_add<Mixing>(d, detail::as_bytes(a), detail::as_bytes(b), c);
  }
};
template <number_format Format>
struct product<signed char, narrow_integer<Format>> : product_with_nibbles<signed char> {};
template <number_format Format>
struct product<unsigned char, narrow_integer<Format>> : product_with_nibbles<unsigned char> {};
template <number_format Format>
struct product<narrow_integer<Format>, signed char> : product_with_nibbles<signed char> {};
template <number_format Format>
struct product<narrow_integer<Format>, unsigned char> : product_with_nibbles<unsigned char> {};

}  // namespace detail
}  // namespace mfmafrag
