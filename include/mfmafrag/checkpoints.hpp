/// @file
/// Host code that takes quantised weights as GPTQ's and AWQ's checkpoints hold them. What does not fit throws
/// `std::invalid_argument`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace mfmafrag {

/// The sizes of a quantised linear layer.
struct layer_shape {
  int k;           ///< Its inputs.
  int n;           ///< Its outputs.
  int group_size;  ///< The inputs that share a scale; or -1, as in checkpoints, for all of them.
  int bits = 4;    ///< Of a code: 4, or for GPTQ also 8.
};

/// A layer's weights as a k x n B. The checkpoint's `scales` serve as they are, as a row-major view of groups x n.
struct quantized_weights {
  std::vector<unsigned char> codes;        ///< Column-major, as `pack` gives `uint4_t` or `uint8_t`.
  std::vector<unsigned char> zero_points;  ///< A byte for each scale.
};

/// The checkpoint's `checkpoint_format`. The first stores each zero point less one.
enum class gptq_format {
  gptq,     ///< "gptq", or none.
  gptq_v2,  ///< "gptq_v2".
};

namespace detail {

inline void require_of_layer(bool holds, const std::string& what) {
  if (!holds) throw std::invalid_argument("mfmafrag: " + what);
}

/// `code_at(row, col)` and `zero_at(group, col)` give the field in the lowest bits.
template <class CodeAt, class ZeroAt>
quantized_weights repacked(layer_shape shape, std::size_t code_words, std::size_t zero_words, CodeAt code_at,
                           ZeroAt zero_at) {
  require_of_layer(shape.k > 0 && shape.n > 0 && (shape.group_size > 0 || shape.group_size == -1),
                   "a layer's sizes must be positive");
  const std::size_t k = shape.k, n = shape.n, bits = shape.bits, in_word = 32 / bits;
  const std::size_t groups = shape.group_size == -1 ? 1 : (k - 1) / shape.group_size + 1;
  require_of_layer(k % in_word == 0 && n % in_word == 0, "k and n must be multiples of " + std::to_string(in_word));
  require_of_layer(code_words == k * n / in_word, "qweight must have " + std::to_string(k * n / in_word) + " words");
  require_of_layer(zero_words == groups * n / in_word,
                   "qzeros must have " + std::to_string(groups * n / in_word) + " words");

  const std::uint32_t mask = (1U << bits) - 1;
  quantized_weights weights = {std::vector<unsigned char>(k * n * bits / 8), std::vector<unsigned char>(groups * n)};
  for (std::size_t col = 0; col < n; ++col) {
    for (std::size_t row = 0; row < k; ++row)
      weights.codes[(col * k + row) * bits / 8] |= (code_at(row, col) & mask) << row * bits % 8;
    for (std::size_t group = 0; group < groups; ++group)
      weights.zero_points[group * n + col] = zero_at(group, col) & mask;
  }
  return weights;
}

}  // namespace detail

/// The weights of a GPTQ layer.
///
/// @param shape    The layer's sizes.
/// @param qweight  k * bits / 32 rows of n words. A word has the codes of adjacent inputs, from its lowest bits up.
/// @param qzeros   A row for each group. A word has the zero points of adjacent outputs.
/// @param g_idx    Each input's group, or empty. Groups that are not runs of inputs, as `desc_act` makes them, are
/// refused.
/// @param format   How the zero points are stored.
inline quantized_weights from_gptq(layer_shape shape, const std::vector<std::int32_t>& qweight,
                                   const std::vector<std::int32_t>& qzeros, const std::vector<std::int32_t>& g_idx,
                                   gptq_format format = gptq_format::gptq) {
  detail::require_of_layer(shape.bits == 4 || shape.bits == 8, "from_gptq takes codes of 4 or 8 bits");
  detail::require_of_layer(g_idx.empty() || g_idx.size() == static_cast<std::size_t>(shape.k),
                           "g_idx must have k entries, or none");
  for (int i = 0; i < static_cast<int>(g_idx.size()); ++i) {
    if (g_idx[i] == (shape.group_size > 0 ? i / shape.group_size : 0)) continue;
    throw std::invalid_argument(
        "mfmafrag: this layer has GPTQ's reordered groups (desc_act, or act-order), which are not supported; "
        "sort the inputs of the weights and the activations by g_idx, or quantise with static_groups");
  }
  const std::size_t n = shape.n, bits = shape.bits, in_word = 32 / bits;
  const auto field = [=](std::int32_t word, std::size_t index) {
    return static_cast<std::uint32_t>(word) >> index % in_word * bits;
  };
  return detail::repacked(
      shape, qweight.size(), qzeros.size(),
      [&](std::size_t row, std::size_t col) { return field(qweight[row / in_word * n + col], row); },
      [&](std::size_t group, std::size_t col) {
        return field(qzeros[(group * n + col) / in_word], col) + (format == gptq_format::gptq ? 1 : 0);
      });
}

/// The weights of an AWQ layer of the version "gemm".
///
/// @param shape    The layer's sizes.
/// @param qweight  k rows of n / 8 words. From its lowest bits up, a word has outputs 0, 2, 4, 6, 1, 3, 5 and 7.
/// @param qzeros   A row for each group, packed likewise.
inline quantized_weights from_awq(layer_shape shape, const std::vector<std::int32_t>& qweight,
                                  const std::vector<std::int32_t>& qzeros) {
  detail::require_of_layer(shape.bits == 4, "from_awq takes codes of 4 bits");
  const auto reader_of = [n = static_cast<std::size_t>(shape.n)](const std::vector<std::int32_t>& words) {
    return [n, &words](std::size_t row, std::size_t col) {
      return static_cast<std::uint32_t>(words[(row * n + col) / 8]) >> 4 * (col % 8 / 2 + col % 2 * 4);
    };
  };
  return detail::repacked(shape, qweight.size(), qzeros.size(), reader_of(qweight), reader_of(qzeros));
}

}  // namespace mfmafrag
