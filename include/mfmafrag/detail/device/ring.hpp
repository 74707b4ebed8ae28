// A position in a ring of buffers that are filled and read in turn.
#pragma once

#include "../core/config.hpp"

namespace mfmafrag::detail {

template <int Stages>
struct ring_position {
  int stage = 0;
  int parity = 0;  // Of the number of whole laps.

  [[nodiscard]] MFMAFRAG_DEVICE int following() const { return stage == Stages - 1 ? 0 : stage + 1; }

  MFMAFRAG_DEVICE void advance() {
    if (stage == Stages - 1) parity ^= 1;
    stage = following();
  }
};

}  // namespace mfmafrag::detail
