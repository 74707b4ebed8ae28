// The layout of a fragment, from the target and the fragment's own template arguments alone: an accumulator
// does not know the input type, and A does not know B. docs/architecture.md gives the reasons at length.
#pragma once

#include "../isa/instruction.hpp"

namespace mfmafrag::detail {

enum class operand_role { a, b, accumulator };

enum class arrangement {
  tiles,          // The target's usual choice.
  plain_tiles,    // Never interleaved, which is what transposing loads deliver.
  tiles_32x32,    // For the 32x32 MFMAs.
  swapped_tiles,  // Those of the transposed product, in which B and A trade places.
  long_runs,      // NVIDIA's swapped tiles, in which a lane's run along K is long enough for narrow codes to load wide.
  paired_tiles,   // NVIDIA's tiles, interleaved in twos along N. Then ldmatrix delivers a B of bytes in either layout.
  short_runs,     // Plain tiles, in which a lane's runs along K are an accumulator's runs of rows, so that they chain.
  swapped_short,  // Those of the transposed product.
  by_rows,        // Shared between waves, for row-major memory.
  by_cols,        // Shared between waves, for column-major memory.
  register_file,  // Row i is x[i], column l is lane l.
  whole_runs,     // AMD's tiles, however many, all interleaved, and one run along K. f64 is as the MFMA has it.
};

MFMAFRAG_CONSTEXPR bool is_swapped(arrangement arranged) {
  return arranged == arrangement::swapped_tiles || arranged == arrangement::long_runs ||
         arranged == arrangement::swapped_short;
}

/// The arrangement in which a result is the next product's A, or else its B, and in which loads can transpose.
MFMAFRAG_CONSTEXPR arrangement chain_from_tiles(instruction_set isa, bool as_a) {
  const cross_lane_load loads = family_of(isa).lds_loads;
  if (loads == cross_lane_load::read_tr || loads == cross_lane_load::load_tr)
    return as_a ? arrangement::swapped_short : arrangement::short_runs;
  return as_a == is_nvidia(isa) ? arrangement::tiles : arrangement::swapped_tiles;
}

struct fragment_shape {
  operand_role role;
  int height;
  int width;
  int bytes;  // Of one element.
  arrangement arranged = arrangement::tiles;
  int waves = 1;
};

/// The rows of one instruction's result.
MFMAFRAG_CONSTEXPR int tile_height(target gpu, arrangement arranged) {
  return is_mfma(gpu.isa) && arranged == arrangement::tiles_32x32 ? 32 : 16;
}

/// All of a target's instructions of one size spread rows and columns over the lanes as its f16 one does.
/// A target without any borrows the layouts of one that has its wave size.
MFMAFRAG_CONSTEXPR operand_layouts native_tile(target gpu, arrangement arranged, bool sums_f64 = false) {
  instruction_info model;
  model.first = gpu.has_matrix_cores() ? gpu.isa
                : gpu.wave_size == 64  ? instruction_set::cdna1
                                       : instruction_set::rdna4;
  model.wave_size = gpu.wave_size;
  model.m = tile_height(gpu, arranged);
  model.n = is_nvidia(gpu.isa) ? 8 : model.m;
  model.k = 16;
  model.a = model.b = number_format::f16;
  model.d = sums_f64 && is_mfma(model.first) ? number_format::f64 : number_format::f32;
  return layouts_of(model);
}

/// Up to four tiles are interleaved: tile t takes the rows equal to t modulo their number. Of a 64-row A, the lane
/// that gives each instruction its row 5 holds rows 20 to 23, and not 5, 21, 37 and 53. Those are adjacent, so
/// column-major A and row-major B load wide. Tensile's wide local reads rest on the same idea.
inline constexpr int most_interleaved = 4;

MFMAFRAG_CONSTEXPR int interleaving_limit(target gpu, arrangement arranged) {
  if (is_nvidia(gpu.isa) || arranged == arrangement::plain_tiles || arranged == arrangement::short_runs) return 1;
  return arranged == arrangement::whole_runs ? plenty : most_interleaved;
}

/// Whether an accumulator's slots take the tiles row by row, as rocWMMA's do, or column by column.
MFMAFRAG_CONSTEXPR bool tiles_go_across(instruction_set isa) { return !is_nvidia(isa); }

/// How the tiles along M or N are numbered.
struct tiling {
  int size;
  int interleaved;
  int panels;

  MFMAFRAG_CONSTEXPR tiling(int extent, int tile, int most)
      : size(tile),
        interleaved(smaller(even_part(divide_up(extent, tile)), most)),
        panels(divide_up(extent, tile) / interleaved) {}

