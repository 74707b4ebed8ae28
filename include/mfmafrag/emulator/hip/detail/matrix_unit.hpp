// Carries out a matrix instruction for a whole wave: gathers the operands from the lanes, multiplies in
// double, rounds once and hands D back.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "matrix_layout.hpp"
#include "number_formats.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

struct matrix_instruction {
  operation wave_operation;
  matrix_shape shape;
  number_format a, b, c, d;
};

// The block scales of one input: each multiplies `span` elements along K.
struct block_scales {
  std::uint64_t codes = 0;                // This lane's, one to a byte.
  int span = 0;                           // Zero for an unscaled instruction.
  int first_lane = 0;                     // Of those that hold scales.
  const number_format* format = nullptr;  // Null for E8M0.
};

// The constant 0 means no scaling, while a register that holds 0 means 2^-127. Only a literal 0 converts to
// `nullptr_t`, and then beats the template.
struct scale_operand {
  scale_operand(std::nullptr_t /*zero*/) : constant_zero(true) {}
  template <class = void>
  scale_operand(unsigned long long value) : codes(value) {}

  std::uint64_t codes = 0;
  bool constant_zero = false;
};

struct matrix_input {
  number_format format;
  const void* registers = nullptr;
  bool negate = false;
  block_scales scales{};
};

// One lane's operands, and the modifiers, which are the same in every lane.
struct matrix_request {
  explicit constexpr matrix_request(const matrix_instruction& what)
      : instruction(&what), a{what.a}, b{what.b}, c{what.c} {}

  const matrix_instruction* instruction;
  matrix_input a, b, c;
  void* d = nullptr;
  std::uint64_t sparse_indices = 0;  // Two bits for each slot of A: its place in its group of four.
  int cbsz = 0, abid = 0, blgp = 0;
  bool absolute_c = false;
  bool clamp = false;
  bool upper_half = false;  // gfx11's OPSEL.
  bool tied = false;        // gfx11: the other half of D keeps C's.
};

inline constexpr int max_operand_elements = 4096;

// Dense copies of the operands, as [block][line][along]. C becomes D in place.
struct dense_operands {
  double a[max_operand_elements], b[max_operand_elements], c[max_operand_elements];
};
inline dense_operands dense;

// For each lane and slot of a layout, its index in the dense copy. Made on first use and kept.
inline const std::uint16_t* dense_indices(const operand_layout& layout) {
  struct table {
    const table* next;
    operand_layout layout;
    std::uint16_t indices[max_operand_elements];
  };
  static const table* tables = nullptr;
  for (const table* known = tables; known != nullptr; known = known->next) {
    if (known->layout == layout) return known->indices;
  }
  auto* made = new table{tables, layout, {}};
  for (int index = 0; index < layout.lanes * layout.slots(); ++index) {
    const element_position at = locate(layout, index / layout.slots(), index % layout.slots());
    made->indices[index] = static_cast<std::uint16_t>((at.block * layout.lines + at.line) * layout.length + at.along);
  }
  tables = made;
  return made->indices;
}

template <class Word>
std::uint64_t read_word(const unsigned char* bytes) {
  Word word;
  __builtin_memcpy(&word, bytes, sizeof(Word));
  return word;
}

inline std::uint64_t read_field(const void* registers, int first_bit, int bits) {
  const unsigned char* bytes = static_cast<const unsigned char*>(registers) + first_bit / 8;
  if (bits == 16) return read_word<std::uint16_t>(bytes);
  if (bits == 32) return read_word<std::uint32_t>(bytes);
  if (bits == 64) return read_word<std::uint64_t>(bytes);
  const int shift = first_bit % 8;
  return (shift + bits > 8 ? read_word<std::uint16_t>(bytes) : *bytes) >> shift & ((1U << bits) - 1);
}

using input_member = matrix_input matrix_request::*;

