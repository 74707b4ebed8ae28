#include "product_check.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace instructions {
namespace {

struct number_type {
  const char* name;
  int bits, mantissa_bits, bias;  // Integers have no bias.
};

number_type find_type(const std::string& name, bool fnuz) {
  const int extra = fnuz ? 1 : 0;
  const number_type types[] = {{"f64", 64, 52, 1023},     {"f32", 32, 23, 127}, {"xf32", 32, 23, 127},
                               {"f16", 16, 10, 15},       {"bf16", 16, 7, 127}, {"fp8", 8, 3, 7 + extra},
                               {"bf8", 8, 2, 15 + extra}, {"e2m3", 6, 3, 1},    {"e3m2", 6, 2, 3},
                               {"e2m1", 4, 1, 1},         {"i32", 32, 0, 0},    {"i8", 8, 0, 0},
                               {"iu8", 8, 0, 0},          {"iu4", 4, 0, 0}};
  for (const number_type& type : types) {
    if (name == type.name) return type;
  }
  throw std::invalid_argument("unknown type " + name);
}

// The code of an integer that the type holds exactly.
std::uint64_t code_of(const number_type& type, int value) {
  if (type.bias == 0 || value == 0) return static_cast<std::uint64_t>(value) & (~0ULL >> (64 - type.bits));
  const auto magnitude = static_cast<std::uint64_t>(std::abs(value));
  const int exponent = 63 - __builtin_clzll(magnitude);
  const std::uint64_t fraction = (magnitude - (1ULL << exponent)) << type.mantissa_bits >> exponent;
  return (value < 0 ? 1ULL << (type.bits - 1) : 0) |
         static_cast<std::uint64_t>(exponent + type.bias) << type.mantissa_bits | fraction;
}

void write_bits(void* registers, int first_bit, int bits, std::uint64_t code) {
  for (int bit = first_bit; bit < first_bit + bits; ++bit, code >>= 1) {
    unsigned char& byte = static_cast<unsigned char*>(registers)[bit / 8];
    byte = static_cast<unsigned char>((byte & ~(1U << bit % 8)) | (code & 1) << bit % 8);
  }
}

std::uint64_t read_bits(const unsigned char* registers, int first_bit, int bits) {
  std::uint64_t code = 0;
  for (int bit = first_bit + bits - 1; bit >= first_bit; --bit) code = code << 1 | (registers[bit / 8] >> bit % 8 & 1);
  return code;
}

struct generator {
  std::uint64_t state;
  int between(int low, int high) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return low + static_cast<int>(state >> 33) % (high - low + 1);
  }
};

struct matrix {
  matrix(int block_count, int row_count, int column_count, generator& random, int low, int high)
      : rows(row_count), columns(column_count), values(static_cast<std::size_t>(block_count * rows * columns)) {
    for (int& value : values) value = random.between(low, high);
  }
  int& operator[](position at) { return values.at((at.block * rows + at.row) * columns + at.column); }

  int rows, columns;
  std::vector<int> values;
};

// The elements that one field feeds become equal, which is what a broadcast means.
void place(matrix& values, const layout& fields, const number_type& type, lane_registers* lanes, std::size_t operand) {
  for (const field& at : fields) {
    const int value = values[at.positions.front()];
    for (const position& fed : at.positions) values[fed] = value;
    write_bits(reinterpret_cast<unsigned char*>(lanes + at.lane) + operand, at.first_bit, at.bits,
               code_of(type, value));
  }
}

// Keeps two of each four elements of A, and stores them with their places.
void place_sparse(matrix& a, const description& instruction, const number_type& type, lane_registers* lanes,
                  generator& random) {
  matrix kept(1, instruction.m, instruction.k, random, 0, 0);
  for (const field& at : instruction.indices) {
    const position group = at.positions.front();
    const int first = random.between(0, 2);
    const int second = random.between(first + 1, 3);
    kept[{group.row, group.column + first, 0}] = kept[{group.row, group.column + second, 0}] = 1;
    write_bits(&lanes[at.lane].indices, at.first_bit, at.bits, first | second << 2);
  }
  for (const field& at : instruction.a) {
    int bit = at.first_bit;
    for (int offset = 0; offset < 4; ++offset) {
      const position element{at.positions.front().row, at.positions.front().column + offset, 0};
      a[element] *= kept[element];
      if (kept[element] == 0) continue;
      write_bits(lanes[at.lane].a, bit, type.bits, code_of(type, a[element]));
      bit += type.bits;
    }
  }
}

