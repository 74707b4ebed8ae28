// Device assertions. -DMFMAFRAG_CHECKS turns them on, as the emulator does.
#pragma once

#include "lanes.hpp"

#if defined(MFMAFRAG_CHECKS) && !defined(MFMAFRAG_RUNTIME_COMPILATION)
#include <cstdio>
#endif

namespace mfmafrag::detail {

#ifdef MFMAFRAG_CHECKS
inline constexpr bool checking = true;

MFMAFRAG_DEVICE void check(bool holds, const char* message) {
  if (holds) return;
#ifdef MFMAFRAG_ON_FAILED_CHECK
  MFMAFRAG_ON_FAILED_CHECK(message);
#else
  printf("%s\n", message);
  stop_kernel();
#endif
}
#else
inline constexpr bool checking = false;

MFMAFRAG_DEVICE void check(bool /*holds*/, const char* /*message*/) {}
#endif

MFMAFRAG_DEVICE void check_whole_wave() {
  if constexpr (checking) {
    check(whole_wave_is_active(), "mfmafrag: all lanes of a wave must take part in an operation on a fragment");
  }
}

}  // namespace mfmafrag::detail
