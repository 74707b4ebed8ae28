// Checks outputs against a reference. Each `*_case` makes an output, and knows what the sums should become in it.
#pragma once

#include <mfmafrag/encode.hpp>
#include <mfmafrag/output.hpp>
#include <mfmafrag/scaled.hpp>

#include <algorithm>
#include <cmath>

#include "products.hpp"

namespace outputs {

using namespace products;
using support::matrix;

/// The rows and the columns of the sums. Batches lie one below the other.
struct result_size {
  int rows;
  int cols;
  bool aligned = true;
  int batch_rows = rows;
};

/// A row of sums that is all this has no place in the result, which must keep its poison there.
inline constexpr double unwritten = 1e300;

template <class T, class Layout>
class result_matrix {
 public:
  result_matrix(result_size size, int cols)
      : batch_rows_(size.batch_rows),
        memory_(size.rows, cols, place(layout_of<Layout>, size.rows, cols, size.aligned)),
        poison_(memory_.to_host()(0, 0)) {}

  [[nodiscard]] matrix_view<T, Layout> view() const { return view_of<Layout>(memory_); }
  [[nodiscard]] long long stride() const { return view().from(batch_rows_, 0).data - view().data; }

  /// Rows without sums are found untouched, and come back as zeros.
  [[nodiscard]] matrix written(const matrix& sums) const {
    matrix values = memory_.to_host();
    int touched = 0;
    for (int i = 0; i < values.rows(); ++i) {
      for (int j = 0; sums(i, 0) == unwritten && j < values.columns(); ++j) {
        touched += values(i, j) == poison_ || std::isnan(values(i, j)) ? 0 : 1;
        values(i, j) = 0;
      }
    }
    CHECK(touched == 0);
    return values;
  }

 private:
  int batch_rows_;
  support::device_matrix<T> memory_;
  double poison_;
};

/// The matrix of `of(row, col)`, with zeros in the rows that have no sums.
template <class Function>
matrix derived(const matrix& sums, int cols, Function of, double otherwise = 0) {
  matrix result(sums.rows(), cols);
  for (int i = 0; i < sums.rows(); ++i) {
    for (int j = 0; j < cols; ++j) result(i, j) = sums(i, 0) == unwritten ? otherwise : of(i, j);
  }
  return result;
}

inline int runs_in(int cols, int run) { return (cols + run - 1) / run; }

template <class T, class Layout = row_major>
struct view_case {
  result_matrix<T, Layout> d;
  explicit view_case(result_size size) : d(size, size.cols) {}
  [[nodiscard]] auto output() const { return d.view(); }
  [[nodiscard]] long long stride() const { return d.stride(); }
  void check(const matrix& sums) const {
    const matrix expected = derived(sums, sums.columns(), [&](int i, int j) { return sums(i, j); });
    CHECK(support::mismatches(d.written(sums), support::rounded<T>(expected)) == "");
  }
};

/// It tells a gate from a value, and is exact.
struct exact_gate {
  __device__ float operator()(float gate, float value) const { return rintf(gate) * (rintf(value) + 3); }
};

template <class Next>
struct gated_case {
  Next next;
  explicit gated_case(result_size size) : next({size.rows, size.cols / 2, size.aligned, size.batch_rows}) {}
  [[nodiscard]] auto output() const { return gated(exact_gate(), next.output()); }
  [[nodiscard]] long long stride() const { return next.stride(); }
  void check(const matrix& sums) const {
    const auto gate = [&](int i, int j) { return sums(i, 2 * j) * (sums(i, 2 * j + 1) + 3); };
    next.check(derived(sums, sums.columns() / 2, gate, unwritten));
  }
};

/// It also fills what lies beyond the product, which no output may heed.
struct add_column {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int col, bounds part) const {
    return map_with_coordinates(
        [=](float sum, int /*i*/, int j) {
          return j < part.cols ? rintf(sum) + static_cast<float>((col + j) % 7) : 1e6F;
        },
        sums);
  }
};

template <class Next>
struct epilogue_case {
  Next next;
  explicit epilogue_case(result_size size) : next(size) {}
  [[nodiscard]] auto output() const { return with_epilogue(add_column(), next.output()); }
  [[nodiscard]] long long stride() const { return next.stride(); }
  void check(const matrix& sums) const {
    next.check(derived(sums, sums.columns(), [&](int i, int j) { return sums(i, j) + j % 7; }, unwritten));
  }
};

template <class First, class Second>
struct beside_case {
  First first;
  Second second;
  explicit beside_case(result_size size) : first(size), second(size) {}
  [[nodiscard]] auto output() const { return beside(first.output(), second.output(), second.stride()); }
  [[nodiscard]] long long stride() const { return first.stride(); }
  void check(const matrix& sums) const {
    first.check(sums);
    second.check(sums);
  }
};

