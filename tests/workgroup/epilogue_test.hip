// Both main loops store what an epilogue returns.
#include "epilogues.hpp"

using namespace epilogues;

namespace {

struct beyond_float {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return map_elements([](float sum) { return static_cast<int>(sum) + (1 << 24) + 1; }, sums);
  }
  static double of(double sum, int /*row*/, int /*col*/) { return sum + (1 << 24) + 1; }
};

struct to_double {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return map_elements([](float sum) { return rintf(sum) + 0.1; }, sums);
  }
  static double of(double sum, int /*row*/, int /*col*/) { return sum + 0.1; }
};

struct with_default {
  template <class Sums>
  __device__ void operator()(Sums& sums, int /*row*/, int /*col*/, bounds /*part*/, int factor = 2) const {
    sums *= factor;
  }
  static double of(double sum, int /*row*/, int /*col*/) { return 2 * sum; }
};

}  // namespace

TEST_CASE("D gets what the epilogue returns, in any type, layout and scheduler") {
  support::device_or_skip();
  check_epilogue<int, row_major, beyond_float>(70, 136);
  check_epilogue<double, row_major, to_double>(70, 136);
  check_epilogue<float, col_major, other_scheduler>(70, 136);
}

TEST_CASE("without batches, an epilogue's fifth parameter keeps its default") {
  support::device_or_skip();
  check_epilogue<float, row_major, with_default>(20, 24);
}
