// The scales that change along K, for a warp of the Hopper loop. fp8's sums are added to the totals after each stage
// anyway, so scaling them turns an addition into a multiply-add. DeepSeek-V3's report (3.3.2) has the idea.
#pragma once

#include "ring.hpp"

namespace mfmafrag::detail::hopper {

/// The most columns that one batch of fp8 products has. They must share their scale.
inline constexpr int most_fresh = 128;
using fresh_sums = warp_sums<most_fresh, float>;

struct no_scales {};

struct unscaled {
  using scale_type = float;
  static constexpr bool in_loop = false, has_zero_points = false;
};

/// Each is an `operand_scales`, or `unscaled`.
template <class OfA, class OfB>
struct both_scales {
  OfA of_a;
  OfB of_b;
};

/// Whether scales of these blocks hold throughout a stage and, for B, across a batch.
template <class Of, bool IsB>
constexpr bool holds_for_batch() {
  if constexpr (Of::in_loop) return Of::depth % swizzled_line_bytes == 0 && (!IsB || Of::spans(most_fresh));
  if constexpr (!Of::in_loop) return true;
}
template <class OfA, class OfB>
inline constexpr bool takes_scales = holds_for_batch<OfA, false>() && holds_for_batch<OfB, true>();

/// Reads the scales of one stage after another from global memory. This one, of a dense product, has none to read.
template <class Scales>
struct scale_reader {
  struct stored {};
  struct factors {
    [[nodiscard]] MFMAFRAG_DEVICE float add(float total, float fresh, int /*slot*/, int /*half*/) const {
      return total + fresh;
    }
  };

  MFMAFRAG_DEVICE scale_reader(const Scales& /*from*/, const product_job& /*job*/, coordinate /*corner*/, int /*n*/) {}
  [[nodiscard]] MFMAFRAG_DEVICE stored load(int /*step*/) const { return {}; }
  static MFMAFRAG_DEVICE factors combine(stored /*loaded*/) { return {}; }
};

template <class OfA, class OfB>
class scale_reader<both_scales<OfA, OfB>> {
  using row_numbers = per_row<fresh_sums, int>;
  static constexpr int rows = row_numbers::num_elements, halves = widest_tile / most_fresh;
  template <class Of>
  using scale_of = conditional<Of::in_loop, typename Of::scale_type, float>;

 public:
  /// As they lie in memory. Nothing waits for them until they are combined.
  struct stored {
    scale_of<OfA> of_a[rows];
    scale_of<OfB> of_b[halves];
  };

  struct factors {
    float of[halves][rows];

    [[nodiscard]] MFMAFRAG_DEVICE float add(float total, float fresh, int slot, int half) const {
      constexpr auto row_of = projected_slots<map_of<fresh_sums>, axis::row>();
      return fmaf(fresh, of[half][row_of[slot]], total);
    }
  };

  /// The warp's sums start at `corner` of D. Rows and columns beyond it get the scales of its edge.
  MFMAFRAG_DEVICE scale_reader(const both_scales<OfA, OfB>& from, const product_job& job,
                               [[maybe_unused]] coordinate corner, [[maybe_unused]] int n)
      : from_(from), k_begin_(job.k_begin), last_step_((job.k_count - 1) / swizzled_line_bytes) {
    [[maybe_unused]] const row_numbers own = map_with_coordinates(row_number(), row_numbers{});
    if constexpr (OfA::in_loop) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < rows; ++i)
        of_a_[i] = from.of_a.index_of_line(job.batch, smaller(corner.row + own.x[i], job.end_row - 1));
    }
    if constexpr (OfB::in_loop) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < halves; ++i)
        of_b_[i] = from.of_b.index_of_line(job.batch, smaller(corner.col + i * most_fresh, n - 1));
    }
  }

  /// A step beyond the last gets the last one's.
  [[nodiscard]] MFMAFRAG_DEVICE stored load(int step) const {
    const unsigned k = k_begin_ + smaller(step, last_step_) * swizzled_line_bytes;
    stored loaded;
    load_each(loaded.of_a, from_.of_a, of_a_, k);
    load_each(loaded.of_b, from_.of_b, of_b_, k);
    return loaded;
  }

  static MFMAFRAG_DEVICE factors combine(const stored& loaded) {
    factors all;
    MFMAFRAG_UNROLL
    for (int i = 0; i < halves * rows; ++i)
      all.of[i / rows][i % rows] =
          detail::exact_value(loaded.of_b[i / rows]) * detail::exact_value(loaded.of_a[i % rows]);
    return all;
  }

 private:
  struct row_number {
    MFMAFRAG_DEVICE int operator()(int /*nothing*/, int row, int /*col*/) const { return row; }
  };

  template <class Of, int Count>
  static MFMAFRAG_DEVICE void load_each(scale_of<Of> (&to)[Count], [[maybe_unused]] const Of& from,
                                        [[maybe_unused]] const size_t (&lines)[Count], [[maybe_unused]] unsigned k) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; ++i) {
      if constexpr (Of::in_loop) {
        to[i] = from.scales[lines[i] + from.index_of_k(k)];
      } else {
        to[i] = 1;
      }
    }
  }

  const both_scales<OfA, OfB>& from_;
  int k_begin_, last_step_;
  size_t of_a_[rows] = {}, of_b_[halves] = {};
};

}  // namespace mfmafrag::detail::hopper
