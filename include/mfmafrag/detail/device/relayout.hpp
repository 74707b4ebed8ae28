// Converts a wave's matrix between any two layouts, in registers.
#pragma once

#include "../core/map.hpp"
#include "../plan/relayout_plan.hpp"
#include "lanes.hpp"

namespace mfmafrag::detail {

template <class From, class To, int Bytes>
MFMAFRAG_CONSTEXPR auto recipes_for() {
  constexpr digits from = From::value.element, to = To::value.element;
  constexpr int count = sizeof(registers<To, Bytes>) / 4;
  array<word_recipe, count> recipes = {};
  for (int i = 0; i < count; ++i) recipes[i] = recipe_for(source_of_word(from, to, Bytes, i));
  return recipes;
}

/// Reorders each lane's own elements. Whole registers are only renamed, which costs nothing.
template <class From, class To, int Bytes>
MFMAFRAG_DEVICE registers<To, Bytes> reorder(const registers<From, Bytes>& in) {
  if constexpr (From::value.element == To::value.element) {
    return in;
  } else {
    constexpr auto recipes = recipes_for<From, To, Bytes>();
    registers<To, Bytes> out;
    MFMAFRAG_UNROLL
    for (int i = 0; i < static_cast<int>(sizeof(out) / 4); ++i) {
      const word_recipe& recipe = recipes.items[i];
      unsigned word = in.items[recipe.word[0]];
      if (Bytes < 4 && recipe.permutes > 0) word = permute_bytes(word, in.items[recipe.word[1]], recipe.selector[0]);
      if (Bytes == 1 && recipe.permutes > 1) {
        const unsigned upper = permute_bytes(in.items[recipe.word[2]], in.items[recipe.word[3]], recipe.selector[1]);
        word = permute_bytes(word, upper, recipe.selector[2]);
      }
      out.items[i] = word;
    }
    return out;
  }
}

template <class From, class To, int Bytes>
struct first_step {
  static constexpr relayout_step value = next_step(From::value, To::value, Bytes);
};

/// `From`, with each lane's elements in the order that `relayout` gives them first.
template <class From, class To, int Bytes>
struct first_order {
  static constexpr layout value = !(From::value.wave == To::value.wave) ? From::value
                                  : From::value.lane == To::value.lane
                                      ? To::value
                                      : next_step(From::value, To::value, Bytes).before;
};

/// The same matrix in the layout `To`. Its padding is left unspecified.
template <class From, class To, int Bytes>
MFMAFRAG_DEVICE registers<To, Bytes> relayout(const registers<From, Bytes>& in) {
  static_assert(From::value.wave == To::value.wave, "mfmafrag: registers cannot move between waves");
  if constexpr (From::value.lane == To::value.lane) {
    return detail::reorder<From, To, Bytes>(in);
  } else {
    using plan = first_step<From, To, Bytes>;
    using before = member_map<plan, &relayout_step::before>;
    using after = member_map<plan, &relayout_step::after>;
    constexpr lane_move move = plan::value.move;
    constexpr int mask = plan::value.mask;
    constexpr int count = sizeof(registers<before, Bytes>) / 4, half = count / 2;

    auto held = detail::reorder<From, before, Bytes>(in);
    if constexpr (move == lane_move::select) {
      const bool upper = (lane_id() & mask) != 0;
      registers<after, Bytes> kept;
      MFMAFRAG_UNROLL
      for (int i = 0; i < half; ++i) {
        const unsigned low = held[i], high = held[half + i];
        kept[i] = upper ? high : low;
      }
      return detail::relayout<after, To, Bytes>(kept);
    } else if constexpr (move == lane_move::swap) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < half; ++i) swap_with_partner<mask>(held[i], held[half + i]);
      return detail::relayout<after, To, Bytes>(held);
    } else {
      const unsigned source = detail::index_of<From, &layout::lane>(detail::locate<To, &layout::lane>(lane_id()));
      MFMAFRAG_UNROLL
      for (int i = 0; i < count; ++i) held[i] = detail::read_lane(held[i], source);
      return detail::reorder<after, To, Bytes>(held);
    }
  }
}

}  // namespace mfmafrag::detail
