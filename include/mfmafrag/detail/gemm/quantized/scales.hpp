// The scales of a quantised product's A or B. They are applied to sums, never to codes: a wave has fewer sums than it
// multiplies codes, and nothing is rounded to 16 bits. Scales that hold for all of K wait for the epilogue.
#pragma once

#include "../../../arithmetic.hpp"
#include "../../../quantized.hpp"
#include "../output.hpp"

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
           block_of<Lines>(static_cast<unsigned>(row_to_read(gather, line))) * size_t{line_stride};
  }
  [[nodiscard]] MFMAFRAG_DEVICE size_t index_of_k(unsigned k) const {
    return block_of<Depth>(k) * size_t{depth_stride};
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
    return detail::apply_epilogue(epilogue, scaled, {row, col}, part, batch);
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
      return chosen_row(from.gather, line) < 0 ? 0 : scale;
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
