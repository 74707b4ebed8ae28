// What the environment may change about a run.
#pragma once

#include <sched.h>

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

inline int environment_number(const char* variable, int unset) {
  const char* value = std::getenv(variable);
  if (value == nullptr) return unset;
  char* rest = nullptr;
  const long number = std::strtol(value, &rest, 10);
  if (number > 0 && number <= 1'000'000'000 && *rest == 0) return static_cast<int>(number);
  std::fprintf(stderr, "mfmafrag emulator: %s is '%s': give a positive whole number\n", variable, value);
  std::abort();
}

inline int core_count() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

struct run_settings {
  bool ideal_arithmetic = !environment_chooses("MFMAFRAG_EMULATOR_ARITHMETIC", "ideal", "hardware");
  bool allows_races = environment_chooses("MFMAFRAG_EMULATOR_RACES", "stop", "allow");
  bool allows_unwritten_lds = environment_chooses("MFMAFRAG_EMULATOR_UNWRITTEN_LDS", "stop", "allow");
  bool allows_host_memory = environment_chooses("MFMAFRAG_EMULATOR_HOST_MEMORY", "stop", "allow");
  bool allows_guesses = environment_chooses("MFMAFRAG_EMULATOR_GUESSES", "stop", "allow");
  int threads = environment_number("MFMAFRAG_EMULATOR_THREADS", core_count());
  int compute_units = environment_number("MFMAFRAG_EMULATOR_COMPUTE_UNITS", 0);  // 0 for the card's.
  double patience = environment_number("MFMAFRAG_EMULATOR_PATIENCE", 3);         // In seconds; see waiting.hpp.
};

inline run_settings& settings() {
  static run_settings chosen;
  return chosen;
}

}  // namespace mfmafrag_emulator::detail
