/// @file
/// The level below fragments: one matrix instruction, its operands and its modifiers.
///
///     using mfma = instructions::mfma_f32_4x4x4_16b_f16;  // 16 independent 4x4x4 products
///     a_operand<mfma> a;
///     b_operand<mfma> b;
///     load_operand(a, a_values, {4, 1, 16});
///     load_operand(b, b_values, {4, 1, 16});
///     const auto d = execute<option::cbsz<4>, option::abid<2>>(a, b, c_operand<mfma>{});
///     store_operand(d_values, d, {4, 1, 16});
#pragma once

#include "detail/core/map.hpp"
#include "detail/device/checks.hpp"
#include "detail/isa/amd/issue.hpp"
#include "detail/isa/operands.hpp"
#include "detail/plan/all_instructions.hpp"
#include "types.hpp"

namespace mfmafrag {

/// A type for each instruction, whose static member `info` is its `instruction_info`.
namespace instructions {}

namespace detail {

template <auto Member, auto Value>
struct sets_modifier {
  static MFMAFRAG_CONSTEXPR void apply(modifiers& with) { with.*Member = Value; }
};

template <class... Options>
MFMAFRAG_CONSTEXPR modifiers modifiers_from() {
  modifiers with;
  (Options::apply(with), ...);
  return with;
}

/// The modifiers that a list of options sets, once they are found legal for the instruction.
template <class Instruction, class... Options>
struct checked_modifiers {
  static constexpr modifiers value = modifiers_from<Options...>();

 private:
  static constexpr modifiers highest = highest_modifiers(Instruction::info, current_isa);
  static constexpr bool checked = device_pass && Instruction::info.runs_on(current_target());
  static MFMAFRAG_CONSTEXPR bool legal(int chosen, int limit) { return !checked || (chosen >= 0 && chosen <= limit); }

