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

template <int Begin, int End, int... Found>
struct index_range : index_range<Begin, End - 1, End - 1, Found...> {};
template <int Begin, int... Found>
struct index_range<Begin, Begin, Found...> {
  using type = indices<Found...>;
};

template <int Begin, int End>
using indices_from = typename index_range<Begin, End>::type;

}  // namespace mfmafrag::detail
