// rocWMMA 2.2's interface on mfmafrag. Put this folder's parent on the include path; see docs/migration.md.
#pragma once

#include "internal/config.hpp"

#include "../../mfmafrag.hpp"
#include "internal/mapping_util.hpp"
#include "rocwmma-version.hpp"

namespace rocwmma {

using mfmafrag::accumulator;
using mfmafrag::layout_t;
using mfmafrag::matrix_a;
using mfmafrag::matrix_b;
using mfmafrag::mem_col_major;
using mfmafrag::mem_row_major;
namespace fragment_scheduler = mfmafrag::fragment_scheduler;

using mfmafrag::fill_fragment;
using mfmafrag::load_matrix_sync;
using mfmafrag::mma_sync;
using mfmafrag::store_matrix_sync;
using mfmafrag::synchronize_workgroup;

/// mfmafrag's fragment with rocWMMA's extra members. All of mfmafrag's functions take it.
template <class Use, uint32_t M, uint32_t N, uint32_t K, class T, class Layout = void,
          class Schedule = fragment_scheduler::default_schedule>
struct fragment : mfmafrag::fragment<Use, M, N, K, T, Layout, Schedule> {
  fragment() = default;
  template <class OtherSchedule>
  MFMAFRAG_DEVICE fragment(const mfmafrag::fragment<Use, M, N, K, T, Layout, OtherSchedule>& other)
      : mfmafrag::fragment<Use, M, N, K, T, Layout, Schedule>(other) {}

  static MFMAFRAG_CONSTEXPR uint32_t height() { return fragment::rows; }
  static MFMAFRAG_CONSTEXPR uint32_t width() { return fragment::cols; }
  static MFMAFRAG_CONSTEXPR uint32_t blockDim() { return __is_same(Use, matrix_a) ? height() : width(); }
  static MFMAFRAG_CONSTEXPR uint32_t kDim() { return __is_same(Use, matrix_a) ? width() : height(); }
  static MFMAFRAG_CONSTEXPR uint32_t size() { return fragment::num_elements; }
};

template <class Fragment>
struct fragment_traits {
  using MatrixT = typename Fragment::use_type;
  using DataT = typename Fragment::element_type;
  using DataLayoutT = typename Fragment::layout_type;
  using Scheduler = typename Fragment::schedule_type;

  static constexpr uint32_t FragM = Fragment::m;
  static constexpr uint32_t FragN = Fragment::n;
  static constexpr uint32_t FragK = Fragment::k;
  static constexpr uint32_t Size = Fragment::num_elements;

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
    MappingUtil<Fragment::rows, Fragment::cols, GetDataType_t<Fragment>, typename Fragment::layout_type>;

}  // namespace rocwmma