  static_assert(legal(value.a_unsigned || value.b_unsigned || value.clamp, highest.clamp),
                "mfmafrag: a_unsigned, b_unsigned and clamp need an iu8 or iu4 instruction; an MFMA's integers "
                "are signed and wrap");
  static_assert(legal(value.cbsz, highest.cbsz),
                "mfmafrag: cbsz goes from 0 to log2(blocks), on multi-block MFMAs other than f64");
  static_assert(legal(value.abid, (1 << smaller(larger(value.cbsz, 0), highest.cbsz)) - 1),
                "mfmafrag: abid goes from 0 to 2^cbsz - 1; a sparse instruction takes index_set instead");
  static_assert(legal(value.blgp, highest.blgp),
                "mfmafrag: blgp goes from 0 to 7, on dense MFMAs other than f64; from gfx942 on, only on those "
                "with several blocks or f32 inputs");
  static_assert(legal(value.opsel || value.tied, highest.opsel),
                "mfmafrag: opsel and tied need a gfx11 WMMA with a 16-bit result");
  static_assert(legal(value.negate_a || value.negate_b, highest.negate_a),
                "mfmafrag: negate_a and negate_b need f16 or bf16 inputs on gfx11 or gfx12, or f64 from gfx942 on");
  static_assert(legal(value.negate_c, highest.negate_c) && legal(value.absolute_c, highest.absolute_c),
                "mfmafrag: negate_c and absolute_c need a dense WMMA with f16 or bf16 inputs, or f64 from gfx942 on; "
                "highest_modifiers has the few others");
  static_assert(legal(value.index_set, highest.index_set),
                "mfmafrag: index_set needs a sparse instruction with room for that set; see highest_modifiers");
  static_assert(legal(value.a_scale_set, highest.a_scale_set) && legal(value.b_scale_set, highest.b_scale_set),
                "mfmafrag: a_scale_set and b_scale_set need a scaled instruction, and go up to 3 for an MFMA and "
                "to 1 for a WMMA, where an A of 32 rows has one set");
};

template <class Instruction, operand Which>
struct operand_map {
  static constexpr layout value = operand_layout(Instruction::info, Which);
};

/// Whether memory of type `T` can hold an operand's elements.
template <class T>
MFMAFRAG_CONSTEXPR bool holds(const instruction_info& info, operand which) {
  const number_format wanted = operand_format(info, which);
  constexpr number_format given = format_of<T>;
  const bool takes_bytes = bits_of(wanted) < 8 || (info.selects_sign && which <= operand::b);
  return (given == wanted && given != number_format::none) ||
         (given == number_format::f32 && wanted == number_format::xf32) ||
         (takes_bytes && (given == number_format::i8 || given == number_format::u8));
}

template <int Count>
MFMAFRAG_DEVICE words<Count> with_signs(words<Count> value, unsigned clear, unsigned flip) {
  MFMAFRAG_UNROLL
  for (int i = 0; i < Count; ++i) value[i] = (value[i] & ~clear) ^ flip;
  return value;
}

}  // namespace detail

/// Compile-time options, one for each member of `modifiers`.
namespace option {
using a_unsigned = detail::sets_modifier<&modifiers::a_unsigned, true>;  ///< Sets `modifiers::a_unsigned`.
using b_unsigned = detail::sets_modifier<&modifiers::b_unsigned, true>;  ///< Sets `modifiers::b_unsigned`.
using clamp = detail::sets_modifier<&modifiers::clamp, true>;            ///< Sets `modifiers::clamp`.
using opsel = detail::sets_modifier<&modifiers::opsel, true>;            ///< Sets `modifiers::opsel`.
using tied = detail::sets_modifier<&modifiers::tied, true>;              ///< Sets `modifiers::tied`.
using negate_a = detail::sets_modifier<&modifiers::negate_a, true>;      ///< Sets `modifiers::negate_a`.
using negate_b = detail::sets_modifier<&modifiers::negate_b, true>;      ///< Sets `modifiers::negate_b`.
using negate_c = detail::sets_modifier<&modifiers::negate_c, true>;      ///< Sets `modifiers::negate_c`.
using absolute_c = detail::sets_modifier<&modifiers::absolute_c, true>;  ///< Sets `modifiers::absolute_c`.
/// Sets `modifiers::cbsz`.
/// @tparam Value  From 0 to what `highest_modifiers` gives.
template <int Value>
using cbsz = detail::sets_modifier<&modifiers::cbsz, Value>;
/// Sets `modifiers::abid`.
template <int Value>
using abid = detail::sets_modifier<&modifiers::abid, Value>;
/// Sets `modifiers::blgp`.
template <int Value>
using blgp = detail::sets_modifier<&modifiers::blgp, Value>;
/// Sets `modifiers::index_set`.
template <int Value>
using index_set = detail::sets_modifier<&modifiers::index_set, Value>;
/// Sets `modifiers::a_scale_set`.
template <int Value>
using a_scale_set = detail::sets_modifier<&modifiers::a_scale_set, Value>;
/// Sets `modifiers::b_scale_set`.
template <int Value>
using b_scale_set = detail::sets_modifier<&modifiers::b_scale_set, Value>;
}  // namespace option

/// One lane's registers for an operand of an instruction. They start as zeros.
///
/// Its elements are read and written as a type `T` of the operand's format. `float` serves for xf32, and
/// either sign where the instruction selects it. Elements of under 8 bits, indices and scales are
/// `unsigned char` or `signed char`, one to a byte.
///
/// @tparam Instruction  A type in `instructions`.
/// @tparam Which        The operand.
template <class Instruction, operand Which>
struct instruction_operand {
  static_assert(has_operand(Instruction::info, Which),
                "mfmafrag: only a sparse instruction has an index, and only a scaled one has scales");

  static constexpr int bits = detail::operand_bits(Instruction::info, Which);  ///< The width of an element.
  /// The elements that the registers have room for.
  static constexpr int slots = detail::slots_of<detail::operand_map<Instruction, Which>>;

  detail::words<slots * bits / 32> registers = {};  ///< Index them with `[]`. Slot s starts at bit s * bits.

  /// The element in a `slot`, as a `T`.
  template <class T>
  [[nodiscard]] MFMAFRAG_DEVICE T get(int slot) const {
    check<T>();
    if constexpr (bits >= 8) {
      T value;
      detail::copy_bytes(&value, reinterpret_cast<const char*>(&registers) + slot * sizeof(T), sizeof(T));
      return value;
    } else {
      const unsigned code = detail::field_at<bits>(registers, slot) & mask;
      constexpr bool is_signed = format == number_format::i4 && format_of<T> == number_format::i8;
      constexpr unsigned sign = is_signed ? 8 : 0;
      return detail::bit_cast<T>(static_cast<unsigned char>((code ^ sign) - sign));
    }
  }

