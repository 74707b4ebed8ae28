// Built with -ffast-math, which lets the compiler assume that no value is infinite or NaN, padding included.
#include "cases.hpp"

namespace {

using namespace mfmafrag;

__global__ void extremes(const float* in, float* out) {
  cases::sum<16, 5, float> tile;
  load_matrix_sync(tile, in, 5);
  store_vector(out, row_max(tile));
  store_vector(out + 16, row_min(tile * -1.0F) * -1.0F);
}

}  // namespace

TEST_CASE("a padded fragment's maxima and minima need no infinity") {
  support::device_or_skip();
  CHECK(cases::errors(extremes, support::matrix(16, 5, -3), 2, 16, [](int, int) { return -3; }) == "");
}
