/// @file
/// A fragment's even and odd columns, or rows, as two fragments: the gates and the values of interleaved weights.
///
/// No element leaves its lane if each lane holds both of a pair. So it is for the columns of an accumulator of the
/// default scheduler whose width is a multiple of 32. Elsewhere neighbouring lanes trade half of their elements.
#pragma once

#include "detail/operand/await.hpp"
#include "detail/operand/derived_fragment.hpp"

namespace mfmafrag {

/// What `alternate_cols` and `alternate_rows` return.
///
/// `Half` has the order that its elements were found in, and so a scheduler of its own. It serves wherever a fragment
/// does, and converts to the fragment of the usual scheduler, as late and as narrow as possible if that is to be cheap.
template <class Half>
struct alternating {
  Half even;  ///< Columns, or rows, 0, 2, 4 and so on.
  Half odd;   ///< Columns, or rows, 1, 3, 5 and so on.
};

namespace detail {

template <axis Along, class Fragment>
MFMAFRAG_DEVICE auto alternate(const Fragment& frag) {
  constexpr unsigned down = Along == axis::row ? 2 : 1, across = Along == axis::col ? 2 : 1;
  static_assert(Fragment::rows % down == 0 && Fragment::cols % across == 0,
                "mfmafrag: alternate_cols needs an even number of columns, and alternate_rows of rows");
  static_assert(!Fragment::schedule_type::cooperative,
                "mfmafrag: alternate columns or rows need a fragment that one wave holds, not a cooperative one");
  using own = map_of<Fragment>;
  using pairs = along_cols<Along, whole_runs_map<along_cols<Along, own>, 2>>;
  using half = resized<Fragment, divide_up(Fragment::rows, down), divide_up(Fragment::cols, across),
                       laid_out<native_schedule<Fragment>, coarse_map<pairs, down, across>>>;

  constexpr bool only_renames = own::value.lane == pairs::value.lane && bytes_of<Fragment> >= 4;
  if constexpr (!only_renames) detail::await_products<Fragment>();
  typename Fragment::element_type paired[slots_of<pairs>];
  detail::from_words(paired, detail::relayout<own, pairs, bytes_of<Fragment>>(detail::to_words(frag.x)));
  alternating<half> halves;
  MFMAFRAG_UNROLL
  for (int i = 0; i < half::num_elements; ++i) {
    halves.even.x[i] = paired[2 * i];
    halves.odd.x[i] = paired[2 * i + 1];
  }
  return halves;
}

}  // namespace detail

/// The even and the odd columns, as an `alternating` of two fragments of half the width.
///
/// @param frag  A fragment of an even width, which one wave holds.
template <class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto alternate_cols(const Fragment& frag) {
  return detail::alternate<detail::axis::col>(frag);
}

/// The even and the odd rows, as an `alternating` of two fragments of half the height.
///
/// @param frag  A fragment of an even height, which one wave holds.
template <class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto alternate_rows(const Fragment& frag) {
  return detail::alternate<detail::axis::row>(frag);
}

}  // namespace mfmafrag
