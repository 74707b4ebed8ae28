// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// All that <mfmafrag/mfmafrag.hpp> gives, in each overload.
#include <mfmafrag/mfmafrag.hpp>

#include <type_traits>

namespace fragments {
using namespace mfmafrag;
using std::is_same_v;

using a_type = fragment<matrix_a, 16, 16, 32, float16_t, row_major>;
using b_type = fragment<matrix_b, 16, 16, 32, float16_t, col_major>;
using sum_type = fragment<accumulator, 16, 16, 32, float, row_major>;

static_assert(mem_row_major == 0 && mem_col_major == 1 && is_same_v<std::underlying_type_t<layout_t>, unsigned>);
static_assert(is_same_v<a_type::use_type, matrix_a> && is_same_v<a_type::element_type, float16_t>);
static_assert(is_same_v<a_type::layout_type, row_major> &&
              is_same_v<fragment<accumulator, 1, 1, 1, int>::layout_type, void>);
static_assert(is_same_v<a_type::schedule_type, fragment_scheduler::default_schedule>);
static_assert(a_type::m == 16 && a_type::n == 16 && a_type::k == 32 && b_type::rows == 32 && b_type::cols == 16);
static_assert(is_same_v<decltype(sum_type::rows), const unsigned> &&
              is_same_v<decltype(sum_type::num_elements), const int>);
static_assert(is_same_v<decltype(sum_type::x), float[sum_type::num_elements]>);
static_assert(std::is_aggregate_v<sum_type> && std::is_trivially_copyable_v<sum_type>);
static_assert(is_native<double, double, double>(find_target("gfx90a")) &&
              !is_native<float, float, float>(find_target("gfx1100")));
static_assert(bounds(3, 4U).rows == 3 && bounds{3L, 4}.cols == 4);

constexpr element_position place = {1, 2, true, false};
static_assert(place.row == 1 && place.col == 2 && place.is_padding && !place.is_duplicate);

template <class Pointer>
__device__ void move(Pointer data, layout_t layout, bounds part) {
  sum_type sum;
  load_matrix_sync(sum, data, 16);
  load_matrix_sync(sum, data, 16, layout);
  load_matrix_sync(sum, data, 16, part);
  load_matrix_sync(sum, data, 16, {4, 4}, -1.0F);
  load_matrix_sync(sum, data, 16, layout, part);
  load_matrix_sync(sum, data, 16, layout, part, 1);
  store_matrix_sync(data, sum, 16);
  store_matrix_sync(data, sum, 16, layout);
  store_matrix_sync(data, sum, 16, {4, 4});
  store_matrix_sync(data, sum, 16, layout, part);
}

__global__ void memory(float* data, float16_t* halves, float** lines) {
  const aligned_pointer<float, 16> aligned = aligned_to<16>(data);
  move(aligned, mem_row_major, bounds(3, 5));
  move(halves, mem_col_major, bounds(3, 5));

  sum_type sum = {};
  const auto line = [=](int i) { return lines[i]; };
  gather_rows(sum, line);
  gather_rows(sum, line, bounds(3, 5));
  gather_rows(sum, line, bounds(3, 5), 1.0F);
  gather_cols(sum, line);
  gather_cols(sum, line, bounds(3, 5), 1.0F);
  scatter_rows(line, sum);
  scatter_rows(line, sum, bounds(3, 5));
  scatter_cols(line, sum);
  scatter_cols(line, sum, bounds(3, 5));

  per_row<sum_type> by_row;
  per_col<sum_type, float16_t> by_col;
  load_vector(by_row, aligned.address);
  load_vector(by_col, halves, 3);
  load_vector(by_col, halves, 3, 1.0F);
  by_row[0] = by_row.x[0];
  store_vector(data, by_row);
  store_vector(data, by_col, 3);
}

template <class Use, unsigned Length, class T, class Schedule>
constexpr unsigned length_of(const fragment_vector<Use, Length, T, Schedule>* /*vector*/) {
  return Length;
}
using row_values = per_row<sum_type>;
static_assert(length_of(static_cast<row_values*>(nullptr)) == 16 && row_values::rows == 16 && row_values::cols == 1);
static_assert(is_same_v<row_values::element_type, float> && is_same_v<row_values::layout_type, col_major>);
static_assert(is_same_v<row_values::schedule_type, sum_type::schedule_type> && row_values::num_elements > 0);
static_assert(!is_same_v<row_values::use_type, accumulator>);

template <class Input, class Sum, class Schedule, unsigned Side = 16, class... Mode>
__device__ void multiply(Sum* result, Mode... mode) {
  fragment<matrix_a, Side, Side, 32, Input, void, Schedule> a;
  fragment<matrix_b, Side, Side, 32, Input, void, Schedule> b;
  fragment<accumulator, Side, Side, 32, Sum, void, Schedule> sum = {};
  fill_fragment(a, 1);
  fill_fragment(b, 2.0F);
  if constexpr (is_native<Input, Input, Sum>()) mma_sync(sum, a, b, sum, mode...);
  *result = sum[0];
}

__global__ void products(float* reals, float16_t* halves, bfloat16_t* brains, int* integers) {
  multiply<float16_t, float16_t, fragment_scheduler::default_schedule>(halves);
  multiply<bfloat16_t, bfloat16_t, fragment_scheduler::default_schedule>(brains);
  multiply<float16_t, float, fragment_scheduler::block_32x32, 32>(reals);
  multiply<float16_t, float, fragment_scheduler::plain_tiles>(reals);
  multiply<float16_t, float, fragment_scheduler::chained_as_a>(reals);
  multiply<float16_t, float, fragment_scheduler::chained_as_b>(reals);
  multiply<signed char, int, fragment_scheduler::default_schedule>(integers, saturating());
}

template <class Schedule>
__device__ void cooperate(float* data) {
  using shared = fragment<matrix_a, 32, 32, 32, float, row_major, Schedule>;
  shared part;
  load_matrix_sync(part, data, 32);
  const apply_data_layout_t<shared, col_major> turned = apply_data_layout<col_major>(part);
  synchronize_workgroup();
  store_matrix_sync(data, turned, 32);
}

__global__ void cooperation(float* data) {
  cooperate<fragment_scheduler::coop_row_major_2d<64, 2>>(data);
  cooperate<fragment_scheduler::coop_col_major_2d<64, 2>>(data);
  cooperate<fragment_scheduler::coop_row_slice_2d<64, 2>>(data);
  cooperate<fragment_scheduler::coop_col_slice_2d<64, 2>>(data);
  cooperate<fragment_scheduler::single<64, 2>>(data);
  cooperate<fragment_scheduler::single<64, 2, 1>>(data);
}

__global__ void elements(float* data) {
  sum_type sum = {};
  const element_position at = position_of(sum, 0);
  sum.x[0] = static_cast<float>(at.row);
  sum = map_elements([](float x, float y) { return fast_exp2(x) + y; }, sum, 1.0F);
  sum = map_with_coordinates([](float x, int row, int col) { return row < col ? x : 0.0F; }, sum);
  for_each_element([=](float x, int row, int col) { data[16 * row + col] = x; }, sum);
  sum = -(sum + sum) * 2 - 1.0F / sum;
  sum += row_sum(sum) + row_max(sum) + row_min(sum);
  sum -= col_sum(sum) + col_max(sum) + col_min(sum);
  const auto times = [](float x, float y) { return x * y; };
  sum *= reduce_rows(sum, 1.0F, times);
  sum /= reduce_cols(sum, 1.0F, times);
  const partial_per_row<sum_type> along_rows = partial_reduce_rows(sum, 1.0F, times);
  const partial_per_col<sum_type, float> along_cols = partial_reduce_cols(sum, 1.0F, times);
  if (any_element([](float x) { return x < 0; }, sum)) print_fragment(row_sum(along_rows));
  print_fragment(col_sum(along_cols), "sums");
}

__global__ void transforms(float16_t* data) {
  a_type a = {};
  const apply_transpose_t<a_type> b = apply_transpose(a);
  static_assert(is_same_v<decltype(b), const b_type>);
  const apply_register_file_t<a_type> file = to_register_file(a);
  a = from_register_file<a_type>(file);
  const slice_t<a_type, 16, 16> half = get_slice<16, 16>(a, 0, 1);
  set_slice(a, 0, 0, half);
  store_matrix_sync(data, apply_fragment<sum_type>(half), 16);
}

using tile_type = shared_tile<a_type, 64, 64>;
static_assert(is_same_v<tile_type::fragment_type, a_type> && is_same_v<tile_type::element_type, float16_t>);
static_assert(is_same_v<tile_type::layout_type, row_major> && tile_type::rows == 64 && tile_type::cols == 64);
static_assert(sizeof(tile_type) == 8192 && sizeof(tile_type::storage) == 8192 && alignof(tile_type) % 16 == 0);

__global__ void copies(const float16_t* data) {
  __shared__ tile_type tiles[2];
  finish_copies(start_copy<128>(tiles[0], aligned_to<16>(data), 64), start_copy<128>(tiles[1], data, 64, bounds(3, 5)));
  finish_copies();
  wait_for_copies<1>();
  wait_for_copies();

  pipeline<2> stages;
  stages.submit(start_copy<128>(tiles[stages.next()], [=](int row) { return data + 64 * row; }, bounds(3, 5)));
  const int ready = stages.wait();
  stages.submit();
  a_type a;
  load_matrix_sync(a, tiles[ready], 1, 0);
  store_matrix_sync(tiles[ready], a, 0, 1);
}

}  // namespace fragments
