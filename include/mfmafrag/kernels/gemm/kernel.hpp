// The wave-level GEMM kernel, which every target has: a block streams one job through a `wave_tile`.
#pragma once

#include <mfmafrag/launch.hpp>
#include <mfmafrag/wave_tile.hpp>
#include "chosen_rows.hpp"
#include "tiles.hpp"

namespace mfmafrag::library_kernels {

/// Each operand is a `batched_view`, or has the like of its `in_batch`.
template <class OfA, class OfB>
struct gemm_inputs {
  using product = product_traits<typename OfA::operand, typename OfB::operand>;
  OfA a;
  OfB b;
  row_indices gather;
};

/// A block's job, once the kernel before this one has ended.
template <class Wave, bool Grouped>
MFMAFRAG_DEVICE product_job job_of_block(const work_plan& work) {
  // A user's `Tiles` may tell the device from the target that this code was built for.
  if (blockDim.x != Wave::threads || work.patch.row != Wave::sizes.m || work.patch.col != Wave::sizes.n) stop_kernel();
  if (Grouped) follow_previous_kernel();
  const product_job job = work.job<Grouped>(work.first_job + blockIdx.x);
  if (!Grouped) follow_previous_kernel();
  return job;
}

/// The rows of A that a job multiplies, from the start of its K. The first row of A stands in for one that it lacks.
template <bool Grouped, class Inputs>
MFMAFRAG_DEVICE auto rows_of_job(const Inputs& inputs, const product_job& job) {
  const auto a = inputs.a.in_batch(job.batch);
  const int top = job.corner.row, count = job.end_row - top;
  if constexpr (Grouped) {
    return rows_of(a.from(0, job.k_begin), count).gathered([gather = inputs.gather, top](int row) {
      return gather.chosen(top + row, 0);
    });
  } else {
    return rows_of(a.from(top, job.k_begin), count);
  }
}

template <class Tiles, class Product>
inline constexpr int gemm_threads = Product::waves(Product::template sizes<Tiles>(current_target())) * lanes;

/// `File` gives each source file kernels of its own. Otherwise the linker could keep those of a file that was built for
/// another target.
template <class Tiles, class OfA, class OfB, class Result, class File>
__global__ void __launch_bounds__((gemm_threads<Tiles, typename gemm_inputs<OfA, OfB>::product>),
                                  (least_blocks<typename gemm_inputs<OfA, OfB>::product, Tiles>))
    gemm_kernel(work_plan work, gemm_inputs<OfA, OfB> inputs, Result result) {
  if constexpr (is_device_pass) {
    this_wave::begin_kernel();
    this_wave::omit_waits_for_sums();  // The stream ends with the products.
    constexpr bool is_grouped = Result::is_grouped;
    using wave_type = wave_tile<typename OfA::operand, typename OfB::operand, Tiles, multiplied_by::mma_sync>;
    const product_job job = job_of_block<wave_type, is_grouped>(work);
    if (is_grouped && !job.exists()) return;
    const absent_rows<wave_type::sizes.m> absent(is_grouped ? inputs.gather : row_indices(), job.corner.row,
                                                 job.end_row);

    wave_type wave;
    const auto b = inputs.b.in_batch(job.batch).from(job.k_begin, job.corner.col);
    auto& stages = kernel_storage<typename wave_type::stream>();
    wave.add(stages, stream_job(job.k_count, library_kernels::rows_of_job<is_grouped>(inputs, job),
                                columns_of(b, result.n - job.corner.col)));
    auto sums = library_kernels::sums_of_tile<wave_type, typename wave_type::sum_fragment>([&](const auto& function) {
      wave.for_each_fragment([&](typename wave_type::sum_fragment part, int row, int col) {
        if constexpr (is_grouped) absent.clear(part, row);
        function(part, row, col);
      });
    });
    result.store_tile(job, sums, stages);
  }
}

/// Launches the first option that has the plan's patch, with a block for each job, in as many grids as that takes.
template <class File, class Product, class... Options, class OfA, class OfB, class Result>
launch_error launch_wave_level(wave_offers<Product, Options...> /*offers*/, work_plan work,
                               const gemm_inputs<OfA, OfB>& inputs, const Result& result, target gpu,
                               launch_stream stream) {
  constexpr int most_blocks = 1 << 21;  // HIP counts a grid's threads in 32 bits, and a block has up to 1024.
  const tile_sizes sizes[] = {Product::template sizes<Options>(gpu)...};
  void (*const each[])(work_plan, gemm_inputs<OfA, OfB>, Result) = {gemm_kernel<Options, OfA, OfB, Result, File>...};
  unsigned i = 0;
  while (i + 1 < sizeof...(Options) && !(work.patch == coordinate{sizes[i].m, sizes[i].n})) ++i;

  launch_shape shape = {0, Product::waves(sizes[i]) * gpu.wave_size, Product::lds_bytes(sizes[i]), true};
  launch_error error = {};
  for (; work.first_job < work.jobs() && error == launch_error(); work.first_job += shape.blocks) {
    shape.blocks = smaller(work.jobs() - work.first_job, most_blocks);
    error = mfmafrag::launch_kernel(each[i], shape, stream, work, inputs, result);
  }
  return error;
}

}  // namespace mfmafrag::library_kernels
