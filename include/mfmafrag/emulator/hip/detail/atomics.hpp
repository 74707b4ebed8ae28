// Atomics. Lanes never interrupt one another, and blocks take turns, so a plain read and write is atomic.
#pragma once

#include <type_traits>

#include "accesses.hpp"
#include "number_formats.hpp"
#include "target.hpp"
#include "waiting.hpp"

namespace mfmafrag_emulator::detail {

// Keeps an argument out of deduction, so that it converts to the type in memory.
template <class T>
using converted = std::enable_if_t<true, T>;

// Integer atomics wrap, which signed arithmetic must not do in C++.
template <class T>
auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return value;
  }
}

// An exchange may be the first write of LDS. A comparing one is given what a plain read has seen, which is no race.
enum class update_kind : std::uint8_t { arithmetic, exchange, comparing };

__attribute__((noinline)) MFMAFRAG_EMULATOR_UNCHECKED inline void note_atomic(const void* address, std::size_t bytes,
                                                                              update_kind kind) {
  if (device.runs_emulator) return;
  keep_in_step();
  const call_path*& unwritten = lds_of_thread.value->unwritten.path;
  const call_path* const before = unwritten;
  note_signal(touch::atomic);
  note_access(address, bytes, touch::atomic, kind == update_kind::comparing ? seen_as::signal : seen_as::announced);
  if (kind == update_kind::exchange) unwritten = before;
}

// Replaces the value by `change(old)`, and returns the old one.
template <class T, class Change>
T update(T* address, Change change, update_kind kind = update_kind::arithmetic) {
  note_atomic(address, sizeof(T), kind);
  const unobserved unseen;
  if (device.job != nullptr && !is_in_lds(address_of(address))) wait_for_turn();
  const T old = *address;
  const T changed = static_cast<T>(change(old));
  *address = changed;
  if (__builtin_memcmp(&old, &changed, sizeof(T)) != 0)
    ++device.done.changes;
  else if (device.job != nullptr)
    note_poll(address);
  return old;
}

template <class Pair>
Pair add_halves(const number_format& format, Pair* address, Pair terms) {
  const auto added = __builtin_bit_cast(unsigned, terms);
  return __builtin_bit_cast(
      Pair, update(reinterpret_cast<unsigned*>(address), [&](unsigned old) {
        const auto sum = [&](int shift) {
          return encode(format, decode(format, old >> shift & 0xffff) + decode(format, added >> shift & 0xffff))
                 << shift;
        };
        return sum(0) | sum(16);
      }));
}

namespace global {

template <class Pair>
Pair __builtin_amdgcn_flat_atomic_fadd_v2f16(Pair* address, converted<Pair> terms) {
  MFMAFRAG_EMULATOR_REQUIRE(gfx942 || gfx950 || rdna4 || gfx1250, Pair, "flat_atomic_fadd_v2f16");
  return add_halves(formats::f16, address, terms);
}
template <class Pair>
Pair __builtin_amdgcn_flat_atomic_fadd_v2bf16(Pair* address, converted<Pair> terms) {
  MFMAFRAG_EMULATOR_REQUIRE(gfx942 || gfx950 || rdna4 || gfx1250, Pair, "flat_atomic_fadd_v2bf16");
  return add_halves(formats::bf16, address, terms);
}

#define MFMAFRAG_EMULATOR_ATOMIC(name, result)                                    \
  template <class T>                                                              \
  T name(T* address, converted<T> value) {                                        \
    return update(address, [&]([[maybe_unused]] const T old) { return result; }); \
  }                                                                               \
  template <class T>                                                              \
  T name##_system(T* address, converted<T> value) {                               \
    return name(address, value);                                                  \
  }

MFMAFRAG_EMULATOR_ATOMIC(atomicAdd, wrapping(old) + wrapping(value))
MFMAFRAG_EMULATOR_ATOMIC(unsafeAtomicAdd, wrapping(old) + wrapping(value))
MFMAFRAG_EMULATOR_ATOMIC(safeAtomicAdd, wrapping(old) + wrapping(value))
MFMAFRAG_EMULATOR_ATOMIC(atomicSub, wrapping(old) - wrapping(value))
MFMAFRAG_EMULATOR_ATOMIC(atomicMin, value < old ? value : old)
MFMAFRAG_EMULATOR_ATOMIC(atomicMax, value > old ? value : old)
MFMAFRAG_EMULATOR_ATOMIC(unsafeAtomicMin, value < old ? value : old)
MFMAFRAG_EMULATOR_ATOMIC(unsafeAtomicMax, value > old ? value : old)
MFMAFRAG_EMULATOR_ATOMIC(atomicAnd, (old & value))
MFMAFRAG_EMULATOR_ATOMIC(atomicOr, old | value)
MFMAFRAG_EMULATOR_ATOMIC(atomicXor, old ^ value)
MFMAFRAG_EMULATOR_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
MFMAFRAG_EMULATOR_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#undef MFMAFRAG_EMULATOR_ATOMIC

template <class T>
T atomicExch(T* address, converted<T> value) {
  return update(address, [&](T /*old*/) { return value; }, update_kind::exchange);
}
template <class T>
T atomicExch_system(T* address, converted<T> value) {
  return atomicExch(address, value);
}

// Compares bits, so a NaN can be replaced.
template <class T>
T atomicCAS(T* address, converted<T> expected, converted<T> value) {
  return update(
      address, [&](const T old) { return __builtin_memcmp(&old, &expected, sizeof(T)) == 0 ? value : old; },
      update_kind::comparing);
}
template <class T>
T atomicCAS_system(T* address, converted<T> expected, converted<T> value) {
  return atomicCAS(address, expected, value);
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