inline void check_duplicates(input_member member, int bytes) {
  for (int lane = 16; lane < wave_size; ++lane) {
    const void* original = (request_of<matrix_request>(lane % 16).*member).registers;
    if (std::memcmp((request_of<matrix_request>(lane).*member).registers, original, static_cast<std::size_t>(bytes)) ==
        0)
      continue;
    const lane_state& state = lane_at(lane);
    stop(lane, "%s at %s:%d: %s differs from that of lane %d, and gfx11 needs it repeated every 16 lanes",
         state.waits_for->name, state.site.file, state.site.line, member == &matrix_request::a ? "A" : "B", lane % 16);
  }
}

inline void gather_input(const matrix_request& request, input_member member, double* elements) {
  const bool is_a = member == &matrix_request::a;
  const matrix_shape& shape = request.instruction->shape;
  const number_format format = (request.*member).format;
  const operand_layout layout = input_layout(shape, format.bits, is_a);
  const int slots = layout.slots();
  if (gfx11) check_duplicates(member, slots * format.bits / 8);

  const bool sparse = is_a && shape.sparse;
  if (sparse) std::memset(elements, 0, sizeof(double) * static_cast<std::size_t>(shape.m * shape.k));
  const double sign = (request.*member).negate ? -1 : 1;
  const double smallest = gfx90a && format.bits == 16 ? power_of_two(1 - format.bias) : 0;  // It flushes subnormals.
  const std::uint16_t* index = dense_indices(layout);
  for (int lane = 0; lane < layout.lanes; ++lane) {
    const auto& source = request_of<matrix_request>(is_a ? lane : swizzled_lane(lane, request.blgp));
    const void* registers = (source.*member).registers;
    for (int slot = 0; slot < slots; ++slot, ++index) {
      double value = sign * decode(format, read_field(registers, slot * format.bits, format.bits));
      if (gfx90a && __builtin_fabs(value) < smallest) value *= 0;
      if (sparse) {
        elements[*index / 2 * 4 + static_cast<int>(source.sparse_indices >> 2 * slot & 3)] += value;
      } else {
        elements[*index] = value;
      }
    }
  }
}

// On gfx950 the lanes that share a line each give the scale of one span. On gfx1250 one lane gives them all.
inline void apply_scales(const matrix_request& request, input_member member, int lines, double* elements) {
  const block_scales& kind = (request.*member).scales;
  const int spans = request.instruction->shape.k / kind.span;
  for (int line = 0; line < lines; ++line) {
    for (int span = 0; span < spans; ++span) {
      const int lane = gfx9 ? span * lines + line : kind.first_lane + line;
      const int code =
          static_cast<int>((request_of<matrix_request>(lane).*member).scales.codes >> (gfx9 ? 0 : 8 * span) & 0xff);
      const double e8m0 = code == 0xff ? __builtin_nan("") : power_of_two(code - 127);
      const double scale = kind.format != nullptr ? decode(*kind.format, static_cast<unsigned>(code)) : e8m0;
      for (int index = 0; index < kind.span; ++index) *elements++ *= scale;
    }
  }
}

inline void gather_accumulator(const matrix_request& request, const operand_layout& layout) {
  const number_format format = request.c.format;
  const int slots = layout.slots();
  const int stride = accumulator_slot_bits(format.bits);
  const std::uint16_t* index = dense_indices(layout);
  for (int lane = 0; lane < wave_size; ++lane) {
    const void* registers = request_of<matrix_request>(lane).c.registers;
    for (int slot = 0; slot < slots; ++slot) {
      double value = decode(format, read_field(registers, slot * stride + (request.upper_half ? 16 : 0), format.bits));
      if (request.absolute_c) value = __builtin_fabs(value);
      dense.c[*index++] = request.c.negate ? -value : value;
    }
  }
}

