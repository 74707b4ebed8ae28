// Every target that the library knows, and which of them is being compiled for. Targets are listed by
// name because family macros mislead: gfx1170 defines __GFX11__ but takes gfx12's operands.
#pragma once

#include "families.hpp"

#ifdef MFMAFRAG_ON_EMULATOR  // It predefines what a compiler would, so it goes first.
#include <hip/hip_runtime.h>
#endif

namespace mfmafrag {
namespace detail {

/// The compute capability in a name such as `sm_120a`, or 0.
MFMAFRAG_CONSTEXPR int capability_in(const char* name) {
  if (name[0] != 's' || name[1] != 'm' || name[2] != '_') return 0;
  int capability = 0;
  for (const char* digit = name + 3; *digit >= '0' && *digit <= '9' && capability < 1000; ++digit) {
    capability = capability * 10 + (*digit - '0');
  }
  return capability;
}

}  // namespace detail

/// A GPU that code can be compiled for.
struct target {
  const char* name;     ///< As the compiler spells it: `gfx942`, `gfx11-generic`, `sm_90`.
  instruction_set isa;  ///< Its matrix instructions.
  int wave_size;        ///< Lanes in a wave; 0 for an unknown target that was looked up by name.

  /// Whether the library knows matrix instructions for it.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool has_matrix_cores() const { return has_mfma() || has_wmma() || is_nvidia(); }
  /// Whether its matrix instructions are those of AMD's CDNA.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool has_mfma() const { return detail::is_mfma(isa); }
  /// Whether they are those of AMD's RDNA and gfx1250.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool has_wmma() const { return facts().unit == detail::matrix_unit::wmma; }
  /// Whether they are NVIDIA's.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool is_nvidia() const { return detail::is_nvidia(isa); }
  /// Whether A and B are repeated in every 16 lanes, as on gfx11, and so take more registers.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool duplicates_inputs() const {
    return facts().spread == detail::operand_spread::duplicated;
  }
  /// Whether its matrix instructions take f16 subnormals for zero, as gfx90a's do.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool flushes_f16_subnormals() const {
    return facts().subnormals == detail::f16_subnormals::flushed;
  }
  /// Whether it can copy from global memory to LDS without passing registers; see `start_copy`.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool has_direct_copies() const {
    return facts().copies != detail::direct_copy::none;
  }
  /// Whether it can transpose 16-bit elements while it loads them from LDS.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool has_transposing_loads() const {
    return facts().lds_loads != detail::cross_lane_load::none;
  }
  /// The most LDS that one block can have, on every GPU that runs its machine code. So sm_80 has the 99 KiB of sm_86.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int lds_bytes() const {
    const bool has_adas = is_nvidia() && detail::capability_in(name) >= 120;
    return detail::family_of(has_adas ? instruction_set::sm89 : isa).lds.bytes;
  }

 private:
  [[nodiscard]] MFMAFRAG_CONSTEXPR detail::family facts() const { return detail::family_of(isa); }
};

