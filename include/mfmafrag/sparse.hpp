/// @file
/// A 2:4 sparse A, which keeps two of every four values along K. B and the accumulator are ordinary
/// fragments. gfx942, gfx950, gfx12 and NVIDIA multiply it natively.
#pragma once

#include "detail/isa/amd/sparse.hpp"
#include "detail/isa/nvidia/sparse.hpp"
#include "detail/operand/encoded_fragment.hpp"
#include "memory.hpp"
#include "mma.hpp"

namespace mfmafrag {

/// The element type of a sparse A whose values are `T`: a 16- or 8-bit float, or an 8-bit integer.
template <class T>
struct sparse {};

/// Points into a compressed matrix, at a multiple of 8 columns of the dense one.
///
/// It loads a fragment of `sparse<T>`. The leading dimension and the bounds are those of the dense matrix, and
/// multiples of 8 along a row.
///
/// @tparam Alignment  In bytes; `aligned_to` sets it.
template <class T, int Alignment = sizeof(T)>
struct sparse_pointer {
  const T* values;  ///< The two values that each group of four keeps.
  /// Each value's column within its group, in two bits, from each byte's lowest bit up. A group's first
  /// index is less than its second.
  const unsigned char* indices;

  /// Moves on by a multiple of 8 elements of the dense matrix.
  MFMAFRAG_HOST_DEVICE sparse_pointer operator+(long long count) const {
    detail::check_on_device(count % 8 == 0, "mfmafrag: a sparse_pointer moves by multiples of 8");
    return {values + count / 2, indices + count / 8};
  }
};

/// Promises that the address and the leading dimension of the values, in bytes, are multiples of `Bytes`,
/// and that those of the indices are multiples of what so many values' indices take.
template <int Bytes, class T>
MFMAFRAG_HOST_DEVICE sparse_pointer<T, Bytes> aligned_to(sparse_pointer<T> data) {
  return {aligned_to<Bytes>(data.values).address, data.indices};
}

namespace detail {

template <class T>
struct encoding<sparse<T>> {
  static constexpr unsigned char first_two = 0b01'00'01'00;  // Equal indices are undefined, even over zeros.
  using planes = type_list<plane<0, T, 8 * sizeof(T), 2>, plane<1, unsigned char, 2, 2, first_two>>;
  static constexpr int granule = 8;
};

template <class T, int Alignment>
struct pointer_traits<sparse_pointer<T, Alignment>> {
  static constexpr bool is_pointer = true;
  using element = const sparse<T>;

  template <int Index>
  static MFMAFRAG_CONSTEXPR auto start(sparse_pointer<T, Alignment> data) {
    if constexpr (Index == 0) {
      return plane_pointer<const T, Alignment>{data.values};
    } else {
      return plane_pointer<const unsigned char, larger(Alignment / (4 * sizeof(T)), 1)>{data.indices};
    }
  }
};

template <class T, class Map>
struct reading<sparse<T>, Map> {
  static_assert(sizeof(T) == 0, "mfmafrag: sparse data loads a fragment of sparse<T>, and no dense one");
};

using sparse_products = join<smfmac_instructions, swmmac_instructions, mma_sparse_instructions>;

/// Where a sparse A's values and indices are. Without an instruction they lie where the dense A would.
template <int SizeM, int SizeK, class T, class Schedule>
struct sparse_maps {
  static constexpr number_format format = format_of<T>;
  static constexpr int chosen =
      instruction_for<sparse_products, format, format, sum_format_of(format), Schedule, SizeK>;
  using dense = lines_map<matrix_a, SizeM, SizeK, T, Schedule>;

