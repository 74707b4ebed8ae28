// Every instruction of the target against a scalar product. The host fills all registers at random, and reads
// the matrices out of them as the catalogue says.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <mfmafrag/catalogue.hpp>
#include <support/test.hpp>

#include "every_instruction.hpp"

namespace {

using namespace mfmafrag;
using std::uint64_t;

/// A wave's registers, by slot.
class wave {
 public:
  explicit wave(const catalogue_entry& entry) : lanes(entry.info.wave_size) {
    for (int i = 0; i < 7; ++i) bits_[i] = detail::operand_bits(entry.info, static_cast<operand>(i));
  }

  [[nodiscard]] uint64_t get(operand which, int lane, int slot) const {
    const int bits = bits_[static_cast<int>(which)];
    uint64_t code = 0;
    for (int i = 0, at = slot * bits; i < bits; ++i, ++at) {
      code |= uint64_t{lanes[lane].of[static_cast<int>(which)][at / 32] >> at % 32 & 1} << i;
    }
    return code;
  }

  void set(operand which, int lane, int slot, uint64_t code) {
    const int bits = bits_[static_cast<int>(which)];
    for (int i = 0, at = slot * bits; i < bits; ++i, ++at) {
      unsigned& word = lanes[lane].of[static_cast<int>(which)][at / 32];
      word = (word & ~(1U << at % 32)) | static_cast<unsigned>(code >> i & 1) << at % 32;
    }
  }

  std::vector<lane_registers> lanes;