template <int Block, class Code, class ScalesLayout = row_major>
struct quantized_case {
  result_matrix<Code, row_major> codes;
  result_matrix<float, ScalesLayout> scales;
  explicit quantized_case(result_size size) : codes(size, size.cols), scales(size, runs_in(size.cols, Block)) {}
  [[nodiscard]] auto output() const {
    return quantized_to<Block>(codes.view(), scales.view()).with_stride(scales.stride());
  }
  [[nodiscard]] long long stride() const { return codes.stride(); }
  void check(const matrix& sums) const {
    const double highest = std::is_integral_v<Code> ? 127 : std::is_same_v<Code, float8_t> ? 448 : 240;
    const matrix expected = derived(sums, runs_in(sums.columns(), Block), [&](int i, int block) {
      double largest = 0;
      for (int j = block * Block; j < std::min((block + 1) * Block, sums.columns()); ++j)
        largest = std::max(largest, std::fabs(sums(i, j)));
      return std::max(static_cast<float>(largest / highest), 0x1p-126F);
    });
    CHECK(support::mismatches(scales.written(sums), expected) == "");
    const auto code = [&](int i, int j) {
      const float reciprocal = 1 / static_cast<float>(expected(i, j / Block));
      return convert_value<float>(convert_value<Code>(static_cast<float>(sums(i, j)) * reciprocal));
    };
    CHECK(support::mismatches(codes.written(sums), derived(sums, sums.columns(), code)) == "");
  }
};

template <class T>
struct mx_case {
  static constexpr int bits = bits_of(format_of<T>);
  result_size size;
  support::device_matrix<unsigned char> codes, scales;
  explicit mx_case(result_size own)
      : size(own),
        codes(own.rows, own.cols * bits / 8, support::fenced(support::order::row_major, 0, own.aligned ? 0 : 1)),
        scales(own.rows, own.cols / 32, support::fenced(support::order::row_major)) {}
  [[nodiscard]] auto output() const {
    return matrix_view<writable_scaled_pointer<T>, row_major>({codes.data(), scales.data()}, size.cols);
  }
  [[nodiscard]] long long stride() const { return 1LL * size.batch_rows * size.cols; }
  void check(matrix sums) const {
    const scaled_array<T> all = quantize<T>(std::vector<double>(sums.begin(), sums.end()));
    const auto as_rows = [&](const std::vector<unsigned char>& bytes, int cols) {
      return derived(sums, cols, [&](int i, int j) { return bytes[1LL * i * cols + j]; }, 255);
    };
    CHECK(support::mismatches(codes.to_host(), as_rows(all.codes, codes.columns())) == "");
    CHECK(support::mismatches(scales.to_host(), as_rows(all.scales, scales.columns())) == "");
  }
};

template <int Run>
struct row_sums_case {
  int batch_rows;
  result_matrix<float, col_major> totals;
  result_matrix<float, row_major> parts;
  explicit row_sums_case(result_size size)
      : batch_rows(size.batch_rows), totals(size, 1), parts(size, runs_in(size.cols, Run)) {}
  [[nodiscard]] auto output() const { return row_sums<Run>(totals.view().data, parts.view()); }
  [[nodiscard]] long long stride() const { return batch_rows; }
  void check(const matrix& sums) const {
    const auto sum_of = [&](int run) {
      return derived(sums, runs_in(sums.columns(), run), [&](int i, int part) {
        double sum = 0;
        for (int j = part * run; j < std::min((part + 1) * run, sums.columns()); ++j) sum += sums(i, j);
        return sum;
      });
    };
    CHECK(support::mismatches(parts.written(sums), sum_of(Run)) == "");
    CHECK(support::mismatches(totals.written(sums), sum_of(sums.columns())) == "");
  }
};

/// Dense operands. `a` and `b` are the values, and each batch or group has the next n columns of `b`.
template <class T>
struct dense_operands {
  using a_view = matrix_view<T, row_major>;
  using b_view = matrix_view<T, col_major>;
  matrix a, b;
  support::device_matrix<T> device_a, device_b;

  dense_operands(int m, int n, int k)
      : a(support::random_matrix<int>(m, k, m, -1, 1)),
        b(support::random_matrix<int>(k, n, n + 1, -1, 1)),
        device_a(a, place(mem_row_major, m, k, true)),
        device_b(b, place(mem_col_major, k, n, true)) {}
  [[nodiscard]] a_view of_a() const { return view_of<row_major>(device_a); }
  [[nodiscard]] b_view of_b(int /*n*/) const { return view_of<col_major>(device_b); }
  [[nodiscard]] long long a_stride(int m) const { return 1LL * m * device_a.leading_dimension(); }
  [[nodiscard]] long long b_stride(int n) const { return 1LL * n * device_b.leading_dimension(); }
};

