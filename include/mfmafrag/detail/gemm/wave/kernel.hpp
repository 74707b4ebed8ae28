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

template <class A, class B>
struct gemm_inputs {
  A a;
  B b;
  long long a_stride, b_stride;
  row_indices gather;
};

/// Rows of a grouped product's A, from its row `first` on.
template <class A, int Alignment>
struct row_of_group {
  A a;
  row_indices gather;
  int first;
  MFMAFRAG_DEVICE auto operator()(int row) const {
    return mfmafrag::aligned_to<Alignment>(a.from(chosen_row(gather, first + row), 0).data);
  }
};

template <class Tiles, class A>
inline constexpr int gemm_threads =
    Tiles::sizes(launched_as(current_target()), format_of<typename A::element_type>).waves() * wave_size;

template <class Tiles, class A, class B, class Output>
__global__ void __launch_bounds__((gemm_threads<Tiles, A>))
    gemm_kernel(work_plan work, gemm_inputs<A, B> inputs, Output output) {
  if constexpr (device_pass) {
    using wave_type = wave_tile<A, B, Tiles>;
    // A user's `Tiles` may tell the device from the target that this code was built for.
    if (blockDim.x != wave_type::threads || work.patch.row != wave_type::sizes.m ||
        work.patch.col != wave_type::sizes.n) {
      stop_kernel();
    }
    if (Output::is_grouped) follow_previous_kernel();
    const work_piece piece = work.piece<Output::is_grouped>(blockIdx.x);
    if (!Output::is_grouped) follow_previous_kernel();
    if (Output::is_grouped && !piece.exists()) return;
    const bounds part(piece.end_row - piece.corner.row, work.n - piece.corner.col);
    const A a = A(inputs.a.data + piece.batch * inputs.a_stride, inputs.a.ld).from(0, piece.k_begin);
    const B b = B(inputs.b.data + piece.batch * inputs.b_stride, inputs.b.ld).from(piece.k_begin, piece.corner.col);

    wave_type wave;
    auto& shared = detail::kernel_storage<typename workgroup_product<A, B, Tiles>::storage>();
    if constexpr (Output::is_grouped) {
      using plain = row_of_group<A, sizeof(*a.data)>;
      using fastest = conditional<has_async_copy, row_of_group<A, chunk_bytes>, plain>;
      const gathered_operand<fastest, plain> rows = {{a, inputs.gather, piece.corner.row},
                                                     {a, inputs.gather, piece.corner.row},
                                                     !has_async_copy || a.is_aligned_to(chunk_bytes)};
      detail::multiply_tile(wave, shared, rows, b, part, piece.k_count, no_function());
    } else {
      detail::multiply_tile(wave, shared, a.from(piece.corner.row, 0), b, part, piece.k_count, no_function());
    }
    const coordinate first = wave_type::first_piece(uniform(wave_type::wave()));
    MFMAFRAG_UNROLL
    for (int i = 0; i < wave_type::pieces; ++i)
      detail::deliver(work, output, piece, wave.sums[i], wave_type::place(first, i));
  }
}

/// Launches the first of `Options` whose tile is the plan's patch.
template <class Problem, class Output, class... Options>
void launch_wave_level(type_list<Options...> /*options*/, const Problem& problem, const work_plan& work,
                       const Output& output, target gpu, stream_type stream) {
  using a_view = decltype(problem.a);
  using inputs_type = gemm_inputs<a_view, decltype(problem.b)>;
  constexpr number_format format = format_of<typename a_view::element_type>;
  const tile_sizes sizes[] = {Options::sizes(gpu, format)...};
  void (*const kernels[])(work_plan, inputs_type,
                          Output) = {gemm_kernel<Options, a_view, decltype(problem.b), Output>...};
  int i = 0;
  while (i + 1 < int{sizeof...(Options)} && (sizes[i].m != work.patch.row || sizes[i].n != work.patch.col)) ++i;
  detail::launch(kernels[i], work.pieces(), sizes[i].waves() * gpu.wave_size,
                 stage_bytes(sizes[i], format) * sizes[i].stages, stream, work,
                 inputs_type{problem.a, problem.b, problem.a_stride, problem.b_stride, problem.gather}, output);
}

}  // namespace mfmafrag::detail
