/// @file
/// Host code that takes quantised weights as GPTQ's and AWQ's checkpoints hold them. What does not fit throws
/// `std::invalid_argument`.
#pragma once

#include <algorithm>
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
  int group_size;  ///< The inputs that share a scale, though the last group may be short; or -1 for all of them.
  int bits = 4;    ///< Of a code: 4, or for GPTQ also 8.
};

/// A layer's weights as a k x n B. The checkpoint's `scales` serve as they are, as a row-major view of groups x n.
struct quantized_weights {
  std::vector<unsigned char> codes;        ///< Column-major, as `pack` gives `uint4_t` or `uint8_t`.
  std::vector<unsigned char> zero_points;  ///< A byte for each scale.
};

/// The checkpoint's `checkpoint_format`. The first stores each word of zero points less a one in each field.
enum class gptq_format {
  gptq,     ///< "gptq", or none.
  gptq_v2,  ///< "gptq_v2".
};

namespace detail {

inline void require_of_layer(bool holds, const std::string& what) {
  if (!holds) throw std::invalid_argument("mfmafrag: " + what);
}

/// The sizes of a layer, which have been checked.
struct layer_sizes {
  std::size_t k, n, bits, group_size, groups;

  explicit layer_sizes(layer_shape shape) : k(shape.k), n(shape.n), bits(shape.bits) {
    require_of_layer(shape.k > 0 && shape.n > 0 && (shape.group_size > 0 || shape.group_size == -1),
                     "a layer's sizes must be positive");
    require_of_layer(k * bits % 8 == 0, "with 4 bits k must be even, since a byte holds the codes of two inputs");
    group_size = shape.group_size == -1 ? k : shape.group_size;
    groups = (k - 1) / group_size + 1;
  }

  /// The words that hold `count` fields. The last may have some to spare.
  [[nodiscard]] std::size_t words_for(std::size_t count) const { return (count * bits + 31) / 32; }
};

inline void require_words(const char* name, const std::vector<std::int32_t>& words, std::size_t rows,
                          std::size_t columns) {
  require_of_layer(words.size() == rows * columns, std::string(name) + " must have " + std::to_string(rows * columns) +
                                                       " words (" + std::to_string(rows) + " rows of " +
                                                       std::to_string(columns) + "), and has " +
                                                       std::to_string(words.size()));
}

inline void require_groups_in_order(const layer_sizes& layer, std::vector<std::int32_t> g_idx) {
  require_of_layer(g_idx.empty() || g_idx.size() == layer.k, "g_idx must have k entries, or none");
  const bool is_sorted = std::is_sorted(g_idx.begin(), g_idx.end());
  std::sort(g_idx.begin(), g_idx.end());
  bool has_whole_groups = true;
  for (std::size_t i = 0; i < g_idx.size(); ++i)
    has_whole_groups = has_whole_groups && g_idx[i] == static_cast<std::int32_t>(i / layer.group_size);
  require_of_layer(has_whole_groups, "g_idx does not put " + std::to_string(layer.group_size) +
                                         " inputs in each group from 0 on; check the group size, and pass no g_idx "
                                         "if the checkpoint has only zeros in its place");
  require_of_layer(is_sorted,
                   "this layer has GPTQ's reordered groups (desc_act, or act-order), which are not supported; "
                   "sort the inputs of the weights and the activations by g_idx, or quantise with static_groups");
}

/// `code_at(row, col)` and `zero_at(group, col)` give the field in the lowest bits.
template <class CodeAt, class ZeroAt>
quantized_weights repacked(const layer_sizes& layer, CodeAt code_at, ZeroAt zero_at) {
  const std::size_t k = layer.k, n = layer.n, bits = layer.bits;
  const std::uint32_t mask = (1U << bits) - 1;
  quantized_weights weights = {std::vector<unsigned char>(k * n * bits / 8),
                               std::vector<unsigned char>(layer.groups * n)};
  for (std::size_t col = 0; col < n; ++col) {
    for (std::size_t row = 0; row < k; ++row)
      weights.codes[(col * k + row) * bits / 8] |= (code_at(row, col) & mask) << row * bits % 8;
    for (std::size_t group = 0; group < layer.groups; ++group)
      weights.zero_points[group * n + col] = zero_at(group, col) & mask;
  }
  return weights;
}

}  // namespace detail

/// The weights of a GPTQ layer.
///
/// @param shape    The layer's sizes.
/// @param qweight  k * bits / 32 rows, rounded up, of n words. A word has adjacent inputs, from its lowest bits up.
/// @param qzeros   A row for each group. A word has the zero points of adjacent outputs.
/// @param g_idx    Each input's group, or empty. Groups that are not runs of inputs, as `desc_act` makes them, are
/// refused.
/// @param format   How the zero points are stored.
inline quantized_weights from_gptq(layer_shape shape, const std::vector<std::int32_t>& qweight,
                                   const std::vector<std::int32_t>& qzeros, const std::vector<std::int32_t>& g_idx,
                                   gptq_format format = gptq_format::gptq) {
  detail::require_of_layer(shape.bits == 4 || shape.bits == 8, "from_gptq takes codes of 4 or 8 bits");
  const detail::layer_sizes layer(shape);
  const std::size_t in_word = 32 / layer.bits, zero_words = layer.words_for(layer.n);
  detail::require_groups_in_order(layer, g_idx);
  detail::require_words("qweight", qweight, layer.words_for(layer.k), layer.n);
  detail::require_words("qzeros", qzeros, layer.groups, zero_words);

  // The ones were taken off whole words, so a zero point of 0 has borrowed from the next. Only a carry gives that back.
  const std::uint32_t ones = format == gptq_format::gptq_v2 ? 0 : shape.bits == 4 ? 0x11111111 : 0x01010101;
  const auto field = [&](std::uint32_t word, std::size_t index) { return word >> index % in_word * layer.bits; };
  return detail::repacked(
      layer, [&](std::size_t row, std::size_t col) { return field(qweight[row / in_word * layer.n + col], row); },
      [&](std::size_t group, std::size_t col) {
        return field(qzeros[group * zero_words + col / in_word] + ones, col);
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
  const detail::layer_sizes layer(shape);
  detail::require_of_layer(layer.n % 8 == 0, "AWQ's outputs come in multiples of 8");
  detail::require_words("qweight", qweight, layer.k, layer.n / 8);
  detail::require_words("qzeros", qzeros, layer.groups, layer.n / 8);
  const auto reader_of = [n = layer.n](const std::vector<std::int32_t>& words) {
    return [n, &words](std::size_t row, std::size_t col) {
      return static_cast<std::uint32_t>(words[(row * n + col) / 8]) >> 4 * (col % 8 / 2 + col % 2 * 4);
    };
  };
  return detail::repacked(layer, reader_of(qweight), reader_of(qzeros));
}

}  // namespace mfmafrag
