// The stream, which a compiler at run time must take too.
#include <mfmafrag/deferred_output.hpp>
#include <mfmafrag/launch.hpp>
#include <mfmafrag/output.hpp>
#include <mfmafrag/tile_grid.hpp>
#include <mfmafrag/wave.hpp>
#include <mfmafrag/wave_tile.hpp>

using namespace mfmafrag;

using rows = mapped_matrix<float16_t, row_major>;
using results = matrix_view<float16_t, row_major>;
using tile_sums = wave_tile<rows, rows, fixed_tiles<64, 64, 64, 16, 64>>;

extern "C" __global__ void __launch_bounds__(tile_sums::threads)
    multiply(tile_grid tiles, MFMAFRAG_IN_PLACE rows a, MFMAFRAG_IN_PLACE rows b, results d) {
  this_wave::begin_kernel();
  const auto describe = [&](int tile) {
    const output_place place = tiles.place(tile);
    return stream_job(a.cols, rows_of(a.from(place.row, 0)), columns_of(b.from(0, place.col)));
  };
  deferred_output<tile_sums, results> output(d);
  kernel_storage<tile_sums::stream>().run_jobs(tiles.count(), describe, [&](int tile, auto run) {
    tile_sums sums;
    run([&](auto step, const auto& a_tile, const auto& b_tile) {
      sums.multiply(step, sums.read(step, a_tile, b_tile));
      output.advance();
    });
    output.store(sums, tiles.place(tile));
  });
}
