// The functions that instrumented code calls at each branch and each access. mfmafrag-emulate turns the compiler's
// instrumentation for coverage and for ThreadSanitizer on, and links these in place of their run-time libraries.
#pragma once

#include "accesses.hpp"
#include "waiting.hpp"
#include "wave.hpp"

#define MFMAFRAG_EMULATOR_HOOK extern "C" __attribute__((used, noinline)) MFMAFRAG_EMULATOR_UNCHECKED inline

#ifdef MFMAFRAG_EMULATOR_EVERY_BRANCH
MFMAFRAG_EMULATOR_HOOK void __sanitizer_cov_trace_pc() {
  mfmafrag_emulator::detail::note_branch(__builtin_frame_address(0), __builtin_return_address(0));
}
#ifdef __clang__
MFMAFRAG_EMULATOR_HOOK void __cyg_profile_func_enter(void* /*function*/, void* /*call*/) {}
MFMAFRAG_EMULATOR_HOOK void __cyg_profile_func_exit(void* /*function*/, void* after_call) {
  // The returning function's frame is where its caller's calls of the hook above have theirs.
  mfmafrag_emulator::detail::note_branch(*static_cast<void**>(__builtin_frame_address(0)), after_call);
}
#endif
#endif

#ifdef MFMAFRAG_EMULATOR_LOCKSTEP
namespace mfmafrag_emulator::detail {

// The destinations of pending copies are all of LDS that is checked without --strict.
MFMAFRAG_EMULATOR_INLINE bool is_in_flight(std::uintptr_t address) {
  for (const lds_region* region : lds().used) {
    const std::size_t byte = address - region->begin;
    if (region->holds(address) && byte >> region->stamps.shift < region->stamps.plane)
      return stamp_of(*region, touch::write, byte) == in_flight;
  }
  return false;
}

// A kernel's code also reaches its arguments, which lie on the launching thread's stack, and the emulator's state.
__attribute__((noinline)) MFMAFRAG_EMULATOR_UNCHECKED inline void note_plain_access(const void* pointer,
                                                                                    std::size_t bytes, touch kind,
                                                                                    bool is_volatile = false) {
  if (device.runs_emulator) return;
  const std::uintptr_t address = address_of(pointer);
  constexpr std::size_t reach = lds_spacing / 4;
  if (address_of(lane_at(device.lane).stack.top()) - address <= fiber::stack_bytes ||
      address - address_of(device.block) < sizeof(block_state) || lds().initialised.holds(address) ||
      (kind == touch::read && address - address_of(device.job) + reach < 2 * reach))
    return;
#ifdef MFMAFRAG_EMULATOR_EVERY_ACCESS
  constexpr bool is_strict = true;
#else
  constexpr bool is_strict = false;
#endif
  device.in_lockstep = device.runs_emulator = true;  // The launch may be in another source.
  const bool is_lds = is_in_lds(address), is_checked = is_strict || (is_lds && is_in_flight(address));
  if (is_volatile && kind == touch::read) note_poll(pointer);
  if (is_volatile && kind == touch::write) ++device.done.changes;
  if (is_lds ? !is_checked : is_volatile) keep_in_step();  // note_access does so for the rest of LDS.
  device.runs_emulator = false;
  if (is_volatile) note_signal(kind);
  if (is_checked) note_access(pointer, bytes, kind, is_volatile ? seen_as::signal : seen_as::plain);
}

// One of the compiler's own atomics, which has its fence within it.
MFMAFRAG_EMULATOR_INLINE void note_ordering(touch kind, int order) {
  if (device.runs_emulator) return;
  if (kind != touch::read && order >= __ATOMIC_RELEASE) note_fence(reach::device);
  note_signal(kind);
}

}  // namespace mfmafrag_emulator::detail

#define MFMAFRAG_EMULATOR_NOTE(address, bytes, ...)                                       \
  ::mfmafrag_emulator::detail::note_plain_access(const_cast<const void*>(address), bytes, \
                                                 ::mfmafrag_emulator::detail::touch::__VA_ARGS__)

#define MFMAFRAG_EMULATOR_ACCESS(prefix, kind, bytes, is_volatile)     \
  MFMAFRAG_EMULATOR_HOOK void __tsan_##prefix##kind##bytes(void* at) { \
    MFMAFRAG_EMULATOR_NOTE(at, bytes, kind, is_volatile);              \
  }
