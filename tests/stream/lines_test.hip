// Streams from line to line: plain, delayed and paged. Each computes A B for one tile, where B's rows are the lines.
#include <limits>

#include <mfmafrag/launch.hpp>
#include <mfmafrag/stream.hpp>

#include <tests/workgroup/products.hpp>

using namespace products;

namespace {

constexpr int depth = 32, n = 64, page_size = 40, first_line = 70;

/// A col_major A is a source of lines too. A row_major one comes from `rows_of`, and gives the stream a tail.
template <int Waves, int Stages, waves_run How, class LayoutA, bool Paged, int Delay = 0, bool Peels = false>
struct setting {
  static constexpr int waves = Waves, m = 16 * Waves, delay = Delay;
  static constexpr bool paged = Paged;
  using a_layout = LayoutA;
  using a_fragment = fragment<matrix_a, 16, n, depth, float16_t, LayoutA>;
  using b_fragment = fragment<matrix_b, 16, n, depth, float16_t, row_major>;
  struct plan : stream_plan<Waves * current_target().wave_size, depth, Stages, 1, How> {
    static constexpr bool peels_ends = Peels;
  };
  using stream = stage_stream<plan, shared_tile<a_fragment, m, depth>, shared_tile<b_fragment, depth, n>>;
};

template <class LayoutA>
struct arguments {
  matrix_view<float16_t, LayoutA> a;
  matrix_view<float16_t, row_major> b;
  const int* pages;
  int page_count;
  int length, count;  // Of the job, and of B's lines.
  float* d;
};

template <class Setting>
__device__ auto job_of(const arguments<typename Setting::a_layout>& in) {
  const auto job_with = [&](const auto& b) {
    if constexpr (std::is_same_v<typename Setting::a_layout, col_major>) {
      return stream_job(in.length, lines_of(in.a, in.length), b);  // With no promise of alignment.
    } else {
      return stream_job(in.length, rows_of(in.a, Setting::m), b);
    }
  };
  const auto lines = lines_of(aligned_to<16>(in.b), in.count).delayed(Setting::delay);
  if constexpr (Setting::paged) {
    return job_with(lines.paged({in.pages, page_size, in.page_count, first_line}, page_size * in.b.ld));
  } else {
    return job_with(lines);
  }
}

template <class Setting>
__global__ void __launch_bounds__(Setting::plan::threads) multiply(arguments<typename Setting::a_layout> in) {
  struct operands {
    typename Setting::a_fragment a;
    typename Setting::b_fragment b;
  };
  const int wave = this_wave::index();
  fragment<accumulator, 16, n, depth, float, row_major> sums = {};
  const auto read = [&](auto /*step*/, const auto& a_tile, const auto& b_tile) {
    operands both;
    load_matrix_sync(both.a, a_tile, wave, 0);
    load_matrix_sync(both.b, b_tile, 0, 0);
    return both;
  };
  const auto compute = [&](auto /*step*/, const operands& both) { mma_sync(sums, both.a, both.b, sums); };
  auto& stream = kernel_storage<typename Setting::stream>();
  stream.run(job_of<Setting>(in), read, compute);
  // The second pass reads A ahead of the copies, and B after them.
  operands held;
  stream.run(job_of<Setting>(in),
             around_copies([&](auto, const auto& a_tile, const auto&) { load_matrix_sync(held.a, a_tile, wave, 0); },
                           [&](auto step, const auto&, const auto& b_tile) {
                             load_matrix_sync(held.b, b_tile, 0, 0);
                             compute(step, held);
                           }));
  store_matrix_sync(in.d + 16 * wave * n, sums, n);
}

template <class Setting>
void check_lines(int length, int count) {
  const int threads = Setting::waves * support::device_or_skip().wave_size;
  using a_layout = typename Setting::a_layout;
  constexpr int m = Setting::m, delay = Setting::delay * depth;
  const support::matrix a = small_integers(m, length, length), lines = small_integers(count, n, count + 1);

  // The pages lie in reverse order. Whatever the stream must not read is NaN, or a page that does not exist.
  const int used = std::min(count, length - delay), pages = (first_line + used - 1) / page_size + 1;
  support::matrix b(length, n), table(1, pages, -1000);
  support::matrix stored(Setting::paged ? pages * page_size : count, n, std::numeric_limits<double>::quiet_NaN());
  for (int i = 0; i < used; ++i) {
    const int entry = (first_line + i) / page_size, page = pages - 1 - entry;
    const int row = Setting::paged ? page * page_size + (first_line + i) % page_size : i;
    table(0, entry) = page;
    for (int j = 0; j < n; ++j) stored(row, j) = b(delay + i, j) = lines(i, j);
  }

  const auto fenced = support::fenced(support::order::row_major);
  const support::device_matrix<float16_t> device_a(a, place(layout_of<a_layout>, m, length, true)),
      device_b(stored, place(mem_row_major, stored.rows(), n, true));
  const support::device_matrix<int> device_table(table, fenced);
  const support::device_matrix<float> d(m, n, fenced);
  const arguments<a_layout> in = {
      view_of<a_layout>(device_a), view_of<row_major>(device_b), device_table.data(), pages, length, count, d.data()};
  support::check(launch_kernel(multiply<Setting>, {1, threads, sizeof(typename Setting::stream)}, nullptr, in));
  CAPTURE(length, count);
  CHECK(support::mismatches(d.to_host(), support::reference_gemm(a, b, {m, n}, 2)) == "");
}

template <class Setting>
void check_setting() {
  for (const int count : {1, 32, 33, 96, 171}) check_lines<Setting>(Setting::delay * depth + count, count);
  check_lines<Setting>(200, 45);   // The lines end before the job does,
  check_lines<Setting>(100, 150);  // and after.
}

}  // namespace

TEST_CASE("lines, with peeled ends") { check_setting<setting<4, 2, waves_run::together, col_major, false, 0, true>>(); }

TEST_CASE("delayed lines, beside a source with a tail") {
  check_setting<setting<4, 3, waves_run::together, row_major, false, 2, true>>();
}

TEST_CASE("paged lines, for eight waves that run apart") {
  check_setting<setting<8, 3, waves_run::apart, col_major, true>>();
}

TEST_CASE("delayed and paged lines, beside a source with a tail") {
  check_setting<setting<2, 2, waves_run::together, row_major, true, 1>>();
}
