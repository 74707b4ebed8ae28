/// @file
/// The OCP Microscaling formats MXFP8, MXFP6 and MXFP4: small floats of which every 32 along K share a
/// power of two. gfx950 and gfx1250 multiply them natively, in any pair of formats.
#pragma once

#include "detail/device/runs.hpp"
#include "detail/isa/amd/scaled.hpp"
#include "detail/operand/encoded_fragment.hpp"
#include "detail/operand/narrow.hpp"
#include "memory.hpp"
#include "mma.hpp"
#include "narrow_types.hpp"

namespace mfmafrag {

/// The element type of a block-scaled fragment. `T` is `float8_t`, `bfloat8_t`, `float6_e2m3_t`,
/// `float6_e3m2_t` or `float4_e2m1_t`.
template <class T>
struct scaled {};

/// Points to the start of a block in an array of scaled values.
///
/// It loads a fragment of `scaled<T>`, or the scaled values into an ordinary one. The leading dimension and the bounds
/// count values, place both arrays' lines, and are multiples of 32 along a line.
///
/// @tparam Alignment  In bytes; `aligned_to` sets it.
template <class T, int Alignment = 1>
struct scaled_pointer {
  const unsigned char* codes;   ///< The values' codes, without gaps, from each byte's lowest bit up.
  const unsigned char* scales;  ///< An E8M0 byte for each block: the exponent plus 127, or 255 for NaN.

  /// Moves on by a multiple of 32 values.
  MFMAFRAG_HOST_DEVICE scaled_pointer operator+(long long count) const {
    detail::check_on_device(count % scale_block == 0, "mfmafrag: a scaled_pointer moves by multiples of 32");
    return {codes + count / 8 * bits_of(format_of<T>), scales + count / scale_block};
  }
};

/// Promises that the address and the leading dimension of the codes, in bytes, are multiples of `Bytes`.
template <int Bytes, class T>
MFMAFRAG_HOST_DEVICE scaled_pointer<T, Bytes> aligned_to(scaled_pointer<T> data) {
  return {aligned_to<Bytes>(data.codes).address, data.scales};
}

/// A `scaled_pointer` that can be stored through: a fragment of `scaled<T>`, or an ordinary one, which is given the
/// scales and the codes that `quantize` would give it. `T` and `Alignment` are as there.
template <class T, int Alignment = 1>
struct writable_scaled_pointer {
  static_assert(detail::is_microscaling_element(format_of<T>),
                "mfmafrag: scaled data holds float8_t, bfloat8_t, float6_e2m3_t, float6_e3m2_t or float4_e2m1_t");

  unsigned char* codes;   ///< As in `scaled_pointer`.
  unsigned char* scales;  ///< As in `scaled_pointer`.

  /// The same place, to be read only.
  MFMAFRAG_CONSTEXPR operator scaled_pointer<T, Alignment>() const { return {codes, scales}; }

  /// Moves on by a multiple of 32 values.
  MFMAFRAG_HOST_DEVICE writable_scaled_pointer operator+(long long count) const {
    const auto moved = scaled_pointer<T, Alignment>{codes, scales} + count;
    return {const_cast<unsigned char*>(moved.codes), const_cast<unsigned char*>(moved.scales)};
  }
};

/// The same promise of a pointer that can be stored through.
template <int Bytes, class T>
MFMAFRAG_HOST_DEVICE writable_scaled_pointer<T, Bytes> aligned_to(writable_scaled_pointer<T> data) {
  return {aligned_to<Bytes>(data.codes).address, data.scales};
}

namespace detail {

template <class T>
struct encoding<scaled<T>> {
  static constexpr unsigned char scale_of_one = 127;
  using planes =
      type_list<plane<0, unsigned char, bits_of(format_of<T>)>, plane<1, unsigned char, 8, scale_block, scale_of_one>>;
  static constexpr int granule = scale_block;
};

template <class T, int Alignment>
struct pointer_traits<scaled_pointer<T, Alignment>> {
  static constexpr bool is_pointer = true;
  using element = const scaled<T>;

  template <int Index>
  static MFMAFRAG_CONSTEXPR auto start(scaled_pointer<T, Alignment> data) {
    return plane_pointer<const unsigned char, Index == 0 ? Alignment : 1>{Index == 0 ? data.codes : data.scales};
  }
};

template <class T, int Alignment>
struct pointer_traits<writable_scaled_pointer<T, Alignment>> {
  static constexpr bool is_pointer = true;
  using element = scaled<T>;

  template <int Index>
  static MFMAFRAG_CONSTEXPR auto start(writable_scaled_pointer<T, Alignment> data) {
    return plane_pointer<unsigned char, Index == 0 ? Alignment : 1>{Index == 0 ? data.codes : data.scales};
  }
};

template <class T, class Element, class Map, class Memory>
struct writing<scaled<T>, Element, Map, Memory> {
  static_assert(sizeof(Element) <= 4, "mfmafrag: scaled data is not made of doubles; convert the fragment to float");
  using route = code_route<format_of<T>, Map, widest_access(current_isa, Memory::space, Memory::alignment)>;
  using pairs = typename route::pairs;
  using blocks = coarse_map<pairs, 1, scale_block>;
  using maps = type_list<typename route::bytes, blocks>;