inline void scatter_result(const matrix_request& request, const operand_layout& layout) {
  const number_format format = request.instruction->d;
  const int slots = layout.slots();
  const int stride = accumulator_slot_bits(format.bits) / 8;
  const rounding mode = request.clamp ? rounding::saturating : rounding::nearest_even;
  const std::uint16_t* index = dense_indices(layout);
  for (int lane = 0; lane < wave_size; ++lane) {
    const auto& target = request_of<matrix_request>(lane);
    char* place = static_cast<char*>(target.d);
    if (gfx11 && format.bits == 16) {
      // The half that is not written is undefined, unless the builtin ties D to C.
      const auto bytes = static_cast<std::size_t>(slots) * 4;
      request.tied ? std::memcpy(place, target.c.registers, bytes) : std::memset(place, poison, bytes);
      if (request.upper_half) place += 2;
    }
    for (int slot = 0; slot < slots; ++slot, place += stride) {
      const std::uint64_t code = encode(format, dense.c[*index++], mode);
      if (format.bits == 16) __builtin_memcpy(place, &code, 2);
      if (format.bits == 32) __builtin_memcpy(place, &code, 4);
      if (format.bits == 64) __builtin_memcpy(place, &code, 8);
    }
  }
}

// Adds one block's product to its accumulator. This is where an emulated GEMM spends its time, and every
// index is in range by construction, so sanitizers leave it alone. Four rows at a time hide the adder's
// latency.
__attribute__((no_sanitize("address", "undefined"))) inline void multiply_block(const matrix_shape& shape,
                                                                                const double* a, const double* b,
                                                                                double* c) {
  const std::ptrdiff_t k = shape.k;
  for (int column = 0; column < shape.n; ++column, b += k) {
    for (const double* rows = a; rows != a + shape.m * k; rows += 4 * k, c += 4) {
      double sum0 = c[0], sum1 = c[1], sum2 = c[2], sum3 = c[3];
      for (std::ptrdiff_t step = 0; step < k; ++step) {
        sum0 += rows[step] * b[step];
        sum1 += rows[k + step] * b[step];
        sum2 += rows[2 * k + step] * b[step];
        sum3 += rows[3 * k + step] * b[step];
      }
      c[0] = sum0, c[1] = sum1, c[2] = sum2, c[3] = sum3;
    }
  }
}

inline void execute_matrix_instruction(lane_mask /*whole wave*/) {
  const auto& request = request_of<matrix_request>(0);
  const matrix_shape& shape = request.instruction->shape;
  gather_input(request, &matrix_request::a, dense.a);
  gather_input(request, &matrix_request::b, dense.b);
  if (request.a.scales.span != 0) apply_scales(request, &matrix_request::a, shape.m, dense.a);
  if (request.b.scales.span != 0) apply_scales(request, &matrix_request::b, shape.n, dense.b);
  const operand_layout layout = accumulator_layout(shape, request.c.format.bits);
  gather_accumulator(request, layout);
  for (std::ptrdiff_t block = 0; block < shape.blocks; ++block) {
    const std::ptrdiff_t a_block = broadcast_block(static_cast<int>(block), request.cbsz, request.abid);
    multiply_block(shape, dense.a + a_block * shape.m * shape.k, dense.b + block * shape.n * shape.k,
                   dense.c + block * shape.m * shape.n);
  }
  scatter_result(request, layout);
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

template <const matrix_instruction& Instruction, class D, class A, class B, class C>
D issue(matrix_request& request, const A& a, const B& b, const C& c, call_site site) {
  const auto a_registers = as_operand<input_bytes(Instruction.shape, Instruction.a, true), Instruction.a.bits >= 32>(a);
  const auto b_registers =
      as_operand<input_bytes(Instruction.shape, Instruction.b, false), Instruction.b.bits >= 32>(b);
  static_assert(sizeof(C) == accumulator_bytes(Instruction.shape, Instruction.c),
                "the accumulator of this matrix builtin has the wrong size for the target");
  D d;
  request.a.registers = &a_registers;
  request.b.registers = &b_registers;
  request.c.registers = &c;
  request.d = &d;
  meet(Instruction.wave_operation, &request, site);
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
  MFMAFRAG_EMULATOR_REQUIRE(exists, C, #name);                                                    \
  static constexpr matrix_instruction instruction =                                               \
      describe_instruction(#name, {__VA_ARGS__}, formats::a, formats::b, formats::c, formats::d); \
  matrix_request request(instruction)
