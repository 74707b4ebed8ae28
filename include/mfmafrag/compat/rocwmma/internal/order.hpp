// Which matrix element each slot holds in rocWMMA 2.2.1, as layouts.
//
// Take A, or B transposed. Each lane holds one rectangle of it. Sixteen neighbouring lanes divide the rows among them,
// and the groups of sixteen divide K. Cooperating waves have divided K before that. The slots run through the
// rectangle in the order of memory. So nothing is held twice, not even on gfx11. Of a 32x32 A in a wave of 64:
//
//     row-major    element: {cols(8, 1), rows(2, 1)}    lane: {rows(16, 2), cols(4, 8)}
//     col-major    element: {rows(2, 1), cols(8, 1)}    lane: the same
//
// An accumulator is what the instructions make of such operands, which is `arrangement::whole_runs`.
//
// rocWMMA has only the fragments whose padded sides are powers of two. The others take the library's layouts.
#pragma once

#include "../../../detail/plan/fragment_layout.hpp"

namespace rocwmma::detail {

namespace core = mfmafrag::detail;

struct fragment_kind {
  core::operand_role role;
  int m, n, k;
  int bytes;  // Of one element.
  bool column_major;
  int waves;

  [[nodiscard]] MFMAFRAG_CONSTEXPR core::coordinate size() const {
    return {role == core::operand_role::b ? k : m, role == core::operand_role::a ? k : n};
  }
};

/// A product is left as it is if A, B and the sum all fill whole registers. Otherwise M and N become whole tiles, and K
/// grows until the smaller input does.
MFMAFRAG_CONSTEXPR fragment_kind padded(fragment_kind kind, int lanes) {
  const int in_word = core::divide_up(4, kind.bytes), in_register = in_word * lanes;
  const auto fills = [in_register](int height, int width) { return height * width % in_register == 0; };
  if (fills(kind.m, kind.k) && fills(kind.k, kind.n) && fills(kind.m, kind.n)) return kind;
  kind.m = core::round_up(kind.m, 16);
  kind.n = core::round_up(kind.n, 16);
  kind.k = core::round_up(kind.k, core::larger(in_word, in_register / core::smaller(kind.m, kind.n)));
  return kind;
}

/// How the lanes divide a matrix of `lines` by `depth`: A, or B or an accumulator transposed.
struct rectangles {
  int lanes_down, groups;
  int height, width;  // Of a lane's rectangle. The width is 0 if there is too little to go round.

  MFMAFRAG_CONSTEXPR rectangles(int lines, int depth, int lanes, int waves)
      : lanes_down(lines >= 16 ? 16 : core::smaller(lines, 2)),
        groups(lanes / lanes_down),
        height(lines / lanes_down),
        width(depth / (groups * waves)) {}
};

MFMAFRAG_CONSTEXPR rectangles rectangles_of(const fragment_kind& kind, int lanes) {
  const core::coordinate size = padded(kind, lanes).size();
  const bool is_a = kind.role == core::operand_role::a;
  return {is_a ? size.row : size.col, is_a ? size.col : size.row, lanes, kind.waves};
}

/// Whether rocWMMA has such a fragment.
MFMAFRAG_CONSTEXPR bool is_in_rocwmma(const fragment_kind& kind, int lanes) {
  const core::coordinate size = padded(kind, lanes).size();
  const rectangles each = rectangles_of(kind, lanes);
  if (size.row != core::even_part(size.row) || size.col != core::even_part(size.col)) return false;
  if (kind.role == core::operand_role::accumulator && core::smaller(size.row, size.col) < 16) return false;
  return each.height * each.width * kind.bytes >= 4;
}

/// gfx11, and the f64 MFMA, deal a tile's rows out to the groups of lanes one at a time. So the lowest bits of the slot
/// become the group's, and the group's become the highest of a tile's slots.
MFMAFRAG_CONSTEXPR core::layout dealt_singly(const core::layout& map, const rectangles& each) {
  const int in_tile = 16 / each.groups;
  if (map.element.size() < in_tile) return map;
  core::layout dealt = {{}, {core::rows(16, each.height)}, map.wave};
  for (int bit = 1; bit < in_tile; bit *= 2)
    (bit < each.groups ? dealt.lane : dealt.element).append(map.element.bit(bit));
  dealt.element.append(core::cols(each.groups, each.width));
  for (int bit = in_tile; bit < map.element.size(); bit *= 2) dealt.element.append(map.element.bit(bit));
  return dealt;
}

MFMAFRAG_CONSTEXPR core::layout rocwmma_layout(mfmafrag::target gpu, const fragment_kind& kind) {
  using core::arrangement;
  using core::cols;
  using core::rows;
  const bool is_sum = kind.role == core::operand_role::accumulator, is_a = kind.role == core::operand_role::a;
  if (!is_in_rocwmma(kind, gpu.wave_size) || (is_sum && kind.waves == 1)) {
    const arrangement shared = kind.column_major ? arrangement::by_cols : arrangement::by_rows;
    return core::fragment_layout(gpu, {kind.role, kind.size().row, kind.size().col, kind.bytes,
                                       kind.waves == 1 ? arrangement::whole_runs : shared, kind.waves});
  }
  const rectangles each = rectangles_of(kind, gpu.wave_size);
  const core::digit down = rows(each.height, 1), along = cols(each.width, 1);
  core::layout map = {is_a != kind.column_major ? core::digits{along, down} : core::digits{down, along},
                      {rows(each.lanes_down, each.height), cols(each.groups, each.width)},
                      {cols(kind.waves, each.groups * each.width)}};
  if (is_sum) {  // A share of an accumulator keeps the order of the tiles, whatever its memory layout.
    const int tiles = core::smaller(padded(kind, gpu.wave_size).m / 16, each.width);
    map.element = {cols(each.width / tiles, tiles), down, cols(tiles, 1)};
    const core::layout tile = core::native_tile(gpu, arrangement::whole_runs, kind.bytes == 8).d;
    if (tile.run(core::axis::row) == 1) map = dealt_singly(map, each);
  }
  return is_a ? map : map.transposed();
}

}  // namespace rocwmma::detail
