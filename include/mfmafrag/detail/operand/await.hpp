// The wait that goes before the library reads an accumulator.
#pragma once

#include "../../fragment.hpp"
#include "../device/vendor.hpp"
#include "../isa/amd/hazards.hpp"

namespace mfmafrag::detail {

/// The most wait states that the product which wrote an operand can need. Only an accumulator has one.
template <class Operand, class = void>
inline constexpr int pending_states = 0;
template <class Fragment>
inline constexpr int pending_states<Fragment, decltype(void(Fragment::k), void(typename Fragment::use_type()))> =
    is_same<typename Fragment::use_type, accumulator>
        ? wait_states_to_end(tile_height(current_target(), native_schedule<Fragment>::template arranged<false>),
                             sizeof(typename Fragment::element_type))
        : 0;

template <class... Operands>
MFMAFRAG_CONSTEXPR int most_pending_states() {
  int most = 0;
  ((most = larger(most, pending_states<Operands>)), ...);
  return most;
}

/// The products that wrote any of `Operands` have ended, whatever branches came since.
template <class... Operands>
MFMAFRAG_DEVICE void await_products() {
  constexpr int states = most_pending_states<Operands...>();
  if constexpr (states > 0) await_sums<states>();
}

}  // namespace mfmafrag::detail
