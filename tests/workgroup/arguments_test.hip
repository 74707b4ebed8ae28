// What gemm takes and what it refuses.
#include <mfmafrag/gemm.hpp>
#include <mfmafrag/mfmafrag.hpp>

#include <bitset>
#include <cstring>

#include <catch2/matchers/catch_matchers_string.hpp>

#include <support/test.hpp>

using namespace mfmafrag;
using Catch::Matchers::StartsWith;

namespace {

using small_tiles = fixed_tiles<32, 32, 32, 32, 32>;
using rows = matrix_view<float16_t, row_major>;
constexpr int side = 8;

/// Empty if the product ran.
std::string reason_in(const gemm_status& status) {
  CHECK(status.error == (*status.reason == '\0' ? hipSuccess : hipErrorInvalidValue));
  CHECK((status.path == gemm_path::none) == (status.error != hipSuccess));
  support::synchronize();
  return status.reason;
}

std::string reason_for(rows a, rows b, rows d, long long m = side, const gemm_options& options = {}) {
  return reason_in(gemm<small_tiles>(m, side, side, a, b, d, no_epilogue(), nullptr, options));
}

}  // namespace

TEST_CASE("each mistake in the arguments has a reason of its own") {
  support::device_or_skip();
  const support::device_matrix<float16_t> memory(support::matrix(5 * side, side, 1));
  float16_t* const first = memory.data();
  const rows a(first, side), b = a.from(side, 0), d = a.from(3 * side, 0), null(nullptr, side);
  CHECK(reason_for(a, b, d) == "");
  CHECK(reason_for(a, a, d) == "");

  CHECK(reason_for(null, b, d) == "the pointer to A is null");
  CHECK(reason_for(a, null, d) == "the pointer to B is null");
  CHECK(reason_for(a, b, null) == "the pointer to D is null");
  CHECK(reason_for(a, rows(reinterpret_cast<float16_t*>(reinterpret_cast<char*>(first) + 1), side), d) ==
        "the pointer to B is not aligned to its elements");
  CHECK(reason_for(a, b, a) == "D overlaps A");
  CHECK(reason_for(a, b, b.from(side - 1, side - 1)) == "D overlaps B");
  CHECK_THAT(reason_for(a, b, rows(d.data, side - 1)), StartsWith("the leading dimension of D is less than"));
  CHECK_THAT(reason_for(rows(first, (1LL << 32) + side), b, d),
             StartsWith("the leading dimension of A is negative, or"));
  CHECK(reason_for(a, b, d, (1LL << 32) + side) == "m is negative, or does not fit an int");
  CHECK(reason_in(gemm<small_tiles>(side, -1, side, a, b, d)) == "n is negative, or does not fit an int");
  CHECK(reason_in(gemm<small_tiles>(side, side, -1, a, b, d)) == "k is negative, or does not fit an int");

  CHECK(reason_for(a, b, d, side, {nullptr, 16}) == "the workspace has a size, but is null");
  CHECK(reason_for(a, b, d, side, {d.from(side, 1).data, 16}) == "the workspace is not aligned to 16 bytes");
  CHECK(reason_for(a, b, d, side, {b.data, 16}) == "the workspace overlaps B");
  CHECK(reason_for(a, b, d, side, {d.data, 16}) == "the workspace overlaps D");
  CHECK_THAT(reason_for(a, b, d, side, {nullptr, 0, {gemm_path::wave_level, 48, 64}}),
             StartsWith("the choice is none"));
  CHECK_THAT(reason_for(a, b, d, side, {nullptr, 0, {gemm_path::wave_level, 32, 32, 1, 1, 0}}),
             StartsWith("the choice's splits"));

  const auto batches = [&](strided_batches each) {
    return reason_in(batched_gemm<small_tiles>(each, 1, side, side, a, b, d));
  };
  CHECK(batches({2, side, 0, side}) == "");
  CHECK(batches({-1, 0, 0, side}) == "the count of batches is negative");
  CHECK(batches({2, 0, -1, side}) == "the stride of B is negative");
  CHECK(batches({2, 0, 0, -side}) == "the stride of D is negative");
  CHECK(batches({2, 0, 0, side - 1}) == "the batches' Ds overlap each other");
  CHECK(batches({2, 3 * side * side, 0, side}) == "D overlaps A");
  CHECK_THAT(batches({2147483647, 0, 0, side}), StartsWith("the product has 2^31 tiles"));
}

TEST_CASE("D may take turns with B in one array") {
  support::device_or_skip();
  const support::device_matrix<float16_t> a(support::matrix(side, side, 1)), both(support::matrix(side, 2 * side, 2));
  const rows ones(a.data(), side), b(both.data(), 2 * side);
  CHECK(reason_for(ones, b, b.from(0, side - 1)) == "D overlaps B");
  CHECK(reason_for(ones, b, b.from(0, side)) == "");
  const support::matrix result = both.to_host();
  CHECK((result(side - 1, side - 1) == 2 && result(0, side) == 2 * side));
}

TEST_CASE("an overlap is found exactly when two batches of matrices share a byte") {
  support::random_numbers random(1);
  const auto number = [&](int most) { return static_cast<std::size_t>(random.integer(1, most)); };
  const auto draw = [&] {
    const std::size_t length = number(3);
    return detail::footprints{{number(40), length + number(9) - 1, length, number(3)}, number(20) - 1, number(3)};
  };
  const auto bytes_of = [](const detail::footprints& all) {
    std::bitset<128> taken;
    for (std::size_t i = 0; i < all.count * all.first.lines * all.first.length; ++i) {
      const std::size_t line = i / all.first.length;
      taken.set(all.at(line / all.first.lines).first + line % all.first.lines * all.first.pitch + i % all.first.length);
    }
    return taken;
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const detail::footprints one = draw(), other = draw();
    if (detail::overlap(one, other) != (bytes_of(one) & bytes_of(other)).any()) FAIL("trial " << trial);
  }
}

#ifdef MFMAFRAG_EMULATOR
TEST_CASE("a query that found a stream busy does not stop a product, and a real error does") {
  const support::device_matrix<float16_t> a(support::matrix(side, side, 1)), d(side, side);
  const rows ones(a.data(), side), result(d.data(), side);
  mfmafrag_emulator::detail::record(hipErrorNotReady);
  CHECK(reason_for(ones, ones, result) == "");
  mfmafrag_emulator::detail::record(hipErrorOutOfMemory);
  const gemm_status status = gemm<small_tiles>(side, side, side, ones, ones, result);
  CHECK(status.error == hipErrorOutOfMemory);
  CHECK_THAT(status.reason, StartsWith("the runtime still held an error"));
}
#else
TEST_CASE("there may be more batches than one grid has blocks") {
  support::device_or_skip();
  constexpr int count = 17'000'003;
  std::vector<float16_t> values(count);
  for (int i = 0; i < count; ++i) values[i] = convert_value<float16_t>(i % 1021);
  const support::device_buffer<float16_t> a(values), d(count);
  const rows each(a.data(), 1), one(a.data() + 1, 1);
  REQUIRE(reason_in(batched_gemm<small_tiles>({count, 1, 0, 1}, 1, 1, 1, each, one, rows(d.data(), 1))) == "");
  CHECK(std::memcmp(d.to_host().data(), values.data(), d.bytes()) == 0);
}
#endif