/// Sets a row of `sums` to a row of A times the n columns of B from `first` on.
template <class Operands>
void multiply_row(matrix& sums, int row, const Operands& operands, int of_a, int first) {
  for (int j = 0; j < sums.columns(); ++j) {
    double sum = 0;
    for (int k = 0; of_a >= 0 && k < operands.a.columns(); ++k) sum += operands.a(of_a, k) * operands.b(k, first + j);
    sums(row, j) = sum;
  }
}

/// Calls `check(options)` with no workspace, and then for every so many of the choices, with K whole and cut.
template <class Operands, class Tiles, class Case, class Check>
void for_choices(const gemm_sizes& sizes, int k, int every, const Check& check) {
  using a_view = typename Operands::a_view;
  using b_view = typename Operands::b_view;
  using output = decltype(std::declval<Case>().output());
  check(gemm_options());
  const workspace for_any_output(gemm_workspace_size<a_view, b_view, Tiles>(sizes));
  check(for_any_output.options());
  int seen = 0, cut = 0;
  for (gemm_choice choice : gemm_choices<a_view, b_view, Tiles, output>(sizes)) {
    if (choice.splits > 1 || (choice.path == gemm_path::hopper && seen++ % every != 0)) continue;
    for (const int splits : {1, 3}) {
      choice.splits = splits;
      CAPTURE(choice.path, choice.tile_m, choice.tile_n, choice.cluster_m, choice.cluster_n, splits, choice.swapped);
      const workspace scratch(gemm_workspace_size<a_view, b_view, Tiles, output>(sizes, choice));
      check(scratch.options(choice));
      scratch.check_fence();
      cut += scratch.was_written() ? 1 : 0;
    }
  }
  if (k > 128 && detail::compute_units() > 1) CHECK(cut > 0);
}

inline void check_status(const gemm_status& status, const gemm_options& options) {
  REQUIRE(std::string(status.reason) == "");
  CHECK((options.choice.path == gemm_path::none || status.path == options.choice.path));
}

/// `count` batches, which share their kernels with `gemm`.
template <class Case, class Operands = dense_operands<float16_t>, class Tiles = default_tiles>
void check_batches(int count, problem size, int every = 5) {
  const int m = size.m, n = size.n, k = size.k;
  CAPTURE(count, m, n, k, size.aligned);
  const Operands operands(count * m, count * n, k);
  matrix sums(count * m, n);
  for (int i = 0; i < count * m; ++i) multiply_row(sums, i, operands, i, i / m * n);
  for_choices<Operands, Tiles, Case>(
      {strided_batches{count, 0, 0, 0}, m, n, k}, k, every, [&](const gemm_options& options) {
        const Case result({count * m, n, size.aligned, m});
        const strided_batches batches = {count, operands.a_stride(m), operands.b_stride(n), result.stride()};
        check_status(count == 1 ? gemm<Tiles>(m, n, k, operands.of_a(), operands.of_b(n), result.output(), options)
                                : batched_gemm<Tiles>(batches, m, n, k, operands.of_a(), operands.of_b(n),
                                                      result.output(), options),
                     options);
        result.check(sums);
      });
}

/// Three groups, of which one is empty, and rows that are left over. Indices reverse the rows, and drop some.
template <class Case, class Operands = dense_operands<float16_t>, class Tiles = default_tiles>
void check_groups(problem size, bool gathers, bool scatters, int every = 5) {
  const int m = size.m, n = size.n, k = size.k;
  CAPTURE(m, n, k, gathers, scatters);
  const std::vector<int> sizes = {m / 3, 0, m - m / 3 - 2};
  std::vector<int> gather(m), scatter(m);
  const Operands operands(m, 3 * n, k);
  matrix sums(m, n, unwritten);
  for (int i = 0; i < m; ++i) {
    gather[i] = !gathers ? i : i % 11 == 5 ? -1 : i * 7 % m;
    scatter[i] = !scatters ? i : i % 13 == 3 ? -1 : m - 1 - i;
    if (i < m - 2 && scatter[i] >= 0) multiply_row(sums, scatter[i], operands, gather[i], i < m / 3 ? 0 : 2 * n);
  }
  const support::device_buffer<int> device_sizes(sizes), device_gather(gather), device_scatter(scatter);
  const row_groups groups = {3,
                             device_sizes.data(),
                             operands.b_stride(n),
                             {gathers ? device_gather.data() : nullptr, m},
                             {scatters ? device_scatter.data() : nullptr, m}};
  for_choices<Operands, Tiles, Case>({groups, m, n, k}, k, every, [&](const gemm_options& options) {
    const Case result({m, n, size.aligned});
    check_status(grouped_gemm<Tiles>(groups, m, n, k, operands.of_a(), operands.of_b(n), result.output(), options),
                 options);
    result.check(sums);
  });
}

}  // namespace outputs
