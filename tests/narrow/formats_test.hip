// Every code of every 4-, 6- and 8-bit format, and every point at which rounding to it changes.
#define MFMAFRAG_SOFTWARE_FALLBACK  // No target has instructions for both kinds of fp8.
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/narrow_types.hpp>

#include <algorithm>
#include <cfloat>
#include <support/test.hpp>

#include "reference.hpp"

namespace {

using namespace mfmafrag;

/// Each value, each tie between two, the numbers on either side of both, and what is out of range.
template <class Real>
std::vector<Real> probes(const reference::format& format) {
  std::vector<Real> result = {INFINITY, NAN, FLT_MAX, FLT_MIN, FLT_TRUE_MIN};
  for (int code = 0; code < format.codes() / 2 && std::isfinite(format.decode(code)); ++code) {
    const double value = format.decode(code), below = format.decode(std::max(code - 1, 0));
    for (const double point : {value, (value + below) / 2, value + (value - below) / 2, 2 * value}) {
      const auto exact = static_cast<Real>(point);
      result.insert(result.end(), {exact, std::nextafter(exact, Real(0)), std::nextafter(exact, Real(INFINITY))});
    }
  }
  for (std::size_t i = result.size(); i-- > 0;) result.push_back(-result[i]);
  result.resize((result.size() + 255) / 256 * 256);
  return result;
}

// Fragments convert several values at once, by instructions where the target has them. Formats below
// 8 bits have no fragments of their own.
template <class To, class From>
__global__ void convert(const From* from, To* to) {
  const unsigned first = blockIdx.x * 256;
  if constexpr (bits_of(format_of<To>) >= 8 && bits_of(format_of<From>) >= 8) {
    fragment<accumulator, 16, 16, 16, To, row_major> tile;
    load_matrix_sync(tile, from + first, 16);
    store_matrix_sync(to + first, tile, 16);
  } else {
    for (unsigned i = first + threadIdx.x; i < first + 256; i += blockDim.x) to[i] = convert_value<To>(from[i]);
  }
}

enum class side { host, device };

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values, side where) {
  if (where == side::host) {
    std::vector<To> result(values.size());
    std::transform(values.begin(), values.end(), result.begin(), [](From value) { return convert_value<To>(value); });
    return result;
  }
  const support::device_buffer<From> from(values);
  const support::device_buffer<To> to(values.size());
  hipLaunchKernelGGL((convert<To, From>), dim3(values.size() / 256), dim3(support::device_or_skip().wave_size), 0,
                     nullptr, from.data(), to.data());
  return to.to_host();
}

void check_identical(double input, double actual, double expected) {
  if (!reference::identical(actual, expected)) FAIL(input << " gives " << actual << ", not " << expected);
}

template <class T, class Real>
void check_rounding(const reference::format& format, side where) {
  const std::vector<Real> inputs = probes<Real>(format);
  const std::vector<T> outputs = converted<T>(inputs, where);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (outputs[i].bits >= format.codes()) FAIL(inputs[i] << " sets bits beyond the code");
    check_identical(inputs[i], format.decode(outputs[i].bits), format.round(inputs[i]));
  }
}

template <class T>
void check_format(const reference::format& format, side where) {
  INFO(name_of(format_of<T>));
  CHECK(format.decode(1) == format.smallest);
  CHECK(format.round(INFINITY) == format.largest);

  std::vector<T> codes(256);
  for (int i = 0; i < 256; ++i) codes[i].bits = i % format.codes();
  const std::vector<float> values = converted<float>(codes, where);
  for (int code = 0; code < format.codes(); ++code) check_identical(code, values[code], format.decode(code));

  check_rounding<T, float>(format, where);
  if (where == side::host) check_rounding<T, double>(format, where);  // Rounding twice would miss the ties' neighbours.
}

template <class T>
void check_integer(int lowest, int highest, side where) {
  INFO(name_of(format_of<T>));
  std::vector<float> inputs = {NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX};
  for (int quarters = 4 * lowest - 8; quarters <= 4 * highest + 8; ++quarters) inputs.push_back(quarters / 4.0F);
  inputs.resize((inputs.size() + 255) / 256 * 256);
  const std::vector<float> outputs = converted<float>(converted<T>(inputs, where), where);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const double nearest = std::isnan(inputs[i]) ? 0 : std::clamp<double>(std::nearbyint(inputs[i]), lowest, highest);
    check_identical(inputs[i], outputs[i], static_cast<int>(nearest));
  }
}

/// Tile i has the code i throughout A, and the code 0x38 throughout B.
template <class T>
__global__ void multiply_codes(float* sums) {
  fragment<matrix_a, 16, 16, 32, T, row_major> a;
  fragment<matrix_b, 16, 16, 32, T, col_major> b;
  fragment<accumulator, 16, 16, 32, float, row_major> sum = {};
  for (T& element : a.x) element.bits = blockIdx.x;
  for (T& element : b.x) element.bits = 0x38;
  mma_sync(sum, a, b, sum);
  store_matrix_sync(sums + blockIdx.x, sum, 16, bounds(1, 1));
}

template <class T>
void check_products(const reference::format& format, float of_0x38) {
  INFO(name_of(format_of<T>));
  const support::device_buffer<float> device_sums(256);
  hipLaunchKernelGGL(multiply_codes<T>, dim3(256), dim3(support::device_or_skip().wave_size), 0, nullptr,
                     device_sums.data());
  const std::vector<float> sums = device_sums.to_host();
  CHECK(sums[0x38] == of_0x38);
  for (int code = 0; code < 256; ++code)
    check_identical(code, sums[code], 32 * format.decode(code) * format.decode(0x38) + 0);
}

void check_all(side where) {
  check_format<float8_t>(reference::e4m3, where);
  check_format<bfloat8_t>(reference::e5m2, where);
  check_format<float8_fnuz_t>(reference::e4m3_fnuz, where);
  check_format<bfloat8_fnuz_t>(reference::e5m2_fnuz, where);
  check_format<float6_e2m3_t>(reference::e2m3, where);
  check_format<float6_e3m2_t>(reference::e3m2, where);
  check_format<float4_e2m1_t>(reference::e2m1, where);
  check_integer<signed char>(-128, 127, where);
  check_integer<unsigned char>(0, 255, where);
  check_integer<int4_t>(-8, 7, where);
  check_integer<uint4_t>(0, 15, where);
}

}  // namespace

TEST_CASE("the host decodes every code, and rounds to nearest even with saturation") { check_all(side::host); }

TEST_CASE("so does the device") {
  support::device_or_skip();
  check_all(side::device);
}

TEST_CASE("a product reads each 8-bit code in the fragment's own format") {
  support::device_or_skip();
  check_products<float8_t>(reference::e4m3, 32);
  check_products<float8_fnuz_t>(reference::e4m3_fnuz, 8);
  check_products<bfloat8_t>(reference::e5m2, 8);
  check_products<bfloat8_fnuz_t>(reference::e5m2_fnuz, 2);
}
