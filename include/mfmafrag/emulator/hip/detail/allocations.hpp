// Device memory: poisoned blocks of the heap, and a table of them in the order of their addresses.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "state.hpp"

// Where `__managed__` variables lie with --strict. The linker defines the two if there are any.
extern "C" __attribute__((weak)) char __start_mfmafrag_managed[], __stop_mfmafrag_managed[];

namespace mfmafrag_emulator::detail {

// Host threads take turns on the device. A launch holds it, so kernels may read the table without.
inline pthread_mutex_t runtime_mutex = PTHREAD_MUTEX_INITIALIZER;

// A GPU allocates whole pages, so programs that overrun a block a little run there, and would corrupt the
// heap here. Slack lets them finish and be told. AddressSanitizer does better: it stops at the access.
#ifdef MFMAFRAG_EMULATOR_ASAN
inline constexpr std::size_t slack_before = 0, slack_after = 0, quarantine_bytes = 0;
#else
inline constexpr std::size_t slack_before = 4 << 10, slack_after = 64 << 10;
// This much freed memory is kept from being reused, so that a stale pointer stays wrong.
inline constexpr std::size_t quarantine_bytes = 64 << 20;
#endif

struct allocation : address_range {
  char* block = nullptr;  // With its slack. Null for memory that the host has only registered.
  bool was_warned_of = false;

  // Where a pointer that was derived from it may point.
  [[nodiscard]] bool is_near(std::uintptr_t address) const {
    const std::size_t before = block == nullptr ? 0 : slack_before + 16, after = block == nullptr ? 0 : slack_after;
    return address_range{begin - before, before + bytes + after + 1}.holds(address);
  }
};

struct allocation_table {
  std::vector<allocation> live, freed;
  std::size_t freed_bytes = 0;
  std::vector<address_range> symbols;  // Those whose addresses the host has been given.

  // The index of the first that begins after `address`.
  [[nodiscard]] std::ptrdiff_t index_after(std::uintptr_t address) const {
    return index_of_first(static_cast<std::ptrdiff_t>(live.size()),
                          [&](std::ptrdiff_t index) { return live[index].begin > address; });
  }
};

inline allocation_table& allocations() {
  static allocation_table& table = *new allocation_table;  // Never destroyed, since static destructors free memory.
  return table;
}

// What kernels have allocated; see kernel_heap.hpp.
inline allocation_table& kernel_heap() {
  static allocation_table& table = *new allocation_table;
  return table;
}

// The allocation that holds `address` or is near it, or null.
inline allocation* find_allocation(std::uintptr_t address, allocation_table& table = allocations()) {
  std::vector<allocation>& live = table.live;
  const auto after = live.begin() + table.index_after(address);
  if (after != live.begin() && after[-1].is_near(address)) return &after[-1];
  return after != live.end() && after->is_near(address) ? &*after : nullptr;
}

inline void add_allocation(const allocation& added, allocation_table& table = allocations()) {
  table.live.insert(table.live.begin() + table.index_after(added.begin), added);
}

inline void remove_allocation(const allocation& removed, allocation_table& table = allocations()) {
  std::vector<allocation>& live = table.live;
  live.erase(live.begin() + (&removed - live.data()));
}

// Whether the host may give a kernel that address. A card has its own copy of a `__device__` variable, at another.
inline bool is_device_pointer(std::uintptr_t address, bool is_strict) {
  if (find_allocation(address) != nullptr || find_allocation(address, kernel_heap()) != nullptr) return true;
  if (module_at(address) == nullptr) return false;
  if (!is_strict || function_before(address + 1) == address) return true;
  for (const address_range& symbol : allocations().symbols) {
    if (address - symbol.begin <= symbol.bytes) return true;
  }
  return address >= address_of(__start_mfmafrag_managed) && address <= address_of(__stop_mfmafrag_managed);
}

MFMAFRAG_EMULATOR_ENTRY void* allocate_on_device(std::size_t bytes) {
  constexpr std::size_t slack = slack_before + slack_after;
  void* memory = nullptr;
  if (bytes == 0 || bytes > PTRDIFF_MAX - slack || posix_memalign(&memory, 256, bytes + slack) != 0) return nullptr;
  auto* block = static_cast<char*>(std::memset(memory, poison, bytes + slack));
  const scoped_lock lock(runtime_mutex);
  add_allocation({{address_of(block + slack_before), bytes}, block});
  return block + slack_before;
}

inline bool is_all_poison(const char* memory, std::size_t bytes) {
  return bytes == 0 || (*memory == static_cast<char>(poison) && std::memcmp(memory, memory + 1, bytes - 1) == 0);
}

MFMAFRAG_EMULATOR_ENTRY void free_on_device(const allocation& owner) {
  const bool overran = !is_all_poison(owner.block + slack_before + owner.bytes, slack_after);
  if (overran || !is_all_poison(owner.block, slack_before)) {
    warn(no_lane, "warning: a block of %zu bytes was written %s; -fsanitize=address shows where", owner.bytes,
         overran ? "past its end" : "before its start");
  }
  allocation_table& table = allocations();
  if (owner.bytes < quarantine_bytes) std::memset(owner.block + slack_before, poison, owner.bytes);
  table.freed.push_back(owner);
  table.freed_bytes += owner.bytes + slack_after;
  remove_allocation(owner);
  while (table.freed_bytes > quarantine_bytes) {
    std::free(table.freed.front().block);
    table.freed_bytes -= table.freed.front().bytes + slack_after;
    table.freed.erase(table.freed.begin());
  }
}

}  // namespace mfmafrag_emulator::detail
