// gemm cuts K by itself on the emulated card, whose compute units a small product would leave idle.
#include "../quantized/products.hpp"

using namespace quantized;

namespace {

// Checks the product, and returns how many bytes of the workspace its partial sums have changed.
template <class MakeB>
std::size_t partial_bytes(MakeB make_b, int units) {
  using tiles = some_tiles<64>;
  constexpr int m = 5, n = 40, k = 4096;
  mfmafrag_emulator::detail::settings().compute_units = units;
  const auto a = plain<float16_t, row_major>({m, k});
  const auto b = make_b(extent{n, k, 1, 0, 2});
  const std::vector<unsigned char> untouched(gemm_workspace_size<tiles>({m, n, k}, a.view, b.view) + 16, 0x5a);
  const support::device_buffer<unsigned char> workspace(untouched);
  const support::device_matrix<float> d(m, n);
  const gemm_status status =
      gemm<tiles>(m, n, k, a.view, b.view, matrix_view<float, row_major>(d.data(), d.leading_dimension()),
                  no_epilogue(), nullptr, {workspace.data(), workspace.bytes(), {}});
  REQUIRE(status.error == hipSuccess);
  matrix expected(m, n);
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) expected(i, j) = sum_of(a.values, i, b.values, j);
  }
  CHECK(support::mismatches(d.to_host(), expected) == "");
  std::size_t changed = 0;
  for (const unsigned char byte : workspace.to_host()) changed += byte != untouched[0] ? 1 : 0;
  return changed;
}

}  // namespace

TEST_CASE("dense and quantised products have more parts on the card's compute units than on one") {
  const auto check = [](auto make_b) {
    CHECK(partial_bytes(make_b, /*units=*/0) > 2 * partial_bytes(make_b, /*units=*/1));
  };
  check(plain<float16_t, col_major>);
  check(with_blocks<uint4_t, col_major, 1, 128, float16_t, true>);
}
