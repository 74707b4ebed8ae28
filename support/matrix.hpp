// Matrices on the host. All hold doubles, so that reference code is written and compiled once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace support {

/// `value` as an element. The narrow floating-point types convert through float only.
template <typename T>
T to_element(double value) {
  using via = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, double>, double, float>;
  return static_cast<T>(static_cast<via>(value));
}

template <typename T>
double to_double(T element) {
  using via = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, double>, double, float>;
  return static_cast<via>(element);
}

class matrix {
 public:
  matrix(int rows, int columns, double value = 0)
      : rows_(rows), columns_(columns), values_(static_cast<std::size_t>(rows) * columns, value) {}

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  double& operator()(int row, int column) { return values_[index(row, column)]; }
  double operator()(int row, int column) const { return values_[index(row, column)]; }

  /// All elements, row after row.
  double* begin() { return values_.data(); }
  double* end() { return values_.data() + values_.size(); }

 private:
  std::size_t index(int row, int column) const { return static_cast<std::size_t>(row) * columns_ + column; }

  int rows_;
  int columns_;
  std::vector<double> values_;
};

/// The SplitMix64 generator. <random> costs a second a compilation, and its distributions differ by library.
class random_numbers {
 public:
  explicit random_numbers(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }
  /// Uniform in [low, high).
  double real(double low, double high) { return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53; }
  /// Uniform in [low, high].
  std::int64_t integer(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }

 private:
  std::uint64_t state_;
};

/// `values` with each element rounded to T.
template <typename T>
matrix rounded(matrix values) {
  for (double& value : values) value = to_double(to_element<T>(value));
  return values;
}

/// Uniform random values from `low` to `high` that T holds exactly.
template <typename T>
matrix random_matrix(int rows, int columns, std::uint64_t seed, double low = -1, double high = 1) {
  random_numbers random(seed);
  matrix result(rows, columns);
  for (double& value : result) {
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<double>(random.integer(static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)));
    } else {
      value = to_double(to_element<T>(random.real(low, high)));
    }
  }
  return result;
}

inline matrix transposed(const matrix& source) {
  matrix result(source.columns(), source.rows());
  for (int i = 0; i < source.rows(); ++i) {
    for (int j = 0; j < source.columns(); ++j) result(j, i) = source(i, j);
  }
  return result;
}

/// alpha A B + beta C.
inline matrix reference_gemm(const matrix& a, const matrix& b, matrix c, double alpha = 1, double beta = 1) {
  if (a.columns() != b.rows() || a.rows() != c.rows() || b.columns() != c.columns()) {
    throw std::invalid_argument("reference_gemm: the shapes do not fit");
  }
  for (double& value : c) value *= beta;
  for (int i = 0; i < c.rows(); ++i) {
    for (int k = 0; k < a.columns(); ++k) {
      const double factor = alpha * a(i, k);
      for (int j = 0; j < c.columns(); ++j) c(i, j) += factor * b(k, j);
    }
  }
  return c;
}

/// An element may be off by `absolute + relative * |expected|`. The default asks for equality.
struct tolerance {
  double absolute = 0;
  double relative = 0;
};

/// Says how many elements are wrong, and which is the first; empty if none is. NaN is always wrong.
inline std::string mismatches(const matrix& actual, const matrix& expected, tolerance allowed = {}) {
  if (actual.rows() != expected.rows() || actual.columns() != expected.columns()) return "the shapes differ";
  std::size_t count = 0;
  char first[128] = "";
  for (int i = 0; i < actual.rows(); ++i) {
    for (int j = 0; j < actual.columns(); ++j) {
      const double got = actual(i, j);
      const double wanted = expected(i, j);
      const double bound = allowed.absolute + allowed.relative * __builtin_fabs(wanted);
      if (got == wanted || __builtin_fabs(got - wanted) < bound) continue;
      if (count++ == 0) std::snprintf(first, sizeof first, "(%d, %d) is %.10g, not %.10g", i, j, got, wanted);
    }
  }
  return count == 0 ? "" : std::to_string(count) + " wrong elements; " + first;
}

/// Prints whether `actual` is right, and returns a sample's exit code.
inline int verify(const matrix& actual, const matrix& expected, tolerance allowed = {}) {
  const std::string wrong = mismatches(actual, expected, allowed);
  if (wrong.empty()) {
    std::printf("PASSED: all %d x %d elements match the reference\n", actual.rows(), actual.columns());
    return 0;
  }
  std::printf("FAILED: %s\n", wrong.c_str());
  return 1;
}

}  // namespace support
