// What a program needs at its start because LDS is thread-local and widely aligned.
#pragma once

#include <pthread.h>
#include <sys/syscall.h>

#include "program.hpp"

#ifdef __x86_64__
extern "C" __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;
#endif

namespace mfmafrag_emulator::detail {

// The C library takes a thread's variables out of its stack, so all of the program's threads need more.
MFMAFRAG_EMULATOR_ENTRY bool make_room_for_lds() {
  update_program_map();
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  if (pthread_getattr_default_np(&defaults) != 0) return false;
  pthread_attr_getstacksize(&defaults, &bytes);
  for (const module& each : program().modules) bytes += each.tls_bytes;
  pthread_attr_setstacksize(&defaults, (bytes / lds_spacing + 1) * lds_spacing);
  const bool done = pthread_setattr_default_np(&defaults) == 0;
  pthread_attr_destroy(&defaults);
  return done;
}
[[maybe_unused]] inline const bool threads_have_room = make_room_for_lds();

#ifdef __x86_64__
inline void do_nothing() {}

// GNU ld leaves a hole before thread-local variables that are aligned to more than a page, inside the range that the
// loader makes read-only, and the loader then gives up. Only the resolver of an indirect function runs before that,
// when no library can be called yet. So one maps the holes between the program's segments.
static void (*map_holes())() asm("mfmafrag_emulator_map_holes");
MFMAFRAG_EMULATOR_UNCHECKED __attribute__((used)) static void (*map_holes())() {
  constexpr std::uintptr_t page = 4096;
  const auto* segments =
      reinterpret_cast<const ElfW(Phdr)*>(reinterpret_cast<const char*>(&__ehdr_start) + __ehdr_start.e_phoff);
  std::uintptr_t base = 0, end = 0;
  for (const auto* segment = segments; segment != segments + __ehdr_start.e_phnum; ++segment) {
    if (segment->p_type != PT_LOAD) continue;
    if (end == 0) base = address_of(&__ehdr_start) - segment->p_vaddr;
    const std::uintptr_t begin = (base + segment->p_vaddr) / page * page;
    if (end != 0 && begin > end) {
      long call = SYS_mmap;
      asm volatile("mov %4, %%r10; mov $-1, %%r8; xor %%r9, %%r9; syscall"
                   : "+a"(call)
                   : "D"(end), "S"(begin - end), "d"(PROT_NONE), "i"(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE)
                   : "rcx", "r8", "r9", "r10", "r11", "memory");
    }
    end = (base + segment->p_vaddr + segment->p_memsz + page - 1) / page * page;
  }
  return do_nothing;
}
#ifdef __clang__  // Its attribute would make the symbol global, and two sources could not be linked.
asm(".type mfmafrag_emulator_holes, @gnu_indirect_function; .set mfmafrag_emulator_holes, mfmafrag_emulator_map_holes");
void holes_are_mapped() asm("mfmafrag_emulator_holes");
#else
static void holes_are_mapped() __attribute__((ifunc("mfmafrag_emulator_map_holes")));
#endif
[[maybe_unused]] static const bool has_loaded = (holes_are_mapped(), true);
#endif

}  // namespace mfmafrag_emulator::detail
