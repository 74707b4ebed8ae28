// What gemm takes and what it refuses.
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
