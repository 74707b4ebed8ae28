// D = A B as a kernel of your own, on the stream. The one source takes turns on CDNA, and uses wgmma and the copy
// engine on Hopper.
#pragma once

#include <mfmafrag/deferred_output.hpp>
#include <mfmafrag/launch.hpp>
#include <mfmafrag/tile_grid.hpp>
#include <mfmafrag/wave.hpp>
#include <mfmafrag/wave_tile.hpp>

namespace stream_gemm {

using namespace mfmafrag;

using matrix_of_a = mapped_matrix<bfloat16_t, row_major>;
using matrix_of_b = mapped_matrix<bfloat16_t, col_major>;
using view_of_d = matrix_view<bfloat16_t, row_major>;
using tile_sums = wave_tile<matrix_of_a, matrix_of_b>;

static __global__ void __launch_bounds__(tile_sums::threads)
    multiply(tile_grid tiles, MFMAFRAG_IN_PLACE matrix_of_a a, MFMAFRAG_IN_PLACE matrix_of_b b, view_of_d d) {
  this_wave::begin_kernel();
  const auto sources_of = [&](int tile) {
    const output_place place = tiles.place(tile);
    return stream_job(a.cols, rows_of(a.from(place.row, 0)), columns_of(b.from(0, place.col)));
  };
  deferred_output<tile_sums, view_of_d> output(d);
  kernel_storage<tile_sums::stream>().run_jobs(tiles.count(), sources_of, [&](int tile, auto run) {
    tile_sums sums;
    run([&](auto step, const auto& a_tile, const auto& b_tile) { return sums.read(step, a_tile, b_tile); },
        [&](auto step, const auto& operands) {
          sums.multiply(step, operands);
          output.advance();
        });
    output.store(sums, tiles.place(tile));
  });
}

// The rows of A and the columns of B must start on multiples of 16 bytes. It returns null, or else what went wrong.
inline const char* launch(int m, int n, int k, matrix_view<const bfloat16_t, row_major> a,
                          matrix_view<const bfloat16_t, col_major> b, view_of_d d) {
  const matrix_of_a mapped_a = map_matrix(a, m, k);
  const matrix_of_b mapped_b = map_matrix(b, k, n);
  if (mapped_a.reason != nullptr) return mapped_a.reason;
  if (mapped_b.reason != nullptr) return mapped_b.reason;

  const target gpu = device_target();
  const tile_grid tiles(m, n, tile_sums::sizes_on(gpu), gpu);
  const launch_shape shape = {blocks_for_jobs(tiles.count()), tile_sums::threads_on(gpu),
                              tile_sums::stream_bytes_on(gpu)};
  return launch_kernel(multiply, shape, nullptr, tiles, mapped_a, mapped_b, d) == 0 ? nullptr : "the launch failed";
}

}  // namespace stream_gemm
