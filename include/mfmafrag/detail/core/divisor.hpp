// Division by a number that the host knows before a launch. A GPU has no instruction that divides, and a block waits
// for several quotients before its first load. This takes a multiplication and a shift (Granlund and Montgomery, 1994).
#pragma once

#include "config.hpp"

namespace mfmafrag::detail {

/// It and what it divides are below 2^31.
class divisor {
 public:
  MFMAFRAG_CONSTEXPR explicit divisor(unsigned value) : value_(value) {
    while (1ULL << (shift_ - 31) < value) ++shift_;
    if (value > 0) multiplier_ = static_cast<unsigned>(((1ULL << shift_) + value - 1) / value);
  }

  // NOLINTNEXTLINE(google-explicit-constructor): in all but division it is its value.
  MFMAFRAG_CONSTEXPR operator unsigned() const { return value_; }

  friend MFMAFRAG_CONSTEXPR unsigned operator/(unsigned number, const divisor& by) {
    return static_cast<unsigned>(1ULL * number * by.multiplier_ >> by.shift_);
  }

 private:
  unsigned value_, multiplier_ = 0, shift_ = 31;
};

}  // namespace mfmafrag::detail
