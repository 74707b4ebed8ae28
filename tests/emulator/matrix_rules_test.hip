// What the matrix builtins do beyond their layouts: arithmetic, modifiers, and the uses that they refuse.
#include "harness.hpp"

namespace {

// Multiplies matrices whose elements are all a, b and c with the target's f16 instruction, whose K is 16
// or 32.
double multiply_halves(double a, double b, double c = 0) {
#if defined(__GFX9__)
  return __builtin_amdgcn_mfma_f32_16x16x16f16(splat<_Float16, 4>(a), splat<_Float16, 4>(b), splat<float, 4>(c), 0, 0,
                                               0)[0];
#elif defined(__GFX11__)
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(splat<_Float16, 16>(a), splat<_Float16, 16>(b),
                                                    splat<float, 8>(c))[0];
#elif defined(__gfx1250__)
  return __builtin_amdgcn_wmma_f32_16x16x32_f16(false, splat<_Float16, 16>(a), false, splat<_Float16, 16>(b / 2), 0,
                                                splat<float, 8>(c), false, false)[0];
#else
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(splat<_Float16, 8>(a), splat<_Float16, 8>(b),
                                                          splat<float, 8>(c))[0];
#endif
}

}  // namespace

TEST_CASE("special values") {
  CHECK_LANES(multiply_halves(INFINITY, -1), -INFINITY);
  CHECK_LANES(std::isnan(multiply_halves(INFINITY, 0)), true);
#ifdef __gfx90a__
  CHECK_LANES(multiply_halves(0x1p-24, 1), 0);
#else
  CHECK_LANES(multiply_halves(0x1p-24, 1), 0x1p-20);
#endif
}

TEST_CASE("a matrix instruction needs the whole wave") {
  const auto multiply = [](int) { multiply_halves(1, 1); };
  CHECK_THAT(stop_of(multiply, wave + 7), says("wave 1, lane 7: ") && says("in a partial wave"));
  CHECK_THAT(stop_of([&](int lane) {
               if (lane != 3) multiply(lane);
             }),
             says("lane 3: ") && says("has returned"));
  CHECK_THAT(stop_of([&](int lane) {
               if (lane < 20) multiply(lane);
               __syncthreads();
             }),
             says("lane 20: ") && says("in a divergent wave: this lane is at a barrier"));
}

#ifdef __gfx942__
TEST_CASE("gfx942: number formats") {
  constexpr long bytes = 0x3838383838383838;
  CHECK_LANES(__builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(bytes, bytes, (vec<float, 4>{}), 0, 0, 0)[0], 8);
  const auto input = splat<float, 2>(1 + 0x1p-10 + 0x1p-11);
  CHECK_LANES(__builtin_amdgcn_mfma_f32_16x16x8_xf32(input, splat<float, 2>(1), vec<float, 4>{}, 0, 0, 0)[0],
              8 + 0x1p-7);
  CHECK_LANES(__builtin_amdgcn_mfma_i32_16x16x4i8(1, 1, splat<int, 16>(INT32_MAX), 0, 0, 0)[0], INT32_MIN);
}

TEST_CASE("gfx942: scalar operands convert, as in any call") {
  CHECK_LANES(__builtin_amdgcn_mfma_f32_16x16x4f32(2, 0.5, vec<float, 4>{}, 0, 0, 0)[0], 4);
}

TEST_CASE("gfx942: BLGP negates the operands of f64 instructions") {
  const auto with = [](int blgp) { return __builtin_amdgcn_mfma_f64_4x4x4f64(2.0, 3.0, 1.0, 0, 0, blgp); };
  CHECK_LANES(with(1), -23);
  CHECK_LANES(with(3), 25);
  CHECK_LANES(with(6), -25);
}

TEST_CASE("gfx942: ABID picks a set of sparse indices, unless CBSZ is set") {
  const auto with = [](int cbsz, int abid) {
    const vec<_Float16, 8> b{1, 2, 4, 8, 1, 2, 4, 8};
    return __builtin_amdgcn_smfmac_f32_16x16x32_f16(splat<_Float16, 4>(1), b, vec<float, 4>{}, 0x00ee0044, cbsz,
                                                    abid)[0];
  };
  CHECK_LANES(with(0, 2), 8 * (4 + 8));
  CHECK_LANES(with(1, 2), 8 * (1 + 2));
}

TEST_CASE("gfx942: modifiers out of range stop the program") {
  CHECK_THAT(stop_of([](int) { __builtin_amdgcn_mfma_f32_16x16x1f32(1, 1, vec<float, 16>{}, 1, 2, 0); }),
             says("does not take CBSZ 1, ABID 2 and BLGP 0"));
}
#endif

#ifdef __gfx950__
TEST_CASE("gfx950: fp8 is OCP's, and scales are E8M0") {
  constexpr long bytes = 0x3838383838383838;
  CHECK_LANES(__builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(bytes, bytes, (vec<float, 4>{}), 0, 0, 0)[0], 32);
  const auto ones = splat<int, 8>(0x38383838);
  const auto with = [&](int a_scale, int b_scale) {
    return __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(ones, ones, vec<float, 4>{}, 0, 0, 0, a_scale, 0,
                                                            b_scale)[0];
  };
  CHECK_LANES(with(0, 254), 128);
  CHECK_THAT(stop_of([&](int) { with(0, 0); }), says("cannot decide what the scales"));
  const guessing allowed;
  CHECK_LANES(with(0, 0), 0);
  CHECK_LANES(__builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(ones, ones, (vec<float, 4>{}), 0, 0, 0, 0, 0, 0)[0],
              128);
  CHECK_LANES(std::isnan(with(255, 127)), true);
}
#endif

