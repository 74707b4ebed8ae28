// Converting loads and stores, which use the packed instructions, and convert_value give the bits that each
// format's definition asks for: at every value, and on and beside every tie.
#include <cstring>
#include <vector>

#include "cases.hpp"

namespace {

using namespace mfmafrag;

constexpr int tile = 32, chunk = tile * tile;

struct definition {
  int mantissa_bits;
  int bias;
  unsigned largest;   // The code of the largest finite value.
  unsigned overflow;  // The code of what is too large.
  unsigned sign;
  bool has_negative_zero = true;

  [[nodiscard]] double value(unsigned code) const {
    const int exponent = static_cast<int>(code >> mantissa_bits);
    const double fraction = std::ldexp(code % (1U << mantissa_bits), -mantissa_bits);
    return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
  }
};

struct examples {
  std::vector<float> inputs;
  std::vector<unsigned> codes;
  std::vector<float> rounded;

  void add(float input, unsigned code, float result) {
    inputs.push_back(input);
    codes.push_back(code);
    rounded.push_back(result);
  }
};

examples float_examples(const definition& format) {
  examples all;
  const auto add = [&](float input, unsigned unlimited) {
    const unsigned code = unlimited > format.largest ? format.overflow : unlimited;
    const float result = code > format.largest ? HUGE_VALF : static_cast<float>(format.value(code));
    const bool keeps_sign = code != 0 || format.has_negative_zero;
    all.add(input, code, result);
    all.add(-input, keeps_sign ? code | format.sign : code, keeps_sign ? -result : result);
  };
  for (unsigned code = 0; code <= format.largest; ++code) {
    const auto tie = static_cast<float>((format.value(code) + format.value(code + 1)) / 2);
    add(static_cast<float>(format.value(code)), code);
    add(std::nextafter(tie, 0.0F), code);
    add(tie, code + code % 2);
    add(std::nextafter(tie, HUGE_VALF), code + 1);
  }
  add(HUGE_VALF, format.largest + 1);
  all.add(NAN, 0, NAN);
  return all;
}

examples byte_examples(float lowest) {
  examples all;
  const auto add = [&](float input, float whole) {
    const int result = static_cast<int>(std::fmin(std::fmax(whole, lowest), lowest + 255));
    all.add(input, result & 0xff, static_cast<float>(result));
  };
  for (int whole = -300; whole < 300; ++whole) {
    const auto value = static_cast<float>(whole);
    add(value + 0.499F, value);
    add(value + 0.5F, whole % 2 == 0 ? value : value + 1);
    add(value + 0.501F, value + 1);
  }
  for (const float huge : {3e9F, -3e9F, HUGE_VALF, -HUGE_VALF}) add(huge, huge);
  add(NAN, 0);
  return all;
}

template <class T>
__global__ void there_and_back(const float* in, T* narrow, float* out) {
  const int start = blockIdx.x * chunk;
  cases::sum<tile, tile, float> frag;
  load_matrix_sync(frag, in + start, tile);
  store_matrix_sync(narrow + start, frag, tile);
  load_matrix_sync(frag, narrow + start, tile);
  store_matrix_sync(out + start, frag, tile);
}

template <class T>
unsigned code_of(T value) {
  unsigned code = 0;
  std::memcpy(&code, &value, sizeof value);
  return code;
}

template <class T>
void check_conversions(examples all) {
  CAPTURE(name_of(format_of<T>));
  const int lanes = support::current_device().wave_size;
  while (all.inputs.size() % chunk != 0) all.add(0, 0, 0);
  const support::device_buffer<float> in(all.inputs), out(in.size());
  const support::device_buffer<T> narrow(in.size());
  hipLaunchKernelGGL(there_and_back<T>, dim3(in.size() / chunk), dim3(lanes), 0, nullptr, in.data(), narrow.data(),
                     out.data());
  const std::vector<T> codes = narrow.to_host();
  const std::vector<float> rounded = out.to_host();

  const auto is_right = [&](std::size_t i, T code, float value) {
    if (std::isnan(all.rounded[i])) return std::isnan(value);
    return code_of(code) == all.codes[i] && code_of(value) == code_of(all.rounded[i]);
  };
  for (std::size_t i = 0; i < in.size(); ++i) {
    const T on_host = convert_value<T>(all.inputs[i]);
    if (is_right(i, codes[i], rounded[i]) && is_right(i, on_host, convert_value<float>(on_host))) continue;
    FAIL(all.inputs[i] << " is code " << all.codes[i] << ", but the device gives " << code_of(codes[i]) << " ("
                       << rounded[i] << ") and the host " << code_of(on_host));
  }
  SUCCEED();
}

__global__ void through_other_types(const float* in, float* out) {
  const auto bytes = apply_fragment<cases::a<5, 7, float8_t>>(cases::load_packed<cases::sum<5, 7, float16_t>>(in));
  store_matrix_sync(out, apply_fragment<cases::b<5, 7, std::int8_t>>(bytes), 7);
}

template <rounding How>
__global__ void round_cheaply(const float* in, bfloat16_t* out) {
  const int start = blockIdx.x * chunk;
  cases::sum<tile, tile, float> frag;
  load_matrix_sync(frag, in + start, tile);
  store_matrix_sync(out + start, apply_fragment<cases::a<tile, tile, bfloat16_t>, How>(frag), tile);
}

/// How many of bf16's examples get a code that `is_right(input's bits, exact code, code)` refuses.
template <rounding How, class IsRight>
int wrongly_rounded(IsRight is_right) {
  examples all = float_examples({7, 127, 0x7f7f, 0x7f80, 0x8000});
  for (const unsigned nan : {0x7fffffffU, 0xffffffffU}) all.add(detail::bit_cast<float>(nan), 0, NAN);
  while (all.inputs.size() % chunk != 0) all.add(0, 0, 0);
  const support::device_buffer<float> in(all.inputs);
  const support::device_buffer<bfloat16_t> out(in.size());
  hipLaunchKernelGGL(round_cheaply<How>, dim3(in.size() / chunk), dim3(support::current_device().wave_size), 0, nullptr,
                     in.data(), out.data());
  const std::vector<bfloat16_t> found = out.to_host();
  int wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool right = std::isnan(all.inputs[i]) ? std::isnan(convert_value<float>(found[i]))
                                                 : is_right(code_of(all.inputs[i]), all.codes[i], code_of(found[i]));
    wrong += right ? 0 : 1;
  }
  return wrong;
}

