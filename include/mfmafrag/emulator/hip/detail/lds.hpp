// The LDS of a thread's block: where each variable lies, and what it holds before it is written.
#pragma once

#include <cxxabi.h>

#include <cstdint>
#include <new>
#include <string>
#include <vector>

#include "state.hpp"

extern "C" void* __tls_get_addr(void* module_and_offset);

namespace mfmafrag_emulator::detail {

// What LDS holds at the start of a block: NaN in f16, bf16, f32 and f64, and unlike anything that a kernel writes.
inline constexpr std::uint64_t fresh_lds = 0xfff7'ffc3'ff99'ffa5;
// So many bytes behind a variable are looked at when a block ends.
inline constexpr std::size_t watched_bytes = 4096;

// See races.hpp. It has a cell for each word, until an access is to part of one.
struct stamp_table {
  std::uint32_t* cells = nullptr;  // Three planes: for reads, writes and atomics.
  std::size_t plane = 0;
  int shift = 2;  // From a byte to its cell.
  bool has_atomics = false;
};

// A __shared__ variable, or the dynamic LDS.
struct lds_region : address_range {
  char* memory = nullptr;        // At a multiple of 8.
  std::size_t gap = 0;           // Bytes behind it that nothing else uses.
  const char* symbol = nullptr;  // Null for the dynamic LDS.
  stamp_table stamps = {};

  [[nodiscard]] std::string name() const {
    if (symbol == nullptr) return "the dynamic LDS";
    char* demangled = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
    const std::string whole = demangled != nullptr && symbol[0] == '_' ? demangled : symbol;
    std::free(demangled);
    return "`" + whole.substr(whole.rfind(':') + 1) + "`";
  }

  [[nodiscard]] MFMAFRAG_EMULATOR_UNCHECKED bool is_fresh(std::size_t from, std::size_t to) const {
    for (; from < to && from % 8 == 0 && to - from >= 8; from += 8) {
      if (*reinterpret_cast<const std::uint64_t*>(memory + from) != fresh_lds) return false;
    }
    for (; from < to; ++from) {
      if (memory[from] != static_cast<char>(fresh_lds >> from % 8 * 8)) return false;
    }
    return true;
  }

  [[nodiscard]] std::size_t watched_end() const { return bytes + (gap < watched_bytes ? gap : watched_bytes); }

  MFMAFRAG_EMULATOR_UNCHECKED void refresh() const {
    const std::size_t end = watched_end();
    for (std::size_t word = 0; word < end / 8; ++word) reinterpret_cast<std::uint64_t*>(memory)[word] = fresh_lds;
    for (std::size_t at = end / 8 * 8; at < end; ++at) memory[at] = static_cast<char>(fresh_lds >> at % 8 * 8);
  }

  void prepare() const {
#ifdef MFMAFRAG_EMULATOR_ASAN
    __asan_unpoison_memory_region(memory, bytes);
    __asan_poison_memory_region(memory + bytes, gap);
#endif
    refresh();
  }
};

struct lds_read {
  const lds_region* region = nullptr;
  std::size_t byte = 0;
  int wave = 0, lane = 0;
  const call_path* path = nullptr;
};

struct lds_state {
  unsigned long long program_version = 0;
  std::vector<lds_region> variables;
  std::vector<address_range> strangers;  // Other thread-local variables that lie among them.
  std::vector<address_range> areas;      // Where LDS lies, with its gaps.
  address_range initialised;             // The thread's variables among which the emulator's own lie.
  lds_region dynamic;
  lds_read unwritten;  // The block's first read of what nobody wrote.
  // Those that the running kernel declares, or has been seen to touch.
  std::vector<lds_region*> used;
  std::size_t used_bytes = 0;
  std::uintptr_t last_kernel = 0;
  std::string last_prefix;  // Of the symbols of that kernel's own variables.
};

inline thread_local per_thread<lds_state*> lds_of_thread{nullptr};
MFMAFRAG_EMULATOR_INLINE lds_state& lds() { return *lds_of_thread.value; }

// Where this thread's copy of each module's thread-local variables begins, by the module's number.
inline std::vector<char*> thread_local_blocks() {
  for (const module& each : program().modules) {
    std::size_t index[] = {each.tls_id, 0};
    if (each.has_lds) __tls_get_addr(index);  // A library's are made on first use.
  }
  std::vector<char*> blocks;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* result) {
        auto& found = *static_cast<std::vector<char*>*>(result);
        if (found.size() <= info->dlpi_tls_modid) found.resize(info->dlpi_tls_modid + 1);
        found[info->dlpi_tls_modid] = static_cast<char*>(info->dlpi_tls_data);
        return 0;
      },
      &blocks);
  return blocks;
}

// Other variables may happen to be aligned like LDS, which does harm only if a worker uses them: the compiler's guards,
// a sanitizer's state, and the references that stand for `extern __shared__` arrays.
inline bool is_used_by_runtime(const char* symbol) {
  const char* name = symbol + (std::strncmp(symbol, "_ZN", 3) == 0 ? 3 + std::strspn(symbol + 3, "0123456789") : 0);
  return std::strncmp(name, "__", 2) == 0 || std::strncmp(symbol, "_ZG", 3) == 0 ||
         std::strstr(symbol, "B11dynamic_lds") != nullptr;
}

