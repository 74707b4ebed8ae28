// One product D = A B in device memory: random operands, the vendor's BLAS, and the check of a result.
#pragma once

#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>

#include <type_traits>

#include <support/device.hpp>

namespace benchmark {

/// D is always row-major. The layouts are those of A and B.
struct problem {
  mfmafrag::number_format format;  ///< Of A, B and D: f16 or bf16.
  bool a_row_major;
  bool b_row_major;
  int m;
  int n;
  int k;
  int pad_to = 1;  ///< Leading dimensions are multiples of this.

  int lda() const { return padded(a_row_major ? k : m); }
  int ldb() const { return padded(b_row_major ? n : k); }
  int ldd() const { return padded(n); }
  double operations() const { return 2.0 * m * n * k; }

 private:
  int padded(int length) const { return (length + pad_to - 1) / pad_to * pad_to; }
};

template <typename Layout>
inline constexpr bool is_row_major = std::is_same_v<Layout, mfmafrag::row_major>;

template <typename T, typename LayoutA, typename LayoutB>
problem problem_of(int m, int n, int k, int pad_to = 1) {
  return {mfmafrag::format_of<T>, is_row_major<LayoutA>, is_row_major<LayoutB>, m, n, k, pad_to};
}

/// Calls `visit(a, b)` with each pair of layout tags.
template <typename Visit>
void for_each_layout(const Visit& visit) {
  visit(mfmafrag::row_major(), mfmafrag::col_major());
  visit(mfmafrag::row_major(), mfmafrag::row_major());
  visit(mfmafrag::col_major(), mfmafrag::col_major());
  visit(mfmafrag::col_major(), mfmafrag::row_major());
}

/// Calls `visit` with a value of each element type.
template <typename Visit>
void for_each_type(const Visit& visit) {
  visit(mfmafrag::float16_t());
  visit(mfmafrag::bfloat16_t());
}

/// The tanh form of GELU, as a logistic function.
__device__ inline float gelu(float x) { return __fdividef(x, 1 + __expf(-1.5957691F * (x + 0.044715F * x * x * x))); }

/// "cuBLAS" or "hipBLAS".
extern const char* const vendor_name;

class workload {
 public:
  /// With `fused`, the right answer is gelu(A B + bias), with one bias for each column.
  explicit workload(const problem& shape, bool fused = false);

  const problem shape;

  template <typename T>
  const T* a() const {
    return reinterpret_cast<const T*>(a_.data());
  }
  template <typename T>
  const T* b() const {
    return reinterpret_cast<const T*>(b_.data());
  }
  template <typename T>
  T* d() const {
    return reinterpret_cast<T*>(d_.data());
  }
  const float* bias() const { return bias_.data(); }

  /// Computes D with the vendor's BLAS, followed by an element-wise kernel if fused.
  void launch_vendor() const;

  /// Fills D with NaN.
  void poison() const;
  /// How many of D's elements differ from the vendor's f32 result by more than rounding explains.
  unsigned wrong_elements() const;

 private:
  bool fused_;
  support::device_buffer<unsigned short> a_, b_, d_;
  support::device_buffer<float> bias_, reference_;
};

}  // namespace benchmark
