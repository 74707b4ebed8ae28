// gemm in captured graphs, and on several streams at once. The emulator has no graphs.
#include <memory>

#include <support/graph.hpp>

#include "products.hpp"

using namespace products;

// In an unnamed namespace, this class and Catch2's pragmas send nvcc 13.0 into an endless loop.
namespace products {

/// A product with few tiles and a deep K, so that it takes two kernels and a workspace of its own.
class deep_product {
 public:
  explicit deep_product(int seed) : a_(small_integers(m, k, seed)), b_(small_integers(k, n, seed + 100)) {}

  void launch(hipStream_t stream) const {
    support::check(gemm(m, n, k, view_of<row_major>(device_a_), view_of<col_major>(device_b_), view_of<row_major>(d_),
                        add_position{m, n}, stream, scratch_.options())
                       .error);
  }

  void check() const {
    REQUIRE(bytes_ > 0);
    scratch_.check_fence();
    support::matrix positions(m, n);
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < n; ++j) positions(i, j) = i % 13 + 3 * (j % 11);
    }
    CHECK(support::mismatches(d_.to_host(), support::reference_gemm(a_, b_, positions, 1),
                              support::exact_sum_tolerance(16, k, 4.0 * k + 42)) == "");
  }

 private:
  static constexpr int m = 24, n = 136, k = 16384;
  support::matrix a_;
  support::matrix b_;
  support::device_matrix<bfloat16_t> device_a_{a_};
  support::device_matrix<bfloat16_t> device_b_{b_, {support::order::col_major}};
  support::device_matrix<float> d_{m, n};
  std::size_t bytes_ = gemm_workspace_size({m, n, k}, view_of<row_major>(device_a_), view_of<col_major>(device_b_));
  workspace scratch_{bytes_};
};

}  // namespace products

// Capture fails at any allocation or synchronisation. This is the process's first call, with nothing yet remembered.
TEST_CASE("captured products run on several streams at once") {
  support::device_or_skip();
  constexpr int count = 4;
  std::unique_ptr<deep_product> each[count];
  std::unique_ptr<support::graph> graphs[count];
  hipStream_t streams[count] = {};
  for (int i = 0; i < count; ++i) {
    each[i] = std::make_unique<deep_product>(i);
    graphs[i] = std::make_unique<support::graph>(8, [&](int /*turn*/, hipStream_t stream) { each[i]->launch(stream); });
    support::check(hipStreamCreate(&streams[i]));
  }
  for (int turn = 0; turn < 10 * count; ++turn) graphs[turn % count]->launch(streams[turn % count]);
  for (int i = 0; i < count; ++i) {
    support::check(hipStreamSynchronize(streams[i]));
    support::check(hipStreamDestroy(streams[i]));
    each[i]->check();
  }
}
