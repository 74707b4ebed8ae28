// Issues an instruction over the tiles of a product of fragments.
#pragma once

#include "../core/map.hpp"
#include "../isa/amd/issue.hpp"
#include "../plan/instruction_choice.hpp"
#include "lanes.hpp"

namespace mfmafrag::detail {

template <bool UnsignedA, bool UnsignedB>
struct sign_options {
  static constexpr modifiers value = {UnsignedA, UnsignedB};
};

template <class Instruction>
struct register_counts {
  static constexpr operand_layouts layouts = layouts_of(Instruction::info);
  static constexpr int a = layouts.a.element.size() * bits_of(Instruction::info.a) / 32;
  static constexpr int b = layouts.b.element.size() * bits_of(Instruction::info.b) / 32;
  static constexpr int d = layouts.d.element.size() * bits_of(Instruction::info.d) / 32;
  static constexpr int m = Instruction::info.m;
  static constexpr int n = Instruction::info.n;
  static constexpr int stored = stored_k(Instruction::info);
  static constexpr bool selects_sign = Instruction::info.selects_sign;
};

/// The `step`-th `Count` registers of a tile that has `Length`, filled up with zeros.
template <int Count, int Length>
MFMAFRAG_DEVICE words<Count> operand_at(const unsigned* tile, int step) {
  words<Count> operand;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Count; ++i) operand[i] = step * Count + i < Length ? tile[step * Count + i] : 0;
  return operand;
}

/// gfx11 gives each 16-bit result a register to itself, while fragments keep them packed.
template <int Count, int Packed>
MFMAFRAG_DEVICE words<Count> unpack_sum(const words<Packed>& packed) {
  if constexpr (Count == Packed) {
    return packed;
  } else {
    words<Count> spread;
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; ++i) spread[i] = packed[i / 2] >> (i % 2 * 16);
    return spread;
  }
}

template <int Packed, int Count>
MFMAFRAG_DEVICE words<Packed> pack_sum(const words<Count>& spread) {
  if constexpr (Count == Packed) {
    return spread;
  } else {
    words<Packed> packed;
    MFMAFRAG_UNROLL
    for (int i = 0; i < Packed; ++i) packed[i] = permute_bytes(spread[2 * i], spread[2 * i + 1], 0x05040100);
    return packed;
  }
}

/// sum += A B. Each array is its tiles one after another, as fragment_layout.hpp lays them out.
/// Indices and scales follow as `more`: each gives its register for a tile of A, a tile of B and a step.
template <class Instruction, class Options, class MapSum, int WordsA, int WordsB, class Sum, int Slots, class... More>
MFMAFRAG_DEVICE void multiply_tiles(Sum (&sum)[Slots], const words<WordsA>& a, const words<WordsB>& b,
                                    const More&... more) {
  using counts = register_counts<Instruction>;
  constexpr int down = MapSum::value.extent(axis::row) / counts::m;
  constexpr int across = MapSum::value.extent(axis::col) / counts::n;
  constexpr int length_a = WordsA / down, length_b = WordsB / across;
  constexpr int steps = divide_up(length_a, counts::a);
  constexpr int slots = Slots / (down * across), packed = slots * sizeof(Sum) / 4;

  words<counts::d> tiles[down * across];
  MFMAFRAG_UNROLL
  for (int tile = 0; tile < down * across; ++tile) {
    words<packed> held;
    detail::copy_bytes(&held, sum + tile * slots, sizeof(held));
    tiles[tile] = detail::unpack_sum<counts::d>(held);
  }
  MFMAFRAG_UNROLL
  for (int step = 0; step < steps; ++step) {  // Outermost, so that neighbouring instructions are independent.
    if (step > 0) end_step();
    MFMAFRAG_UNROLL
    for (int tile = 0; tile < down * across; ++tile) {
      tiles[tile] = detail::issue_guarded<Instruction, Options>(
          detail::operand_at<counts::a, length_a>(a.items + tile % down * length_a, step),
          detail::operand_at<counts::b, length_b>(b.items + tile / down * length_b, step), tiles[tile],
          more(tile % down, tile / down, step)...);
    }
  }
  detail::end_products<Instruction>(tiles);
  MFMAFRAG_UNROLL
  for (int tile = 0; tile < down * across; ++tile) {
    const words<packed> held = detail::pack_sum<packed>(tiles[tile]);
    detail::copy_bytes(sum + tile * slots, &held, sizeof(held));
  }
}

/// What was computed from an MFMA's result stays in its basic block, where the compiler counts the wait rightly.
template <class T, int Count>
MFMAFRAG_DEVICE void keep_beside_product([[maybe_unused]] T (&values)[Count]) {
  if constexpr (current_family.unit == matrix_unit::mfma) {
    words<sizeof(values) / 4> held;
    detail::copy_bytes(&held, values, sizeof(held));
    MFMAFRAG_UNROLL
    for (unsigned& word : held.items) word = kept_in_place<true>(word);
    detail::copy_bytes(values, &held, sizeof(held));
  }
}

/// Each byte of `value` ^ `mask`.
template <int Count>
MFMAFRAG_DEVICE words<Count> flip_bytes(words<Count> value, unsigned mask) {
  MFMAFRAG_UNROLL
  for (int i = 0; i < Count; ++i) value[i] ^= mask * 0x01010101U;
  return value;
}

/// `multiply_tiles` for unsigned bytes, with an instruction that reads signed ones. Flipping a byte's top
/// bit gives s = u - 128, so u x = s x - (-128) x. The matrix cores compute that correction too. It repeats
/// from tile to tile, so the compiler issues it once for each row or column of tiles.
template <class Instruction, bool UnsignedA, bool UnsignedB, class MapSum, int WordsA, int WordsB, int Slots,
          class... More>
MFMAFRAG_DEVICE void multiply_as_signed(unsigned (&sum)[Slots], const words<WordsA>& a, const words<WordsB>& b,
                                        const More&... more) {
  using counts = register_counts<Instruction>;
  constexpr unsigned terms = WordsA * counts::m / MapSum::value.extent(axis::row) * counts::stored / counts::a;
  const auto add_product = [&](unsigned (&to)[Slots], const words<WordsA>& left, const words<WordsB>& right) {
    detail::multiply_tiles<Instruction, sign_options<false, false>, MapSum>(to, left, right, more...);
  };
  const auto signed_a = detail::flip_bytes(a, UnsignedA ? 0x80 : 0);
  const auto signed_b = detail::flip_bytes(b, UnsignedB ? 0x80 : 0);
  add_product(sum, signed_a, signed_b);

  unsigned of_columns[Slots] = {}, of_rows[Slots] = {};
  if constexpr (UnsignedA) add_product(of_columns, detail::flip_bytes(words<WordsA>{}, 0x80), signed_b);
  if constexpr (UnsignedB) add_product(of_rows, signed_a, detail::flip_bytes(words<WordsB>{}, 0x80));
  constexpr unsigned of_both = UnsignedA && UnsignedB ? 128 * 128 * terms : 0;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Slots; ++i) sum[i] += of_both - of_columns[i] - of_rows[i];
  detail::keep_beside_product(sum);
}

}  // namespace mfmafrag::detail
