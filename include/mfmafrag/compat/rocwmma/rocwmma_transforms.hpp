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

}  // namespace detail

template <class Fragment>
using apply_transpose_t = detail::adopted<mfmafrag::apply_transpose_t<Fragment>>;
template <class Fragment, class Layout>
using apply_data_layout_t = detail::adopted<mfmafrag::apply_data_layout_t<Fragment, Layout>>;
template <class Fragment>
using apply_register_file_t = detail::adopted<mfmafrag::apply_register_file_t<Fragment>>;

using mfmafrag::apply_fragment;
using mfmafrag::from_register_file;

// An unqualified call finds mfmafrag's functions too. Spelling the parameter out makes these the better
// match.

template <class Use, uint32_t M, uint32_t N, uint32_t K, class... Rest>
MFMAFRAG_DEVICE auto apply_transpose(const fragment<Use, M, N, K, Rest...>& frag) {
  return detail::adopt(mfmafrag::apply_transpose(frag));
}

template <class Layout, class Use, uint32_t M, uint32_t N, uint32_t K, class... Rest>
MFMAFRAG_DEVICE auto apply_data_layout(const fragment<Use, M, N, K, Rest...>& frag) {
  return detail::adopt(mfmafrag::apply_data_layout<Layout>(frag));
}

template <class Use, uint32_t M, uint32_t N, uint32_t K, class... Rest>
MFMAFRAG_DEVICE auto to_register_file(const fragment<Use, M, N, K, Rest...>& frag) {
  return detail::adopt(mfmafrag::to_register_file(frag));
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
  return rocwmma::apply_data_layout<Layout>(frag);
}

}  // namespace rocwmma
