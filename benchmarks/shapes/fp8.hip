// A target has one kind of fp8 at most. The other is compiled for it too, and never run.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include "contender.hpp"

benchmark::contender benchmark::fp8_contender([[maybe_unused]] bool fnuz) {
#ifdef __HIP__
  if (fnuz) return contender_for<mfmafrag::float8_fnuz_t, mfmafrag::bfloat16_t>();
#endif
  return contender_for<mfmafrag::float8_t, mfmafrag::bfloat16_t>();
}
