// Stores to packed and scaled data give the bytes that encode.hpp gives, and touch no others.
#include <mfmafrag/encode.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>

#include <cmath>
#include <random>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

using bytes = std::vector<unsigned char>;

constexpr int blocks = 6, ld = 256;
constexpr unsigned char untouched = 0xa5;

template <class Stored>
struct data_of {
  using value = Stored;
  static constexpr int granule = 2;
  static __device__ auto at(unsigned char* codes, unsigned char* /*scales*/) {
    return writable_packed_pointer<Stored>{codes};
  }
  static std::pair<bytes, bytes> encoded(const std::vector<double>& values) { return {pack<Stored>(values), {}}; }
};
template <class T>
struct data_of<scaled<T>> {
  using value = T;
  static constexpr int granule = scale_block;
  static __device__ auto at(unsigned char* codes, unsigned char* scales) {
    return writable_scaled_pointer<T>{codes, scales};
  }
  static std::pair<bytes, bytes> encoded(const std::vector<double>& values) {
    const scaled_array<T> array = quantize<T>(values);
    return {array.codes, array.scales};
  }
};

template <class F>
constexpr bool by_rows = std::is_same_v<typename F::layout_type, row_major>;
template <class F>
constexpr int lines_of = by_rows<F> ? F::rows : F::cols;
template <class F>
constexpr int length_of = by_rows<F> ? F::cols : F::rows;

enum class route { direct, unaligned, through_tile, through_fragment };

/// Stores the first `length` values of the first `lines` lines of each block's matrix.
template <class Stored, class F, route Route>
__global__ void __launch_bounds__(64)
    store(const typename F::element_type* in, unsigned char* codes, unsigned char* scales, int lines, int length) {
  const int first = static_cast<int>(blockIdx.x) * lines_of<F> * ld;
  const auto out = data_of<Stored>::at(codes, scales) + first;
  const bounds part = by_rows<F> ? bounds(lines, length) : bounds(length, lines);
  using encoded = fragment<std::conditional_t<by_rows<F>, matrix_a, matrix_b>, lines_of<F>, lines_of<F>, length_of<F>,
                           Stored, typename F::layout_type>;
  F frag;
  load_matrix_sync(frag, in + first, ld);
  if constexpr (Route == route::direct) {
    store_matrix_sync(aligned_to<16>(out), frag, ld, by_rows<F> ? mem_row_major : mem_col_major, part);
  } else if constexpr (Route == route::unaligned) {
    store_matrix_sync(matrix_view<std::remove_const_t<decltype(out)>, typename F::layout_type>(out, ld), frag, part);
  } else if constexpr (Route == route::through_tile) {
    __shared__ shared_tile<encoded, F::rows, F::cols> tile;
    store_matrix_sync(tile, frag, 0, 0);
    encoded copy;
    load_matrix_sync(copy, tile, 0, 0);
    store_matrix_sync(aligned_to<16>(out), copy, ld, part);
  } else {
    __shared__ unsigned char spare[2][lines_of<F> * ld];
    const auto between = data_of<Stored>::at(spare[0], spare[1]);
    scatter_rows([&](int row) { return between + row * ld; }, frag);
    encoded copy;
    load_matrix_sync(copy, between, ld);
    store_matrix_sync(out, copy, ld, part);
  }
}

/// Few bits of mantissa make ties, and the bit below them near-ties. The first matrix is of ordinary size; the others
/// reach both ends of a float's range, and the last two hold zeros, infinities and NaN.
template <class T>
std::vector<T> awkward_values(int lines, bool has_scales) {
  std::mt19937 random(lines);
  std::vector<T> values(std::size_t{blocks} * lines * ld);
  const double specials[] = {0.0, -0.0, HUGE_VAL, -HUGE_VAL, NAN, -NAN, 0x1.fffffep127, 0x1p-149};
  int centre = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto block = static_cast<int>(i / ld / lines);
    const int centres[blocks] = {3, 30, -120, 127, -140, 0};
    if (i % scale_block == 0) centre = (has_scales ? centres[block] : 4) - static_cast<int>(random() % 4);
    const double mantissa =
        1 + static_cast<double>(random() % 32) / 32 + (static_cast<int>(random() % 3) - 1) * 0x1p-23;
    const unsigned spread = i / scale_block % 2 == 0 ? 6 : 36;
    double value = std::ldexp(random() % 2 == 0 ? mantissa : -mantissa, centre - static_cast<int>(random() % spread));
    if (block >= 4 && random() % 40 == 0) value = specials[random() % 8];
    values[i] = convert_value<T>(block == 5 && i / scale_block % 7 == 0 ? 0 : value);
  }
  return values;
}

