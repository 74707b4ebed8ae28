/// @file
/// Cumulative sums along the rows or the columns of a fragment or a vector.
///
/// The sums are `float`, `double` or 32-bit integers, whichever holds the elements. Integers wrap. Floats are added in
/// a tree, so a sum may differ in its last bits from a loop's.
#pragma once

#include "arithmetic.hpp"
#include "detail/device/runs.hpp"

namespace mfmafrag {
namespace detail {

/// The slots of each run of `Run` columns in order, one run after another.
template <class Map, int Run>
MFMAFRAG_CONSTEXPR auto slots_by_run() {
  constexpr auto offsets = slot_offsets<Map>();
  constexpr auto runs = coarse_slots<Map, 1, Run>();
  array<int, slots_of<Map>> slots = {};
  for (int i = 0; i < slots_of<Map>; ++i) slots[runs[i] * Run + offsets[i].col % Run] = i;
  return slots;
}

/// Replaces each element by the sum of those left of it, and of itself if `Inclusive`. Adjacent columns are summed,
/// within a lane or with its partner; that shorter matrix is scanned; and each column adds what came before its run.
template <class Map, bool Inclusive, class T>
MFMAFRAG_DEVICE void scan_cols(T (&values)[slots_of<Map>]) {
  const arithmetic<'+'> add;
  const T nothing = -T();  // Unlike 0, adding it changes no float, so the compiler leaves the addition out.
  constexpr int partner = Map::value.lane.mask_of(cols(2, 1)), run = partner != 0 ? 2 : Map::value.run(axis::col);
  using shorter = coarse_map<Map, 1, run>;
  T totals[slots_of<shorter>];
  if constexpr (run == 1) {
    MFMAFRAG_UNROLL
    for (T& value : values) value = Inclusive ? value : nothing;
  } else if constexpr (partner != 0) {
    const bool is_upper = (lane_id() & partner) != 0;
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<Map>; ++i) {
      const auto both = detail::with_partner<Map::value.lane.mask_of(axis::none), partner>(values[i]);
      totals[i] = add(both[0], both[1]);
      const T upper = Inclusive ? totals[i] : both[has_lane_swap<partner> ? 0 : 1];
      values[i] = is_upper ? upper : Inclusive ? values[i] : nothing;
    }
  } else {
    constexpr auto slots = slots_by_run<Map, run>();
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<Map>; ++i) {
      const T before = i % run == 0 ? nothing : totals[i / run];
      totals[i / run] = add(before, values[slots.items[i]]);
      values[slots.items[i]] = Inclusive ? totals[i / run] : before;
    }
  }
  if constexpr (run > 1) {
    constexpr auto runs = coarse_slots<Map, 1, run>();
    detail::scan_cols<shorter, false>(totals);
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<Map>; ++i) values[i] = add(totals[runs.items[i]], values[i]);
  }
}

/// Padding comes after the matrix, so it reaches no sum of it.
template <axis Along, class Operand>
MFMAFRAG_DEVICE auto cumulative_sums(const Operand& operand) {
  static_assert(Operand::schedule_type::waves == 1,
                "mfmafrag: a cumulative sum needs a fragment that one wave holds, not a cooperative one");
  static_assert(kind_of<Operand> != operand_kind::partial_vector,
                "mfmafrag: reduce partial results before taking their cumulative sums");
  static_assert(
      vector_axis<Operand> != other(Along),
      "mfmafrag: a per_row is one column, so it takes cumulative_col_sum; a per_col takes cumulative_row_sum");
  detail::check_whole_wave();
  auto sums = mfmafrag::map_elements([](element_of<Operand> value) { return detail::exact_value(value); }, operand);
  detail::scan_cols<along_cols<Along, map_of<decltype(sums)>>, true>(sums.x);
  return sums;
}

}  // namespace detail

/// Each element plus those left of it in its row.
///
/// @param operand  A fragment that one wave holds, or a `per_col`, which is one row.
template <class Operand>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto cumulative_row_sum(const Operand& operand) {
  return detail::cumulative_sums<detail::axis::col>(operand);
}

/// Each element plus those above it in its column.
///
/// @param operand  A fragment that one wave holds, or a `per_row`, which is one column.
template <class Operand>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto cumulative_col_sum(const Operand& operand) {
  return detail::cumulative_sums<detail::axis::row>(operand);
}

}  // namespace mfmafrag
