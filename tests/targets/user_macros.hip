// Users' macros reach no header, and outlive them all. tests/layers holds the headers to the rule behind this.
#define A @
#define C @
#define D @
#define K @
#define M @
#define N @
#define X @
#define Y @
#define FP8 @
#define BF8 @
#define FP4 @
#define FP16 @
#define F16 @
#define BF16 @
#define F32 @
#define F64 @
#define I8 @
#define I4 @
#define INT8 @
#define PLAIN @
#define SIGNS @
#define OPSEL @
#define FLOAT @
#define HALF @
#define DENSE @
#define SPARSE @
#define SCALED @
#define A1 @
#define A2 @
#define A4 @
#define B1 @
#define B2 @
#define B4 @
#define D2 @
#define D4 @
#define WAVE @
#define WAVE_SIZE @
#define TILE @
#define BLOCK @
#define STAGES @
#define DEBUG @
#define INLINE @
#define RESTRICT @
#define CHECK(...) @
#define MIN(a, b) @
#define MAX(a, b) @

#include <hip/hip_runtime.h>

// The vendors' headers and the standard ones use the next three names, so they go first.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>
#ifdef __CUDACC__
#include <cuda_fp16.h>
#else
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#endif
#define B @
#define min(a, b) @
#define max(a, b) @

#include <mfmafrag/catalogue.hpp>
#include <mfmafrag/checkpoints.hpp>
#include <mfmafrag/encode.hpp>
#include <mfmafrag/instructions.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/print.hpp>
#include <mfmafrag/quantized_gemm.hpp>
#ifndef MFMAFRAG_NVIDIA
#include <rocwmma/rocwmma_coop.hpp>
#include <rocwmma/rocwmma_transforms.hpp>
#endif

#if !defined(N) || !defined(FP8) || !defined(PLAIN) || !defined(min) || !defined(max)
#error "a header has undefined a user's macro"
#endif
