// A kernel's shared memory, as one object. See amd/storage.hpp for the contracts.
#pragma once

#include "../runtime.hpp"

namespace mfmafrag::detail {

/// Static shared memory ends at 48 KiB.
template <class Storage>
MFMAFRAG_DEVICE Storage& storage_of_kernel() {
  extern __shared__ __align__(1024) unsigned char dynamic_storage[];
  return *reinterpret_cast<Storage*>(dynamic_storage);
}

MFMAFRAG_DEVICE bool has_storage_of(size_t bytes) {
  unsigned given;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(given));
  return given >= bytes;
}

}  // namespace mfmafrag::detail
