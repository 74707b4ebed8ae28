// A line that or_zeros finds missing is zeros, by every route and in every encoding.
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/sparse.hpp>

#include "tiles.hpp"

using namespace tile_tests;

namespace {

constexpr int lines = 32, length = 64, skipped = 64, pitch = 192;

enum class route { gather, bounded_gather, copy, bounded_copy, loose_copy, found };

/// Fills `frag` with the lines that `line` gives, or with the first `count` of them.
template <route Taken, class Stored, class Fragment, class Line>
__device__ void fetch(Fragment& frag, Line line, int count) {
  constexpr bool by_rows = std::is_same_v<typename Fragment::layout_type, row_major>;
  using line_bounds = std::conditional_t<by_rows, row_bounds, col_bounds>;
  const auto moved = [&](int i) { return line(i) + skipped; };
  const bounds part(by_rows ? count : length, by_rows ? length : count);
  if constexpr (Taken == route::gather || Taken == route::bounded_gather) {
    const auto gather = [&](auto within) {
      by_rows ? gather_rows(frag, moved, within) : gather_cols(frag, moved, within);
    };
    Taken == route::gather ? gather(line_bounds(count)) : gather(part);
  } else {
    using tile_type = shared_tile<Stored, Fragment::rows, Fragment::cols>;
    __shared__ tile_type tile;
    if constexpr (Taken == route::copy) {
      finish_copies(start_copy<threads>(tile, moved, line_bounds(count)));
    } else if constexpr (Taken == route::bounded_copy) {
      finish_copies(start_copy<threads>(tile, moved, part));
    } else if constexpr (Taken == route::loose_copy) {
      finish_copies(start_copy<threads>(tile, moved, loose_bounds(part.rows, part.cols)));
    } else {
      finish_copies(start_copy<threads>(tile, find_lines<threads, tile_type>(line) + skipped));
    }
    wait_for_copies();
    load_matrix_sync(frag, tile, 0, 0);
  }
}

template <class Fragment, route Taken, int Alignment>
__global__ void through_table(const float16_t* const* table, int count, float16_t* out) {
  Fragment frag;
  fetch<Taken, Fragment>(frag, [&](int i) { return or_zeros(aligned_to<Alignment>(table[i])); }, count);
  if (threadIdx.y == 0) store_matrix_sync(out, frag, length);
}

/// A permutation of the lines in which about a third are -1.
std::vector<int> choose_lines(int seed) {
  support::random_numbers random(seed);
  std::vector<int> chosen(lines);
  for (int i = 0; i < lines; ++i) chosen[i] = random.integer(0, 2) == 0 ? -1 : i * 7 % lines;
  return chosen;
}

template <class Fragment, route Taken, int Alignment = 16>
void check_null_lines() {
  const dim3 shape = block();
  const support::matrix values = support::random_matrix<float16_t>(lines, pitch, 1, 1, 100);
  const support::device_matrix<float16_t> in(values), out(lines, length);
  const bool takes_bounds = Taken != route::found && Taken != route::loose_copy;
  for (const int count : {lines, takes_bounds ? lines - 5 : lines}) {
    const std::vector<int> chosen = choose_lines(count);
    std::vector<const float16_t*> addresses(lines);
    support::matrix expected(lines, length);
    for (int i = 0; i < count; ++i) {
      if (chosen[i] < 0) continue;
      addresses[i] = in.data() + chosen[i] * pitch;
      for (int j = 0; j < length; ++j) expected(i, j) = values(chosen[i], skipped + j);
    }
    const support::device_buffer<const float16_t*> table(addresses);
    hipLaunchKernelGGL((through_table<Fragment, Taken, Alignment>), dim3(1), shape, 0, nullptr, table.data(), count,
                       out.data());
    CAPTURE(Taken, Alignment, count);
    CHECK(support::mismatches(out.to_host(), expected) == "");
  }
}

/// Multiplies the chosen rows by a B of ones. Every row that exists is the same.
template <class Element, route Taken, class Pointer>
__global__ void sum_rows(Pointer row, const int* chosen, float* out) {
  using reader = fragment<matrix_a, lines, 16, length, Element, row_major>;
  using dense = fragment<matrix_a, lines, 16, length, float16_t, row_major>;
  std::conditional_t<std::is_same_v<Element, sparse<float16_t>>, reader, dense> a;
  fetch<Taken, reader>(a, [&](int i) { return or_zeros(aligned_to<16>(row), chosen[i] >= 0); }, lines);
  fragment<matrix_b, lines, 16, length, float16_t, col_major> ones;
  fill_fragment(ones, 1);
  fragment<accumulator, lines, 16, length, float> sums = {};
  if constexpr (is_native<typename decltype(a)::element_type, float16_t, float>()) mma_sync(sums, a, ones, sums);
  if (threadIdx.y == 0) store_matrix_sync(out, sums, 16, mem_row_major);
}

template <class Element, route Taken, class Pointer>
void check_encoded(Pointer row, double sum) {
  const std::vector<int> chosen = choose_lines(3);
  const support::device_buffer<int> table(chosen);
  const support::device_matrix<float> out(lines, 16);
  hipLaunchKernelGGL((sum_rows<Element, Taken, Pointer>), dim3(1), block(), 0, nullptr, row, table.data(), out.data());
  support::matrix expected(lines, 16);
  for (int i = 0; i < lines * 16; ++i) expected(i / 16, i % 16) = chosen[i / 16] < 0 ? 0 : sum;
  CAPTURE(Taken, sum);
  CHECK(support::mismatches(out.to_host(), expected) == "");
}

using row_reader = a_fragment<float16_t, row_major, lines, length>;

/// Multiplies the chosen rows by their own transpose, and scatters the result's rows to where they came from.
__global__ void __launch_bounds__(threads) multiply_found(const float16_t* in, const int* chosen, float* out, int k) {
  using tile = shared_tile<row_reader, lines, length>;
  __shared__ tile tiles[2];
  const auto rows =
      find_lines<threads, tile>([&](int i) { return or_zeros(aligned_to<16>(in + chosen[i] * k), chosen[i] >= 0); });
  int next = 0;
  const auto start = [&](int stage) {
    return start_copy<threads>(tiles[stage], rows + min(length * next++, k - length));
  };
  pipeline<2> stages;
  stages.submit(start(stages.next()));
  fragment<accumulator, lines, lines, length, float> sums = {};
  for (int done = 0; done < k; done += length) {
    stages.step(start, [&](int stage) {
      row_reader a;
      load_matrix_sync(a, tiles[stage], 0, 0);
      mma_sync(sums, a, apply_transpose(a), sums);
    });
  }
  wait_for_copies();
  if (threadIdx.y == 0) scatter_rows([&](int i) { return or_zeros(out + chosen[i] * lines, chosen[i] >= 0); }, sums);
}

}  // namespace

