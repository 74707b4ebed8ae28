// The scales of a quantised product's A or B. They are applied to sums, never to codes: a wave has fewer sums than it
// multiplies codes, and nothing is rounded to 16 bits. Scales that hold for all of K wait for the epilogue.
#pragma once

#include "../../../arithmetic.hpp"
#include "../../../quantized.hpp"
#include "../output.hpp"
#include "../problem.hpp"

namespace mfmafrag::detail {

/// A block is `Lines` rows of A, or columns of B, by `Depth` of K. Without scales, `Scale` is void.
template <class Scale, int Lines, int Depth, bool HasZeroPoints>
struct operand_scales {
  using scale_type = Scale;
  static constexpr int lines = Lines, depth = Depth;
  static constexpr bool in_loop = Depth != whole_side, afterwards = !in_loop && !is_same<Scale, void>,
                        has_zero_points = HasZeroPoints;
  static_assert(!in_loop || (Depth >= 32 && Depth <= 256),
                "mfmafrag: gemm takes blocks of scales that are 32 to 256 long in K, or whole_side");

  /// Whether so many lines share a block, if the first is a multiple of their number.
  static MFMAFRAG_CONSTEXPR bool spans(int count) { return Lines == whole_side || Lines % count == 0; }

  const Scale* scales;
  const unsigned char* zero_points;
  unsigned line_stride, depth_stride;
  size_t batch_stride;
  row_indices gather;

  [[nodiscard]] MFMAFRAG_DEVICE size_t index_of_line(int batch, int line) const {
    return batch * batch_stride +
           block_of<Lines>(static_cast<unsigned>(chosen_row(gather, line))) * size_t{line_stride};
  }
  [[nodiscard]] MFMAFRAG_DEVICE size_t index_of_k(unsigned k) const {
    return block_of<Depth>(k) * size_t{depth_stride};
  }
};

/// Takes an operand of `gemm` apart. `IsA` is whether its lines are rows.
template <class View, bool IsA>
struct operand_parts {
  using codes_type = View;
  using scales_type = operand_scales<void, whole_side, whole_side, false>;

  View codes;
  scales_type scales = {};
  bool is_valid = true;

  operand_parts(View view, coordinate /*size*/, size_t /*count*/, row_indices /*gather*/,
                const written_memory& /*written*/)
      : codes(view) {}
};

template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints, bool IsA>
struct operand_parts<quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>, IsA> {
  using codes_type = Codes;
  using scale_type = typename Scales::element_type;
  using scales_type = operand_scales<scale_type, IsA ? Rows : Cols, IsA ? Cols : Rows, HasZeroPoints>;

  Codes codes;
  scales_type scales;
  bool is_valid;

  /// There are `count` different matrices of `size`.
  operand_parts(const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view, coordinate size, size_t count,
                row_indices gather, const written_memory& written)
      : codes(view.codes) {
    constexpr bool by_rows = Scales::layout == mem_row_major;
    const auto blocks = [](int length, int side) {
      return length <= 0 ? 0 : side == whole_side ? 1 : (length - 1) / side + 1;
    };
    const coordinate grid = {blocks(size.row, Rows), blocks(size.col, Cols)};
    const unsigned down = by_rows ? view.scales.ld : 1, across = by_rows ? 1 : view.scales.ld;
    const size_t first = block_of<Rows>(view.top) * down + block_of<Cols>(view.left) * across;
    const size_t stride = count > 1 && view.stride > 0 ? view.stride : 0;
    scales = {view.scales.data + first,
              HasZeroPoints ? view.zero_points + first : nullptr,
              IsA ? down : across,
              IsA ? across : down,
              stride,
              gather};

    const auto admits = [&](const auto* data) {
      using element = remove_const<std::remove_pointer_t<decltype(data)>>;
      const matrix_view<const element, typename Scales::layout_type> all(data, view.scales.ld);
      return written.admits(all, planes_of<element>(), grid, stride, count, 1);
    };
    const bool starts_a_block = view.top % larger(Rows, 1) == 0 && view.left % larger(Cols, 1) == 0;
    const bool starts_a_byte =
        (Codes::layout == mem_row_major ? view.left : view.top) % encoding<typename Codes::element_type>::granule == 0;
    is_valid = starts_a_block && starts_a_byte && (count <= 1 || view.stride >= 0) && admits(scales.scales) &&
               (!HasZeroPoints || admits(scales.zero_points));
  }
};

/// Applies the scales that hold for all of K, and passes `float` sums on to the user's epilogue.
template <class ScalesA, class ScalesB, class Epilogue>
struct scaling_epilogue {
  ScalesA of_a;
  ScalesB of_b;
  int k;
  Epilogue epilogue;

