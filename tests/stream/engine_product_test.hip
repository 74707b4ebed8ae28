// Hopper's own schedule in a kernel of the user's, whose jobs are a list in memory.
#include <mfmafrag/engine_product.hpp>

#include <tests/workgroup/hopper_choices.hpp>

using namespace products;

namespace {

using of_a = batched_view<matrix_view<bfloat16_t, row_major>>;
using of_b = batched_view<matrix_view<bfloat16_t, col_major>>;
using result_type = job_output<view_output<matrix_view<float16_t, row_major>>>;
using product_type = engine_product<of_a, of_b, result_type>;

__global__ void __launch_bounds__(product_type::threads, 1)
    listed_tiles(const product_job* jobs, MFMAFRAG_IN_PLACE product_type product) {
  product.run([&](int index) { return jobs[index]; });
}

}  // namespace

TEST_CASE("only the listed tiles are computed, each over its own stretch of K") {
  hopper_or_skip();
  constexpr int m = 1500, n = 1400, k = 200;
  const support::matrix a = small_integers(m, k, 1), b = small_integers(k, n, 2);
  const support::device_matrix<bfloat16_t> device_a(a, place(mem_row_major, m, k, true)),
      device_b(b, place(mem_col_major, k, n, true));
  for (const indexing::coordinate patch : {indexing::coordinate{64, 80}, {128, 80}, {64, 160}}) {
    support::matrix expected(m, n, -7);
    const support::device_matrix<float16_t> d(expected, place(mem_row_major, m, n, true));
    std::vector<product_job> jobs;
    for (int top = 0; top < m; top += patch.row) {
      for (int left = 0; left <= top && left < n; left += patch.col) {
        const int first = jobs.size() % 3 == 1 ? 64 : 0, count = jobs.size() % 3 == 2 ? 128 : k - first;
        jobs.push_back({{{top, left}, m, 0}, first, count});
        for (int i = top; i < std::min(top + patch.row, m); ++i) {
          for (int j = left; j < std::min(left + patch.col, n); ++j) {
            expected(i, j) = 0;
            for (int at = first; at < first + count; ++at) expected(i, j) += a(i, at) * b(at, j);
          }
        }
      }
    }
    const support::device_buffer<product_job> list(jobs);
    product_type product(m, k, 1, {view_of<row_major>(device_a)}, {view_of<col_major>(device_b)},
                         {to_view(view_of<row_major>(d)), n, patch}, {64, 80});
    const engine_status status = product.launch(listed_tiles, static_cast<int>(jobs.size()), nullptr, list.data());
    REQUIRE(status.reason == nullptr);
    support::check(status.error);
    CHECK(support::mismatches(d.to_host(), expected) == "");
  }
}

TEST_CASE("a product that Hopper's loop cannot take is refused, with the reason") {
  hopper_or_skip();
  const support::device_buffer<bfloat16_t> input(1024);
  const support::device_buffer<float16_t> d(1024);
  const auto reason = [&](int k, int ld, indexing::coordinate tile, indexing::coordinate patch) {
    product_type product(8, k, 1, {{input.data(), ld}}, {{input.data(), ld}}, {{{d.data(), 8}}, 8, patch}, tile);
    const char* text = product.launch(listed_tiles, 0, nullptr, static_cast<const product_job*>(nullptr)).reason;
    return std::string(text == nullptr ? "" : text);
  };
  CHECK(reason(16, 16, {64, 16}, {64, 16}).empty());
  CHECK(reason(16, 16, {32, 16}, {32, 16}).find("no such tile") != std::string::npos);
  CHECK(reason(16, 16, {64, 16}, {128, 32}).find("one tile or two") != std::string::npos);
  CHECK(reason(0, 16, {64, 16}, {64, 16}).find("from 1 to") != std::string::npos);
  CHECK(reason(12, 12, {64, 16}, {64, 16}).find("16 bytes") != std::string::npos);
}
