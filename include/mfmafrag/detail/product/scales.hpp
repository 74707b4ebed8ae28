// The scales and zero points of a product's A or B, as further planes of its source and its tile.
#pragma once

#include "../../quantized.hpp"
#include "../../source.hpp"

namespace mfmafrag::detail {

/// A block is `Lines` rows of A, or columns of B, by `Depth` of K. If the scales are not `InLoop`, there are none or
/// the caller applies them.
template <class Scale, int Lines, int Depth, bool HasZeroPoints, bool InLoop>
struct block_scales {
  using scale_type = Scale;
  static constexpr int lines = Lines, depth = Depth;
  static constexpr bool in_loop = InLoop, has_zero_points = HasZeroPoints;
  /// The longest stretch of K over which no scale changes.
  static constexpr int period = Depth == whole_side ? plenty : Depth;
  static_assert(Depth == whole_side || (Depth >= 32 && Depth <= 256),
                "mfmafrag: a product takes blocks of scales that are 32 to 256 long in K, or whole_side");

  /// Whether so many lines share a block, if the first is a multiple of their number.
  static MFMAFRAG_CONSTEXPR bool spans(int count) { return Lines == whole_side || Lines % count == 0; }

  const Scale* scales;
  const unsigned char* zero_points;
  unsigned line_stride, depth_stride;

  [[nodiscard]] MFMAFRAG_DEVICE size_t index_of_line(unsigned line) const {
    return block_of<Lines>(line) * size_t{line_stride};
  }
  [[nodiscard]] MFMAFRAG_DEVICE size_t index_of_k(unsigned k) const {
    return block_of<Depth>(k) * size_t{depth_stride};
  }
};

using no_block_scales = block_scales<void, whole_side, whole_side, false, false>;

/// A view of codes, which starts at `line` and `k` of its scales' matrix.
template <class Codes, class Scales, bool IsA>
struct codes_and_scales {
  Codes codes;
  Scales scales;
  unsigned line, k;

  [[nodiscard]] MFMAFRAG_DEVICE codes_and_scales from(int row, int col) const {
    return {codes.from(row, col), scales, line + (IsA ? row : col), k + (IsA ? col : row)};
  }
};

/// A stage of such an operand: its codes, and a scale and a zero point for each line, `Periods` times along K.
template <class CodeTile, class Scales, int Side, int Periods>
struct scaled_tile {
  using code_tile = CodeTile;
  static constexpr int side = Side, periods = Periods;
  CodeTile codes;
  alignas(16) float scales[Scales::in_loop ? Periods * Side : 4];
  alignas(16) unsigned zero_points[Scales::has_zero_points ? Periods * Side : 4];
};

/// Lines and K beyond the matrix get the scales of its edge.
template <int Threads, class Tile, class Scales, class CodeFeed>
class scaled_feed {
  static constexpr int count = Tile::periods * Tile::side, period = CodeFeed::depth / Tile::periods;
  using scale = conditional<Scales::in_loop, typename Scales::scale_type, float>;
  using scale_copy = value_copy<Threads, count, scale, float>;

 public:
  static constexpr int depth = CodeFeed::depth;
  static constexpr bool has_tail = true;

  /// `line_of(i)` is the line of the scales' matrix that the tile's line i is.
  template <class LineOf>
  MFMAFRAG_DEVICE scaled_feed(const CodeFeed& codes, const Scales& scales, unsigned first_k, int lines, LineOf line_of)
      : codes_(codes), scales_(scales), first_k_(first_k) {
    require(
        lines > 0 && first_k % smaller(period, Scales::period) == 0,
        "mfmafrag: a source with scales needs a row or column, and must start along K where a block or a stage does");
    MFMAFRAG_UNROLL
    for (int i = 0; i < scale_copy::each; ++i)
      of_line_[i] = scales.index_of_line(line_of(smaller(scale_copy::place(i) % Tile::side, lines - 1)));
  }

  static MFMAFRAG_CONSTEXPR int registers_within() { return plenty; }