/// A map that narrows an operand, maps of bytes with and without padding, and arithmetic that rounds in pairs.
__global__ void narrowing_maps(const float* in, float* out) {
  const auto add_place = [](float value, int row, int col) {
    return bfloat16_t(value + static_cast<float>(row - col));
  };
  const auto upper_half = [](std::uint8_t value) { return static_cast<std::int8_t>((value >> 4) - 8); };
  store_matrix_sync(out, map_with_coordinates(add_place, cases::load_packed<cases::a<16, 128, float>>(in)), 128);
  store_matrix_sync(out + 2048, map_elements(upper_half, cases::load_packed<cases::a<16, 128, std::uint8_t>>(in)), 128);
  cases::b<15, 127, std::uint8_t> padded;
  load_matrix_sync(padded, in, 128);
  store_matrix_sync(out + 4096, map_elements(upper_half, cases::load_packed<cases::b<16, 128, std::uint8_t>>(in)), 128);
  store_matrix_sync(out + 4096, map_elements(upper_half, padded), 128);
  store_matrix_sync(out + 6144, cases::load_packed<cases::a<16, 128, float8_t>>(in) * 3, 128);
}

}  // namespace

TEST_CASE("16-bit floats round to nearest even and overflow to infinity") {
  support::device_or_skip();
  check_conversions<float16_t>(float_examples({10, 15, 0x7bff, 0x7c00, 0x8000}));
  check_conversions<bfloat16_t>(float_examples({7, 127, 0x7f7f, 0x7f80, 0x8000}));
}

TEST_CASE("8-bit floats round to nearest even and saturate") {
  support::device_or_skip();
  check_conversions<float8_t>(float_examples({3, 7, 0x7e, 0x7e, 0x80}));
  check_conversions<bfloat8_t>(float_examples({2, 15, 0x7b, 0x7b, 0x80}));
  check_conversions<float8_fnuz_t>(float_examples({3, 8, 0x7f, 0x7f, 0x80, false}));
  check_conversions<bfloat8_fnuz_t>(float_examples({2, 16, 0x7f, 0x7f, 0x80, false}));
}

TEST_CASE("bytes round to nearest even and saturate, and NaN becomes 0") {
  support::device_or_skip();
  check_conversions<std::int8_t>(byte_examples(-128));
  check_conversions<std::uint8_t>(byte_examples(0));
}

TEST_CASE("apply_fragment converts between narrow types") {
  support::device_or_skip();
  const support::matrix values = cases::integers(5, 7, 1, 500), bytes = support::rounded<float8_t>(values);
  const auto expected = [&](int i, int j) { return std::fmin(std::fmax(bytes(i, j), -128), 127); };
  CHECK(cases::errors(through_other_types, values, 5, 7, expected) == "");
}

TEST_CASE("the cheaper roundings to bf16 stray no further than they may") {
  support::device_or_skip();
  CHECK(wrongly_rounded<rounding::toward_zero>(
            [](unsigned input, unsigned, unsigned code) { return code == input >> 16; }) == 0);
  CHECK(wrongly_rounded<rounding::nearest>([](unsigned input, unsigned exact, unsigned code) {
          const bool is_open = (input & 0xffff) == 0x8000 || (input & 0x7f800000) == 0;
          return code == exact || (is_open && code - (input >> 16) <= 1);
        }) == 0);
}

TEST_CASE("maps that narrow, or work on bytes, give each element its own result") {
  support::device_or_skip();
  const support::matrix values = support::random_matrix<int>(16, 128, 1, 0, 230);
  const auto expected = [&](int i, int j) -> double {
    const double value = values(i % 16, j);
    if (i < 16) return convert_value<bfloat16_t>(value + i - j);
    if (i < 48) return std::floor(value / 16) - 8;
    return convert_value<float8_t>(convert_value<float8_t>(value) * 3.0F);
  };
  CHECK(cases::errors(narrowing_maps, values, 64, 128, expected) == "");
}
