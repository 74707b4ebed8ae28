// The host's side of the producer's schedule: which operands it takes, their descriptions, and its launch.
#pragma once

#include "../../isa/nvidia/hopper/describe.hpp"
#include "consumer.hpp"

namespace mfmafrag::detail::hopper {

/// An operand's codes, and any scales that change along K, as a `batched_with_scales` has.
template <class Of>
struct engine_operand {
  using codes = typename decltype(Of::codes)::operand;
  using scales = decltype(Of::scales);
  static batched_view<codes> codes_of(const Of& operand) { return operand.codes; }
  static scales scales_of(const Of& operand) { return operand.scales; }
};
template <class View>
struct engine_operand<batched_view<View>> {
  using codes = View;
  using scales = unscaled;
  static batched_view<View> codes_of(const batched_view<View>& operand) { return operand; }
  static scales scales_of(const batched_view<View>& /*operand*/) { return {}; }
};

constexpr bool is_byte_float(number_format format) {
  return format == number_format::fp8 || format == number_format::bf8;
}

template <class OfA, class OfB>
struct engine_operands {
  using a = engine_operand<OfA>;
  using b = engine_operand<OfB>;
  template <bool Swapped>
  using facts = operand_facts<typename a::codes, typename b::codes, Swapped>;
  static constexpr number_format of_a = facts<false>::a, of_b = facts<false>::b;
  static constexpr bool have_scales = !is_same<typename a::scales, unscaled> || !is_same<typename b::scales, unscaled>;
  using scales_type = conditional<have_scales, both_scales<typename a::scales, typename b::scales>, no_scales>;

  /// wgmma transposes only 16-bit operands.
  static constexpr bool are_taken =
      !is_encoded<typename a::codes::element_type> && !is_encoded<typename b::codes::element_type> &&
      (bits_of(of_a) == 16 || (facts<false>::a_along_k && facts<false>::b_along_k)) &&
      (is_byte_float(of_a)
           ? is_byte_float(of_b) && takes_scales<typename a::scales, typename b::scales>
           : of_a == of_b && !have_scales && (bits_of(of_a) == 16 || (bits_of(of_a) == 8 && is_integer(of_a))));

