// rocWMMA's two kinds of vector. There `VecT` extends HIP_vector_type; here it converts to and from that.
#pragma once

#include "types.hpp"

namespace rocwmma {
namespace detail {

enum class vector_kind {
  plain,     // Aligned as one element, and made of one value by repeating it.
  like_hip,  // Aligned as a whole, and up to four elements have names.
};

template <class T, uint32_t Size, vector_kind Kind>
inline constexpr size_t vector_alignment =
    Kind == vector_kind::plain ? alignof(T)
                               : mfmafrag::detail::smaller(mfmafrag::detail::even_part(Size * sizeof(T)), 16);

template <class T, uint32_t Size, bool Named>
struct elements {
  T data[Size];
  template <class Self>
  static MFMAFRAG_CONSTEXPR auto& at(Self& self, size_t i) {
    return self.data[i];
  }
};

#define MFMAFRAG_NAMED_ELEMENTS(size, choice, ...)                              \
  template <class T>                                                            \
  struct elements<T, size, true> {                                              \
    T __VA_ARGS__;                                                              \
    template <class Self>                                                       \
    static MFMAFRAG_CONSTEXPR auto& at(Self& self, [[maybe_unused]] size_t i) { \
      return choice;                                                            \
    }                                                                           \
  };
MFMAFRAG_NAMED_ELEMENTS(1, self.x, x)
MFMAFRAG_NAMED_ELEMENTS(2, i == 0 ? self.x : self.y, x, y)
MFMAFRAG_NAMED_ELEMENTS(3, i == 0 ? self.x : i == 1 ? self.y : self.z, x, y, z)
MFMAFRAG_NAMED_ELEMENTS(4, i == 0 ? self.x : i == 1 ? self.y : i == 2 ? self.z : self.w, x, y, z, w)
#undef MFMAFRAG_NAMED_ELEMENTS

/// From HIP 7 on, a HIP_vector_type that is made of one value has zeros after it.
#if defined(HIP_VERSION_MAJOR) && HIP_VERSION_MAJOR < 7
inline constexpr bool hip_repeats_a_value = true;
#else
inline constexpr bool hip_repeats_a_value = false;
#endif

template <class T, uint32_t Size, vector_kind Kind>
struct alignas(vector_alignment<T, Size, Kind>) vector : elements<T, Size, Kind == vector_kind::like_hip && Size <= 4> {
 private:
  using base = elements<T, Size, Kind == vector_kind::like_hip && Size <= 4>;
  template <class Value>
  using if_scalar = enable_if_t<is_convertible_v<Value, T> || is_arithmetic_v<Value>>;

  template <class Value>
  static MFMAFRAG_CONSTEXPR vector repeated(Value value) {
    vector result = {};
    for (uint32_t i = 0; i < Size; ++i) result[i] = static_cast<T>(value);
    return result;
  }

 public:
  using value_type = T;

  vector() = default;
  template <class... Values, class = enable_if_t<sizeof...(Values) == Size && (Size > 1)>>
  MFMAFRAG_CONSTEXPR vector(Values... values) : base{static_cast<T>(values)...} {}
  template <class Value, class = if_scalar<Value>>
  MFMAFRAG_CONSTEXPR explicit vector(Value value) : base{} {
    const uint32_t count = Kind == vector_kind::plain || hip_repeats_a_value ? Size : 1;
    for (uint32_t i = 0; i < count; ++i) (*this)[i] = static_cast<T>(value);
  }

  // These are templates because HIP has only four sizes.
  template <unsigned Length, class = enable_if_t<Length == Size>>
  MFMAFRAG_HOST_DEVICE vector(const HIP_vector_type<T, Length>& other) {
    mfmafrag::detail::copy_bytes(this, &other, sizeof(vector));
  }
  template <unsigned Length, class = enable_if_t<Length == Size>>
  MFMAFRAG_HOST_DEVICE operator HIP_vector_type<T, Length>() const {
    return mfmafrag::detail::bit_cast<HIP_vector_type<T, Length>>(*this);
  }

  static MFMAFRAG_CONSTEXPR uint32_t size() { return Size; }
  MFMAFRAG_CONSTEXPR T& operator[](size_t i) { return base::at(*this, i); }
  MFMAFRAG_CONSTEXPR const T& operator[](size_t i) const { return base::at(*this, i); }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define MFMAFRAG_ON_EACH(symbol)                                                                         \
  MFMAFRAG_CONSTEXPR vector& operator symbol## = (const vector& other) {                                 \
    for (uint32_t i = 0; i < Size; ++i) (*this)[i] = static_cast<T>((*this)[i] symbol other[i]);         \
    return *this;                                                                                        \
  }                                                                                                      \
  template <class Value, class = if_scalar<Value>>                                                       \
  MFMAFRAG_CONSTEXPR vector& operator symbol## = (Value value) {                                         \
    return *this symbol## = repeated(value);                                                             \
  }                                                                                                      \
  friend MFMAFRAG_CONSTEXPR vector operator symbol(vector a, const vector& b) { return a symbol## = b; } \
  template <class Value, class = if_scalar<Value>>                                                       \
  friend MFMAFRAG_CONSTEXPR vector operator symbol(vector a, Value b) {                                  \
    return a symbol## = b;                                                                               \
  }                                                                                                      \
  template <class Value, class = if_scalar<Value>>                                                       \
  friend MFMAFRAG_CONSTEXPR vector operator symbol(Value a, const vector& b) {                           \
    return repeated(a) symbol b;                                                                         \
  }
  MFMAFRAG_ON_EACH(+)
  MFMAFRAG_ON_EACH(-)
  MFMAFRAG_ON_EACH(*)
  MFMAFRAG_ON_EACH(/)
  MFMAFRAG_ON_EACH(%)
  MFMAFRAG_ON_EACH(&)
  MFMAFRAG_ON_EACH(|)
  MFMAFRAG_ON_EACH(^)
  MFMAFRAG_ON_EACH(<<)
  MFMAFRAG_ON_EACH(>>)
#undef MFMAFRAG_ON_EACH
  // NOLINTEND(bugprone-macro-parentheses)

  friend MFMAFRAG_CONSTEXPR vector operator-(vector a) {
    for (uint32_t i = 0; i < Size; ++i) a[i] = static_cast<T>(-a[i]);
    return a;
  }
  friend MFMAFRAG_CONSTEXPR vector operator~(const vector& a) { return a ^ -1; }
};

}  // namespace detail

template <class T, uint32_t Size>
using VecT = detail::vector<T, Size, detail::vector_kind::like_hip>;
template <class T, uint32_t Size>
using non_native_vector_base = detail::vector<T, Size, detail::vector_kind::plain>;

template <class Vector>
struct VecTraits {};
template <class T, uint32_t Size, detail::vector_kind Kind>
struct VecTraits<detail::vector<T, Size, Kind>> {
  template <class Element = T, uint32_t Length = Size>
  using VecT = detail::vector<Element, Length, Kind>;
  using DataT = T;
  static constexpr uint32_t VecSize = Size;
  static MFMAFRAG_CONSTEXPR uint32_t size() { return Size; }
};
template <class T, unsigned Size>
struct VecTraits<HIP_vector_type<T, Size>> : VecTraits<VecT<T, Size>> {};

}  // namespace rocwmma