TEST_CASE("a null line is zeros in gathers and copies") {
  using by_cols = b_fragment<float16_t, col_major, lines, length>;
  using across_k = fragment<matrix_b, 16, length, lines, float16_t, row_major>;
  check_null_lines<row_reader, route::gather>();
  check_null_lines<by_cols, route::bounded_gather, 2>();
  check_null_lines<row_reader, route::copy>();
  check_null_lines<by_cols, route::bounded_copy>();
  check_null_lines<row_reader, route::loose_copy>();
  check_null_lines<row_reader, route::found, 2>();
  check_null_lines<across_k, route::found>();
}

TEST_CASE("a missing row of packed or scaled data is zeros") {
  support::device_or_skip();
  const auto filled = [](unsigned char byte) { return std::vector<unsigned char>(pitch, byte); };
  const support::device_buffer<unsigned char> threes(filled(0x33)), twos(filled(128));
  check_encoded<uint4_t, route::gather>(packed_pointer<uint4_t>{threes.data()}, 3 * length);
  const scaled_pointer<float4_e2m1_t> one_and_a_half_twice = {threes.data(), twos.data()};
  check_encoded<scaled<float4_e2m1_t>, route::copy>(one_and_a_half_twice, 3 * length);
}

TEST_CASE("a missing row of sparse data is zeros") {
  support::device_or_skip();
  if (!is_native<sparse<float16_t>, float16_t, float>(device_target())) SKIP("the target has no sparse products");
  const support::device_buffer<unsigned char> indices(std::vector<unsigned char>(pitch, 0b11'10'10'00));
  const support::device_buffer<float16_t> values(std::vector<float16_t>(pitch, convert_value<float16_t>(5)));
  check_encoded<sparse<float16_t>, route::copy>(sparse_pointer<float16_t>{values.data(), indices.data()}, 2.5 * length);
}

TEST_CASE("found rows stay missing throughout a loop, and a scatter drops them") {
  const dim3 shape = block();
  const std::vector<int> chosen = choose_lines(5);
  const support::matrix values = support::random_matrix<int>(lines, pitch, 2, 1, 9);
  support::matrix expected = support::random_matrix<float>(lines, lines, 3);
  const support::device_matrix<float16_t> in(values);
  const support::device_matrix<float> out(expected);
  for (const int row : chosen) {
    for (int col = 0; row >= 0 && col < lines; ++col) {
      expected(row, col) = 0;
      for (int i = 0; chosen[col] >= 0 && i < pitch; ++i) expected(row, col) += values(row, i) * values(chosen[col], i);
    }
  }
  const support::device_buffer<int> table(chosen);
  hipLaunchKernelGGL(multiply_found, dim3(1), shape, 0, nullptr, in.data(), table.data(), out.data(), pitch);
  CHECK(support::mismatches(out.to_host(), expected) == "");
}
