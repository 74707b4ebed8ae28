/// @file
/// Storing one job's result while the next is being computed.
#pragma once

#include "transform.hpp"
#include "view_output.hpp"

namespace mfmafrag {

/// Stores the sums of a `wave_tile` to a view, for the jobs of `stage_stream::run_jobs`. Make it before that call.
///
/// Hopper's blocks end their tiles together, and all would wait on the L2 cache if all stored at once. So a wave
/// narrows its sums to 16 bits, keeps them in registers, and stores a fragment at each step of its next job. Where
/// there are no registers for that, as on AMD, it stores at once.
///
/// @tparam WaveTile  A `wave_tile`.
/// @tparam View      A `matrix_view`.
template <class WaveTile, class View>
class deferred_output {
  using sums_type = typename WaveTile::sum_fragment;
  using narrowed = fragment<accumulator, sums_type::m, sums_type::n, sums_type::k, typename View::element_type>;
  static constexpr bool defers = WaveTile::plan::leaves_products && sizeof(typename View::element_type) == 2 &&
                                 WaveTile::fragments * sums_type::num_elements <= 128;
  static constexpr int count = defers ? WaveTile::fragments : 1;

 public:
  /// It holds nothing at first.
  ///
  /// @param view  The whole result.
  MFMAFRAG_DEVICE explicit deferred_output(View view) : output_{view} {}
  deferred_output(const deferred_output&) = delete;             ///< @private
  deferred_output& operator=(const deferred_output&) = delete;  ///< @private
  /// Stores what is left.
  MFMAFRAG_DEVICE ~deferred_output() { flush(); }

  /// Takes a tile's sums.
  ///
  /// @param sums   The wave's.
  /// @param place  That of the workgroup's tile.
  MFMAFRAG_DEVICE void store(WaveTile& sums, const output_place& place) {
    flush();
    sums.for_each_fragment([&](sums_type& part, int row, int col, [[maybe_unused]] int index) {
      if constexpr (defers) {
        held_[index] = {detail::to_words(apply_fragment<narrowed>(part).x), row, col};
      } else {
        output_.store(part, place.from(row, col));
      }
    });
    place_ = place;
    left_ = defers ? count : 0;
  }

  /// Stores a fragment, if one is held. Call it in each step, after `multiply`.
  MFMAFRAG_DEVICE void advance() {
    if constexpr (defers) {
      if (left_ == 0) return;
      narrowed part;
      detail::from_words(part.x, held_[0].values);
      output_.store(part, place_.from(held_[0].row, held_[0].col));
      MFMAFRAG_UNROLL
      for (int i = 1; i < count; ++i) held_[i - 1] = held_[i];  // Registers have no run-time index.
      --left_;
    }
  }

 private:
  MFMAFRAG_DEVICE void flush() {
    MFMAFRAG_NO_UNROLL
    while (defers && left_ > 0) advance();
  }

  struct held_fragment {
    detail::words<sizeof(narrowed) / 4> values;
    int row, col;
  };

  view_output<View> output_;
  held_fragment held_[count] = {};
  output_place place_ = {0, 0, bounds(0, 0)};
  int left_ = 0;
};

}  // namespace mfmafrag