// Stores E8M0 scales of 1 to 8, and applies them to the reference.
void place_scales(matrix& values, bool is_a, const description& instruction, lane_registers* lanes, generator& random) {
  for (const field& at : is_a ? instruction.a_scales : instruction.b_scales) {
    const int exponent = random.between(0, 3);
    write_bits(is_a ? &lanes[at.lane].a_scales : &lanes[at.lane].b_scales, at.first_bit, at.bits, 127 + exponent);
    const int line = at.positions.front().row;
    const int first = at.positions.front().column * instruction.scale_span;
    for (int k = first; k < first + instruction.scale_span; ++k)
      values[is_a ? position{line, k, 0} : position{k, line, 0}] *= 1 << exponent;
  }
}

// Unsigned values are large enough to be negative if they were read as signed.
matrix random_input(int blocks, int rows, int columns, const number_type& type, bool is_signed, generator& random) {
  return {blocks, rows, columns, random, is_signed ? -2 : 0, is_signed ? 2 : (1 << type.bits) - 1};
}

}  // namespace

description describe(const std::string& name) {
  description result;
  result.name = name;
  const std::size_t shape = name.rfind('_', name.find_first_of('x')) + 1;
  int length = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count is checked
  if (std::sscanf(name.c_str() + shape, "%dx%dx%d%n", &result.m, &result.n, &result.k, &length) != 3) {
    throw std::invalid_argument("no shape in " + name);
  }
  const std::size_t d_type = name.rfind('_', shape - 2) + 1;
  result.c_type = result.d_type = name.substr(d_type, shape - 1 - d_type);
  if (result.d_type == "bf16f32") {
    result.c_type = "f32";
    result.d_type = "bf16";
  }
  // The words that follow are the input types, apart from counts such as _4b and _1k.
  for (std::size_t word = shape + static_cast<std::size_t>(length); word < name.size();) {
    const std::size_t end = std::min(name.find('_', word), name.size());
    if (name[word] >= 'a') result.b_type = name.substr(word, end - word);
    if (result.a_type.empty()) result.a_type = result.b_type;
    word = end + 1;
  }
  return result;
}

std::string check_product(const description& instruction, wave_call call, unsigned seed) {
  generator random{seed};
  std::vector<lane_registers> wave(64);
  lane_registers* lanes = wave.data();
  for (std::size_t byte = 0; byte < 64 * sizeof(lane_registers); ++byte) {
    reinterpret_cast<unsigned char*>(lanes)[byte] = static_cast<unsigned char>(random.between(0, 255));
  }
  const number_type a_type = find_type(instruction.a_type, instruction.fnuz);
  const number_type b_type = find_type(instruction.b_type, instruction.fnuz);
  matrix a =
      random_input(instruction.blocks, instruction.m, instruction.k, a_type, instruction.options.a_is_signed, random);
  matrix b =
      random_input(instruction.blocks, instruction.k, instruction.n, b_type, instruction.options.b_is_signed, random);
  matrix c(instruction.blocks, instruction.m, instruction.n, random, -99, 99);
  if (instruction.indices.empty()) {
    place(a, instruction.a, a_type, lanes, offsetof(lane_registers, a));
  } else {
    place_sparse(a, instruction, a_type, lanes, random);
  }
  place(b, instruction.b, b_type, lanes, offsetof(lane_registers, b));
  place(c, instruction.c, find_type(instruction.c_type, false), lanes, offsetof(lane_registers, c));
  place_scales(a, true, instruction, lanes, random);
  place_scales(b, false, instruction, lanes, random);

  call(lanes, instruction.options);

  if (instruction.d.size() != c.values.size()) return "the description does not cover D";
  const number_type d_type = find_type(instruction.d_type, false);
  for (const field& at : instruction.d) {
    const auto [row, column, block] = at.positions.front();
    int sum = c[{row, column, block}];
    for (int k = 0; k < instruction.k; ++k) sum += a[{row, k, block}] * b[{k, column, block}];
    if (read_bits(lanes[at.lane].d, at.first_bit, at.bits) != code_of(d_type, sum)) {
      return "lane " + std::to_string(at.lane) + ", bit " + std::to_string(at.first_bit) + " of D should hold " +
             std::to_string(sum);
    }
  }
  return "";
}

}  // namespace instructions
