// A matrix instruction's operands: from the lanes' registers to dense arrays of doubles, and back.
#pragma once

#include <cstddef>
#include <cstring>

#include "matrix_layout.hpp"
#include "reals.hpp"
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
  bool is_zero = false;                   // On gfx950: the whole register, and not only its chosen byte.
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
  bool negate = false;
  block_scales scales{};
};

// The modifiers, which are the same in every lane, and one lane's scales and indices.
struct matrix_request {
  explicit constexpr matrix_request(const matrix_instruction& what)
      : instruction(&what), a{what.a}, b{what.b}, c{what.c} {}

  const matrix_instruction* instruction;
  matrix_input a, b, c;
  std::uint64_t sparse_indices = 0;  // Two bits for each slot of A: its place in its group of four.
  int cbsz = 0, abid = 0, blgp = 0;
  bool absolute_c = false;
  bool clamp = false;
  bool upper_half = false;  // gfx11's OPSEL.
  bool tied = false;        // gfx11: the other half of D keeps C's.
};

inline constexpr int max_operand_elements = 4096;

struct dense_operand {
  double value[max_operand_elements];
  double weight[max_operand_elements];  // 2 to the stored exponent, and 0 for a zero.
};

// One operand of all lanes, side by side. Going to 64 stacks for them would cost more than the product.
struct wave_registers {
  static constexpr int most_bytes = 128;  // Of a lane.
  alignas(64) unsigned char bytes[most_bytes * wave_size + 8];
  std::uint64_t extras[wave_size];  // The scales of A or B, or beside C the indices of a sparse A.
};

// Each block of each operand is row-major, and a sparse A holds only its kept elements. C becomes D in place.
struct dense_operands {
  dense_operand a, b, c;
  std::uint64_t codes[max_operand_elements];
  int b_offsets[max_operand_elements];
  bool ordinary;  // Nothing is infinite or NaN, and no two inputs multiply to 2^128.
};

// What a thread's waves leave their operands in, and find their results in.
struct matrix_unit {
  matrix_request request;     // Lane 0's.
  std::size_t lane_bytes[3];  // Of A, B and C.
  wave_registers a, b, c, d;
  dense_operands dense;
};

