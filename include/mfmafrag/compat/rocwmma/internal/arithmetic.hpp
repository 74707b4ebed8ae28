// The operators that HIP's 8-bit floats lack, as does __half under PyTorch's flags. They compute in float,
// and round the result only when both operands have the same type.
#pragma once

#include "aliases.hpp"

namespace rocwmma::detail {

template <class T>
inline constexpr bool lacks_operators =
#if defined(__HIP_NO_HALF_OPERATORS__) && !ROCWMMA_NO_HALF
    __is_same(T, __half) ||
#endif
    __is_same(T, float8_t) || __is_same(T, bfloat8_t) || __is_same(T, float8_fnuz_t) || __is_same(T, bfloat8_fnuz_t);

template <class T>
inline constexpr bool is_operand = lacks_operators<T> || __is_same(T, float) || __is_same(T, int);

// Has a type only for the operands that these operators serve.
template <class Left, class Right,
          bool = (lacks_operators<Left> && is_operand<Right>) || (is_operand<Left> && lacks_operators<Right>)>
struct arithmetic {};
template <class Left, class Right>
struct arithmetic<Left, Right, true> {
  using type = mfmafrag::detail::conditional<__is_same(Left, Right), Left, float>;
};

}  // namespace rocwmma::detail

#define MFMAFRAG_ARITHMETIC(symbol)                                                                          \
  template <class Left, class Right, class Result = typename rocwmma::detail::arithmetic<Left, Right>::type> \
  MFMAFRAG_HOST_DEVICE Result operator symbol(const Left& a, const Right& b) {                               \
    return rocwmma::convert<Result>(rocwmma::convert<float>(a) symbol rocwmma::convert<float>(b));           \
  }                                                                                                          \
  template <class Left, class Right, class = typename rocwmma::detail::arithmetic<Left, Right>::type>        \
  MFMAFRAG_HOST_DEVICE Left& operator symbol## = (Left & a, const Right& b) {                                \
    return a = rocwmma::convert<Left>(a symbol b);                                                           \
  }
#define MFMAFRAG_COMPARISON(symbol)                                                                   \
  template <class Left, class Right, class = typename rocwmma::detail::arithmetic<Left, Right>::type> \
  MFMAFRAG_HOST_DEVICE bool operator symbol(const Left& a, const Right& b) {                          \
    return rocwmma::convert<float>(a) symbol rocwmma::convert<float>(b);                              \
  }

MFMAFRAG_ARITHMETIC(+)
MFMAFRAG_ARITHMETIC(-)
MFMAFRAG_ARITHMETIC(*)
MFMAFRAG_ARITHMETIC(/)
MFMAFRAG_COMPARISON(==)
MFMAFRAG_COMPARISON(!=)
MFMAFRAG_COMPARISON(<)
MFMAFRAG_COMPARISON(<=)
MFMAFRAG_COMPARISON(>)
MFMAFRAG_COMPARISON(>=)
#undef MFMAFRAG_ARITHMETIC
#undef MFMAFRAG_COMPARISON

template <class T, class = typename rocwmma::detail::arithmetic<T, T>::type>
MFMAFRAG_HOST_DEVICE T operator-(const T& value) {
  return rocwmma::convert<T>(-rocwmma::convert<float>(value));
}
