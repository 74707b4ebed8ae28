// Fragments that are made of another without moving elements between lanes, and so have a layout that no scheduler
// would give them.
#pragma once

#include "../../fragment.hpp"
#include "../core/projection.hpp"
#include "../plan/run_layout.hpp"

namespace mfmafrag::detail {

/// The schedule of such a fragment. Each of its elements stands for `RunRows` x `RunCols` of the one it was made of.
template <class Schedule, class Map, int RunRows = 1, int RunCols = 1>
struct laid_out : Schedule {};

template <class Schedule, class Map, int RunRows, int RunCols>
struct underlying_schedule<laid_out<Schedule, Map, RunRows, RunCols>> : underlying_schedule<Schedule> {};

template <class Schedule, class Map, int RunRows, int RunCols, class Usual>
inline constexpr int slots_under<laid_out<Schedule, Map, RunRows, RunCols>, Usual> = slots_of<Map>;

template <class Schedule, class Map, int RunRows, int RunCols>
struct order_of<laid_out<Schedule, Map, RunRows, RunCols>> {
  using native = Schedule;
  template <class Fragment>
  using map = Map;
  template <class Fragment, axis Kept, class Usual>
  using vector_map = conditional<projected_map<Map, Kept>::value == projected_map<Usual, Kept>::value, Usual, Map>;
};

template <class Schedule>
struct derivation {
  using origin = Schedule;
  static constexpr int run_rows = 1, run_cols = 1;
};
template <class Schedule, class Map, int RunRows, int RunCols>
struct derivation<laid_out<Schedule, Map, RunRows, RunCols>> {
  using origin = Schedule;
  static constexpr int run_rows = RunRows, run_cols = RunCols;
};

/// The type of a fragment that is like `Fragment` but for its size and its schedule.
template <class Fragment, unsigned Rows, unsigned Cols, class Schedule, class Use = typename Fragment::use_type>
using resized = fragment<Use, is_same<Use, matrix_b> ? Fragment::m : Rows, is_same<Use, matrix_a> ? Fragment::n : Cols,
                         is_same<Use, matrix_a>   ? Cols
                         : is_same<Use, matrix_b> ? Rows
                                                  : Fragment::k,
                         typename Fragment::element_type, typename Fragment::layout_type, Schedule>;

template <class Fragment, unsigned Rows, unsigned Cols>
MFMAFRAG_CONSTEXPR bool has_runs_of() {
  return Rows > 0 && Cols > 0 && Rows == even_part(Rows) && Cols == even_part(Cols) &&
         Fragment::rows % larger(Rows, 1) == 0 && Fragment::cols % larger(Cols, 1) == 0;
}

/// A `T` for each block of `Rows` x `Cols` elements. It is an A, which nothing has to wait for.
template <class Fragment, unsigned Rows, unsigned Cols, class T>
struct per_block {
  static_assert(has_runs_of<Fragment, Rows, Cols>(),
                "mfmafrag: a run's length must be a power of two that divides the fragment's rows or columns");
  static_assert(!Fragment::schedule_type::cooperative,
                "mfmafrag: runs need a fragment that one wave holds; store a cooperative one to LDS and load each "
                "wave's rows from there");
  static constexpr int rows = has_runs_of<Fragment, Rows, Cols>() ? Rows : 1;
  static constexpr int cols = has_runs_of<Fragment, Rows, Cols>() ? Cols : 1;
  using from = derivation<typename Fragment::schedule_type>;
  using type = fragment<matrix_a, Fragment::rows / rows, 1, Fragment::cols / cols, T, typename Fragment::layout_type,
                        laid_out<native_schedule<Fragment>, coarse_map<map_of<Fragment>, rows, cols>,
                                 from::run_rows * rows, from::run_cols * cols>>;
};

}  // namespace mfmafrag::detail
