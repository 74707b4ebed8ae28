// The emulated target, chosen by the macro that clang would define for it, such as -D__gfx942__.
#pragma once

#if defined(__gfx900__) + defined(__gfx906__) + defined(__gfx908__) + defined(__gfx90a__) + defined(__gfx942__) + \
            defined(__gfx950__) + defined(__gfx9_4_generic__) + defined(__gfx1010__) + defined(__gfx1011__) +     \
            defined(__gfx1012__) + defined(__gfx1013__) + defined(__gfx1030__) + defined(__gfx1031__) +           \
            defined(__gfx1032__) + defined(__gfx1033__) + defined(__gfx1034__) + defined(__gfx1035__) +           \
            defined(__gfx1036__) + defined(__gfx1100__) + defined(__gfx1101__) + defined(__gfx1102__) +           \
            defined(__gfx1103__) + defined(__gfx1150__) + defined(__gfx1151__) + defined(__gfx1152__) +           \
            defined(__gfx1153__) + defined(__gfx1154__) + defined(__gfx11_generic__) + defined(__gfx1170__) +     \
            defined(__gfx1171__) + defined(__gfx1172__) + defined(__gfx11_7_generic__) + defined(__gfx1200__) +   \
            defined(__gfx1201__) + defined(__gfx12_generic__) + defined(__gfx1250__) + defined(__gfx1251__) +     \
            defined(__gfx12_5_generic__) !=                                                                       \
        1 &&                                                                                                      \
    !defined(MFMAFRAG_EMULATOR_HOST_PASS)
#error "mfmafrag emulator: define exactly one known target, such as -D__gfx942__ (docs/emulator.md lists them)"
#endif

#if defined(__gfx900__)
#define MFMAFRAG_EMULATOR_TARGET "gfx900"
#elif defined(__gfx906__)
#define MFMAFRAG_EMULATOR_TARGET "gfx906"
#elif defined(__gfx908__)
#define MFMAFRAG_EMULATOR_TARGET "gfx908"
#elif defined(__gfx90a__)
#define MFMAFRAG_EMULATOR_TARGET "gfx90a"
#elif defined(__gfx942__)
#define MFMAFRAG_EMULATOR_TARGET "gfx942"
#elif defined(__gfx950__)
#define MFMAFRAG_EMULATOR_TARGET "gfx950"
#elif defined(__gfx9_4_generic__)
#define MFMAFRAG_EMULATOR_TARGET "gfx9-4-generic"
#elif defined(__gfx1010__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1010"
#elif defined(__gfx1011__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1011"
#elif defined(__gfx1012__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1012"
#elif defined(__gfx1013__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1013"
#elif defined(__gfx1030__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1030"
#elif defined(__gfx1031__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1031"
#elif defined(__gfx1032__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1032"
#elif defined(__gfx1033__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1033"
#elif defined(__gfx1034__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1034"
#elif defined(__gfx1035__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1035"
#elif defined(__gfx1036__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1036"
#elif defined(__gfx1100__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1100"
#elif defined(__gfx1101__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1101"
#elif defined(__gfx1102__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1102"
#elif defined(__gfx1103__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1103"
#elif defined(__gfx1150__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1150"
#elif defined(__gfx1151__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1151"
#elif defined(__gfx1152__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1152"
#elif defined(__gfx1153__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1153"
#elif defined(__gfx1154__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1154"
#elif defined(__gfx11_generic__)
#define MFMAFRAG_EMULATOR_TARGET "gfx11-generic"
#elif defined(__gfx1170__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1170"
#elif defined(__gfx1171__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1171"
#elif defined(__gfx1172__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1172"
#elif defined(__gfx11_7_generic__)
#define MFMAFRAG_EMULATOR_TARGET "gfx11-7-generic"
#elif defined(__gfx1200__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1200"
#elif defined(__gfx1201__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1201"
#elif defined(__gfx12_generic__)
#define MFMAFRAG_EMULATOR_TARGET "gfx12-generic"
#elif defined(__gfx1250__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1250"
#elif defined(__gfx1251__)
#define MFMAFRAG_EMULATOR_TARGET "gfx1251"
#elif defined(__gfx12_5_generic__)
#define MFMAFRAG_EMULATOR_TARGET "gfx12-5-generic"
#endif

