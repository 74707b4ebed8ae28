// The matrices of one shape in device memory, and the check of a result.
#pragma once

#include <algorithm>
#include <cmath>

#include <support/device.hpp>

#include "../random.hpp"
#include "contender.hpp"

namespace benchmark {

using mfmafrag::number_format;

/// Calls `visit` with `data` as a pointer to the format's type.
template <class Visit>
__device__ auto with_type(number_format format, void* data, const Visit& visit) {
  if (format == number_format::i8) return visit(static_cast<std::int8_t*>(data));
  if (format == number_format::i32) return visit(static_cast<std::int32_t*>(data));
  if (format == number_format::fp8) return visit(static_cast<mfmafrag::float8_t*>(data));
  if (format == number_format::fp8_fnuz) return visit(static_cast<mfmafrag::float8_fnuz_t*>(data));
  return visit(static_cast<mfmafrag::bfloat16_t*>(data));
}

__device__ inline double element(number_format format, const void* data, std::size_t i) {
  return with_type(format, const_cast<void*>(data),
                   [i](auto* typed) { return mfmafrag::convert_value<double>(typed[i]); });
}

static __global__ void randomise(std::size_t count, number_format format, void* data, std::uint64_t seed) {
  if (item() >= count) return;
  const float value = random_value(seed, item()) * (format == number_format::i8 ? 127.0F : 1.0F);
  with_type(format, data, [value](auto* typed) {
    typed[item()] = mfmafrag::convert_value<std::remove_pointer_t<decltype(typed)>>(value);
  });
}

/// Each wave of 32 sums one element of D in double precision. `exact` starts as zeros.
static __global__ void sum_samples(std::size_t count, number_format input, product p, double* exact) {
  if (item() >= count) return;
  const std::size_t sample = item() / 32, at = random_bits(3, sample) % (std::size_t{1} * p.m * p.n);
  double sum = 0;
  for (int k = static_cast<int>(item() % 32); k < p.k; k += 32) {
    sum += element(input, p.a, at / p.n * p.k + k) * element(input, p.b, at % p.n * p.k + k);
  }
  atomicAdd(exact + sample, sum);
}

static __global__ void read_samples(std::size_t count, number_format output, product p, double* found) {
  if (item() < count) found[item()] = element(output, p.d, random_bits(3, item()) % (std::size_t{1} * p.m * p.n));
}

static __global__ void count_differences(std::size_t count, number_format output, const void* one, const void* other,
                                         double absolute, double relative, unsigned* differences) {
  if (item() >= count) return;
  const double value = element(output, other, item());
  if (!(fabs(element(output, one, item()) - value) <= absolute + relative * fabs(value))) atomicAdd(differences, 1U);
}

class operands {
 public:
  /// There are enough copies of B to fill `cache_bytes` twice.
  operands(const contender& types, int m, int n, int k, std::size_t cache_bytes)
      : types_(types),
        shape_{m, n, k, nullptr, nullptr, nullptr},
        bytes_(types.input == number_format::bf16 ? 2 : 1),
        b_stride_((area(n, k) * bytes_ + 255) / 256 * 256),
        copies(static_cast<int>(std::max<std::size_t>(2 * cache_bytes / b_stride_ + 1, 2))),
        a_(area(m, k) * bytes_),
        b_(b_stride_ * copies),
        d_(area(m, n)),
        expected_(area(m, n)) {
    for_each_item(randomise, area(m, k), types.input, static_cast<void*>(a_.data()), 1);
    for_each_item(randomise, b_.size() / bytes_, types.input, static_cast<void*>(b_.data()), 2);
    const support::device_buffer<double> exact{std::vector<double>(samples)};
    for_each_item(sum_samples, 32 * samples, types.input, with_copy(0), exact.data());
    exact_ = exact.to_host();
  }

  [[nodiscard]] product with_copy(int i) const {
    return {shape_.m, shape_.n, shape_.k, a_.data(), b_.data() + i % copies * b_stride_, d_.data()};
  }

  void poison() const { support::check(hipMemset(d_.data(), 0xff, d_.bytes())); }

  /// Takes what D holds now, the peer's result, as what to compare all of a later one with.
  void expect_this() const {
    support::check(hipMemcpy(expected_.data(), d_.data(), d_.bytes(), hipMemcpyDeviceToDevice));
  }

  /// The root mean square error of a sample of D's elements, relative to that of their exact values.
  [[nodiscard]] double error() const {
    const support::device_buffer<double> device_found(samples);
    for_each_item(read_samples, samples, types_.output, with_copy(0), device_found.data());
    const std::vector<double> found = device_found.to_host();
    double errors = 0, values = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      errors += (found[i] - exact_[i]) * (found[i] - exact_[i]);
      values += exact_[i] * exact_[i];
    }
    return std::sqrt(errors / values);
  }

  /// Integers must be exact. Otherwise the sample's error is that of rounding to bf16, and every element is within a
  /// few roundings of the peer's, whose partial sums may have been rounded too.
  [[nodiscard]] bool is_right() const {
    const double last_place = types_.output == number_format::i32 ? 0 : 0x1p-7;
    const support::device_buffer<unsigned> differences(std::vector<unsigned>{0});
    for_each_item(count_differences, d_.size(), types_.output, static_cast<const void*>(d_.data()),
                  static_cast<const void*>(expected_.data()), last_place * std::sqrt(shape_.k), 2 * last_place,
                  differences.data());
    return differences.to_host()[0] == 0 && error() <= last_place / 3;
  }

 private:
  static constexpr std::size_t samples = 4096;
  static std::size_t area(int rows, int cols) { return std::size_t{1} * rows * cols; }

  contender types_;
  product shape_;
  std::size_t bytes_, b_stride_;

 public:
  const int copies;

 private:
  support::device_buffer<char> a_, b_;
  support::device_buffer<int> d_, expected_;  // With room for either type of result.
  std::vector<double> exact_;
};

}  // namespace benchmark
