// The GEMM kernel for Hopper, and the tiles that it offers.
#pragma once

#include <mfmafrag/engine_product.hpp>
#include "estimate.hpp"
#include "kernel.hpp"

namespace mfmafrag::library_kernels {

template <class Product, bool Grouped, class File>
__global__ void __launch_bounds__(Product::threads, 1)
    hopper_gemm_kernel(MFMAFRAG_IN_PLACE work_plan work, MFMAFRAG_IN_PLACE Product product) {
  product.template run<Grouped>([&](int index) { return work.job<Grouped>(index); });
}

/// Sizes here are as wgmma has them. See estimate.hpp for where the numbers come from.
template <class OfA, class OfB>
class hopper_offers {
 public:
  template <class Visit>
  static void for_each(const gemm_setting& setting, const Visit& visit) {
    const auto [m, n, k, count, is_grouped] = setting.shape;
    if (setting.gpu.isa != instruction_set::sm90 || k == 0 || larger(larger(m, n), k) > longest_side) return;
    for_each_tile<false>(setting, visit);
    if constexpr (engine_traits<OfA, OfB, true>::exists) for_each_tile<true>(setting, visit);
  }

 private:
  static constexpr int longest_side = 1 << 30;  // Sizes are rounded up to whole tiles in an int.
  static constexpr int group_rows = 64, widest_tile = 256;
  static constexpr int stored_cols = 64;  // That the copy engine stores at a time.
  using traits = engine_traits<OfA, OfB>;

  /// A narrow wgmma waits for shared memory, and a step takes a while however narrow it is. A lone warpgroup has nobody
  /// to fill its gaps, least of all while it adds fp8's sums.
  static float matrix_cycles(coordinate tile, int cluster_blocks) {
    const bool is_alone = tile.row == group_rows;
    const int percent = traits::promotes && is_alone && tile.col > widest_tile / 2 ? 164 : 100;
    const int of_step =
        tile.row / group_rows * larger(2 * tile.col * percent / 100, group_rows + tile.col) + (is_alone ? 20 : 0);
    return overlapped(static_cast<float>(of_step), static_cast<float>(174 + 24 * cluster_blocks), 0.2F) / traits::depth;
  }

  /// D's rows are stored best as the copy engine's long lines, or if they are integers by neighbouring warps. Columns
  /// beyond the engine's go a few at a time. A gate needs more columns for the engine, and cannot use it if swapped.
  static float fixed_cycles(bool swapped, coordinate tile, int cluster_blocks, int narrowing) {
    const bool has_integers = traits::depth == 128 && !traits::promotes;
    const int for_each_1000_sums = swapped ? 139 * narrowing : has_integers ? 182 : 85;
    const int beyond = tile.col % (swapped ? stored_cols : stored_cols * narrowing);
    const int storing = 2 * tile.col + tile.row * tile.col * for_each_1000_sums / 1000 +
                        (beyond == 0 ? 0 : 600 + (swapped ? 0 : 27 * beyond));
    return static_cast<float>(1450 + 200 * cluster_blocks + storing);
  }

  /// Only a ring's worth of stages can be on its way, and a stage that two blocks share waits for the slower.
  static float waiting_cycles(const gemm_setting& setting, coordinate tile, coordinate cluster) {
    const int bytes = (smaller(tile.row, setting.shape.m) + smaller(tile.col, setting.shape.n)) * setting.bytes();
    return static_cast<float>(bytes) / 150 * (cluster.col > 1 ? 1.44F : cluster.row > 1 ? 1.2F : 1);
  }

  /// It offers no more than the first tile that covers D, in either direction.
  template <bool Swapped, class Visit>
  static void for_each_tile(const gemm_setting& setting, const Visit& visit) {
    using own = engine_traits<OfA, OfB, Swapped>;
    const auto turned = [](coordinate at) { return Swapped ? coordinate{at.col, at.row} : at; };
    const coordinate size = turned({setting.shape.m, setting.shape.n}), clusters[] = {{1, 1}, {2, 1}, {1, 2}};
    for (int rows = group_rows; rows <= 2 * group_rows && rows - group_rows < size.row; rows += group_rows) {
      for (int cols = narrowest_fragment, covered = 0; cols <= widest_tile && covered < size.col;
           cols += narrowest_fragment) {
        if (!own::has_tile({rows, cols}, setting.run)) continue;
        covered = cols;
        for (const coordinate cluster : clusters) {
          const int blocks = cluster.row * cluster.col;
          if ((cluster.row > 1 && size.row <= rows) || (cluster.col > 1 && size.col <= cols) || blocks > setting.units)
            continue;
          const coordinate tile = turned({rows, cols}), in_d = turned(cluster);
          visit(tile_offer{gemm_path::hopper, tile, in_d, Swapped, 1, matrix_cycles({rows, cols}, blocks),
                           fixed_cycles(Swapped, {smaller(rows, size.row), cols}, blocks, setting.narrowing),
                           waiting_cycles(setting, tile, in_d)});
        }
      }
    }
  }
};

template <class File, bool Swapped = false, class OfA, class OfB, class Result>
engine_status launch_hopper(const work_plan& work, const gemm_inputs<OfA, OfB>& inputs, const Result& result,
                            const tile_offer& offer, launch_stream stream) {
  if (inputs.gather.index != nullptr) return {{}, "Hopper's loop cannot take a gathered A"};
  using swapped = engine_traits<OfA, OfB, true>;
  if constexpr (!Swapped && swapped::exists && Result::run <= swapped::longest_run) {
    if (offer.swapped) return library_kernels::launch_hopper<File, true>(work, inputs, result, offer, stream);
  }
  using product_type = engine_product<OfA, OfB, Result, Swapped>;
  product_type product(work.m, work.k, work.count, inputs.a, inputs.b, result, offer.tile);
  return product.launch(hopper_gemm_kernel<product_type, Result::is_grouped, File>, work.jobs(), stream, work);
}

}  // namespace mfmafrag::library_kernels
