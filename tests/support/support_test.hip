// The other tests are only as good as these helpers' ability to fail.
#include <support/test.hpp>

namespace {

__global__ void store_at(float* data, int index, float value) { data[index] = value; }

void store(const support::device_matrix<float>& target, int index, float value) {
  hipLaunchKernelGGL(store_at, dim3(1), dim3(1), 0, nullptr, target.data(), index, value);
}

}  // namespace

TEST_CASE("the reference GEMM gives a product worked by hand") {
  support::matrix a(1, 2);
  a(0, 0) = 2;
  a(0, 1) = 3;
  support::matrix b(2, 2, 1);
  b(1, 0) = 5;
  const support::matrix d = support::reference_gemm(a, b, support::matrix(1, 2, 7), 2, -1);
  CHECK(d(0, 0) == 27);
  CHECK(d(0, 1) == 3);
}

TEST_CASE("a comparison finds errors beyond its tolerance, NaN and infinity") {
  const support::matrix expected(2, 3, 100);
  support::matrix actual = expected;
  actual(1, 2) = 101;
  CHECK(support::mismatches(actual, expected) == "1 wrong elements; (1, 2) is 101, not 100");
  CHECK(support::mismatches(actual, expected, {0.5, 0.006}).empty());
  CHECK_FALSE(support::mismatches(actual, expected, {0.5, 0.004}).empty());
  CHECK_FALSE(support::mismatches(support::matrix(2, 3, __builtin_nan("")), expected, {1e9, 1}).empty());
  CHECK_FALSE(support::mismatches(expected, support::matrix(2, 3, __builtin_inf()), {0, 1}).empty());
}

TEST_CASE("exact sums have a tolerance only for gfx11's floats, where it is far below a wrong term") {
  const bool gfx11 = support::device_or_skip().architecture.substr(0, 5) == "gfx11";
  const support::matrix exact(1, 1, 55), measured(1, 1, 55 + 0x1p-18);
  CHECK(support::mismatches(measured, exact, support::exact_sum_tolerance(16, 2, 55)).empty() == gfx11);
  CHECK_FALSE(support::mismatches(measured, exact, support::exact_sum_tolerance(8, 2, 55)).empty());
  CHECK(support::exact_sum_tolerance(16, 512, 4 * 512).absolute < 0.5);
}

TEST_CASE("a device matrix notices writes beside it, and elements never written") {
  support::device_or_skip();
  const support::placement where = support::fenced(support::order::col_major, 1, 3);
  support::matrix values = support::random_matrix<float>(3, 2, 1);
  const support::device_matrix<float> inside(values, where);
  store(inside, 6, 9);
  values(2, 1) = 9;
  CHECK(support::mismatches(inside.to_host(), values).empty());

  for (const int index : {-1, 3, 7}) {
    const support::device_matrix<float> beside(values, where);
    store(beside, index, 0);
    CHECK_THROWS(beside.to_host());
  }
  CHECK(__builtin_isnan(support::device_matrix<float>(3, 2).to_host()(0, 0)));
}
