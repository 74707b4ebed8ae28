/// \file
/// `hip_bfloat16` on the emulator.
#pragma once

#include <iosfwd>

#include "detail/small_float.hpp"

/// HIP's older bfloat16 class.
struct hip_bfloat16 {
  /// Asks for rounding toward zero.
  enum truncate_t : int { truncate };

  hip_bfloat16() = default;
  explicit hip_bfloat16(float value) : data(mfmafrag_emulator::detail::narrow(format, value)) {}
  hip_bfloat16(float value, truncate_t /*tag*/)
      : data(mfmafrag_emulator::detail::narrow(format, value, mfmafrag_emulator::detail::rounding::toward_zero)) {}
  hip_bfloat16& operator=(float value) { return *this = hip_bfloat16(value); }
  operator float() const { return mfmafrag_emulator::detail::widen(format, data); }

  static hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
  static hip_bfloat16 round_to_bfloat16(float value, truncate_t tag) { return {value, tag}; }

  unsigned short data;  ///< The bits.

 private:
  static constexpr auto format = mfmafrag_emulator::detail::formats::bf16;
};

MFMAFRAG_EMULATOR_OPERATORS(hip_bfloat16, static_cast<float>, hip_bfloat16)

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const hip_bfloat16& value) {
  return stream << static_cast<float>(value);
}
