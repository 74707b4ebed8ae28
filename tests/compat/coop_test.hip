// rocWMMA 1's cooperative loads and stores, with the transforms that programs put between them.
#include <rocwmma/rocwmma_coop.hpp>
#include <rocwmma/rocwmma_transforms.hpp>

#include <support/test.hpp>

using namespace rocwmma;

namespace {

enum class count { constant, argument, of_block };

/// Copies twice the matrix to `same`, to `turned` in the other data layout, and transposed to `transposed`.
template <class Fragment, uint32_t Waves, count Given, class T = GetDataType_t<Fragment>>
__global__ void copy(const T* in, T* same, T* turned, T* transposed, uint32_t ld) {
  using other = conditional_t<fragment_traits<Fragment>::is_row_major, col_major, row_major>;
  const uint32_t wave = threadIdx.y;
  Fragment frag = {};
  if constexpr (Given == count::constant) load_matrix_coop_sync<Waves>(frag, in, ld, wave);
  if constexpr (Given == count::argument) load_matrix_coop_sync(frag, in, ld, wave, blockDim.y);
  if constexpr (Given == count::of_block) load_matrix_coop_sync(frag, in, ld);
  for (uint32_t i = 0; i < frag.size(); ++i) frag.x[i] = convert<T>(2 * convert<float>(frag.x[i]));

  store_matrix_coop_sync(same, frag, ld);
  const ApplyDataLayout_t<Fragment, other> changed = applyDataLayout<other>(frag);  // Older programs omit the count.
  store_matrix_coop_sync<Waves, 1>(turned, changed, ld, wave);
  if constexpr (!fragment_traits<Fragment>::is_accumulator) {
    using layout = typename fragment_traits<Fragment>::DataLayoutT;
    store_matrix_coop_sync(transposed, applyDataLayout<layout, Waves>(applyTranspose(frag)), ld, wave, Waves, 1);
  }
}

template <class Use, uint32_t M, uint32_t N, uint32_t K, class T, class Layout, uint32_t Waves, count Given>
void check_copies() {
  using frag = fragment<Use, M, N, K, T, Layout>;
  constexpr int rows = frag::height(), cols = frag::width(), ld = 136;
  constexpr bool by_rows = is_same_v<Layout, row_major>;
  const auto place = [](bool rows_first) {
    return rows_first ? support::fenced(support::order::row_major, ld - cols)
                      : support::fenced(support::order::col_major, ld - rows);
  };
  const support::matrix values = support::random_matrix<int>(rows, cols, M + K + Waves, -60, 60);
  const support::device_matrix<T> in(values, place(by_rows)), same(rows, cols, place(by_rows)),
      turned(rows, cols, place(!by_rows)), transposed(rows, cols, place(!by_rows));
  const auto kernel = copy<frag, Waves, Given>;
  hipLaunchKernelGGL(kernel, dim3(1), dim3(support::device_or_skip().wave_size, Waves), 0, nullptr, in.data(),
                     same.data(), turned.data(), transposed.data(), ld);

  support::matrix doubled(rows, cols);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < cols; ++j) doubled(i, j) = 2 * values(i, j);
  }
  CAPTURE(rows, cols, Waves, by_rows);
  CHECK(support::mismatches(same.to_host(), doubled) == "");
  CHECK(support::mismatches(turned.to_host(), doubled) == "");
  if (!fragment_traits<frag>::is_accumulator) CHECK(support::mismatches(transposed.to_host(), doubled) == "");
}

}  // namespace

TEST_CASE("the waves' shares make up the matrix, through any transform") {
  support::device_or_skip();
  check_copies<matrix_a, 128, 16, 16, float16_t, col_major, 4, count::constant>();
  check_copies<matrix_b, 16, 48, 32, float16_t, row_major, 2, count::argument>();
  check_copies<matrix_a, 32, 16, 16, double, row_major, 4, count::of_block>();
  check_copies<accumulator, 16, 16, 16, float, col_major, 2, count::constant>();
}

TEST_CASE("waves for which there is no share sit out") {
  support::device_or_skip();
  check_copies<matrix_b, 16, 16, 32, int8_t, col_major, 8, count::constant>();
  check_copies<matrix_a, 16, 16, 16, float16_t, row_major, 3, count::argument>();
  check_copies<matrix_a, 16, 16, 16, float16_t, row_major, 1, count::of_block>();
}
