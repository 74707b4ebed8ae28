// The families of GPUs, and a record for each. family.hpp explains the fields.
#pragma once

#include "family.hpp"

namespace mfmafrag {

/// A group of targets with the same matrix instructions. Their order means nothing: ask a `target` what it has.
enum class instruction_set {
  unknown,       ///< Not in the library's list; it may have matrix cores or not.
  portable,      ///< No matrix cores: gfx900, gfx906, gfx10.
  cdna1,         ///< gfx908.
  cdna2,         ///< gfx90a.
  cdna_generic,  ///< gfx9-4-generic: what gfx942 and gfx950 share, which excludes fp8 and xf32.
  cdna3,         ///< gfx942.
  cdna4,         ///< gfx950.
  rdna3,         ///< gfx1100 to gfx1103, gfx1150 to gfx1154, gfx11-generic.
  rdna4,         ///< gfx1200, gfx1201, gfx12-generic.
  gfx1250,       ///< gfx1250, gfx1251, gfx12-5-generic. Experimental.
  sm80,          ///< NVIDIA Ampere.
  sm89,          ///< NVIDIA Ada.
  sm90,          ///< NVIDIA Hopper and later.
  rdna4m,        ///< gfx1170 to gfx1172, gfx11-7-generic: the matrix instructions of `rdna4` in a gfx11.
};

namespace detail {

/// An unknown target still has its vendor's rules for addresses, and the LDS that all of its vendor's GPUs have.
#ifdef MFMAFRAG_NVIDIA
inline constexpr global_addressing addressing_of_unknown = global_addressing::sectors;
inline constexpr int kibibytes_of_unknown = 48;
#else
inline constexpr global_addressing addressing_of_unknown = global_addressing::pointers;
inline constexpr int kibibytes_of_unknown = 64;
#endif

// clang-format off
MFMAFRAG_CONSTEXPR family family_of(instruction_set isa) {
  switch (isa) {
    case instruction_set::portable:
      return {instruction_set::portable, /*predecessor=*/instruction_set::unknown,
              matrix_unit::none, operand_spread::none, operand_words::two,
              modifier_rules::none, f16_subnormals::kept, matrix_hazard::none,
              lds_facts(64, 32, {{1, 2, 20}}), cross_lane_load::none, direct_copy::none,
              global_transposes::none, global_addressing::pointers, descriptor_word::gfx9, lane_moves::dpp,
              byte_floats::none, paired_halves::f16,
              spelling::as_listed, cycle_counts::as_listed, coexecution::unknown,
              slice_bytes::sixteen, main_loop::steps};
    case instruction_set::cdna1:
      return {instruction_set::cdna1, /*predecessor=*/instruction_set::unknown,
              matrix_unit::mfma, operand_spread::one_run_a_lane, operand_words::two,
              modifier_rules::mfma_permuting, f16_subnormals::kept, matrix_hazard::overlapping_steps,
              lds_facts(64, 32, {{1, 2, 20}}), cross_lane_load::none, direct_copy::none,
              global_transposes::none, global_addressing::descriptors, descriptor_word::gfx9, lane_moves::dpp,
              byte_floats::none, paired_halves::f16,
              spelling::as_builtin, cycle_counts::two_a_row, coexecution::after_8_cycles,
              // Its barrier waits for all loads, which would stall every turn.
              slice_bytes::sixteen, main_loop::steps};
    case instruction_set::cdna2:
      return {instruction_set::cdna2, /*predecessor=*/instruction_set::cdna1,
              matrix_unit::mfma, operand_spread::one_run_a_lane, operand_words::two,
              modifier_rules::mfma_permuting, f16_subnormals::flushed, matrix_hazard::none,
              lds_facts(64, 32, {{1, 2, 20}}), cross_lane_load::none, direct_copy::none,
              global_transposes::none, global_addressing::descriptors, descriptor_word::gfx9, lane_moves::dpp,
              byte_floats::none, paired_halves::f16,
              spelling::as_builtin, cycle_counts::two_a_row, coexecution::after_4_cycles_but_f64,
              slice_bytes::sixteen, main_loop::turns};
    case instruction_set::cdna_generic:
      return {instruction_set::cdna_generic, /*predecessor=*/instruction_set::cdna2,
              matrix_unit::mfma, operand_spread::one_run_a_lane, operand_words::two,
              modifier_rules::mfma_negating, f16_subnormals::kept, matrix_hazard::mixed_passes,
              lds_facts(64, 32, {{1, 2, 20}}), cross_lane_load::none, direct_copy::none,
              global_transposes::none, global_addressing::descriptors, descriptor_word::gfx9, lane_moves::dpp,
              byte_floats::none, paired_halves::f16,
              spelling::as_listed, cycle_counts::f64_unknown, coexecution::unknown,
              slice_bytes::sixteen, main_loop::turns};
    case instruction_set::cdna3:
      return {instruction_set::cdna3, /*predecessor=*/instruction_set::cdna_generic,
              matrix_unit::mfma, operand_spread::one_run_a_lane, operand_words::two,
              modifier_rules::mfma_negating, f16_subnormals::kept, matrix_hazard::mixed_passes,
              lds_facts(64, 32, {{1, 2, 20}}), cross_lane_load::none, direct_copy::none,
              global_transposes::none, global_addressing::descriptors, descriptor_word::gfx9, lane_moves::dpp,
              byte_floats::fnuz, paired_halves::f16,
              spelling::as_listed, cycle_counts::as_listed, coexecution::after_4_cycles_but_f32_and_f64,
              slice_bytes::sixteen, main_loop::turns};
    case instruction_set::cdna4:
      return {instruction_set::cdna4, /*predecessor=*/instruction_set::cdna3,
              matrix_unit::mfma, operand_spread::one_run_a_lane, operand_words::four_or_more,
              modifier_rules::mfma_negating, f16_subnormals::kept, matrix_hazard::mixed_passes,
              lds_facts(160, 64, {{1, 2, 12, 20}}), cross_lane_load::read_tr, direct_copy::load_to_lds,
              global_transposes::none, global_addressing::descriptors, descriptor_word::gfx9, lane_moves::dpp_and_swaps,
              byte_floats::ocp_and_scaled, paired_halves::f16_and_bf16,
              spelling::as_listed, cycle_counts::f64_doubled, coexecution::unknown,
              slice_bytes::thirty_two, main_loop::turns};
    case instruction_set::rdna3:
      return {instruction_set::rdna3, /*predecessor=*/instruction_set::unknown,
              matrix_unit::wmma, operand_spread::duplicated, operand_words::four_or_more,
              modifier_rules::software_negation, f16_subnormals::kept, matrix_hazard::sinking,
              lds_facts(64, 32, {{1, 2, 20}}), cross_lane_load::none, direct_copy::none,
              global_transposes::none, global_addressing::descriptors, descriptor_word::gfx11, lane_moves::permlane_in_halves,
              byte_floats::none, paired_halves::f16,
              spelling::as_listed, cycle_counts::as_listed, coexecution::never,
              slice_bytes::sixteen, main_loop::steps};
    case instruction_set::rdna4:
      return {instruction_set::rdna4, /*predecessor=*/instruction_set::unknown,
              matrix_unit::wmma, operand_spread::halves_by_8_bytes, operand_words::four_or_more,
              modifier_rules::software_negation, f16_subnormals::kept, matrix_hazard::sinking_before_22,
              lds_facts(64, 32, {{1, 2, 4}}), cross_lane_load::none, direct_copy::none,
              global_transposes::of_16_bits, global_addressing::descriptors, descriptor_word::gfx11, lane_moves::permlane,
              byte_floats::ocp, paired_halves::f16,
              spelling::as_listed, cycle_counts::as_listed, coexecution::never,
              slice_bytes::sixteen, main_loop::steps};
    case instruction_set::rdna4m:  // Its banks are taken to be gfx11's.
      return {instruction_set::rdna4m, /*predecessor=*/instruction_set::unknown,
              matrix_unit::wmma, operand_spread::halves_by_8_bytes, operand_words::four_or_more,
              modifier_rules::software_negation, f16_subnormals::kept, matrix_hazard::sinking_before_22,
              lds_facts(64, 32, {{1, 2, 20}}), cross_lane_load::none, direct_copy::none,
              global_transposes::none, global_addressing::descriptors, descriptor_word::gfx11, lane_moves::permlane_in_halves,
              byte_floats::ocp, paired_halves::f16,
              spelling::as_listed, cycle_counts::unknown, coexecution::unknown,
              slice_bytes::sixteen, main_loop::steps};
    case instruction_set::gfx1250:
      return {instruction_set::gfx1250, /*predecessor=*/instruction_set::unknown,
              matrix_unit::wmma, operand_spread::halves_by_8_elements, operand_words::four_or_more,
              modifier_rules::c_only, f16_subnormals::kept, matrix_hazard::sinking,
              lds_facts(320, 64, {{1, 2, 4, 8}}), cross_lane_load::load_tr, direct_copy::async_load_to_lds,
              global_transposes::none, global_addressing::descriptors, descriptor_word::zero, lane_moves::permlane,
              byte_floats::ocp, paired_halves::f16_and_bf16,
              spelling::as_listed, cycle_counts::as_listed, coexecution::unknown,
              slice_bytes::thirty_two, main_loop::steps};
    case instruction_set::sm80:
      return {instruction_set::sm80, /*predecessor=*/instruction_set::unknown,
              matrix_unit::mma_sync, operand_spread::four_lanes_a_row, operand_words::four_or_more,
              modifier_rules::none, f16_subnormals::kept, matrix_hazard::none,
              lds_facts(99, 32, {{1, 2, 4}}), cross_lane_load::ldmatrix, direct_copy::cp_async,
              global_transposes::none, global_addressing::sectors, descriptor_word::zero, lane_moves::shuffles,
              byte_floats::none, paired_halves::f16_and_bf16,
              spelling::f64_in_halves, cycle_counts::as_listed, coexecution::unknown,
              slice_bytes::sixteen, main_loop::lagging_steps};
    case instruction_set::sm89:
      return {instruction_set::sm89, /*predecessor=*/instruction_set::sm80,
              matrix_unit::mma_sync, operand_spread::four_lanes_a_row, operand_words::four_or_more,
              modifier_rules::none, f16_subnormals::kept, matrix_hazard::none,
              lds_facts(99, 32, {{1, 2, 4}}), cross_lane_load::ldmatrix, direct_copy::cp_async,
              global_transposes::none, global_addressing::sectors, descriptor_word::zero, lane_moves::shuffles,
              byte_floats::ocp, paired_halves::f16_and_bf16,
              spelling::f64_in_halves, cycle_counts::as_listed, coexecution::unknown,
              slice_bytes::sixteen, main_loop::lagging_steps};
    case instruction_set::sm90:
      return {instruction_set::sm90, /*predecessor=*/instruction_set::sm89,
              matrix_unit::mma_sync, operand_spread::four_lanes_a_row, operand_words::four_or_more,
              modifier_rules::none, f16_subnormals::kept, matrix_hazard::none,
              lds_facts(227, 32, {{1, 2, 4}}), cross_lane_load::ldmatrix, direct_copy::cp_async,
              global_transposes::none, global_addressing::sectors, descriptor_word::zero, lane_moves::shuffles,
              byte_floats::ocp, paired_halves::f16_and_bf16,
              spelling::as_listed, cycle_counts::as_listed, coexecution::unknown,
              slice_bytes::sixteen, main_loop::lagging_steps};
    case instruction_set::unknown: break;
  }
  return {instruction_set::unknown, /*predecessor=*/instruction_set::unknown,
          matrix_unit::unknown, operand_spread::none, operand_words::two,
          modifier_rules::none, f16_subnormals::kept, matrix_hazard::none,
          lds_facts(kibibytes_of_unknown, 32, {{1, 2, 20}}), cross_lane_load::none, direct_copy::none,
          global_transposes::none, addressing_of_unknown, descriptor_word::gfx9, lane_moves::dpp,
          byte_floats::none, paired_halves::f16,
          spelling::as_listed, cycle_counts::as_listed, coexecution::unknown,
          slice_bytes::sixteen, main_loop::steps};
}
// clang-format on

/// The family under whose name the tables list the instructions of `isa`.
MFMAFRAG_CONSTEXPR instruction_set listed_as(instruction_set isa) {
  return isa == instruction_set::rdna4m ? instruction_set::rdna4 : isa;
}

/// Whether `isa` is `ancestor`, or follows it in a line of predecessors.
MFMAFRAG_CONSTEXPR bool descends(instruction_set isa, instruction_set ancestor) {
  while (isa != ancestor && isa != instruction_set::unknown) isa = family_of(isa).predecessor;
  return isa == ancestor;
}

MFMAFRAG_CONSTEXPR bool is_mfma(instruction_set isa) { return family_of(isa).unit == matrix_unit::mfma; }
MFMAFRAG_CONSTEXPR bool is_nvidia(instruction_set isa) { return family_of(isa).unit == matrix_unit::mma_sync; }

}  // namespace detail
}  // namespace mfmafrag
