// Comparing what an attention kernel wrote with the definition, a head at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>

#include <samples/flash_attention/launch.hpp>
#include <samples/flash_attention/reference.hpp>
#include <support/test.hpp>

namespace attention_tests {

using mfmafrag::bfloat16_t;
using mfmafrag::float16_t;
using support::matrix;

constexpr float scale = 0.125F;
constexpr auto by_rows = support::order::row_major;

/// Each has a row for every token of every sequence, which holds all heads side by side.
struct inputs {
  matrix q, k, v;
};

/// The log sums have a column for every head.
struct outputs {
  matrix out, log_sums;
};

/// Where a sequence's tokens are among the rows, and which keys its queries see.
struct span {
  int first_query, queries, first_key, keys;
  bool causal;
  int offset, window;
};

inline matrix block_of(const matrix& all, int top, int rows, int left, int columns) {
  matrix result(rows, columns);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) result(i, j) = all(top + i, left + j);
  }
  return result;
}

/// The weights and the output are each rounded once, and no value exceeds 1.
template <class T>
constexpr double allowed = std::is_same_v<T, bfloat16_t> ? 0x1p-7 : 0x1p-10;

inline std::string errors(const inputs& in, const outputs& got, const span& s, double allowed) {
  const int heads = got.log_sums.columns(), size = in.q.columns() / heads, group = in.q.columns() / in.k.columns();
  for (int head = 0; head < heads; ++head) {
    const auto of_queries = [&](const matrix& all, int width) {
      return block_of(all, s.first_query, s.queries, head * width, width);
    };
    const auto of_keys = [&](const matrix& all) {
      return block_of(all, s.first_key, s.keys, head / group * size, size);
    };
    const auto expected =
        attention::expect(of_queries(in.q, size), of_keys(in.k), of_keys(in.v), scale, s.causal, s.offset, s.window);
    std::string wrong = support::mismatches(of_queries(got.out, size), expected.out, {allowed});
    wrong += support::mismatches(of_queries(got.log_sums, 1), expected.log_sums, {allowed, 1e-6});
    if (!wrong.empty()) return "head " + std::to_string(head) + ": " + wrong;
  }
  return "";
}

/// `tokens` is the number of rows from one entry of the batch to the next.
template <class T>
attention::tensor heads_of(const support::device_matrix<T>& all, int tokens, int size) {
  return {all.data(), std::int64_t{tokens} * all.leading_dimension(), size,
          static_cast<unsigned>(all.leading_dimension())};
}

inline attention::per_query heads_of(const support::device_matrix<float>& by_columns, int tokens) {
  return {by_columns.data(), tokens, by_columns.leading_dimension()};
}

/// Scores climb by hundreds along the keys for some queries, and fall for the others.
inline void add_slope(inputs& in) {
  for (int key = 0; key < in.k.rows(); ++key) in.k(key, 0) = 4 * (key % 256);
}

/// Key `heavy` scores `gap` above the rest, and has the value 0. Theirs is 32, so that their small share shows.
inline void make_sink(inputs& in, int heavy, int gap) {
  in = {matrix(in.q.rows(), in.q.columns()), matrix(in.k.rows(), in.k.columns()),
        matrix(in.v.rows(), in.v.columns(), 32)};
  for (int query = 0; query < in.q.rows(); ++query) in.q(query, 0) = 1 / scale;
  in.k(heavy, 0) = gap;
  for (int j = 0; j < in.v.columns(); ++j) in.v(heavy, j) = 0;
}

/// Of a result of `make_sink`. The keys in the heavy one's own step, 63 at most, may be lost.
inline bool keeps_light_keys(double got, int keys, int gap) {
  const double rest = (keys - 1) * std::exp(-gap), expected = 32 * rest / (1 + rest);
  return std::fabs(got - expected) < expected * 64 / keys + 0x1p-24;
}

/// Stretches of keys lie up to 48 apart in score, in a way that differs from query to query.
inline void add_plateaus(inputs& in) {
  support::random_numbers random(4);
  for (int key = 0, level = 0; key < in.k.rows(); ++key) {
    if (random.integer(0, 40) == 0) level = 16 * static_cast<int>(random.integer(-4, 4));
    in.k(key, 0) = level;
  }
}

/// By the bits, which -ffast-math leaves alone.
inline bool all_nan(matrix values) {
  return std::all_of(values.begin(), values.end(), [](const double& value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits << 1 > std::uint64_t{0x7ff} << 53;
  });
}

/// Whether these queries have NaN throughout, in all heads and in their log sums.
inline bool is_spoiled(const outputs& got, int first_query, int queries) {
  return all_nan(block_of(got.out, first_query, queries, 0, got.out.columns())) &&
         all_nan(block_of(got.log_sums, first_query, queries, 0, got.log_sums.columns()));
}

/// Scores of 10^10 and of -10^10, and one of each near the end of f32's range.
inline void make_huge(inputs& in) {
  for (int j = 0; j < in.q.columns(); ++j) {
    for (int query = 0; query < in.q.rows(); ++query) in.q(query, j) = j == 0 ? (query % 2 == 0 ? 99'840 : -99'840) : 0;
  }
  for (int key = 0; key < in.k.rows(); ++key) in.k(key, 0) = 99'840 + 512 * (key % 3);
  if (in.k.rows() > 1) in.k(in.k.rows() - 1, 0) = 0x1p111;
}

}  // namespace attention_tests
