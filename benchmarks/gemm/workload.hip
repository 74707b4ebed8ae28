#include "workload.hpp"

#include <cstddef>
#include <cstdint>

#include "../random.hpp"
#include "vendor_blas.hpp"

namespace benchmark {
namespace {

using mfmafrag::convert_value;

/// Calls `visit` with a value of the format's type.
template <typename Visit>
void with_type(mfmafrag::number_format format, const Visit& visit) {
  for_each_type([&](auto value) {
    if (mfmafrag::format_of<decltype(value)> == format) visit(value);
  });
}

template <typename T>
__global__ void randomise(std::size_t count, T* values, std::uint64_t seed) {
  if (item() < count) values[item()] = convert_value<T>(random_value(seed, item()));
}

template <typename T>
struct alignas(16) run_of {
  static constexpr unsigned length = 16 / sizeof(T);
  T values[length];
};

/// What a user of BLAS would write: one pass in place, 16 bytes a thread.
template <typename T>
__global__ void add_bias_and_gelu(std::size_t runs, T* d, const float* bias, unsigned ld) {
  if (item() >= runs) return;
  constexpr unsigned length = run_of<T>::length, bias_length = run_of<float>::length;
  const unsigned first_col = static_cast<unsigned>(item()) % (ld / length) * length;
  run_of<T> run = reinterpret_cast<run_of<T>*>(d)[item()];
  for (unsigned i = 0; i < length; i += bias_length) {
    const run_of<float> biases = *reinterpret_cast<const run_of<float>*>(bias + first_col + i);
    for (unsigned j = 0; j < bias_length; ++j) {
      run.values[i + j] = convert_value<T>(gelu(convert_value<float>(run.values[i + j]) + biases.values[j]));
    }
  }
  reinterpret_cast<run_of<T>*>(d)[item()] = run;
}

template <typename T>
__global__ void count_wrong(std::size_t count, const T* d, const float* reference, int n, int ld, float absolute,
                            float relative, unsigned* wrong) {
  if (item() >= count || static_cast<int>(item() % ld) >= n) return;
  const float error = fabsf(convert_value<float>(d[item()]) - reference[item()]);
  if (!(error <= absolute + relative * fabsf(reference[item()]))) atomicAdd(wrong, 1U);
}

std::size_t area(int lines, int ld) { return static_cast<std::size_t>(lines) * ld; }

}  // namespace

const char* const vendor_name = BLAS_NAME;

workload::workload(const problem& shape, bool fused)
    : shape(shape),
      fused_(fused),
      a_(area(shape.a_row_major ? shape.m : shape.k, shape.lda())),
      b_(area(shape.b_row_major ? shape.k : shape.n, shape.ldb())),
      d_(area(shape.m, shape.ldd())),
      bias_(shape.ldd()),
      reference_(d_.size()) {
  with_type(shape.format, [&](auto value) {
    using T = decltype(value);
    for_each_item(randomise<T>, a_.size(), reinterpret_cast<T*>(a_.data()), 1);
    for_each_item(randomise<T>, b_.size(), reinterpret_cast<T*>(b_.data()), 2);
  });
  for_each_item(randomise<float>, bias_.size(), bias_.data(), 3);
  vendor_gemm(shape, a_.data(), b_.data(), reference_.data(), /*wide=*/true);
  if (fused) {
    for_each_item(add_bias_and_gelu<float>, d_.size() / run_of<float>::length, reference_.data(), bias(), shape.ldd());
  }
}

void workload::launch_vendor() const {
  vendor_gemm(shape, a_.data(), b_.data(), d_.data(), /*wide=*/false);
  if (!fused_) return;
  with_type(shape.format, [&](auto value) {
    using T = decltype(value);
    for_each_item(add_bias_and_gelu<T>, d_.size() / run_of<T>::length, d<T>(), bias(), shape.ldd());
  });
}

void workload::poison() const { support::check(hipMemset(d_.data(), 0xff, d_.bytes())); }

unsigned workload::wrong_elements() const {
  const float last_place = shape.format == mfmafrag::number_format::f16 ? 0x1p-10F : 0x1p-7F;
  // f32 sums in another order differ in proportion to k. Unfused, a sum is rounded before its bias is added.
  const float absolute = static_cast<float>(shape.k) * 0x1p-20F + (fused_ ? last_place : 0);
  const support::device_buffer<unsigned> wrong(std::vector<unsigned>{0});
  with_type(shape.format, [&](auto value) {
    using T = decltype(value);
    for_each_item(count_wrong<T>, d_.size(), d<T>(), reference_.data(), shape.n, shape.ldd(), absolute, last_place,
                  wrong.data());
  });
  return wrong.to_host()[0];
}

}  // namespace benchmark
