// What the library needs to know about a family of GPUs. The rest of the library asks a family what it can do, and
// never which it is. families.hpp has the records.
//
// No field has a default. Each has a type of its own and the last has no default constructor, so a record that
// leaves one out, or swaps two, does not compile.
#pragma once

#include "../core/layout.hpp"

namespace mfmafrag {

enum class instruction_set;

namespace detail {

enum class matrix_unit { unknown, none, mfma, wmma, mma_sync };

/// How an instruction's A and B are spread over the lanes. instruction.hpp has the formulas.
enum class operand_spread {
  none,
  one_run_a_lane,        // Groups of lanes each hold one stretch of K.
  duplicated,            // Every 16 lanes hold the whole matrix.
  halves_by_8_bytes,     // The halves of a wave take turns along K, 8 bytes at a time.
  halves_by_8_elements,  // The same, 8 elements at a time, or more of the narrowest.
  four_lanes_a_row,      // Four lanes take turns along a row, a register at a time.
};

/// The registers of A or B that the usual 16-bit instruction reads from a lane.
enum class operand_words { two = 2, four_or_more = 4 };

/// Which of `modifiers` the instructions take, beyond signs and sets.
enum class modifier_rules {
  none,
  mfma_permuting,     // Every MFMA but f64 takes BLGP.
  mfma_negating,      // Only f32 and multi-block MFMAs do, and for f64 the field negates.
  software_negation,  // The hardware negates 16-bit operands, but the builtins cannot ask for it.
  c_only,             // C can be negated and made absolute.
};

/// Whether matrix instructions take f16 subnormals for zero.
enum class f16_subnormals { kept, flushed };

/// What the compiler needs help with between matrix instructions. See amd/hazards.hpp.
enum class matrix_hazard {
  none,
  overlapping_steps,  // It copies the sums about if a product's steps along K may overlap.
  mixed_passes,       // It lets an MFMA follow one whose sums cannot be forwarded to it.
  sinking,            // It moves instructions into a branch that only some lanes take.
  sinking_before_22,  // The same, until clang 22.
};

struct lds_facts {
  int bytes;  // The most that one block can have. `target::lds_bytes` knows the one exception.
  int banks;  // Of 4 bytes each.
  /// The lanes that a 16-byte read serves in one cycle are those whose ids differ by an XOR of these masks.
  /// docs/shared-tiles.md has the sources.
  array<int, 4> served_together;

  MFMAFRAG_CONSTEXPR lds_facts(int kibibytes, int bank_count, array<int, 4> masks)
      : bytes(1024 * kibibytes), banks(bank_count), served_together(masks) {}
};

/// Loads from LDS in which a lane gets what others address.
enum class cross_lane_load { none, read_tr, load_tr, ldmatrix };

/// Copies of 16 bytes a lane from global memory to LDS that pass no register. Some AMD families that are listed
/// without have one of 4 bytes, which takes more instructions than it saves.
enum class direct_copy { none, load_to_lds, async_load_to_lds, cp_async };

/// Loads from global memory that transpose, where LDS has none.
enum class global_transposes { none, of_16_bits };

/// The bytes that a matrix may span if a descriptor's range is to guard its bounds.
inline constexpr unsigned guarded_span = 0xffff0000;

enum class global_addressing {
  pointers,     // A wide access needs only the element's alignment.
  descriptors,  // The same, and a buffer descriptor keeps a base and its rows' offsets in scalar registers.
  sectors,      // A wide access must be aligned, and should fill 32-byte sectors.
};

/// A buffer descriptor's last word, for untyped 32-bit data, as Composable Kernel and Triton set it.
enum class descriptor_word : unsigned { zero = 0, gfx9 = 0x00020000, gfx11 = 0x31004000 };

/// The instructions that move registers between lanes without the LDS unit.
enum class lane_moves {
  dpp,
  dpp_and_swaps,       // v_permlane16_swap and v_permlane32_swap.
  permlane,            // DPP with XOR masks, v_permlanex16 and v_permlane64.
  permlane_in_halves,  // The same, but ds_bpermute stays within each half of a 64-lane wave.
  shuffles,
};

/// The 8-bit floats that conversion instructions take. Scaled ones also take fp4, and give 16-bit floats.
enum class byte_floats { none, fnuz, ocp, ocp_and_scaled };

/// The 16-bit floats that are best narrowed two at a time.
enum class paired_halves { f16, f16_and_bf16 };

// How the catalogue's entries differ from the rows of the instruction tables.
enum class spelling { as_listed, as_builtin, f64_in_halves };
enum class cycle_counts { as_listed, two_a_row, f64_doubled, f64_unknown, unknown };
/// When the vector unit may issue during a matrix instruction.
enum class coexecution { unknown, never, after_8_cycles, after_4_cycles_but_f64, after_4_cycles_but_f32_and_f64 };

/// What a lane reads of 16 rows of a stage at a time.
enum class slice_bytes { sixteen = 16, thirty_two = 32 };

/// How a workgroup keeps the matrix cores busy across its barriers. detail/schedule/ has the loops.
enum class main_loop {
  steps,          // Enough workgroups run at a time to fill the gaps.
  lagging_steps,  // After a barrier a wave multiplies what it read before it, and so has work at once.
  turns,          // A SIMD holds two waves, and one multiplies while the other reads. Other tiles take `steps`.
};

struct family {
  instruction_set isa;
  /// The family whose instructions this one took over, or `unknown`. A row of an instruction table names the first
  /// and the last family of such a line.
  instruction_set predecessor;
  matrix_unit unit;
  operand_spread spread;
  operand_words usual_operand;
  modifier_rules modifiers;
  f16_subnormals subnormals;
  matrix_hazard hazard;
  lds_facts lds;
  cross_lane_load lds_loads;
  direct_copy copies;
  global_transposes global_loads;
  global_addressing global_memory;
  descriptor_word descriptor;
  lane_moves moves;
  byte_floats converted_bytes;
  paired_halves converted_halves;
  spelling mnemonics;
  cycle_counts cycles;
  coexecution overlap;
  slice_bytes slice;
  main_loop loop;
};

}  // namespace detail
}  // namespace mfmafrag