#define MFMAFRAG_EMULATOR_ACCESSES(kind, bytes)            \
  MFMAFRAG_EMULATOR_ACCESS(, kind, bytes, false)           \
  MFMAFRAG_EMULATOR_ACCESS(unaligned_, kind, bytes, false) \
  MFMAFRAG_EMULATOR_ACCESS(volatile_, kind, bytes, true)   \
  MFMAFRAG_EMULATOR_ACCESS(unaligned_volatile_, kind, bytes, true)
#define MFMAFRAG_EMULATOR_SIZE(bytes) MFMAFRAG_EMULATOR_ACCESSES(read, bytes) MFMAFRAG_EMULATOR_ACCESSES(write, bytes)

MFMAFRAG_EMULATOR_SIZE(1)
MFMAFRAG_EMULATOR_SIZE(2)
MFMAFRAG_EMULATOR_SIZE(4)
MFMAFRAG_EMULATOR_SIZE(8)
MFMAFRAG_EMULATOR_SIZE(16)

MFMAFRAG_EMULATOR_HOOK void __tsan_init() {}
MFMAFRAG_EMULATOR_HOOK void __tsan_vptr_read(void* /*at*/) {}
MFMAFRAG_EMULATOR_HOOK void __tsan_vptr_update(void* /*at*/, void* /*table*/) {}
MFMAFRAG_EMULATOR_HOOK void __tsan_read_range(void* at, long bytes) { MFMAFRAG_EMULATOR_NOTE(at, bytes, read); }
MFMAFRAG_EMULATOR_HOOK void __tsan_write_range(void* at, long bytes) { MFMAFRAG_EMULATOR_NOTE(at, bytes, write); }

// With --strict the linker sends the C library's three here too, since g++ leaves them to the run-time library.
#ifdef MFMAFRAG_EMULATOR_EVERY_ACCESS
#define MFMAFRAG_EMULATOR_BULK(name, Source, note_source)                                \
  extern "C" void* __real_##name(void* to, Source from, std::size_t bytes);              \
  MFMAFRAG_EMULATOR_HOOK void* __wrap_##name(void* to, Source from, std::size_t bytes) { \
    if (bytes > 0) note_source, MFMAFRAG_EMULATOR_NOTE(to, bytes, write);                \
    return __real_##name(to, from, bytes);                                               \
  }                                                                                      \
  MFMAFRAG_EMULATOR_HOOK void* __tsan_##name(void* to, Source from, std::size_t bytes) { \
    return __wrap_##name(to, from, bytes);                                               \
  }
#else
#define MFMAFRAG_EMULATOR_BULK(name, Source, note_source)                                \
  MFMAFRAG_EMULATOR_HOOK void* __tsan_##name(void* to, Source from, std::size_t bytes) { \
    if (bytes > 0) note_source, MFMAFRAG_EMULATOR_NOTE(to, bytes, write);                \
    return std::name(to, from, bytes);                                                   \
  }
#endif

MFMAFRAG_EMULATOR_BULK(memcpy, const void*, MFMAFRAG_EMULATOR_NOTE(from, bytes, read))
MFMAFRAG_EMULATOR_BULK(memmove, const void*, MFMAFRAG_EMULATOR_NOTE(from, bytes, read))
MFMAFRAG_EMULATOR_BULK(memset, int, void())

// The instrumentation replaces atomics, the host's too, so these carry them out. Clang would replace those in here.
#ifdef __clang__
#define MFMAFRAG_EMULATOR_ATOMIC_HOOK \
  extern "C" __attribute__((used, noinline, disable_sanitizer_instrumentation)) MFMAFRAG_EMULATOR_UNCHECKED inline
#else
#define MFMAFRAG_EMULATOR_ATOMIC_HOOK MFMAFRAG_EMULATOR_HOOK
#endif
#define MFMAFRAG_EMULATOR_ORDER(kind) \
  ::mfmafrag_emulator::detail::note_ordering(::mfmafrag_emulator::detail::touch::kind, order)
