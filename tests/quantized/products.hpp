// Runs a kind of quantised product on random shapes, with every tile, and compares it with the definition.
#pragma once

#include "operands.hpp"

namespace quantized {

/// Each of the library's tiles is another kernel to compile, so most kinds have them only in the extended tier.
#ifdef ALL_TILES
template <int Depth>
using some_tiles = default_tiles;
#else
template <int Depth>
using some_tiles = fixed_tiles<32, 64, Depth, 32, 32>;
#endif

inline double sum_of(const matrix& a, int a_line, const matrix& b, int b_line) {
  double sum = 0;
  for (int i = 0; i < a.columns(); ++i) sum += a(a_line, i) * b(b_line, i);
  return sum;
}

/// Calls `launch(d, options)` with `gemm`'s own choice, and then with each tile, whole and cut along K. Hopper's loop
/// takes the operands only if they are `boxable`: aligned, and not gathered.
template <class Tiles, class A, class B, class Launch>
void check_choices(const gemm_sizes& sizes, A a, B b, const matrix& expected, bool boxable, Launch launch) {
  std::vector<gemm_choice> choices = {{}};
  for (const gemm_choice& choice : gemm_choices<Tiles>(sizes, a, b)) {
    if (choice.splits == 1 && (boxable || choice.path == gemm_path::wave_level))
      choices.insert(choices.end(), {choice, choice}), choices.back().splits = 2;
  }
  for (const gemm_choice& choice : choices) {
    CAPTURE(choice.tile_m, choice.tile_n, choice.splits);
    const support::device_buffer<unsigned char> workspace(gemm_workspace_size<Tiles>(sizes, a, b, choice) + 16);
    const support::device_matrix<float> d(expected.rows(), expected.columns(),
                                          support::fenced(support::order::row_major, 4));
    const gemm_status status = launch(matrix_view<float, row_major>(d.data(), d.leading_dimension()),
                                      gemm_options{workspace.data(), workspace.bytes(), choice});
    REQUIRE(status.error == hipSuccess);
    // gfx11's adder is not exact even for these.
    const double allowed = device_target().duplicates_inputs() ? 0.25 : 0;
    CHECK(support::mismatches(d.to_host(), expected, {allowed}) == "");
  }
}

/// `make_a` and `make_b` take an `extent`. K and the leading dimensions are multiples of `granule`.
template <class Tiles, class MakeA, class MakeB>
void check_products(MakeA make_a, MakeB make_b, int granule) {
  support::device_or_skip();
  support::random_numbers random(granule);
  const auto any = [&](int least, int most) { return static_cast<int>(random.integer(least, most)); };
  // The main loop and a ragged end; the main loop alone, for batches; operands that are not aligned; and the deepest
  // tile's loop and end, for batches that share B's codes.
  for (int round = 0; round < 4; ++round) {
    const int m = round == 0 ? any(130, 150) : any(1, 20), n = round == 1 ? any(257, 280) : any(1, 70),
              count = round % 2 == 1 ? 2 : 1;
    const int k = round == 1 ? 512 : (round == 3 ? 2304 : 256) + granule * any(1, 100 / granule),
              padding = round == 2 ? granule : 256 - k % 256;
    CAPTURE(m, n, k, count, padding);
    const auto a = make_a(extent{m, k, count, padding, 1});
    const auto b = make_b(extent{n, k, count, padding, 2, round == 3});
    matrix expected(count * m, n);
    for (int i = 0; i < count * m; ++i) {
      for (int j = 0; j < n; ++j) expected(i, j) = sum_of(a.values, i, b.values, i / m * n + j);
    }
    check_choices<Tiles>({strided_batches{count, 0, 0, 0}, m, n, k}, a.view, b.view, expected, padding != granule,
                         [&](auto d, const gemm_options& options) {
                           return batched_gemm<Tiles>({count, a.stride, b.stride, 1LL * m * d.ld}, m, n, k, a.view,
                                                      b.view, d, no_epilogue(), nullptr, options);
                         });
  }
}

/// Adds what tells the place and the group, to sums that must be `float`.
struct add_place {
  template <class Sums>
  __device__ void operator()(Sums& sums, int row, int col, bounds /*part*/, int group) const {
    static_assert(std::is_same_v<typename Sums::element_type, float>);
    sums = map_with_coordinates(
        [&](float sum, int i, int j) { return sum + static_cast<float>(row + i + 2 * (col + j) + 3 * group); }, sums);
  }
};

/// A layer of experts with gathered and scattered rows, and an epilogue. Some indices name no row of A. If it
/// has scales, each expert has its own.
template <class Tiles, class MakeA, class MakeB>
void check_experts(MakeA make_a, MakeB make_b) {
  support::device_or_skip();
  constexpr int m = 60, n = 70, k = 544, tokens = 43;
  const std::vector<int> sizes = {3, 0, 40, 17};
  const auto a = make_a(extent{tokens, k, 4, 32, 1, true});
  const auto b = make_b(extent{n, k, 4, 96, 2});
  std::vector<int> from(m), to(m);
  matrix expected(m, n);
  for (int i = 0; i < m; ++i) {
    const int group = i < 3 ? 0 : i < 43 ? 2 : 3;
    const bool is_absent = i % 7 == 1;
    from[i] = !is_absent ? i * 5 % tokens : i % 2 == 0 ? -1 : tokens, to[i] = m - 1 - i;
    for (int j = 0; j < n; ++j) {
      const double sum = is_absent ? 0 : sum_of(a.values, group * tokens + from[i], b.values, group * n + j);
      expected(to[i], j) = sum + i + 2 * j + 3 * group;
    }
  }
  const support::device_buffer<int> of_groups(sizes), gathered(from), scattered(to);
  const row_groups groups = {4, of_groups.data(), b.stride, {gathered.data(), tokens}, {scattered.data(), m}};
  check_choices<Tiles>({groups, m, n, k}, a.view, b.view, expected, false, [&](auto d, const gemm_options& options) {
    return grouped_gemm<Tiles>(groups, m, n, k, a.view, b.view, d, add_place(), nullptr, options);
  });
}

}  // namespace quantized
