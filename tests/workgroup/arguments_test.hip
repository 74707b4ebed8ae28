// What gemm takes and what it refuses, and that both main loops store what an epilogue returns.
#include <mfmafrag/gemm.hpp>
#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

using small_tiles = fixed_tiles<32, 32, 32, 32, 32>;
using rows = matrix_view<float16_t, row_major>;
constexpr int side = 8;

hipError_t error_of(rows a, rows b, rows d, long long m = side) {
  const gemm_status status = gemm<small_tiles>(m, side, side, a, b, d);
  CHECK((status.path == gemm_path::none) == (status.error != hipSuccess));
  support::synchronize();
  return status.error;
}

struct beyond_float {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return map_elements([](float sum) { return static_cast<int>(sum) + (1 << 24) + 1; }, sums);
  }
  static double of(double sum, int /*row*/, int /*col*/) { return sum + (1 << 24) + 1; }
};

struct to_double {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return map_elements([](float sum) { return rintf(sum) + 0.1; }, sums);
  }
  static double of(double sum, int /*row*/, int /*col*/) { return sum + 0.1; }
};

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
using epilogue_tiles = small_tiles;
#endif

template <class Output, class Layout, class Epilogue>
void check_epilogue(int m, int n) {
  constexpr int k = 64;
  const support::matrix a = support::random_matrix<int>(m, k, 1, 0, 2), b = support::random_matrix<int>(k, n, 2, 0, 2);
  const auto order = std::is_same_v<Layout, row_major> ? support::order::row_major : support::order::col_major;
  const support::device_matrix<float16_t> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<Output> d(m, n, support::fenced(order));
  const gemm_status status =
      gemm<epilogue_tiles>(m, n, k, rows(device_a.data(), k), matrix_view<float16_t, col_major>(device_b.data(), k),
                           matrix_view<Output, Layout>(d.data(), d.leading_dimension()), Epilogue());
  support::check(status.error);
  CHECK((status.path == gemm_path::hopper) == (support::current_device().architecture == "sm_90"));
  support::matrix expected = support::reference_gemm(a, b, {m, n});
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) expected(i, j) = Epilogue::of(expected(i, j), i, j);
  }
  CHECK(support::mismatches(d.to_host(), support::rounded<Output>(expected)) == "");
}

}  // namespace

TEST_CASE("null pointers, overlaps and sizes that do not fit are refused") {
  support::device_or_skip();
  const support::device_matrix<float16_t> memory(support::matrix(4 * side, side, 1));
  float16_t* const first = memory.data();
  const rows a(first, side), b(first + side * side, side), d(first + 3 * side * side, side), null(nullptr, side);
  CHECK(error_of(a, b, d) == hipSuccess);
  CHECK(error_of(a, a, d) == hipSuccess);

  CHECK(error_of(null, b, d) == hipErrorInvalidValue);
  CHECK(error_of(a, null, d) == hipErrorInvalidValue);
  CHECK(error_of(a, b, null) == hipErrorInvalidValue);
  CHECK(error_of(a, b, a) == hipErrorInvalidValue);
  CHECK(error_of(a, b, b.from(side - 1, side - 1)) == hipErrorInvalidValue);
  CHECK(error_of(rows(first, (1LL << 32) + side), b, d) == hipErrorInvalidValue);
  CHECK(error_of(a, b, d, (1LL << 32) + side) == hipErrorInvalidValue);
}

TEST_CASE("D may take turns with B in one array") {
  support::device_or_skip();
  const support::device_matrix<float16_t> a(support::matrix(side, side, 1)), both(support::matrix(side, 2 * side, 2));
  const rows ones(a.data(), side), b(both.data(), 2 * side);
  CHECK(error_of(ones, b, b.from(0, side - 1)) == hipErrorInvalidValue);
  CHECK(error_of(ones, b, b.from(0, side)) == hipSuccess);
  const support::matrix result = both.to_host();
  CHECK((result(side - 1, side - 1) == 2 && result(0, side) == 2 * side));
}

TEST_CASE("an overlap is found exactly when two matrices share a byte") {
  support::random_numbers random(1);
  const auto draw = [&] {
    const auto number = [&](int most) { return static_cast<std::size_t>(random.integer(1, most)); };
    const std::size_t length = number(4);
    return detail::footprint{number(20), length + number(6) - 1, length, number(5)};
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const detail::footprint one = draw(), other = draw();
    bool taken[100] = {}, shared = false;
    for (std::size_t i = 0; i < one.lines * one.length; ++i) {
      taken[one.first + i / one.length * one.pitch + i % one.length] = true;
    }
    for (std::size_t i = 0; i < other.lines * other.length; ++i) {
      shared |= taken[other.first + i / other.length * other.pitch + i % other.length];
    }
    if (detail::overlap(one, other) != shared) FAIL("trial " << trial);
  }
}

#ifdef MFMAFRAG_EMULATOR
TEST_CASE("a query that found a stream busy does not stop a product, and a real error does") {
  const support::device_matrix<float16_t> a(support::matrix(side, side, 1)), d(side, side);
  const rows ones(a.data(), side), result(d.data(), side);
  mfmafrag_emulator::detail::record(hipErrorNotReady);
  CHECK(error_of(ones, ones, result) == hipSuccess);
  mfmafrag_emulator::detail::record(hipErrorOutOfMemory);
  CHECK(error_of(ones, ones, result) == hipErrorOutOfMemory);
}
#endif

TEST_CASE("D gets what the epilogue returns, in any type, layout and scheduler") {
  support::device_or_skip();
  check_epilogue<int, row_major, beyond_float>(70, 136);
  check_epilogue<double, row_major, to_double>(70, 136);
  check_epilogue<float, col_major, other_scheduler>(70, 136);
#ifdef __CUDACC__  // Hopper's copy engine stores 16-bit results, and its large tiles differ from its small ones.
  for (const int m : {72, 2056}) {
    check_epilogue<float, row_major, other_scheduler>(m, m + 1000);
    check_epilogue<float16_t, col_major, other_scheduler>(m, m + 1000);
  }
#endif
}
