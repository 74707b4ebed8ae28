// Every kind of operand gives the same product by every route into a fragment: a view, a gather, and a shared tile
// that was filled by a plain or a gathered copy.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/sparse.hpp>

#include "product.hpp"

namespace {

using namespace narrow;
using support::matrix;
using bytes = support::device_buffer<unsigned char>;

enum class route { view, gather, tile, gathered_tile, view_by_rows, tile_by_rows };

constexpr int threads = 128, tile_rows = 32, depth = 128, tile_depth = 2 * depth, ld = tile_depth + 128;

/// Each wave computes 16 rows of A B, where A is `part` of a `tile_rows` x `tile_depth` matrix of `Stored`.
template <class Tiles, class Stored, class A, class B>
__global__ void __launch_bounds__(threads)
    multiply_by(route taken, A a, B b, typename Tiles::sum::element_type* d, bounds part) {
  using reader = fragment<matrix_a, 16, 16, depth, Stored, row_major>;
  __shared__ shared_tile<reader, tile_rows, tile_depth> tile;
  const auto aligned = aligned_to<16>(a);
  const matrix_view<std::remove_const_t<decltype(aligned)>, row_major> view(aligned, ld);
  const auto row = [&](int i) { return view.from(i, 0).data; };
  if (taken == route::tile) finish_copies(start_copy<threads>(tile, view, part));
  if (taken == route::gathered_tile) finish_copies(start_copy<threads>(tile, row, part));
  if (taken == route::tile_by_rows) finish_copies(start_copy<threads>(tile, view, row_bounds(part.rows)));
  wait_for_copies();

  const int down = this_wave::index(), top = 16 * down;
  if (top >= tile_rows) return;
  typename Tiles::a a_tile;
  typename Tiles::b b_tile;
  typename Tiles::sum sum = {};
  MFMAFRAG_NO_UNROLL
  for (int k = 0; k < tile_depth; k += depth) {
    const bounds rest(part.rows - top, part.cols - k);
    if (taken == route::view) {
      load_matrix_sync(a_tile, view.from(top, k), rest);
    } else if (taken == route::view_by_rows) {
      load_matrix_sync(a_tile, view.from(top, k), row_bounds(rest.rows));
    } else if (taken == route::gather) {
      gather_rows(a_tile, [&](int i) { return row(top + i) + k; }, rest);
    } else {
      load_matrix_sync(a_tile, tile, down, k / depth);
    }
    load_matrix_sync(b_tile, b + k, ld);
    mma_sync(sum, a_tile, b_tile, sum);
  }
  store_matrix_sync(matrix_view<typename Tiles::sum::element_type, row_major>(d, 16).from(top, 0), sum);
}

/// `values` are those of `a`, and `b_values` those of `b`. Fragments of `Held` load the matrix of `Stored`.
template <class Stored, class Held, class ElementB, class Sum, class A, class B>
void check_routes(A a, const matrix& values, B b, const matrix& b_values) {
  for (const route taken :
       {route::view, route::gather, route::tile, route::gathered_tile, route::view_by_rows, route::tile_by_rows}) {
    for (const bounds part : {bounds(tile_rows, tile_depth), bounds(19, tile_depth), bounds(30, depth + 32)}) {
      if ((taken == route::view_by_rows || taken == route::tile_by_rows) && part.cols < tile_depth) continue;
      CAPTURE(taken, part.rows, part.cols);
      const support::device_matrix<Sum> d(tile_rows, 16);
      hipLaunchKernelGGL((multiply_by<tiles<Held, ElementB, Sum, 16, 16, depth>, Stored, A, B>), dim3(1), dim3(threads),
                         0, nullptr, taken, a, b, d.data(), part);
      matrix wanted = expected(values, b_values, matrix(tile_rows, 16), part.cols);
      std::fill(wanted.begin() + 16 * part.rows, wanted.end(), 0);
      CHECK(support::mismatches(d.to_host(), wanted, support::exact_sum_tolerance(16, tile_depth, 1 << 13)) == "");
    }
  }
}

matrix integers(int lines, int lowest, int highest) {
  return support::random_matrix<int>(lines, ld, lines + highest, lowest, highest);
}

/// Values that every scaled format holds exactly, with a scale that differs from block to block.
matrix scalable(int lines) {
  matrix values = integers(lines, -4, 4);
  for (int i = 0; i < lines; ++i) {
    for (int j = 0; j < ld; ++j) values(i, j) *= 1 << (i + j / 32) % 3;
  }
  return values;
}

template <class T>
struct device_blocks {
  explicit device_blocks(const matrix& values) : device_blocks(quantize<T>(elements(values))) {}
  explicit device_blocks(const scaled_array<T>& array) : codes(array.codes), scales(array.scales) {}
  scaled_pointer<T> data() const { return {codes.data(), scales.data()}; }

