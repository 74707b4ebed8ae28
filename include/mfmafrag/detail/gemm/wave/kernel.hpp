// The wave-level GEMM kernel, which every target has: a block computes one tile with `workgroup_product`.
#pragma once

#include "../../../workgroup.hpp"
#include "../block_order.hpp"

namespace mfmafrag::detail {

template <class Tiles, class A>
inline constexpr int gemm_threads =
    Tiles::sizes(launched_as(current_target()), format_of<typename A::element_type>).waves() * wave_size;

template <class Tiles, class A, class B, class Output>
__global__ void __launch_bounds__((gemm_threads<Tiles, A>)) gemm_kernel(A a, B b, int k, Output output) {
  if constexpr (device_pass) {
    using product_type = workgroup_product<A, B, Tiles>;
    constexpr tile_sizes sizes = product_type::sizes;
    constexpr block_order order = current_family.tuning.order;
    const coordinate tiles = tiles_covering(output.m, output.n, {sizes.m, sizes.n});
    // A user's `Tiles` may tell the device from the target that this code was built for.
    if (blockDim.x != product_type::threads || gridDim.x != static_cast<unsigned>(tiles.row * tiles.col)) stop_kernel();
    const coordinate tile = tile_of_block(order, blockIdx.x, tiles);
    const int top = tile.row * sizes.m, left = tile.col * sizes.n;
    const bounds part(output.m - top, output.n - left);

    product_type product;
    product.multiply(detail::kernel_storage<typename product_type::storage>(), a.from(top, 0), b.from(0, left), part,
                     k);
    product.for_each_fragment([&](auto& sums, int row, int col) {
      const coordinate corner = {top + row, left + col};
      if (row < part.rows && col < part.cols) output.store(output.finished(sums, corner), corner);
    });
  }
}

template <class Tiles, class Problem, class Output>
void launch_wave_level(const Problem& problem, const Output& output, target gpu, stream_type stream) {
  using a_view = decltype(problem.a);
  constexpr int bytes = sizeof(typename a_view::element_type);
  const tile_sizes sizes = Tiles::sizes(gpu, format_of<typename a_view::element_type>);
  const coordinate tiles = tiles_covering(problem.m, problem.n, {sizes.m, sizes.n});
  detail::launch(gemm_kernel<Tiles, a_view, decltype(problem.b), Output>, tiles.row * tiles.col,
                 sizes.waves() * gpu.wave_size, sizes.stages * (sizes.m + sizes.n) * sizes.k * bytes, stream, problem.a,
                 problem.b, problem.k, output);
}

}  // namespace mfmafrag::detail
