// With --strict, tells what kernels allocate from the host's memory. `new` and `delete` end up here too.
#pragma once

#ifdef MFMAFRAG_EMULATOR_EVERY_ACCESS
#include <dlfcn.h>

#include "instrumentation.hpp"

namespace mfmafrag_emulator::detail {

// The function that would have been called otherwise. These run before any constructor.
template <class Function>
MFMAFRAG_EMULATOR_INLINE Function next_function(Function& found, const char* name) {
  if (found == nullptr) found = reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
  return found;
}

// Blocks of another source's launch may be running side by side.
MFMAFRAG_EMULATOR_INLINE bool runs_checked_kernel() { return !device.runs_emulator && device.job->sees.every_access; }

}  // namespace mfmafrag_emulator::detail

extern "C" __attribute__((weak)) MFMAFRAG_EMULATOR_UNCHECKED void* malloc(std::size_t bytes) noexcept {
  using namespace mfmafrag_emulator::detail;
  static void* (*next)(std::size_t) = nullptr;
  void* const memory = next_function(next, "malloc")(bytes);
  if (memory == nullptr || !runs_checked_kernel()) return memory;
  const unobserved unseen;
  add_allocation({{address_of(memory), bytes}}, kernel_heap());
  return memory;
}

extern "C" __attribute__((weak)) MFMAFRAG_EMULATOR_UNCHECKED void free(void* memory) noexcept {
  using namespace mfmafrag_emulator::detail;
  static void (*next)(void*) = nullptr;
  if (runs_checked_kernel()) {
    const unobserved unseen;
    if (const allocation* owner = find_allocation(address_of(memory), kernel_heap())) {
      if (device.races != nullptr) device.races->forget(*owner);
      remove_allocation(*owner, kernel_heap());
    }
  }
  next_function(next, "free")(memory);
}
#endif