  MFMAFRAG_CONSTEXPR void append_to(digits& list, axis along) const {
    list.append({interleaved, along, 1});
    list.append({panels, along, size * interleaved});
  }
};

MFMAFRAG_CONSTEXPR digits stretched(const digits& list, int row_factor, int col_factor) {
  digits result;
  for (const digit& each : list) {
    result.append({each.extent, each.along, each.stride * (each.along == axis::row ? row_factor : col_factor)});
  }
  return result;
}

/// One instruction's result after another.
MFMAFRAG_CONSTEXPR layout accumulator_layout(target gpu, const fragment_shape& shape) {
  const layout tile = native_tile(gpu, shape.arranged, shape.arranged == arrangement::whole_runs && shape.bytes == 8).d;
  const tiling down(shape.height, tile.extent(axis::row), interleaving_limit(gpu, shape.arranged));
  const tiling across(shape.width, tile.extent(axis::col), interleaving_limit(gpu, shape.arranged));
  layout map = {stretched(tile.element, down.interleaved, across.interleaved),
                stretched(tile.lane, down.interleaved, across.interleaved)};
  if (!tiles_go_across(gpu.isa)) down.append_to(map.element, axis::row);
  across.append_to(map.element, axis::col);
  if (tiles_go_across(gpu.isa)) down.append_to(map.element, axis::row);
  return map;
}

/// A, or B transposed: for each tile, all that the lane holds along K.
///
/// A sum does not care in which order it meets K, so long as A and B agree. Two 16x16x16 MFMAs would give a lane
/// k = 0 to 3 and 16 to 19. It takes 0 to 7 instead, which is one load, and feeds half to each; Triton calls this
/// kPack. The runs are those that an accumulator's rows would give the lane, so an accumulator is a B as it stands.
MFMAFRAG_CONSTEXPR layout amd_input_layout(target gpu, const fragment_shape& shape, int extent, int k) {
  const operand_layouts tile = native_tile(gpu, shape.arranged);
  const bool whole_runs = shape.arranged == arrangement::whole_runs;
  const tiling down(extent, tile.d.extent(axis::row), interleaving_limit(gpu, shape.arranged));
  const int groups = tile.a.lane.size(axis::col);
  const int share = round_up(divide_up(k, groups), larger(4 / shape.bytes, 1));
  const bool chains = shape.arranged == arrangement::short_runs && shape.bytes == 2;
  const int longest = whole_runs ? plenty : 16 * (chains ? 1 : most_interleaved) / groups;
  const int run = smaller(even_part(share), longest);

  layout map = {{cols(run, 1), cols(share / run, run * groups)}, {rows(down.size, down.interleaved)}};
  down.append_to(map.element, axis::row);
  if (shape.role == operand_role::a && shape.bytes == 8 && is_mfma(gpu.isa) && down.size == 16 && !whole_runs) {
    // The f64 MFMA deals its result's rows out one at a time, not in fours. Feeding it A's rows in the
    // inverse order makes x[i] the same element as in every other accumulator.
    map.lane = {rows(4, 4 * down.interleaved), rows(4, down.interleaved)};
  }
  const digits row_groups = tile.d.lane.only(axis::row);
  for (const digit& group : row_groups) {
    const int rank = group.stride / tile.d.run(axis::row);
    map.lane.append(groups == 1 ? copies(group.extent) : cols(group.extent, run * rank));
  }
  return map;
}

/// NVIDIA keeps the instruction's own order, which is what ldmatrix delivers.
MFMAFRAG_CONSTEXPR layout nvidia_input_layout(const fragment_shape& shape, int extent, int k) {
  const int height = shape.role == operand_role::a ? 16 : 8;
  layout map = four_lanes_a_row(height, round_up(k, larger(16 / shape.bytes, 4)), 8 * shape.bytes);
  map.element.append(rows(divide_up(extent, height), height));
  return map;
}

/// Lanes trade places along K with the slots above them, until each has `longest` adjacent elements or all its share.
MFMAFRAG_CONSTEXPR layout with_long_runs(const layout& map, axis depth, int bytes, int longest) {
  const int share = map.element.size(depth), word = 4 / bytes, run = smaller(even_part(share), longest);
  layout result = {{digit{word, depth, 1}}, {digit{4, depth, run}, digit{8, other(depth), 1}}};
  int index = 0;
  for (const digit& each : map.element) {
    if (index++ == 0) continue;
    if (each.along != depth) {
      result.element.append(each);
    } else {
      result.element.append({run / word, depth, word});
      result.element.append({share / run, depth, 4 * run});
    }
  }
  return result;
}

/// Of two neighbouring tiles, one takes the even columns and the other the odd ones.
MFMAFRAG_CONSTEXPR digits in_pairs(const digits& list) {
  digits result;
  for (digit each : list) {
    for (; each.along == axis::col && each.stride < 16 && each.extent > 1; each.stride *= 2, each.extent /= 2) {
      result.append(cols(2, each.stride == 8 ? 1 : 2 * each.stride));
    }
    result.append(each);
  }
  return result;
}

/// A lane of such an accumulator has four adjacent columns, so the inputs have runs of four along K.
MFMAFRAG_CONSTEXPR layout paired(layout map, const fragment_shape& shape) {
  const bool is_a = shape.role == operand_role::a;
  if (shape.role != operand_role::accumulator && shape.bytes == 2)
    map = with_long_runs(map, is_a ? axis::col : axis::row, shape.bytes, 4);
  if (is_a || map.extent(axis::col) % 16 != 0) return map;
  return {in_pairs(map.element), in_pairs(map.lane)};
}

/// Waves split the longer side, whatever the memory order, so that a change of order stays within a wave.
/// Adjacent lanes then take adjacent runs of up to 16 bytes.
MFMAFRAG_CONSTEXPR layout cooperative_layout(int lanes, const fragment_shape& shape) {
  if (shape.role == operand_role::b) {
    const bool by_rows = shape.arranged == arrangement::by_rows;
    return cooperative_layout(lanes, {operand_role::a, shape.width, shape.height, shape.bytes,
                                      by_rows ? arrangement::by_cols : arrangement::by_rows, shape.waves})
        .transposed();
  }
  int height = shape.height, width = shape.width;
  while (even_part(height) * even_part(width) < lanes * shape.waves) {  // Pads where that wastes least.
    if (even_part(height) * width <= even_part(width) * height) {
      height += even_part(height);
    } else {
      width += even_part(width);
    }
  }
  coordinate part = {even_part(height), even_part(width)};
  for (int split = 1; split < shape.waves; split *= 2) (part.row >= part.col ? part.row : part.col) /= 2;

  const axis along = shape.arranged == arrangement::by_rows ? axis::col : axis::row;
  const int share = part.row * part.col / lanes;
  const int run = smaller(smaller(16 / shape.bytes, part.on(along)), share);
  const int lanes_along = smaller(part.on(along) / run, lanes), lanes_across = lanes / lanes_along;
  // An input that is strided along K is usually stored K-contiguous next, so a lane takes adjacent lines.
  const bool transposes = shape.role == operand_role::a && along == axis::row;
  const int depth = transposes ? smaller(part.col / lanes_across, 16 / shape.bytes) : 1;

  layout map = {{digit{run, along, 1}},
                {digit{lanes_along, along, run}, digit{lanes_across, other(along), depth}},
                {rows(even_part(height) / part.row, part.row), cols(even_part(width) / part.col, part.col)}};
  cover(map, along, coordinate{height, width}.on(along));
  cover(map, other(along), coordinate{height, width}.on(other(along)));
  return map;
}

MFMAFRAG_CONSTEXPR layout fragment_layout(target gpu, const fragment_shape& shape) {
  if (shape.arranged == arrangement::register_file) {
    const int slots = shape.height / shape.waves;
    return {{rows(slots, 1)}, {cols(gpu.wave_size, 1)}, {rows(shape.waves, slots)}};
  }
  if (shape.arranged == arrangement::by_rows || shape.arranged == arrangement::by_cols) {
    return cooperative_layout(gpu.wave_size, shape);
  }
  if (is_swapped(shape.arranged)) {
    const operand_role role = shape.role == operand_role::a   ? operand_role::b
                              : shape.role == operand_role::b ? operand_role::a
                                                              : shape.role;
    const arrangement usual =
        shape.arranged == arrangement::swapped_short ? arrangement::short_runs : arrangement::tiles;
    const layout map = fragment_layout(gpu, {role, shape.width, shape.height, shape.bytes, usual});
    if (shape.arranged != arrangement::long_runs || role == operand_role::accumulator) return map.transposed();
    return with_long_runs(map, role == operand_role::a ? axis::col : axis::row, shape.bytes, 32 / shape.bytes)
        .transposed();
  }

  if (shape.arranged == arrangement::paired_tiles)
    return paired(fragment_layout(gpu, {shape.role, shape.height, shape.width, shape.bytes}), shape);

  if (shape.role == operand_role::accumulator) return accumulator_layout(gpu, shape);
  const bool is_a = shape.role == operand_role::a;
  const int extent = is_a ? shape.height : shape.width, k = is_a ? shape.width : shape.height;
  const layout map =
      is_nvidia(gpu.isa) ? nvidia_input_layout(shape, extent, k) : amd_input_layout(gpu, shape, extent, k);
  return is_a ? map : map.transposed();
}

template <operand_role Role, int Height, int Width, int Bytes, arrangement Arranged = arrangement::tiles, int Waves = 1>
struct fragment_map {
  static constexpr layout value =
      fragment_layout({"", current_isa, wave_size}, {Role, Height, Width, Bytes, Arranged, Waves});
};

}  // namespace mfmafrag::detail