#define MFMAFRAG_EMULATOR_UPDATE(bits, name, builtin)                                        \
  MFMAFRAG_EMULATOR_ATOMIC_HOOK std::uint##bits##_t __tsan_atomic##bits##_##name(            \
      volatile void* at, std::uint##bits##_t value, int order) {                             \
    MFMAFRAG_EMULATOR_ORDER(atomic);                                                         \
    MFMAFRAG_EMULATOR_NOTE(at, (bits) / 8, atomic);                                          \
    return builtin(static_cast<volatile std::uint##bits##_t*>(at), value, __ATOMIC_SEQ_CST); \
  }
#define MFMAFRAG_EMULATOR_SWAP(bits, name)                                                                          \
  MFMAFRAG_EMULATOR_ATOMIC_HOOK bool __tsan_atomic##bits##_compare_exchange_##name(                                 \
      volatile void* at, void* expected, std::uint##bits##_t value, int order, int) {                               \
    MFMAFRAG_EMULATOR_ORDER(atomic);                                                                                \
    MFMAFRAG_EMULATOR_NOTE(at, (bits) / 8, atomic, true);                                                           \
    return __atomic_compare_exchange_n(static_cast<volatile std::uint##bits##_t*>(at),                              \
                                       static_cast<std::uint##bits##_t*>(expected), value, false, __ATOMIC_SEQ_CST, \
                                       __ATOMIC_SEQ_CST);                                                           \
  }
#define MFMAFRAG_EMULATOR_ATOMICS(bits)                                                                              \
  MFMAFRAG_EMULATOR_UPDATE(bits, exchange, __atomic_exchange_n)                                                      \
  MFMAFRAG_EMULATOR_UPDATE(bits, fetch_add, __atomic_fetch_add)                                                      \
  MFMAFRAG_EMULATOR_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                      \
  MFMAFRAG_EMULATOR_UPDATE(bits, fetch_and, __atomic_fetch_and)                                                      \
  MFMAFRAG_EMULATOR_UPDATE(bits, fetch_or, __atomic_fetch_or)                                                        \
  MFMAFRAG_EMULATOR_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                                      \
  MFMAFRAG_EMULATOR_UPDATE(bits, fetch_nand, __atomic_fetch_nand)                                                    \
  MFMAFRAG_EMULATOR_SWAP(bits, strong)                                                                               \
  MFMAFRAG_EMULATOR_SWAP(bits, weak)                                                                                 \
  MFMAFRAG_EMULATOR_ATOMIC_HOOK std::uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                      \
      volatile void* at, std::uint##bits##_t expected, std::uint##bits##_t value, int order, int) {                  \
    __tsan_atomic##bits##_compare_exchange_strong(at, &expected, value, order, order);                               \
    return expected;                                                                                                 \
  }                                                                                                                  \
  MFMAFRAG_EMULATOR_ATOMIC_HOOK std::uint##bits##_t __tsan_atomic##bits##_load(const volatile void* at, int order) { \
    MFMAFRAG_EMULATOR_ORDER(read);                                                                                   \
    return __atomic_load_n(static_cast<const volatile std::uint##bits##_t*>(at), __ATOMIC_SEQ_CST);                  \
  }                                                                                                                  \
  MFMAFRAG_EMULATOR_ATOMIC_HOOK void __tsan_atomic##bits##_store(volatile void* at, std::uint##bits##_t value,       \
                                                                 int order) {                                        \
    MFMAFRAG_EMULATOR_ORDER(write);                                                                                  \
    __atomic_store_n(static_cast<volatile std::uint##bits##_t*>(at), value, __ATOMIC_SEQ_CST);                       \
  }

MFMAFRAG_EMULATOR_ATOMICS(8)
MFMAFRAG_EMULATOR_ATOMICS(16)
MFMAFRAG_EMULATOR_ATOMICS(32)
MFMAFRAG_EMULATOR_ATOMICS(64)
MFMAFRAG_EMULATOR_ATOMIC_HOOK void __tsan_atomic_thread_fence(int order) {
  using namespace mfmafrag_emulator::detail;
  if (!device.runs_emulator && order >= __ATOMIC_RELEASE) note_fence(reach::device);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
MFMAFRAG_EMULATOR_HOOK void __tsan_atomic_signal_fence(int /*order*/) {}
#endif
