// The host's view of a quantised product's A or B: whether it is valid, and its codes apart from its scales.
#pragma once

#include "../product/batched_scales.hpp"
#include "../product/quantized_form.hpp"
#include "front.hpp"

namespace mfmafrag::detail {

/// The index of the block in which a view starts, among its scales or its zero points.
template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints>
size_t first_block(const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view) {
  const size_t row = block_of<Rows>(view.top), col = block_of<Cols>(view.left);
  return Scales::layout == mem_row_major ? row * view.scales.ld + col : col * view.scales.ld + row;
}

template <class View>
long long stride_of_scales(const View& view) {
  return view.stride == no_stride ? 0 : view.stride;
}

template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints>
const char* fault_in_operand(const array_checker& checker,
                             const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view,
                             const array_extent& extent, const operand_reasons& reasons) {
  if (const char* reason = checker.fault_in_input(view.codes, extent, reasons.codes)) return reason;
  if (view.top % larger(Rows, 1) != 0 || view.left % larger(Cols, 1) != 0) return reasons.starts_within_a_block;
  if ((Codes::layout == mem_row_major ? view.left : view.top) % encoding<typename Codes::element_type>::granule != 0)
    return reasons.codes.splits_a_unit;
  if (extent.count > 1 && extent.stride != 0 && view.stride == no_stride) return reasons.lacks_scale_stride;

  const auto blocks = [](int length, int side) {
    return length == 0 ? 0 : side == whole_side ? 1 : (length - 1) / side + 1;
  };
  const array_extent grid = {{blocks(extent.size.row, Rows), blocks(extent.size.col, Cols)},
                             extent.count > 1 ? stride_of_scales(view) : 0,
                             extent.count,
                             1};
  const auto fault_in_blocks = [&](const auto* data, const array_reasons& own) {
    using blocks_view = matrix_view<std::remove_pointer_t<decltype(data)>, typename Scales::layout_type>;
    return checker.fault_in_input(blocks_view(data == nullptr ? data : data + first_block(view), view.scales.ld), grid,
                                  own);
  };
  if (const char* reason = fault_in_blocks(view.scales.data, reasons.scales)) return reason;
  return HasZeroPoints ? fault_in_blocks(view.zero_points, reasons.zero_points) : nullptr;
}

/// Takes an operand of `gemm` apart. `IsA` is whether its lines are rows.
template <class View, bool IsA>
struct operand_parts {
  using codes_type = View;
  using scales_type = operand_scales<void, whole_side, whole_side, false>;

  static View codes(View view) { return view; }
  static scales_type scales(View /*view*/, row_indices /*gather*/) { return {}; }
};

template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints, bool IsA>
struct operand_parts<quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>, IsA> {
  using view_type = quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>;
  using codes_type = Codes;
  using scales_type =
      operand_scales<typename Scales::element_type, IsA ? Rows : Cols, IsA ? Cols : Rows, HasZeroPoints>;

  static Codes codes(const view_type& view) { return view.codes; }
  static scales_type scales(const view_type& view, row_indices gather) {
    constexpr bool lines_are_apart = (Scales::layout == mem_row_major) == IsA;
    const size_t first = first_block(view);
    return {{view.scales.data + first, HasZeroPoints ? view.zero_points + first : nullptr,
             lines_are_apart ? view.scales.ld : 1, lines_are_apart ? 1 : view.scales.ld},
            static_cast<size_t>(stride_of_scales(view)),
            gather};
  }
};

template <class ViewA, class ViewB>
struct gemm_operands<ViewA, ViewB, false> {
  using a_parts = operand_parts<ViewA, true>;
  using b_parts = operand_parts<ViewB, false>;
  using a_scales = typename a_parts::scales_type;
  using b_scales = typename b_parts::scales_type;
  using of_a = batched_operand<typename a_parts::codes_type, a_scales, true>;
  using of_b = batched_operand<typename b_parts::codes_type, b_scales, false>;

  /// Scales that hold for all of K go to the output.
  template <class Problem>
  static auto prepare(const Problem& given) {
    const a_scales for_a = a_parts::scales(given.a, given.gather);
    const b_scales for_b = b_parts::scales(given.b, {});
    const auto a = detail::batched_with<of_a>(a_parts::codes(given.a), given.a_stride, for_a);
    const auto b = detail::batched_with<of_b>(b_parts::codes(given.b), given.b_stride, for_b);
    if constexpr (a_scales::afterwards || b_scales::afterwards) {
      const scaling_epilogue<a_scales, b_scales> scaling = {for_a, for_b, given.shape.k};
      return given.with(a, b, mfmafrag::with_epilogue(scaling, given.d));
    } else {
      return given.with(a, b, given.d);
    }
  }
};

}  // namespace mfmafrag::detail
