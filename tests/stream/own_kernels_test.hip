// Streams with plans, sources and functions of the user's own. Each computes A diag(weights) B for one tile.
#include <mfmafrag/stream.hpp>

#include <tests/workgroup/products.hpp>

using namespace products;

namespace {

enum class kind { views, gathered, copied, decoded, mapped };

constexpr int depth = 64;

template <int Waves, int Height, int Width, int Stages, int Slices, waves_run How, class LayoutB, kind Kind>
struct setting {
  static constexpr int m = Waves * Height, n = Width, slice = depth / Slices;
  static constexpr kind sources = Kind;
  using b_layout = LayoutB;
  using a_fragment = fragment<matrix_a, Height, Width, slice, float16_t, row_major>;
  using b_fragment = fragment<matrix_b, Height, Width, slice, float16_t, LayoutB>;
  using sums = fragment<accumulator, Height, Width, slice, float, row_major>;
  using plan = plan_for_waves<Waves, depth, Stages, Slices, How>;
  using a_tile = product_tile<a_fragment, m, depth>;
  using b_tile = product_tile<b_fragment, depth, n>;
  /// With mapped matrices there are no weights, so that Hopper's engine fills all tiles.
  using stream = std::conditional_t<Kind == kind::mapped, stage_stream<plan, a_tile, b_tile>,
                                    stage_stream<plan, a_tile, b_tile, shared_values<float, depth>>>;
};

template <class LayoutB>
struct arguments {
  mapped_matrix<float16_t, row_major> a;
  mapped_matrix<float16_t, LayoutB> b;
  const float16_t* weights;
  const int* rows;
  float* d;
  int* depths;  // Of each stage, as the stream tells them.
};

/// Eight values of a line, doubled. Those beyond its end are not zero, since the stream sees to that.
struct doubled_run {
  float values[8];
};

__device__ doubled_run doubled(const float16_t* line, int first, int length) {
  doubled_run run;
  for (int i = 0; i < 8; ++i)
    run.values[i] = i == 0 || first + i < length ? 2 * static_cast<float>(line[first + i]) : 7;
  return run;
}

template <class Setting>
__device__ auto job_of(const arguments<typename Setting::b_layout>& in) {
  const int m = in.a.rows, n = in.b.cols, k = in.a.cols;
  const auto weights = values_of(in.weights, k);
  if constexpr (Setting::sources == kind::mapped) {
    return stream_job(k, rows_of(in.a.from(0, 0)), columns_of(in.b.from(0, 0)));
  } else if constexpr (Setting::sources == kind::views) {
    return stream_job(k, rows_of(in.a.view, m), columns_of(in.b.view, n), weights);
  } else if constexpr (Setting::sources == kind::gathered) {
    return stream_job(k, rows_of(in.a.view, m).gathered(in.rows, m), columns_of(in.b.view, n), weights);
  } else if constexpr (Setting::sources == kind::decoded) {
    const auto load_a = [a = in.a.view, k](int row, int at) { return doubled(a.from(row, 0).data, at, k); };
    const auto load_b = [b = in.b.view, k](int col, int at) { return doubled(b.from(0, col).data, at, k); };
    const auto halve = [](const doubled_run& bits, float16_t(&run)[8]) {
      for (int i = 0; i < 8; ++i) run[i] = convert_value<float16_t>(bits.values[i] / 2);
    };
    return stream_job(k, decoded_rows<8>(load_a, halve, m), decoded_columns<8>(load_b, halve, n), weights);
  } else {
    constexpr int threads = Setting::plan::threads;
    const auto copy_a = [a = in.a.view, m, k](auto& tile, int row, int col) {
      return start_copy<threads>(tile, a.from(row, col), bounds(m - row, k - col));
    };
    const auto copy_b = [b = in.b.view, n, k](auto& tile, int row, int col) {
      return start_copy<threads>(tile, aligned_to<16>(b.from(row, col)), bounds(k - row, n - col));
    };
    return stream_job(k, rows_copied_by(copy_a), columns_copied_by(copy_b), weights);
  }
}

template <class A, class B>
struct operands {
  A a;
  B b;
};

template <class Setting>
__global__ void __launch_bounds__(Setting::plan::threads)
    multiply(MFMAFRAG_IN_PLACE arguments<typename Setting::b_layout> in) {
  using a_fragment = typename Setting::a_fragment;
  const int wave = this_wave::index();
  typename Setting::sums sums = {};
  const auto read = [&](auto step, const auto& a_tile, const auto& b_tile, const auto&... weights) {
    a_fragment a;
    load_matrix_sync(a, a_tile, wave, step.slice);
    if constexpr (sizeof...(weights) > 0) {
      per_col<a_fragment, float> factors;
      if constexpr (Setting::slice == depth) {
        load_vector(factors, weights...);
      } else {
        load_vector(factors, aligned_to<16>(weights.values + step.slice * Setting::slice)...);
      }
      a = map_elements([](float16_t value, float factor) { return float16_t(static_cast<float>(value) * factor); }, a,
                       factors);
    }
    const auto b = read_operand(b_tile, step);
    return operands<a_fragment, std::remove_const_t<decltype(b)>>{a, b};
  };
  const auto compute = [&](auto step, const auto& both) {
    add_product(sums, both.a, both.b);
    if (threadIdx.x == 0 && step.slice == 0) in.depths[step.k / depth] = step.depth;
  };
  auto& stream = kernel_storage<typename Setting::stream>();
  stream.run(job_of<Setting>(in), read, compute);
  // A second pass finds the ring as the first left it.
  stream.run(job_of<Setting>(in), [&](auto step, const auto&... tiles) {
    compute(step, read(step, tiles...));
    synchronize_tiles();
  });
  const int top = wave * Setting::sums::rows;
  store_matrix_sync(in.d + top * in.b.cols, sums, in.b.cols, bounds(in.a.rows - top, in.b.cols));
}

template <class Setting>
void check_setting() {
  using b_layout = typename Setting::b_layout;
  support::device_or_skip();
  const int threads = Setting::plan::threads_on(device_target());
  constexpr int m = Setting::m - 3, n = Setting::n - 8;
  for (const int k : {1, 64, 128, 200, 449}) {
    const support::matrix a = small_integers(m, k, k), b = small_integers(k, n, k + 1),
                          weights = small_integers(1, k, k + 2);
    const support::device_matrix<float16_t> device_a(a, place(mem_row_major, m, k, true)),
        device_b(b, place(layout_of<b_layout>, k, n, true)), device_weights(weights);
    const int stages = (k + depth - 1) / depth;
    const support::device_matrix<float> d(m, n, support::fenced(support::order::row_major));
    const support::device_matrix<int> depths(1, stages, support::fenced(support::order::row_major));
    const support::matrix rows = support::random_matrix<int>(1, m, k, -9, m + 9);  // Some name no row.
    const support::device_matrix<int> device_rows(rows);
    const arguments<b_layout> in = {map_matrix(view_of<row_major>(device_a), m, k),
                                    map_matrix(view_of<b_layout>(device_b), k, n),
                                    device_weights.data(),
                                    device_rows.data(),
                                    d.data(),
                                    depths.data()};
    support::check(launch_kernel(multiply<Setting>, {1, threads, sizeof(typename Setting::stream)}, nullptr, in));

    support::matrix weighted(m, k), expected_depths(1, stages, depth);
    expected_depths(0, stages - 1) = k - (stages - 1) * depth;
    for (int i = 0; i < m; ++i) {
      const int row = Setting::sources == kind::gathered ? static_cast<int>(rows(0, i)) : i;
      for (int j = 0; row >= 0 && row < m && j < k; ++j)
        weighted(i, j) = a(row, j) * (Setting::sources == kind::mapped ? 1 : weights(0, j));
    }
    CAPTURE(k);
    CHECK(support::mismatches(d.to_host(), support::reference_gemm(weighted, b, {m, n}, 2)) == "");
    CHECK(support::mismatches(depths.to_host(), expected_depths) == "");
  }
}

}  // namespace

TEST_CASE("waves that run together") {
  check_setting<setting<4, 32, 64, 2, 1, waves_run::together, row_major, kind::views>>();
}

TEST_CASE("eight waves that run apart, with gathered rows") {
  check_setting<setting<8, 16, 32, 3, 2, waves_run::apart, col_major, kind::gathered>>();
}

TEST_CASE("sources of the user's own") {
  check_setting<setting<8, 16, 32, 3, 2, waves_run::apart, row_major, kind::copied>>();
}

TEST_CASE("sources that are decoded") {
  check_setting<setting<8, 16, 32, 3, 2, waves_run::apart, col_major, kind::decoded>>();
}

TEST_CASE("mapped matrices") { check_setting<setting<4, 16, 64, 4, 2, waves_run::apart, row_major, kind::mapped>>(); }

#ifdef MFMAFRAG_NVIDIA
TEST_CASE("the engine with two stages, and a width that takes several instructions") {
  check_setting<setting<8, 32, 192, 2, 1, waves_run::together, col_major, kind::mapped>>();
  check_setting<setting<4, 16, 112, 2, 4, waves_run::together, col_major, kind::views>>();
}
#endif
