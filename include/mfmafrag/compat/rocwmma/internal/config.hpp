// rocWMMA's macros and constants. Every other header here includes this one first.
#pragma once

// Code written for rocWMMA instantiates kernels for types that the target lacks, and decides on the host
// whether to launch them. They compile to the true product here.
#ifndef MFMAFRAG_SOFTWARE_FALLBACK
#define MFMAFRAG_SOFTWARE_FALLBACK
#endif

#include "../../../detail/isa/runtime.hpp"
#include "../../../detail/isa/targets.hpp"

#define ROCWMMA_DEVICE __device__
#define ROCWMMA_HOST __host__
#define ROCWMMA_HOST_DEVICE __host__ __device__
#define ROCWMMA_KERNEL __global__
#define ROCWMMA_INLINE __forceinline__

// With HIP_NO_HALF, `hfloat16_t` and the limits and operators of `__half` are the user's to define.
#ifdef HIP_NO_HALF
#define ROCWMMA_NO_HALF 1
#else
#define ROCWMMA_NO_HALF 0
#endif

// The target's number, read as hexadecimal. A generic target gets one in its family that no GPU has.
#if !defined(__amdgcn_processor__)
#define MFMAFRAG_ROCWMMA_NUMBER 0
#elif defined(__gfx908__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x908
#elif defined(__gfx90a__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x90a
#elif defined(__gfx942__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x942
#elif defined(__gfx950__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x950
#elif defined(__gfx1100__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1100
#elif defined(__gfx1101__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1101
#elif defined(__gfx1102__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1102
#elif defined(__gfx1103__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1103
#elif defined(__gfx1150__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1150
#elif defined(__gfx1151__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1151
#elif defined(__gfx1152__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1152
#elif defined(__gfx1153__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1153
#elif defined(__gfx1154__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1154
#elif defined(__gfx1170__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1170
#elif defined(__gfx1171__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1171
#elif defined(__gfx1172__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1172
#elif defined(__gfx1200__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1200
#elif defined(__gfx1201__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1201
#elif defined(__gfx1250__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1250
#elif defined(__gfx1251__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x1251
#elif defined(__gfx9_4_generic__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x9ff
#elif defined(__gfx11_generic__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x11ff
#elif defined(__gfx11_7_generic__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x117f
#elif defined(__gfx12_5_generic__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x125f
#elif defined(__gfx12_generic__)
#define MFMAFRAG_ROCWMMA_NUMBER 0x12ff
#else
#define MFMAFRAG_ROCWMMA_NUMBER 1  // A GPU that rocWMMA does not support.
#endif

#if defined(MFMAFRAG_ON_EMULATOR) && !defined(MFMAFRAG_EMULATOR_WRAPPED) && !defined(MFMAFRAG_EMULATOR_ONE_PASS)
// Without mfmafrag-emulate there is no host pass, so the host stops if it evaluates these macros. `#if` takes the
// object's name for 0.
inline constexpr mfmafrag_emulator::detail::only_on_device mfmafrag_only_on_device{};
#define MFMAFRAG_ROCWMMA_ID (mfmafrag_only_on_device + MFMAFRAG_ROCWMMA_NUMBER)
#else
#define MFMAFRAG_ROCWMMA_ID MFMAFRAG_ROCWMMA_NUMBER
#endif

