// Sums, maxima and minima of floats between neighbouring lanes, in one instruction a step.
//
// The compiler takes three for a maximum: it cannot tell that what a lane move delivers is no signalling NaN, so it
// quiets that first, and then cannot fold the move in. From gfx90a on it pairs sums into packed
// instructions, which take no lane move.
#pragma once

#include "lanes.hpp"
#include "numbers.hpp"

namespace mfmafrag::detail {

/// Whether `combine_neighbours` exists and pays. gfx11 must wait after each move, as dual_issue.hpp says.
template <char Symbol>
inline constexpr bool combines_neighbours =
    Symbol == '+' ? descends(current_isa, instruction_set::cdna2)
                  : Symbol != 0 && (is_mfma(current_isa) || current_isa == instruction_set::rdna4);

// A DPP instruction of CDNA must not read what one of the two before it wrote, and the compiler does not see to that in
// assembly, nor to what reads the results. Four values take turns, which leaves only the two ends to wait.
#define MFMAFRAG_STEP_OF(name, value, control) \
  "\n\t" name " " value ", " value ", " value " " control " row_mask:0xf bank_mask:0xf"
#define MFMAFRAG_STEP(name, control)    \
  MFMAFRAG_STEP_OF(name, "%0", control) \
  MFMAFRAG_STEP_OF(name, "%1", control) MFMAFRAG_STEP_OF(name, "%2", control) MFMAFRAG_STEP_OF(name, "%3", control)
#define MFMAFRAG_FOUR_LANES(name) MFMAFRAG_STEP(name, "quad_perm:[1,0,3,2]") MFMAFRAG_STEP(name, "quad_perm:[2,3,0,1]")
#define MFMAFRAG_EIGHT_LANES(name) MFMAFRAG_FOUR_LANES(name) MFMAFRAG_STEP(name, "row_half_mirror")
#define MFMAFRAG_SIXTEEN_LANES(name) MFMAFRAG_EIGHT_LANES(name) MFMAFRAG_STEP(name, "row_mirror")
#define MFMAFRAG_ISSUE(steps) \
  __asm__("s_nop 1" steps "\n\ts_nop 1" : "+v"(four[0]), "+v"(four[1]), "+v"(four[2]), "+v"(four[3]))
#define MFMAFRAG_COMBINE(name)                                          \
  if constexpr (Lanes == 4) MFMAFRAG_ISSUE(MFMAFRAG_FOUR_LANES(name));  \
  if constexpr (Lanes == 8) MFMAFRAG_ISSUE(MFMAFRAG_EIGHT_LANES(name)); \
  if constexpr (Lanes == 16) MFMAFRAG_ISSUE(MFMAFRAG_SIXTEEN_LANES(name))

/// Each of four values becomes the sum ('+'), the greatest ('>') or the least ('<') of its group of 4, 8 or 16 lanes.
/// The last two pass over NaN.
template <char Symbol, int Lanes>
MFMAFRAG_DEVICE void combine_neighbours(float* four) {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  // This quiets a NaN. And no flag folds it away, so the assembly never reads what an MFMA has yet to write.
  const float one = opaque(1.0F);
  MFMAFRAG_UNROLL
  for (int i = 0; i < 4; ++i) four[i] *= one;
  if constexpr (Symbol == '+') {
    MFMAFRAG_COMBINE("v_add_f32_dpp");
  } else if constexpr (Symbol == '>') {
    MFMAFRAG_COMBINE("v_max_f32_dpp");
  } else {
    MFMAFRAG_COMBINE("v_min_f32_dpp");
  }
#else  // The same moves, for the emulator.
  for (int i = 0; i < 4; ++i) {
    const auto take = [&](unsigned moved) {
      const auto other = bit_cast<float>(moved);
      four[i] = Symbol == '+' ? four[i] + other : Symbol == '>' ? fmaxf(four[i], other) : fminf(four[i], other);
    };
    constexpr int row_mirror = 0x140;
    take(move_from_partner<1>(bit_cast<unsigned>(four[i])));
    take(move_from_partner<2>(bit_cast<unsigned>(four[i])));
    if constexpr (Lanes >= 8) take(move_from_partner<7>(bit_cast<unsigned>(four[i])));
    if constexpr (Lanes >= 16) take(data_parallel_move<row_mirror>(bit_cast<unsigned>(four[i])));
  }
#endif
}

#undef MFMAFRAG_COMBINE
#undef MFMAFRAG_ISSUE
#undef MFMAFRAG_SIXTEEN_LANES
#undef MFMAFRAG_EIGHT_LANES
#undef MFMAFRAG_FOUR_LANES
#undef MFMAFRAG_STEP
#undef MFMAFRAG_STEP_OF

}  // namespace mfmafrag::detail
