// Every header as Windows would meet it: after windows.h and its macros, or under nvcc without what MSVC lacks.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef _WIN32
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp8.h>

static_assert(sizeof(long) == 4);
#ifdef __HIP_DEVICE_COMPILE__  // MinGW's windows.h does not compile in the device pass.
#define near
#define far
#else
#include <windows.h>
#endif
// Microsoft's defines these too.
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char
#elif defined(__NVCC__)
#include <cuda.h>
#include <cuda_fp16.h>
#pragma GCC poison \
    __attribute__ __builtin_memcpy __builtin_bit_cast __builtin_popcount __builtin_popcountll __builtin_ctz
#pragma GCC poison __builtin_clz __builtin_expect __builtin_unreachable __int128 __restrict__ _Float16 __asm__
#endif

#include <mfmafrag/catalogue.hpp>
#include <mfmafrag/encode.hpp>
#include <mfmafrag/gemm.hpp>
#include <mfmafrag/instructions.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/print.hpp>
#include <tests/narrow/kernels.hip>  // NOLINT(bugprone-suspicious-include)
#ifndef MFMAFRAG_NVIDIA
#include <rocwmma/rocwmma_transforms.hpp>
#endif

gemm_status multiply_bytes(int size, matrix_view<const signed char, row_major> a, matrix_view<int, row_major> d) {
  return gemm<fixed_tiles<32, 32, 32, 16, 16>>(size, size, size, a, a, d);
}
