// Checks that D gets what an epilogue returns. An `Epilogue` here also says what that is, by `of(sum, row, col)`.
#pragma once

#include <mfmafrag/gemm.hpp>
#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

namespace epilogues {

using namespace mfmafrag;

struct other_scheduler {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int row, int col, bounds /*part*/) const {
    using result = fragment<accumulator, Sums::m, Sums::n, Sums::k, float, void, fragment_scheduler::chained_as_b>;
    return apply_fragment<result>(map_with_coordinates(
        [=](float sum, int i, int j) { return rintf(sum) + static_cast<float>(7 * (row + i) + col + j); }, sums));
  }
  static double of(double sum, int row, int col) { return sum + 7 * row + col; }
};

#ifdef __CUDACC__
using epilogue_tiles = default_tiles;  // On Hopper, wgmma.
#else
using epilogue_tiles = fixed_tiles<32, 32, 32, 32, 32>;
#endif

template <class Output, class Layout, class Epilogue>
void check_epilogue(int m, int n) {
  constexpr int k = 64;
  const support::matrix a = support::random_matrix<int>(m, k, 1, 0, 2), b = support::random_matrix<int>(k, n, 2, 0, 2);
  const auto order = std::is_same_v<Layout, row_major> ? support::order::row_major : support::order::col_major;
  const support::device_matrix<float16_t> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<Output> d(m, n, support::fenced(order));
  const gemm_status status =
      gemm<epilogue_tiles>(m, n, k, matrix_view<float16_t, row_major>(device_a.data(), k),
                           matrix_view<float16_t, col_major>(device_b.data(), k),
                           matrix_view<Output, Layout>(d.data(), d.leading_dimension()), Epilogue());
  support::check(status.error);
  CHECK((status.path == gemm_path::hopper) == (support::current_device().architecture == "sm_90"));
  support::matrix expected = support::reference_gemm(a, b, {m, n});
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) expected(i, j) = Epilogue::of(expected(i, j), i, j);
  }
  CHECK(support::mismatches(d.to_host(), support::rounded<Output>(expected)) == "");
}

}  // namespace epilogues
