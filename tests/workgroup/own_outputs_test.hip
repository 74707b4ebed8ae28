// Outputs in a kernel of a user's own, an output of a user's own, and what gemm says of an output's arguments.
#include <catch2/matchers/catch_matchers_string.hpp>

#include "outputs.hpp"

using namespace outputs;
using Catch::Matchers::StartsWith;

namespace {

using operands_type = dense_operands<float16_t>;
using own_tiles = fixed_tiles<32, 64, 16, 16, 32>;
using product_type = workgroup_product<operands_type::a_view, operands_type::b_view, own_tiles>;
template <class T>
using rows = matrix_view<T, row_major>;

template <class Output>
__global__ void own_kernel(int m, int n, int k, operands_type::a_view a, operands_type::b_view b, Output output) {
  this_wave::begin_kernel();
  __shared__ product_type::storage shared;
  const int top = blockIdx.y * 32, left = blockIdx.x * 64;
  const output_place tile = {top, left, bounds(m - top, n - left)};
  product_type product;
  product.multiply(shared, a.from(top, 0), b.from(0, left), tile.part, k);
  store_sums(output, product, shared, tile);
}

template <class Output>
matrix launch_own(int m, int n, const Output& output) {
  constexpr int k = 40;
  const operands_type operands(m, n, k);
  hipLaunchKernelGGL(own_kernel<Output>, dim3(runs_in(n, 64), runs_in(m, 32)),
                     dim3(4 * support::device_or_skip().wave_size), 0, nullptr, m, n, k, operands.of_a(),
                     operands.of_b(n), output);
  support::synchronize();
  return support::reference_gemm(operands.a, operands.b, {m, n});
}

/// The greatest of each 32 columns.
struct pooled {
  static constexpr int run = 32;
  rows<float> to;

  template <class Sums, class Place>
  __device__ void store(const Sums& sums, const Place& at) const {
    for_each_element(
        [&](float most, int row, int block) {
          if (at.destination(row) >= 0 && block * run < at.part.cols)
            *to.from(at.destination(row), at.col / run + block).data = most;
        },
        row_max<run>(sums));
  }

  // As a plain function it would make nvcc 13.0 hang on Catch2's pragmas.
  template <class Checker>
  [[nodiscard]] const char* check(const Checker& checker) const {
    return checker.cols % run != 0 ? "pooled needs whole runs" : checker.writes(to, checker.cols / run, 0);
  }
};

}  // namespace

TEST_CASE("a kernel gives its sums to outputs whose runs are narrower and wider than its fragments") {
  support::device_or_skip();
  support::random_numbers random(5);
  for (int trial = 0; trial < 6; ++trial) {
    const auto m = static_cast<int>(random.integer(1, 70)), n = 2 * static_cast<int>(random.integer(1, 70));
    CAPTURE(m, n);
    const beside_case<view_case<float, col_major>, gated_case<view_case<float16_t>>> narrow({m, n, trial % 2 == 0});
    narrow.check(launch_own(m, n, narrow.output()));
    const gated_case<quantized_case<32, int8_t>> wide({m, n, trial % 2 == 0});
    wide.check(launch_own(m, n, wide.output()));
  }
}

TEST_CASE("the activations are those of their names") {
  support::device_or_skip();
  constexpr int m = 30, n = 60;
  const support::device_matrix<float> of_silu(m, n / 2), of_gelu(m, n / 2), of_relu(m, n / 2);
  const matrix sums = launch_own(
      m, n,
      beside(gated(silu_gate(), view_of<row_major>(of_silu)),
             beside(gated(gelu_gate(), view_of<row_major>(of_gelu)), gated(relu_gate(), view_of<row_major>(of_relu)))));
  const auto mismatches = [&](const support::device_matrix<float>& result, double (*function)(double)) {
    const auto gate = [&](int i, int j) { return function(sums(i, 2 * j)) * sums(i, 2 * j + 1); };
    return support::mismatches(result.to_host(), derived(sums, n / 2, gate), {1e-5, 1e-5});
  };
  CHECK(mismatches(of_silu, [](double x) { return x / (1 + std::exp(-x)); }) == "");
  CHECK(mismatches(of_gelu,
                   [](double x) { return x / 2 * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x))); }) == "");
  CHECK(mismatches(of_relu, [](double x) { return std::max(x, 0.0); }) == "");
}

TEST_CASE("gemm takes an output of a user's own, and asks it about its arguments") {
  support::device_or_skip();
  constexpr int m = 20, n = 96, k = 24;
  const operands_type operands(m, n, k);
  const result_matrix<float, row_major> d({m, n}, n / 32);
  const auto reason_for = [&](int cols, rows<float> to) {
    return std::string(gemm<own_tiles>(m, cols, k, operands.of_a(), operands.of_b(n), pooled{to}).reason);
  };
  CHECK(reason_for(n - 1, d.view()) == "pooled needs whole runs");
  CHECK(reason_for(n, {nullptr, n}) == "the pointer to D is null");
  REQUIRE(reason_for(n, d.view()) == "");
  matrix sums = support::reference_gemm(operands.a, operands.b, {m, n});
  const auto most = [&](int i, int j) { return *std::max_element(&sums(i, 32 * j), &sums(i, 32 * j) + 32); };
  CHECK(support::mismatches(d.written(sums), derived(sums, n / 32, most)) == "");
}