  static MFMAFRAG_CONSTEXPR layout layout_of([[maybe_unused]] operand which) {
    if constexpr (chosen >= 0) {
      return sparse_layout(list_item<chosen, sparse_products>::type::info, which, dense::value,
                           lines_map<matrix_b, 1, SizeK, T, Schedule>::value);
    } else {
      return grouped(dense::value, 2);
    }
  }
  struct values {
    static constexpr layout value = layout_of(operand::a);
  };
  struct indices {
    static constexpr layout value = in_bytes(layout_of(operand::index), 2);
  };
};

}  // namespace detail

/// A sparse row_major A. K is that of the dense matrix: a multiple of 32 for 16-bit values, and of 64 for
/// 8-bit ones.
///
/// Other targets multiply the dense matrix, if they have no matrix cores or `MFMAFRAG_SOFTWARE_FALLBACK` is
/// defined.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Layout, class Schedule>
struct fragment<Use, SizeM, SizeN, SizeK, sparse<T>, Layout, Schedule>
    : detail::encoded_fragment<Use, SizeM, SizeN, SizeK, sparse<T>, Layout, Schedule> {
  static_assert(detail::is_same<Use, matrix_a>,
                "mfmafrag: only matrix_a can be sparse; B is an ordinary fragment. For a sparse B, compute "
                "the transposed product");
  static_assert(bits_of(format_of<T>) == 8 || bits_of(format_of<T>) == 16,
                "mfmafrag: sparse<T> takes a 16- or 8-bit float or an 8-bit integer");
  static_assert(SizeK * sizeof(T) % 64 == 0,
                "mfmafrag: a sparse fragment's K is a multiple of 32 for 16-bit values and of 64 for 8-bit "
                "ones; load it with bounds where the matrix is shorter");

  /// @cond
  using maps = detail::sparse_maps<SizeM, SizeK, T, Schedule>;
  using plane_maps = detail::type_list<typename maps::values, typename maps::indices>;
  detail::registers<typename maps::values, sizeof(T)> values;
  detail::registers<typename maps::indices, 1> indices;
  /// @endcond
};

namespace detail {

/// The dense fragment. Each lane holds whole groups, in the same order in both.
template <unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Schedule>
MFMAFRAG_DEVICE auto decompressed(const fragment<matrix_a, SizeM, SizeN, SizeK, sparse<T>, row_major, Schedule>& frag) {
  using result_type = fragment<matrix_a, SizeM, SizeN, SizeK, T, row_major, Schedule>;
  using map = map_of<result_type>;
  constexpr auto offsets = slot_offsets<map>();
  constexpr auto index_slots = group_slots<map, 8>();
  const int first = detail::lane_origin<map>().col % 8;  // Two lanes may share a byte of indices.
  T kept[result_type::num_elements / 2];
  detail::from_words(kept, frag.values);

  result_type result;
  MFMAFRAG_UNROLL
  for (int i = 0; i < result_type::num_elements; ++i) {
    const unsigned pair = detail::field_at<8>(frag.indices, index_slots[i]) >> (first + (offsets[i].col & 4));
    const unsigned column = i % 4;
    const T low = kept[i / 4 * 2], high = kept[i / 4 * 2 + 1];
    result.x[i] = pair % 4 == column ? low : pair / 4 % 4 == column ? high : T();
  }
  return result;
}

template <class ElementA, class ElementB>
struct product<sparse<ElementA>, ElementB> : product<ElementA, ElementB> {
  using dense = product<ElementA, ElementB>;

  static MFMAFRAG_CONSTEXPR bool is_native(target gpu) {
    return lists_product<sparse_products>(gpu, dense::input_a, dense::input_b);
  }

  template <mixing Mixing, class FragmentD, class FragmentA, class FragmentB, class FragmentC>
  static MFMAFRAG_DEVICE void multiply_add(FragmentD& d, const FragmentA& a, const FragmentB& b, const FragmentC& c) {
    constexpr bool native =
        has_instruction<sparse_products, dense::input_a, dense::input_b, typename FragmentD::schedule_type>;
    static_assert(native || (falls_back && FragmentA::maps::chosen < 0) ||
                      refused_for_toolchain<sparse_products, dense::input_a, dense::input_b>() ||
                      target_has_instruction_for<sparse<ElementA>, ElementB>,
                  MFMAFRAG_NO_SPARSE_INSTRUCTION);
    if constexpr (native) {
      using instruction = typename list_item<FragmentA::maps::chosen, sparse_products>::type;
      constexpr int k = instruction::info.k, steps = FragmentA::k / k;
      constexpr digits indices = index_layout(instruction::info).element;
      constexpr int bits = 2 * indices.size() / indices.size(axis::none);
      detail::multiply_natively<sparse_products, dense::input_a, dense::input_b, k, Mixing>(
          d, a.values, detail::to_words(b.x), c,
          [&](int tile, int /*tile_b*/, int step) { return detail::field_at<bits>(a.indices, tile * steps + step); });
    } else if constexpr (FragmentA::maps::chosen < 0) {
      dense::template multiply_add<Mixing>(d, detail::decompressed(a), b, c);
    }
  }
};

}  // namespace detail
}  // namespace mfmafrag
