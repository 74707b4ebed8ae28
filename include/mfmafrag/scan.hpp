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

/// How many adjacent columns lie in as many lanes.
MFMAFRAG_CONSTEXPR int run_across_lanes(const layout& map) {
  int run = 1;
  while (map.lane.mask_of(cols(2, run)) != 0) run *= 2;
  return run;
}

/// `total` is the sum of a run of `Run` columns, and `sum` of those in it up to the lane's. Both go on to the whole run
/// across lanes.
template <class Map, int Run = 1, class T>
MFMAFRAG_DEVICE void scan_lanes([[maybe_unused]] T& sum, [[maybe_unused]] T& total) {
  constexpr int partner = Map::value.lane.mask_of(cols(2, Run));
  if constexpr (partner != 0) {
    const auto both = detail::with_partner<coarse_map<Map, 1, Run>::value.lane.mask_of(axis::none), partner>(total);
    const T with_lower = arithmetic<'+'>()(both[has_lane_swap<partner> ? 0 : 1], sum), without = sum;
    sum = (lane_id() & partner) != 0 ? with_lower : without;
    total = arithmetic<'+'>()(both[0], both[1]);
    detail::scan_lanes<Map, 2 * Run>(sum, total);
  }
}

/// Replaces each element by the sum of those left of it, and of itself if `Inclusive`. Adjacent columns are summed,
/// within a lane or across lanes; that shorter matrix is scanned; and each column adds what came before its run.
template <class Map, bool Inclusive, class T>
MFMAFRAG_DEVICE void scan_cols(T (&values)[slots_of<Map>]) {
  const arithmetic<'+'> add;
  const T nothing = -T();  // Unlike 0, adding it changes no float, so the compiler leaves the addition out.
  constexpr int across = run_across_lanes(Map::value), run = across > 1 ? across : Map::value.run(axis::col);
  using shorter = coarse_map<Map, 1, run>;
  T totals[slots_of<shorter>];
  if constexpr (run == across) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<Map>; ++i) {
      totals[i] = values[i];
      if constexpr (!Inclusive) values[i] = nothing;
      detail::scan_lanes<Map>(values[i], totals[i]);
      // Or else the additions sink into the branches of a bounded store, and every moved value waits for them.
      if constexpr (across > 1) values[i] = detail::opaque(values[i]);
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