  template <class Sums>
  MFMAFRAG_DEVICE auto operator()(Sums& sums, int row, int col, bounds part, int batch) const {
    auto scaled = map_elements(to_float(), sums);
    if constexpr (ScalesA::afterwards) scaled *= vector_of<per_row<Sums, float>>(of_a, batch, row, part.rows);
    if constexpr (ScalesB::afterwards) scaled *= vector_of<per_col<Sums, float>>(of_b, batch, col, part.cols);
    if constexpr (!is_same<Epilogue, no_epilogue>) {  // A scale may be infinite.
      detail::fill_outside<map_of<Sums>>(scaled, 0, oriented<Sums, row_major>::limit(part), 0);
    }
    if constexpr (is_same<decltype(detail::call_epilogue(epilogue, scaled, {row, col}, part, 0, 0)), void>) {
      detail::call_epilogue(epilogue, scaled, {row, col}, part, batch, 0);
      return scaled;
    } else {
      return detail::call_epilogue(epilogue, scaled, {row, col}, part, batch, 0);
    }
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
      return k == 0
                 ? 0
                 : detail::exact_value(from.scales[from.index_of_line(batch, first + smaller(row + col, count - 1))]);
    };
    return map_with_coordinates(scale_at, Vector{});
  }
};

/// A stage's scales and zero points in LDS: one of each for every line of the tile, `Periods` times along K.
template <class Scales, int Side, int Periods>
struct scale_stage {
  alignas(16) float scales[Scales::in_loop ? Periods * Side : 4];
  alignas(16) unsigned zero_points[Scales::has_zero_points ? Periods * Side : 4];
};

/// Brings them there, through registers. Lines and K beyond the matrix get those of its edge.
template <class Scales, int Threads, int Side, int Periods, int Period>
class scale_source {
  static constexpr int count = Periods * Side, each = divide_up(count, Threads);
  using scale = conditional<Scales::in_loop, typename Scales::scale_type, float>;
  using bits = conditional<sizeof(scale) == 2, unsigned short, unsigned>;
  using stage_type = scale_stage<Scales, Side, Periods>;

 public:
  struct copy {
    unsigned scales[each], zero_points[each];  // Packed closer, they would be waited for as soon as they are asked for.

    MFMAFRAG_DEVICE void finish(stage_type& to) const {
      MFMAFRAG_UNROLL
      for (int i = 0; i < each; ++i) {
        const unsigned at = threadIdx.x + i * Threads;
        if (count % Threads != 0 && at >= count) continue;
        if constexpr (Scales::in_loop)
          to.scales[at] = detail::exact_value(detail::bit_cast<scale>(static_cast<bits>(scales[i])));
        if constexpr (Scales::has_zero_points) to.zero_points[at] = zero_points[i];
      }
    }
  };

  /// The tile has `lines` from `first` on.
  MFMAFRAG_DEVICE scale_source(const Scales& from, const work_piece& piece, int first, int lines)
      : from_(from), k_begin_(piece.k_begin), k_last_(piece.k_count - 1) {
    MFMAFRAG_UNROLL
    for (int i = 0; (Scales::in_loop || Scales::has_zero_points) && i < each; ++i) {
      const auto line = static_cast<int>((threadIdx.x + i * Threads % Side) % Side);
      of_line_[i] = from.index_of_line(piece.batch, first + smaller(line, lines - 1));
    }
  }

  /// `k` counts from the start of the piece of work.
  MFMAFRAG_DEVICE copy start(unsigned k) const {
    copy started = {};
    MFMAFRAG_UNROLL
    for (int i = 0; i < each; ++i) {
      const unsigned wanted = k + (Periods == 1 ? 0 : (threadIdx.x + i * Threads) / Side * Period);
      [[maybe_unused]] const size_t at =
          of_line_[i] + from_.index_of_k(k_begin_ + (wanted < k_last_ ? wanted : k_last_));
      if constexpr (Scales::in_loop)
        started.scales[i] = detail::load_bytes<sizeof(bits), sizeof(bits)>(from_.scales + at)[0];
      if constexpr (Scales::has_zero_points) started.zero_points[i] = from_.zero_points[at];
    }
    return started;
  }

 private:
  const Scales& from_;
  unsigned k_begin_, k_last_;
  size_t of_line_[each] = {};
};

}  // namespace mfmafrag::detail
