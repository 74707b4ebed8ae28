// Copies that decode a format of the user's own.
#include "tiles.hpp"

using namespace tile_tests;

namespace {

template <int Run>
struct codes {
  signed char of[Run];
};

enum class edge { none, plain, lines, loose };

/// Adds `step` to each code. A load of a run that is out of bounds or off its grid counts as a stray.
template <class Tile, int Run, edge Edge, class T = typename Tile::element_type>
__global__ void __launch_bounds__(threads)
    decode_through(const codes<Run>* in, int lines, int length, int step, T* out, int* strays) {
  constexpr bool by_rows = std::is_same_v<typename Tile::layout_type, row_major>;
  __shared__ Tile tile;
  const auto load = [&](int line, int first) {
    if (line < 0 || line >= lines || first < 0 || first >= length || first % Run != 0) {
      atomicAdd(strays, 1);
      return codes<Run>();
    }
    return in[line * ((length + Run - 1) / Run) + first / Run];
  };
  const auto decode = [step](const codes<Run>& bits, T(&run)[Run]) {
    for (int i = 0; i < Run; ++i) run[i] = convert_value<T>(bits.of[i] + step);
  };
  const auto start = [&] {
    const int rows = by_rows ? lines : length, cols = by_rows ? length : lines;
    if constexpr (Edge == edge::none) {
      return start_copy<threads, Run>(tile, load, decode);
    } else if constexpr (Edge == edge::plain) {
      return start_copy<threads, Run>(tile, load, decode, bounds(rows, cols));
    } else if constexpr (Edge == edge::loose) {
      return start_copy<threads, Run>(tile, load, decode, loose_bounds(rows, cols));
    } else {
      return start_copy<threads, Run>(tile, load, decode, std::conditional_t<by_rows, row_bounds, col_bounds>(lines));
    }
  };
  decltype(start()) copy;  // As a loop would keep it.
  copy = start();
  finish_copies(copy);
  wait_for_copies();
  write_out<typename Tile::fragment_type>(tile, out);
}

template <class Fragment, int Rows, int Cols, int Run, edge Edge>
void check_decoding() {
  using T = typename Fragment::element_type;
  constexpr bool by_rows = std::is_same_v<typename Fragment::layout_type, row_major>;
  constexpr int all_lines = by_rows ? Rows : Cols, whole_length = by_rows ? Cols : Rows, step = 3;
  const dim3 shape = block();
  support::random_numbers random(Rows + Run);
  for (int trial = 0; trial < (Edge == edge::none ? 1 : 6); ++trial) {
    const bool is_empty = Edge != edge::loose && trial == 1;
    const int lines = trial == 0 ? all_lines : is_empty ? 0 : random.integer(1, all_lines + 2);
    const int length = trial == 0 || Edge == edge::lines   ? whole_length
                       : trial == 2 && Edge == edge::plain ? 0
                                                           : random.integer(1, whole_length + 2);
    const int runs = (length + Run - 1) / Run;
    std::vector<codes<Run>> stored(lines * runs + 1);
    for (codes<Run>& run : stored) {
      for (signed char& code : run.of) code = static_cast<signed char>(random.integer(1, 100));
    }
    const support::device_buffer<codes<Run>> in(stored);
    const support::device_buffer<int> strays(std::vector<int>{0});
    const support::device_matrix<T> out(Rows, Cols);
    hipLaunchKernelGGL((decode_through<shared_tile<Fragment, Rows, Cols>, Run, Edge>), dim3(1), shape, 0, nullptr,
                       in.data(), lines, length, step, out.data(), strays.data());

    const support::matrix found = out.to_host();
    support::matrix expected = Edge == edge::loose ? found : support::matrix(Rows, Cols);
    for (int line = 0; line < std::min(lines, all_lines); ++line) {
      for (int i = 0; i < std::min(length, whole_length); ++i) {
        const codes<Run>& run = stored[line * runs + i / Run];
        (by_rows ? expected(line, i) : expected(i, line)) = run.of[i % Run] + step;
      }
    }
    CAPTURE(Rows, Cols, Run, sizeof(T), lines, length);
    CHECK(support::mismatches(found, expected) == "");
    CHECK(strays.to_host()[0] == 0);
  }
}

/// llama.cpp's Q4_K: 256 weights in eight groups, each with a scale and a minimum of 6 bits.
struct alignas(16) q4_k {
  struct alignas(16) header {
    float16_t scale, minimum;
    unsigned factors[3];
  } head;
  struct alignas(16) sixteen_bytes {
    unsigned words[4];
  } nibbles[8];  // Each 32 bytes hold one group in their low halves, and the next in their high ones.
};

struct q4_k_run {
  q4_k::header head;
  q4_k::sixteen_bytes nibbles;
  int group;
};

__device__ __forceinline__ void decode_q4_k(const q4_k_run& bits, float16_t (&run)[16]) {
  const int shift = bits.group % 4 * 8;
  const unsigned scales = bits.head.factors[0] >> shift, minima = bits.head.factors[1] >> shift,
                 rest = bits.head.factors[2] >> shift;
  const unsigned scale = bits.group < 4 ? scales & 63 : (rest & 15) | (scales >> 2 & 48);
  const unsigned minimum = bits.group < 4 ? minima & 63 : (rest >> 4 & 15) | (minima >> 2 & 48);
  for (int i = 0; i < 16; ++i) {
    const unsigned code = bits.nibbles.words[i / 4] >> (i % 4 * 8 + bits.group % 2 * 4) & 15;
    run[i] = convert_value<float16_t>(convert_value<float>(bits.head.scale) * static_cast<float>(scale * code) -
                                      convert_value<float>(bits.head.minimum) * static_cast<float>(minimum));
  }
}

constexpr int most_outputs = 64;

/// The Gram matrix of the first 32 of `n` rows of weights, of which a tile holds `most_outputs`.
__global__ void __launch_bounds__(threads) multiply_q4_k(const q4_k* weights, int n, int k, float* out) {
  using reader = b_fragment<float16_t, col_major, 32, 64>;
  __shared__ shared_tile<reader, 64, most_outputs> tiles[2];
  int next = 0;
  const auto fetch = [&](int stage) {
    const int start = min(64 * next++, k - 64);
    const auto load = [&](int line, int first) {
      const unsigned at = start + first;
      const q4_k& block = weights[line * (k / 256) + at / 256];
      return q4_k_run{block.head, block.nibbles[at % 256 / 64 * 2 + at % 32 / 16], static_cast<int>(at % 256 / 32)};
    };
    const auto decode = [](const q4_k_run& bits, float16_t(&run)[16]) { decode_q4_k(bits, run); };
    return start_copy<threads, 16>(tiles[stage], load, decode, col_bounds(n));
  };
  pipeline<2> stages;
  stages.submit(fetch(stages.next()));
  fragment<accumulator, 32, 32, 64, float> sums = {};
  for (int done = 0; done < k; done += 64) {
    stages.step(fetch, [&](int stage) {
      reader b;
      load_matrix_sync(b, tiles[stage], 0, 0);
      mma_sync(sums, apply_transpose(b), b, sums);
    });
  }
  if (threadIdx.y == 0) store_matrix_sync(out, sums, 32, mem_row_major);
}

}  // namespace

