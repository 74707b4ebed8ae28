// The standard type traits that namespace rocwmma has. They are std's own, so that a program may use both namespaces.
// hipRTC has no standard header, and there they are made of clang's builtins.
#pragma once

#ifndef __HIPCC_RTC__
#include <type_traits>

#define MFMAFRAG_PREDICATE(name) \
  using std::name;               \
  using std::name##_v;
#define MFMAFRAG_TRANSFORM(name, builtin) \
  using std::name;                        \
  using std::name##_t;
#else
#define MFMAFRAG_PREDICATE(name)               \
  template <class T>                           \
  struct name : bool_constant<__##name(T)> {}; \
  template <class T>                           \
  inline constexpr bool name##_v = __##name(T);
#define MFMAFRAG_TRANSFORM(name, builtin) \
  template <class T>                      \
  struct name {                           \
    using type = builtin(T);              \
  };                                      \
  template <class T>                      \
  using name##_t = typename name<T>::type;
#endif

namespace rocwmma {

#ifndef __HIPCC_RTC__
using std::bool_constant;
using std::conditional;
using std::conditional_t;
using std::enable_if;
using std::enable_if_t;
using std::false_type;
using std::integral_constant;
using std::true_type;
MFMAFRAG_PREDICATE(is_convertible)
MFMAFRAG_PREDICATE(is_same)
#else
template <class T, T Value>
struct integral_constant {
  using value_type = T;
  using type = integral_constant;
  static constexpr T value = Value;
  constexpr operator T() const { return Value; }
  constexpr T operator()() const { return Value; }
};
template <bool Value>
using bool_constant = integral_constant<bool, Value>;
using false_type = bool_constant<false>;
using true_type = bool_constant<true>;

template <bool Condition, class Then, class Else>
struct conditional {
  using type = Then;
};
template <class Then, class Else>
struct conditional<false, Then, Else> {
  using type = Else;
};
template <bool Condition, class Then, class Else>
using conditional_t = typename conditional<Condition, Then, Else>::type;

template <bool Condition, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  using type = T;
};
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;

template <class From, class To>
inline constexpr bool is_convertible_v = __is_convertible(From, To);
template <class From, class To>
struct is_convertible : bool_constant<is_convertible_v<From, To>> {};
template <class Left, class Right>
inline constexpr bool is_same_v = __is_same(Left, Right);
template <class Left, class Right>
struct is_same : bool_constant<is_same_v<Left, Right>> {};
#endif

MFMAFRAG_PREDICATE(is_arithmetic)
MFMAFRAG_PREDICATE(is_array)
MFMAFRAG_PREDICATE(is_const)
MFMAFRAG_PREDICATE(is_floating_point)
MFMAFRAG_PREDICATE(is_function)
MFMAFRAG_PREDICATE(is_integral)
MFMAFRAG_PREDICATE(is_lvalue_reference)
MFMAFRAG_PREDICATE(is_reference)
MFMAFRAG_PREDICATE(is_rvalue_reference)
MFMAFRAG_PREDICATE(is_signed)
MFMAFRAG_PREDICATE(is_standard_layout)
MFMAFRAG_PREDICATE(is_trivial)
MFMAFRAG_PREDICATE(is_void)

MFMAFRAG_TRANSFORM(add_lvalue_reference, __add_lvalue_reference)
MFMAFRAG_TRANSFORM(add_pointer, __add_pointer)
MFMAFRAG_TRANSFORM(add_rvalue_reference, __add_rvalue_reference)
MFMAFRAG_TRANSFORM(decay, __decay)
MFMAFRAG_TRANSFORM(remove_const, __remove_const)
MFMAFRAG_TRANSFORM(remove_cv, __remove_cv)
MFMAFRAG_TRANSFORM(remove_extent, __remove_extent)
MFMAFRAG_TRANSFORM(remove_reference, __remove_reference_t)
MFMAFRAG_TRANSFORM(remove_volatile, __remove_volatile)

#undef MFMAFRAG_PREDICATE
#undef MFMAFRAG_TRANSFORM

template <class T>
using enable_if_arithmetic_t = enable_if_t<is_arithmetic_v<T>>;
template <class T>
using enable_if_integral_t = enable_if_t<is_integral_v<T>>;
template <class T>
using enable_if_signed_t = enable_if_t<is_signed_v<T>>;

}  // namespace rocwmma
