// What the tests of shared tiles have in common.
#pragma once

#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

namespace tile_tests {

using namespace mfmafrag;

inline constexpr int threads = 128;

template <class Fragment, class Tile>
__device__ void write_out(const Tile& tile, typename Tile::element_type* out) {
  const int across = Tile::cols / Fragment::cols, waves = threads / current_target().wave_size;
  for (int i = threadIdx.y; i < static_cast<int>(Tile::rows / Fragment::rows * across); i += waves) {
    Fragment frag;
    load_matrix_sync(frag, tile, i / across, i % across);
    store_matrix_sync(out + i / across * Fragment::rows * Tile::cols + i % across * Fragment::cols, frag, Tile::cols,
                      mem_row_major);
  }
}

/// The top left `rows` x `cols` of `values`, in a matrix of another size that is zero elsewhere.
inline support::matrix resized(const support::matrix& values, int rows, int cols) {
  support::matrix result(rows, cols);
  for (int i = 0; i < rows && i < values.rows(); ++i) {
    for (int j = 0; j < cols && j < values.columns(); ++j) result(i, j) = values(i, j);
  }
  return result;
}

inline dim3 block() {
  const int wave_size = support::device_or_skip().wave_size;
  return dim3(wave_size, threads / wave_size);
}

template <class T, class Layout, int Extent, int K, class Schedule = fragment_scheduler::default_schedule>
using a_fragment = fragment<matrix_a, Extent, Extent, K, T, Layout, Schedule>;
template <class T, class Layout, int Extent, int K, class Schedule = fragment_scheduler::default_schedule>
using b_fragment = fragment<matrix_b, Extent, Extent, K, T, Layout, Schedule>;

}  // namespace tile_tests
