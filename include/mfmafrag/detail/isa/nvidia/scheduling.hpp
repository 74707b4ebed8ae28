// NVIDIA takes no hints about scheduling. See amd/scheduling.hpp for what they ask.
#pragma once

#include "../runtime.hpp"

namespace mfmafrag::detail {

MFMAFRAG_DEVICE void keep_order() {}

template <int Priority>
MFMAFRAG_DEVICE void set_wave_priority() {}

template <int Loads>
MFMAFRAG_DEVICE void interleave_loads() {}

}  // namespace mfmafrag::detail
