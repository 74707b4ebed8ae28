// Number formats, HIP's classes for them, and the builtins that compute within a lane.
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

#include <random>

#include "harness.hpp"

namespace {

namespace detail = mfmafrag_emulator::detail;

bool same(double a, double b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

// Every finite code survives a round trip, and a value between two neighbours goes to the nearer or the even
// one.
int rounding_faults(const detail::number_format& format) {
  int faults = 0;
  for (std::uint64_t code = 0; code < detail::largest_code(format); ++code) {
    const double low = decode(format, code);
    const double middle = (low + decode(format, code + 1)) / 2;
    faults += encode(format, low) != code;
    faults += encode(format, -decode(format, code + 1)) != (detail::sign_bit(format) | (code + 1));
    faults += encode(format, middle) != code + code % 2;
    faults += encode(format, std::nextafter(middle, 0.0)) != code;
    faults += encode(format, std::nextafter(middle, HUGE_VAL)) != code + 1;
  }
  return faults;
}

}  // namespace

TEST_CASE("f16 decodes as the compiler's _Float16 does") {
  int faults = 0;
  for (unsigned code = 0; code < 0x10000; ++code) {
    const auto bits = static_cast<unsigned short>(code);
    faults += !same(__half2float(__ushort_as_half(bits)), __builtin_bit_cast(_Float16, bits));
  }
  CHECK(faults == 0);
}

TEST_CASE("each format has its specified range, and rounds to nearest even") {
  using namespace detail::formats;
  const struct {
    detail::number_format format;
    double smallest, largest;
  } cases[] = {{f16, 0x1p-24, 65504},  {bf16, 0x1p-133, 0x1.fep127}, {e4m3, 0x1p-9, 448},
               {e5m2, 0x1p-16, 57344}, {e4m3_fnuz, 0x1p-10, 240},    {e5m2_fnuz, 0x1p-17, 57344},
               {e2m3, 0.125, 7.5},     {e3m2, 0.0625, 28},           {e2m1, 0.5, 6}};
  for (const auto& [format, smallest, largest] : cases) {
    CHECK(decode(format, 1) == smallest);
    CHECK(decode(format, largest_code(format)) == largest);
    CHECK(rounding_faults(format) == 0);
  }
}

TEST_CASE("overflow and NaN in the 8-bit formats") {
  CHECK(__hip_cvt_float_to_fp8(464, __HIP_NOSAT, __HIP_E4M3) == 0x7e);
  CHECK(__hip_cvt_float_to_fp8(465, __HIP_NOSAT, __HIP_E4M3) == 0x7f);
  CHECK(__hip_cvt_float_to_fp8(-1e6F, __HIP_NOSAT, __HIP_E5M2) == 0xfc);
  CHECK(__hip_cvt_float_to_fp8(1e6F, __HIP_NOSAT, __HIP_E4M3_FNUZ) == 0x80);
  CHECK(static_cast<float>(__hip_fp8_e4m3(1e6F)) == 448);
  CHECK(static_cast<float>(__hip_fp8_e5m2_fnuz(-1e6)) == -57344);
  CHECK(__hip_fp8_e4m3_fnuz(-0.0F).__x == 0);
  CHECK(std::isnan(static_cast<float>(__hip_fp8_e4m3_fnuz(NAN))));
  CHECK(std::isnan(static_cast<float>(__hip_fp8_e5m2(NAN))));
}

TEST_CASE("the 16-bit classes compute and round") {
  CHECK(static_cast<float>(hip_bfloat16(1.01171875F)) == 1.015625F);
  CHECK(static_cast<float>(hip_bfloat16(1.01171875F, hip_bfloat16::truncate)) == 1.0078125F);
  CHECK(__bfloat162float(__hip_bfloat16(256) + __hip_bfloat16(3)) == 260);
  __half value = 2048;
  value += __half(3.0F);
  CHECK(__half2float(-value) == -2052);
  CHECK(__hisinf(value * value));
  CHECK(__high2float(__hfma2(__floats2half2_rn(1, 2), __float2half2_rn(3), __floats2half2_rn(4, 5))) == 11);
}

TEST_CASE("the conversion builtins use gfx942's FNUZ formats and keep the other half") {
  CHECK(__builtin_amdgcn_cvt_pk_fp8_f32(1, -2, 0x12345678, false) == 0x1234c840);
  CHECK(__builtin_amdgcn_cvt_pk_bf8_f32(1, 2, 0x12345678, true) == 0x44405678);
  CHECK(__builtin_amdgcn_cvt_f32_fp8(0x00480000, 2) == 2);
  CHECK(__builtin_amdgcn_cvt_pk_f32_bf8(0x44400000, true)[1] == 2);
}

TEST_CASE("cvt_pkrtz rounds toward zero") {
  const auto pair = __builtin_amdgcn_cvt_pkrtz(2051.9F, -1e6F);
  CHECK(static_cast<float>(pair[0]) == 2050);
  CHECK(static_cast<float>(pair[1]) == -65504);
}

TEST_CASE("byte permutes and shifts") {
  CHECK(__builtin_amdgcn_perm(0x77665544, 0x33221100, 0x07020401) == 0x77224411);
  CHECK(__builtin_amdgcn_perm(0x00008000, 0x00000080, 0x0d0c0a08) == 0xff00ff00);
  CHECK(__builtin_amdgcn_alignbyte(0x77665544, 0x33221100, 1) == 0x44332211);
}

TEST_CASE("device mathematics") {
  CHECK(__builtin_amdgcn_exp2f(-3) == 0.125F);
  CHECK(__builtin_amdgcn_exp2f(-127) == 0);
  CHECK(__builtin_amdgcn_rcpf(0x1p127F) == 0);
  CHECK(__builtin_amdgcn_fmed3f(500, -448, 448) == 448);
  CHECK(rsqrtf(4) + __expf(0) * std::expf(0) + max(1, 2) + min(NAN, 0.5F) == 4);
  CHECK((make_float4(1, 2, 3, 4) * 2 + make_float4(0, 0, 0, 1)).w == 9);
  CHECK((alignof(float4) == 16 && sizeof(int3) == 12));
}

TEST_CASE("conversions that round down and up enclose their argument, and are neighbours") {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const auto whole = static_cast<long long>(random()) >> random() % 64;
    const double real = std::ldexp(static_cast<double>(whole), static_cast<int>(random() % 400) - 230);
    const auto check = [](long double exact, auto down, auto up, auto to_zero) {
      CHECK((down <= exact && exact <= up && (down == exact ? up == exact : std::nextafter(down, up) == up)));
      CHECK(to_zero == (exact > 0 ? down : up));
    };
    check(real, __double2float_rd(real), __double2float_ru(real), __double2float_rz(real));
    check(whole, __ll2float_rd(whole), __ll2float_ru(whole), __ll2float_rz(whole));
    check(whole, __ll2double_rd(whole), __ll2double_ru(whole), __ll2double_rz(whole));
    CHECK(__hiloint2double(__double2hiint(real), __double2loint(real)) == real);
  }
  CHECK((__half2float(__float2half_ru(2049)) == 2050 && __half2float(__float2half_rd(-2049)) == -2050));
  CHECK((__half2float(__float2half_ru(-2051)) == -2050 && __half2float(__float2half_rd(1e6F)) == 65504));
  CHECK((__half2int_rn(__float2half(2.75F)) == 2 && __half2float(__ll2half_rz(2051)) == 2052));
  CHECK((__hadd(INT32_MAX, INT32_MAX - 1) == INT32_MAX - 1 && __urhadd(UINT32_MAX, 0) == 1U << 31));
}