  [[nodiscard]] MFMAFRAG_DEVICE int reach(int k) const { return codes_.reach(k); }

  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int end) const {
    const auto of_scales = start_scales(tile, smaller(k, end - depth), plenty);
    keep_loads_ahead();
    return mfmafrag::join_copies(of_scales, codes_.start(tile.codes, k, end));
  }

  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int end) const {
    const auto of_scales = start_scales(tile, k, end - 1 - k);
    codes_.copy_within(tile.codes, k, end);
    of_scales.finish();
  }

 private:
  /// The stage's last element is `last` beyond `k`, if it has no more.
  MFMAFRAG_DEVICE auto start_scales(Tile& tile, int k, int last) const {
    const auto start = [&](auto copy, const auto* data) {
      copy.start([&](int i) {
        const int within = Tile::periods == 1 ? 0 : scale_copy::place(i) % count / Tile::side * period;
        return data + of_line_[i] + scales_.index_of_k(first_k_ + k + smaller(within, last));
      });
      return copy;
    };
    using zero_copy = value_copy<Threads, count, unsigned char, unsigned>;
    if constexpr (!Scales::has_zero_points) {
      return start(scale_copy{tile.scales}, scales_.scales);
    } else if constexpr (!Scales::in_loop) {
      return start(zero_copy{tile.zero_points}, scales_.zero_points);
    } else {
      return mfmafrag::join_copies(start(scale_copy{tile.scales}, scales_.scales),
                                   start(zero_copy{tile.zero_points}, scales_.zero_points));
    }
  }

  CodeFeed codes_;
  Scales scales_;
  unsigned first_k_;
  size_t of_line_[scale_copy::each];
};

struct in_order {
  MFMAFRAG_DEVICE int operator()(int line) const { return line; }
};

template <class CodeSource, class Scales, bool IsA, class Pick = in_order>
struct scaled_source {
  CodeSource codes;
  Scales scales;
  unsigned line, k;
  Pick pick = {};

  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto gathered(const int* indices, int lines) const {
    return gathered(pick_by_index{indices, lines});
  }

  template <class NewPick>
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto gathered(NewPick picked) const {
    static_assert(IsA || Scales::lines <= 1, "mfmafrag: gathered columns need a scale each, or one for all");
    return scaled_source<decltype(codes.gathered(picked)), Scales, IsA, NewPick>{codes.gathered(picked), scales, line,
                                                                                 k, picked};
  }

  template <int Threads, class Tile>
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto feed(int /*part*/) const {
    // A wave takes one scale for a fragment of B that lies within a block.
    require(IsA || Scales::lines <= 1 || line % smaller(larger(Scales::lines, 1), even_part(Tile::side)) == 0,
            "mfmafrag: columns that share scales must start where a block or a tile does");
    const auto of_codes = codes.template feed<Threads, typename Tile::code_tile>(0);
    return scaled_feed<Threads, Tile, Scales, remove_const<decltype(of_codes)>>(
        of_codes, scales, k, codes.count, [&](int i) { return line + static_cast<int>(pick(i)); });
  }
};

template <class Codes, class Scales, bool IsA>
MFMAFRAG_DEVICE scaled_source<view_source<Codes, IsA>, Scales, IsA> lines_of(
    const codes_and_scales<Codes, Scales, IsA>& operand, int count) {
  return {{operand.codes, count}, operand.scales, operand.line, operand.k};
}

template <class Codes, class Scales>
MFMAFRAG_DEVICE auto rows_of(const codes_and_scales<Codes, Scales, true>& operand, int count) {
  return detail::lines_of(operand, count);
}
template <class Codes, class Scales>
MFMAFRAG_DEVICE auto columns_of(const codes_and_scales<Codes, Scales, false>& operand, int count) {
  return detail::lines_of(operand, count);
}

/// Takes any operand of a product apart.
template <class View, bool IsA>
struct planes_of_operand {
  using codes = View;
  using scales = no_block_scales;
};
template <class Codes, class Scales, bool IsA>
struct planes_of_operand<codes_and_scales<Codes, Scales, IsA>, IsA> {
  using codes = Codes;
  using scales = Scales;
};
template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints, bool IsA>
struct planes_of_operand<quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>, IsA> {
  using codes = Codes;
  using scales = block_scales<typename Scales::element_type, IsA ? Rows : Cols, IsA ? Cols : Rows, HasZeroPoints, true>;

  static MFMAFRAG_HOST_DEVICE codes_and_scales<Codes, scales, IsA> of(
      const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view) {
    constexpr bool lines_are_apart = (Scales::layout == mem_row_major) == IsA;
    return {view.codes,
            {view.scales.data, view.zero_points, lines_are_apart ? view.scales.ld : 1,
             lines_are_apart ? 1 : view.scales.ld},
            static_cast<unsigned>(IsA ? view.top : view.left),
            static_cast<unsigned>(IsA ? view.left : view.top)};
  }
};

}  // namespace mfmafrag::detail
