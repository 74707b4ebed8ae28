// Which compiler this is, and what it has. docs/support.md says what each one lacks.
#pragma once

// Programs define CUDA's macros under HIP, and HIP's on the emulator, to steer code of their own. So the order matters.
#if __has_include(<hip/detail/target.hpp>)
#define MFMAFRAG_ON_EMULATOR
#elif defined(__HIP__)
#define MFMAFRAG_HIP_COMPILER
#elif defined(__CUDACC__)
#define MFMAFRAG_NVIDIA
#endif

// hipRTC and NVRTC have no standard headers and no host code.
#if defined(__HIPCC_RTC__) || (defined(MFMAFRAG_NVIDIA) && defined(__CUDACC_RTC__))
#define MFMAFRAG_RUNTIME_COMPILATION
#endif

// PTX cannot be asked for an instruction, so NVIDIA's features go by version: 1204 is CUDA 12.4.
#if !defined(MFMAFRAG_NVIDIA)
#define MFMAFRAG_CUDA_AT_LEAST(version) true
#elif defined(__CUDACC_VER_MAJOR__)
#define MFMAFRAG_CUDA_AT_LEAST(version) (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= (version))
#else  // Clang, as a CUDA compiler.
#define MFMAFRAG_CUDA_AT_LEAST(version) (CUDA_VERSION / 1000 * 100 + CUDA_VERSION % 1000 / 10 >= (version))
#endif

// Whether __builtin_amdgcn_<name> exists for the target being compiled for. A version would not tell, since
// ROCm's clang gains builtins ahead of its number. Tests define this to run the plainer paths on the emulator.
#if defined(MFMAFRAG_HAS_AMD_BUILTIN)
#elif defined(MFMAFRAG_ON_EMULATOR)
#define MFMAFRAG_HAS_AMD_BUILTIN(name) true
#elif defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
#define MFMAFRAG_HAS_AMD_BUILTIN(name) __has_builtin(__builtin_amdgcn_##name)
#else
#define MFMAFRAG_HAS_AMD_BUILTIN(name) false
#endif

#if defined(MFMAFRAG_HIP_COMPILER) && __clang_major__ < 18
#error "mfmafrag needs clang 18 or later, which is ROCm 6.2 or later"
#elif !MFMAFRAG_CUDA_AT_LEAST(1200)
#error "mfmafrag needs CUDA 12 or later"
#elif __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "mfmafrag needs C++17 or later: pass -std=c++17"
#elif defined(_MSVC_TRADITIONAL) && _MSVC_TRADITIONAL
#error "mfmafrag needs MSVC's standard preprocessor: pass -Xcompiler /Zc:preprocessor to nvcc"
#endif

#if defined(MFMAFRAG_NVIDIA)  // CUDA's keywords suit every host compiler; MSVC has no __attribute__.
#define MFMAFRAG_DEVICE __device__ __forceinline__
#define MFMAFRAG_HOST_DEVICE __host__ __device__ __forceinline__
#define MFMAFRAG_CONSTEXPR __host__ __device__ constexpr
#elif defined(MFMAFRAG_HIP_COMPILER)  // HIP's keywords would need its headers.
#define MFMAFRAG_DEVICE __attribute__((device, always_inline)) inline
#define MFMAFRAG_HOST_DEVICE __attribute__((host, device, always_inline)) inline
#define MFMAFRAG_CONSTEXPR __attribute__((host, device)) constexpr
#else
#define MFMAFRAG_DEVICE inline
#define MFMAFRAG_HOST_DEVICE inline
#define MFMAFRAG_CONSTEXPR constexpr
#endif

// On a host function that many callers share. Inlined into each, it would only take longer to compile.
#ifdef _MSC_VER
#define MFMAFRAG_OUT_OF_LINE __declspec(noinline) inline
#else
#define MFMAFRAG_OUT_OF_LINE [[gnu::noinline]] inline
#endif

// On a function whose own calls must be inlined, even those of a lambda that has no such attribute.
#if defined(MFMAFRAG_HIP_COMPILER) && !defined(MFMAFRAG_NVIDIA)
#define MFMAFRAG_INLINES_CALLS __attribute__((flatten))
#else
#define MFMAFRAG_INLINES_CALLS
#endif

// For a device function that returns `auto`. The host pass of CUDA 12 makes that `void`, and then warns.
#if defined(MFMAFRAG_NVIDIA) && !defined(__CUDA_ARCH__)
#define MFMAFRAG_NODISCARD
#else
#define MFMAFRAG_NODISCARD [[nodiscard]]
#endif

#if defined(MFMAFRAG_NVIDIA) || defined(MFMAFRAG_HIP_COMPILER)
#define MFMAFRAG_UNROLL _Pragma("unroll")
#define MFMAFRAG_NO_UNROLL _Pragma("unroll 1")
#else
#define MFMAFRAG_UNROLL
#define MFMAFRAG_NO_UNROLL
#endif
