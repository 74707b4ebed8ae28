// What healthy matrix cores may lose in a sum, by the published models of their arithmetic.
#pragma once

#include <string>

#include <support/device.hpp>
#include <support/matrix.hpp>

namespace support {

/// Whether the device's architecture starts with `family`, such as gfx11.
inline bool device_is(const char* family) { return current_device().architecture.rfind(family, 0) == 0; }

/// How a matrix instruction keeps its running sum.
enum class running_sum { rounded, truncated_to_bf16 };

/// The tolerance for a sum of `depth` products that IEEE arithmetic would get exactly, as with small integers.
/// `largest` bounds every product and partial sum. It asks for equality, but for 16-bit floats on gfx11.
///
/// gfx11 adds two products and the sum at a time, on a grid of at most 2^-24 of the largest. A term of the other
/// sign than the sum comes out one step too large, so -1 + 3 * 8 + 8 * 4 is 55.0000038. With the rounding of the
/// result, a pair of products loses at most 2^-22 of `largest`. The bare instruction with a bf16 result then
/// truncates, which turns the least shortfall into a whole last place.
inline tolerance exact_sum_tolerance(int input_bits, int depth, double largest,
                                     running_sum kept = running_sum::rounded) {
  if (input_bits != 16 || !device_is("gfx11")) return {};
  const int pairs = (depth + 1) / 2;
  return {pairs * largest * (kept == running_sum::rounded ? 0x1p-22 : 0x1p-22 + 0x1p-7)};
}

/// How many products an f16 accumulator takes in between two roundings.
inline int products_per_f16_rounding() {
  return device_is("gfx11") ? 2 : device_is("gfx120") || device_is("gfx12-") ? 4 : 16;
}

}  // namespace support