/// `all`, with what lies beyond the bounds as it was before the store.
bytes within(bytes all, int lines_in_all, int lines, int length) {
  const std::size_t pitch = all.size() / blocks / lines_in_all;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (static_cast<int>(i / pitch % lines_in_all) >= lines || i % pitch >= length * pitch / ld) all[i] = untouched;
  }
  return all;
}

int differences(const bytes& found, const bytes& wanted) {
  int count = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) count += found[i] == wanted[i] ? 0 : 1;
  return count;
}

template <class Stored, class F, route Route = route::direct>
void check_store() {
  using T = typename F::element_type;
  using data = data_of<Stored>;
  const int wave_size = support::device_or_skip().wave_size;
  constexpr int lines = lines_of<F>, length = length_of<F>;
  const std::vector<T> values = awkward_values<T>(lines, data::granule == scale_block);
  std::vector<double> exact;
  for (const T value : values) exact.push_back(convert_value<double>(value));
  const auto encoded = data::encoded(exact);
  const support::device_buffer<T> in(values);

  for (const auto& part : {std::pair(lines, length), std::pair(lines - 3, length - data::granule)}) {
    const support::device_buffer<unsigned char> codes(bytes(encoded.first.size(), untouched));
    const support::device_buffer<unsigned char> scales(bytes(values.size() / scale_block, untouched));
    hipLaunchKernelGGL((store<Stored, F, Route>), dim3(blocks), dim3(wave_size), 0, nullptr, in.data(), codes.data(),
                       scales.data(), part.first, part.second);
    CAPTURE(name_of(format_of<typename data::value>), name_of(format_of<T>), data::granule, lines, length, part.first);
    CHECK(differences(codes.to_host(), within(encoded.first, lines, part.first, part.second)) == 0);
    CHECK(differences(scales.to_host(), within(encoded.second, lines, part.first, part.second)) == 0);
  }
}

template <unsigned Rows, unsigned Cols, class Layout = row_major, class T = float,
          class Schedule = fragment_scheduler::default_schedule>
using sums = fragment<accumulator, Rows, Cols, 16, T, Layout, Schedule>;

template <class Stored>
void check_layouts() {
  check_store<Stored, sums<16, 64>>();
#ifdef SWEEP
  check_store<Stored, sums<64, 20, col_major>>();
  check_store<Stored, sums<5, 96, row_major, float, fragment_scheduler::plain_tiles>, route::unaligned>();
  check_store<Stored, sums<32, 32, row_major, float, fragment_scheduler::block_32x32>>();
  check_store<Stored, sums<16, 128, row_major, int, fragment_scheduler::chained_as_a>>();
  check_store<Stored, fragment<matrix_a, 16, 16, 64, bfloat16_t, row_major>>();
#endif
}

}  // namespace

TEST_CASE("4-bit stores give what pack gives") {
  check_layouts<float4_e2m1_t>();
  check_layouts<int4_t>();
  check_store<uint4_t, sums<22, 7, col_major, int>, route::unaligned>();
  check_store<float4_e2m1_t, sums<5, 6, row_major, double>>();
}

TEST_CASE("scaled stores give what quantize gives") {
  check_layouts<scaled<float4_e2m1_t>>();
  check_layouts<scaled<float6_e2m3_t>>();
  check_layouts<scaled<float8_t>>();
  check_store<scaled<float6_e3m2_t>, sums<64, 20, col_major, int>, route::unaligned>();
  check_store<scaled<bfloat8_t>, sums<5, 96, row_major, float16_t, fragment_scheduler::plain_tiles>>();
}

TEST_CASE("4-bit and scaled fragments are stored as they were loaded, from tiles and scattered rows too") {
  check_store<scaled<float6_e2m3_t>, sums<16, 128>, route::through_tile>();
  check_store<scaled<float4_e2m1_t>, sums<16, 64>, route::through_fragment>();
  check_store<int4_t, sums<64, 16, col_major>, route::through_tile>();
}