#define ROCWMMA_ARCH_HOST (MFMAFRAG_ROCWMMA_ID == 0)
#define ROCWMMA_DEVICE_COMPILE (!ROCWMMA_ARCH_HOST)
#define ROCWMMA_ARCH_GFX908 (MFMAFRAG_ROCWMMA_ID == 0x908)
#define ROCWMMA_ARCH_GFX90A (MFMAFRAG_ROCWMMA_ID == 0x90a)
#define ROCWMMA_ARCH_GFX942 (MFMAFRAG_ROCWMMA_ID == 0x942)
#define ROCWMMA_ARCH_GFX940 0  // These three are rocWMMA 1's.
#define ROCWMMA_ARCH_GFX941 0
#define ROCWMMA_ARCH_GFX94X ROCWMMA_ARCH_GFX942
#define ROCWMMA_ARCH_GFX950 (MFMAFRAG_ROCWMMA_ID == 0x950)
#define ROCWMMA_ARCH_GFX1100 (MFMAFRAG_ROCWMMA_ID == 0x1100)
#define ROCWMMA_ARCH_GFX1101 (MFMAFRAG_ROCWMMA_ID == 0x1101)
#define ROCWMMA_ARCH_GFX1102 (MFMAFRAG_ROCWMMA_ID == 0x1102)
#define ROCWMMA_ARCH_GFX1103 (MFMAFRAG_ROCWMMA_ID == 0x1103)
#define ROCWMMA_ARCH_GFX1150 (MFMAFRAG_ROCWMMA_ID == 0x1150)
#define ROCWMMA_ARCH_GFX1151 (MFMAFRAG_ROCWMMA_ID == 0x1151)
#define ROCWMMA_ARCH_GFX1152 (MFMAFRAG_ROCWMMA_ID == 0x1152)
#define ROCWMMA_ARCH_GFX1153 (MFMAFRAG_ROCWMMA_ID == 0x1153)
#define ROCWMMA_ARCH_GFX1154 (MFMAFRAG_ROCWMMA_ID == 0x1154)
#define ROCWMMA_ARCH_GFX1170 (MFMAFRAG_ROCWMMA_ID == 0x1170)
#define ROCWMMA_ARCH_GFX1171 (MFMAFRAG_ROCWMMA_ID == 0x1171)
#define ROCWMMA_ARCH_GFX1172 (MFMAFRAG_ROCWMMA_ID == 0x1172)
#define ROCWMMA_ARCH_GFX117X (MFMAFRAG_ROCWMMA_ID >> 4 == 0x117)
#define ROCWMMA_ARCH_GFX1200 (MFMAFRAG_ROCWMMA_ID == 0x1200)
#define ROCWMMA_ARCH_GFX1201 (MFMAFRAG_ROCWMMA_ID == 0x1201)
#define ROCWMMA_ARCH_GFX1250 (MFMAFRAG_ROCWMMA_ID >> 4 == 0x125)  // With its kin.
#define ROCWMMA_ARCH_GFX9 (MFMAFRAG_ROCWMMA_ID >> 8 == 0x9)
// gfx117x has gfx12's operands, and later versions of rocWMMA count it there.
#define ROCWMMA_ARCH_GFX11 (MFMAFRAG_ROCWMMA_ID >> 8 == 0x11 && !ROCWMMA_ARCH_GFX117X)
#define ROCWMMA_ARCH_GFX12 (MFMAFRAG_ROCWMMA_ID >> 8 == 0x12 || ROCWMMA_ARCH_GFX117X)

#if defined(__GFX9__) || defined(MFMAFRAG_WAVE64)
#define ROCWMMA_WAVE64_MODE (!ROCWMMA_ARCH_HOST)
#else
#define ROCWMMA_WAVE64_MODE 0
#endif
#define ROCWMMA_WAVE32_MODE (!ROCWMMA_ARCH_HOST && !ROCWMMA_WAVE64_MODE)
#define ROCWMMA_BLOCK_DIM_16_SUPPORTED 1
#define ROCWMMA_BLOCK_DIM_32_SUPPORTED (ROCWMMA_ARCH_GFX9 || ROCWMMA_ARCH_HOST)
#define ROCWMMA_FP8 (ROCWMMA_ARCH_GFX950 || ROCWMMA_ARCH_GFX12 || ROCWMMA_ARCH_HOST)
#define ROCWMMA_FP8_FNUZ (ROCWMMA_ARCH_GFX942 || ROCWMMA_ARCH_HOST)

namespace rocwmma {

struct Constants {
  static constexpr unsigned AMDGCN_ARCH_ID_NONE = 0;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX908 = 0x908;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX90A = 0x90a;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX940 = 0x940;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX941 = 0x941;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX942 = 0x942;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX950 = 0x950;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1100 = 0x1100;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1101 = 0x1101;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1102 = 0x1102;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1103 = 0x1103;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1150 = 0x1150;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1151 = 0x1151;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1152 = 0x1152;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1153 = 0x1153;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1154 = 0x1154;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1170 = 0x1170;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1171 = 0x1171;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1172 = 0x1172;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1200 = 0x1200;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1201 = 0x1201;
  static constexpr unsigned AMDGCN_ARCH_ID_GFX1250 = 0x1250;
  static constexpr unsigned AMDGCN_CURRENT_ARCH_ID = MFMAFRAG_ROCWMMA_NUMBER == 1 ? 0 : MFMAFRAG_ROCWMMA_NUMBER;

  static constexpr unsigned AMDGCN_WAVE_SIZE_NONE = 0;
  static constexpr unsigned AMDGCN_WAVE_SIZE_32 = 32;
  static constexpr unsigned AMDGCN_WAVE_SIZE_64 = 64;
  /// 64 in the host pass, whatever the GPU.
  static constexpr unsigned AMDGCN_WAVE_SIZE = mfmafrag::current_target().wave_size;

  // These have rocWMMA's values on every GPU, though some have more LDS and longer cache lines.
  static constexpr unsigned AMDGCN_DWORD_SIZE_BYTES = 4;
  static constexpr unsigned AMDGCN_REGISTER_ELEMENT_SIZE_BYTES = 4;
  static constexpr unsigned AMDGCN_REGISTER_SIZE_BYTES = 4 * AMDGCN_WAVE_SIZE;
  static constexpr unsigned AMDGCN_REGISTER_SIZE_BYTES_64 = 4 * AMDGCN_WAVE_SIZE_64;  // The host pass's.
  static constexpr unsigned AMDGCN_CACHE_LINE_SIZE_BYTES = 64;
  static constexpr unsigned AMDGCN_LDS_MAX_SIZE_BYTES = 64 * 1024;
};

}  // namespace rocwmma
