// rocWMMA's traits, limits, constants and integer helpers. It is only compiled, by hipRTC too.
#include <rocwmma/internal/constants.hpp>
#include <rocwmma/internal/utils.hpp>
#include <rocwmma/rocwmma.hpp>

#ifndef __HIPCC_RTC__
using namespace std;  // Names that both have must be the same things.
#endif
using namespace rocwmma;

static_assert(is_same_v<conditional_t<is_integral<int8_t>::value, decay_t<const float&>, void>, float32_t>);
static_assert(is_same<remove_reference_t<add_lvalue_reference_t<remove_cv_t<const int>>>, enable_if_t<true, int>>());
static_assert(is_floating_point_v<double> && !is_signed_v<uint8_t> && !is_convertible_v<int, int*>);

static_assert(numeric_limits<float16_t>::max() == 65504 && numeric_limits<float16_t>::digits == 11);
static_assert(numeric_limits<float>::lowest() == -0x1.fffffep127F && numeric_limits<float>::epsilon() == 0x1p-23F);
static_assert(numeric_limits<double>::min() == 0x1p-1022 && numeric_limits<double>::epsilon() == 0x1p-52);
static_assert(numeric_limits<double>::infinity() > numeric_limits<double>::max());
static_assert(numeric_limits<int8_t>::min() == -128 && numeric_limits<uint64_t>::max() == 0xffffffffffffffff);

static_assert(ceilDiv(7U, 2) == 4 && next_multiple(33, 16) == 48 && next_multiple(32, 16) == 32);
static_assert(next_pow2(33) == 64 && next_pow2(64) == 64 && next_pow2(2) == 2 && is_pow2(8) && !is_pow2(0));
static_assert(LsbMask<5>::value == 31 && LsbMask<32>::value == 0xffffffff);
static_assert(get<0>(swap(make_coord2d(8, 6) / make_coord2d(2, 3))) == 2);
static_assert(dataTypeToString<col_major>()[0] == 'N' && dataTypeToString<uint8_t>()[0] == 'u');

static_assert((Constants::AMDGCN_CURRENT_ARCH_ID == Constants::AMDGCN_ARCH_ID_GFX942) == ROCWMMA_ARCH_GFX94X);
static_assert(Constants::AMDGCN_REGISTER_SIZE_BYTES == (ROCWMMA_WAVE32_MODE ? 128 : 256));

// Programs cast `x` to vectors.
static_assert(alignof(fragment<accumulator, 16, 16, 16, float>) == 16);
using small_operand = fragment<matrix_a, 16, 16, 16, float16_t, row_major>;
static_assert(alignof(small_operand) == (ROCWMMA_WAVE32_MODE ? 16 : 8));
static_assert(sizeof(small_operand) == 2 * small_operand::size());

// One of the program's own wins over rocWMMA 1's.
namespace program {
template <class A, class B>
constexpr int ceilDiv(A /*value*/, B /*divisor*/) {
  return -1;
}
}  // namespace program
using namespace program;
static_assert(ceilDiv(7, 2) == -1);
