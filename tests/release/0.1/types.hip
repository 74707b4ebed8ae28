// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// Formats, targets and element types.
#include <mfmafrag/target.hpp>
#include <mfmafrag/types.hpp>

#include <string_view>
#include <type_traits>

namespace types {
using namespace mfmafrag;

template <auto... Values>
constexpr bool counts_from_zero() {
  int next = 0;
  return ((static_cast<int>(Values) == next++) && ...);
}

using format = number_format;
static_assert(
    counts_from_zero<format::none, format::f64, format::f32, format::xf32, format::f16, format::bf16, format::fp8,
                     format::bf8, format::fp8_fnuz, format::bf8_fnuz, format::fp6, format::bf6, format::fp4,
                     format::i32, format::u32, format::i8, format::u8, format::i4, format::u4>());
static_assert(std::string_view(name_of(format::bf8_fnuz)) == "bf8_fnuz" &&
              std::string_view(name_of(format::i4)) == "i4");
static_assert(bits_of(format::xf32) == 32 && bits_of(format::bf6) == 6 && bits_of(format::none) == 0);

using isa = instruction_set;
static_assert(counts_from_zero<isa::unknown, isa::portable, isa::cdna1, isa::cdna2, isa::cdna_generic, isa::cdna3,
                               isa::cdna4, isa::rdna3, isa::rdna4, isa::gfx1250, isa::sm80, isa::sm89, isa::sm90>());

constexpr target mine = {"mine", isa::cdna3, 64};
static_assert(mine.name[0] == 'm' && mine.isa == isa::cdna3 && mine.wave_size == 64);

template <class... Names>
MFMAFRAG_CONSTEXPR bool all_have(isa wanted, Names... names) {
  return ((find_target(names).isa == wanted) && ...);
}
static_assert(all_have(isa::portable, "gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c", "gfx9-generic",
                       "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx10-1-generic", "gfx1030", "gfx1031", "gfx1032",
                       "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx10-3-generic"));
static_assert(all_have(isa::cdna1, "gfx908") && all_have(isa::cdna2, "gfx90a") && all_have(isa::cdna4, "gfx950"));
static_assert(all_have(isa::cdna3, "gfx942", "gfx942:sramecc+:xnack-") &&
              all_have(isa::cdna_generic, "gfx9-4-generic"));
static_assert(all_have(isa::rdna3, "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152",
                       "gfx1153", "gfx11-generic"));
static_assert(all_have(isa::rdna4, "gfx1200", "gfx1201", "gfx12-generic") && all_have(isa::gfx1250, "gfx1250"));
static_assert(all_have(isa::sm80, "sm_80", "sm_86", "sm_87") && all_have(isa::sm89, "sm_89"));
static_assert(all_have(isa::sm90, "sm_90", "sm_90a") && all_have(isa::unknown, "", "no such GPU"));
static_assert(find_target("gfx942").wave_size == 64 && find_target("no such GPU").wave_size == 0);
#ifdef MFMAFRAG_WAVE64
static_assert(find_target("gfx1100").wave_size == 64);
#else
static_assert(find_target("gfx1100").wave_size == 32);
#endif
static_assert(current_target().wave_size % 32 == 0);
bool are_alike() { return device_target().isa == device_target(1).isa; }

template <class T, number_format Format, int Bytes>
constexpr bool is = format_of<T> == Format && sizeof(T) == Bytes && std::is_trivially_copyable_v<T>;
static_assert(is<double, format::f64, 8> && is<float, format::f32, 4> && is<xfloat32_t, format::xf32, 4>);
static_assert(is<float16_t, format::f16, 2> && is<bfloat16_t, format::bf16, 2> && format_of<__half> == format::f16);
static_assert(is<float8_t, format::fp8, 1> && is<float8_fnuz_t, format::fp8_fnuz, 1>);
static_assert(is<bfloat8_t, format::bf8, 1> && is<bfloat8_fnuz_t, format::bf8_fnuz, 1>);
static_assert(is<int, format::i32, 4> && is<unsigned, format::u32, 4> && format_of<void*> == format::none);
static_assert(is<signed char, format::i8, 1> && is<unsigned char, format::u8, 1>);
static_assert(std::is_same_v<bfloat16_t, narrow_float<format::bf16>>);
#ifdef MFMAFRAG_NVIDIA
static_assert(std::is_same_v<float16_t, __half> && format_of<__nv_bfloat16> == format::bf16);
static_assert(format_of<__nv_fp8_e4m3> == format::fp8 && format_of<__nv_fp8_e5m2> == format::bf8);
#else
static_assert(std::is_same_v<float16_t, _Float16>);
static_assert(format_of<hip_bfloat16> == format::bf16 && format_of<__hip_bfloat16> == format::bf16);
static_assert(format_of<__hip_fp8_e4m3> == format::fp8 && format_of<__hip_fp8_e5m2> == format::bf8);
static_assert(format_of<__hip_fp8_e4m3_fnuz> == format::fp8_fnuz && format_of<__hip_fp8_e5m2_fnuz> == format::bf8_fnuz);
#endif
#ifdef __HIP__
static_assert(format_of<__bf16> == format::bf16);
#endif

__global__ void compute(bfloat16_t* values, float* result) {
  bfloat16_t value = 1.5;
  value += values[0];
  value -= 1;
  value *= 2;
  value /= 3;
  values[0].bits = value.bits;
  *result = value + convert_value<float>(convert_value<float8_t, int>(3));
}

}  // namespace types
