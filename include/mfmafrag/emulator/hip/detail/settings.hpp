// What the environment may change about a run.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace mfmafrag_emulator::detail {

// Whether the variable is `second`. Unset, it is `first`.
inline bool environment_chooses(const char* variable, const char* first, const char* second) {
  const char* value = std::getenv(variable);
  if (value == nullptr || std::strcmp(value, first) == 0) return false;
  if (std::strcmp(value, second) == 0) return true;
  std::fprintf(stderr, "mfmafrag emulator: %s is '%s': choose %s or %s\n", variable, value, first, second);
  std::abort();
}

struct run_settings {
  bool ideal_arithmetic = !environment_chooses("MFMAFRAG_EMULATOR_ARITHMETIC", "ideal", "hardware");
};

inline run_settings& settings() {
  static run_settings chosen;
  return chosen;
}

}  // namespace mfmafrag_emulator::detail
