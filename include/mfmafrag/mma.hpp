/// @file
/// The matrix product, and which types a target multiplies natively.
#pragma once

#include "detail/operand/product.hpp"
#include "fragment.hpp"

namespace mfmafrag {

/// Whether a target's matrix cores multiply `ElementA` by `ElementB` into an accumulator of type `Accumulator`.
///
/// Without an argument it answers for the target being compiled for, and so says no in the host pass.
///
/// @tparam ElementA, ElementB, Accumulator  The element types of the three fragments.
/// @param gpu                               From `device_target` or `find_target`.
template <class ElementA, class ElementB, class Accumulator>
MFMAFRAG_CONSTEXPR bool is_native(target gpu = current_target()) {
  return detail::product<ElementA, ElementB>::sums_into(format_of<Accumulator>) &&
         detail::product<ElementA, ElementB>::is_native(gpu);
}

/// D = A B + C. D may be C.
///
/// Integers may be signed or unsigned, each operand on its own, and their sums wrap. Where the target has no
/// instruction for the types, this does not compile, unless the target has no matrix cores at all or
/// `MFMAFRAG_SOFTWARE_FALLBACK` is defined.
///
/// @param d     The accumulator that gets the result.
/// @param a, b  A `matrix_a` and a `matrix_b` of the same product and scheduler.
/// @param c     The accumulator that is added.
template <class FragmentD, class FragmentA, class FragmentB, class FragmentC>
MFMAFRAG_DEVICE void mma_sync(FragmentD& d, const FragmentA& a, const FragmentB& b, const FragmentC& c) {
  detail::multiply_add<detail::usual_mixing>(d, a, b, c);
}

/// Asks `mma_sync` to saturate: `mma_sync(d, a, b, c, saturating())`.
struct saturating {};

/// D = A B + C for integers. The exact sum is clamped to the range of D's type, once.
///
/// The instructions' own clamp is not used: MFMA has none, and it would act at every step along K.
template <class FragmentD, class FragmentA, class FragmentB, class FragmentC>
MFMAFRAG_DEVICE void mma_sync(FragmentD& d, const FragmentA& a, const FragmentB& b, const FragmentC& c,
                              saturating /*mode*/) {
  using T = typename FragmentD::element_type;
  constexpr bool integers =
      detail::is_integer(format_of<T>) && detail::is_integer(format_of<typename FragmentC::element_type>);
  static_assert(integers, "mfmafrag: only integer sums saturate; leave saturating() out");
  static_assert(FragmentA::cols <= 0x7fffffff / (255 * 255),
                "mfmafrag: a saturating product needs a K of 33025 at most");
  if constexpr (integers) {
    detail::integer_sums<FragmentD> exact;
    detail::integer_sums<FragmentC> zero = {};
    mfmafrag::mma_sync(exact, a, b, zero);
    const auto& start = detail::in_order_of<typename FragmentD::schedule_type>(c);
    MFMAFRAG_UNROLL
    for (int i = 0; i < FragmentD::num_elements; ++i) {
      d.x[i] = detail::saturate_to_integer<T>(static_cast<long long>(start.x[i]) + exact.x[i]);
    }
    detail::keep_beside_product(d.x);
  }
}

}  // namespace mfmafrag