  /// Puts `value` in a `slot`.
  template <class T>
  MFMAFRAG_DEVICE void set(int slot, T value) {
    check<T>();
    if constexpr (bits >= 8) {
      detail::copy_bytes(reinterpret_cast<char*>(&registers) + slot * sizeof(T), &value, sizeof(T));
    } else {
      const int word = slot * bits / 32;
      const int shift = slot * bits % 32;
      const unsigned code = detail::bit_cast<unsigned char>(value) & mask;
      registers[word] = (registers[word] & ~(mask << shift)) | code << shift;
      if (shift + bits > 32) {  // A 6-bit element can straddle two registers.
        registers[word + 1] = (registers[word + 1] & ~(mask >> (32 - shift))) | code >> (32 - shift);
      }
    }
  }

 private:
  static constexpr number_format format = detail::operand_format(Instruction::info, Which);
  static constexpr unsigned mask = (1U << detail::smaller(bits, 8)) - 1;

  template <class T>
  static MFMAFRAG_DEVICE void check() {
    static_assert(detail::holds<T>(Instruction::info, Which),
                  "mfmafrag: this type does not have the operand's number format; see the instruction's info. "
                  "Indices, scales and elements of under 8 bits are one unsigned char each");
  }
};

/// An instruction's A.
template <class Instruction>
using a_operand = instruction_operand<Instruction, operand::a>;
/// An instruction's B.
template <class Instruction>
using b_operand = instruction_operand<Instruction, operand::b>;
/// An instruction's C.
template <class Instruction>
using c_operand = instruction_operand<Instruction, operand::c>;
/// An instruction's D: the same type as its C, unless their formats differ.
template <class Instruction>
using d_operand =
    instruction_operand<Instruction, Instruction::info.c == Instruction::info.d ? operand::c : operand::d>;
/// A sparse instruction's index.
template <class Instruction>
using index_operand = instruction_operand<Instruction, operand::index>;
/// A scaled instruction's scales of A.
template <class Instruction>
using a_scale_operand = instruction_operand<Instruction, operand::a_scale>;
/// A scaled instruction's scales of B.
template <class Instruction>
using b_scale_operand = instruction_operand<Instruction, operand::b_scale>;

/// How many elements apart an operand's rows, columns and blocks are in memory.
struct operand_strides {
  int row;        ///< The leading dimension if row-major, else 1.
  int col;        ///< 1 if row-major, else the leading dimension.
  int block = 0;  ///< From one block's matrix to the next.
};

namespace detail {

/// Calls `visit(slot, offset in memory)` for the running lane's slots that the modifiers select.
template <class Instruction, operand Which, class Modifiers, class Visit>
MFMAFRAG_DEVICE void for_each_used_slot(operand_strides strides, Visit visit) {
  static_assert(!device_pass || Instruction::info.wave_size == wave_size,
                "mfmafrag: this instruction is for another wave size; choose its _w32 or _w64 twin");
  using map = operand_map<Instruction, Which>;
  constexpr operand_filter used = used_part(Instruction::info, Which, Modifiers::value);
  constexpr auto offsets = slot_offsets<map>();
  if (!used.lanes.passes(static_cast<int>(lane_id()))) return;
  const coordinate origin = lane_origin<map>();
  MFMAFRAG_UNROLL
  for (int slot = 0; slot < slots_of<map>; ++slot) {
    if (!used.slots.passes(slot)) continue;
    const coordinate at = origin + offsets[slot];
    visit(slot, 1LL * at.row * strides.row + 1LL * at.col * strides.col + 1LL * at.block * strides.block);
  }
}

template <class Instruction, class Modifiers, class... More>
MFMAFRAG_DEVICE d_operand<Instruction> issue(const a_operand<Instruction>& a, const b_operand<Instruction>& b,
                                             const c_operand<Instruction>& c, More... more) {
  static_assert(!device_pass || Instruction::info.in_compiler,
                "mfmafrag: this compiler is too old for this instruction; docs/support.md says which has it. "
                "Instruction::info.runs_on(current_target()) is false here");
  static_assert(!device_pass || !Instruction::info.in_compiler || Instruction::info.runs_on(current_target()),
                "mfmafrag: the target lacks this instruction at its wave size. Test "
                "Instruction::info.runs_on(current_target()) with `if constexpr` in a template");
  constexpr instruction_info info = Instruction::info;
  check_whole_wave();
  const kept_apart<Instruction> from_others;
  if constexpr (negates_in_software(info)) {
    constexpr modifiers with = Modifiers::value;
    constexpr unsigned both = 0x8000'8000;
    constexpr unsigned c_signs = bits_of(info.c) == 32 || with.opsel ? 0x8000'0000
                                 : duplicates_inputs(info)           ? 0x8000
                                                                     : both;
    return {detail::issue_alone<Instruction, Modifiers>(
        with_signs(a.registers, 0, with.negate_a ? both : 0), with_signs(b.registers, 0, with.negate_b ? both : 0),
        with_signs(c.registers, with.absolute_c ? c_signs : 0, with.negate_c ? c_signs : 0), more...)};
  } else {
    return {detail::issue_alone<Instruction, Modifiers>(a.registers, b.registers, c.registers, more...)};
  }
}

}  // namespace detail

/// Loads an operand with the whole wave. `opsel`, `index_set`, `a_scale_set` and `b_scale_set` choose the
/// part of the registers to fill, and the rest stays as it was. Other options change nothing here.
///
/// @tparam Options  From `option`.
/// @param to, from  One is the operand, and the other points to its matrix's first element.
/// @param strides   Those of the matrix in memory.
template <class... Options, class Instruction, operand Which, class T>
MFMAFRAG_DEVICE void load_operand(instruction_operand<Instruction, Which>& to, const T* from, operand_strides strides) {
  detail::for_each_used_slot<Instruction, Which, detail::checked_modifiers<Instruction, Options...>>(
      strides, [&](int slot, long long offset) { to.set(slot, from[offset]); });
}

/// Stores an operand with the whole wave. Options are as for `load_operand`.
template <class... Options, class Instruction, operand Which, class T>
MFMAFRAG_DEVICE void store_operand(T* to, const instruction_operand<Instruction, Which>& from,
                                   operand_strides strides) {
  if constexpr (Which == operand::c || Which == operand::d) detail::await_sums<detail::most_wait_states>();
  detail::for_each_used_slot<Instruction, Which, detail::checked_modifiers<Instruction, Options...>>(
      strides, [&](int slot, long long offset) { to[offset] = from.template get<T>(slot); });
}

/// Returns A * B + C from one instruction, which the whole wave must execute. `Options` come from `option`;
/// one that the instruction does not take on this target is a compile error.
///
/// @tparam Options  The modifiers, such as `option::cbsz<4>`.
/// @param a, b, c   This lane's registers. Their types name the instruction.
template <class... Options, class Instruction>
[[nodiscard]] MFMAFRAG_DEVICE d_operand<Instruction> execute(const a_operand<Instruction>& a,
                                                             const b_operand<Instruction>& b,
                                                             const c_operand<Instruction>& c) {
  static_assert(!Instruction::info.sparse && Instruction::info.scale_block == 0,
                "mfmafrag: after C, a sparse instruction takes its index, and a scaled one the scales of A and B");
  return detail::issue<Instruction, detail::checked_modifiers<Instruction, Options...>>(a, b, c);
}

/// The same for a sparse A.
/// @param index  Each kept value's column in its group of four. Of each pair, the first must be the lower.
template <class... Options, class Instruction>
[[nodiscard]] MFMAFRAG_DEVICE d_operand<Instruction> execute(const a_operand<Instruction>& a,
                                                             const b_operand<Instruction>& b,
                                                             const c_operand<Instruction>& c,
                                                             const index_operand<Instruction>& index) {
  return detail::issue<Instruction, detail::checked_modifiers<Instruction, Options...>>(a, b, c, index.registers[0]);
}

/// The same with A and B scaled.
/// @param a_scale, b_scale  An E8M0 byte for each block along K: the exponent plus 127.
template <class... Options, class Instruction>
[[nodiscard]] MFMAFRAG_DEVICE d_operand<Instruction> execute(const a_operand<Instruction>& a,
                                                             const b_operand<Instruction>& b,
                                                             const c_operand<Instruction>& c,
                                                             const a_scale_operand<Instruction>& a_scale,
                                                             const b_scale_operand<Instruction>& b_scale) {
  return detail::issue<Instruction, detail::checked_modifiers<Instruction, Options...>>(
      a, b, c, detail::per_lane(a_scale.registers), detail::per_lane(b_scale.registers));
}

}  // namespace mfmafrag
