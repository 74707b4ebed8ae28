// Loads that widen give what convert_value gives, for every code in every place of a register.
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/packed.hpp>

#include <cmath>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

constexpr int lines = 16, length = 128, blocks = 2;

template <class From, class To, class Use>
__global__ void widen(const unsigned char* bytes, To* out) {
  fragment<Use, lines, std::is_same_v<Use, matrix_a> ? lines : length, std::is_same_v<Use, matrix_a> ? length : lines,
           To, row_major>
      frag;
  const int first = static_cast<int>(blockIdx.x) * lines * length;
  if constexpr (bits_of(format_of<From>) == 4) {
    load_matrix_sync(frag, packed_pointer<From>{bytes} + first, length);
  } else {
    load_matrix_sync(frag, reinterpret_cast<const From*>(bytes) + first, length);
  }
  store_matrix_sync(out + first, frag, length);
}

/// A has its lines along K, and B across it.
template <class From, class To, class Use = matrix_a>
void check_widening() {
  const int wave_size = support::device_or_skip().wave_size;
  constexpr int bits = bits_of(format_of<From>), count = blocks * lines * length;
  std::vector<unsigned char> bytes(count * bits / 8);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<unsigned char>(i / 4 + i % 4 * 67);
  const support::device_buffer<unsigned char> codes(bytes);
  const support::device_buffer<To> out(count);
  hipLaunchKernelGGL((widen<From, To, Use>), dim3(blocks), dim3(wave_size), 0, nullptr, codes.data(), out.data());

  const std::vector<To> found = out.to_host();
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    const unsigned code = bytes[i * bits / 8] >> i * bits % 8 & ((1U << bits) - 1);
    const auto expected = convert_value<float>(convert_value<To>(detail::from_code<From>(code))),
               value = convert_value<float>(found[i]);
    const bool agrees =
        std::isnan(expected) ? std::isnan(value) : value == expected && std::signbit(value) == std::signbit(expected);
    wrong += agrees ? 0 : 1;
  }
  CAPTURE(format_of<From>, format_of<To>);
  CHECK(wrong == 0);
}

template <class... Formats>
void check_formats() {
  (check_widening<Formats, float16_t>(), ...);
  (check_widening<Formats, bfloat16_t>(), ...);
}

}  // namespace

TEST_CASE("4-bit codes widen exactly") {
  check_formats<uint4_t, int4_t, float4_e2m1_t>();
  check_widening<int4_t, bfloat16_t, matrix_b>();
}

TEST_CASE("bytes widen exactly") {
  check_formats<uint8_t, int8_t, float8_t, bfloat8_t, float8_fnuz_t, bfloat8_fnuz_t>();
  check_widening<float8_t, bfloat16_t, matrix_b>();
}
