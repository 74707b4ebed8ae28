// The wave-level GEMM kernel, which every target has: a block streams one piece of work through a `wave_tile`.
#pragma once

#include "../../../launch.hpp"
#include "../../../wave_tile.hpp"
#include "../output.hpp"

namespace mfmafrag::detail {

using tuned_options = type_list<tuned<tile_class::large>, tuned<tile_class::medium>, tuned<tile_class::small_side>,
                                tuned<tile_class::thin>>;

/// The tiles that `gemm` chooses among: all of a family's, or the one that the user has fixed.
template <class Tiles>
using tile_options =
    conditional<is_same<Tiles, default_tiles> || is_same<Tiles, wave_level_tiles>, tuned_options, type_list<Tiles>>;

/// An operand of all batches or groups.
template <class View>
struct batched_view {
  using operand = View;
  View first;
  long long stride;

  [[nodiscard]] MFMAFRAG_DEVICE View in_batch(int batch) const { return View(first.data + batch * stride, first.ld); }
};

template <class View>
batched_view<View> batched(View first, long long stride) {
  return {first, stride};
}

template <class OfA, class OfB>
struct gemm_inputs {
  using product = product_of<typename OfA::operand, typename OfB::operand>;
  OfA a;
  OfB b;
  row_indices gather;
};

/// A block's piece of work, once the kernel before this one has ended.
template <class Wave, bool Grouped>
MFMAFRAG_DEVICE work_piece piece_of_block(const work_plan& work) {
  // A user's `Tiles` may tell the device from the target that this code was built for.
  if (blockDim.x != Wave::threads || work.patch.row != Wave::sizes.m || work.patch.col != Wave::sizes.n) stop_kernel();
  if (Grouped) follow_previous_kernel();
  const work_piece piece = work.piece<Grouped>(work.first_piece + blockIdx.x);
  if (!Grouped) follow_previous_kernel();
  return piece;
}

/// The rows of A that a piece of work multiplies, from the start of its K.
template <bool Grouped, class Inputs>
MFMAFRAG_DEVICE auto rows_of_piece(const Inputs& inputs, const work_piece& piece) {
  const auto a = inputs.a.in_batch(piece.batch);
  const int top = piece.corner.row, count = piece.end_row - top;
  if constexpr (Grouped) {
    return rows_of(a.from(0, piece.k_begin), count).gathered([gather = inputs.gather, top](int row) {
      return row_to_read(gather, top + row);
    });
  } else {
    return rows_of(a.from(top, piece.k_begin), count);
  }
}

template <class Tiles, class Product>
inline constexpr int gemm_threads = Product::waves(Tiles::sizes(current_target(), Product::a_format)) * wave_size;

/// On NVIDIA, the blocks that a multiprocessor must have the registers for; or 0, which leaves that to ptxas.
template <class Tiles, class = void>
inline constexpr int least_blocks = 0;
template <class Tiles>
inline constexpr int least_blocks<Tiles, decltype(void(Tiles::least_blocks))> =
    is_nvidia(current_isa) ? Tiles::least_blocks : 0;

template <class Tiles, class OfA, class OfB, class Output>
__global__ void __launch_bounds__((gemm_threads<Tiles, typename gemm_inputs<OfA, OfB>::product>), (least_blocks<Tiles>))
    gemm_kernel(work_plan work, gemm_inputs<OfA, OfB> inputs, Output output) {
  if constexpr (device_pass) {
    begin_kernel();
    omit_waits_for_sums();  // The stream ends with the products.
    constexpr bool is_grouped = Output::is_grouped;
    using wave_type = wave_tile<typename OfA::operand, typename OfB::operand, Tiles, multiplied_by::mma_sync>;
    const work_piece piece = piece_of_block<wave_type, is_grouped>(work);
    if (is_grouped && !piece.exists()) return;
    const absent_rows<wave_type::sizes.m> absent(is_grouped ? inputs.gather : row_indices(), piece.corner.row,
                                                 piece.end_row);

    wave_type wave;
    const auto b = inputs.b.in_batch(piece.batch).from(piece.k_begin, piece.corner.col);
    auto& stages = storage_of_kernel<typename wave_type::stream>();
    wave.add(stages, stream_job(piece.k_count, detail::rows_of_piece<is_grouped>(inputs, piece),
                                columns_of(b, work.n - piece.corner.col)));
    auto tile = detail::sums_of_tile<wave_type, typename wave_type::sum_fragment>([&](const auto& function) {
      wave.for_each_fragment([&](typename wave_type::sum_fragment sums, int row, int col) {
        if constexpr (is_grouped) absent.clear(sums, row);
        function(sums, row, col);
      });
    });
    detail::deliver_tile(work, output, piece, tile, stages);
  }
}

/// The first of the tiles that has a patch's size.
template <int Count>
int index_of_patch(const tile_sizes (&sizes)[Count], coordinate patch) {
  int i = 0;
  while (i + 1 < Count && (sizes[i].m != patch.row || sizes[i].n != patch.col)) ++i;
  return i;
}

/// HIP counts a grid's threads in 32 bits, and a block has up to 1024.
inline constexpr int most_blocks = 1 << 21;

/// Launches a block for each piece of work, in as many grids as that takes.
template <class... Arguments>
error_type launch_pieces(void (*kernel)(work_plan, Arguments...), work_plan work, int threads, int storage_bytes,
                         stream_type stream, const Arguments&... arguments) {
  error_type error = {};
  while (work.first_piece < work.pieces() && error == error_type()) {
    const int blocks = smaller(work.pieces() - work.first_piece, most_blocks);
    error = detail::launch(kernel, blocks, threads, storage_bytes, stream, work, arguments...);
    work.first_piece += blocks;
  }
  return error;
}

template <class OfA, class OfB, class Output, class... Options>
error_type launch_wave_level(type_list<Options...> /*options*/, const OfA& a, const OfB& b, row_indices gather,
                             const work_plan& work, const Output& output, target gpu, stream_type stream) {
  using inputs = gemm_inputs<OfA, OfB>;
  using product = typename inputs::product;
  const tile_sizes sizes[] = {Options::sizes(gpu, product::a_format)...};
  void (*const kernels[])(work_plan, inputs, Output) = {gemm_kernel<Options, OfA, OfB, Output>...};
  const int i = index_of_patch(sizes, work.patch);
  return detail::launch_pieces(kernels[i], work, product::waves(sizes[i]) * gpu.wave_size, product::lds_bytes(sizes[i]),
                               stream, inputs{a, b, gather}, output);
}

}  // namespace mfmafrag::detail