  /// An integer that a float cannot hold keeps its exponent, and is still rounded only once.
  template <int Count>
  static MFMAFRAG_DEVICE void as_floats(float (&values)[Count], const Element (&elements)[Count]) {
    if constexpr (is_integer(format_of<Element>) && sizeof(Element) == 4) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < Count; ++i) values[i] = round_to_odd(elements[i]);
    } else {
      detail::convert_elements(values, elements);
    }
  }

  template <class Put>
  static MFMAFRAG_DEVICE void write(const Element (&slots)[slots_of<Map>], Put put) {
    constexpr auto block_of = coarse_slots<pairs, 1, scale_block>();
    constexpr int highest = highest_exponent(format_of<T>), not_finite = 255;
    Element paired[slots_of<pairs>];
    route::pair_up(paired, slots);
    float values[slots_of<pairs>];
    as_floats(values, paired);

    // As integers, magnitudes have the order of their values, and infinity and NaN come last.
    unsigned largest[slots_of<blocks>];
    detail::combine_blocks<pairs, 1, scale_block>(
        largest, [&](int i) { return detail::bit_cast<unsigned>(values[i]) & 0x7fffffff; }, extreme<true>());
    unsigned exponents[slots_of<blocks>];
    unsigned char scales[slots_of<blocks>];
    int most = 0;
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<blocks>; ++i) {
      const auto exponent = static_cast<int>(largest[i] >> 23);
      most = larger(most, exponent);
      exponents[i] = larger(exponent - highest, 0);
      scales[i] = static_cast<unsigned char>(exponent == not_finite ? not_finite : exponents[i]);
    }
    if (any_lane(most == not_finite)) {  // Rare, and a branch costs less than a select for each value.
      MFMAFRAG_UNROLL
      for (int i = 0; i < slots_of<pairs>; ++i) values[i] = scales[block_of.items[i]] == not_finite ? 0 : values[i];
      MFMAFRAG_UNROLL
      for (unsigned& exponent : exponents) exponent = smaller(static_cast<int>(exponent), not_finite - 1 - highest);
    }
    put(route::gather(detail::scaled_codes<T>(values, [&](int i) { return exponents[block_of.items[i]]; })),
        detail::to_words(scales));
  }
};

template <class T, class Map>
struct reading<scaled<T>, Map> {
  using maps = type_list<bytes_map<Map, bits_of(format_of<T>)>, grouped_map<Map, scale_block>>;

  template <class To, int CodeWords, int ScaleWords>
  static MFMAFRAG_DEVICE void read(To (&slots)[slots_of<Map>], unsigned wave, const words<CodeWords>& bytes,
                                   const words<ScaleWords>& scales) {
    constexpr auto blocks = group_slots<Map, scale_block>();
    bfloat16_t unscaled[slots_of<Map>];  // It holds every code's value.
    detail::convert_codes<T, Map>(unscaled, bytes, wave);
    float values[slots_of<Map>];
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<Map>; ++i) {
      values[i] = detail::exact_value(unscaled[i]) * decode_scale(detail::field_at<8>(scales, blocks[i]) % 256);
    }
    if constexpr (format_of<To> == number_format::bf16 &&
                  slots_of<Map> % 2 == 0) {  // Exact from 2^-126 up; below that it truncates.
      words<slots_of<Map> / 2> pairs;
      MFMAFRAG_UNROLL
      for (int i = 0; i < slots_of<Map> / 2; ++i) pairs[i] = upper_halves(values[2 * i], values[2 * i + 1]);
      detail::from_words(slots, pairs);
    } else {
      detail::convert_elements(slots, values);
    }
  }
};

template <number_format FormatA, number_format FormatB>
using scaled_instructions_for = type_list<instructions::mfma_scale_f32_16x16x128_f8f6f4<FormatA, FormatB>,
                                          instructions::mfma_scale_f32_32x32x64_f8f6f4<FormatA, FormatB>,
                                          instructions::wmma_scale_f32_16x16x128_f8f6f4<FormatA, FormatB>>;

/// Where a scaled operand's codes and scales are. Neither depends on the other operand's format.
template <class Use, int Lines, int SizeK, number_format Format, class Schedule>
struct scaled_maps {
  using list = scaled_instructions_for<Format, Format>;
  static constexpr int chosen = instruction_for<list, Format, Format, number_format::f32, Schedule, SizeK>;

  static MFMAFRAG_CONSTEXPR layout layout_of(operand which) {
    constexpr layout plain = lines_map<Use, Lines, scale_block, bfloat16_t, Schedule>::value;
    if constexpr (chosen >= 0) {
      return scaled_layout(list_item<chosen, list>::type::info, which, plain, SizeK);
    } else {
      return grouped(whole_blocks(plain, scale_block, SizeK), which == operand::a ? 1 : scale_block);
    }
  }
  struct values {
    static constexpr layout value = layout_of(operand::a);
  };
  using codes = bytes_map<values, bits_of(Format)>;
  struct scales {
    static constexpr layout value = layout_of(operand::a_scale);
  };
};

}  // namespace detail