#ifdef __GFX11__
TEST_CASE("gfx11: A and B must be repeated in the upper lanes") {
  CHECK_THAT(stop_of([](int lane) { multiply_halves(lane == 21 ? 2 : 1, 1); }),
             says("lane 21: ") && says("A differs from that of lane 5"));
  CHECK_THAT(stop_of([](int lane) { multiply_halves(1, lane); }), says("B differs from that of lane 0"));
}

TEST_CASE("gfx11: the upper lanes may have another order of K, in both A and B") {
  const auto times_identity = [](int lane, int turn_a, int turn_b) {
    vec<_Float16, 16> a, b;
    for (int i = 0; i < 16; ++i) {
      a[i] = static_cast<_Float16>(lane % 16 * 16 + (i + lane / 16 * turn_a) % 16);
      b[i] = static_cast<_Float16>((i + lane / 16 * turn_b) % 16 == lane % 16);
    }
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, splat<float, 8>(1))[3];
  };
  for (const int turn : {8, 1, 13}) CHECK_LANES(times_identity(lane, turn, turn), 1 + (6 + lane / 16) * 16 + lane % 16);
  CHECK_THAT(stop_of([&](int lane) { times_identity(lane, 0, 8); }), says("B differs from that of lane 0"));
  CHECK_THAT(stop_of([&](int lane) { times_identity(lane, 8, 4); }), says("A differs from that of lane 0"));
  const guessing allowed;
  CHECK_LANES(times_identity(lane, 1, 0), 1 + (6 + lane / 16) * 16 + (lane + lane / 16) % 16);
}

TEST_CASE("gfx11: only the tied builtin keeps the other half of the accumulator") {
  const auto ones = splat<_Float16, 16>(1);
  CHECK_LANES(__builtin_amdgcn_wmma_f16_16x16x16_f16_tied_w32(ones, ones, ones, true)[lane % 16], lane % 2 ? 17 : 1);
  CHECK_LANES(std::isnan(float(__builtin_amdgcn_wmma_f16_16x16x16_f16_w32(ones, ones, ones, true)[lane % 16])),
              lane % 2 == 0);
}
#endif

#ifdef __gfx1201__
TEST_CASE("gfx12: the clamp flag saturates") {
  const auto with = [](int c, bool a_is_signed, bool clamp) {
    return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(a_is_signed, splat<int, 2>(-1), true,
                                                            splat<int, 2>(0x01010101), splat<int, 8>(c), clamp)[0];
  };
  CHECK_LANES(with(INT32_MAX, false, true), INT32_MAX);
  CHECK_LANES(with(INT32_MAX, false, false), INT32_MIN + 4079);
  CHECK_LANES(with(INT32_MIN, true, true), INT32_MIN);
}
#endif

#ifdef __gfx1250__
TEST_CASE("gfx1250: C may be negated or absolute, A and B not") {
  const auto with = [](int c_modifier, double c, bool negate_a = false) {
    const auto ones = splat<float, 2>(1);
    return __builtin_amdgcn_wmma_f32_16x16x4_f32(negate_a, ones, false, ones, c_modifier, splat<float, 8>(c), false,
                                                 false)[0];
  };
  CHECK_LANES(with(1, 10), -6);
  CHECK_LANES(with(2, -10), 14);
  CHECK_LANES(with(3, -10), -6);
  CHECK_THAT(stop_of([&](int) { with(0, 0, true); }), says("cannot negate A or B"));
}

TEST_CASE("gfx1250: a scale of 0 is 2^-127, but the constant 0 is no scale") {
  const auto with = [](int b_scales) {
    const auto ones = splat<int, 16>(0x22222222);
    return __builtin_amdgcn_wmma_scale_f32_16x16x128_f8f6f4(4, ones, 4, ones, 0, vec<float, 8>{}, 0, 0, 0, 0, 0,
                                                            b_scales, false, false)[0];
  };
  CHECK_LANES(with(0x7f7f7f7f), 128);
  CHECK_LANES(with(lane < 16 ? 0x7f7f7f80 : 0), 160);
  for (const int alike : {0, 0x7f7f7f80})
    CHECK_THAT(stop_of([&](int) { with(alike); }), says("cannot decide what the scales"));
  const guessing allowed;
  CHECK_LANES(with(0), 0x1p-120);
}

TEST_CASE("gfx1250: fp4 also takes E5M3 and E4M3 scales") {
  const auto with = [](int format, int scale_format, int scales) {
    const auto ones = splat<int, 16>(0x22222222);
    return __builtin_amdgcn_wmma_scale_f32_16x16x128_f8f6f4(format, ones, format, ones, 0, vec<float, 8>{}, 0,
                                                            scale_format, scales, 0, scale_format, scales, false,
                                                            false)[0];
  };
  CHECK_LANES(with(4, 1, 0x7c7c7c7c), 128 * 1.5 * 1.5);
  CHECK_LANES(with(4, 2, 0x44444444), 128 * 3 * 3);
  CHECK_THAT(stop_of([&](int) { with(0, 2, 1); }), says("only fp4 takes scales other than E8M0"));
}
#endif
