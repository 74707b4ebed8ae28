// Matrices in device memory. Every byte that holds no element is poison, and is checked on the way back.
#pragma once

#include <cstddef>
#include <cstring>
#include <stdexcept>
#include <vector>

#include <support/device.hpp>
#include <support/matrix.hpp>

namespace support {

enum class order { row_major, col_major };

/// Where a matrix lies in its allocation, counted in elements. The default is packed and aligned.
struct placement {
  order major = order::row_major;
  int padding = 0;  ///< Added to the leading dimension.
  int before = 0;   ///< In front of the first element.
  int after = 0;    ///< Behind the last element.
};

/// A placement with a fence on both sides, which starts `misalignment` elements past an aligned address.
inline placement fenced(order major, int padding = 0, int misalignment = 0) {
  constexpr int fence = 256;
  return {major, padding, fence + misalignment, fence};
}

/// The part of device_matrix that is the same for every element type, and so compiled once.
class untyped_device_matrix {
 public:
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int leading_dimension() const { return (by_rows() ? columns_ : rows_) + where_.padding; }

  /// Waits for the kernels launched so far, and copies the matrix back. Throws if one wrote beside it.
  matrix to_host() const {
    std::vector<unsigned char> bytes = memory_.to_host();
    matrix result(rows_, columns_);
    for (int i = 0; i < rows_; ++i) {
      for (int j = 0; j < columns_; ++j) {
        result(i, j) = type_.read(&bytes[offset(i, j)]);
        std::memset(&bytes[offset(i, j)], poison, type_.size);
      }
    }
    if (bytes != std::vector<unsigned char>(bytes.size(), poison)) {
      throw std::runtime_error("a kernel wrote to the padding or the fence of a matrix");
    }
    return result;
  }

 protected:
  struct element_type {
    std::size_t size;
    double (*read)(const void* element);
    void (*write)(void* element, double value);
  };

  untyped_device_matrix(element_type type, int rows, int columns, placement where, const matrix* values)
      : type_(type), rows_(rows), columns_(columns), where_(where), memory_(image(values)) {}

  void* first_element() const { return memory_.data() + offset(0, 0); }

 private:
  // All ones is a NaN in every floating-point format but the FNUZ ones, where it is the lowest value.
  static constexpr unsigned char poison = 0xff;

  bool by_rows() const { return where_.major == order::row_major; }

  std::size_t offset(int row, int column) const {
    const std::size_t line = by_rows() ? row : column;
    return (where_.before + line * leading_dimension() + (by_rows() ? column : row)) * type_.size;
  }

  std::vector<unsigned char> image(const matrix* values) const {
    std::vector<unsigned char> bytes(offset(rows_ - 1, columns_ - 1) + (1 + where_.after) * type_.size, poison);
    if (values == nullptr) return bytes;
    for (int i = 0; i < rows_; ++i) {
      for (int j = 0; j < columns_; ++j) type_.write(&bytes[offset(i, j)], (*values)(i, j));
    }
    return bytes;
  }

  element_type type_;
  int rows_;
  int columns_;
  placement where_;
  device_buffer<unsigned char> memory_;
};

template <typename T>
class device_matrix : public untyped_device_matrix {
 public:
  /// An input: `values`, rounded to T.
  explicit device_matrix(const matrix& values, placement where = {})
      : untyped_device_matrix({sizeof(T), read, write}, values.rows(), values.columns(), where, &values) {}
  /// An output: its elements start as poison too.
  device_matrix(int rows, int columns, placement where = {})
      : untyped_device_matrix({sizeof(T), read, write}, rows, columns, where, nullptr) {}

  T* data() const { return static_cast<T*>(first_element()); }

 private:
  static double read(const void* bytes) {
    T element;
    std::memcpy(static_cast<void*>(&element), bytes, sizeof(T));
    return to_double(element);
  }
  static void write(void* bytes, double value) {
    const T element = to_element<T>(value);
    std::memcpy(bytes, &element, sizeof(T));
  }
};

}  // namespace support
