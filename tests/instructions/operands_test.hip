// Typed operands: loads and stores against the catalogue's places, and whole products as a user writes them.
#include <cstdint>
#include <cstring>
#include <vector>

#include <mfmafrag/mfmafrag.hpp>  // First, so that none of its internal names can hide a public one below.

#include <mfmafrag/catalogue.hpp>
#include <mfmafrag/instructions.hpp>
#include <support/test.hpp>

namespace {

using namespace mfmafrag;
namespace in = mfmafrag::instructions;

template <class Instruction>
constexpr bool is_native = detail::device_pass && Instruction::info.runs_on(current_target());

target device_or_skip() {
  const support::device_info device = support::device_or_skip();
  target gpu = find_target(device.architecture.c_str());
  gpu.wave_size = device.wave_size;
  return gpu;
}

constexpr int lane_bytes = 128;

/// Loads an operand into registers that are all ones, shows them, and stores it again.
template <class Instruction, operand Which, class T, class... Options>
__global__ void __launch_bounds__(64)
    round_trip(const void* from, void* to, unsigned char* shown, operand_strides strides) {
  if constexpr (is_native<Instruction>) {
    instruction_operand<Instruction, Which> loaded;
    __builtin_memset(&loaded.registers, 0xff, sizeof loaded.registers);
    load_operand<Options...>(loaded, static_cast<const T*>(from), strides);
    __builtin_memcpy(shown + threadIdx.x * lane_bytes, &loaded.registers, sizeof loaded.registers);
    store_operand<Options...>(static_cast<T*>(to), loaded, strides);
  }
}

using round_trip_kernel = void (*)(const void*, void*, unsigned char*, operand_strides);

void check_round_trip(round_trip_kernel kernel, const catalogue_entry& entry, operand which, const modifiers& with,
                      bool extends_sign) {
  INFO(entry.type << ", operand " << static_cast<int>(which));
  const operand_shape shape = shape_of(entry, which);
  const int bytes = (shape.bits + 7) / 8;
  const operand_strides strides = {1, shape.rows + 3, (shape.rows + 3) * shape.cols + 5};

  support::random_numbers random(1);
  std::vector<unsigned char> memory(static_cast<std::size_t>(strides.block) * entry.info.blocks * bytes);
  const int dropped = 8 * bytes - shape.bits;
  for (unsigned char& byte : memory) {
    const auto bits = static_cast<unsigned char>(random.bits());
    byte = extends_sign ? static_cast<signed char>(bits) >> dropped : bits >> dropped;
  }

  std::vector<unsigned char> expected_memory(memory.size());
  std::vector<unsigned char> expected_registers(static_cast<std::size_t>(entry.info.wave_size) * lane_bytes, 0xff);
  const support::device_buffer<unsigned char> from(memory), to(expected_memory), shown(expected_registers);
  for (const element_place& place : places_of(entry, which, with)) {
    const int offset = (place.row * strides.row + place.col * strides.col + place.block * strides.block) * bytes;
    std::memcpy(&expected_memory[offset], &memory[offset], bytes);
    for (int i = 0, at = place.slot * shape.bits; i < shape.bits; ++i, ++at) {
      if ((memory[offset + i / 8] >> i % 8 & 1) == 0)
        expected_registers[place.lane * lane_bytes + at / 8] ^= 1 << at % 8;
    }
  }
  hipLaunchKernelGGL(kernel, dim3(1), dim3(entry.info.wave_size), 0, nullptr, from.data(), to.data(), shown.data(),
                     strides);
  CHECK((shown.to_host() == expected_registers));
  CHECK((to.to_host() == expected_memory));
}

/// Returns how many checks it ran: 1 if the target has the instruction, else 0.
template <class Instruction, operand Which, class T, class... Options>
int check_operand(target gpu) {
  if (!Instruction::info.runs_on(gpu)) return 0;
  check_round_trip(round_trip<Instruction, Which, T, Options...>, detail::entry_on(Instruction::info, gpu), Which,
                   detail::modifiers_from<Options...>(), format_of<T> == number_format::i8);
  return 1;
}

/// D = A * B for row-major matrices.
template <class Instruction, class Input, class... Options>
__global__ void multiply(const Input* a_values, const Input* b_values, float* d_values) {
  if constexpr (is_native<Instruction>) {
    constexpr int m = Instruction::info.m, n = Instruction::info.n, k = Instruction::info.k;
    a_operand<Instruction> a;
    b_operand<Instruction> b;
    load_operand(a, a_values, {k, 1, m * k});
    load_operand(b, b_values, {n, 1, k * n});
    store_operand(d_values, execute<Options...>(a, b, c_operand<Instruction>{}), {n, 1, m * n});
  }
}

support::matrix small_integers(int rows, int columns, std::uint64_t seed) {
  return support::random_matrix<int>(rows, columns, seed, -8, 8);
}

/// With `a_block`, every block of B is expected to meet that block of A.
template <class Instruction, class... Options>
int check_product(target gpu, double sign, int a_block) {
  constexpr instruction_info info = Instruction::info;
  if (!info.runs_on(gpu)) return 0;
  const support::matrix a = small_integers(info.blocks * info.m, info.k, 1);
  const support::matrix b = small_integers(info.blocks * info.k, info.n, 2);
  support::matrix expected(info.blocks * info.m, info.n);
  for (int row = 0; row < expected.rows(); ++row) {
    for (int col = 0; col < info.n; ++col) {
      for (int k = 0; k < info.k; ++k) {
        expected(row, col) += sign * a(a_block * info.m + row % info.m, k) * b(row / info.m * info.k + k, col);
      }
    }
  }
  const support::device_matrix<float16_t> a_values(a), b_values(b);
  const support::device_matrix<float> d_values(expected.rows(), info.n, support::fenced(support::order::row_major));
  const auto kernel = multiply<Instruction, float16_t, Options...>;
  hipLaunchKernelGGL(kernel, dim3(1), dim3(gpu.wave_size), 0, nullptr, a_values.data(), b_values.data(),
                     d_values.data());
  CHECK(support::mismatches(d_values.to_host(), expected, support::exact_sum_tolerance(16, info.k, 64.0 * info.k)) ==
        "");
  return 1;
}

}  // namespace

