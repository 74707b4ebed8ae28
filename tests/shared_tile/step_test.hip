// A pipeline's steps, in kernels as the manual writes them. CMakeLists.txt holds their machine code to its promises.
#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

constexpr int threads = 256, side = 64, depth = 64;
using a_fragment = fragment<matrix_a, 16, 32, depth, float16_t, row_major>;
using b_fragment = fragment<matrix_b, 16, 32, depth, float16_t, col_major>;

enum class fetching {
  always,    // The last stage is fetched again where K has ended.
  mixed,     // The second stage is submitted empty, having been copied with the first.
  gathered,  // A's rows were found ahead.
};

/// D = A B, where A has `m` rows of at most `side`, and K is whole stages.
template <int Stages, fetching How>
__global__ void __launch_bounds__(threads) multiply(int m, int k, const float16_t* a, const float16_t* b, float* d) {
  using a_tile = shared_tile<a_fragment, side, depth>;
  __shared__ a_tile a_tiles[Stages];
  __shared__ shared_tile<b_fragment, depth, side> b_tiles[Stages];
  const auto rows = find_lines<threads, a_tile>([&](int i) { return aligned_to<16>(a + (i < m ? i : m - 1) * k); });
  int next = 0;
  const auto start = [&](int stage, int col) {
    const auto of_b = start_copy<threads>(b_tiles[stage], aligned_to<16>(b + col), k);
    if constexpr (How == fetching::gathered) {
      return join_copies(start_copy<threads>(a_tiles[stage], rows + col), of_b);
    } else {
      return join_copies(start_copy<threads>(a_tiles[stage], aligned_to<16>(a + col), k, row_bounds(m)), of_b);
    }
  };
  const auto fetch = [&](int stage) {
    const int col = depth * next++;
    return start(stage, col < k ? col : k - depth);
  };

  constexpr int pieces = 8 * current_target().wave_size / threads;
  const int first = this_wave::index() * pieces;
  fragment<accumulator, 16, 32, depth, float> sums[pieces] = {};
  pipeline<Stages> stages;
  if constexpr (How == fetching::mixed) {
    const auto of_second = start(1, k > depth ? depth : 0), of_first = start(0, 0);
    stages.submit(of_second, of_first);
    next = 2;
    stages.submit();
  } else {
    for (int i = 1; i < Stages; ++i) stages.submit(fetch(stages.next()));
  }
  for (int col = 0; col < k; col += depth) {
    stages.step(fetch, [&](int stage) {
      for (int i = 0; i < pieces; ++i) {
        a_fragment of_a;
        b_fragment of_b;
        load_matrix_sync(of_a, a_tiles[stage], (first + i) / 2, 0);
        load_matrix_sync(of_b, b_tiles[stage], 0, (first + i) % 2);
        mma_sync(sums[i], of_a, of_b, sums[i]);
      }
    });
  }
  wait_for_copies();
  for (int i = 0; i < pieces; ++i) {
    const int row = (first + i) / 2 * 16, col = (first + i) % 2 * 32;
    store_matrix_sync(d + row * side + col, sums[i], side, mem_row_major, row_bounds(m - row));
  }
}

template <int Stages, fetching How>
void check_product() {
  support::device_or_skip();
  for (const int steps : {1, 2, 7}) {
    const int m = 71 - 7 * steps, k = steps * depth;
    const support::matrix a = support::random_matrix<int>(m, k, 1, -2, 2),
                          b = support::random_matrix<int>(k, side, 2, -2, 2);
    const support::device_matrix<float16_t> device_a(a), device_b(b, {support::order::col_major});
    const support::device_matrix<float> d(m, side);
    hipLaunchKernelGGL((multiply<Stages, How>), dim3(1), dim3(threads), 0, nullptr, m, k, device_a.data(),
                       device_b.data(), d.data());
    CAPTURE(Stages, How, steps);
    CHECK(support::mismatches(d.to_host(), support::reference_gemm(a, b, {m, side}),
                              support::exact_sum_tolerance(16, k, 4.0 * k)) == "");
  }
}

/// Copies `side` rows through the stages. Its stores are in flight at a step's barrier, which the audit must allow.
__global__ void __launch_bounds__(threads) pass_on(int k, const float16_t* in, float16_t* out) {
  __shared__ shared_tile<a_fragment, side, depth> tiles[2];
  int next = 0;
  const auto fetch = [&](int stage) {
    return start_copy<threads>(tiles[stage], aligned_to<16>(in + min(depth * next++, k - depth)), k);
  };
  pipeline<2> stages;
  stages.submit(fetch(stages.next()));
  for (int col = 0; col < k; col += depth) {
    stages.step(fetch, [&](int stage) {
      for (int i = this_wave::index(); i < side / 16; i += threads / current_target().wave_size) {
        a_fragment rows;
        load_matrix_sync(rows, tiles[stage], i, 0);
        store_matrix_sync(out + 16 * i * k + col, rows, k);
      }
    });
  }
  wait_for_copies();
}

}  // namespace

TEST_CASE("steps multiply with any number of stages") {
  check_product<2, fetching::always>();
  check_product<3, fetching::always>();
}

TEST_CASE("a step may copy lines that were found ahead") { check_product<3, fetching::gathered>(); }

TEST_CASE("a step's wait allows for stages that were submitted otherwise") { check_product<3, fetching::mixed>(); }

TEST_CASE("a step may store to global memory") {
  support::device_or_skip();
  const support::matrix values = support::random_matrix<float16_t>(side, 3 * depth, 1);
  const support::device_matrix<float16_t> in(values), out(side, 3 * depth);
  hipLaunchKernelGGL(pass_on, dim3(1), dim3(threads), 0, nullptr, 3 * depth, in.data(), out.data());
  CHECK(support::mismatches(out.to_host(), values) == "");
}
