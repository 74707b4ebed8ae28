// The vendor's device runtime: thread indices, barriers and printf. hipRTC has it built in.
#pragma once

#include "../detail/config.hpp"

#ifdef MFMAFRAG_NVIDIA
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdio>
#elif !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif
