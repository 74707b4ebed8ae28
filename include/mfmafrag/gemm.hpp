/// @file
/// A whole matrix product with a fused epilogue, launched from the host. Not for hipRTC, where a kernel of
/// your own uses workgroup.hpp.
#pragma once

#include "arch/launch.hpp"
#include "target.hpp"
#include "workgroup.hpp"

namespace mfmafrag {

/// The epilogue that leaves the sums as they are.
struct no_epilogue {
  /// An epilogue changes `sums` in place, or returns an accumulator of the same shape and any element type.
  /// `sums` is an accumulator of any shape, at (`row`, `col`) of D, and `part` says how much of D there is
  /// from there on. One whole wave calls it, so it must not synchronise the workgroup.
  template <class Fragment>
  MFMAFRAG_DEVICE void operator()([[maybe_unused]] Fragment& sums, [[maybe_unused]] int row, [[maybe_unused]] int col,
                                  [[maybe_unused]] bounds part) const {}
};

/// Which instructions a product was launched with.
enum class gemm_path {
  none,        ///< Nothing was launched: D is empty, or there was an error.
  wave_level,  ///< Fragments and `mma_sync`.
  hopper,      ///< `wgmma` and the tensor copy engine.
};

/// What `gemm` returns.
struct [[nodiscard]] gemm_status {
  detail::error_type error;  ///< A `hipError_t`, or under nvcc a `cudaError_t`.
  gemm_path path;            ///< What was launched.
};

namespace detail {

/// What becomes of the sums.
template <class D, class Epilogue>
struct gemm_output {
  template <int Columns>
  using accumulator = fragment<mfmafrag::accumulator, 16, Columns, 16, float>;  // Hopper's.

  D d;
  int m;
  int n;
  Epilogue epilogue;

  /// The fragment that the epilogue returns, or else the sums that it has changed.
  template <class Fragment>
  MFMAFRAG_DEVICE auto result(Fragment& sums, int row, int col) const {
    const bounds part(m - row, n - col);
    if constexpr (is_same<decltype(epilogue(sums, row, col, part)), void>) {
      epilogue(sums, row, col, part);
      return sums;
    } else {
      return epilogue(sums, row, col, part);
    }
  }

  /// Hopper goes on with the accumulator itself.
  template <class Fragment>
  MFMAFRAG_DEVICE void operator()(Fragment& sums, int row, int col) const {
    const auto values = result(sums, row, col);
    detail::convert_elements(sums.x, values.x);
  }

