// Checks a matrix builtin against a description of where its operands live. Nothing here sees the emulator.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace instructions {

struct position {
  int row, column, block;
};

// Some bits of one lane's operand, and the matrix elements that they feed. In a sparse A and its indices,
// a field covers a group of four columns, and names the first.
struct field {
  int lane, first_bit, bits;
  std::vector<position> positions;
};
using layout = std::vector<field>;

struct modifiers {
  int cbsz = 0, abid = 0, blgp = 0;
  bool upper_half = false;
  bool a_is_signed = true, b_is_signed = true;
  int a_format = 0, b_format = 0;  // Of the f8f6f4 instructions.
  int scale_selector = 0;
};

struct description {
  std::string name;
  int m = 0, n = 0, k = 0, blocks = 1;
  std::string a_type, b_type, c_type, d_type;  // As in the mnemonics, or e2m3, e3m2 and e2m1.
  bool fnuz = false;
  layout a, b, c, d;
  layout indices;             // Empty unless A is sparse.
  layout a_scales, b_scales;  // Positions are (row or column, span along K). Empty unless scaled.
  int scale_span = 32;
  modifiers options;
};

struct lane_registers {
  unsigned char a[64], b[64], c[128], d[128];
  std::int32_t indices;
  std::int64_t a_scales, b_scales;
};

// Runs one instruction in one wave, on lanes[0] to lanes[wave size - 1].
using wave_call = void (*)(lane_registers* lanes, const modifiers& options);

// Takes the shape and the types from a mnemonic or a builtin's name.
description describe(const std::string& name);

// Multiplies seeded matrices of small integers, whose product is exact. Bits that the description does not
// name hold noise. Returns the first difference, or nothing.
std::string check_product(const description& instruction, wave_call call, unsigned seed);

// Every line of one file of AMD's tables; empty if it is absent.
std::vector<description> read_amd_tables(const std::string& file);

// The instructions that AMD's tables lack, as the CDNA4 and CDNA5 manuals describe them.
std::vector<description> describe_gfx950(const std::string& builtin);
std::vector<description> describe_gfx1250(const std::string& builtin);

}  // namespace instructions
