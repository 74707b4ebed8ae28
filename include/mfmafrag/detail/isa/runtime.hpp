// The vendor's device runtime: thread indices, barriers and printf. hipRTC and NVRTC have it built in.
#pragma once

#include "../core/config.hpp"

#ifdef MFMAFRAG_NVIDIA
#include <cuda_fp16.h>
#endif

#if defined(MFMAFRAG_RUNTIME_COMPILATION)
#elif defined(MFMAFRAG_NVIDIA)
#include <cuda_runtime.h>

#include <cstdio>
#else
#include <hip/hip_runtime.h>
#endif