namespace mfmafrag_emulator::detail {

constexpr bool target_starts_with(const char* prefix) {
  for (const char* name = MFMAFRAG_EMULATOR_TARGET; *prefix != 0; ++prefix, ++name) {
    if (*prefix != *name) return false;
  }
  return true;
}

inline constexpr bool gfx9 = target_starts_with("gfx9");
inline constexpr bool gfx908 = target_starts_with("gfx908");
inline constexpr bool gfx90a = target_starts_with("gfx90a");
inline constexpr bool gfx942 = target_starts_with("gfx942");
inline constexpr bool gfx950 = target_starts_with("gfx950");
inline constexpr bool gfx10 = target_starts_with("gfx10");
inline constexpr bool gfx11 = target_starts_with("gfx11");
inline constexpr bool gfx1250 = target_starts_with("gfx125") || target_starts_with("gfx12-5");  // And its kin.
inline constexpr bool gfx12 = target_starts_with("gfx12") && !gfx1250;

// Whose matrix instructions it has. gfx1170 and its kin have those of gfx12, and are a gfx11 in all else.
inline constexpr bool gfx1170 = target_starts_with("gfx117") || target_starts_with("gfx11-7");
inline constexpr bool rdna3 = gfx11 && !gfx1170;
inline constexpr bool rdna4 = gfx12 || gfx1170;

// Each holds for its generation and the later ones.
inline constexpr bool from_cdna3 = gfx942 || gfx950 || target_starts_with("gfx9-4");
inline constexpr bool from_cdna2 = gfx90a || from_cdna3;
inline constexpr bool from_cdna1 = gfx908 || from_cdna2;

inline constexpr int major_version = gfx9 ? 9 : gfx10 ? 10 : gfx11 ? 11 : 12;
inline constexpr char minor_digit = MFMAFRAG_EMULATOR_TARGET[gfx9 ? 4 : 5];
inline constexpr int minor_version = minor_digit != '-' ? minor_digit - '0' : gfx9 ? 4 : gfx1170 ? 7 : gfx1250 ? 5 : 0;

#ifdef MFMAFRAG_WAVE64
static_assert(!gfx1250, MFMAFRAG_EMULATOR_TARGET " has no wave64 mode: remove MFMAFRAG_WAVE64");
inline constexpr int wave_size = 64;
#else
inline constexpr int wave_size = gfx9 ? 64 : 32;
#endif

inline constexpr int max_block_threads = 1024;
inline constexpr unsigned lds_bytes = (gfx1250 ? 320U : gfx950 ? 160U : 64U) * 1024;

// Ties a condition to a template parameter, so that a builtin may be named on every target and fails only
// where it is used.
template <bool Condition, class Dependent>
inline constexpr bool when_used = Condition;

// Everything that HIP and clang put in the global namespace is defined here, within reach of the internals.
namespace global {}

}  // namespace mfmafrag_emulator::detail

using namespace mfmafrag_emulator::detail::global;

#define MFMAFRAG_EMULATOR_REQUIRE(condition, Dependent, builtin)                           \
  static_assert(::mfmafrag_emulator::detail::when_used<(condition), Dependent>,            \
                "__builtin_amdgcn_" builtin " does not exist on " MFMAFRAG_EMULATOR_TARGET \
                " at this wave size: guard it with the target's macro, or emulate another target")

// The macros of clang's device pass. A kernel may have defined the family's already. mfmafrag-emulate also
// preprocesses a source without them, to see what hipcc's host pass would.
#ifndef MFMAFRAG_EMULATOR_HOST_PASS
#if defined(__gfx900__) || defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || \
    defined(__gfx950__) || defined(__gfx9_4_generic__)
#ifndef __GFX9__
#define __GFX9__ 1
#endif
#elif defined(__gfx1100__) || defined(__gfx1101__) || defined(__gfx1102__) || defined(__gfx1103__) ||     \
    defined(__gfx1150__) || defined(__gfx1151__) || defined(__gfx1152__) || defined(__gfx1153__) ||       \
    defined(__gfx1154__) || defined(__gfx11_generic__) || defined(__gfx1170__) || defined(__gfx1171__) || \
    defined(__gfx1172__) || defined(__gfx11_7_generic__)
#ifndef __GFX11__
#define __GFX11__ 1
#endif
#elif defined(__gfx1200__) || defined(__gfx1201__) || defined(__gfx12_generic__) || defined(__gfx1250__) || \
    defined(__gfx1251__) || defined(__gfx12_5_generic__)
#ifndef __GFX12__
#define __GFX12__ 1
#endif
#elif !defined(__GFX10__)
#define __GFX10__ 1
#endif

#if defined(__gfx9_4_generic__)
#define __amdgcn_processor__ "gfx9_4_generic"
#elif defined(__gfx11_generic__)
#define __amdgcn_processor__ "gfx11_generic"
#elif defined(__gfx12_generic__)
#define __amdgcn_processor__ "gfx12_generic"
#elif defined(__gfx11_7_generic__)
#define __amdgcn_processor__ "gfx11_7_generic"
#elif defined(__gfx12_5_generic__)
#define __amdgcn_processor__ "gfx12_5_generic"
#else
#define __amdgcn_processor__ MFMAFRAG_EMULATOR_TARGET
#endif

#ifndef __HIP_DEVICE_COMPILE__
#define __HIP_DEVICE_COMPILE__ 1
#endif
#endif

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif
#ifndef MFMAFRAG_EMULATOR
/// Defined when HIP code is compiled for the emulator.
#define MFMAFRAG_EMULATOR 1
#endif
