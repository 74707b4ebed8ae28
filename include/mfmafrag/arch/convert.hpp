// Converts a lane's elements to another type, two at a time where the target has an instruction for that.
// Every route gives what `convert_value` gives.
#pragma once

#include "../types.hpp"
#include "targets.hpp"

namespace mfmafrag::detail {

template <class To, class From, int Count>
MFMAFRAG_DEVICE void convert_elements(To (&to)[Count], const From (&from)[Count]) {
  MFMAFRAG_UNROLL
  for (int i = 0; i < Count; ++i) to[i] = mfmafrag::convert_value<To>(from[i]);
}

}  // namespace mfmafrag::detail
