// Cooperative fragments: which wave moves what, and their transforms.
#include <algorithm>

#include "copies.hpp"

namespace {

using namespace mfmafrag;
using namespace fragment_scheduler;

// Block sizes are the same in the host pass and on every target: 64 threads are one or two waves.
constexpr unsigned unit = 64;

/// Each team copies its own 32 rows, so a team that mixes with another gives wrong rows.
template <class Fragment, bool TeamsAlongX, bool TeamsAlongY, class T = typename Fragment::element_type>
__global__ void copy_by_teams(const T* in, unsigned in_ld, T* out, unsigned out_ld) {
  const unsigned team = TeamsAlongX ? threadIdx.x / current_target().wave_size : TeamsAlongY ? threadIdx.y : 0;
  Fragment frag;
  load_matrix_sync(frag, in + team * Fragment::rows * in_ld, in_ld);
  store_matrix_sync(out + team * Fragment::rows * out_ld, frag, out_ld);
}

template <class Schedule>
using shared_a = fragment<matrix_a, 32, 16, 48, float16_t, row_major, Schedule>;

template <unsigned X, unsigned Y>
void check_block() {
  const int along_x = X / support::device_or_skip().wave_size;
  const auto errors = [](copies::kernel<float16_t> kernel, int teams) {
    return copies::errors(kernel, dim3(X, Y), 32 * teams, 48, support::order::row_major, support::order::row_major);
  };
  CAPTURE(X, Y);
  CHECK(errors(copy_by_teams<shared_a<coop_row_major_2d<X, Y>>, false, false>, 1) == "");
  CHECK(errors(copy_by_teams<shared_a<coop_col_major_2d<X, Y>>, false, false>, 1) == "");
  CHECK(errors(copy_by_teams<shared_a<coop_row_slice_2d<X, Y>>, true, false>, along_x) == "");
  CHECK(errors(copy_by_teams<shared_a<coop_col_slice_2d<X, Y>>, false, true>, Y) == "");
}

/// Every wave stores its number, along x first, in its share.
template <class Schedule>
__global__ void store_wave_number(int* out) {
  fragment<accumulator, 64, 16, 16, int, row_major, Schedule> frag;
  fill_fragment(frag, (threadIdx.x + threadIdx.y * blockDim.x) / current_target().wave_size);
  store_matrix_sync(out, frag, 16);
}

/// The waves that wrote each row of a matrix that is tall enough to be shared by rows.
template <class Schedule>
std::vector<int> waves_by_row() {
  const support::device_matrix<int> out(64, 16);
  hipLaunchKernelGGL(store_wave_number<Schedule>, dim3(1), dim3(2 * unit, 2), 0, nullptr, out.data());
  const support::matrix written = out.to_host();
  std::vector<int> waves;
  for (int row = 0; row < written.rows(); ++row) waves.push_back(static_cast<int>(written(row, 0)));
  waves.erase(std::unique(waves.begin(), waves.end()), waves.end());
  return waves;
}

template <class Layout>
struct stored_at_once {
  template <class From>
  static __device__ detail::relabelled<From, Layout> apply(const From& frag) {
    return apply_data_layout<Layout>(frag);
  }
};

template <unsigned Rows, unsigned Cols, class T, class Schedule>
void check_padded(dim3 block) {
  using a = fragment<matrix_a, Rows, 16, Cols, T, col_major, Schedule>;
  using b = fragment<matrix_b, 16, Cols, Rows, T, row_major, Schedule>;
  using sum = fragment<accumulator, Rows, Cols, 16, T, col_major, Schedule>;
  CAPTURE(Rows, Cols);
  CHECK(copies::transform_errors<b, copies::to_fragment<sum>>(block) == "");
  CHECK(copies::transform_errors<a, copies::to_fragment<b>>(block) == "");
  CHECK(copies::transform_errors<sum, copies::to_transpose>(block, true) == "");
  CHECK(copies::transform_errors<b, copies::to_layout<col_major>>(block) == "");
}

}  // namespace

