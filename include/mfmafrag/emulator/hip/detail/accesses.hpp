// Checks one lane's access to memory: the library's, a builtin's, or with --strict any at all.
#pragma once

#include "allocations.hpp"
#include "global_races.hpp"
#include "races.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

// What the running kernel has lately touched, so that most accesses need no search.
struct recent_memory {
  static constexpr int count = 8;
  lds_region* regions[count] = {};
  address_range allowed[count];
  unsigned next_region = 1, next_allowed = 1;
};

inline thread_local recent_memory recent;

inline constexpr const char* advice_on_host_memory =
    "it is the host's, or has been freed. Use hipMalloc, hipMallocManaged, hipHostRegister or hipGetSymbolAddress";

// The variable that holds the access. It is null if the program was stripped of its symbols, or if a plain access is
// to something else that is thread-local.
inline lds_region* find_lds_region(std::uintptr_t address, std::size_t bytes, touch kind, const call_path& path) {
  lds_region* nearest = &lds().dynamic;
  const auto distance = [&](const lds_region& region) {
    return address < region.begin  ? region.begin - address
           : region.holds(address) ? 0
                                   : address + 1 - region.begin - region.bytes;
  };
  for (lds_region& variable : lds().variables) {
    if (distance(variable) < distance(*nearest)) nearest = &variable;
  }
  if (lds().variables.empty() && !lds().areas[0].holds(address)) return nullptr;
  for (const address_range& stranger : lds().strangers) {
    if (device.job->sees.every_access && stranger.holds(address, bytes)) return nullptr;
  }
  if (!nearest->holds(address, bytes)) {
    stop(device.lane, "overrun of LDS: %s %zu bytes from byte %td of %s, which has %zu, at %s",
         touch_verbs[static_cast<int>(kind)], bytes, static_cast<std::ptrdiff_t>(address - nearest->begin),
         nearest->name().c_str(), nearest->bytes, source_line(path).c_str());
  }
  bool is_counted = false;
  for (const lds_region* region : lds().used) is_counted |= region == nearest;
  if (!is_counted) count_as_used(*nearest);
  return recent.regions[recent.next_region++ % recent_memory::count] = nearest;
}

inline void check_global_access(std::uintptr_t address, std::size_t bytes, touch kind, const call_path& path) {
  allocation* owner = find_allocation(address);
  const module* in_static = owner == nullptr ? module_at(address) : nullptr;
  if (in_static != nullptr || (owner != nullptr && owner->holds(address, bytes))) {
    recent.allowed[recent.next_allowed++ % recent_memory::count] = owner != nullptr ? *owner : in_static->image;
    return;
  }
  const char* const verb = touch_verbs[static_cast<int>(kind)];
  if (owner == nullptr) {
    if (is_in_lds(address - bytes)) find_lds_region(address, bytes, kind, path);  // A library's LDS ends with no gap.
    const allocation* on_heap = find_allocation(address, kernel_heap());
    if (settings().allows_host_memory || (on_heap != nullptr && on_heap->holds(address, bytes))) return;
    stop(device.lane, "%s %zu bytes at %s that are no device memory: %s", verb, bytes, source_line(path).c_str(),
         advice_on_host_memory);
  }
  wait_for_turn();
  if (owner->was_warned_of) return;
  owner->was_warned_of = true;
  const bool strict = device.job->sees.every_access;
  warn(device.lane, "%soverrun of device memory: %s %zu bytes from byte %td of a block of %zu, at %s",
       strict ? "" : "warning: ", verb, bytes, static_cast<std::ptrdiff_t>(address - owner->begin), owner->bytes,
       source_line(path).c_str());
  if (strict) std::abort();
}

MFMAFRAG_EMULATOR_INLINE bool is_recently_allowed(std::uintptr_t address, std::size_t bytes) {
  for (const address_range& range : recent.allowed) {
    if (range.holds(address, bytes)) return true;
  }
  return false;
}

MFMAFRAG_EMULATOR_INLINE lds_region* recent_region(std::uintptr_t address, std::size_t bytes) {
  for (lds_region* region : recent.regions) {
    if (region != nullptr && region->holds(address, bytes)) return region;
  }
  return nullptr;
}

// Returns the variable, if the access is to LDS.
MFMAFRAG_EMULATOR_INLINE lds_region* check_access(std::uintptr_t address, std::size_t bytes, touch kind,
                                                  call_path& path, bool is_copy = false) {
  lds_region* region = recent_region(address, bytes);
  if (region == nullptr && is_in_lds(address)) {
    region = find_lds_region(address, bytes, kind, path);
  } else if (region == nullptr && !is_recently_allowed(address, bytes)) {
    check_global_access(address, bytes, kind, path);
  }
  if (kind == touch::repeat) return nullptr;
  if (region != nullptr) note_lds_access(*region, address - region->begin, bytes, kind, path, is_copy);
  return region;
}

// How the emulator learns of an access.
enum class seen_as : std::uint8_t {
  announced,  // By the library or a builtin. With --strict it then comes again, as a plain one.
  plain,
  signal,  // One that is there to race: a volatile one, a comparing exchange, or an atomic load or store.
};

// For the running lane.
MFMAFRAG_EMULATOR_ENTRY MFMAFRAG_EMULATOR_UNCHECKED void note_access(const void* pointer, std::size_t bytes, touch kind,
                                                                     seen_as how = seen_as::announced) {
  if (device.runs_emulator) return;
  lane_state& lane = lane_at(device.lane);
  if (kind == touch::repeat) {
    lane.repeats_next_write = true;
    return;
  }
  if (kind == touch::write && lane.repeats_next_write) {
    kind = touch::repeat;
    lane.repeats_next_write = device.job->sees.every_access && how == seen_as::announced;
  }
  const std::uintptr_t address = address_of(pointer);
  if (device.races == nullptr && recent_region(address, bytes) == nullptr && is_recently_allowed(address, bytes))
    return;
  device.runs_emulator = true;
  if (device.in_lockstep && kind != touch::atomic && is_in_lds(address)) keep_in_step();
  if (!lane.stack.stack_holds(pointer)) {
    call_path& path = *MFMAFRAG_EMULATOR_CALLERS_PATH();
    const bool had_unwritten = lds().unwritten.path != nullptr;
    const lds_region* region = check_access(address, bytes, kind, path);
    if (region != nullptr && how == seen_as::plain && !had_unwritten && lds().unwritten.path != nullptr &&
        may_be_padding(*region, address - region->begin, bytes))
      lds().unwritten = {};
    if (device.races != nullptr && kind != touch::repeat && how != seen_as::signal && region == nullptr &&
        !is_in_lds(address))
      device.races->note(address, bytes, kind, path);
  }
  device.runs_emulator = false;
}

}  // namespace mfmafrag_emulator::detail

/// The library's one hook. `kind` is `read` or `write`, or `repeat` ahead of a write that another wave makes too.
#define MFMAFRAG_ON_ACCESS(address, bytes, kind) \
  ::mfmafrag_emulator::detail::note_access(address, bytes, ::mfmafrag_emulator::detail::touch::kind)
