// Hopper's copy engine stores 16-bit results, and its large tiles differ from its small ones.
#include "epilogues.hpp"

using namespace epilogues;

TEST_CASE("large and small tiles store what the epilogue returns") {
  support::device_or_skip();
  for (const int m : {72, 2056}) {
    check_epilogue<float, row_major, other_scheduler>(m, m + 1000);
    check_epilogue<float16_t, col_major, other_scheduler>(m, m + 1000);
  }
}
