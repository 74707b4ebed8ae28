// One loop without bounds and with row_bounds, for check_bounded_loops.py.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

#ifndef INPUT
#define INPUT float8_fnuz_t
#endif

/// A wave of 32 has no registers for more.
constexpr int depth = current_target().wave_size == 64 ? 256 : 64;

enum class route { load, gather, copy };

template <route Taken, bool Bounded>
__global__ void __launch_bounds__(256) loop(int m, int n, int k, const INPUT* a, const INPUT* b, float* d) {
  using a_fragment = fragment<matrix_a, 64, 64, depth, INPUT, row_major>;
  using b_fragment = fragment<matrix_b, 64, 64, depth, INPUT, col_major>;
  __shared__ shared_tile<a_fragment, 64, depth> tile;
  if (m <= 0) return;
  fragment<accumulator, 64, 64, depth, float> sums = {};
  for (int col = 0; col < k; col += depth) {
    a_fragment of_a;
    b_fragment of_b;
    const auto load = [&](auto... rows) {
      if constexpr (Taken == route::load) {
        load_matrix_sync(of_a, a + col, k, rows...);
      } else if constexpr (Taken == route::gather) {
        gather_rows(of_a, [&](int i) { return a + (i ^ 1) * k + col; }, rows...);
      } else {
        synchronize_workgroup();
        finish_copies(start_copy<256>(tile, aligned_to<16>(a + col), k, rows...));
        wait_for_copies();
        load_matrix_sync(of_a, tile, 0, 0);
      }
    };
    if constexpr (Bounded) {
      load(row_bounds(m));
      load_matrix_sync(of_b, b + col, k, col_bounds(n));
    } else {
      load();
      load_matrix_sync(of_b, b + col, k);
    }
    mma_sync(sums, of_a, of_b, sums);
  }
  store_matrix_sync(d, sums, 64, mem_row_major);
}

const void* kernels[] = {
    reinterpret_cast<void*>(loop<route::load, false>),   reinterpret_cast<void*>(loop<route::load, true>),
    reinterpret_cast<void*>(loop<route::gather, false>), reinterpret_cast<void*>(loop<route::gather, true>),
    reinterpret_cast<void*>(loop<route::copy, false>),   reinterpret_cast<void*>(loop<route::copy, true>)};
