// HIP programs define CUDA's macros to steer code that they share with CUDA. The target is still AMD's.
#include <hip/hip_runtime.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __CUDA_ARCH__ 1300
#define __CUDA_ARCH_FEAT_SM90_ALL
#define __CUDACC__
#define __CUDACC_RTC__
#define __CUDACC_VER_MAJOR__ 11
#define __CUDACC_VER_MINOR__ 0
#define __NVCC__
#define CUDART_VERSION 11000
// NOLINTEND(bugprone-reserved-identifier)

#include <mfmafrag/gemm.hpp>
#include <tests/compat/rocwmma_kernel.hip>  // NOLINT(bugprone-suspicious-include)

static_assert(mfmafrag::current_target().isa < mfmafrag::instruction_set::sm80);
static_assert(__is_same(decltype(mfmafrag::gemm_status::error), hipError_t));
