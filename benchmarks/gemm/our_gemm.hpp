// mfmafrag::gemm as a contender. Each case takes a while to compile, so CMakeLists.txt gives each a source of its own.
#pragma once

#include <mfmafrag/gemm.hpp>

#include "report.hpp"

namespace benchmark {

using namespace mfmafrag;

struct bias_and_gelu {
  const float* bias;

  template <typename Fragment>
  __device__ void operator()(Fragment& sums, int /*row*/, int col, bounds part) const {
    per_col<Fragment> offsets;
    load_vector(offsets, bias + col, part.cols);
    sums = map_elements([](float sum, float offset) { return gelu(sum + offset); }, sums, offsets);
  }
};

template <typename T, typename A, typename B, typename Tiles = default_tiles, typename Epilogue = no_epilogue>
contender our_gemm(const workload& work, const char* name = "mfmafrag::gemm", Epilogue epilogue = {});

#ifdef BENCHMARK_DEFINES_A_CASE
template <typename T, typename A, typename B, typename Tiles, typename Epilogue>
contender our_gemm(const workload& work, const char* name, Epilogue epilogue) {
  const problem& shape = work.shape;
  const matrix_view<const T, A> a = {work.a<T>(), static_cast<unsigned>(shape.lda())};
  const matrix_view<const T, B> b = {work.b<T>(), static_cast<unsigned>(shape.ldb())};
  const matrix_view<T, row_major> d = {work.d<T>(), static_cast<unsigned>(shape.ldd())};
  return {name, [=] { support::check(gemm<Tiles>(shape.m, shape.n, shape.k, a, b, d, epilogue).error); }};
}
#endif

}  // namespace benchmark
