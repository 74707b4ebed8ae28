// Every element type multiplies on every target: natively, or on the portable path.
#define MFMAFRAG_SOFTWARE_FALLBACK

#include <hip/hip_bf16.h>
#ifndef __CUDACC__
#include <hip/hip_bfloat16.h>
#endif

#include "product.hpp"

using namespace mfmafrag;
using product::check_shape;

TEST_CASE("16-bit floats multiply") {
  check_shape<32, 16, 32, float16_t, float16_t, float>(1);
  check_shape<16, 32, 16, bfloat16_t, bfloat16_t, bfloat16_t>(1);
  check_shape<16, 16, 32, __hip_bfloat16, __hip_bfloat16, float>(1);
#ifndef __CUDACC__
  check_shape<16, 16, 32, hip_bfloat16, hip_bfloat16, float>(1);
#endif
}

TEST_CASE("integers multiply, and an 8-bit result wraps") {
  check_shape<32, 32, 64, std::int8_t, std::int8_t, std::int32_t>(1);
  check_shape<16, 16, 16, std::int8_t, std::int8_t, std::int8_t>(1);
}

TEST_CASE("8-bit floats of both families multiply, whichever the target has") {
  check_shape<16, 16, 32, float8_t, bfloat8_t, float>(1);
  check_shape<16, 16, 32, bfloat8_fnuz_t, float8_fnuz_t, float>(1);
}

TEST_CASE("32- and 64-bit floats multiply") {
  check_shape<32, 16, 4, float, float, float>(1);
  check_shape<16, 16, 8, xfloat32_t, xfloat32_t, float>(1);
  check_shape<32, 32, 8, double, double, double>(1);
}