/// A block-scaled row_major A or col_major B. K is a multiple of 32; multiples of 128 waste nothing.
///
/// Other targets multiply the scaled values as bf16, if they have no matrix cores or
/// `MFMAFRAG_SOFTWARE_FALLBACK` is defined. That is exact for values within bf16's normal range.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Layout, class Schedule>
struct fragment<Use, SizeM, SizeN, SizeK, scaled<T>, Layout, Schedule>
    : detail::encoded_fragment<Use, SizeM, SizeN, SizeK, scaled<T>, Layout, Schedule> {
  static_assert(detail::is_microscaling_element(format_of<T>),
                "mfmafrag: scaled<T> takes float8_t, bfloat8_t, float6_e2m3_t, float6_e3m2_t or float4_e2m1_t");
  static_assert(SizeK % scale_block == 0, "mfmafrag: 32 values share a scale, so K must be a multiple of 32");

  /// @cond
  using maps = detail::scaled_maps<Use, detail::is_same<Use, matrix_a> ? SizeM : SizeN, SizeK, format_of<T>, Schedule>;
  using plane_maps = detail::type_list<typename maps::codes, typename maps::scales>;
  detail::registers<typename maps::codes, 1> codes;
  detail::registers<typename maps::scales, 1> scales;

  template <class Visit>
  MFMAFRAG_DEVICE void with_planes(Visit visit) const {
    visit(codes, scales);
  }
  /// @endcond
};

namespace detail {

/// An ordinary fragment of the scaled values. It has K in another order, but the same one for A and B.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Layout, class Schedule>
MFMAFRAG_DEVICE auto dequantized(const fragment<Use, SizeM, SizeN, SizeK, scaled<T>, Layout, Schedule>& frag) {
  using held = typename fragment<Use, SizeM, SizeN, SizeK, scaled<T>, Layout, Schedule>::maps::values;
  using result_type = fragment<Use, SizeM, SizeN, held::value.extent(axis::col), bfloat16_t, Layout, Schedule>;
  using map = oriented_map<result_type, Layout>;
  using along_k = axis_map<map, axis::col>;
  constexpr auto slots = slots_at<map, axis_map<map, axis::row>, along_k>();

  result_type result;
  MFMAFRAG_UNROLL
  for (int i = 0; i < result_type::num_elements; ++i) {
    const float code =
        mfmafrag::convert_value<float>(detail::from_code<T>(detail::field_at<bits_of(format_of<T>)>(frag.codes, i)));
    const float value = code * decode_scale(detail::field_at<8>(frag.scales, i / scale_block) % 256);
    // A code has at most four significant bits, so there is nothing to round.
    result.x[slots[i / slots_of<along_k>][i % slots_of<along_k>]].bits = bit_cast<unsigned>(value) >> 16;
  }
  return result;
}

template <class ElementA, class ElementB>
struct product<scaled<ElementA>, scaled<ElementB>> {
  static constexpr number_format input_a = format_of<ElementA>, input_b = format_of<ElementB>;
  using list = scaled_instructions_for<input_a, input_b>;

  static MFMAFRAG_CONSTEXPR bool sums_into(number_format sum) {
    return is_microscaling_element(input_a) && is_microscaling_element(input_b) && sum == number_format::f32;
  }
  static MFMAFRAG_CONSTEXPR bool is_native(target gpu) { return lists_product<list>(gpu, input_a, input_b); }

  template <mixing Mixing, class FragmentD, class FragmentA, class FragmentB, class FragmentC>
  static MFMAFRAG_DEVICE void multiply_add(FragmentD& d, const FragmentA& a, const FragmentB& b, const FragmentC& c) {
    if constexpr (FragmentA::maps::chosen >= 0) {
      using instruction = typename list_item<FragmentA::maps::chosen, list>::type;
      constexpr int steps = divide_up(FragmentA::k, instruction::info.k);
      constexpr int bits = 8 * operand_layout(instruction::info, operand::a_scale).element.size(axis::col);
      detail::multiply_natively<list, input_a, input_b, FragmentA::k, Mixing>(
          d, a.codes, b.codes, c,
          [&](int tile, int /*tile_b*/, int step) { return detail::field_at<bits>(a.scales, tile * steps + step); },
          [&](int /*tile_a*/, int tile, int step) { return detail::field_at<bits>(b.scales, tile * steps + step); });
    } else {
      static_assert(falls_back || refused_for_toolchain<list, input_a, input_b>() ||
                        target_has_instruction_for<scaled<ElementA>, scaled<ElementB>>,
                    "mfmafrag: " MFMAFRAG_TARGET_NAME
                    " has no block-scaled instruction; gfx950 and gfx1250 have. Ask is_native, or define "
                    "MFMAFRAG_SOFTWARE_FALLBACK to multiply the scaled values as bf16");
      product<bfloat16_t, bfloat16_t>::multiply_add<Mixing>(d, detail::dequantized(a), detail::dequantized(b), c);
    }
  }
};

}  // namespace detail
}  // namespace mfmafrag
