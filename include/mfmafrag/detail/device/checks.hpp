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

/// A check that stops the kernel in every build. Only one with checks says why, since printing takes a stack.
MFMAFRAG_DEVICE void require(bool holds, const char* message) {
  check(holds, message);
  if (!holds) stop_kernel();
}

/// For code that the host runs too, where nothing is checked.
template <class Condition>
MFMAFRAG_HOST_DEVICE void check_on_device([[maybe_unused]] Condition holds, [[maybe_unused]] const char* message) {
  if constexpr (device_pass) check(holds, message);
}

MFMAFRAG_DEVICE void check_whole_wave() {
  if constexpr (checking) {
    check(whole_wave_is_active(), "mfmafrag: all lanes of a wave must take part in an operation on a fragment");
  }
}

/// Compares a hash of the arguments, so that one move between lanes serves for all.
template <class... Numbers>
MFMAFRAG_DEVICE void check_same_in_all_lanes([[maybe_unused]] Numbers... arguments) {
  check_whole_wave();
  if constexpr (checking) {
    unsigned long long mixed = 0;
    ((mixed = (mixed ^ mixed >> 32 ^ static_cast<unsigned long long>(arguments)) * 0x9e3779b97f4a7c15), ...);
    const auto hash = static_cast<unsigned>(mixed >> 32);
    check(hash == read_first_lane(hash),
          "mfmafrag: all lanes of a wave must pass the same pointer, leading dimension, bounds and indices; take a "
          "wave's number from this_wave::index()");
  }
}

}  // namespace mfmafrag::detail
