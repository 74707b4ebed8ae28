// fp8 with a scale for each block, on Hopper's own loop. On the emulator, the wave-level loop checks the test.
#include "products.hpp"

using namespace quantized;

namespace {

constexpr int granule = 16;

/// Groups that end within a tile, and the last columns in a tile of each width. Each group has its own
/// scales for A.
template <class MakeA, class MakeB>
void check_groups(MakeA make_a, MakeB make_b, int n, int k) {
  const bool is_hopper = support::device_or_skip().architecture == "sm_90";
  constexpr int m = 150;
  const int padding = granule - k % granule;
  const auto a = make_a(extent{m, k, 3, padding, 1, true});
  const auto b = make_b(extent{n, k, 3, padding, 2});
  matrix expected(m, n);
  for (int i = 0; i < m; ++i) {
    const int group = i < 11 ? 0 : 2;
    for (int j = 0; j < n; ++j)
      expected(i, j) = sum_of(a.values, group * m + i, b.values, group * n + j) + i + 2 * j + 3 * group;
  }
  const support::device_buffer<int> sizes(std::vector<int>{11, 0, m - 11});
  const row_groups groups = {3, sizes.data(), b.stride};
  check_choices<default_tiles>(
      {groups, m, n, k}, a.view, b.view, expected, true, [&](auto d, const gemm_options& options) {
        const gemm_status status = grouped_gemm(groups, m, n, k, a.view, b.view, d, add_place(), nullptr, options);
        CHECK((status.path == gemm_path::hopper) == (is_hopper && options.choice.path != gemm_path::wave_level));
        return status;
      });
}

}  // namespace

TEST_CASE("a scale for each token and 128 of K, and for each square of the weights") {
  for (const auto& [n, k] : {std::pair{410, 650}, {300, 100}, {250, 768}}) {
    check_groups(with_blocks<float8_t, row_major, 1, 128, float, false, col_major>,
                 with_blocks<float8_t, col_major, 128, 128>, n, k);
  }
}

TEST_CASE("16-bit scales, of which only one operand's change along K") {
  check_groups(with_blocks<bfloat8_t, row_major, 1, whole_side>, with_blocks<float8_t, col_major, 256, 256, bfloat16_t>,
               410, 650);
}
