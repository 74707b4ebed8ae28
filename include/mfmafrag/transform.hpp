/// @file
/// Turning a fragment into one of another type without a trip through memory.
#pragma once

#include "memory.hpp"

namespace mfmafrag {

/// How `apply_fragment` rounds a `float` to bf16, for which AMD has no instruction before gfx950.
enum class rounding {
  nearest_even,  ///< As `convert_value` does.
  /// To nearest, but a tie may go either way, and so may a value below 2^-126. Targets differ in that.
  nearest,
  /// The upper half of each float. A signalling NaN, which no arithmetic gives, may become an infinity.
  toward_zero,
};

namespace detail {

template <class Fragment, class Layout, class Schedule>
using with_layout = fragment<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k,
                             typename Fragment::element_type, Layout, Schedule>;

template <class Fragment>
using usual_schedule = typename underlying_schedule<typename Fragment::schedule_type>::type;

template <class Fragment>
inline constexpr arrangement arrangement_of =
    Fragment::schedule_type::template arranged<is_same<typename Fragment::layout_type, col_major>>;

/// The fragment with another memory layout and its registers as they are.
template <class Fragment, class Layout, class Usual = usual_schedule<Fragment>>
using relabelled =
    with_layout<Fragment, Layout,
                conditional<arrangement_of<with_layout<Fragment, Layout, Usual>> == arrangement_of<Fragment>, Usual,
                            arranged_as<Usual, arrangement_of<Fragment>>>>;

template <class Use>
using transposed_use =
    conditional<is_same<Use, matrix_a>, matrix_b, conditional<is_same<Use, matrix_b>, matrix_a, accumulator>>;
template <class Layout>
using transposed_layout =
    conditional<is_same<Layout, row_major>, col_major, conditional<is_same<Layout, col_major>, row_major, void>>;

template <class Fragment, class Schedule>
using transposed_fragment =
    fragment<transposed_use<typename Fragment::use_type>, Fragment::n, Fragment::m, Fragment::k,
             typename Fragment::element_type, transposed_layout<typename Fragment::layout_type>, Schedule>;

/// The waves of a team trade their shares through LDS.
template <class From, class To, class Schedule, class T, int Words>
MFMAFRAG_DEVICE registers<To, sizeof(T)> relayout_across_waves(const words<Words>& held) {
  constexpr int height = From::value.extent(axis::row), width = round_up(From::value.extent(axis::col), 16);
  alignas(16) __shared__ unsigned buffer[Schedule::teams][height * width * sizeof(T) / 4];
  const strided_rows<T, 16> memory = {reinterpret_cast<T*>(buffer[Schedule::team_index()]), width};
  synchronize_workgroup();
  detail::store_planned<plan_for<From, decltype(memory), access_use::store, address_space::lds>, From>(
      memory, Schedule::wave_index(), held);
  synchronize_workgroup();
  constexpr coordinate written = From::value.extents(), wanted = To::value.extents();
  if constexpr (wanted.row <= written.row && wanted.col <= written.col) {
    return detail::load_planned<plan_for<To, decltype(memory), access_use::load, address_space::lds>, To>(
        memory, Schedule::wave_index());
  } else {  // `To` has padding that `From` lacks.
    return detail::load_within<To>(memory, Schedule::wave_index(), written, T());
  }
}

/// The fragment that holds the matrix which `elements` hold in the layout `From`.
template <class Result, class From, class T, int Count>
MFMAFRAG_DEVICE Result rearranged(const T (&elements)[Count]) {
  using to = map_of<Result>;
  Result result;
  if constexpr (From::value.wave == to::value.wave) {
    detail::from_words(result.x, detail::relayout<From, to, sizeof(T)>(detail::to_words(elements)));
  } else {
    detail::from_words(result.x, detail::relayout_across_waves<From, to, typename Result::schedule_type, T>(
                                     detail::to_words(elements)));
  }
  return result;
}

template <class Result, class Fragment>
MFMAFRAG_DEVICE Result with_same_slots(const Fragment& frag) {
  Result result;
  static_assert(sizeof(result.x) == sizeof(frag.x));
  detail::copy_bytes(result.x, frag.x, sizeof(frag.x));
  return result;
}

/// `apply_fragment`.
template <class Result, rounding How, class Fragment>
MFMAFRAG_DEVICE Result as_fragment(const Fragment& frag) {
  using from = typename Fragment::schedule_type;
  using to = typename Result::schedule_type;
  constexpr bool extents = Result::rows == Fragment::rows && Result::cols == Fragment::cols;
  constexpr bool waves =
      is_same<typename order_of<usual_schedule<Fragment>>::native, typename order_of<usual_schedule<Result>>::native> ||
      (!from::cooperative && !to::cooperative);
  static_assert(extents, "mfmafrag: apply_fragment keeps the matrix, so both fragments need the same rows and columns");
  static_assert(waves,
                "mfmafrag: apply_fragment cannot change which waves hold a fragment; store it to LDS, "
                "synchronise and load it");
  if constexpr (extents && waves) {
    using T = typename Result::element_type;
    using map = map_of<Fragment>;
    using ordered = converted_map<T, typename Fragment::element_type, map, first_order<map, map_of<Result>, sizeof(T)>>;
    constexpr bool only_renames =
        is_same<T, typename Fragment::element_type> && is_same<typename Result::use_type, accumulator> &&
        map::value.lane == map_of<Result>::value.lane && map::value.wave == map_of<Result>::value.wave;
    if constexpr (!only_renames) detail::await_products<Fragment>();
    T elements[slots_of<ordered>];
    if constexpr (How == rounding::nearest_even || (How == rounding::nearest && rounds_to_bf16)) {
      detail::convert_in_order<map, ordered>(elements, frag.x);
    } else {
      float values[slots_of<ordered>];
      detail::convert_in_order<map, ordered>(values, frag.x);
      detail::cut_to_bf16<How == rounding::nearest>(elements, values);
    }
    return detail::rearranged<Result, ordered>(elements);
  }
}

}  // namespace detail

/// The type of the transpose of a `Fragment`: A and B trade places, and so do M and N, and the memory layouts.
template <class Fragment>
using apply_transpose_t = detail::transposed_fragment<Fragment, detail::usual_schedule<Fragment>>;

/// The type `Fragment` with another memory layout. A register file remains one.
template <class Fragment, class Layout>
using apply_data_layout_t =
    detail::conditional<detail::arrangement_of<Fragment> == detail::arrangement::register_file,
                        detail::relabelled<Fragment, Layout>,
                        detail::with_layout<Fragment, Layout, detail::usual_schedule<Fragment>>>;

/// The matrix whose row i is `x[i]` of a `Fragment`, and whose column l is lane l. Cooperating waves' rows follow each
/// other.
template <class Fragment>
using apply_register_file_t =
    fragment<matrix_b, detail::wave_size, detail::wave_size, Fragment::num_elements * Fragment::schedule_type::waves,
             typename Fragment::element_type, typename Fragment::layout_type,
             detail::arranged_as<detail::usual_schedule<Fragment>, detail::arrangement::register_file>>;

/// The transposed matrix, which has the same image in memory.
///
/// Between A and B this costs nothing, f64 on CDNA aside. An accumulator's elements move between lanes.
/// Where cooperating waves must trade them, this uses LDS and synchronises the workgroup.
///
/// @param frag  An A, a B or an accumulator.
template <class Fragment>
MFMAFRAG_DEVICE apply_transpose_t<Fragment> apply_transpose(const Fragment& frag) {
  detail::await_products<Fragment>();
  return detail::rearranged<apply_transpose_t<Fragment>, detail::transposed_map<detail::map_of<Fragment>>>(frag.x);
}

/// The same matrix with another memory layout. This costs nothing.
///
/// The result is an `apply_data_layout_t`, or for a cooperative fragment converts to one. That conversion
/// moves elements between lanes; storing the result directly does not.
///
/// @tparam Layout  `row_major` or `col_major`.
/// @param frag     It is left as it is.
template <class Layout, class Fragment>
MFMAFRAG_DEVICE detail::relabelled<Fragment, Layout> apply_data_layout(const Fragment& frag) {
  using result_type = detail::relabelled<Fragment, Layout>;
  if constexpr (detail::map_of<result_type>::value == detail::map_of<Fragment>::value) {
    return detail::with_same_slots<result_type>(frag);
  } else {  // In rocWMMA's order the slots of A and B follow memory.
    return detail::rearranged<result_type, detail::map_of<Fragment>>(frag.x);
  }
}

/// The same matrix as a fragment of another use, layout or element type, such as an accumulator as the
/// next product's A or B. Elements are converted as by `convert_value`.
///
/// Where cooperating waves must trade elements, this uses LDS and synchronises the workgroup.
///
/// @tparam Result  A fragment type with the same rows and columns.
/// @param frag     It is left as it is.
template <class Result, class Fragment>
MFMAFRAG_DEVICE Result apply_fragment(const Fragment& frag) {
  return detail::as_fragment<Result, rounding::nearest_even>(frag);
}

/// The same, with a cheaper rounding from `float` to bf16.
///
/// @tparam How  How far the rounding may stray from `convert_value`'s.
/// @param frag  A fragment of `float`.
template <class Result, rounding How, class Fragment>
MFMAFRAG_DEVICE Result apply_fragment(const Fragment& frag) {
  constexpr bool to_bf16 = format_of<typename Result::element_type> == number_format::bf16 &&
                           format_of<typename Fragment::element_type> == number_format::f32;
  static_assert(to_bf16 || How == rounding::nearest_even,
                "mfmafrag: only the rounding from float to bf16 can be chosen; leave the argument out");
  return detail::as_fragment<Result, to_bf16 ? How : rounding::nearest_even>(frag);
}

/// A fragment's registers seen as a matrix, for instance to park them in LDS without bank conflicts.
/// @param frag  Any fragment that has `x[i]`.
template <class Fragment>
MFMAFRAG_DEVICE apply_register_file_t<Fragment> to_register_file(const Fragment& frag) {
  detail::await_products<Fragment>();
  return detail::with_same_slots<apply_register_file_t<Fragment>>(frag);
}

/// The inverse of `to_register_file`.
/// @tparam Result  The type of the fragment that `to_register_file` took.
/// @param file     An `apply_register_file_t<Result>`.
template <class Result, class RegisterFile>
MFMAFRAG_DEVICE Result from_register_file(const RegisterFile& file) {
  static_assert(detail::arrangement_of<RegisterFile> == detail::arrangement::register_file &&
                    RegisterFile::num_elements == Result::num_elements &&
                    detail::is_same<typename RegisterFile::element_type, typename Result::element_type>,
                "mfmafrag: from_register_file takes an apply_register_file_t of the result's type");
  return detail::with_same_slots<Result>(file);
}

}  // namespace mfmafrag
