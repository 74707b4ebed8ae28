/// @file
/// The fragment: a matrix held in the registers of a wave.
#pragma once

#include "detail/device/relayout.hpp"
#include "schedule.hpp"
#include "types.hpp"

namespace mfmafrag {

struct matrix_a {};     ///< The M x K left operand of a product.
struct matrix_b {};     ///< The K x N right operand.
struct accumulator {};  ///< The M x N sum.

struct row_major {};  ///< The elements of a row are adjacent in memory.
struct col_major {};  ///< The elements of a column are adjacent in memory.

/// A memory layout chosen at run time.
enum layout_t : unsigned {
  mem_row_major,  ///< As row_major.
  mem_col_major,  ///< As col_major.
};

namespace detail {

/// A `layout_t` converts to any number, so one that is out of place would pass for 0 or 1.
template <class Number>
MFMAFRAG_CONSTEXPR void refuse_layout() {
  static_assert(!is_same<Number, layout_t>,
                "mfmafrag: mem_row_major or mem_col_major stands where a number belongs; a load's arguments are "
                "(fragment, data, ld, layout, bounds, outside), in that order");
}

template <class Use>
inline constexpr operand_role role_of = is_same<Use, matrix_a>   ? operand_role::a
                                        : is_same<Use, matrix_b> ? operand_role::b
                                                                 : operand_role::accumulator;

template <class Use, int Rows, int Cols, class T, class Layout, class Schedule>
using map_for = fragment_map<role_of<Use>, Rows, Cols, sizeof(T),
                             Schedule::template arranged<is_same<Layout, col_major>>, even_part(Schedule::waves)>;

/// The order of x under a schedule. The compatibility headers specialise this for schedules that have rocWMMA's.
template <class Schedule>
struct order_of {
  using native = Schedule;  // The same waves, with the library's own order.
  template <class Fragment>
  using map = map_for<typename Fragment::use_type, Fragment::rows, Fragment::cols, typename Fragment::element_type,
                      typename Fragment::layout_type, Schedule>;
  /// The map of which a fragment's `per_row` or `per_col` is the projection.
  template <class Fragment, axis Kept, class Usual>
  using vector_map = Usual;
};

template <class Fragment>
using native_schedule = typename order_of<typename Fragment::schedule_type>::native;

/// A schedule that brings its own layout specialises this.
template <class Schedule, class Usual>
inline constexpr int slots_under = slots_of<Usual>;

/// Vectors specialise this.
template <class Fragment, class Use>
struct map_source {
  static_assert(bits_of(format_of<typename Fragment::element_type>) >= 8,
                "mfmafrag: a 4-bit, scaled or sparse fragment loads from a packed_pointer, scaled_pointer or "
                "sparse_pointer, and can then only be multiplied or stored");
  using type = typename order_of<typename Fragment::schedule_type>::template map<Fragment>;
};

template <class Fragment>
using map_of = typename map_source<Fragment, typename Fragment::use_type>::type;

template <class Fragment>
inline constexpr int bytes_of = sizeof(typename Fragment::element_type);

}  // namespace detail

/// One operand of an M x N x K product, spread over the lanes of a wave.
///
/// Any M, N and K work; multiples of 16 waste no registers. All lanes of the wave must take part in every
/// operation on a fragment, with the same arguments.
///
/// @tparam Use       matrix_a, matrix_b or accumulator.
/// @tparam SizeM, SizeN, SizeK  The product's sizes: A is M x K, B is K x N, and an accumulator M x N.
/// @tparam T         The element type; see `format_of`.
/// @tparam Layout    row_major or col_major, or `void` to name the layout at each load and store.
/// @tparam Schedule  One of fragment_scheduler.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Layout = void,
          class Schedule = fragment_scheduler::default_schedule>
struct fragment {
  static_assert(detail::is_same<Use, matrix_a> || detail::is_same<Use, matrix_b> || detail::is_same<Use, accumulator>,
                "mfmafrag: a fragment's first argument is matrix_a, matrix_b or accumulator");
  static_assert(SizeM > 0 && SizeN > 0 && SizeK > 0, "mfmafrag: a fragment's M, N and K must be at least 1");
  static_assert(bits_of(format_of<T>) == 8 * sizeof(T),
                "mfmafrag: unsupported element type; use double, float, xfloat32_t, an f16, bf16 or fp8 "
                "type, or an 8- or 32-bit integer such as int8_t");
  static_assert(detail::is_same<Layout, row_major> || detail::is_same<Layout, col_major> ||
                    detail::is_same<Layout, void>,
                "mfmafrag: a fragment's layout is row_major, col_major or void");

  using use_type = Use;            ///< matrix_a, matrix_b or accumulator.
  using element_type = T;          ///< The type of `x[i]`.
  using layout_type = Layout;      ///< row_major, col_major or void.
  using schedule_type = Schedule;  ///< The scheduler.

  static constexpr unsigned m = SizeM;                                              ///< The product's M.
  static constexpr unsigned n = SizeN;                                              ///< The product's N.
  static constexpr unsigned k = SizeK;                                              ///< The product's K.
  static constexpr unsigned rows = detail::is_same<Use, matrix_b> ? SizeK : SizeM;  ///< The matrix's height.
  static constexpr unsigned cols = detail::is_same<Use, matrix_a> ? SizeK : SizeN;  ///< The matrix's width.

  /// The elements in each lane, duplicates and padding included. It depends on the target.
  static constexpr int num_elements =
      detail::slots_under<Schedule, detail::map_for<Use, rows, cols, T, Layout, Schedule>>;

  /// This lane's elements. `x[i]` is the same matrix element in all accumulators of one M, N and scheduler,
  /// whatever their type and layout, so long as the scheduler is not cooperative. They start on a multiple of 16 bytes,
  /// or of the largest power of two that divides their size.
  alignas(detail::smaller(detail::even_part(num_elements * sizeof(T)), 16)) T x[num_elements];

  /// `x[i]`.
  MFMAFRAG_DEVICE T& operator[](unsigned i) { return x[i]; }
  /// `x[i]`.
  MFMAFRAG_DEVICE const T& operator[](unsigned i) const { return x[i]; }

  /// Brings a cooperative result of `apply_data_layout` into the arrangement that its layout usually has.
  template <class Usual, class = char[detail::is_same<Usual, typename detail::underlying_schedule<Schedule>::type> &&
                                              !detail::is_same<Usual, Schedule>
                                          ? 1
                                          : -1]>
  MFMAFRAG_DEVICE operator fragment<Use, SizeM, SizeN, SizeK, T, Layout, Usual>() const {
    using result_type = fragment<Use, SizeM, SizeN, SizeK, T, Layout, Usual>;
    result_type result;
    detail::from_words(result.x, detail::relayout<detail::map_of<fragment>, detail::map_of<result_type>, sizeof(T)>(
                                     detail::to_words(x)));
    return result;
  }
};

/// Sets every element to `value`, which is converted as by `convert_value`.
/// @param frag   A fragment or a vector.
/// @param value  Any number.
template <class Fragment, class Value>
MFMAFRAG_DEVICE void fill_fragment(Fragment& frag, Value value) {
  detail::refuse_layout<Value>();
  const auto element = mfmafrag::convert_value<typename Fragment::element_type>(value);
  MFMAFRAG_UNROLL
  for (int i = 0; i < detail::slots_of<detail::map_of<Fragment>>; ++i) frag.x[i] = element;
}

}  // namespace mfmafrag
