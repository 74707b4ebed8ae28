// The scales of all batches of a quantised product: those that go with its codes, and those that wait for the epilogue.
#pragma once

#include "../../arithmetic.hpp"
#include "../../job_output.hpp"
#include "../../vector.hpp"
#include "scales.hpp"

namespace mfmafrag::detail {

/// Those of all batches or groups of a product, whose A may be gathered.
template <class Scale, int Lines, int Depth, bool HasZeroPoints>
struct operand_scales : block_scales<Scale, Lines, Depth, HasZeroPoints, Depth != whole_side> {
  using of_one = block_scales<Scale, Lines, Depth, HasZeroPoints, Depth != whole_side>;
  static constexpr bool afterwards = Depth == whole_side && !is_same<Scale, void>;

  size_t batch_stride;
  row_indices gather;

  [[nodiscard]] MFMAFRAG_DEVICE size_t index_of_line(int batch, int line) const {
    return batch * batch_stride + of_one::index_of_line(static_cast<unsigned>(gather.chosen(line, 0)));
  }

  [[nodiscard]] MFMAFRAG_DEVICE of_one in_batch(int batch) const {
    of_one moved = *this;
    if constexpr (of_one::in_loop) moved.scales += batch * batch_stride;
    if constexpr (HasZeroPoints) moved.zero_points += batch * batch_stride;
    return moved;
  }
};

/// An operand of all batches, as `batched_view` is, whose scales or zero points the main loop needs.
template <class View, class Scales, bool IsA>
struct batched_with_scales {
  using operand = codes_and_scales<View, typename Scales::of_one, IsA>;
  batched_view<View> codes;
  Scales scales;

  [[nodiscard]] MFMAFRAG_DEVICE operand in_batch(int batch) const {
    return {codes.in_batch(batch), scales.in_batch(batch), 0, 0};
  }
};

template <class View, class Scales, bool IsA>
using batched_operand =
    conditional<Scales::in_loop || Scales::has_zero_points, batched_with_scales<View, Scales, IsA>, batched_view<View>>;

template <class Operand, class View, class Scales>
Operand batched_with(View codes, long long stride, [[maybe_unused]] const Scales& scales) {
  if constexpr (is_same<Operand, batched_view<View>>) {
    return {codes, stride};
  } else {
    return {{codes, stride}, scales};
  }
}

/// Applies the scales that hold for all of K, which makes the sums `float`.
template <class ScalesA, class ScalesB>
struct scaling_epilogue {
  ScalesA of_a;
  ScalesB of_b;
  int k;

  template <class Sums>
  MFMAFRAG_DEVICE auto operator()(Sums& sums, int row, int col, bounds part, int batch) const {
    auto scaled = map_elements(to_float(), sums);
    if constexpr (ScalesA::afterwards) scaled *= vector_of<per_row<Sums, float>>(of_a, batch, row, part.rows);
    if constexpr (ScalesB::afterwards) scaled *= vector_of<per_col<Sums, float>>(of_b, batch, col, part.cols);
    return scaled;
  }

 private:
  struct to_float {
    template <class Sum>
    MFMAFRAG_DEVICE float operator()(Sum sum) const {
      return static_cast<float>(sum);
    }
  };

  template <class Vector, class Scales>
  MFMAFRAG_DEVICE Vector vector_of(const Scales& from, int batch, int first, int count) const {
    const auto scale_at = [&](float /*nothing*/, int row, int col) {
      const int line = first + smaller(row + col, count - 1);
      if (k == 0) return 0.0F;
      const float scale = detail::exact_value(from.scales[from.index_of_line(batch, line)]);
      return from.gather.chosen(line) < 0 ? 0 : scale;
    };
    return map_with_coordinates(scale_at, Vector{});
  }
};

}  // namespace mfmafrag::detail