TEST_CASE("a load fills the slots that the catalogue names and no others, and a store reverses it") {
  const target gpu = device_or_skip();
  using byte = unsigned char;
  using mixed = in::mfma_scale_f32_32x32x64_f8f6f4<number_format::fp6, number_format::bf8>;
  using scale16 = in::wmma_scale16_f32_32x16x128_f4;
  const int ran = check_operand<in::mfma_f64_4x4x4_4b_f64, operand::b, double>(gpu) +
                  check_operand<in::mfma_f32_16x16x4_4b_f16, operand::c, float>(gpu) +
                  check_operand<in::smfmac_f32_16x16x32_f16, operand::index, byte, option::index_set<2>>(gpu) +
                  check_operand<mixed, operand::a, byte>(gpu) + check_operand<mixed, operand::b, bfloat8_t>(gpu) +
                  check_operand<mixed, operand::b_scale, byte, option::b_scale_set<3>>(gpu) +
                  check_operand<in::wmma_bf16_16x16x16_bf16_w32, operand::c, bfloat16_t>(gpu) +
                  check_operand<in::wmma_f16_16x16x16_f16_w32, operand::c, float16_t, option::opsel>(gpu) +
                  check_operand<in::wmma_i32_16x16x16_iu4_w32, operand::a, signed char>(gpu) +
                  check_operand<in::wmma_i32_16x16x16_iu8_w32, operand::b, byte>(gpu) +
                  check_operand<in::swmmac_i32_16x16x32_iu4_w64, operand::a, byte>(gpu) +
                  check_operand<in::swmmac_i32_16x16x32_iu4_w64, operand::index, byte, option::index_set<1>>(gpu) +
                  check_operand<scale16, operand::a, byte>(gpu) +
                  check_operand<scale16, operand::b_scale, byte, option::b_scale_set<1>>(gpu) +
                  check_operand<in::wmma_bf16f32_16x16x32_bf16, operand::d, bfloat16_t>(gpu) +
                  check_operand<in::mma_f32_16x8x8_tf32, operand::a, float>(gpu) +
                  check_operand<in::mma_f64_16x8x4_f64, operand::c, double>(gpu) +
                  check_operand<in::mma_sp_f32_16x8x32_f16, operand::index, byte, option::index_set<1>>(gpu);
  if (ran == 0) SKIP("this target has none of the chosen instructions");
}

TEST_CASE("load, execute and store give the product") {
  const target gpu = device_or_skip();
  const int ran = check_product<in::mfma_f32_4x4x4_16b_f16, option::cbsz<4>, option::abid<2>>(gpu, 1, 2) +
                  check_product<in::wmma_f32_16x16x16_f16_w32, option::negate_a>(gpu, -1, 0) +
                  check_product<in::wmma_f32_16x16x16_f16_w64_gfx12, option::negate_b>(gpu, -1, 0) +
                  check_product<in::wmma_f32_16x16x32_f16>(gpu, 1, 0) +
                  check_product<in::mma_f32_16x8x16_f16>(gpu, 1, 0);
  if (ran == 0) SKIP("this target has none of the chosen instructions");
}
