// workgroup_product with the largest tiles, in each layout. On gfx942 it has few registers to spare.
#include <mfmafrag/workgroup.hpp>

using namespace mfmafrag;

template <class Layout>
using view = matrix_view<const float16_t, Layout>;

template <class A, class B>
__global__ void __launch_bounds__((workgroup_product<view<A>, view<B>>::threads))
    tiles_of_d(int m, int n, int k, view<A> a, view<B> b, matrix_view<float, row_major> d) {
  using product_type = workgroup_product<view<A>, view<B>>;
  __shared__ typename product_type::storage shared;
  const int top = static_cast<int>(blockIdx.y) * product_type::sizes.m;
  const int left = static_cast<int>(blockIdx.x) * product_type::sizes.n;
  product_type product;
  product.multiply(shared, a.from(top, 0), b.from(0, left), bounds(m - top, n - left), k);
  product.for_each_fragment([&](auto& sums, int row, int col) {
    store_matrix_sync(d.from(top + row, left + col), sums, bounds(m - top - row, n - left - col));
  });
}

template <auto... Kernels>
const void* const instances[] = {reinterpret_cast<const void*>(Kernels)...};

const void* const* kernels() {
  return instances<tiles_of_d<row_major, col_major>, tiles_of_d<row_major, row_major>, tiles_of_d<col_major, row_major>,
                   tiles_of_d<col_major, col_major>>;
}
