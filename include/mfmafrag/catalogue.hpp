/// @file
/// Every matrix instruction as data, for host programs. It needs no HIP header and no GPU.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "detail/isa/operands.hpp"
#include "detail/plan/all_instructions.hpp"

namespace mfmafrag {

/// An instruction as one target has it.
struct catalogue_entry {
  instruction_info info;      ///< What is the same on every target.
  target gpu;                 ///< The target.
  std::string mnemonic;       ///< As the target's assembler spells it.
  std::string type;           ///< Its type as written inside `namespace mfmafrag`, template arguments included.
  int operations;             ///< Multiplications and additions, counting the zeros of a sparse A.
  std::optional<int> cycles;  ///< How long it occupies the matrix core, if known.
  std::optional<int> coexecution_cycles;  ///< In how many of those the vector ALU can issue, if known.
  modifiers highest;                      ///< See `highest_modifiers`.
};

/// The size of an operand.
struct operand_shape {
  int rows;              ///< Of one block's matrix.
  int cols;              ///< Of one block's matrix.
  number_format format;  ///< `none` for indices and scales.
  int bits;              ///< Of an element. Slot s starts at bit s * bits of a lane's registers.
  int slots;             ///< In each lane, used or not.
  int registers;         ///< Of 32 bits, in each lane.
};

/// A slot of a lane, and a matrix element that the instruction takes from it or puts there.
struct element_place {
  int lane;   ///< The lane.
  int slot;   ///< The slot.
  int row;    ///< The element's row.
  int col;    ///< Its column.
  int block;  ///< Its block.
};

/// A member of `modifiers`, for programs that handle them by name.
struct modifier_field {
  const char* name;                   ///< As spelt in `modifiers` and `option`.
  decltype(&modifiers::clamp) flag;   ///< The member, if it is a flag.
  decltype(&modifiers::cbsz) number;  ///< The member, if it is a number.

