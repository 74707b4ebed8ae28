// How to turn one layout of a wave's matrix into another, cheapest step first. The steps are planned here
// and taken in device/relayout.hpp.
#pragma once

#include "../core/layout.hpp"

namespace mfmafrag::detail {

/// `list` with the bit `taken` removed. An odd outermost digit is rounded up, which only adds padding.
MFMAFRAG_CONSTEXPR digits without(const digits& list, digit taken) {
  digits rest;
  for (const digit& each : list) {
    const bool holds =
        each.along == taken.along && each.stride <= taken.stride && taken.stride < each.stride * each.extent;
    if (holds) {
      const int below = taken.stride / each.stride;
      rest.append({below, each.along, each.stride});
      rest.append({divide_up(each.extent, 2 * below), each.along, 2 * taken.stride});
    } else {
      rest.append(each);
    }
  }
  return rest;
}

enum class lane_move {
  none,     // The lanes agree: what is left is to reorder each lane's own bytes.
  select,   // Partner lanes hold duplicates, and each keeps a different half.
  swap,     // Partner lanes trade halves.
  shuffle,  // Lanes hold the right sets of elements, in the wrong order.
};

struct relayout_step {
  lane_move move = lane_move::none;
  int mask = 0;        // The bit in which partner lanes differ.
  layout before = {};  // Its two halves of whole registers are what is selected or traded.
  layout after = {};
};

/// Makes the lane bit `mask` stand for `wanted`, and hands what it stood for to the slots.
MFMAFRAG_CONSTEXPR relayout_step trade_bit(const layout& from, int mask, digit wanted, int bytes) {
  const digit released = from.lane.bit(mask);
  digits half = without(from.element, wanted);
  half.append(copies(larger(4 / even_part(half.size() * bytes), 1)));

  const lane_move move = released.along == axis::none ? lane_move::select : lane_move::swap;
  relayout_step result = {move, mask, {half, from.lane, from.wave}, {half, {}, from.wave}};
  result.before.element.append(wanted);
  if (move == lane_move::swap) result.after.element.append(released);
  for (int bit = 1; bit < from.lane.size(); bit *= 2) {
    result.after.lane.append(bit == mask ? wanted : from.lane.bit(bit));
  }
  return result;
}

/// The first step from one layout toward another with the same wave digits.
MFMAFRAG_CONSTEXPR relayout_step next_step(const layout& from, const layout& to, int bytes) {
  if (from.lane == to.lane) return {};
  const int lanes = from.lane.size();

  // The bits that `to` has no use for. One of them makes room for each bit that is still in the slots.
  int spare = 0;
  for (int bit = 1; bit < lanes; bit *= 2) spare |= to.lane.mask_of(from.lane.bit(bit)) == 0 ? bit : 0;
  int missing = 0;
  for (int bit = 1; bit < lanes; bit *= 2) {
    const digit wanted = to.lane.bit(bit);
    missing |= wanted.along != axis::none && from.lane.mask_of(wanted) == 0 ? bit : 0;
  }
  if (missing != 0) {
    const int bit = even_part((missing & spare) != 0 ? missing & spare : missing);  // In place saves a shuffle.
    return trade_bit(from, (bit & spare) != 0 ? bit : even_part(spare), to.lane.bit(bit), bytes);
  }

  // Trading a bit for copies of the slots leaves both partners with everything.
  const int surplus = spare & ~from.lane.mask_of(axis::none);
  if (surplus != 0) return trade_bit(from, even_part(surplus), copies(2), bytes);
  return {lane_move::shuffle, 0, from, {from.element, to.lane, from.wave}};
}

/// Where the four bytes of a register come from.
struct word_source {
  int word[4] = {};
  unsigned byte[4] = {};
};

/// Slots of `to` that `from` lacks are padding, and get any element.
MFMAFRAG_CONSTEXPR word_source source_of_word(const digits& from, const digits& to, int bytes, int word) {
  word_source source;
  int start = 0;
  for (int i = 0; i < 4; ++i) {
    const int offset = word * 4 + i;
    if (i == 0 || offset % bytes == 0) start = from.index_of(to.locate(offset / bytes)) * bytes;
    source.word[i] = (start + offset % bytes) / 4;
    source.byte[i] = (start + offset % bytes) % 4;
  }
  return source;
}

/// Up to three byte permutes that build a register.
struct word_recipe {
  int permutes = 0;
  int word[4] = {};
  unsigned selector[3] = {};
};

MFMAFRAG_CONSTEXPR unsigned byte_selector(unsigned first, unsigned second, unsigned third, unsigned fourth) {
  return first | second << 8 | third << 16 | fourth << 24;
}

MFMAFRAG_CONSTEXPR word_recipe recipe_for(const word_source& source) {
  const int* word = source.word;
  const unsigned* byte = source.byte;
  int second = word[0];
  unsigned selector = 0;
  bool two_words_suffice = true;
  for (int i = 0; i < 4; ++i) {
    if (second == word[0]) second = word[i];
    two_words_suffice = two_words_suffice && (word[i] == word[0] || word[i] == second);
    selector |= (word[i] == word[0] ? byte[i] : byte[i] + 4) << (8 * i);
  }
  if (two_words_suffice) return {selector == byte_selector(0, 1, 2, 3) ? 0 : 1, {word[0], second}, {selector}};

  // Each pair of words also yields the neighbouring bytes. The next register of a transpose needs just
  // those, so the compiler shares the permutes and a 4x4 block of bytes costs eight, not twelve.
  word_recipe recipe = {3, {word[0], word[1], word[2], word[3]}, {}};
  for (int i = 0; i < 4; i += 2) {
    recipe.selector[i / 2] = byte_selector(byte[i] & 2, 4 + (byte[i + 1] & 2), byte[i] | 1, 4 + (byte[i + 1] | 1));
  }
  recipe.selector[2] = byte_selector(byte[0] % 2 * 2, 1 + byte[1] % 2 * 2, 4 + byte[2] % 2 * 2, 5 + byte[3] % 2 * 2);
  return recipe;
}

}  // namespace mfmafrag::detail
