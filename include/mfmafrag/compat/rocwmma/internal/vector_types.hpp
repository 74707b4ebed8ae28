// rocWMMA's names for vectors of common types and sizes.
#pragma once

#include "vector.hpp"

namespace rocwmma {

#define MFMAFRAG_VECTORS(name, type) \
  using name##x1 = VecT<type, 1>;    \
  using name##x2 = VecT<type, 2>;    \
  using name##x4 = VecT<type, 4>;    \
  using name##x8 = VecT<type, 8>;    \
  using name##x16 = VecT<type, 16>;  \
  using name##x32 = VecT<type, 32>;
MFMAFRAG_VECTORS(VRegI8, int8_t)
MFMAFRAG_VECTORS(VRegUI8, uint8_t)
MFMAFRAG_VECTORS(VRegI32, int32_t)
MFMAFRAG_VECTORS(VRegUI32, uint32_t)
MFMAFRAG_VECTORS(VRegI64, int64_t)
MFMAFRAG_VECTORS(VRegF16, float16_t)
MFMAFRAG_VECTORS(VRegF32, float)
MFMAFRAG_VECTORS(VRegF64, double)
MFMAFRAG_VECTORS(AccRegI32, int32_t)
MFMAFRAG_VECTORS(AccRegF32, float)
MFMAFRAG_VECTORS(AccRegF64, double)
#undef MFMAFRAG_VECTORS

/// A row and a column.
using Coord2d = non_native_vector_base<uint32_t, 2>;

}  // namespace rocwmma
