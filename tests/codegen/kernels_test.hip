// The kernels whose instructions are counted also compute the right product.
#include <support/test.hpp>

#include "../../tools/codegen/kernels.hip"

namespace {

template <class In, class Sum>
using kernel = void (*)(const In*, const In*, Sum*, uint32_t, uint32_t);

/// `kernels` are NN, NT, TN and TT. They take one leading dimension for all three matrices.
template <class In, class Sum>
void check_kernels(std::initializer_list<kernel<In, Sum>> kernels, int tile, dim3 block) {
  constexpr int size = 128, padding = 3;
  const double range = std::is_integral_v<In> ? 127 : 1;
  const support::matrix a = support::random_matrix<In>(size, size, 1, -range, range);
  const support::matrix b = support::random_matrix<In>(size, size, 2, -range, range);
  const support::matrix expected = support::reference_gemm(a, b, support::matrix(size, size));
  const auto placed = [](bool by_rows) {
    return support::fenced(by_rows ? support::order::row_major : support::order::col_major, padding);
  };
  for (int layouts = 0; layouts < 4; ++layouts) {
    const support::device_matrix<In> device_a(a, placed(layouts / 2 == 1)), device_b(b, placed(layouts % 2 == 1));
    const support::device_matrix<Sum> d(size, size, placed(true));
    hipLaunchKernelGGL(kernels.begin()[layouts], dim3(size / tile, size / tile), block, 0, nullptr, device_a.data(),
                       device_b.data(), d.data(), size, size + padding);
    CAPTURE(tile, layouts);
    CHECK(support::mismatches(d.to_host(), expected, {0x1p-10}) == "");
  }
}

}  // namespace

#define LAYOUTS_OF(name) {name##_nn, name##_nt, name##_tn, name##_tt}

TEST_CASE("the counted kernels multiply") {
  const unsigned wave = support::device_or_skip().wave_size;
  check_kernels<float16_t, float>(LAYOUTS_OF(f16_16x16x16), 16, dim3(wave));
  check_kernels<float16_t, float>(LAYOUTS_OF(f16_64x64x32), 64, dim3(wave));
  check_kernels<bfloat16_t, float>(LAYOUTS_OF(bf16_32x32x32), 32, dim3(wave));
  check_kernels<int8_t, int32_t>(LAYOUTS_OF(i8_32x32x64), 32, dim3(wave));
  check_kernels<float16_t, float>(LAYOUTS_OF(staged), 128, dim3(2 * wave, 2));
}
