/// @file
/// A product as jobs, each a tile with all of K or a part of it, and where their sums go.
#pragma once

#include "indexing.hpp"
#include "partial_sums.hpp"
#include "tile_output.hpp"

namespace mfmafrag {

/// Where a tile lies among a product's batches or groups.
struct tile_place {
  indexing::coordinate corner;  ///< In its batch's result. The rows of groups count on from one to the next.
  int end_row;                  ///< Of its batch or group; or 0, if there is no such tile.
  int batch;                    ///< Or group.

  /// Whether there is such a tile.
  [[nodiscard]] MFMAFRAG_DEVICE bool exists() const { return end_row > 0; }
};

/// A tile, and the stretch of K to sum for it.
struct product_job : tile_place {
  int k_begin;    ///< Where the stretch starts.
  int k_count;    ///< Its length.
  int slot = -1;  ///< Which tile of the workspace takes its sums; or -1, if they are whole and go to the output.
};

/// An operand of all batches or groups.
///
/// @tparam View  A matrix_view type.
template <class View>
struct batched_view {
  using operand = View;  ///< What `in_batch` gives.
  View first;            ///< The first batch's.
  long long stride = 0;  ///< In elements, from one to the next.

  /// That of the given `batch`.
  [[nodiscard]] MFMAFRAG_DEVICE View in_batch(int batch) const { return View(first.data + batch * stride, first.ld); }
};

/// Takes the sums of `product_job`s: whole ones to an output, and partial ones to a workspace.
///
/// @tparam Output   An output.
/// @tparam Grouped  Whether the jobs' batches are groups of rows of one result, which may be scattered.
template <class Output, bool Grouped = false>
struct job_output {
  using output_type = Output;                  ///< The template's first argument.
  static constexpr bool is_grouped = Grouped;  ///< Its second.
  static constexpr int run = Output::run;      ///< The output's.

  Output to;                   ///< Gets the whole sums.
  int n;                       ///< The product's columns.
  indexing::coordinate patch;  ///< The size of a job's tile.
  void* workspace = nullptr;   ///< For each slot, `partial_sums` of that size.
  long long stride = 0;        ///< In elements, from one batch's result to the next.
  row_indices scatter = {};    ///< Of groups' rows.

  /// Whether the product has an element `at` a place in the batch of a `tile`.
  [[nodiscard]] MFMAFRAG_DEVICE bool contains(const tile_place& tile, indexing::coordinate at) const {
    return at.row < tile.end_row && at.col < n;
  }

  /// The same place, as the output takes it.
  [[nodiscard]] MFMAFRAG_DEVICE basic_output_place<Grouped> place(const tile_place& tile,
                                                                  indexing::coordinate at) const {
    return {at.row, at.col, bounds(tile.end_row - at.row, n - at.col), tile.batch, stride, scatter};
  }

  /// The sums of type `Sum` in a `slot`, from an `offset` on.
  template <class Sum>
  [[nodiscard]] MFMAFRAG_DEVICE partial_sums<Sum> partial(int slot, indexing::coordinate offset) const {
    Sum* const first = static_cast<Sum*>(workspace) + static_cast<detail::size_t>(slot) * patch.row * patch.col;
    return partial_sums<Sum>{first, patch.row}.from(offset.row, offset.col);
  }

  /// Takes one accumulator. A whole wave calls it.
  ///
  /// @param job     Whose it is.
  /// @param sums    As wide as the output's run, or as several and at most 64.
  /// @param offset  Where it lies in the job's tile.
  template <class Sums>
  MFMAFRAG_DEVICE void store(const product_job& job, const Sums& sums, indexing::coordinate offset) const {
    static_assert(Sums::cols == run || (Sums::cols % run == 0 && Sums::cols <= detail::widest_slice),
                  "mfmafrag: job_output::store takes one of the output's runs, or whole runs of 64 columns at most; "
                  "use store_tile");
    const indexing::coordinate at = job.corner + offset;
    if (!contains(job, at)) return;
    if (job.slot >= 0) return partial<typename Sums::element_type>(job.slot, offset).store(sums);
    if constexpr (Sums::cols > detail::widest_slice) {
      detail::store_run<detail::widest_slice>(to, slices_of<Sums>{sums}, place(job, at));
    } else {
      to.store(sums, place(job, at));
    }
  }

  /// Takes all of a workgroup's sums. All threads call it.
  ///
  /// @param job              Whose they are.
  /// @param product, shared  As for `store_sums`.
  template <class Product, class Storage>
  MFMAFRAG_DEVICE void store_tile(const product_job& job, Product& product, [[maybe_unused]] Storage& shared) const {
    using sums_type = typename Product::sum_fragment;
    if constexpr (sums_type::cols % run == 0) {
      product.for_each_fragment([&](const sums_type& sums, int row, int col) { store(job, sums, {row, col}); });
    } else if (job.slot >= 0) {
      product.for_each_fragment([&](const sums_type& sums, int row, int col) {
        if (contains(job, job.corner + indexing::coordinate{row, col}))
          partial<typename sums_type::element_type>(job.slot, {row, col}).store(sums);
      });
    } else {
      mfmafrag::store_sums(to, product, shared, place(job, job.corner));
    }
  }

 private:
  template <class Sums>
  struct slices_of {
    const Sums& sums;

    MFMAFRAG_DEVICE auto operator()(int index) const {
      return mfmafrag::get_slice<Sums::rows, detail::widest_slice>(sums, 0, index);
    }
  };
};

}  // namespace mfmafrag
