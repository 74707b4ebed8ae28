// rocWMMA's transforms: mfmafrag's, returning rocwmma::fragment.
#pragma once

#include "rocwmma.hpp"

namespace rocwmma {
namespace detail {

template <class Fragment>
using adopted =
    fragment<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k, typename Fragment::element_type,
             typename Fragment::layout_type, typename Fragment::schedule_type>;

template <class Fragment>
MFMAFRAG_DEVICE adopted<Fragment> adopt(const Fragment& frag) {
  return frag;
}

/// A register file is an ordinary B, a wave wide, that has the fragment's slots. Where no B has as many, it is
/// mfmafrag's.
template <class Fragment, class Usual = mfmafrag::detail::usual_schedule<Fragment>>
struct register_file {
  static constexpr uint32_t lanes = Constants::AMDGCN_WAVE_SIZE;
  using as_b = fragment<matrix_b, lanes, lanes, Fragment::num_elements * Usual::waves, typename Fragment::element_type,
                        typename Fragment::layout_type, Usual>;
  using type = conditional_t<as_b::num_elements == Fragment::num_elements && has_order<as_b>, as_b,
                             adopted<mfmafrag::apply_register_file_t<Fragment>>>;
};

}  // namespace detail

template <class Fragment>
using apply_transpose_t = detail::adopted<mfmafrag::apply_transpose_t<Fragment>>;
template <class Fragment, class Layout>
using apply_data_layout_t = detail::adopted<mfmafrag::apply_data_layout_t<Fragment, Layout>>;
template <class Fragment>
using apply_register_file_t = typename detail::register_file<Fragment>::type;

using mfmafrag::apply_fragment;

// An unqualified call finds mfmafrag's functions too. Spelling the parameter out makes these the better
// match.

template <class Use, uint32_t SizeM, uint32_t SizeN, uint32_t SizeK, class... Rest>
MFMAFRAG_DEVICE auto apply_transpose(const fragment<Use, SizeM, SizeN, SizeK, Rest...>& frag) {
  return detail::adopt(mfmafrag::apply_transpose(frag));
}

template <class Layout, class Use, uint32_t SizeM, uint32_t SizeN, uint32_t SizeK, class... Rest>
MFMAFRAG_DEVICE auto apply_data_layout(const fragment<Use, SizeM, SizeN, SizeK, Rest...>& frag) {
  return detail::adopt(mfmafrag::apply_data_layout<Layout>(frag));
}

template <class Use, uint32_t SizeM, uint32_t SizeN, uint32_t SizeK, class... Rest>
MFMAFRAG_DEVICE auto to_register_file(const fragment<Use, SizeM, SizeN, SizeK, Rest...>& frag) {
  return mfmafrag::detail::with_same_slots<apply_register_file_t<fragment<Use, SizeM, SizeN, SizeK, Rest...>>>(frag);
}

template <class Result, class Use, uint32_t SizeM, uint32_t SizeN, uint32_t SizeK, class T, class... Rest>
MFMAFRAG_DEVICE Result from_register_file(const fragment<Use, SizeM, SizeN, SizeK, T, Rest...>& file) {
  using expected = apply_register_file_t<Result>;
  static_assert(
      is_same_v<Use, matrix_b> && SizeN == expected::n && SizeK == expected::k && is_same_v<T, GetDataType_t<Result>>,
      "rocwmma: from_register_file takes an apply_register_file_t of the result's type");
  return mfmafrag::detail::with_same_slots<Result>(file);
}

// rocWMMA 1's names. They also serve the shares that rocwmma_coop.hpp loads, whatever their count of waves.

template <class Fragment>
using ApplyTranspose_t = apply_transpose_t<Fragment>;
template <class Fragment, class Layout>
using ApplyDataLayout_t = apply_data_layout_t<Fragment, Layout>;
template <class Fragment>
using ApplyRegisterFile_t = apply_register_file_t<Fragment>;

template <class Fragment>
MFMAFRAG_DEVICE ApplyTranspose_t<Fragment> applyTranspose(const Fragment& frag) {
  static_assert(!__is_same(typename Fragment::use_type, accumulator),
                "rocwmma: applyTranspose takes a matrix_a or a matrix_b; apply_transpose takes a whole accumulator");
  return rocwmma::apply_transpose(frag);
}

template <class Layout, uint32_t Waves = 1, class Fragment>
MFMAFRAG_DEVICE ApplyDataLayout_t<Fragment, Layout> applyDataLayout(const Fragment& frag) {
  if constexpr (Fragment::schedule_type::cooperative) {
    return rocwmma::apply_data_layout<Layout>(frag);
  } else {
    return detail::reslotted<ApplyDataLayout_t<Fragment, Layout>>(frag);
  }
}

}  // namespace rocwmma
