// cuBLASLt under nvcc and hipBLASLt under hipcc, behind one class.
#pragma once

#ifdef __HIP__
#include <hipblaslt/hipblaslt.h>
#define PEER_NAME "hipBLASLt"
#define LT(name) hipblasLt##name
#define LT_CONSTANT(name) HIPBLASLT_##name
#define BLAS_CONSTANT(name) HIPBLAS_##name
#define BLAS_REAL(name) HIP_R_##name
#else
#include <cublasLt.h>
#define PEER_NAME "cuBLASLt"
#define LT(name) cublasLt##name
#define LT_CONSTANT(name) CUBLASLT_##name
#define BLAS_CONSTANT(name) CUBLAS_##name
#define BLAS_REAL(name) CUDA_R_##name
#endif

#include <cstdint>
#include <stdexcept>
#include <string>

#include <support/device.hpp>

#include "contender.hpp"

namespace benchmark {

/// The first eight algorithms that the library proposes for one shape, given 64 MiB of workspace.
class peer {
 public:
  peer(const contender& types, const product& shape) : integers_(types.input == mfmafrag::number_format::i8) {
    check(LT(Create)(&handle_));
    check(LT(MatmulDescCreate)(&operation_, integers_ ? BLAS_CONSTANT(COMPUTE_32I) : BLAS_CONSTANT(COMPUTE_32F),
                               integers_ ? BLAS_REAL(32I) : BLAS_REAL(32F)));
    // BLAS is column-major, so it computes the transpose of D.
    const auto transposed = BLAS_CONSTANT(OP_T);
    check(LT(MatmulDescSetAttribute)(operation_, LT_CONSTANT(MATMUL_DESC_TRANSA), &transposed, sizeof transposed));
    check(LT(MatrixLayoutCreate)(&b_, type_of(types.input), shape.k, shape.n, shape.k));
    check(LT(MatrixLayoutCreate)(&a_, type_of(types.input), shape.k, shape.m, shape.k));
    check(LT(MatrixLayoutCreate)(&d_, type_of(types.output), shape.n, shape.m, shape.n));

    LT(MatmulPreference_t) preference = nullptr;
    const std::uint64_t bytes = workspace_.bytes();
    check(LT(MatmulPreferenceCreate)(&preference));
    check(LT(MatmulPreferenceSetAttribute)(preference, LT_CONSTANT(MATMUL_PREF_MAX_WORKSPACE_BYTES), &bytes,
                                           sizeof bytes));
    const auto status =
        LT(MatmulAlgoGetHeuristic)(handle_, operation_, b_, a_, d_, d_, preference, most, found_, &count_);
    if (status == BLAS_CONSTANT(STATUS_NOT_SUPPORTED))
      count_ = 0;
    else
      check(status);
    check(LT(MatmulPreferenceDestroy)(preference));
  }
  peer(const peer&) = delete;
  peer& operator=(const peer&) = delete;
  ~peer() {
    for (const auto layout : {a_, b_, d_}) LT(MatrixLayoutDestroy)(layout);
    LT(MatmulDescDestroy)(operation_);
    LT(Destroy)(handle_);
  }

  [[nodiscard]] int algorithms() const { return count_; }

  void launch(int algorithm, const product& p, hipStream_t stream) const {
    const float real_one = 1, zero = 0;
    const int integer_one = 1;
    const void* const one = integers_ ? static_cast<const void*>(&integer_one) : &real_one;
    check(LT(Matmul)(handle_, operation_, one, p.b, b_, p.a, a_, &zero, p.d, d_, p.d, d_, &found_[algorithm].algo,
                     workspace_.data(), workspace_.bytes(), stream));
  }

 private:
  static constexpr int most = 8;

  static void check(decltype(BLAS_CONSTANT(STATUS_SUCCESS)) status) {
    if (status != BLAS_CONSTANT(STATUS_SUCCESS))
      throw std::runtime_error(PEER_NAME " failed with status " + std::to_string(status));
  }

  static decltype(BLAS_REAL(32F)) type_of(mfmafrag::number_format format) {
    switch (format) {
      case mfmafrag::number_format::i8: return BLAS_REAL(8I);
      case mfmafrag::number_format::i32: return BLAS_REAL(32I);
      case mfmafrag::number_format::fp8: return BLAS_REAL(8F_E4M3);
#ifdef __HIP__
      case mfmafrag::number_format::fp8_fnuz: return HIP_R_8F_E4M3_FNUZ;
#endif
      default: return BLAS_REAL(16BF);
    }
  }

  bool integers_;
  LT(Handle_t) handle_ = nullptr;
  LT(MatmulDesc_t) operation_ = nullptr;
  LT(MatrixLayout_t) a_ = nullptr, b_ = nullptr, d_ = nullptr;
  LT(MatmulHeuristicResult_t) found_[most] = {};
  int count_ = 0;
  support::device_buffer<char> workspace_{64 << 20};
};

}  // namespace benchmark
