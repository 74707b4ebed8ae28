// Hopper's main loop on int8 and fp8.
#include "hopper_choices.hpp"

using namespace products;

TEST_CASE("bytes") {
  check_choices<int8_t, row_major, col_major, int, row_major>(7);
  check_choices<float8_t, row_major, col_major, float16_t, row_major>(7);
}