namespace detail {

/// The wave size of gfx10, gfx11 and gfx12. `-mwavefrontsize64` sets no macro, so the build defines one.
#ifdef MFMAFRAG_WAVE64
inline constexpr int rdna_wave_size = 64;
#else
inline constexpr int rdna_wave_size = 32;
#endif

inline constexpr int target_count = 57;

MFMAFRAG_CONSTEXPR array<target, target_count> known_targets() {
  using isa = instruction_set;
  constexpr int rdna = rdna_wave_size;
  // clang-format off
  return {{
      {"gfx900", isa::portable, 64}, {"gfx902", isa::portable, 64}, {"gfx904", isa::portable, 64},
      {"gfx906", isa::portable, 64}, {"gfx909", isa::portable, 64}, {"gfx90c", isa::portable, 64},
      {"gfx9-generic", isa::portable, 64},
      {"gfx908", isa::cdna1, 64}, {"gfx90a", isa::cdna2, 64}, {"gfx942", isa::cdna3, 64},
      {"gfx950", isa::cdna4, 64}, {"gfx9-4-generic", isa::cdna_generic, 64},
      {"gfx1010", isa::portable, rdna}, {"gfx1011", isa::portable, rdna}, {"gfx1012", isa::portable, rdna},
      {"gfx1013", isa::portable, rdna}, {"gfx10-1-generic", isa::portable, rdna}, {"gfx1030", isa::portable, rdna},
      {"gfx1031", isa::portable, rdna}, {"gfx1032", isa::portable, rdna}, {"gfx1033", isa::portable, rdna},
      {"gfx1034", isa::portable, rdna}, {"gfx1035", isa::portable, rdna}, {"gfx1036", isa::portable, rdna},
      {"gfx10-3-generic", isa::portable, rdna},
      {"gfx1100", isa::rdna3, rdna}, {"gfx1101", isa::rdna3, rdna}, {"gfx1102", isa::rdna3, rdna},
      {"gfx1103", isa::rdna3, rdna}, {"gfx1150", isa::rdna3, rdna}, {"gfx1151", isa::rdna3, rdna},
      {"gfx1152", isa::rdna3, rdna}, {"gfx1153", isa::rdna3, rdna}, {"gfx1154", isa::rdna3, rdna},
      {"gfx11-generic", isa::rdna3, rdna},
      {"gfx1170", isa::rdna4m, rdna}, {"gfx1171", isa::rdna4m, rdna}, {"gfx1172", isa::rdna4m, rdna},
      {"gfx11-7-generic", isa::rdna4m, rdna},
      {"gfx1200", isa::rdna4, rdna}, {"gfx1201", isa::rdna4, rdna}, {"gfx12-generic", isa::rdna4, rdna},
      {"gfx1250", isa::gfx1250, 32}, {"gfx1251", isa::gfx1250, 32}, {"gfx12-5-generic", isa::gfx1250, 32},
      {"sm_80", isa::sm80, 32}, {"sm_86", isa::sm80, 32}, {"sm_87", isa::sm80, 32}, {"sm_88", isa::sm80, 32},
      {"sm_89", isa::sm89, 32}, {"sm_90", isa::sm90, 32}, {"sm_100", isa::sm90, 32}, {"sm_101", isa::sm90, 32},
      {"sm_103", isa::sm90, 32}, {"sm_110", isa::sm90, 32}, {"sm_120", isa::sm90, 32}, {"sm_121", isa::sm90, 32}}};
  // clang-format on
}

/// The NVIDIA target of a compute capability, such as 86, or else the latest before it.
MFMAFRAG_CONSTEXPR target nvidia_target(int capability) {
  const auto targets = known_targets();
  target found = {"unknown", instruction_set::unknown, 32};
  for (const target& known : targets.items) {
    const int listed = capability_in(known.name);
    if (listed != 0 && listed <= capability) found = known;
  }
  return found;
}

/// Whether `name`, up to its feature suffixes, is `known`. Macros spell a hyphen as an underscore.
MFMAFRAG_CONSTEXPR bool names_match(const char* known, const char* name) {
  for (; *known != '\0'; ++known, ++name) {
    if (*name != *known && !(*name == '_' && *known == '-')) return false;
  }
  return *name == '\0' || *name == ':';
}

}  // namespace detail

/// Looks a target up by a name such as `gfx942`, `gfx942:sramecc+:xnack-` or `sm_90a`.
/// A name that is not listed gives `instruction_set::unknown`.
///
/// @param name  As a compiler or `gcnArchName` spells it.
MFMAFRAG_CONSTEXPR target find_target(const char* name) {
  const auto targets = detail::known_targets();
  for (const target& known : targets.items) {
    if (detail::names_match(known.name, name)) return known;
  }
  if (const int capability = detail::capability_in(name); capability >= 80) return detail::nvidia_target(capability);
  return {"unknown", instruction_set::unknown, 0};
}

