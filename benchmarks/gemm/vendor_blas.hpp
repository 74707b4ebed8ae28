// cuBLAS under nvcc and hipBLAS under hipcc, behind one call.
#pragma once

#ifdef __HIP__
#include <hipblas/hipblas.h>
#define BLAS_NAME "hipBLAS"
#define BLAS(name) hipblas##name
#define BLAS_CONSTANT(name) HIPBLAS_##name
#define BLAS_REAL(name) HIP_R_##name
#else
#include <cublas_v2.h>
#define BLAS_NAME "cuBLAS"
#define BLAS(name) cublas##name
#define BLAS_CONSTANT(name) CUBLAS_##name
#define BLAS_REAL(name) CUDA_R_##name
#endif

#include <stdexcept>
#include <string>

#include "workload.hpp"

namespace benchmark {

inline void check_blas(BLAS(Status_t) status) {
  if (status == BLAS_CONSTANT(STATUS_SUCCESS)) return;
  throw std::runtime_error(BLAS_NAME " failed with status " + std::to_string(status));
}

/// D = A B with f32 sums. D has the operands' type, or is f32 if `wide`.
inline void vendor_gemm(const problem& shape, const void* a, const void* b, void* d, bool wide) {
  static const auto handle = [] {
    BLAS(Handle_t) created = nullptr;
    check_blas(BLAS(Create)(&created));
    return created;
  }();
  const auto operation = [](bool row_major) { return row_major ? BLAS_CONSTANT(OP_N) : BLAS_CONSTANT(OP_T); };
  const auto type = shape.format == mfmafrag::number_format::f16 ? BLAS_REAL(16F) : BLAS_REAL(16BF);
  const float one = 1, zero = 0;
  // BLAS is column-major, so it computes the transpose of D.
  check_blas(BLAS(GemmEx)(handle, operation(shape.b_row_major), operation(shape.a_row_major), shape.n, shape.m, shape.k,
                          &one, b, type, shape.ldb(), a, type, shape.lda(), &zero, d, wide ? BLAS_REAL(32F) : type,
                          shape.ldd(), BLAS_CONSTANT(COMPUTE_32F), BLAS_CONSTANT(GEMM_DEFAULT)));
}

}  // namespace benchmark