TEST_CASE("runs of any length are decoded into either order of tile") {
  check_decoding<a_fragment<float16_t, row_major, 32, 32>, 64, 64, 32, edge::none>();
  check_decoding<b_fragment<float16_t, row_major, 32, 32>, 32, 64, 2, edge::none>();
}

TEST_CASE("what is out of bounds is not loaded, and becomes zero") {
  check_decoding<b_fragment<float16_t, col_major, 16, 16>, 96, 48, 16, edge::plain>();
  check_decoding<b_fragment<std::int8_t, row_major, 32, 32>, 32, 64, 32, edge::plain>();
  check_decoding<a_fragment<double, row_major, 16, 16>, 16, 16, 4, edge::plain>();  // Fewer runs than threads.
  check_decoding<b_fragment<float, col_major, 16, 16>, 32, 64, 8, edge::lines>();
  check_decoding<a_fragment<float16_t, col_major, 32, 16>, 64, 32, 8, edge::loose>();
}

TEST_CASE("a pipeline multiplies Q4_K blocks") {
  constexpr int n = 27, k = 512;
  const dim3 shape = block();
  support::random_numbers random(4);
  std::vector<q4_k> blocks(n * k / 256);
  support::matrix weights(32, k), expected(32, 32);
  for (int index = 0; index < n * k / 256; ++index) {
    q4_k& packed = blocks[index];
    packed.head = {convert_value<float16_t>(0.125F), convert_value<float16_t>(1.0F), {}};
    for (int group = 0; group < 8; ++group) {
      const unsigned scale = random.integer(0, 7) * 8, minimum = random.integer(0, 63), shift = group % 4 * 8;
      packed.head.factors[0] |= (group < 4 ? scale : scale >> 4 << 6) << shift;
      packed.head.factors[1] |= (group < 4 ? minimum : minimum >> 4 << 6) << shift;
      if (group >= 4) packed.head.factors[2] |= ((scale & 15) | (minimum & 15) << 4) << shift;
      for (int i = 0; i < 32; ++i) {
        const unsigned code = random.integer(0, 15);
        packed.nibbles[group / 2 * 2 + i / 16].words[i % 16 / 4] |= code << (i % 4 * 8 + group % 2 * 4);
        weights(index / (k / 256), index % (k / 256) * 256 + group * 32 + i) = 0.125 * scale * code - minimum;
      }
    }
  }
  for (int i = 0; i < 32 * 32 * k; ++i) {
    const int row = i / k / 32, col = i / k % 32;
    expected(row, col) += weights(row, i % k) * weights(col, i % k);
  }
  const support::device_buffer<q4_k> in(blocks);
  const support::device_matrix<float> out(32, 32);
  hipLaunchKernelGGL(multiply_q4_k, dim3(1), shape, 0, nullptr, in.data(), n, k, out.data());
  CHECK(support::mismatches(out.to_host(), expected) == "");
}