// For each lane and slot of a layout, its index in the dense copy. Made on first use and kept.
inline const std::uint16_t* dense_indices(const operand_layout& layout, bool lines_are_rows) {
  struct table {
    const table* next;
    operand_layout layout;
    bool lines_are_rows;
    std::uint16_t indices[max_operand_elements];
  };
  static const table* tables = nullptr;
  const table* first = __atomic_load_n(&tables, __ATOMIC_ACQUIRE);
  for (const table* known = first; known != nullptr; known = known->next) {
    if (known->layout == layout && known->lines_are_rows == lines_are_rows) return known->indices;
  }
  auto* made = new table{first, layout, lines_are_rows, {}};
  for (int index = 0; index < layout.lanes * layout.slots(); ++index) {
    const element_position at = locate(layout, index / layout.slots(), index % layout.slots());
    const int within = lines_are_rows ? at.line * layout.length + at.along : at.along * layout.lines + at.line;
    made->indices[index] = static_cast<std::uint16_t>(at.block * layout.lines * layout.length + within);
  }
  while (!__atomic_compare_exchange_n(&tables, &made->next, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
  }
  return made->indices;
}

template <class Word>
MFMAFRAG_EMULATOR_INLINE std::uint64_t read_word(const unsigned char* bytes) {
  Word word;
  __builtin_memcpy(&word, bytes, sizeof(Word));
  return word;
}

MFMAFRAG_EMULATOR_INLINE std::uint64_t read_field(const void* registers, int first_bit, int bits) {
  const unsigned char* bytes = static_cast<const unsigned char*>(registers) + first_bit / 8;
  if (bits == 16) return read_word<std::uint16_t>(bytes);
  if (bits == 32) return read_word<std::uint32_t>(bytes);
  if (bits == 64) return read_word<std::uint64_t>(bytes);
  const int shift = first_bit % 8;
  return (shift + bits > 8 ? read_word<std::uint16_t>(bytes) : *bytes) >> shift & ((1U << bits) - 1);
}

using input_member = matrix_input matrix_request::*;

// Copies fields, which lie `stride` bits apart, to their places among the codes.
MFMAFRAG_EMULATOR_INLINE void gather_fields(const unsigned char* registers, int bits, int stride, std::size_t count,
                                            const std::uint16_t* index, std::uint64_t* codes) {
  if (bits == 16 && stride == 16) {
    for (std::size_t at = 0; at < count; ++at) codes[index[at]] = read_word<std::uint16_t>(registers + 2 * at);
  } else if (bits == 32) {
    for (std::size_t at = 0; at < count; ++at) codes[index[at]] = read_word<std::uint32_t>(registers + 4 * at);
  } else {
    for (std::size_t at = 0; at < count; ++at)
      codes[index[at]] = read_field(registers, static_cast<int>(at) * stride, bits);
  }
}

// As `decode`, but a NaN keeps its payload, which RDNA hands on from C to D.
inline double decode_with_payload(const number_format& format, std::uint64_t code) {
  const auto bits = __builtin_bit_cast(std::uint64_t, decode(format, code));
  if (format.bits == 64 || (~bits & exponent_field) != 0) return __builtin_bit_cast(double, bits);
  const std::uint64_t payload = code >> format.ignored_bits << format.ignored_bits << (64 - format.mantissa_bits) >> 12;
  return __builtin_bit_cast(double, bits | payload);
}

// Decodes the first `count` codes. From `limit` up a magnitude is not ordinary.
MFMAFRAG_EMULATOR_INLINE void decode_operand(dense_operands& dense, const number_format format, int count, bool flush,
                                             double limit, dense_operand& operand) {
  const auto sign = static_cast<std::int64_t>(sign_bit(format));
  if (format.mantissa_bits == 0) {
    // Added to the bits of 2^52, an unsigned integer becomes its mantissa.
    const std::int64_t offset = format.kind == encoding::signed_integer ? sign : 0;
    for (int at = 0; at < count; at += real_lanes) {
      const reals lifted = from_bits((load_four<real_bits>(dense.codes + at) ^ offset) | bits_of(all(0x1p52)));
      store_four(operand.value + at, lifted - from_bits(bits_of(all(0x1p52)) | offset));
    }
    return;
  }
  if (format.bits == 64) {
    __builtin_memcpy(operand.value, dense.codes, sizeof(double) * static_cast<std::size_t>(count));
    return;
  }
  const double smallest = power_of_two(1 - format.bias);
  const auto largest = static_cast<std::int64_t>(largest_code(format));
  const std::int64_t unsigned_nan = format.kind == encoding::fnuz ? sign : -1;
  const std::int64_t read_bits = (sign - 1) >> format.ignored_bits << format.ignored_bits;
  real_bits special{}, large{};
  for (int at = 0; at < count; at += real_lanes) {
    const auto code = load_four<real_bits>(dense.codes + at);
    const real_bits field = code & read_bits;
    const reals as_normal =
        from_bits((field << (52 - format.mantissa_bits)) + (std::int64_t{1023 - format.bias} << 52));
    const reals subnormal = flush ? reals{} : as_normal * 2 - smallest;
    const reals magnitude = as_normal < smallest ? subnormal : as_normal;
    special |= (field > largest) | (code == unsigned_nan);
    large |= magnitude >= limit;
    // CDNA2 flushes to a positive zero, and RDNA3 keeps the sign.
    const real_bits negative = ((code & sign) != 0) & ((magnitude != 0) | (field == 0) | (gfx90a ? 0 : -1));
    store_four(operand.value + at, from_bits(bits_of(magnitude) | (negative & sign_field)));
    store_four(operand.weight + at, only_where(magnitude != 0, greater(leading_bit(magnitude), all(smallest))));
  }
  if ((large[0] | large[1] | large[2] | large[3]) != 0) dense.ordinary = false;
  if ((special[0] | special[1] | special[2] | special[3]) == 0) return;
  dense.ordinary = false;
  for (int at = 0; at < count; ++at) {
    const auto code = static_cast<std::int64_t>(dense.codes[at]);
    if ((code & read_bits) > largest || code == unsigned_nan)
      operand.value[at] = decode_with_payload(format, dense.codes[at]);
  }
}

// On gfx950 the lanes that share a line each give the scale of one span. On gfx1250 one lane gives them all.
inline void apply_scales(const matrix_request& request, input_member member, const std::uint64_t* codes,
                         double* elements) {
  const block_scales& kind = (request.*member).scales;
  const matrix_shape& shape = request.instruction->shape;
  const bool is_a = member == &matrix_request::a;
  const int lines = is_a ? shape.m : shape.n;
  for (int line = 0; line < lines; ++line) {
    for (int span = 0; span < shape.k / kind.span; ++span) {
      const int lane = gfx9 ? span * lines + line : kind.first_lane + line;
      const int code = static_cast<int>(codes[lane] >> (gfx9 ? 0 : 8 * span) & 0xff);
      const double e8m0 = code == 0xff ? not_a_number() : power_of_two(code - 127);
      const double scale = kind.format != nullptr ? decode(*kind.format, static_cast<unsigned>(code)) : e8m0;
      for (int k = span * kind.span; k < (span + 1) * kind.span; ++k)
        elements[is_a ? line * shape.k + k : k * lines + line] *= scale;
    }
  }
}

// A shorter way than by their codes for f32, f16 and bf16, if nothing is flushed and no weights are wanted.
MFMAFRAG_EMULATOR_INLINE void gather_floats(const unsigned char* registers, const number_format& format, int count,
                                            const std::uint16_t* index, double* values) {
  using words __attribute__((vector_size(16))) = std::int32_t;
  using halves __attribute__((vector_size(8))) = std::uint16_t;
  const int bits = format.bits, mantissa_bits = format.mantissa_bits;
  for (int at = 0; at < count; at += 4, index += 4, registers += bits / 2) {
    words codes =
        bits == 32 ? load_four<words>(registers) : __builtin_convertvector(load_four<halves>(registers), words) << 16;
    if (mantissa_bits == 10) {
      const words field = (codes & INT32_MAX) >> 3, exponent = field >> 23;
      const singles subnormal = __builtin_convertvector(field, singles) * 0x1p-37F;
      const words normal = field + (112 << 23) + ((exponent == 31) & 112 << 23);
      codes = (codes & INT32_MIN) | (exponent == 0 ? reinterpret_cast<words>(subnormal) : normal);
    }
    const auto four = __builtin_convertvector(reinterpret_cast<singles>(codes), reals);
    values[index[0]] = four[0], values[index[1]] = four[1], values[index[2]] = four[2], values[index[3]] = four[3];
  }
}

// `member` is A, B or C.
MFMAFRAG_EMULATOR_INLINE void gather_operand(matrix_unit& unit, input_member member, bool flush, bool weighed) {
  const bool is_a = member == &matrix_request::a, is_c = member == &matrix_request::c;
  const matrix_request& request = unit.request;
  const wave_registers& registers = is_a ? unit.a : is_c ? unit.c : unit.b;
  dense_operands& dense = unit.dense;
  dense_operand& operand = is_a ? dense.a : is_c ? dense.c : dense.b;
  const matrix_shape& shape = request.instruction->shape;
  const matrix_input& input = request.*member;
  const int bits = input.format.bits;
  const operand_layout layout = is_c ? accumulator_layout(shape, bits) : input_layout(shape, bits, is_a);
  const int slots = layout.slots(), count = slots * layout.lanes;
  const std::size_t bytes = unit.lane_bytes[is_a ? 0 : is_c ? 2 : 1];
  const int stride = is_c ? accumulator_slot_bits(bits) : bits;

  const std::uint16_t* index = dense_indices(layout, is_a);
  const unsigned char* first = registers.bytes + (is_c && request.upper_half ? 2 : 0);
  const int swizzle = is_a || is_c ? 0 : request.blgp;
  // Lanes are one run of fields, unless they are swizzled or their registers are not full.
  const int lanes_a_run = swizzle == 0 && bytes * 8 == static_cast<std::size_t>(slots) * stride ? layout.lanes : 1;
  const bool are_floats =
      input.format.kind == encoding::ieee && input.format.ignored_bits == 0 && (bits == 16 || bits == 32);
  if (are_floats && stride == bits && lanes_a_run > 1 && !flush && !weighed) {
    gather_floats(first, input.format, count, index, operand.value);
  } else {
    for (int lane = 0; lane < layout.lanes; lane += lanes_a_run) {
      gather_fields(first + swizzled_lane(lane, swizzle) * bytes, bits, stride, std::size_t{1} * lanes_a_run * slots,
                    index + std::ptrdiff_t{lane} * slots, dense.codes);
    }
    decode_operand(dense, input.format, count, flush, is_c ? 0x1p128 : 0x1p64, operand);
  }
  for (int at = 0; is_a && shape.sparse && at < count; ++at) {
    const auto chosen = static_cast<int>(unit.c.extras[at / slots] >> 2 * (at % slots) & 3);
    dense.b_offsets[index[at]] = (index[at] % layout.length / 2 * 4 + chosen) * shape.n;
  }
  for (int k = 0; is_a && !shape.sparse && k < shape.k; ++k) dense.b_offsets[k] = k * shape.n;
  for (int at = 0; is_c && request.absolute_c && at < count; ++at)
    operand.value[at] = __builtin_fabs(operand.value[at]);
  for (int at = 0; input.negate && at < count; ++at) operand.value[at] = -operand.value[at];
  if (input.scales.span != 0) apply_scales(request, member, registers.extras, operand.value);
}

inline std::uint64_t encode_with_payload(const number_format& format, double value) {
  const auto bits = __builtin_bit_cast(std::uint64_t, value);
  if (format.bits != 16 || (~bits & exponent_field) != 0) return encode(format, value);
  return bits >> 63 << 15 | (largest_code(format) + 1) | bits << 12 >> (64 - format.mantissa_bits);
}

MFMAFRAG_EMULATOR_INLINE void scatter_result(matrix_unit& unit) {
  const matrix_request& request = unit.request;
  const number_format format = request.instruction->d;
  const operand_layout layout = accumulator_layout(request.instruction->shape, request.c.format.bits);
  const std::size_t count = std::size_t{wave_size} * layout.slots(), stride = accumulator_slot_bits(format.bits) / 8;
  const std::uint16_t* index = dense_indices(layout, false);
  const double* results = unit.dense.c.value;
  unsigned char* place = unit.d.bytes;
  if (format.bits == 32 && format.kind == encoding::ieee) {
    for (std::size_t at = 0; at < count; at += 4) {
      const reals four = {results[index[at]], results[index[at + 1]], results[index[at + 2]], results[index[at + 3]]};
      const auto rounded = __builtin_convertvector(four, singles);
      __builtin_memcpy(place + 4 * at, &rounded, sizeof(rounded));
    }
    return;
  }
  if (rdna3 && format.bits == 16) {
    // The half that is not written is undefined, unless the builtin ties D to C.
    request.tied ? std::memcpy(place, unit.c.bytes, 4 * count) : std::memset(place, poison, 4 * count);
    if (request.upper_half) place += 2;
  }
  for (std::size_t at = 0; at < count; ++at, place += stride) {
    const std::uint64_t code = encode_with_payload(format, results[index[at]]);
    if (format.bits == 16) __builtin_memcpy(place, &code, 2);
    if (format.bits == 32) __builtin_memcpy(place, &code, 4);
    if (format.bits == 64) __builtin_memcpy(place, &code, 8);
  }
}

}  // namespace mfmafrag_emulator::detail