TEST_CASE("each mistake in an output has a reason of its own, and a NaN shows in its block's scale") {
  support::device_or_skip();
  constexpr int m = 4, n = 128, k = 8;
  matrix weights(k, n, 1);
  weights(0, 70) = std::nan("");
  const support::device_matrix<float16_t> ones(matrix(m, k, 1)), device_b(weights, {support::order::col_major});
  const support::device_matrix<int8_t> of_codes(2 * m, n / 2);
  const support::device_matrix<float> of_scales(2 * m, 2), of_totals(2 * m, 1), of_parts(2 * m, 2);
  struct arguments {
    rows<int8_t> codes;
    rows<float> scales, parts;
    float* totals;
    int cols = n, batches = 1;
    long long scales_stride = 2 * m, sums_stride = m;
    gemm_options options = {};
  };
  const auto reason_with = [&](auto change) {
    arguments own = {view_of<row_major>(of_codes), view_of<row_major>(of_scales), view_of<row_major>(of_parts),
                     of_totals.data()};
    change(own);
    const auto output =
        beside(gated(relu_gate(), quantized_to<32>(own.codes, own.scales).with_stride(own.scales_stride)),
               row_sums(own.totals, own.parts), own.sums_stride);
    return std::string(batched_gemm<own_tiles>({own.batches, 0, 0, m * n / 2}, m, own.cols, k, view_of<row_major>(ones),
                                               view_of<col_major>(device_b), output, own.options)
                           .reason);
  };
  auto* const in_a = reinterpret_cast<float*>(ones.data());
  CHECK(reason_with([](arguments& own) { own.cols = 127; }) ==
        "n is odd, but a gated output takes its columns in pairs");
  CHECK(reason_with([](arguments& own) { own.codes.data = nullptr; }) == "the pointer to D is null");
  CHECK(reason_with([](arguments& own) { own.scales.data = nullptr; }) == "the pointer to D's scales is null");
  CHECK(reason_with([](arguments& own) { own.totals = nullptr; }) == "the pointer to a second result is null");
  CHECK_THAT(reason_with([](arguments& own) { own.codes.ld = 63; }), StartsWith("the leading dimension of D is less"));
  CHECK_THAT(reason_with([](arguments& own) { own.parts.ld = 1; }),
             StartsWith("the leading dimension of a second result is less"));
  CHECK(reason_with([](arguments& own) { own.scales.data = reinterpret_cast<float*>(own.codes.data); }) ==
        "D overlaps D's scales");
  CHECK(reason_with([](arguments& own) { own.parts = own.scales; }) == "D's scales overlap a second result");
  CHECK(reason_with([&](arguments& own) { own.scales.data = in_a; }) == "D's scales overlap A");
  CHECK(reason_with([&](arguments& own) { own.totals = in_a; }) == "a second result overlaps A");
  CHECK(reason_with([](arguments& own) { own.options = {own.parts.data, 16}; }) ==
        "the workspace overlaps a second result");
  CHECK_THAT(reason_with([](arguments& own) { own.batches = 2, own.scales_stride = 0; }),
             StartsWith("the batches' scales of D overlap"));
  CHECK_THAT(reason_with([](arguments& own) { own.batches = 2, own.sums_stride = 0; }),
             StartsWith("the batches' second results overlap"));

  REQUIRE(reason_with([](arguments& own) { own.batches = 2; }) == "");
  const matrix scales = of_scales.to_host();
  CHECK((scales(7, 0) == 64.0F / 127 && std::isnan(scales(7, 1))));
}

TEST_CASE("a call may name its options and no epilogue, or braces for an epilogue") {
  support::device_or_skip();
  constexpr int m = 5, n = 9, k = 300;
  const operands_type operands(m, n, k);
  const matrix sums = support::reference_gemm(operands.a, operands.b, {m, n});
  const gemm_choice cut = {gemm_path::wave_level, 32, 64, 1, 1, 2};
  const std::size_t bytes =
      gemm_workspace_size<operands_type::a_view, operands_type::b_view, own_tiles>({m, n, k}, cut);
  CHECK((bytes > 0 && bytes == gemm_workspace_size<own_tiles>({m, n, k}, operands.of_a(), operands.of_b(n), cut)));
  const workspace scratch(bytes);
  const view_case<float> first({m, n}), second({m, n});
  CHECK_THAT(gemm<own_tiles>(m, n, k, operands.of_a(), operands.of_b(n), first.output(), {nullptr, 0, cut}).reason,
             StartsWith("the choice cuts K"));
  support::check(
      gemm<own_tiles>(m, n, k, operands.of_a(), operands.of_b(n), first.output(), scratch.options(cut)).error);
  support::check(gemm<own_tiles>(m, n, k, operands.of_a(), operands.of_b(n), second.output(), {}, nullptr).error);
  first.check(sums);
  second.check(sums);
}
