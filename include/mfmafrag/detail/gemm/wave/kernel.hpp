// The wave-level GEMM kernel, which every target has: a block does one piece of work with `workgroup_product`'s loops.
#pragma once

#include "../../../workgroup.hpp"
#include "../output.hpp"

namespace mfmafrag::detail {

using tuned_options = type_list<tuned<tile_class::large>, tuned<tile_class::medium>, tuned<tile_class::small_side>,
                                tuned<tile_class::thin>>;

/// The tiles that `gemm` chooses among: all of a family's, or the one that the user has fixed.
template <class Tiles>
using tile_options =
    conditional<is_same<Tiles, default_tiles> || is_same<Tiles, wave_level_tiles>, tuned_options, type_list<Tiles>>;

template <class ViewA, class ViewB>
struct gemm_inputs {
  ViewA a;
  ViewB b;
  long long a_stride, b_stride;
  row_indices gather;
};

/// Rows of a grouped product's A, from its row `first` on.
template <class ViewA, int Alignment>
struct row_of_group {
  ViewA a;
  row_indices gather;
  int first;
  MFMAFRAG_DEVICE auto operator()(int row) const {
    return aligned_to<Alignment>(a.from(row_to_read(gather, first + row), 0).data);
  }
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
template <bool Grouped, class ViewA, class ViewB>
MFMAFRAG_DEVICE auto a_of_piece(const gemm_inputs<ViewA, ViewB>& inputs, const work_piece& piece) {
  const ViewA a = ViewA(inputs.a.data + piece.batch * inputs.a_stride, inputs.a.ld).from(0, piece.k_begin);
  if constexpr (Grouped) {
    using plain = row_of_group<ViewA, least_alignment<typename ViewA::element_type>>;
    using fastest = conditional<has_async_copy, row_of_group<ViewA, chunk_bytes>, plain>;
    return gathered_operand<fastest, plain>{{a, inputs.gather, piece.corner.row},
                                            {a, inputs.gather, piece.corner.row},
                                            !has_async_copy || detail::is_aligned_to_chunks(a)};
  } else {
    return a.from(piece.corner.row, 0);
  }
}

template <class Wave, bool Grouped, class Inputs>
MFMAFRAG_DEVICE absent_rows<Wave::sizes.m> absent_from_a(const Inputs& inputs, const work_piece& piece) {
  return {Grouped ? inputs.gather : row_indices(), piece.corner.row, piece.end_row};
}

template <class ViewA, class ViewB>
MFMAFRAG_DEVICE ViewB b_of_piece(const gemm_inputs<ViewA, ViewB>& inputs, const work_piece& piece) {
  return ViewB(inputs.b.data + piece.batch * inputs.b_stride, inputs.b.ld).from(piece.k_begin, piece.corner.col);
}

template <class Tiles, class ViewA>
inline constexpr int gemm_threads =
    Tiles::sizes(current_target(), format_of<typename ViewA::element_type>).waves() * wave_size;

template <class Tiles, class ViewA, class ViewB, class Output>
__global__ void __launch_bounds__((gemm_threads<Tiles, ViewA>))
    gemm_kernel(work_plan work, gemm_inputs<ViewA, ViewB> inputs, Output output) {
  if constexpr (device_pass) {
    begin_kernel();
    omit_waits_for_sums();  // `finish_products` follows the loop.
    using wave_type = wave_tile<ViewA, ViewB, Tiles>;
    const work_piece piece = piece_of_block<wave_type, Output::is_grouped>(work);
    if (Output::is_grouped && !piece.exists()) return;
    const bounds part(piece.end_row - piece.corner.row, work.n - piece.corner.col);
    const auto absent = detail::absent_from_a<wave_type, Output::is_grouped>(inputs, piece);

    wave_type wave;
    auto& shared = detail::kernel_storage<typename workgroup_product<ViewA, ViewB, Tiles>::storage>();
    detail::multiply_tile(wave, shared, detail::a_of_piece<Output::is_grouped>(inputs, piece),
                          detail::b_of_piece(inputs, piece), part, piece.k_count, no_function());
    const coordinate first = wave_type::first_piece(uniform(wave_type::wave()));
    MFMAFRAG_UNROLL
    for (int i = 0; i < wave_type::pieces; ++i) {
      const coordinate place = wave_type::place(first, i);
      if constexpr (Output::is_grouped) absent.clear(wave.sums[i], place.row);
      detail::deliver(work, output, piece, wave.sums[i], place);
    }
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

template <class Problem, class Output, class... Options>
error_type launch_wave_level(type_list<Options...> /*options*/, const Problem& problem, const work_plan& work,
                             const Output& output, target gpu, stream_type stream) {
  using a_view = decltype(problem.a);
  using inputs_type = gemm_inputs<a_view, decltype(problem.b)>;
  constexpr number_format format = format_of<typename a_view::element_type>;
  const tile_sizes sizes[] = {Options::sizes(gpu, format)...};
  void (*const kernels[])(work_plan, inputs_type,
                          Output) = {gemm_kernel<Options, a_view, decltype(problem.b), Output>...};
  const int i = index_of_patch(sizes, work.patch);
  return detail::launch_pieces(
      kernels[i], work, sizes[i].waves() * gpu.wave_size, stage_bytes(sizes[i], format) * sizes[i].stages, stream,
      inputs_type{problem.a, problem.b, problem.a_stride, problem.b_stride, problem.gather}, output);
}

}  // namespace mfmafrag::detail