  template <class Of>
  static auto codes(const Of& operand) {
    return engine_operand<Of>::codes_of(operand);
  }
  static scales_type scales([[maybe_unused]] const OfA& first, [[maybe_unused]] const OfB& second) {
    if constexpr (have_scales) return {a::scales_of(first), b::scales_of(second)};
    if constexpr (!have_scales) return {};
  }
};

/// `lines` is how many the tile needs along M or N, of a matrix that has `side`, and `sharers` the blocks that need
/// them.
template <bool LinesAlongK, class View>
bool describe_feed(operand_feed& feed, tensor_map& map, batched_view<View> all, int count, int side, int k, int lines,
                   int sharers) {
  constexpr int bytes = sizeof(*all.first.data), depth = swizzled_line_bytes / bytes;
  lines = smaller(lines, round_up(side, LinesAlongK ? period_lines * sharers : square_side));
  feed.boxes = LinesAlongK ? 1 : lines / square_side;
  feed.slice_lines = (LinesAlongK ? lines : depth) / sharers;
  feed.bytes = lines * swizzled_line_bytes;
  feed.batch_step = all.stride == 0 ? 0 : 1;
  const coordinate size = {LinesAlongK ? side : k, LinesAlongK ? k : side, all.stride == 0 ? 1 : count};
  return describe(map, all.first.data, bytes, all.first.ld, all.stride, size, {feed.slice_lines, depth});
}

/// Fills in all of the plan but its stages and jobs, or returns why it cannot. `size` is m, k and the batches.
template <class Facts, class ViewA, class ViewB, class Result>
const char* describe_product(engine_plan& plan, tensor_maps& maps, coordinate size, batched_view<ViewA> a,
                             batched_view<ViewB> b, const Result& result, coordinate tile) {
  const int m = size.row, n = result.n, k = size.col, count = size.block;
  if (smaller(smaller(m, n), smaller(k, count)) < 1 || larger(larger(m, n), k) > plenty)
    return "Hopper's loop needs m, n and k from 1 to 2^30, and a batch";
  const coordinate cluster = {result.patch.row == 2 * tile.row ? 2 : 1, result.patch.col == 2 * tile.col ? 2 : 1};
  if (cluster.row * cluster.col > 2 || !(result.patch == coordinate{cluster.row * tile.row, cluster.col * tile.col}))
    return "a patch of Hopper's loop is one tile or two";
  plan.m = m, plan.k = k;
  plan.tile = turned<Facts::swapped>(tile), plan.cluster = turned<Facts::swapped>(cluster);
  plan.cluster_size = cluster.row * cluster.col;
  plan.consumer_warps = plan.tile.row / piece_rows;

  operand_feed &of_a = Facts::swapped ? plan.b : plan.a, &of_b = Facts::swapped ? plan.a : plan.b;
  tensor_map &map_of_a = maps.of[Facts::swapped ? tensor_maps::b : tensor_maps::a],
             &map_of_b = maps.of[Facts::swapped ? tensor_maps::a : tensor_maps::b];
  if (!describe_feed<ViewA::layout == mem_row_major>(of_a, map_of_a, a, count, m, k, tile.row, cluster.col) ||
      !describe_feed<ViewB::layout == mem_col_major>(of_b, map_of_b, b, count, n, k, tile.col, cluster.row))
    return "Hopper's loop needs the rows (or columns) of A and B aligned to 16 bytes";

  using route = engine_route<Result, Facts::swapped>;
  if constexpr (route::exists) {
    using d_layout = typename route::layout_type;
    const auto d = route::last::of(result.to).view;
    plan.has_d_map = result.scatter.index == nullptr &&
                     describe(maps.of[tensor_maps::d], d.data, stored_bytes, d.ld, result.stride,
                              in_lines<d_layout>({m, n / route::last::narrowing, Result::is_grouped ? 1 : count}),
                              in_lines<d_layout>(turned<Facts::swapped>({piece_rows, piece_cols})));
  }
  return nullptr;
}

inline int dynamic_room(const cudaFuncAttributes& compiled) {
  return family_of(instruction_set::sm90).lds.bytes - static_cast<int>(compiled.sharedSizeBytes);
}

/// Gives the plan as many stages as there is room for. In the end they must hold all of a tile's pieces.
inline bool fit_stages(engine_plan& plan, const cudaFuncAttributes& compiled) {
  constexpr int most_stages = 32;
  const int buffer_bytes = plan.consumer_warps * piece_buffers * piece_bytes;
  const int room = dynamic_room(compiled) - swizzle_period_bytes - buffer_bytes;
  plan.stage_bytes = plan.a.bytes + plan.b.bytes;
  plan.stages = smaller(room / (plan.stage_bytes + 2 * barrier::bytes), most_stages);
  plan.buffers_offset = plan.stages * plan.stage_bytes;
  plan.barriers_offset = plan.buffers_offset + buffer_bytes;
  return plan.stages >= 2 && plan.buffers_offset >= plan.consumer_warps * widest_tile / piece_cols * piece_bytes;
}

/// Jobs are numbered in an `int`, with room for a last step past the end.
inline constexpr int most_jobs = 0x7fff0000;

/// A cluster lies along x, and the clusters along y.
template <class... Parameters, class... Arguments>
cudaError_t launch_clusters(void (*kernel)(Parameters...), const engine_plan& plan, const cudaFuncAttributes& compiled,
                            cudaStream_t stream, const Arguments&... arguments) {
  const size_t shared_bytes = swizzle_period_bytes + plan.barriers_offset + plan.stages * 2 * barrier::bytes;
  cudaLaunchAttribute attributes[2] = {overlap_attribute(compiled), {}};
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {static_cast<unsigned>(plan.cluster_size), 1, 1};
  const dim3 grid(plan.cluster_size, smaller(compute_units() / plan.cluster_size, plan.jobs));
  const dim3 block((plan.consumer_warps + warpgroup_warps) * 32);
  // Clusters start more slowly, though they be of one block.
  const cudaLaunchConfig_t launch = {grid, block, shared_bytes, stream, attributes, plan.cluster_size > 1 ? 2U : 1U};
  // The room is the same in all threads of the host.
  const cudaError_t error =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_room(compiled));
  return error != cudaSuccess ? error : cudaLaunchKernelEx(&launch, kernel, arguments...);
}

}  // namespace mfmafrag::detail::hopper
