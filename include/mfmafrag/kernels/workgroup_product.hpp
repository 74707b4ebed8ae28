// A `wave_tile` and its stream, as one call.
#pragma once

#include <mfmafrag/launch.hpp>
#include <mfmafrag/matrix_view.hpp>
#include <mfmafrag/mma.hpp>
#include <mfmafrag/pipeline.hpp>
#include <mfmafrag/wave_tile.hpp>

namespace mfmafrag {

namespace library_kernels {

template <int Depth, class Function>
struct block_function {
  Function function;
};

struct no_blocks {};

/// Follows each step of a product that is `length` long.
template <class Plan, int Depth, class Function>
struct block_ends {
  Function& function;
  int length;

  template <class Step>
  MFMAFRAG_DEVICE void operator()(Step step) const {
    const bool ends_stage = step.slice == Plan::slices - 1 && step.part == Plan::parts - 1;
    const bool ends_block =
        Depth == Plan::depth || step.k % Depth == Depth - Plan::depth || length - step.k <= Plan::depth;
    if (ends_stage && ends_block) function(step.k / Depth);
  }
};

}  // namespace library_kernels

/// Asks `workgroup_product::multiply` to call `function(block)` whenever its sums have gained a block of K, as for
/// scales that change along K. Blocks count from 0, and the last may be short.
///
/// Each wave calls it in its own time, so it must not synchronise the workgroup. It may call `for_each_fragment`.
///
/// @tparam Depth  A block's length: a multiple of the product's `sizes.k`.
/// @param function  Takes the block's number.
template <int Depth, class Function>
MFMAFRAG_DEVICE library_kernels::block_function<Depth, Function> after_each_block(Function function) {
  return {function};
}

/// The sums of one `sizes.m` x `sizes.n` tile of A B, held in accumulator fragments by a workgroup's waves.
///
/// The block has `threads` threads, in any shape. All of them make every call, with the same arguments.
///
/// @tparam ViewA, ViewB   matrix_view types.
/// @tparam Tiles  default_tiles or wave_level_tiles, which are the same here, or fixed_tiles.
template <class ViewA, class ViewB, class Tiles = default_tiles>
class workgroup_product {
  using wave_type = wave_tile<ViewA, ViewB, Tiles, multiplied_by::mma_sync>;
  using no_blocks = library_kernels::no_blocks;

 public:
  /// The sizes on the target being compiled for. Launch code asks `Tiles::sizes` about `device_target`.
  static constexpr tile_sizes sizes = wave_type::sizes;
  /// The block's size on the target being compiled for.
  static constexpr int threads = wave_type::threads;
  /// How many fragments hold a wave's sums.
  static constexpr int fragments = wave_type::fragments;
  /// The type of the sums: `int`, `double`, or else `float`.
  using sum_type = typename wave_type::sum_type;
  /// What `for_each_fragment` hands out.
  using sum_fragment = typename wave_type::sum_fragment;

  /// The LDS that `multiply` works in.
  struct storage {
    shared_tile<typename wave_type::a_tile::fragment_type, sizes.m, sizes.k> a[sizes.stages];  ///< A's stages.
    shared_tile<typename wave_type::b_tile::fragment_type, sizes.k, sizes.n> b[sizes.stages];  ///< B's stages.
  };

  /// Adds A B to the sums, which start as zeros. `shared` is free for other uses before and after the call,
  /// so long as the workgroup has synchronised since it was last read.
  ///
  /// @param shared  Storage in LDS.
  /// @param a       A, from the tile's first row.
  /// @param b       B, from the tile's first column.
  /// @param part    How much of the product there is from there on. The sums beyond it are unspecified.
  /// @param k       The columns of A and rows of B: any number.
  MFMAFRAG_DEVICE void multiply(storage& shared, ViewA a, ViewB b, bounds part, int k) {
    run(shared, stream_job(k, rows_of(a, part.rows), columns_of(b, part.cols)), k, no_blocks());
  }

  /// The same, and calls the function of `blocks`, which comes from `after_each_block`.
  template <int Depth, class Function>
  MFMAFRAG_DEVICE void multiply(storage& shared, ViewA a, ViewB b, bounds part, int k,
                                library_kernels::block_function<Depth, Function> blocks) {
    run(shared, stream_job(k, rows_of(a, part.rows), columns_of(b, part.cols)), k, blocks);
  }

  /// The same for a row-major A whose rows lie anywhere, such as the tokens that were routed to an expert.
  ///
  /// `address_of(i)` returns the pointer to the tile's row i, plain or through `aligned_to<16>`. A thread asks for its
  /// rows once for the main loop, again for a ragged end of K, and never for one beyond `part`.
  template <class AddressOf, class Blocks = no_blocks, class = decltype((*static_cast<AddressOf*>(nullptr))(0))>
  MFMAFRAG_DEVICE void multiply(storage& shared, AddressOf address_of, ViewB b, bounds part, int k,
                                Blocks blocks = {}) {
    run(shared, stream_job(k, mfmafrag::rows_at(address_of, part.rows), columns_of(b, part.cols)), k, blocks);
  }

  /// Calls `function(sums, row, col)` for each `sum_fragment` of this wave, where `row` and `col` place it in
  /// the workgroup's tile. The function may change the fragment. If it takes a fourth argument, that is the fragment's
  /// number, below `fragments`, with which it can index an array of its own.
  template <class Function>
  MFMAFRAG_DEVICE void for_each_fragment(Function function) {
    wave_.for_each_fragment(function);
  }

 private:
  static MFMAFRAG_DEVICE typename wave_type::stream& stream_in(storage& shared) {
    static_assert(sizeof(typename wave_type::stream) == sizeof(storage),
                  "mfmafrag: workgroup_product takes plain views; for scales, run a wave_tile on a stream");
    return reinterpret_cast<typename wave_type::stream&>(shared);
  }

  template <class Job>
  MFMAFRAG_DEVICE void run(storage& shared, const Job& job, int /*k*/, no_blocks /*blocks*/) {
    wave_.add(stream_in(shared), job);
  }

  template <class Job, int Depth, class Function>
  MFMAFRAG_DEVICE void run(storage& shared, const Job& job, int k,
                           library_kernels::block_function<Depth, Function>& blocks) {
    static_assert(!is_device_pass || (Depth > 0 && Depth % sizes.k == 0),
                  "mfmafrag: a block of K must be a multiple of the tiles' depth; use fixed_tiles with a smaller K");
    wave_.add(stream_in(shared), job,
              library_kernels::block_ends<typename wave_type::plan, Depth, Function>{blocks.function, k});
  }

  wave_type wave_;
};

}  // namespace mfmafrag
