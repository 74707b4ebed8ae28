// Built with -ffast-math, which lets the compiler assume that no value is infinite or NaN. So results are read as bits.
#include <cstdint>
#include <vector>

#include "compare.hpp"

using namespace attention_tests;

namespace {

constexpr int queries = 5, keys = 3, window = 2, size = 64;
constexpr unsigned minus_infinity = 0xff800000;

template <class Bits>
std::vector<Bits> bits_at(const void* data, int count) {
  std::vector<Bits> bits(count);
  support::check(hipMemcpy(bits.data(), data, count * sizeof(Bits), hipMemcpyDeviceToHost));
  return bits;
}

/// The last query stands at the last key, so the first two see none. The rest of a page of 16 keys is never seen.
struct scene {
  inputs in = {support::random_matrix<float16_t>(queries, size, 1), support::random_matrix<float16_t>(16, size, 2),
               support::random_matrix<float16_t>(16, size, 3)};
  support::device_matrix<float16_t> q{in.q}, k{in.k}, v{in.v}, out{matrix(queries, size, 7)};
  support::device_matrix<float> log_sums{matrix(queries, 1, 7)};

  void check_right() const {
    for (const unsigned half : bits_at<std::uint16_t>(out.data(), queries * size)) REQUIRE((half & 0x7fff) < 0x7c00);
    const auto logs = bits_at<unsigned>(log_sums.data(), queries);
    for (int i = 0; i < queries; ++i) REQUIRE((i < 2 ? logs[i] == minus_infinity : logs[i] << 1 < minus_infinity << 1));
    const outputs got = {out.to_host(), log_sums.to_host()};
    CHECK(support::mismatches(block_of(got.out, 0, 2, 0, size), matrix(2, size)) == "");
    CHECK(errors(in, got, {2, queries - 2, 0, keys, true, 0, window}, allowed<float16_t>) == "");
  }

  void check_spoiled() const {
    for (const unsigned half : bits_at<std::uint16_t>(out.data(), queries * size)) REQUIRE((half & 0x7fff) > 0x7c00);
    for (const unsigned word : bits_at<unsigned>(log_sums.data(), queries)) REQUIRE(word << 1 > minus_infinity << 1);
  }

  [[nodiscard]] attention::problem prefill() const {
    return {heads_of(q, 0, size),
            heads_of(k, 0, size),
            heads_of(v, 0, size),
            heads_of(out, 0, size),
            1,
            1,
            1,
            queries,
            keys,
            scale,
            true,
            true,
            window,
            heads_of(log_sums, 0)};
  }
};

}  // namespace

TEST_CASE("the prefill masks keys, and spoils queries, under -ffast-math") {
  support::device_or_skip();
  const scene s;
  attention::problem p = s.prefill();
  REQUIRE(attention::launch<float16_t, size>(p, mfmafrag::device_target(), nullptr) == nullptr);
  s.check_right();

  const support::device_buffer<int> query_starts(std::vector{0, 2}), key_starts(std::vector{0, -1});
  p.query_starts = query_starts.data(), p.key_starts = key_starts.data();
  p.query_tokens = queries, p.key_tokens = keys, p.spoils_padding = true;
  REQUIRE(attention::launch<float16_t, size>(p, mfmafrag::device_target(), nullptr) == nullptr);
  s.check_spoiled();
}

TEST_CASE("decoding masks keys, and spoils sequences, under -ffast-math") {
  support::device_or_skip();
  const scene s;
  const attention::problem same = s.prefill();
  const support::device_buffer<int> length(std::vector{keys}), table(std::vector{0, -1});
  attention::decoding p = {same.q, same.out,     same.k, same.v, 1,     1,    1,      queries,      length.data(),
                           16,     table.data(), 1,      16,     scale, true, window, same.log_sums};
  p.pages = 1;
  const support::device_matrix<float> workspace(1, static_cast<int>(attention::workspace_floats(p, size, 8)));
  const auto decode = [&] {
    return attention::launch_decoding<float16_t, float16_t, size>(p, 8, workspace.data(), mfmafrag::device_target(),
                                                                  nullptr);
  };
  REQUIRE(decode() == nullptr);
  s.check_right();

  ++p.block_table;
  REQUIRE(decode() == nullptr);
  s.check_spoiled();
}
