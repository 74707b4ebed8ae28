/// @file
/// Outputs that do something to the sums, and pass them on to another: an epilogue, a gate, a second result.
#pragma once

#include "alternate.hpp"
#include "detail/operand/optional_number.hpp"
#include "view_output.hpp"

namespace mfmafrag {

/// The epilogue that leaves the sums as they are.
struct no_epilogue {
  /// An epilogue changes `sums` in place, or returns an accumulator of the same shape and any element type.
  /// `sums` is an accumulator of any shape, at (`row`, `col`) of D, and `part` says how much of D there is
  /// from there on; the sums beyond that are zero. One whole wave calls it, so it must not synchronise the workgroup.
  ///
  /// It may take a fifth argument, an `int`: the number of the batch or the group. With groups, `row` counts the
  /// product's rows from the first group's on, before any scattering, and `part` ends with the group.
  template <class Fragment>
  MFMAFRAG_DEVICE void operator()([[maybe_unused]] Fragment& sums, [[maybe_unused]] int row, [[maybe_unused]] int col,
                                  [[maybe_unused]] bounds part) const {}
};

/// For `gated`: x / (1 + e^-x), which makes SwiGLU.
struct silu_gate {
  /// By the hardware's approximations, to within a few units in the last place.
  MFMAFRAG_DEVICE float operator()(float x) const {
    return x * detail::approximate_reciprocal(1 + fast_exp2(-1.44269504F * x));
  }
};

/// GELU in its form with tanh, which makes GeGLU.
struct gelu_gate {
  /// Likewise.
  MFMAFRAG_DEVICE float operator()(float x) const {
    return x * detail::approximate_reciprocal(1 + fast_exp2(x * (-2.30220820F - 0.102943240F * x * x)));
  }
};

/// The greater of x and 0, which makes ReGLU.
struct relu_gate {
  /// NaN stays.
  MFMAFRAG_DEVICE float operator()(float x) const { return x < 0 ? 0 : x; }
};

/// What `with_epilogue`, `gated` and `beside` return.
///
/// @tparam Step  Unspecified.
/// @tparam Next  The output that gets the step's result.
template <class Step, class Next>
struct chained_output {
  /// @private
  static constexpr bool is_valid = detail::is_valid_part<Step> && detail::is_valid_part<Next>;
  /// As for any output.
  static constexpr int run = detail::larger(Step::run, Step::narrowing* detail::run_of<Next>);

  Step step;  ///< Unspecified.
  Next next;  ///< The output that gets the step's result.

  /// Takes `sums` at the place `at`, as any output does.
  template <class Sums, class Place = output_place>
  MFMAFRAG_DEVICE void store(const Sums& sums, const Place& at) const {
    next.store(step(sums, at), detail::narrowed<Step::narrowing>(at));
  }
};

namespace detail {

// A step returns a fragment that has one column for every `narrowing` of the sums, of which it must see `run` together.

template <class Result, class Sums>
MFMAFRAG_CONSTEXPR bool can_stand_for() {
  if constexpr (kind_of<Result> != operand_kind::matrix) {
    return false;
  } else {
    return Result::rows == Sums::rows && Result::cols == Sums::cols && !Result::schedule_type::cooperative;
  }
}

/// @cond
#define MFMAFRAG_WRONG_RESULT_OF_EPILOGUE                                                                      \
  "mfmafrag: an epilogue returns nothing, or a fragment that has the rows and columns of the sums and is not " \
  "cooperative; for a result of another shape, pass an output in place of D"
/// @endcond

/// An epilogue may return a reference to the sums.
template <class Result>
struct value_of {
  using type = remove_const<Result>;
};
template <class Result>
struct value_of<Result&> : value_of<Result> {};

/// As `call_with_optional` calls it. nvcc lets nobody ask that about its result outside a device function.
template <class Epilogue, class Sums, class... Number>
using result_with = typename value_of<decltype((*pointer_to<const Epilogue>())(*pointer_to<Sums>(), 0, 0, bounds(0, 0),
                                                                               Number()...))>::type;
template <class Epilogue, class Sums, bool TakesNumber = takes_number<const Epilogue, Sums, int, int, bounds>>
struct epilogue_result {
  using type = result_with<Epilogue, Sums, int>;
};
template <class Epilogue, class Sums>
struct epilogue_result<Epilogue, Sums, false> {
  using type = result_with<Epilogue, Sums>;
};
template <class Epilogue, class Sums>
using result_of_epilogue = typename epilogue_result<Epilogue, Sums>::type;

/// Sets the sums that lie beyond `part` to zero.
template <class Sums>
MFMAFRAG_DEVICE void clear_beyond(Sums& sums, bounds part) {
  detail::await_products<Sums>();
  detail::fill_outside<map_of<Sums>>(sums, 0, oriented<Sums, row_major>::limit(part), 0);
}

template <class Epilogue>
struct epilogue_step {
  static constexpr int run = 1, narrowing = 1;
  Epilogue epilogue;

