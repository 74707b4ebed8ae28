// What the running program's own files say: where its variables lie, and what its symbols are called.
#pragma once

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "language.hpp"

namespace mfmafrag_emulator::detail {

struct address_range {
  std::uintptr_t begin = 0;
  std::size_t bytes = 0;

  [[nodiscard]] MFMAFRAG_EMULATOR_INLINE bool holds(std::uintptr_t address, std::size_t count = 1) const {
    return address - begin < bytes && count <= begin + bytes - address;
  }
};

template <class Pointer>
MFMAFRAG_EMULATOR_INLINE std::uintptr_t address_of(Pointer pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

// The first index below `count` for which `holds` does, as it must for all later ones. <algorithm> is slow to compile.
template <class Index, class Predicate>
Index index_of_first(Index count, Predicate holds) {
  Index low = 0;
  while (low < count) {
    const Index middle = low + (count - low) / 2;
    holds(middle) ? count = middle : low = middle + 1;
  }
  return low;
}

using elf_symbol = ElfW(Sym);

// The executable, or a shared library.
struct module {
  std::string path;
  std::uintptr_t base = 0;
  address_range image;  // Its code and its static variables.
  std::size_t tls_id = 0, tls_bytes = 0;
  std::size_t tls_initialised = 0;  // LDS lies behind this many bytes.
  bool has_lds = false;
  const elf_symbol *symbols = nullptr, *symbols_end = nullptr;  // Read only if it has LDS, and null if stripped.
  const char* names = nullptr;
};

inline void read_symbols(module& from) {
  const int file = open(from.path.c_str(), O_RDONLY | O_CLOEXEC);
  const auto bytes = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  const void* mapping = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (mapping == MAP_FAILED) return;
  const auto* contents = static_cast<const char*>(mapping);
  const auto& header = *static_cast<const ElfW(Ehdr)*>(mapping);
  const auto* sections = reinterpret_cast<const ElfW(Shdr)*>(contents + header.e_shoff);
  for (const auto* section = sections; section != sections + header.e_shnum; ++section) {
    if (section->sh_type != SHT_SYMTAB) continue;
    from.symbols = reinterpret_cast<const elf_symbol*>(contents + section->sh_offset);
    from.symbols_end = from.symbols + section->sh_size / sizeof(elf_symbol);
    from.names = contents + sections[section->sh_link].sh_offset;
  }
}

inline module describe_module(const dl_phdr_info& info) {
  module found;
  found.path = info.dlpi_name[0] != 0 ? info.dlpi_name : "/proc/self/exe";
  found.base = info.dlpi_addr;
  found.tls_id = info.dlpi_tls_modid;
  for (const auto* segment = info.dlpi_phdr; segment != info.dlpi_phdr + info.dlpi_phnum; ++segment) {
    if (segment->p_type == PT_LOAD) {
      if (found.image.bytes == 0) found.image.begin = found.base + segment->p_vaddr;
      found.image.bytes = found.base + segment->p_vaddr + segment->p_memsz - found.image.begin;
    } else if (segment->p_type == PT_TLS) {
      found.tls_bytes = segment->p_memsz;
      found.tls_initialised = segment->p_filesz;
      found.has_lds = segment->p_align >= lds_spacing;
    }
  }
  if (found.has_lds) read_symbols(found);
  return found;
}

struct program_map {
  std::vector<module> modules;     // The executable is the first.
  unsigned long long version = 0;  // Changes when a library is loaded or unloaded.
};

inline program_map& program() {
  static program_map& map = *new program_map;  // Never destroyed, since a static destructor may launch a kernel.
  return map;
}

// No kernel may be running.
inline void update_program_map() {
  unsigned long long version = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* result) {
        *static_cast<unsigned long long*>(result) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &version);
  if (version == program().version) return;
  program() = {{}, version};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void*) {
        program().modules.push_back(describe_module(*info));
        return 0;
      },
      nullptr);
}

inline const module* module_at(std::uintptr_t address) {
  for (const module& each : program().modules) {
    if (each.image.holds(address)) return &each;
  }
  return nullptr;
}

// What one of binutils' programs prints about a module, or null. Close it with pclose.
inline std::FILE* run_on_module(const char* command, const module& owner, const char* arguments) {
  const bool is_executable = &owner == program().modules.data();
  const std::string file = is_executable ? "/proc/" + std::to_string(getpid()) + "/exe" : owner.path;
  if (file.find('\'') != std::string::npos) return nullptr;
  return popen((std::string(command) + " '" + file + "' " + arguments + " 2>/dev/null").c_str(), "r");
}

// The mangled name of a function in a module that has LDS, or null.
inline const char* function_name(std::uintptr_t address) {
  const module* owner = module_at(address);
  if (owner == nullptr) return nullptr;
  for (const elf_symbol* symbol = owner->symbols; symbol != owner->symbols_end; ++symbol) {
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && owner->base + symbol->st_value == address)
      return owner->names + symbol->st_name;
  }
  return nullptr;
}

}  // namespace mfmafrag_emulator::detail
