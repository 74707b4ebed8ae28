// A tuple, for code that can include no standard header.
#pragma once

#include "config.hpp"

namespace mfmafrag::detail {

/// An aggregate, so that it can be `__shared__`. It takes no more room than a struct of its items.
template <class First, class... Rest>
struct chain {
  First first;
  chain<Rest...> rest;
};
template <class Last>
struct chain<Last> {
  Last first;
};

template <class First, class... Rest>
MFMAFRAG_HOST_DEVICE chain<First, Rest...> chain_of(const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return {first};
  } else {
    return {first, detail::chain_of(rest...)};
  }
}

template <int Index, class Chain>
MFMAFRAG_HOST_DEVICE auto& item(Chain& all) {
  if constexpr (Index == 0) {
    return all.first;
  } else {
    return detail::item<Index - 1>(all.rest);
  }
}

template <int... Index>
struct indices {};

template <int Begin, int End, int... Last>
MFMAFRAG_CONSTEXPR auto counted_up() {
  if constexpr (Begin == End) {
    return indices<Last...>();
  } else {
    return detail::counted_up<Begin, End - 1, End - 1, Last...>();
  }
}

/// Those from `Begin` to before `End`, and then `Last`.
template <int Begin, int End, int... Last>
using indices_from = decltype(detail::counted_up<Begin, End, Last...>());

}  // namespace mfmafrag::detail