  bytes codes, scales;
};

template <class T>
void check_scaled() {
  INFO(name_of(format_of<T>));
  const matrix a = scalable(tile_rows), b = scalable(16);
  const device_blocks<T> device_a(a), device_b(b);
  check_routes<scaled<T>, scaled<T>, scaled<T>, float>(device_a.data(), a, device_b.data(), b);
}

template <class Stored, class A>
void check_widened(A a, const matrix& values) {
  const matrix b = integers(16, -2, 2);
  const support::device_buffer<float16_t> device_b(elements<float16_t>(b));
  check_routes<Stored, float16_t, float16_t, float>(a, values, device_b.data(), b);
}

}  // namespace

TEST_CASE("4-bit integers") {
  support::device_or_skip();
  const matrix a = integers(tile_rows, -8, 7), b = integers(16, -8, 7);
  const bytes device_a(pack<int4_t>(elements(a))), device_b(pack<int4_t>(elements(b)));
  using pointer = packed_pointer<int4_t>;
  check_routes<int4_t, int4_t, int4_t, int>(pointer{device_a.data()}, a, pointer{device_b.data()}, b);
  check_widened<int4_t>(pointer{device_a.data()}, a);
}

TEST_CASE("scaled values") {
  support::device_or_skip();
  check_scaled<float4_e2m1_t>();
#ifdef SWEEP
  check_scaled<float6_e2m3_t>();
  check_scaled<float8_t>();
#endif
  const matrix a = scalable(tile_rows);
  check_widened<scaled<float4_e2m1_t>>(device_blocks<float4_e2m1_t>(a).data(), a);
#ifdef SWEEP
  check_widened<scaled<float6_e2m3_t>>(device_blocks<float6_e2m3_t>(a).data(), a);
#endif
}

TEST_CASE("a sparse matrix") {
  support::device_or_skip();
  matrix a = integers(tile_rows, -4, 4);
  for (int i = 0; i < tile_rows; ++i) {
    for (int group = 0; group < ld / 4; ++group) {
      a(i, 4 * group + (i + group) % 4) = a(i, 4 * group + (i + group + 1 + group % 3) % 4) = 0;
    }
  }
  const matrix b = integers(16, -4, 4);
  const sparse_array<float16_t> compressed = compress(elements<float16_t>(a), ld);
  const support::device_buffer<float16_t> values(compressed.values), device_b(elements<float16_t>(b));
  const bytes indices(compressed.indices);
  check_routes<sparse<float16_t>, sparse<float16_t>, float16_t, float>(
      sparse_pointer<float16_t>{values.data(), indices.data()}, a, device_b.data(), b);
}

TEST_CASE("dense bytes, converted as they are loaded") {
  support::device_or_skip();
  const matrix a = integers(tile_rows, -8, 8);
  const support::device_buffer<float8_t> device_a(elements<float8_t>(a));
  check_widened<float8_t>(device_a.data(), a);
}
