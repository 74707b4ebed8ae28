// A vector of narrow elements seen as whole registers.
#pragma once

#include "vector.hpp"

namespace rocwmma {

/// A register of integers is an integer of their sign, and one of narrow floating-point numbers a float.
template <class T>
struct PackTraits {
  static constexpr uint32_t PackRatio = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
  using UnpackedT = T;
  using PackedT =
      conditional_t<sizeof(T) == 8, T,
                    conditional_t<is_integral_v<T>, conditional_t<is_signed_v<T>, int32_t, uint32_t>, float>>;
};

template <class T>
struct PackUtil {
  using Traits = PackTraits<T>;
  using PackedT = typename Traits::PackedT;
  using UnpackedT = T;

  template <uint32_t Size>
  static MFMAFRAG_HOST_DEVICE auto pack(const VecT<T, Size>& v) {
    static_assert(Size % Traits::PackRatio == 0, "rocwmma: only a vector that fills whole registers can be packed");
    return mfmafrag::detail::bit_cast<VecT<PackedT, Size / Traits::PackRatio>>(v);
  }
  template <uint32_t Size>
  static MFMAFRAG_HOST_DEVICE auto unpack(const VecT<PackedT, Size>& v) {
    return mfmafrag::detail::bit_cast<VecT<T, Size * Traits::PackRatio>>(v);
  }
};

}  // namespace rocwmma
