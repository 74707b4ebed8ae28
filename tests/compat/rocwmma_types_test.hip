// rocWMMA's element types on the host: limits, output, conversion and arithmetic.
#include <rocwmma/rocwmma.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <limits>
#include <sstream>

using namespace rocwmma;

namespace {

template <class T>
void check_limits(float epsilon, float smallest_normal, float largest) {
  using limits = std::numeric_limits<T>;
  CHECK(convert<float>(limits::epsilon()) == epsilon);
  CHECK(convert<float>(limits::min()) == smallest_normal);
  CHECK(convert<float>(limits::denorm_min()) == smallest_normal * epsilon);
  CHECK(convert<float>(limits::max()) == largest);
  CHECK(convert<float>(limits::lowest()) == -largest);
  CHECK(std::isnan(convert<float>(limits::quiet_NaN())));
  CHECK(std::isnan(convert<float>(limits::signaling_NaN())));
  CHECK(std::isinf(convert<float>(limits::infinity())) == limits::has_infinity);
}

}  // namespace

TEST_CASE("numeric_limits has each format's published values") {
  static_assert(std::numeric_limits<float16_t>::max() == 65504);
  check_limits<float16_t>(0x1p-10F, 0x1p-14F, 65504);
  check_limits<hfloat16_t>(0x1p-10F, 0x1p-14F, 65504);
  check_limits<bfloat16_t>(0x1p-7F, 0x1p-126F, 0x1.fep127F);
  check_limits<xfloat32_t>(0x1p-10F, 0x1p-126F, 0x1.ffcp127F);
  check_limits<float8_t>(0x1p-3F, 0x1p-6F, 448);
  check_limits<bfloat8_t>(0x1p-2F, 0x1p-14F, 57344);
  check_limits<float8_fnuz_t>(0x1p-3F, 0x1p-7F, 240);
  check_limits<bfloat8_fnuz_t>(0x1p-2F, 0x1p-15F, 57344);
}

TEST_CASE("the narrow types print as numbers") {
  std::ostringstream text;
  text << convert<float16_t>(1.5) << ' ' << convert<hfloat16_t>(-2) << ' ' << convert<bfloat16_t>(0.25F) << ' '
       << convert<float8_t>(3) << ' ' << convert<xfloat32_t>(5);
  CHECK(text.str() == "1.5 -2 0.25 3 5");
}

TEST_CASE("convert truncates to integers, as a cast does") {
  CHECK(convert<int>(convert<hfloat16_t>(2.75)) == 2);
  CHECK(convert<int8_t>(-2.75F) == -2);
}

TEST_CASE("8-bit floats round a result only when both operands have their type") {
  float8_t a = convert<float8_t>(16);
  const float8_t b = convert<float8_t>(0.5);
  CHECK(convert<float>(a + b) == 16);
  CHECK(a + 0.5F == 16.5F);
  CHECK(a - convert<bfloat8_t>(0.5) == 15.5F);
  CHECK(convert<float>(-a / b) == -32);
  a *= b;
  CHECK(convert<float>(a) == 8);
  CHECK((b < a && a >= 8 && a != b));
}

TEST_CASE("the version is that of the rocWMMA interface") { CHECK(rocwmma_get_version() == "2.2.1"); }