  template <class Fragment>
  MFMAFRAG_DEVICE void store(const Fragment& sums, int row, int col) const {
    using layout = typename D::layout_type;
    auto* const corner = d.from(row, col).data;
    const bounds part(m - row, n - col);
    if constexpr (wide_needs_alignment) {
      if (d.is_aligned_to(chunk_bytes) && part.rows >= int{Fragment::rows} && part.cols >= int{Fragment::cols}) {
        return detail::store<layout>(detail::lines_at(aligned_to<chunk_bytes>(corner), d.ld), sums, unbounded());
      }
    }
    detail::store<layout>(detail::lines_at(corner, d.ld), sums, part);
  }
};

MFMAFRAG_CONSTEXPR coordinate tiles_of(int m, int n, tile_sizes sizes) {
  return {(m - 1) / sizes.m + 1, (n - 1) / sizes.n + 1};
}

template <class Tiles, class A>
inline constexpr int gemm_threads =
    Tiles::sizes(current_target(), format_of<typename A::element_type>).waves() * wave_size;

template <class Tiles, class A, class B, class Output>
__global__ void __launch_bounds__((gemm_threads<Tiles, A>)) gemm_kernel(A a, B b, int k, Output output) {
  if constexpr (device_pass) {
    using product_type = workgroup_product<A, B, Tiles>;
    constexpr tile_sizes sizes = product_type::sizes;
    const coordinate tiles = tiles_of(output.m, output.n, sizes);
    // A user's `Tiles` may tell the device from the target that this code was built for.
    if (blockDim.x != product_type::threads || gridDim.x != static_cast<unsigned>(tiles.row * tiles.col)) stop_kernel();
    const coordinate tile = tile_of_block(current_isa, blockIdx.x, tiles);
    const int top = tile.row * sizes.m, left = tile.col * sizes.n;
    const bounds part(output.m - top, output.n - left);

    product_type product;
    product.multiply(detail::kernel_storage<typename product_type::storage>(), a.from(top, 0), b.from(0, left), part,
                     k);
    product.for_each_fragment([&](auto& sums, int row, int col) {
      if (row >= part.rows || col >= part.cols) return;
      output.store(output.result(sums, top + row, left + col), top + row, left + col);
    });
  }
}

/// Whether the lines of a `rows` x `cols` matrix do not overlap, and a tile of them spans less than 4 GiB.
template <class Tiles, class A, class View>
bool is_valid(View matrix, int rows, int cols) {
  constexpr tile_sizes sizes = Tiles::sizes(current_target(), format_of<typename A::element_type>);
  constexpr int longest_side = larger(larger(sizes.m, sizes.n), larger(sizes.k, 256));  // 256 in tuned tiles.
  const bool by_rows = View::layout == mem_row_major;
  const size_t lines = smaller(by_rows ? rows : cols, longest_side), length = by_rows ? cols : rows;
  return rows >= 0 && cols >= 0 && matrix.ld >= length && lines * matrix.ld * sizeof(*matrix.data) <= size_t{1} << 32;
}

}  // namespace detail

/// Launches D = epilogue(A B) on the current device, where A is m x k and B is k x n.
///
/// Any sizes work; operands whose rows or columns start on multiples of 16 bytes are fastest.
/// The sums have `workgroup_product::sum_type`, and are converted to D's as by `convert_value`.
/// A negative size, or a leading dimension that is too small or makes a tile's lines (256 at least) span more
/// than 4 GiB, is an invalid value. An error that the runtime still holds from an earlier call is returned,
/// with nothing launched. Errors of the kernel itself appear at the next synchronisation.
///
/// @tparam Tiles    default_tiles, wave_level_tiles or fixed_tiles.
/// @tparam A, B, D  matrix_view types. D must not overlap A or B.
/// @tparam Epilogue A trivially copyable type like no_epilogue.
template <class Tiles = default_tiles, class A, class B, class D, class Epilogue = no_epilogue>
gemm_status gemm(int m, int n, int k, A a, B b, D d, const Epilogue& epilogue = {},
                 detail::stream_type stream = nullptr) {
  if (!detail::is_valid<Tiles, A>(a, m, k) || !detail::is_valid<Tiles, A>(b, k, n) ||
      !detail::is_valid<Tiles, A>(d, m, n)) {
    return {detail::invalid_value, gemm_path::none};
  }
  if (m == 0 || n == 0) return {{}, gemm_path::none};
  if (const auto earlier = detail::last_error(); earlier != detail::error_type()) return {earlier, gemm_path::none};
  using output_type = detail::gemm_output<D, Epilogue>;
  const output_type output = {d, m, n, epilogue};
  const auto launched = [](gemm_path path) {
    const detail::error_type error = detail::last_error();
    return gemm_status{error, error == detail::error_type() ? path : gemm_path::none};
  };
  constexpr int bytes = sizeof(*a.data);

#ifdef MFMAFRAG_NVIDIA
  if constexpr (detail::is_same<Tiles, default_tiles> && bytes == 2 &&
                format_of<typename A::element_type> == format_of<typename B::element_type>) {
    using types = detail::hopper::gemm_types<format_of<typename A::element_type>, A::layout == mem_row_major,
                                             B::layout == mem_row_major, format_of<typename D::element_type>,
                                             D::layout == mem_row_major>;
    const detail::hopper::gemm_problem problem = {{a.data, a.ld}, {b.data, b.ld}, {d.data, d.ld}, m, n, k};
    if (detail::hopper::try_gemm<types>(problem, output, stream)) return launched(gemm_path::hopper);
  }
  // All chips have the same tiles, and asking which this is takes longer than a small product.
  const target gpu = find_target("sm_80");
#else
  int device = 0;
  if (hipGetDevice(&device) != hipSuccess) return launched(gemm_path::none);
  const target gpu = device_target(device);
#endif

  const tile_sizes sizes = Tiles::sizes(gpu, format_of<typename A::element_type>);
  const detail::coordinate tiles = detail::tiles_of(m, n, sizes);
  detail::launch(detail::gemm_kernel<Tiles, A, B, output_type>, tiles.row * tiles.col, sizes.waves() * gpu.wave_size,
                 sizes.stages * (sizes.m + sizes.n) * sizes.k * bytes, stream, a, b, k, output);
  return launched(gemm_path::wave_level);
}

}  // namespace mfmafrag