  template <class Sums, class Place>
  MFMAFRAG_DEVICE auto operator()(Sums sums, const Place& at) const {
    // An epilogue may count on `x[i]` being as in a fragment of its own making.
    if constexpr (has_unusual_order<Sums>) {
      return (*this)(mfmafrag::apply_fragment<usual_sums<Sums>>(sums), at);
    } else {
      detail::clear_beyond(sums, at.part);
      using result = result_of_epilogue<Epilogue, Sums>;
      if constexpr (is_same<result, void>) {
        detail::call_with_optional(at.batch, epilogue, sums, at.row, at.col, at.part);
        return sums;
      } else {
        static_assert(can_stand_for<result, Sums>(), MFMAFRAG_WRONG_RESULT_OF_EPILOGUE);
        return detail::call_with_optional(at.batch, epilogue, sums, at.row, at.col, at.part);
      }
    }
  }
};

template <class Sum>
using real_for = conditional<is_same<Sum, double>, double, float>;

template <class Function>
struct gate_step {
  static constexpr int run = 2, narrowing = 2;
  Function function;

  template <class Sums, class Place>
  MFMAFRAG_DEVICE auto operator()(const Sums& sums, const Place& /*at*/) const {
    const auto halves = mfmafrag::alternate_cols(sums);
    return mfmafrag::map_elements(of_pair<typename Sums::element_type>{function}, halves.even, halves.odd);
  }

 private:
  template <class Sum>
  struct of_pair {
    using real = real_for<Sum>;
    const Function& function;

    MFMAFRAG_DEVICE real operator()(Sum gate_sum, Sum value_sum) const {
      const real gate = mfmafrag::convert_value<real>(gate_sum), value = mfmafrag::convert_value<real>(value_sum);
      if constexpr (takes_only<void, const Function, real>) {
        return function(gate) * value;
      } else {
        return function(gate, value);
      }
    }
  };
};

template <class Second>
struct beside_step {
  static constexpr int run = run_of<Second>, narrowing = 1;
  static constexpr bool is_valid = is_valid_part<Second>;
  Second second;
  long long stride;

  template <class Sums, class Place>
  MFMAFRAG_DEVICE Sums operator()(const Sums& sums, Place at) const {
    at.stride = stride;
    second.store(sums, at);
    return sums;
  }
};

}  // namespace detail

/// The output that runs an epilogue, such as `no_epilogue` describes, and gives the result to `next`.
///
/// @param epilogue  It is copied.
/// @param next      An output or a view.
template <class Epilogue, class Next>
MFMAFRAG_HOST_DEVICE chained_output<detail::epilogue_step<Epilogue>, detail::as_output<Next>> with_epilogue(
    const Epilogue& epilogue, const Next& next) {
  return {{epilogue}, {next}};
}

/// The output of a gated linear unit, whose weights alternate column by column: the product's column 2j is a gate, and
/// 2j + 1 its value. `next` gets half as many columns, of `float`, or `double` if the sums are.
///
/// @param function  Column j is `function(gate) * value`, as for `silu_gate()`, or else
///                  `function(gate, value)`.
/// @param next      An output or a view.
template <class Function, class Next>
MFMAFRAG_HOST_DEVICE chained_output<detail::gate_step<Function>, detail::as_output<Next>> gated(
    const Function& function, const Next& next) {
  return {{function}, {next}};
}

/// The output that gives the same sums to two others.
///
/// @param first, second  Outputs or views. On Hopper only `first` can be stored while the next tile is multiplied.
/// @param second_stride  For batches: in elements, from one of `second`'s results to the next.
template <class First, class Second>
MFMAFRAG_HOST_DEVICE chained_output<detail::beside_step<detail::as_output<Second>>, detail::as_output<First>> beside(
    const First& first, const Second& second, long long second_stride = 0) {
  return {{{second}, second_stride}, {first}};
}

}  // namespace mfmafrag
