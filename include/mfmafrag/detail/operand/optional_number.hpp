// Calling a user's function whose last parameter, such as the number of a batch, is optional.
#pragma once

#include "../../matrix_view.hpp"

namespace mfmafrag::detail {

/// Converts to an integer and to nothing else.
struct any_integer {
  template <class T, class = decltype(*pointer_to<conditional<is_same<T, bool>, float, T>>() %= 2)>
  MFMAFRAG_CONSTEXPR operator T() const {
    return 0;
  }
};

template <class Void, class Function, class... Arguments>
inline constexpr bool takes_only = false;
template <class Function, class... Arguments>
inline constexpr bool
    takes_only<decltype(void((*pointer_to<Function>())(*pointer_to<Arguments>()...))), Function, Arguments...> = true;

/// The braces keep a generic function from being instantiated with `any_integer`.
template <class Void, class Function, class... Arguments>
inline constexpr bool takes_integer_too = false;
template <class Function, class... Arguments>
inline constexpr bool takes_integer_too<
    decltype(void((*pointer_to<Function>())(*pointer_to<Arguments>()..., {any_integer()}))), Function, Arguments...> =
    true;

/// Whether the function needs one more argument, or has an integer there with a default.
template <class Function, class... Arguments>
inline constexpr bool takes_number =
    !takes_only<void, Function, Arguments...> || takes_integer_too<void, Function, Arguments...>;

/// Passes `number` last if the function takes it.
template <class Function, class Sums, class... More>
MFMAFRAG_DEVICE decltype(auto) call_with_optional([[maybe_unused]] int number, Function& function, Sums& sums,
                                                  More... more) {
  if constexpr (!takes_number<Function, Sums, More...>) {
    return function(sums, more...);
  } else {
    return function(sums, more..., number);
  }
}

}  // namespace mfmafrag::detail
