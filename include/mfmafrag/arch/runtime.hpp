// The vendor's device runtime: thread indices, barriers and printf. hipRTC has it built in.
#pragma once

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdio>
#elif !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif
