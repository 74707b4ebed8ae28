// The small formats as their specifications tabulate them. Nothing here comes from the library.
#pragma once

#include <cmath>
#include <vector>

namespace reference {

enum class specials {
  none,        // FP6 and FP4: every code is a number.
  ieee,        // OCP E5M2: the highest exponent is infinity and NaN.
  top_is_nan,  // OCP E4M3: only all ones is NaN.
  fnuz,        // What would be -0 is NaN.
};

struct format {
  int exponent_bits;
  int mantissa_bits;
  int bias;
  specials special;
  double smallest;  // As published, to check the rest by.
  double largest;

  int codes() const { return 2 << (exponent_bits + mantissa_bits); }

  double decode(int code) const {
    const int steps = 1 << mantissa_bits, sign = codes() / 2;
    const int mantissa = code % steps, exponent = code % sign / steps;
    double value = exponent == 0 ? std::ldexp(1.0 * mantissa / steps, 1 - bias)
                                 : std::ldexp(1 + 1.0 * mantissa / steps, exponent - bias);
    if (special == specials::ieee && exponent == sign / steps - 1) value = mantissa == 0 ? INFINITY : NAN;
    if (special == specials::top_is_nan && code % sign == sign - 1) value = NAN;
    if (special == specials::fnuz && code == sign) value = NAN;
    return code < sign ? value : -value;
  }

  /// The nearest finite value, by search. Of two, that with the even code.
  double round(double value) const {
    if (std::isnan(value)) return special == specials::none ? largest : value;
    const double wanted = std::fmin(std::fabs(value), largest);
    double best = 0;
    for (int code = 1; code < codes() / 2; ++code) {
      const double middle = (best + decode(code)) / 2;
      if (wanted > middle || (wanted == middle && code % 2 == 0)) best = decode(code);
    }
    return best == 0 && special == specials::fnuz ? 0 : std::copysign(best, value);
  }
};

inline constexpr format e4m3 = {4, 3, 7, specials::top_is_nan, 0x1p-9, 448};
inline constexpr format e5m2 = {5, 2, 15, specials::ieee, 0x1p-16, 57344};
inline constexpr format e4m3_fnuz = {4, 3, 8, specials::fnuz, 0x1p-10, 240};
inline constexpr format e5m2_fnuz = {5, 2, 16, specials::fnuz, 0x1p-17, 57344};
inline constexpr format e2m3 = {2, 3, 1, specials::none, 0.125, 7.5};
inline constexpr format e3m2 = {3, 2, 3, specials::none, 0.0625, 28};
inline constexpr format e2m1 = {2, 1, 1, specials::none, 0.5, 6};

/// Equal in value and sign, or both NaN.
inline bool identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Codes without gaps, one bit at a time from each byte's lowest.
inline std::vector<unsigned char> pack_codes(const std::vector<int>& codes, int bits) {
  std::vector<unsigned char> bytes((codes.size() * bits + 7) / 8);
  for (std::size_t i = 0; i < codes.size() * bits; ++i) bytes[i / 8] |= (codes[i / bits] >> i % bits & 1) << i % 8;
  return bytes;
}

}  // namespace reference