TEST_CASE("every scheduler copies a matrix, with 1 to 16 waves") {
  support::device_or_skip();
  check_block<unit, 1>();
  check_block<unit, 2>();
  check_block<2 * unit, 2>();
  check_block<4 * unit, 2>();
#ifdef ALL_BLOCKS
  check_block<2 * unit, 1>();
  check_block<4 * unit, 1>();
  check_block<unit, 4>();
#endif
  check_block<4 * unit, 4>();
}

TEST_CASE("waves are numbered as each scheduler says") {
  if (support::device_or_skip().wave_size == 64) {
    CHECK(waves_by_row<coop_row_major_2d<2 * unit, 2>>() == std::vector<int>{0, 2, 1, 3});
    CHECK(waves_by_row<coop_col_major_2d<2 * unit, 2>>() == std::vector<int>{0, 1, 2, 3});
  } else {
    CHECK(waves_by_row<coop_row_major_2d<2 * unit, 2>>() == std::vector<int>{0, 4, 1, 5, 2, 6, 3, 7});
    CHECK(waves_by_row<coop_col_major_2d<2 * unit, 2>>() == std::vector<int>{0, 1, 2, 3, 4, 5, 6, 7});
  }
  CHECK(waves_by_row<single<2 * unit, 2>>() == std::vector<int>{0});
  CHECK(waves_by_row<single<2 * unit, 2, 3>>() == std::vector<int>{3});
}

TEST_CASE("a wave holds only its share") {
  STATIC_CHECK(fragment<matrix_a, 128, 128, 32, float16_t, row_major, coop_row_major_2d<128, 2>>::num_elements == 16);
}

TEST_CASE("cooperative fragments transform") {
  support::device_or_skip();
  using together = coop_row_major_2d<2 * unit, 2>;
  using a = fragment<matrix_a, 128, 16, 32, float16_t, col_major, together>;
  using square = fragment<accumulator, 32, 32, 32, float, row_major, together>;
  using ragged = fragment<matrix_b, 16, 7, 21, std::int8_t, row_major, together>;
  const dim3 block(2 * unit, 2);
  using copies::to_fragment;
  using copies::transform_errors;
  CHECK(transform_errors<a, copies::to_layout<row_major>>(block) == "");
  CHECK(transform_errors<a, stored_at_once<row_major>>(block) == "");
  CHECK(transform_errors<a, copies::to_transpose>(block, true) == "");
  CHECK(transform_errors<a, copies::through_register_file>(block) == "");
  CHECK(transform_errors<ragged, copies::to_layout<col_major>>(block) == "");
  CHECK(transform_errors<square, copies::to_transpose>(block, true) == "");
  CHECK(transform_errors<square, to_fragment<fragment<matrix_a, 32, 32, 32, float, col_major, together>>>(block) == "");
  CHECK(transform_errors<square, to_fragment<fragment<matrix_b, 32, 32, 32, float, col_major, together>>>(block) == "");
}

TEST_CASE("cooperative fragments transform where each has padding that the other lacks") {
  support::device_or_skip();
  check_padded<15, 3, double, coop_col_major_2d<unit, 2>>(dim3(unit, 2));
#ifdef ALL_BLOCKS
  check_padded<1, 1, std::int8_t, coop_row_major_2d<2 * unit, 2>>(dim3(2 * unit, 2));
  check_padded<5, 5, float16_t, coop_col_major_2d<unit, 2>>(dim3(unit, 2));
  check_padded<7, 28, float, coop_col_slice_2d<2 * unit, 1>>(dim3(2 * unit, 1));
  check_padded<33, 33, std::int8_t, coop_row_slice_2d<unit, 4>>(dim3(unit, 4));
  check_padded<12, 6, float16_t, single<unit, 2, 1>>(dim3(unit, 2));
#endif
}
