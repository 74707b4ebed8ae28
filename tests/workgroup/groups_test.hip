// Batches, and groups with gathered and scattered rows.
#include <numeric>

#include "products.hpp"

using namespace products;

namespace {

#ifdef __CUDACC__
using tiles = default_tiles;
#else
using tiles = fixed_tiles<32, 32, 64, 16, 32>;
#endif
using support::matrix;
using rows = matrix_view<float16_t, row_major>;
using columns = matrix_view<float16_t, col_major>;

/// Adds what tells the batch and the row, and the largest sum of those that should be zero. The default is never used.
struct add_batch {
  template <class Sums>
  __device__ void operator()(Sums& sums, int row, int /*col*/, bounds part, int batch = 0) const {
    const auto beyond = map_with_coordinates(
        [&](float sum, int i, int j) { return i < part.rows && j < part.cols ? 0 : fabsf(sum); }, sums);
    sums = map_elements([](float sum, float of_row, float of_col) { return sum + of_row + of_col; }, sums,
                        row_max(beyond), col_max(beyond));
    sums = map_with_coordinates(
        [&](float sum, int i, int /*j*/) { return sum + static_cast<float>(batch % 7 * 3 + (row + i) % 5); }, sums);
  }
};

double expected_sum(const matrix& a, int a_row, const matrix& b, int b_col, int row, int batch) {
  double sum = batch % 7 * 3 + row % 5;
  for (int l = 0; a_row >= 0 && a_row < a.rows() && l < a.columns(); ++l) sum += a(a_row, l) * b(l, b_col);
  return sum;
}

/// gemm's own choice, and a sample of the others.
std::vector<gemm_choice> some_choices(const gemm_sizes& sizes, bool wave_level_only) {
  std::vector<gemm_choice> some = {{}};
  int seen = 0;
  for (const gemm_choice& choice : gemm_choices<tiles>(sizes, rows(nullptr, 0), columns(nullptr, 0))) {
    if (choice.path == gemm_path::wave_level || (!wave_level_only && seen++ % 11 == 0)) some.push_back(choice);
  }
  return some;
}

void check_close(const support::device_matrix<float16_t>& d, const matrix& expected, int k) {
  CHECK(support::mismatches(d.to_host(), expected, support::exact_sum_tolerance(16, k, 4.0 * k + 22)) == "");
}

void check_groups(const std::vector<int>& sizes, int m, int n, int k, bool gathers, bool scatters, bool aligned = true,
                  int one_absent_in = 0) {
  const int count = static_cast<int>(sizes.size()), a_rows = gathers ? 23 : m;
  const matrix a = small_integers(a_rows, k, 1), b = small_integers(k, n * count, 2);
  std::vector<int> from(m), to(m);
  for (int i = 0; i < m; ++i) {
    from[i] = gathers ? i * 5 % a_rows : i;
    to[i] = scatters ? m - 1 - i : i;
  }
  support::random_numbers random(m);
  const auto spoil = [&](std::vector<int>& indices, int rows_there) {
    const int outside[] = {-1, rows_there, rows_there + 3, -2147483647 - 1, 2147483647};
    for (int& index : indices) index = random.integer(1, one_absent_in) == 1 ? outside[random.integer(0, 4)] : index;
  };
  if (one_absent_in > 0 && gathers) spoil(from, a_rows);
  if (one_absent_in > 0 && scatters) spoil(to, m);
  matrix expected(m, n, 99);
  for (int group = 0, row = 0; group < count; ++group) {
    for (int i = 0; i < sizes[group] && row < m; ++i, ++row) {
      for (int j = 0; to[row] >= 0 && to[row] < m && j < n; ++j)
        expected(to[row], j) = expected_sum(a, from[row], b, group * n + j, row, group);
    }
  }

  const support::device_matrix<float16_t> device_a(a, place(mem_row_major, a_rows, k, aligned)),
      device_b(b, place(mem_col_major, k, n, aligned));
  const support::device_buffer<int> device_sizes(sizes), device_from(from), device_to(to);
  const row_groups groups = {count,
                             device_sizes.data(),
                             1LL * n * device_b.leading_dimension(),
                             {gathers ? device_from.data() : nullptr, a_rows},
                             {scatters ? device_to.data() : nullptr, m}};
  for (const gemm_choice& choice : some_choices({groups, m, n, k}, gathers || !aligned)) {
    CAPTURE(count, m, n, k, gathers, scatters, choice.path, choice.tile_m, choice.tile_n, choice.cluster_m,
            choice.splits);
    const support::device_matrix<float16_t> d(matrix(m, n, 99), place(mem_row_major, m, n, aligned));
    const workspace scratch(
        gemm_workspace_size<tiles>({groups, m, n, k}, rows(nullptr, 0), columns(nullptr, 0), choice));
    support::check(grouped_gemm<tiles>(groups, m, n, k, view_of<row_major>(device_a), view_of<col_major>(device_b),
                                       view_of<row_major>(d), add_batch(), nullptr, scratch.options(choice))
                       .error);
    scratch.check_fence();
    check_close(d, expected, k);
  }
}

}  // namespace

