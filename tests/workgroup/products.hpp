// Products to check against a reference. The inputs are small integers, so a float holds every sum.
#pragma once

#include <mfmafrag/gemm.hpp>
#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

namespace products {

using namespace mfmafrag;

/// Adds a number that tells every element from its neighbours, and from one that the epilogue met twice.
struct add_position {
  int m;
  int n;

  template <class Sums>
  __device__ void operator()(Sums& sums, int row, int col, bounds part) const {
    const int wrong_bounds = part.rows == m - row && part.cols == n - col ? 0 : 100;
    using T = typename Sums::element_type;
    sums = map_with_coordinates(
        [&](T sum, int i, int j) { return sum + T((row + i) % 13 + 3 * ((col + j) % 11) + wrong_bounds); }, sums);
  }
};

struct problem {
  int m;
  int n;
  int k;
  bool aligned = true;  // Whether all rows or columns start on multiples of 16 bytes.
  gemm_choice choice = {};
  bool has_workspace = false;
  int largest_m = m;  // For which the workspace is sized.
};

inline support::matrix small_integers(int rows, int cols, int seed) {
  return support::random_matrix<int>(rows, cols, seed, -2, 2);
}

/// Padding and fences are poison, which shows in the result if it is read.
inline support::placement place(layout_t layout, int rows, int cols, bool aligned) {
  const bool by_rows = layout == mem_row_major;
  const int padding = aligned ? 16 + (-(by_rows ? cols : rows) & 15) : 1;
  return support::fenced(by_rows ? support::order::row_major : support::order::col_major, padding, aligned ? 0 : 1);
}

template <class Layout, class T>
matrix_view<T, Layout> view_of(const support::device_matrix<T>& matrix) {
  return matrix_view<T, Layout>(matrix.data(), matrix.leading_dimension());
}

template <class Layout>
constexpr layout_t layout_of = matrix_view<float, Layout>::layout;

/// Poison, with a fence behind it.
class workspace {
 public:
  explicit workspace(std::size_t bytes)
      : bytes_(bytes), memory_(1, static_cast<int>(bytes / 4) + 1, support::fenced(support::order::row_major)) {}

  [[nodiscard]] gemm_options options(const gemm_choice& choice = {}) const {
    return {bytes_ > 0 ? memory_.data() : nullptr, bytes_, choice};
  }
  [[nodiscard]] bool was_written() const { return memory_.to_host()(0, 0) != -1; }
  void check_fence() const { CHECK(memory_.to_host()(0, memory_.columns() - 1) == -1); }

 private:
  std::size_t bytes_;
  support::device_matrix<int> memory_;
};

template <class Tiles, class Input, class LayoutA, class LayoutB, class Output, class LayoutD>
gemm_path check_gemm(problem size) {
  const auto [m, n, k, aligned, choice, has_workspace, largest_m] = size;
  const int stored_k = k == 0 ? 1 : k;
  const support::matrix a = small_integers(m, stored_k, m), b = small_integers(stored_k, n, n);
  const support::device_matrix<Input> device_a(a, place(layout_of<LayoutA>, m, stored_k, aligned));
  const support::device_matrix<Input> device_b(b, place(layout_of<LayoutB>, stored_k, n, aligned));
  const support::device_matrix<Output> device_d(m, n, place(layout_of<LayoutD>, m, n, aligned));
  const workspace scratch(has_workspace ? gemm_workspace_size<Tiles>({largest_m, n, k}, view_of<LayoutA>(device_a),
                                                                     view_of<LayoutB>(device_b), choice)
                                        : 0);
  const gemm_status status =
      gemm<Tiles>(m, n, k, view_of<LayoutA>(device_a), view_of<LayoutB>(device_b), view_of<LayoutD>(device_d),
                  add_position{m, n}, nullptr, scratch.options(choice));
  scratch.check_fence();
  support::check(status.error);

  support::matrix positions(m, n);
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) positions(i, j) = i % 13 + 3 * (j % 11);
  }
  CAPTURE(size.m, size.n, size.k, size.aligned, size.choice.path, size.choice.tile_m, size.choice.tile_n,
          size.choice.cluster_m, size.choice.cluster_n, size.choice.splits, size.choice.swapped);
  const support::matrix expected = support::rounded<Output>(support::reference_gemm(a, b, positions, k == 0 ? 0 : 1));
  const double largest = 4.0 * k + 42;  // The epilogue adds up to 42, and rounds too.
  CHECK(support::mismatches(device_d.to_host(), expected,
                            support::exact_sum_tolerance(8 * sizeof(Input), k, largest)) == "");
  return status.path;
}

/// Plans random products, and smaller ones with the same choice. Each must have a plan that fits the first's workspace.
template <class Offers>
void check_smaller_products(target gpu) {
  support::random_numbers random(23);
  const auto draw = [&](int most) { return static_cast<int>(random.integer(1, most)); };
  for (int trial = 0; trial < 150; ++trial) {
    const library_kernels::gemm_shape largest = {draw(5000), draw(15000), draw(20000), trial % 3 == 0 ? 1 : draw(9),
                                                 trial % 3 == 2};
    library_kernels::gemm_setting setting = {largest, number_format::bf16, gpu, 8 + draw(300)};
    const library_kernels::gemm_decision own = library_kernels::decide<Offers>(setting, true);
    const gemm_choice choice = own.offer.choice(trial % 2 == 0 ? own.splits : draw(256));
    const std::size_t for_choice = library_kernels::follow<Offers>(setting, choice).workspace_bytes;
    for (int i = 0; i < 8; ++i) {
      setting.shape.m = draw(indexing::larger(largest.m >> i, 1));
      if (i % 4 == 3)
        setting.shape = {setting.shape.m, draw(largest.n), draw(largest.k), draw(largest.count), largest.is_grouped};
      const auto fits = [&](const library_kernels::gemm_decision& made, std::size_t bytes) {
        const library_kernels::division cut(setting, made.offer, made.splits);
        return library_kernels::bytes_of_slots(setting, made.offer, cut.split * cut.splits) <= made.workspace_bytes &&
               made.workspace_bytes <= bytes;
      };
      const auto chosen = library_kernels::decide<Offers>(setting, true),
                 followed = library_kernels::follow<Offers>(setting, choice);
      CAPTURE(gpu.name, trial, i);
      REQUIRE((chosen.exists() && followed.exists()));
      REQUIRE(fits(chosen, own.workspace_bytes));
      REQUIRE(fits(followed, for_choice));
    }
  }
}

}  // namespace products
