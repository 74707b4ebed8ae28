// A page table that names a page outside the cache. Only the emulator can survive that.
#include <mfmafrag/stream.hpp>
#include <support/device_matrix.hpp>

#include "../emulator/harness.hpp"

using namespace mfmafrag;

namespace {

constexpr int side = 16, page_count = 3;
using tile = shared_tile<fragment<matrix_b, side, side, side, float16_t, row_major>, side, side>;

__global__ void stream_pages(const float16_t* cache, page_table table, int count) {
  __shared__ stage_stream<plan_for_waves<1, side, 2>, tile> stream;
  const auto lines = lines_of(matrix_view<const float16_t, row_major>(cache, side), count);
  stream.run(stream_job(count, lines.paged(table, 1LL * side * side)), [](auto /*step*/, const tile& /*stage*/) {});
}

}  // namespace

TEST_CASE("a stream stops at a page outside the cache, if it needs that one") {
  constexpr int entries = 70;  // More than a wave looks at in one go.
  for (const int page : {-1, page_count}) {
    const auto launch = [&](int entry, int first, int count) {
      std::vector<int> pages(entries, page_count - 1);
      pages[entry] = page;
      const support::device_buffer<int> table(pages);
      const support::device_matrix<float16_t> cache(page_count * side, side);
      hipLaunchKernelGGL(stream_pages, 1, wave, 0, nullptr, cache.data(),
                         page_table{table.data(), side, page_count, first}, count);
    };
    const auto stops = Catch::Matchers::ContainsSubstring("outside the cache");
    CHECK_THAT(failure_of([&] { launch(0, side - 1, 2); }), stops);
    CHECK_THAT(failure_of([&] { launch(entries - 1, 0, (entries - 1) * side + 1); }), stops);
    launch(0, side, 2);
    launch(entries - 1, 0, (entries - 1) * side);
  }
}