TEST_CASE("batches may share an operand, and take turns in one array") {
  support::device_or_skip();
  constexpr int count = 3, m = 37, n = 72, k = 272;
  const matrix a = small_integers(m * count, k, 1), b = small_integers(k, n * count, 2);
  const support::device_matrix<float16_t> device_a(a), device_b(b, {support::order::col_major});
  const auto launch = [&](const strided_batches& batches, rows d, const gemm_options& options = {}) {
    return batched_gemm<tiles>(batches, m, n, k, view_of<row_major>(device_a), view_of<col_major>(device_b), d,
                               add_batch(), nullptr, options)
        .error;
  };
  for (const int b_step : {0, 1}) {
    matrix expected(m, n * count);
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < n * count; ++j)
        expected(i, j) = expected_sum(a, j / n * m + i, b, b_step * (j / n) * n + j % n, i, j / n);
    }
    const strided_batches batches = {count, m * k, b_step * n * k, n};
    for (const gemm_choice& choice : some_choices({batches, m, n, k}, false)) {
      CAPTURE(b_step, choice.path, choice.tile_m, choice.tile_n, choice.splits);
      const support::device_matrix<float16_t> d(m, n * count, support::fenced(support::order::row_major));
      const workspace scratch(
          gemm_workspace_size<tiles>({batches, m, n, k}, rows(nullptr, 0), columns(nullptr, 0), choice));
      support::check(launch(batches, view_of<row_major>(d), scratch.options(choice)));
      check_close(d, expected, k);
    }
  }

  const support::device_matrix<float16_t> d(m, n * count);
  CHECK(launch({0, 0, 0, 0}, view_of<row_major>(d)) == hipSuccess);
}

TEST_CASE("groups may be empty, leave rows over, or pass the last row") {
  support::device_or_skip();
  check_groups({0, 70, 0, 1, 33, 0}, 110, 72, 264, false, false);
  check_groups({20, -3, 1 << 30, 2147483647, 5}, 45, 40, 64, false, true);
  check_groups({0, 0}, 9, 8, 8, false, false);
}

TEST_CASE("a layer of experts gathers and scatters its rows") {
  support::device_or_skip();
  support::random_numbers random(3);
  std::vector<int> sizes(70);  // More than a wave has lanes.
  for (int& size : sizes)
    size = static_cast<int>(random.integer(0, 3)) == 0 ? static_cast<int>(random.integer(1, 9)) : 0;
  sizes.back() = 40;
  check_groups(sizes, std::accumulate(sizes.begin(), sizes.end(), 0), 24, 136, true, true);
  check_groups({17, 34}, 51, 33, 77, true, false, false);
}

TEST_CASE("a row that A lacks is zeros, and one that D lacks is dropped") {
  support::device_or_skip();
  check_groups({70, 0, 131}, 201, 136, 264, true, true, true, 3);
  check_groups({150, 20}, 170, 72, 72, true, false, true, 90);
  check_groups({140, 9}, 149, 136, 72, false, true, true, 30);
  check_groups({17, 34}, 51, 33, 77, true, true, false, 4);
  check_groups({5}, 5, 8, 64, true, false, true, 1);
}

TEST_CASE("the arrays of a grouped product are checked too") {
  support::device_or_skip();
  const support::device_buffer<float16_t> memory(64);
  const support::device_buffer<int> numbers(std::vector<int>{0, 0});
  const rows a(memory.data(), 8), d(memory.data() + 32, 8);
  const auto* const in_d = reinterpret_cast<const int*>(d.data);
  const auto reason_for = [&](const row_groups& groups) -> std::string {
    return grouped_gemm<tiles>(groups, 2, 2, 8, a, columns(a.data, 8), d, add_batch()).reason;
  };
  CHECK(reason_for({2, numbers.data(), 0, {numbers.data(), 1}, {numbers.data(), 1}}) == "");
  CHECK(reason_for({-1, numbers.data(), 0}) == "the count of groups is negative");
  CHECK(reason_for({2, nullptr, 0}) == "the pointer to the groups' sizes is null");
  CHECK(reason_for({2, in_d, 0}) == "D overlaps the groups' sizes");
  CHECK(reason_for({2, numbers.data(), 0, {in_d, 1}}) == "D overlaps the gather's indices");
  CHECK(reason_for({2, numbers.data(), 0, {numbers.data()}}) == "gather.rows must be the rows that A has: 1 or more");
  CHECK(reason_for({2, numbers.data(), 0, {}, {numbers.data()}}) ==
        "scatter.rows must be the rows that D has: 1 or more");
  support::synchronize();
}
