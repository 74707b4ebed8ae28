// Adds up the sums that several waves of a workgroup have made for the same part of D, always in the same order.
#pragma once

#include "../../fragment.hpp"
#include "../../wave.hpp"
#include "../device/lanes.hpp"

namespace mfmafrag::detail {

/// Integers are added as unsigned ones, so that they wrap.
template <class Sum>
MFMAFRAG_DEVICE Sum wrapping_sum(Sum one, Sum other) {
  using added = conditional<is_integer(format_of<Sum>), unsigned, Sum>;
  return static_cast<Sum>(static_cast<added>(one) + static_cast<added>(other));
}

/// In LDS, for a workgroup of `Waves`.
template <class Sums, int Waves>
struct team_sums {
  typename Sums::element_type handed[Waves][Sums::num_elements][wave_size];

  /// All waves call this, once. A team is `size` neighbours, and the one that `leads` gets the sum of them all.
  MFMAFRAG_DEVICE void add_up(Sums& sums, int wave, int size, bool leads) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Sums::num_elements; ++i) handed[wave][i][lane_id()] = sums.x[i];
    mfmafrag::synchronize_workgroup();
    for (int other = wave + 1; leads && other < wave + size; ++other) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < Sums::num_elements; ++i) sums.x[i] = wrapping_sum(sums.x[i], handed[other][i][lane_id()]);
    }
  }
};

}  // namespace mfmafrag::detail
