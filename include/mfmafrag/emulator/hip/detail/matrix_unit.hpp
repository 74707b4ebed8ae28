// Carries out a matrix instruction for a whole wave, with the adder that the target has for it.
#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#include "accesses.hpp"
#include "lane_groups.hpp"
#include "matrix_arithmetic.hpp"
#include "matrix_operands.hpp"
#include "settings.hpp"

namespace mfmafrag_emulator::detail {

inline summation choose_summation(const matrix_request& request) {
  const matrix_shape& shape = request.instruction->shape;
  const number_format& input = request.a.format;
  const int k = shape.sparse ? shape.k / 2 : shape.k;
  summation rule{adder::ideal, k, request.instruction->d, input.bits == 8, request.clamp};
  if (settings().ideal_arithmetic || gfx1250 || gfx1170) return rule;  // Nobody has measured theirs.
  if (input.mantissa_bits == 0) {
    if (request.clamp) rule.step = rdna3 ? 16 / input.bits : k / 2;
  } else if (input.bits >= 32 && input.ignored_bits == 0) {
    rule.kind = adder::fused;
  } else if (!gfx9) {
    rule.kind = adder::measured;
    rule.step = rdna3 ? 2 : 64 / input.bits;
  } else if (!gfx950 && !shape.sparse) {
    // A step of CDNA3 takes 16 bytes of each input. Before it, a step takes what one lane holds.
    const int step = from_cdna3 ? 128 / input.bits : input_run(shape, input.bits, true);
    rule.kind = adder::measured;
    rule.step = step < k ? step : k;
  }
  return rule;
}

inline thread_local per_thread<matrix_unit*> unit_of_thread{nullptr};

MFMAFRAG_EMULATOR_INLINE void multiply_operands() {
  matrix_unit& unit = *unit_of_thread.value;
  const matrix_request& request = unit.request;
  const matrix_shape& shape = request.instruction->shape;
  summation rule = choose_summation(request);
  const bool measured = rule.kind == adder::measured;
  dense_operands& dense = unit.dense;
  dense.ordinary = true;
  const input_member members[] = {&matrix_request::a, &matrix_request::b, &matrix_request::c};
  for (const input_member member : members) {
    // CDNA2 reads subnormal numbers as zero, unless it multiplies f32 or f64. RDNA3 keeps only those of f16.
    const number_format& format = (request.*member).format;
    const bool flush = gfx90a ? measured || format.bits == 16 : rdna3 && measured && !is_half(format);
    gather_operand(unit, member, flush, rule.kind != adder::ideal);
  }
  rule.ordinary = dense.ordinary;
  const int k = shape.sparse ? shape.k / 2 : shape.k;
  for (int block = 0; block < shape.blocks; ++block) {
    const int in_a = broadcast_block(block, request.cbsz, request.abid) * shape.m * k;
    const int in_b = block * shape.k * shape.n, in_c = block * shape.m * shape.n;
    const block_product product{shape.m,
                                shape.n,
                                k,
                                {dense.a.value + in_a, dense.a.weight + in_a},
                                {dense.b.value + in_b, dense.b.weight + in_b},
                                dense.b_offsets,
                                shape.sparse ? k : 0,
                                dense.c.value + in_c};
    if (measured) multiply_block<adder::measured>(rule, product);
    if (gfx9 && rule.kind == adder::fused) multiply_block<adder::fused>(rule, product);
    if (rule.kind != adder::ideal) continue;
    const bool is_common = shape.n % 16 == 0 && !shape.sparse && !rule.saturate;
    is_common ? multiply_by_sixteen_columns(product) : multiply_block<adder::ideal>(rule, product);
  }
  scatter_result(unit);
}

#if defined(__x86_64__) && !defined(__AVX2__)
// The same code, for the registers that hold four doubles. Products are exact, so fusing changes no sum.
__attribute__((target("avx2,fma"))) MFMAFRAG_EMULATOR_UNCHECKED inline void multiply_with_avx2() {
  multiply_operands();
}
#endif

MFMAFRAG_EMULATOR_UNCHECKED inline void multiply_on_this_cpu() {
#if defined(__x86_64__) && !defined(__AVX2__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return multiply_with_avx2();
#endif
  multiply_operands();
}

MFMAFRAG_EMULATOR_ENTRY MFMAFRAG_EMULATOR_UNCHECKED void execute_matrix_instruction(lane_mask /*whole wave*/) {
  if constexpr (rdna3) {
    matrix_unit& unit = *unit_of_thread.value;
    if (!is_repeated(unit.a, unit.lane_bytes[0]) || !is_repeated(unit.b, unit.lane_bytes[1]))
      return multiply_each_group(unit, multiply_on_this_cpu);
  }
  multiply_on_this_cpu();
}

constexpr matrix_instruction describe_instruction(const char* name, matrix_shape shape, number_format a,
                                                  number_format b, number_format c, number_format d) {
  return {{name, needs::whole_wave, execute_matrix_instruction}, shape, a, b, c, d};
}

constexpr std::size_t input_bytes(const matrix_shape& shape, const number_format& format, bool is_a) {
  return static_cast<std::size_t>(input_layout(shape, format.bits, is_a).slots() * format.bits / 8);
}

constexpr std::size_t accumulator_bytes(const matrix_shape& shape, const number_format& format) {
  return static_cast<std::size_t>(accumulator_layout(shape, format.bits).slots() * accumulator_slot_bits(format.bits) /
                                  8);
}

// A scalar is converted to the builtin's parameter type, as in any call. Everything else is taken as bytes.
template <std::size_t Bytes, bool Floating, class T>
auto as_operand(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>, "an operand of a matrix builtin must be trivially copyable");
  if constexpr (std::is_arithmetic_v<T> && Bytes <= 8) {
    using integer = std::conditional_t<Bytes == 8, std::int64_t, std::int32_t>;
    return static_cast<std::conditional_t<Floating, std::conditional_t<Bytes == 8, double, float>, integer>>(value);
  } else {
    static_assert(sizeof(T) == Bytes, "an operand of this matrix builtin has the wrong size for the target");
    return value;
  }
}