inline void find_variables(const module& owner, const std::vector<char*>& blocks) {
  char* const block = blocks[owner.tls_id];
  std::vector<char*> neighbours = blocks;
  std::size_t bytes = owner.tls_bytes;
#ifdef __x86_64__
  // The executable's block is padded to its alignment, though the C library may put other modules' at the far end.
  if (&owner == program().modules.data()) bytes += -address_of(block + bytes) % lds_spacing;
#endif
  for (const char* other : blocks) {
    if (address_range{address_of(block) + 1, bytes}.holds(address_of(other))) bytes = other - block;
  }
  neighbours.push_back(block + bytes);
  lds().areas.push_back({address_of(block + owner.tls_initialised), bytes - owner.tls_initialised});

  std::vector<lds_region>& variables = lds().variables;
  const std::size_t first = variables.size();
  for (const elf_symbol* symbol = owner.symbols; symbol != owner.symbols_end; ++symbol) {
    if (ELF64_ST_TYPE(symbol->st_info) != STT_TLS || symbol->st_shndx == SHN_UNDEF || symbol->st_size == 0) continue;
    char* const memory = neighbours.emplace_back(block + symbol->st_value);
    const char* const name = owner.names + symbol->st_name;
    const bool is_spaced = symbol->st_value >= owner.tls_initialised && address_of(memory) % lds_spacing == 0;
    if (is_spaced && !is_used_by_runtime(name))
      variables.push_back({{address_of(memory), symbol->st_size}, memory, SIZE_MAX, name});
    else
      lds().strangers.push_back({address_of(memory), symbol->st_size});
  }
  for (std::size_t index = first; index < variables.size(); ++index) {
    lds_region& variable = variables[index];
    for (const char* next : neighbours) {
      const std::size_t distance = address_of(next) - (variable.begin + variable.bytes);
      if (distance < variable.gap) variable.gap = distance;
    }
    variable.prepare();
  }
}

inline constexpr std::size_t dynamic_lds_room = lds_bytes + lds_spacing;

// Once for each thread, and again when a library is loaded.
inline void find_lds() {
  if (lds_of_thread.value == nullptr) {
    lds_of_thread.value = new lds_state;
    lds().dynamic.memory =
        static_cast<char*>(operator new(lds_spacing + dynamic_lds_room, std::align_val_t{lds_spacing}));
    lds().dynamic.memory += lds_spacing;
    lds().dynamic.begin = address_of(lds().dynamic.memory);
#ifdef MFMAFRAG_EMULATOR_ASAN
    __asan_poison_memory_region(lds().dynamic.memory - lds_spacing, lds_spacing);
#endif
  }
  if (lds().program_version == program().version) return;
  lds().program_version = program().version;
  for (const lds_region& variable : lds().variables) delete[] variable.stamps.cells;
  lds().variables.clear();
  lds().strangers.clear();
  lds().areas = {{lds().dynamic.begin - lds_spacing, lds_spacing + dynamic_lds_room}};
  const std::vector<char*> blocks = thread_local_blocks();
  for (const module& each : program().modules) {
    if (each.has_lds) find_variables(each, blocks);
    const address_range initialised{address_of(blocks[each.tls_id]), each.tls_initialised};
    if (initialised.holds(address_of(&device))) lds().initialised = initialised;
  }
}

inline bool is_in_lds(std::uintptr_t address) {
  for (const address_range& area : lds().areas) {
    if (area.holds(address)) return true;
  }
  return false;
}

inline void count_as_used(lds_region& region) {
  lds().used.push_back(&region);
  lds().used_bytes += region.bytes;
  if (lds().used_bytes <= lds_bytes) return;
  std::string parts;
  for (const lds_region* part : lds().used) {
    if (part->bytes > 0) parts += (parts.empty() ? "" : ", ") + part->name() + " takes " + std::to_string(part->bytes);
  }
  stop(no_lane, "needs %zu bytes of LDS, and the target has %u: %s", lds().used_bytes, lds_bytes, parts.c_str());
}

// How the mangled names of a function's static variables begin.
inline std::string prefix_of_variables(const char* function) {
  if (function == nullptr) return "?";
  if (std::strncmp(function, "_Z", 2) == 0) return std::string("_ZZ") + (function + 2) + "E";
  return "_ZZ" + std::to_string(std::strlen(function)) + function + "E";
}

inline void prepare_lds(const launch_job& job) {
  find_lds();
  lds_state& state = lds();
  state.dynamic.bytes = job.shape.shared_bytes;
  state.dynamic.gap = dynamic_lds_room - state.dynamic.bytes;
  state.dynamic.prepare();
  state.used.clear();
  state.used_bytes = 0;
  count_as_used(state.dynamic);
  if (job.address == 0) return;
  if (job.address != state.last_kernel) state.last_prefix = prefix_of_variables(function_name(job.address));
  state.last_kernel = job.address;
  for (lds_region& variable : state.variables) {
    if (std::strncmp(variable.symbol, state.last_prefix.c_str(), state.last_prefix.size()) == 0)
      count_as_used(variable);
  }
}

// At the end of a block.
inline void refresh_lds() {
  for (const lds_region* region : lds().used) {
    if (!region->is_fresh(region->bytes, region->watched_end())) {
      stop(no_lane, "wrote past the end of %s, which has %zu bytes: mfmafrag-emulate --strict shows where",
           region->name().c_str(), region->bytes);
    }
    region->refresh();
  }
}

// What `extern __shared__` arrays are bound to.
struct dynamic_lds {
  template <class Array>
  MFMAFRAG_EMULATOR_UNCHECKED operator Array&() const {
    if (device.job == nullptr) stop(no_lane, "dynamic LDS is used outside a kernel");
    return *reinterpret_cast<Array*>(lds().dynamic.memory);
  }
};

}  // namespace mfmafrag_emulator::detail

/// Declares `name` as the block's dynamic LDS, as `extern __shared__ type name[];` does.
#define HIP_DYNAMIC_SHARED(type, name) \
  auto* const name = &static_cast<type&>(::mfmafrag_emulator::detail::dynamic_lds());