  /// Its value in `with`.
  [[nodiscard]] constexpr int get(const modifiers& with) const {
    return flag != nullptr ? static_cast<int>(with.*flag) : with.*number;
  }
  /// Changes it to `value` in `with`.
  constexpr void set(modifiers& with, int value) const {
    if (flag != nullptr) {
      with.*flag = value != 0;
    } else {
      with.*number = value;
    }
  }
};

/// Every member of `modifiers`.
inline constexpr std::array<modifier_field, 15> modifier_fields = {{{"a_unsigned", &modifiers::a_unsigned, nullptr},
                                                                    {"b_unsigned", &modifiers::b_unsigned, nullptr},
                                                                    {"clamp", &modifiers::clamp, nullptr},
                                                                    {"cbsz", nullptr, &modifiers::cbsz},
                                                                    {"abid", nullptr, &modifiers::abid},
                                                                    {"blgp", nullptr, &modifiers::blgp},
                                                                    {"opsel", &modifiers::opsel, nullptr},
                                                                    {"tied", &modifiers::tied, nullptr},
                                                                    {"negate_a", &modifiers::negate_a, nullptr},
                                                                    {"negate_b", &modifiers::negate_b, nullptr},
                                                                    {"negate_c", &modifiers::negate_c, nullptr},
                                                                    {"absolute_c", &modifiers::absolute_c, nullptr},
                                                                    {"index_set", nullptr, &modifiers::index_set},
                                                                    {"a_scale_set", nullptr, &modifiers::a_scale_set},
                                                                    {"b_scale_set", nullptr, &modifiers::b_scale_set}}};

namespace detail {

template <class... Instructions>
constexpr std::array<instruction_info, sizeof...(Instructions)> infos_of(type_list<Instructions...> /*list*/) {
  return {Instructions::info...};
}

/// Before gfx942 an MFMA is spelt as its builtin, and before sm_90 the f64 product takes two instructions.
inline std::string mnemonic_on(const instruction_info& info, instruction_set isa) {
  if (family_of(isa).mnemonics == spelling::as_builtin) {
    return "v_" + std::string(info.builtin).substr(std::string_view("__builtin_amdgcn_").size());
  }
  if (family_of(isa).mnemonics == spelling::f64_in_halves && info.a == number_format::f64) {
    return "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64";
  }
  return info.name;
}

/// gfx942 doubled the rate of narrow formats, and gfx950 halved that of f64.
inline std::optional<int> cycles_on(const instruction_info& info, instruction_set isa) {
  if (info.cycles == 0) return std::nullopt;
  const bool is_f64 = info.a == number_format::f64;
  switch (family_of(isa).cycles) {
    case cycle_counts::two_a_row: return is_f64 ? info.cycles : 2 * info.m;
    case cycle_counts::f64_doubled: return is_f64 ? 2 * info.cycles : info.cycles;
    case cycle_counts::f64_unknown: return is_f64 ? std::nullopt : std::optional(info.cycles);
    case cycle_counts::unknown: return std::nullopt;
    case cycle_counts::as_listed: break;
  }
  return info.cycles;
}

inline std::optional<int> coexecution_cycles_on(const instruction_info& info, instruction_set isa) {
  const int cycles = cycles_on(info, isa).value_or(0);
  switch (family_of(isa).overlap) {
    case coexecution::never: return 0;
    case coexecution::after_8_cycles: return cycles - 8;
    case coexecution::after_4_cycles_but_f64: return info.a == number_format::f64 ? 0 : cycles - 4;
    case coexecution::after_4_cycles_but_f32_and_f64:
      if (info.a == number_format::f64 || info.a == number_format::f32) return 0;
      return cycles - (info.sparse ? 8 : 4);
    case coexecution::unknown: break;
  }
  return std::nullopt;
}

inline catalogue_entry entry_on(const instruction_info& info, target gpu) {
  std::string type = std::string("instructions::") + info.type;
  if (info.selects_format) {
    type += std::string("<number_format::") + name_of(info.a) + ", number_format::" + name_of(info.b) + ">";
  }
  return {info,
          gpu,
          mnemonic_on(info, gpu.isa),
          type,
          2 * info.m * info.n * info.k * info.blocks,
          cycles_on(info, gpu.isa),
          coexecution_cycles_on(info, gpu.isa),
          highest_modifiers(info, gpu.isa)};
}

}  // namespace detail

/// The instructions that a target has at its wave size. An opcode that selects its formats has an entry for
/// each pair of them.
///
/// @param gpu  From `find_target`; change its `wave_size` for the other size.
inline std::vector<catalogue_entry> instructions_of(target gpu) {
  static constexpr auto all = detail::infos_of(detail::all_instructions{});
  std::vector<catalogue_entry> entries;
  for (const instruction_info& info : all) {
    if (info.runs_on(gpu)) entries.push_back(detail::entry_on(info, gpu));
  }
  return entries;
}

/// Those of a target's instructions that have `name` as their mnemonic on any target, builtin or type name.
/// @param name  In lower case, such as `v_mfma_f32_16x16x16_f16`.
inline std::vector<catalogue_entry> find_instructions(target gpu, std::string_view name) {
  const auto differs = [name](const catalogue_entry& entry) {
    const instruction_info& info = entry.info;
    return name != entry.mnemonic && name != info.name && name != info.type &&
           name != detail::mnemonic_on(info, info.first) && (name.empty() || name != info.builtin);
  };
  std::vector<catalogue_entry> entries = instructions_of(gpu);
  entries.erase(std::remove_if(entries.begin(), entries.end(), differs), entries.end());
  return entries;
}

/// @throws std::invalid_argument naming the first modifier that is illegal, and its legal range.
/// @param entry  From `instructions_of` or `find_instructions`.
/// @param with   The modifiers to check.
inline void check_modifiers(const catalogue_entry& entry, const modifiers& with) {
  modifiers highest = entry.highest;
  highest.abid = (1 << std::clamp(with.cbsz, 0, highest.cbsz)) - 1;
  for (const modifier_field& field : modifier_fields) {
    const int value = field.get(with);
    if (value >= 0 && value <= field.get(highest)) continue;
    const std::string subject = entry.mnemonic + " on " + entry.gpu.name;
    if (field.get(entry.highest) == 0) throw std::invalid_argument(subject + " has no modifier " + field.name);
    const bool is_abid = field.number == &modifiers::abid;
    throw std::invalid_argument(subject + " takes " + field.name + " from 0 to " + std::to_string(field.get(highest)) +
                                (is_abid ? " when cbsz is " + std::to_string(with.cbsz) : "") + ", not " +
                                std::to_string(value));
  }
}

/// @throws std::invalid_argument if the instruction lacks the operand.
/// @param entry  From `instructions_of` or `find_instructions`.
/// @param which  Such as `operand::a`.
inline operand_shape shape_of(const catalogue_entry& entry, operand which) {
  const instruction_info& info = entry.info;
  if (!has_operand(info, which)) {
    throw std::invalid_argument(entry.mnemonic + (which == operand::index ? " has no index" : " has no scales"));
  }
  const detail::layout map = detail::operand_layout(info, which);
  return {map.extent(detail::axis::row),
          map.extent(detail::axis::col),
          detail::operand_format(info, which),
          detail::operand_bits(info, which),
          map.element.size(),
          detail::operand_registers(info, which)};
}

/// Where the instruction reads or writes each element of an operand. On gfx11 an element of A or B has
/// several places; under CBSZ or BLGP a place has several elements.
/// @throws std::invalid_argument if the instruction lacks the operand or a modifier is illegal.
///
/// @param with  The modifiers; none unless given.
inline std::vector<element_place> places_of(const catalogue_entry& entry, operand which, const modifiers& with = {}) {
  check_modifiers(entry, with);
  const int slots = shape_of(entry, which).slots;
  const detail::layout map = detail::operand_layout(entry.info, which);
  const detail::operand_filter used = detail::used_part(entry.info, which, with);
  std::vector<element_place> places;
  for (int lane = 0; lane < entry.info.wave_size; ++lane) {
    for (int slot = 0; slot < slots; ++slot) {
      if (!used.lanes.passes(lane) || !used.slots.passes(slot)) continue;
      const detail::coordinate at = map.locate(slot, lane);
      places.push_back({detail::source_lane(entry.info, which, with, lane), slot, at.row, at.col, at.block});
    }
  }
  return places;
}

}  // namespace mfmafrag
