// Y = X W, for f16 activations and weights in llama.cpp's format Q4_K. The stream decodes each weight once on its way
// into LDS, and the rest is a plain product of f16 tiles.
#include <hip/hip_runtime.h>

#include <cstdint>
#include <vector>

#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/output.hpp>
#include <mfmafrag/tile_grid.hpp>
#include <mfmafrag/wave_tile.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

// 256 weights of a column, in eight groups of 32. A weight is scale * its group's scale * code - minimum * its group's
// minimum. Those of the groups have six bits each.
struct alignas(16) q4_k_block {
  struct alignas(16) factors {
    float16_t scale, minimum;
    std::uint32_t scales, minima, rest;  // A byte for each of four groups. `rest` and their top bits hold four more.
  } head;
  struct alignas(16) two_groups {
    std::uint32_t words[8];  // The low halves of these bytes hold one, and the high halves the next.
  } codes[4];
};
static_assert(sizeof(q4_k_block) == 144);

// What a group of weights is made of.
struct group_bits {
  q4_k_block::factors head;
  q4_k_block::two_groups codes;
  unsigned group;
};

struct decoder {
  __device__ void operator()(const group_bits& bits, float16_t (&run)[32]) const {
    const auto six_bits = [&](std::uint32_t word, int half) {
      const std::uint32_t later = (bits.head.rest >> 4 * half & 0x0f0f0f0f) | (word >> 2 & 0x30303030);
      return static_cast<float>((bits.group < 4 ? word : later) >> bits.group % 4 * 8 & 63);
    };
    const float scale = static_cast<float>(bits.head.scale) * six_bits(bits.head.scales, 0);
    const float minimum = static_cast<float>(bits.head.minimum) * six_bits(bits.head.minima, 1);
    for (int i = 0; i < 32; ++i) {
      const std::uint32_t codes = bits.codes.words[i / 4] >> bits.group % 2 * 4 & 0x0f0f0f0f;
      run[i] = convert_value<float16_t>(scale * static_cast<float>(codes >> i % 4 * 8 & 255) - minimum);
    }
  }
};

using inputs = matrix_view<const float16_t, row_major>;
using results = matrix_view<float16_t, row_major>;
using tile_sums = wave_tile<inputs, matrix_view<const float16_t, col_major>>;  // W as it is once decoded.

// `k` is a multiple of 256, and `w` has the blocks of one column after another.
__global__ void __launch_bounds__(tile_sums::threads)
    multiply(tile_grid tiles, int k, inputs x, const q4_k_block* w, results y) {
  this_wave::begin_kernel();
  const output_place place = tiles.place(static_cast<int>(blockIdx.x));
  const q4_k_block* const blocks = w + 1LL * place.col * (k / 256);
  const auto load = [=](int col, unsigned at) {
    const q4_k_block& block = blocks[col * (k / 256) + at / 256];
    return group_bits{block.head, block.codes[at % 256 / 64], at % 256 / 32};
  };

  auto& stream = kernel_storage<tile_sums::stream>();
  tile_sums sums;
  sums.add(stream, stream_job(k, rows_of(x.from(place.row, 0), place.part.rows),
                              decoded_columns<32>(load, decoder(), place.part.cols)));
  store_sums(y, sums, stream, place);
}

// A block of random weights, which it also writes to `values`.
q4_k_block random_block(support::random_numbers& random, double* values) {
  q4_k_block block = {};
  block.head.scale = support::to_element<float16_t>(random.real(0, 0.002));
  block.head.minimum = support::to_element<float16_t>(random.real(0, 0.015));
  auto* const bytes = reinterpret_cast<unsigned char*>(&block);
  for (int group = 0; group < 8; ++group) {
    const std::int64_t factors[2] = {random.integer(0, 63), random.integer(0, 63)};
    for (int i = 0; i < 2; ++i) {
      bytes[4 + 4 * i + group % 4] |= group < 4 ? factors[i] : factors[i] >> 4 << 6;
      if (group >= 4) bytes[8 + group] |= (factors[i] & 15) << 4 * i;
    }
    for (int i = 0; i < 32; ++i) {
      const std::int64_t code = random.integer(0, 15);
      bytes[16 + group / 2 * 32 + i] |= code << group % 2 * 4;
      *values++ = support::to_double(block.head.scale) * static_cast<double>(factors[0] * code) -
                  support::to_double(block.head.minimum) * static_cast<double>(factors[1]);
    }
  }
  return block;
}

int main() {
  constexpr int m = 70, n = 267, k = 512;
  support::device_or_exit();
  support::random_numbers random(1);
  support::matrix columns(n, k);
  std::vector<q4_k_block> blocks;
  for (int i = 0; i < n * k; i += 256) blocks.push_back(random_block(random, columns.begin() + i));
  const support::matrix x = support::random_matrix<float16_t>(m, k, 2);
  const support::device_buffer<q4_k_block> device_w(blocks);
  const support::device_matrix<float16_t> device_x(x), device_y(m, n, support::fenced(support::order::row_major));

  const target gpu = device_target();
  const tile_grid tiles(m, n, tile_sums::sizes_on(gpu), gpu);
  support::check(launch_kernel(multiply, {tiles.count(), tile_sums::threads_on(gpu), tile_sums::stream_bytes_on(gpu)},
                               nullptr, tiles, k, inputs(device_x.data(), k), device_w.data(),
                               results(device_y.data(), n)));

  const support::matrix w = support::rounded<float16_t>(support::transposed(columns));
  return support::verify(device_y.to_host(), support::reference_gemm(x, w, {m, n}), {2e-3, 0x1p-10});
}
