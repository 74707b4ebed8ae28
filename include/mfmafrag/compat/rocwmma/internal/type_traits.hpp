// Type traits, limits, and stream output for the narrow floating-point types.
#pragma once

#include "utility/numeric_limits.hpp"
#include "utility/type_traits.hpp"

#ifndef __HIPCC_RTC__
#include <cfloat>
#include <cmath>
#include <ostream>

namespace rocwmma::detail {

template <class T>
inline constexpr bool lacks_stream_output =
    mfmafrag::format_of<T> == mfmafrag::number_format::f16 || is_same_v<T, float8_t> || is_same_v<T, bfloat8_t> ||
    is_same_v<T, float8_fnuz_t> || is_same_v<T, bfloat8_fnuz_t>;

}  // namespace rocwmma::detail

// _Float16 has no namespace of its own in which lookup could find an operator.
// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {

template <class T, enable_if_t<rocwmma::detail::lacks_stream_output<T>, int> = 0>
ostream& operator<<(ostream& stream, const T& value) {
  return stream << rocwmma::convert<float>(value);
}

}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
#endif
