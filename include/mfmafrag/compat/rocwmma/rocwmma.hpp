// rocWMMA 2.2's interface on mfmafrag. Put this folder's parent on the include path; see docs/migration.md.
#pragma once

#include "internal/config.hpp"

#include "../../mfmafrag.hpp"
#include "internal/mapping_util.hpp"
#include "internal/ordered_fragment.hpp"
#include "internal/vector_util.hpp"
#include "rocwmma-version.hpp"

namespace rocwmma {

using mfmafrag::accumulator;
using mfmafrag::layout_t;
using mfmafrag::matrix_a;
using mfmafrag::matrix_b;
using mfmafrag::mem_col_major;
using mfmafrag::mem_row_major;

/// mfmafrag's schedulers. Those that rocWMMA has bring its order of x.
namespace fragment_scheduler {
using mfmafrag::fragment_scheduler::block_32x32;
using mfmafrag::fragment_scheduler::chained_as_a;
using mfmafrag::fragment_scheduler::chained_as_a_from_bytes;
using mfmafrag::fragment_scheduler::chained_as_a_from_tiles;
using mfmafrag::fragment_scheduler::chained_as_b;
using mfmafrag::fragment_scheduler::chained_as_b_from_tiles;
using mfmafrag::fragment_scheduler::plain_tiles;

using default_schedule = detail::ordered<mfmafrag::fragment_scheduler::default_schedule>;
template <uint32_t BlockX, uint32_t BlockY>
using coop_row_major_2d = detail::ordered<mfmafrag::fragment_scheduler::coop_row_major_2d<BlockX, BlockY>>;
template <uint32_t BlockX, uint32_t BlockY>
using coop_col_major_2d = detail::ordered<mfmafrag::fragment_scheduler::coop_col_major_2d<BlockX, BlockY>>;
template <uint32_t BlockX, uint32_t BlockY>
using coop_row_slice_2d = detail::ordered<mfmafrag::fragment_scheduler::coop_row_slice_2d<BlockX, BlockY>>;
template <uint32_t BlockX, uint32_t BlockY>
using coop_col_slice_2d = detail::ordered<mfmafrag::fragment_scheduler::coop_col_slice_2d<BlockX, BlockY>>;
template <uint32_t BlockX, uint32_t BlockY, uint32_t Wave = 0>
using single = detail::ordered<mfmafrag::fragment_scheduler::single<BlockX, BlockY, Wave>>;
}  // namespace fragment_scheduler

using mfmafrag::fill_fragment;
using mfmafrag::load_matrix_sync;
using mfmafrag::mma_sync;
using mfmafrag::store_matrix_sync;
using mfmafrag::synchronize_workgroup;

/// An mfmafrag::fragment with rocWMMA's order of x, and its members. All of mfmafrag's functions take it.
template <class Use, uint32_t SizeM, uint32_t SizeN, uint32_t SizeK, class T, class Layout = void,
          class Schedule = fragment_scheduler::default_schedule>
struct fragment : mfmafrag::fragment<Use, SizeM, SizeN, SizeK, T, Layout, Schedule> {
  fragment() = default;
  template <class OtherSchedule>
  MFMAFRAG_DEVICE fragment(const mfmafrag::fragment<Use, SizeM, SizeN, SizeK, T, Layout, OtherSchedule>& other)
      : mfmafrag::fragment<Use, SizeM, SizeN, SizeK, T, Layout, Schedule>(other) {}

  /// These two count a partial fragment's padding.
  static MFMAFRAG_CONSTEXPR uint32_t height() { return detail::padded_size<fragment>().row; }
  static MFMAFRAG_CONSTEXPR uint32_t width() { return detail::padded_size<fragment>().col; }
  static MFMAFRAG_CONSTEXPR uint32_t blockDim() { return __is_same(Use, matrix_a) ? height() : width(); }
  static MFMAFRAG_CONSTEXPR uint32_t kDim() { return __is_same(Use, matrix_a) ? width() : height(); }
  static MFMAFRAG_CONSTEXPR uint32_t size() { return fragment::num_elements; }
};

template <class Fragment>
struct fragment_traits : detail::storage_traits<typename Fragment::element_type, Fragment::num_elements> {
  using MatrixT = typename Fragment::use_type;
  using DataT = typename Fragment::element_type;
  using DataLayoutT = typename Fragment::layout_type;
  using Scheduler = typename Fragment::schedule_type;

  static constexpr uint32_t FragM = Fragment::m;
  static constexpr uint32_t FragN = Fragment::n;
  static constexpr uint32_t FragK = Fragment::k;

  static constexpr bool is_matrix_a = __is_same(MatrixT, matrix_a);
  static constexpr bool is_matrix_b = __is_same(MatrixT, matrix_b);
  static constexpr bool is_accumulator = __is_same(MatrixT, accumulator);
  static constexpr bool is_input = !is_accumulator;
  static constexpr bool is_row_major = __is_same(DataLayoutT, row_major);
  static constexpr bool is_col_major = __is_same(DataLayoutT, col_major);
};

namespace detail {

template <class Fragment>
struct io_shape {
  static constexpr uint32_t BlockHeight = Fragment::height();
  static constexpr uint32_t BlockWidth = Fragment::width();
  static constexpr uint32_t BlockDim = Fragment::blockDim();
  static constexpr uint32_t KDim = Fragment::kDim();
};

}  // namespace detail

template <class Fragment>
using GetDataType_t = typename Fragment::element_type;
template <class Fragment>
using GetDataLayout_t = detail::data_space<typename Fragment::layout_type>;
template <class Fragment>
using GetIOShape_t = detail::io_shape<Fragment>;
template <class Fragment>
using GetMappingUtil_t =
    MappingUtil<Fragment::height(), Fragment::width(), GetDataType_t<Fragment>, typename Fragment::layout_type>;

}  // namespace rocwmma