 private:
  int bits_[7] = {};
};

struct float_fields {
  int mantissa;
  int bias;
};

float_fields fields_of(number_format format) {
  switch (format) {
    case number_format::f64: return {52, 1023};
    case number_format::f16: return {10, 15};
    case number_format::bf16: return {7, 127};
    case number_format::fp8: return {3, 7};
    case number_format::bf8: return {2, 15};
    case number_format::fp8_fnuz: return {3, 8};
    case number_format::bf8_fnuz: return {2, 16};
    case number_format::fp6: return {3, 1};
    case number_format::bf6: return {2, 3};
    case number_format::fp4: return {1, 1};
    default: return {23, 127};
  }
}

/// No subnormal occurs here.
double value_of(uint64_t code, const operand_shape& shape, bool is_unsigned) {
  const uint64_t sign = uint64_t{1} << (shape.bits - 1);
  const auto magnitude = code & (sign - 1);
  if (shape.format == number_format::none || is_unsigned) return static_cast<double>(code);
  if (detail::is_integer(shape.format)) return static_cast<double>(magnitude) - static_cast<double>(code & sign);
  if (magnitude == 0) return 0;
  const auto [mantissa, bias] = fields_of(shape.format);
  const uint64_t one = uint64_t{1} << mantissa;
  const double value =
      std::ldexp(static_cast<double>(one + magnitude % one), static_cast<int>(magnitude >> mantissa) - bias - mantissa);
  return (code & sign) != 0 ? -value : value;
}

/// Floats are 1 or 2 of either sign, so that even bf16 holds every sum.
uint64_t random_code(const operand_shape& shape, const modifiers& with, support::random_numbers& random) {
  const uint64_t sign = uint64_t{1} << (shape.bits - 1);
  if (shape.format == number_format::none) return random.integer(125, 129);
  // Sums pass the highest integer. With clamp they only rise, as a saturation midway is not specified.
  if (shape.format == number_format::i32) return sign - (uint64_t{1} << random.integer(0, 31));
  if (detail::is_integer(shape.format)) return random.bits() % (with.clamp ? sign : 2 * sign);
  const auto [mantissa, bias] = fields_of(shape.format);
  return random.integer(0, 1) * sign | static_cast<uint64_t>(bias + random.integer(0, 1)) << mantissa;
}

void fill(wave& registers, const catalogue_entry& entry, operand which, const modifiers& with,
          support::random_numbers& random) {
  const operand_shape shape = shape_of(entry, which);
  const bool repeats = entry.info.first == instruction_set::rdna3 && which <= operand::b;
  for (int lane = 0; lane < entry.info.wave_size; ++lane) {
    uint64_t code = 0;
    for (int slot = 0; slot < shape.slots; ++slot) {
      if (repeats && lane >= 16) {
        code = registers.get(which, lane - 16, slot);
      } else if (which == operand::index) {
        code = slot % 2 == 0 ? random.integer(0, 2) : random.integer(static_cast<int>(code) + 1, 3);
      } else {
        code = random_code(shape, with, random);
      }
      registers.set(which, lane, slot, code);
    }
  }
}

/// The operand's matrices, one block below the other.
support::matrix read(const wave& registers, const catalogue_entry& entry, operand which, const modifiers& with) {
  if (!has_operand(entry.info, which)) return {0, 0};
  const operand_shape shape = shape_of(entry, which);
  const bool is_unsigned = (which == operand::a && with.a_unsigned) || (which == operand::b && with.b_unsigned);
  support::matrix values(entry.info.blocks * shape.rows, shape.cols);
  for (const element_place& place : places_of(entry, which, with)) {
    values(place.block * shape.rows + place.row, place.col) =
        value_of(registers.get(which, place.lane, place.slot), shape, is_unsigned);
  }
  return values;
}

double to_int32(double sum, bool clamp) {
  if (clamp) return std::clamp<double>(sum, INT32_MIN, INT32_MAX);
  return static_cast<std::int32_t>(static_cast<std::int64_t>(sum));
}

struct product {
  support::matrix d;
  double largest_sum;  // Of all partial sums.
};

product scalar_product(const wave& registers, const catalogue_entry& entry, const modifiers& with) {
  const instruction_info& info = entry.info;
  const auto matrix_of = [&](operand which) { return read(registers, entry, which, with); };
  const support::matrix a = matrix_of(operand::a), b = matrix_of(operand::b), index = matrix_of(operand::index);
  const support::matrix a_scale = matrix_of(operand::a_scale), b_scale = matrix_of(operand::b_scale);
  support::matrix d = matrix_of(operand::c);
  double largest_sum = 0;
  for (int row = 0; row < d.rows(); ++row) {
    for (int col = 0; col < d.columns(); ++col) {
      double sum = with.absolute_c ? std::abs(d(row, col)) : d(row, col);
      if (with.negate_c) sum = -sum;
      for (int kept = 0; kept < a.columns(); ++kept) {
        const int k = info.sparse ? kept / 2 * 4 + static_cast<int>(index(row, kept)) : kept;
        double term = a(row, kept) * b(row / info.m * info.k + k, col);
        if (info.scale_block != 0) {
          const int run = k / info.scale_block;
          term = std::ldexp(term, static_cast<int>(a_scale(row, run) + b_scale(run, col)) - 2 * 127);
        }
        sum += with.negate_a != with.negate_b ? -term : term;
        largest_sum = std::max(largest_sum, std::abs(sum));
      }
      d(row, col) = info.d == number_format::i32 ? to_int32(sum, with.clamp) : sum;
    }
  }
  return {d, largest_sum};
}

void check_instruction(const catalogue_entry& entry, int position, int draw) {
  modifiers with = drawn_modifiers(entry.info, entry.gpu.isa, draw);
  std::string description = entry.type;
  for (const modifier_field& field : modifier_fields) {
    if (field.get(with) != 0) description += std::string(" ") + field.name + "=" + std::to_string(field.get(with));
  }
  INFO(description);

  support::random_numbers random(position * 100 + draw);
  wave registers(entry);
  for (const operand which : {operand::a, operand::b, operand::c, operand::index, operand::a_scale, operand::b_scale}) {
    if (has_operand(entry.info, which)) fill(registers, entry, which, with, random);
  }
  const support::device_buffer<lane_registers> lanes(registers.lanes);
  hipLaunchKernelGGL(execute_any, dim3(1), dim3(entry.info.wave_size), 0, nullptr, position, draw, lanes.data());
  registers.lanes = lanes.to_host();
  const product expected = scalar_product(registers, entry, with);
  const auto kept =
      entry.info.d == number_format::bf16 ? support::running_sum::truncated_to_bf16 : support::running_sum::rounded;
  const support::tolerance allowed =
      support::exact_sum_tolerance(bits_of(entry.info.a), entry.info.k, expected.largest_sum, kept);
  CHECK(support::mismatches(read(registers, entry, operand::d, with), expected.d, allowed) == "");

  if (with.tied) {
    with.opsel = !with.opsel;
    CHECK(support::mismatches(read(registers, entry, operand::d, with), read(registers, entry, operand::c, with)) ==
          "");
  }
}

}  // namespace

TEST_CASE("every instruction gives the scalar product under its modifiers") {
  const support::device_info device = support::device_or_skip();
  target gpu = find_target(device.architecture.c_str());
  gpu.wave_size = device.wave_size;
  const std::vector<catalogue_entry> entries = instructions_of(gpu);
  REQUIRE(!entries.empty());
  for (std::size_t position = 0; position < entries.size(); ++position) {
    for (int draw = FIRST_DRAW; draw <= LAST_DRAW; ++draw) {
      const catalogue_entry& entry = entries[position];
      if (is_drawn(entry.info, gpu.isa, draw)) check_instruction(entry, static_cast<int>(position), draw);
    }
  }
}