namespace detail {

/// The generic target whose code a GPU of an unlisted name can run, or else an unknown one. A name ends in a digit
/// for the minor version and one for the stepping, and a generic target covers the steppings that are yet to come.
MFMAFRAG_CONSTEXPR target generic_target_for(const char* name) {
  struct coverage {
    const char* without_stepping;
    const char* generic;
  };
  const coverage all[] = {{"gfx94", "gfx9-4-generic"},   {"gfx95", "gfx9-4-generic"}, {"gfx101", "gfx10-1-generic"},
                          {"gfx103", "gfx10-3-generic"}, {"gfx110", "gfx11-generic"}, {"gfx115", "gfx11-generic"},
                          {"gfx117", "gfx11-7-generic"}, {"gfx120", "gfx12-generic"}, {"gfx125", "gfx12-5-generic"}};
  for (const coverage& each : all) {
    int length = 0;
    while (each.without_stepping[length] != '\0' && each.without_stepping[length] == name[length]) ++length;
    const bool has_stem = each.without_stepping[length] == '\0' && name[length] != '\0';
    if (has_stem && names_match("", name + length + 1)) return find_target(each.generic);
  }
  return find_target("");
}

#if defined(MFMAFRAG_NVIDIA) && defined(__CUDA_ARCH__)
inline constexpr bool device_pass = true;
inline constexpr instruction_set current_isa = nvidia_target(__CUDA_ARCH__ / 10).isa;
inline constexpr int wave_size = 32;
MFMAFRAG_CONSTEXPR const char* current_name() { return nvidia_target(__CUDA_ARCH__ / 10).name; }
#elif defined(MFMAFRAG_NVIDIA)
inline constexpr bool device_pass = false;
inline constexpr instruction_set current_isa = instruction_set::sm80;
inline constexpr int wave_size = 32;
MFMAFRAG_CONSTEXPR const char* current_name() { return "host"; }
#elif defined(__amdgcn_processor__)
inline constexpr bool device_pass = true;
inline constexpr instruction_set current_isa = find_target(__amdgcn_processor__).isa;
constexpr const char* current_name() {
  return current_isa == instruction_set::unknown ? __amdgcn_processor__ : find_target(__amdgcn_processor__).name;
}
#if !defined(__AMDGCN__)  // The emulator has no compiler to ask.
inline constexpr int wave_size = find_target(__amdgcn_processor__).wave_size;
#elif __has_builtin(__builtin_amdgcn_ballot_w32)
inline constexpr int wave_size = 32;
#else
inline constexpr int wave_size = 64;
#endif
static_assert(current_isa == instruction_set::unknown || find_target(__amdgcn_processor__).wave_size == wave_size,
              "mfmafrag: pass -mwavefrontsize64 and -DMFMAFRAG_WAVE64 together or not at all, so that host "
              "code launches whole waves");
// An unknown target gets DPP and ds_bpermute, which on gfx10 and gfx11 stays within each half of a 64-lane wave.
#if defined(__GFX6__) || defined(__GFX7__)
#error "mfmafrag: gfx6 and gfx7 cannot move registers between lanes; name a later GPU in --offload-arch"
#elif !defined(__GFX8__) && !defined(__GFX9__) && !defined(__GFX12__)
static_assert(current_isa != instruction_set::unknown || wave_size == 32,
              "mfmafrag: " __amdgcn_processor__
              " is not a known target, and may not move data across a 64-lane wave; "
              "build it as wave32");
#endif
#elif defined(__HIP_DEVICE_COMPILE__)
#error "mfmafrag: layouts are fixed at compile time, so SPIR-V cannot work; name a GPU in --offload-arch"
#else  // HIP's host pass has no target, yet instantiates the kernels.
inline constexpr bool device_pass = false;
inline constexpr instruction_set current_isa = instruction_set::portable;
inline constexpr int wave_size = 64;
constexpr const char* current_name() { return "host"; }
#endif

inline constexpr family current_family = family_of(current_isa);
static_assert(current_family.isa == current_isa, "mfmafrag: this family has no record in families.hpp");

}  // namespace detail

/// The target being compiled for. The host pass has none: launch code asks `device_target`.
MFMAFRAG_CONSTEXPR target current_target() { return {detail::current_name(), detail::current_isa, detail::wave_size}; }

}  // namespace mfmafrag
