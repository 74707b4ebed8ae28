/// @file
/// Host code that makes the arrays which packed.hpp, scaled.hpp and sparse.hpp load, and reads them back.
/// A matrix is given line after line, with K along the lines. What does not fit throws
/// `std::invalid_argument`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "narrow_types.hpp"

namespace mfmafrag {

/// Converts each value to `T` as `convert_value` does, and packs the codes from each byte's lowest bit up.
/// @tparam T      The format of the codes, such as `int4_t`.
/// @param values  Any numbers.
template <class T, class Value>
std::vector<unsigned char> pack(const std::vector<Value>& values) {
  constexpr std::size_t bits = bits_of(format_of<T>);
  static_assert(bits > 0 && bits <= 8, "mfmafrag: pack takes an element type of 8 bits or fewer");
  std::vector<unsigned char> bytes((values.size() * bits + 7) / 8);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const unsigned code = detail::bit_cast<unsigned char>(convert_value<T>(values[i])) << i * bits % 8;
    bytes[i * bits / 8] |= code % 256;
    if (code >= 256) bytes[i * bits / 8 + 1] |= code / 256;
  }
  return bytes;
}

/// The value of every whole code in `bytes`.
/// @param bytes  As `pack` returns them.
template <class T>
std::vector<float> unpack(const std::vector<unsigned char>& bytes) {
  constexpr std::size_t bits = bits_of(format_of<T>);
  static_assert(bits > 0 && bits <= 8, "mfmafrag: unpack takes an element type of 8 bits or fewer");
  std::vector<float> values(bytes.size() * 8 / bits);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const unsigned window = bytes[i * bits / 8] | bytes[(i * bits + bits - 1) / 8] << 8;
    values[i] = convert_value<float>(detail::from_code<T>(window >> i * bits % 8));
  }
  return values;
}

/// The two arrays of a `scaled_pointer<T>`.
template <class T>
struct scaled_array {
  static_assert(detail::is_microscaling_element(format_of<T>),
                "mfmafrag: a scaled array holds float8_t, bfloat8_t, float6_e2m3_t, float6_e3m2_t or float4_e2m1_t");

  std::vector<unsigned char> codes;   ///< As `pack` gives them.
  std::vector<unsigned char> scales;  ///< An E8M0 byte for every 32 codes.
};

/// Quantises each 32 values as the OCP Microscaling specification recommends.
///
/// The scale takes the block's largest magnitude to `T`'s highest exponent. The values then round to nearest
/// even and saturate. A block with a NaN or an infinity gets the NaN scale.
///
/// @tparam T      The format of the codes, as for `scaled`.
/// @param values  Any numbers, a multiple of 32 of them.
template <class T, class Value>
scaled_array<T> quantize(const std::vector<Value>& values) {
  if (values.size() % scale_block != 0) {
    throw std::invalid_argument("mfmafrag: quantize takes whole blocks of 32 values, not " +
                                std::to_string(values.size()));
  }
  constexpr int highest_exponent = detail::highest_exponent(format_of<T>);

  std::vector<unsigned char> scales;
  std::vector<double> unscaled(values.size());
  for (std::size_t first = 0; first < values.size(); first += scale_block) {
    double largest = 0x1p-127;
    for (std::size_t i = first; i < first + scale_block; ++i) {
      unscaled[i] = convert_value<double>(values[i]);
      largest = std::isnan(unscaled[i]) ? HUGE_VAL : (std::max)(largest, std::fabs(unscaled[i]));
    }
    const bool finite = std::isfinite(largest);
    const int exponent = std::clamp(std::ilogb(largest) - highest_exponent, -127, 127);
    scales.push_back(static_cast<unsigned char>(finite ? exponent + 127 : 255));
    for (std::size_t i = first; i < first + scale_block; ++i)
      unscaled[i] = finite ? std::ldexp(unscaled[i], -exponent) : 0;
  }
  return {pack<T>(unscaled), scales};
}

/// Each code times its block's scale.
/// @param array  As `quantize` returns it.
template <class T>
std::vector<float> dequantize(const scaled_array<T>& array) {
  std::vector<float> values = unpack<T>(array.codes);
  if (values.size() != array.scales.size() * scale_block) {
    throw std::invalid_argument("mfmafrag: dequantize needs one scale for every 32 codes");
  }
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= detail::decode_scale(array.scales[i / scale_block]);
  return values;
}

/// The two arrays of a `sparse_pointer<T>`.
template <class T>
struct sparse_array {
  std::vector<T> values;               ///< Two for each group of four.
  std::vector<unsigned char> indices;  ///< Two bits for each value.
};

/// Compresses a row-major matrix whose rows have `cols` elements, a multiple of 8.
///
/// A group with fewer than two non-zeros keeps its first zeros too. A group with more is refused, and the
/// message names its row and its number within the row.
///
/// @param dense  The matrix, with at most two non-zeros in each group of four along a row.
/// @param cols   The length of a row.
template <class T>
sparse_array<T> compress(const std::vector<T>& dense, std::size_t cols) {
  if (cols == 0 || cols % 8 != 0 || dense.size() % cols != 0) {
    throw std::invalid_argument("mfmafrag: compress takes whole rows whose length is a multiple of 8");
  }
  const auto is_zero = [](T value) { return convert_value<float>(value) == 0; };
  sparse_array<T> result = {{}, std::vector<unsigned char>(dense.size() / 8)};
  result.values.reserve(dense.size() / 2);
  for (std::size_t first = 0; first < dense.size(); first += 4) {
    const T* group = &dense[first];
    auto spare = std::count_if(group, group + 4, is_zero) - 2;
    if (spare < 0) {
      throw std::invalid_argument("mfmafrag: the matrix is not 2:4 sparse: row " + std::to_string(first / cols) +
                                  ", group " + std::to_string(first % cols / 4) + " has " + std::to_string(2 - spare) +
                                  " non-zeros");
    }
    for (int column = 0; column < 4; ++column) {
      if (is_zero(group[column]) && spare-- <= 0) continue;
      result.indices[first / 8] |= column << result.values.size() % 4 * 2;
      result.values.push_back(group[column]);
    }
  }
  return result;
}

}  // namespace mfmafrag
