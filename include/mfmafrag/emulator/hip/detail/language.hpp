// HIP's keywords, spelled in standard C++.
#pragma once

// Lanes are at one place if their stacks hold the same return addresses; see divergence.hpp. So the compiler must
// neither copy nor merge calls, and should leave them in the source's order. Clang cannot be told so.
#if defined(__OPTIMIZE__) && !defined(__clang__)
#pragma GCC optimize("no-thread-jumps", "no-split-paths", "no-split-loops", "no-unswitch-loops", "no-tracer")
#pragma GCC optimize("no-crossjumping", "no-tree-tail-merge", "no-optimize-sibling-calls")
#pragma GCC optimize("no-reorder-blocks", "no-reorder-blocks-and-partition")
#endif

// For the emulator's own hot loops, whose indices are in range by construction, and for code that sanitizers call.
#ifdef __clang__
#define MFMAFRAG_EMULATOR_UNCHECKED \
  __attribute__((no_sanitize("address", "undefined", "thread", "coverage"), no_instrument_function))
#else
#define MFMAFRAG_EMULATOR_UNCHECKED __attribute__((no_sanitize("address", "undefined", "thread"), no_sanitize_coverage))
#endif
#define MFMAFRAG_EMULATOR_INLINE __attribute__((always_inline)) MFMAFRAG_EMULATOR_UNCHECKED inline

// The few functions behind which most of the emulator lies. A build of many programs may compile them once.
#ifndef MFMAFRAG_EMULATOR_ENTRY
#define MFMAFRAG_EMULATOR_ENTRY __attribute__((noinline)) inline
#endif

#ifndef MFMAFRAG_EMULATOR_WRAPPED  // mfmafrag-emulate reads them, and then takes them out.
#define __host__
#define __device__
#define __global__
#define __constant__
#define __managed__
#elif defined(MFMAFRAG_EMULATOR_EVERY_ACCESS)
#define __managed__ __managed__ __attribute__((section("mfmafrag_managed")))  // See is_device_pointer.
#endif
#define __forceinline__ inline
// On a card a barrier holds even for memory that is `restrict`. Here it is only a call.
#define __restrict__
#define __restrict
#define __align__(bytes) __attribute__((aligned(bytes)))

// A thread runs one block at a time, so LDS is thread-local. The alignment tells it from other variables, and leaves a
// gap behind each for overruns to land in; see lds.hpp.
#define __shared__ __attribute__((aligned(::mfmafrag_emulator::detail::lds_spacing))) thread_local

#ifdef MFMAFRAG_EMULATOR_WRAPPED  // It reads these too.
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__) MFMAFRAG_EMULATOR_BOUNDS(__VA_ARGS__)
#else
#define __launch_bounds__(...) MFMAFRAG_EMULATOR_BOUNDS(__VA_ARGS__)
#endif
#if defined(__clang__)
#define MFMAFRAG_EMULATOR_BOUNDS(...)
#else
// The one attribute that carries a number from a declaration to the running program: that many idle instructions
// before the function. g++ 12 cannot link two copies of such a function, so kernels in headers go without.
#define MFMAFRAG_EMULATOR_BOUNDS(...) \
  MFMAFRAG_EMULATOR_PREFIX(::mfmafrag_emulator::detail::first_of(__VA_ARGS__) * (__GNUC__ > 12 || !__INCLUDE_LEVEL__))
#define MFMAFRAG_EMULATOR_PREFIX(count) __attribute__((patchable_function_entry(count, count)))
#endif

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(symbol) symbol

// Kernels pass vectors wider than the host's registers, and never across an ABI boundary.
#pragma GCC diagnostic ignored "-Wpsabi"

/// The extent of a grid or block, or a position in one.
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
};

namespace mfmafrag_emulator::detail {

inline constexpr int lds_spacing = 64 << 10;

template <class... Others>
constexpr long long first_of(long long first, Others... /*others*/) {
  return first;
}

template <class To, class From>
To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

// The vectors that builtins return. Clang's kind also has members such as .x, as on the device.
#ifdef __clang__
template <class T, int Length>
using vector __attribute__((ext_vector_type(Length))) = T;
using storage_half = __fp16;
using storage_bfloat16 = __bf16;
#else
template <class T, int Length>
struct vector_of {
  // Three elements take the room of four, as in clang.
  using type __attribute__((vector_size(sizeof(T) * (Length == 3 ? 4 : Length)))) = T;
};
template <class T, int Length>
using vector = typename vector_of<T, Length>::type;
using storage_half = _Float16;
using storage_bfloat16 = short;  // g++ 12 has no __bf16.
#endif

// Drops the address space that clang lets a pointer carry. All memory is one space here.
template <class Pointer>
char* flat_address(Pointer pointer) {
  return (char*)pointer;  // No named cast changes the address space.
}

// Where a builtin is called, for messages.
struct call_site {
  const char* file;
  int line;
  static constexpr call_site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

}  // namespace mfmafrag_emulator::detail
