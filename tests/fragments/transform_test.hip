// Transforms keep the matrix.
#include "copies.hpp"

namespace {

using namespace mfmafrag;
using copies::to_fragment;

template <class From, class Transform>
std::string errors(bool transposes = false) {
  return copies::transform_errors<From, Transform>(dim3(support::current_device().wave_size), transposes);
}

/// The three uses of one matrix.
template <unsigned Rows, unsigned Cols, class T, class Schedule = fragment_scheduler::default_schedule>
struct uses {
  using a = fragment<matrix_a, Rows, 16, Cols, T, row_major, Schedule>;
  using b = fragment<matrix_b, 16, Cols, Rows, T, col_major, Schedule>;
  using sum = fragment<accumulator, Rows, Cols, 16, T, row_major, Schedule>;
};

template <unsigned Rows, unsigned Cols, class T>
void check_all_pairs() {
  using as = uses<Rows, Cols, T>;
  CAPTURE(Rows, Cols, sizeof(T));
  CHECK(errors<typename as::sum, to_fragment<typename as::a>>() == "");
  CHECK(errors<typename as::sum, to_fragment<typename as::b>>() == "");
  CHECK(errors<typename as::a, to_fragment<typename as::sum>>() == "");
  CHECK(errors<typename as::b, to_fragment<typename as::a>>() == "");
}

struct stored_as_columns {
  template <class From>
  static __device__ apply_data_layout_t<From, col_major> apply(const From& frag) {
    apply_data_layout_t<From, col_major> copy;
    for (int i = 0; i < From::num_elements; ++i) copy[i] = frag[i];
    return copy;
  }
};

/// Copies slot by slot from an accumulator of another type, layout and K.
template <class T>
struct via_slots_of {
  template <class From>
  static __device__ fragment<accumulator, From::m, From::n, 4, T, col_major> apply(const From& frag) {
    fragment<accumulator, From::m, From::n, 4, T, col_major> copy;
    for (int i = 0; i < From::num_elements; ++i) copy.x[i] = convert_value<T>(frag.x[i]);
    return copy;
  }
};

struct through_aligned_lds {
  template <class From>
  static __device__ From apply(const From& frag) {
    constexpr unsigned ld = 48;
    __shared__ __attribute__((aligned(16))) typename From::element_type lds[ld * ld];
    store_matrix_sync(aligned_to<16>(lds), frag, ld);
    From loaded;
    load_matrix_sync(loaded, aligned_to<16>(lds), ld);
    return loaded;
  }
};

__global__ void show_register_file(float* out) {
  fragment<accumulator, 16, 16, 16, float, row_major> frag;
  for (int i = 0; i < frag.num_elements; ++i) frag.x[i] = static_cast<float>(100 * i + threadIdx.x);
  store_matrix_sync(out, to_register_file(frag), current_target().wave_size);
}

}  // namespace

TEST_CASE("apply_fragment keeps the matrix between any two uses") {
  support::device_or_skip();
  check_all_pairs<32, 64, float16_t>();
  check_all_pairs<48, 16, std::int8_t>();
  check_all_pairs<5, 7, float>();
  check_all_pairs<16, 16, double>();
}

TEST_CASE("apply_fragment changes the tiling") {
  support::device_or_skip();
  using usual = uses<32, 32, float16_t>;
  CHECK(errors<usual::sum, to_fragment<uses<32, 32, float16_t, fragment_scheduler::block_32x32>::b>>() == "");
  CHECK(errors<usual::a, to_fragment<uses<32, 32, float16_t, fragment_scheduler::plain_tiles>::a>>() == "");
}

TEST_CASE("apply_transpose gives the transpose, as the type that rocWMMA names") {
  support::device_or_skip();
  using a = fragment<matrix_a, 32, 16, 48, float16_t, row_major>;
  STATIC_CHECK(std::is_same_v<apply_transpose_t<a>, fragment<matrix_b, 16, 32, 48, float16_t, col_major>>);
  CHECK(errors<a, copies::to_transpose>(true) == "");
  CHECK(errors<uses<9, 8, std::int8_t>::b, copies::to_transpose>(true) == "");
  CHECK(errors<uses<32, 4, double>::a, copies::to_transpose>(true) == "");
  CHECK(errors<uses<32, 16, float>::sum, copies::to_transpose>(true) == "");
}

TEST_CASE("apply_data_layout changes only the memory layout") {
  support::device_or_skip();
  using a = uses<32, 64, float16_t>::a;
  CHECK(errors<a, copies::to_layout<col_major>>() == "");
  CHECK(errors<a, stored_as_columns>() == "");
}

TEST_CASE("loads that cross lanes deliver three tiles a side") {
  support::device_or_skip();
  using as = uses<48, 48, float16_t, fragment_scheduler::plain_tiles>;
  CHECK(errors<as::b, through_aligned_lds>() == "");
  CHECK(errors<apply_data_layout_t<as::b, row_major>, through_aligned_lds>() == "");
}

TEST_CASE("x[i] is the same element in all accumulators") {
  support::device_or_skip();
  using sum = uses<32, 48, float>::sum;
  CHECK(errors<sum, via_slots_of<double>>() == "");
  CHECK(errors<sum, via_slots_of<float16_t>>() == "");
}

TEST_CASE("a register file has x[i] of lane l at row i and column l") {
  const int lanes = support::device_or_skip().wave_size, slots = 256 / lanes;
  support::matrix expected(slots, lanes);
  for (int i = 0; i < slots; ++i) {
    for (int lane = 0; lane < lanes; ++lane) expected(i, lane) = 100 * i + lane;
  }
  const support::device_matrix<float> out(slots, lanes, support::fenced(support::order::row_major));
  hipLaunchKernelGGL(show_register_file, dim3(1), dim3(lanes), 0, nullptr, out.data());
  CHECK(support::mismatches(out.to_host(), expected) == "");
  CHECK(errors<uses<32, 64, float16_t>::b, copies::through_register_file>() == "");
}
