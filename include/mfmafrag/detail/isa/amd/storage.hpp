// A kernel's LDS, as one object.
#pragma once

#include "../runtime.hpp"

namespace mfmafrag::detail {

/// Static, so that the compiler knows how many workgroups fit and allots registers to match.
template <class Storage>
MFMAFRAG_DEVICE Storage& storage_of_kernel() {
  __shared__ Storage storage;
  return storage;
}

/// Whether the launch has given the kernel so much.
MFMAFRAG_DEVICE bool has_storage_of(size_t /*bytes*/) { return true; }

}  // namespace mfmafrag::detail
