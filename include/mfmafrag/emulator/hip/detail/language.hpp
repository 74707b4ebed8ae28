// HIP's keywords, spelled in standard C++.
#pragma once

#define __host__
#define __device__
#define __global__
#define __constant__
#define __managed__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

// One block runs at a time, so one copy serves all, and AddressSanitizer guards both of its ends.
#define __shared__ static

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

// Where a builtin is called. Lanes that wait at the same place run it together. A return address would not
// do: the host compiler is free to duplicate a call.
struct call_site {
  const char* file;
  int line;
  static constexpr call_site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

}  // namespace mfmafrag_emulator::detail
