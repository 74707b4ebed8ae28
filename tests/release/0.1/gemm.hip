// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// The workgroup's product and gemm.
#include <mfmafrag/gemm.hpp>

#include <type_traits>

namespace whole_products {
using namespace mfmafrag;
using std::is_same_v;

using a_view = matrix_view<const float16_t, row_major>;
using b_view = matrix_view<const float16_t, col_major>;
using d_view = matrix_view<float, row_major>;
static_assert(is_same_v<a_view::element_type, float16_t> && is_same_v<a_view::layout_type, row_major>);
static_assert(b_view::layout == mem_col_major && a_view(nullptr, 8).ld == 8 && a_view{nullptr, 8}.data == nullptr);

constexpr tile_sizes mine = {128, 96, 16, 64, 32, 3};
static_assert(mine.m == 128 && mine.n == 96 && mine.k == 16 && mine.wave_m == 64 && mine.wave_n == 32);
static_assert(mine.stages == 3 && mine.waves() == 6);
constexpr tile_sizes fixed = fixed_tiles<128, 96, 16, 64, 32, 3>::sizes(current_target(), number_format::f16);
static_assert(fixed.m == 128 && fixed.n == 96 && fixed.k == 16 && fixed.wave_m == 64 && fixed.stages == 3);
static_assert(wave_level_tiles::sizes(find_target("gfx942"), number_format::f16).waves() > 0);
static_assert(default_tiles::sizes(find_target("sm_90"), number_format::i8).waves() > 0);

struct own_tiles {
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target /*gpu*/, number_format /*format*/) {
    return {32, 32, 32, 32, 32, 2};
  }
};

using product_type = workgroup_product<a_view, b_view, fixed_tiles<32, 32, 32, 32, 32>>;
static_assert(is_same_v<product_type::sum_type, float> && product_type::sizes.stages == 2);
static_assert(is_same_v<workgroup_product<a_view, b_view>, workgroup_product<a_view, b_view, default_tiles>>);
static_assert(sizeof(product_type::storage::a) == 4096 && sizeof(product_type::storage::b) == 4096);

__global__ void __launch_bounds__(product_type::threads) kernel(a_view a, b_view b, d_view d, int k) {
  __shared__ product_type::storage shared;
  product_type product;
  if (a.is_aligned_to(16)) product.multiply(shared, a, b, bounds(32, 32), k);
  product.for_each_fragment([&](product_type::sum_fragment& sums, int row, int col) {
    store_matrix_sync(d.from(row, col).data, sums, d.ld, d_view::layout);
  });
}

struct changes_sums {
  template <class Fragment>
  __device__ void operator()(Fragment& sums, int row, int col, bounds part) const {
    no_epilogue()(sums, row, col, part);
    sums.x[0] = 0;
  }
};
struct returns_sums {
  template <class Fragment>
  __device__ Fragment operator()(const Fragment& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return sums;
  }
};

static_assert(static_cast<int>(gemm_path::none) == 0 && static_cast<int>(gemm_path::wave_level) == 1 &&
              static_cast<int>(gemm_path::hopper) == 2);

#ifdef MFMAFRAG_NVIDIA
using error_type = cudaError_t;
using stream_type = cudaStream_t;
#else
using error_type = hipError_t;
using stream_type = hipStream_t;
#endif

error_type launch(a_view a, b_view b, d_view d, stream_type stream) {
  const auto [error, path] = gemm<own_tiles>(1, 2, 3, a, b, d, changes_sums());
  gemm_status status = {error, path};
  if (status.path == gemm_path::none) status = gemm<own_tiles>(1, 2, 3, a, b, d, returns_sums(), stream);
  if (status.path == gemm_path::none) status = gemm<own_tiles>(1, 2, 3, a, b, d, {}, nullptr);
  static_assert(is_same_v<decltype(gemm(1, 2, 3, a, b, d)), gemm_status>);
  static_assert(
      is_same_v<decltype(gemm<wave_level_tiles, a_view, b_view, d_view, no_epilogue>(1, 2, 3, a, b, d)), gemm_status>);
  return status.error;
}

}  // namespace whole_products