template <class T>
MFMAFRAG_EMULATOR_INLINE void leave(wave_registers& registers, const T& value) {
  static_assert(sizeof(T) <= wave_registers::most_bytes);
  __builtin_memcpy(registers.bytes + sizeof(T) * device.lane, &value, sizeof(T));
}

// Whether the scales mean something else if hipcc knows that all lanes have them alike. It takes a constant 0 for no
// scale. And from a scalar register or a constant, gfx1250 reads only the lowest byte.
inline bool depends_on_compiler(const block_scales& scales, const wave_registers& registers) {
  for (const std::uint64_t codes : registers.extras) {
    if (scales.span == 0 || codes != registers.extras[0]) return false;
  }
  if (!gfx1250) return scales.is_zero;
  const std::uint64_t read_bits = scales.span == 32 ? UINT32_MAX : UINT64_MAX, codes = scales.codes & read_bits;
  return codes == 0 || codes != (codes & 0xff) * (read_bits / 0xff);
}

// The library keeps its scales in vector registers.
MFMAFRAG_EMULATOR_ENTRY void check_scales(const matrix_unit& unit, call_site site) {
  if (is_in_library(site) || settings().allows_guesses) return;
  const bool of_a = depends_on_compiler(unit.request.a.scales, unit.a);
  const bool of_b = depends_on_compiler(unit.request.b.scales, unit.b);
  if (gfx1250 ? !of_a && !of_b : !of_a || !of_b) return;
  stop(device.lane,
       "cannot decide what the scales of %s at %s:%d mean: all lanes have the same, and if hipcc sees that, 0 means no "
       "scale%s. Write a literal 0 for no scale, or use mfmafrag's `execute`. If each lane loads its own, set "
       "MFMAFRAG_EMULATOR_GUESSES=allow",
       unit.request.instruction->wave_operation.name, site.file, site.line,
       gfx1250 ? " and only the lowest byte is read" : "");
}

template <const matrix_instruction& Instruction, class OperandD, class OperandA, class OperandB, class OperandC>
MFMAFRAG_EMULATOR_INLINE OperandD issue(const matrix_request& request, const OperandA& a, const OperandB& b,
                                        const OperandC& c, call_site site) {
  const auto a_registers = as_operand<input_bytes(Instruction.shape, Instruction.a, true), Instruction.a.bits >= 32>(a);
  const auto b_registers =
      as_operand<input_bytes(Instruction.shape, Instruction.b, false), Instruction.b.bits >= 32>(b);
  static_assert(sizeof(OperandC) == accumulator_bytes(Instruction.shape, Instruction.c),
                "the accumulator of this matrix builtin has the wrong size for the target");
  const unobserved unseen;
  if (unit_of_thread.value == nullptr) unit_of_thread.value = new matrix_unit{request, {}, {}, {}, {}, {}, {}};
  matrix_unit& unit = *unit_of_thread.value;
  if (device.lane == 0) {
    unit.request = request;
    unit.lane_bytes[0] = sizeof(a_registers), unit.lane_bytes[1] = sizeof(b_registers),
    unit.lane_bytes[2] = sizeof(OperandC);
  }
  leave(unit.a, a_registers), leave(unit.b, b_registers), leave(unit.c, c);
  if (request.a.scales.span != 0) unit.a.extras[device.lane] = request.a.scales.codes;
  if (request.b.scales.span != 0) unit.b.extras[device.lane] = request.b.scales.codes;
  if (Instruction.shape.sparse) unit.c.extras[device.lane] = request.sparse_indices;
  meet(Instruction.wave_operation, nullptr, site);
  if (device.lane == 0 && (request.a.scales.span | request.b.scales.span) != 0) check_scales(unit, site);
  OperandD d;
  __builtin_memcpy(static_cast<void*>(&d), unit.d.bytes + sizeof(OperandD) * device.lane, sizeof(OperandD));
  return d;
}

inline void set_signs(matrix_request& request, bool a_is_signed, bool b_is_signed) {
  if (!a_is_signed) request.a.format.kind = encoding::unsigned_integer;
  if (!b_is_signed) request.b.format.kind = encoding::unsigned_integer;
}

// The format that the f8f6f4 instructions give each number.
inline number_format selected_format(int selector) {
  constexpr number_format choices[] = {formats::e4m3, formats::e5m2, formats::e2m3, formats::e3m2, formats::e2m1};
  if (selector < 0 || selector > 4)
    stop(device.lane, "%d selects no format: f8f6f4 instructions take 0 to 4", selector);
  return choices[selector];
}

}  // namespace mfmafrag_emulator::detail

// Opens the body of a matrix builtin whose accumulator has the type C.
#define MFMAFRAG_EMULATOR_INSTRUCTION(name, exists, a, b, c, d, ...)                              \
  MFMAFRAG_EMULATOR_REQUIRE(exists, OperandC, #name);                                             \
  static constexpr matrix_instruction instruction =                                               \
      describe_instruction(#name, {__VA_ARGS__}, formats::a, formats::b, formats::c, formats::d); \
  matrix_request request(instruction)
