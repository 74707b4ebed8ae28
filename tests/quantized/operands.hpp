// Random quantised matrices on the device, beside the values that they stand for. Codes and scales have few digits, so
// that every sum is exact.
#pragma once

#include <mfmafrag/encode.hpp>
#include <mfmafrag/quantized_gemm.hpp>

#include <memory>
#include <numeric>
#include <vector>

#include <support/test.hpp>

namespace quantized {

using namespace mfmafrag;
using support::matrix;

/// `count` matrices that follow each other. A line is a row of A or a column of B.
struct extent {
  int lines, k;
  int count = 1;
  int padding = 0;  ///< Of the leading dimension. It is filled with large values.
  std::uint64_t seed = 1;
  bool is_shared = false;  ///< Whether the matrices are all the first, but for the scales of `with_blocks`.

  [[nodiscard]] long long stride() const { return is_shared ? 0 : 1LL * lines * (k + padding); }
};

/// `values` has a row for each line, and `stride` is from one matrix to the next.
template <class View>
struct operand {
  matrix values;
  View view;
  long long stride;
  std::vector<std::shared_ptr<void>> memory;
};

template <class T>
const T* upload(std::vector<std::shared_ptr<void>>& memory, const std::vector<T>& values) {
  const auto buffer = std::make_shared<support::device_buffer<T>>(values);
  memory.push_back(buffer);
  return buffer->data();
}

inline std::vector<double> padded(const matrix& values, int padding, double filler) {
  std::vector<double> all;
  for (int i = 0; i < values.rows(); ++i) {
    for (int j = 0; j < values.columns(); ++j) all.push_back(values(i, j));
    if (i + 1 < values.rows()) all.insert(all.end(), padding, filler);
  }
  return all;
}

template <class T>
std::vector<T> converted(const std::vector<double>& values) {
  std::vector<T> result;
  result.reserve(values.size());
  for (const double value : values) result.push_back(convert_value<T>(value));
  return result;
}

inline matrix with_first_repeated(matrix values, extent size) {
  for (int i = size.lines; size.is_shared && i < values.rows(); ++i) {
    for (int j = 0; j < values.columns(); ++j) values(i, j) = values(i - size.lines, j);
  }
  return values;
}

template <class T>
matrix random_codes(extent size) {
  constexpr number_format format = format_of<T>;
  const int most = format == number_format::u8 ? 255 : format == number_format::u4 ? 15 : 7;
  const int least = format == number_format::u8 || format == number_format::u4 ? 0 : -8;
  matrix codes = support::random_matrix<int>(size.lines * size.count, size.k, size.seed, least, most);
  for (double& code : codes) code = convert_value<float>(convert_value<T>(code));
  return with_first_repeated(codes, size);
}

/// Plain or packed values.
template <class T, class Layout>
auto plain(extent size) {
  const matrix values = random_codes<T>(size);
  const int ld = size.k + size.padding;
  std::vector<std::shared_ptr<void>> memory;
  const auto view = [&] {
    if constexpr (bits_of(format_of<T>) == 4) {
      return matrix_view<packed_pointer<T>, Layout>({upload(memory, pack<T>(padded(values, size.padding, 1e9)))}, ld);
    } else {
      return matrix_view<const T, Layout>(upload(memory, converted<T>(padded(values, size.padding, 1e9))), ld);
    }
  }();
  return operand<std::remove_const_t<decltype(view)>>{values, view, size.stride(), memory};
}

/// The same with a scale for each block of `Lines` by `Depth`.
template <class T, class Layout, int Lines, int Depth, class Scale = float, bool HasZeroPoints = false,
          class ScaleLayout = row_major>
auto with_blocks(extent size) {
  constexpr bool is_a = std::is_same_v<Layout, row_major>, lines_first = std::is_same_v<Layout, ScaleLayout>;
  auto codes = plain<T, Layout>(size);
  const auto block = [](int index, int side) { return side == whole_side ? 0 : index / side; };
  const int down = block(size.lines - 1, Lines) + 1, along = block(size.k - 1, Depth) + 1;
  const int ld = (lines_first ? along : down) + 1, each = ld * (lines_first ? down : along);
  std::vector<double> scales(size.count * each - 1, 1e9), zeros = scales;
  support::random_numbers random(size.seed + 100);
  for (int i = 0; i < static_cast<int>(scales.size()); ++i) {
    if (i % ld == ld - 1) continue;
    scales[i] = static_cast<double>(random.integer(-3, 3)) / 2;
    zeros[i] = HasZeroPoints ? static_cast<double>(random.integer(0, (1 << bits_of(format_of<T>)) - 1)) : 0;
  }
  for (int i = 0; i < codes.values.rows(); ++i) {
    for (int j = 0; j < size.k; ++j) {
      const int line = block(i % size.lines, Lines), depth = block(j, Depth);
      const int at = i / size.lines * each + (lines_first ? line * ld + depth : depth * ld + line);
      codes.values(i, j) = (codes.values(i, j) - zeros[at]) * scales[at];
    }
  }
  const auto view = [&] {
    constexpr int rows = is_a ? Lines : Depth, cols = is_a ? Depth : Lines;
    const matrix_view<const Scale, ScaleLayout> of_blocks(upload(codes.memory, converted<Scale>(scales)), ld);
    if constexpr (HasZeroPoints) {
      return with_scales<rows, cols>(codes.view, of_blocks, upload(codes.memory, converted<unsigned char>(zeros)));
    } else {
      return with_scales<rows, cols>(codes.view, of_blocks);
    }
  }();
  return operand<std::remove_const_t<decltype(view)>>{codes.values, view.with_stride(each), codes.stride, codes.memory};
}

template <class T, class Layout>
auto mx(extent size) {
  matrix values = random_codes<T>(size);
  const matrix exponents = support::random_matrix<int>(values.rows(), size.k / scale_block, size.seed + 100, 126, 128);
  std::vector<std::shared_ptr<void>> memory;
  const scaled_pointer<T> data = {
      upload(memory, pack<T>(padded(values, size.padding, 1e9))),
      upload(memory, converted<unsigned char>(padded(exponents, size.padding / scale_block, 255)))};
  for (int i = 0; i < values.rows(); ++i) {
    for (int j = 0; j < size.k; ++j) values(i, j) *= std::exp2(exponents(i, j / scale_block) - 127);
  }
  const int ld = size.k + size.padding;
  return operand<matrix_view<scaled_pointer<T>, Layout>>{
      with_first_repeated(values, size), {data, ld}, size.stride(), memory};
}

template <class T>
auto two_of_four(extent size) {
  matrix values = random_codes<T>(size);
  support::random_numbers random(size.seed + 100);
  for (int i = 0; i < values.rows(); ++i) {
    for (int j = 0; j < size.k; j += 4) {
      const auto first = static_cast<int>(random.integer(0, 3)), gap = static_cast<int>(random.integer(1, 3));
      values(i, j + first) = values(i, j + (first + gap) % 4) = 0;
    }
  }
  const sparse_array<T> arrays = compress(converted<T>(padded(values, size.padding, 0)), 8);
  std::vector<std::shared_ptr<void>> memory;
  const sparse_pointer<T> data = {upload(memory, arrays.values), upload(memory, arrays.indices)};
  const int ld = size.k + size.padding;
  return operand<matrix_view<sparse_pointer<T>, row_major>>{
      with_first_repeated(values, size), {data, ld}, size.stride(), memory};
}

}  // namespace quantized
