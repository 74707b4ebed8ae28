// The layouts of gfx950 and gfx1250, as the step along K or down a column of D that each bit of the slot
// number, and each upper bit of the lane number, makes.
#include "product_check.hpp"

namespace instructions {
namespace {

using steps = std::vector<int>;

struct bit_steps {
  steps slot, lane;
};

int walk(const steps& bits, int number) {
  int distance = 0;
  for (std::size_t bit = 0; bit < bits.size(); ++bit) distance += (number >> bit & 1) * bits[bit];
  return distance;
}

// The low bits of the lane number give the row of A, and the column of the other operands.
layout make_layout(bool is_a, int lines, int bits, const bit_steps& along, int first_bit = 0, int first_lane = 0) {
  layout fields;
  for (int lane = 0; lane < lines << along.lane.size(); ++lane) {
    for (int slot = 0; slot < 1 << along.slot.size(); ++slot) {
      const int distance = walk(along.slot, slot) + walk(along.lane, lane / lines);
      const position at = is_a ? position{lane % lines, distance, 0} : position{distance, lane % lines, 0};
      fields.push_back({first_lane + lane, first_bit + slot * bits, bits, {at}});
    }
  }
  return fields;
}

int bits_of(const std::string& type) {
  if (type == "f32" || type == "i32") return 32;
  if (type == "f16" || type == "bf16") return 16;
  return type == "e2m1" ? 4 : type[0] == 'e' ? 6 : 8;
}

// One description, or for an f8f6f4 instruction one for each pair of formats.
std::vector<description> with_formats(const std::string& builtin) {
  description instruction = describe(builtin);
  if (instruction.a_type == "f4") instruction.a_type = instruction.b_type = "e2m1";
  if (instruction.a_type != "f8f6f4") return {instruction};
  const char* const types[] = {"fp8", "bf8", "e2m3", "e3m2", "e2m1"};
  std::vector<description> result;
  for (int pair = 0; pair < 25; ++pair) {
    instruction.a_type = types[instruction.options.a_format = pair / 5];
    instruction.b_type = types[instruction.options.b_format = pair % 5];
    instruction.options.scale_selector = pair % 4;
    result.push_back(instruction);
  }
  return result;
}

bit_steps gfx950_input(int side, int bits, int k) {
  const bool small = side == 16;
  const bool two_runs = side * k * bits == 64 * 256;
  if (bits == 16) return {two_runs ? steps{1, 2, 4, k / 2} : steps{1, 2, 4}, small ? steps{8, 16} : steps{8}};
  if (bits == 8) return {two_runs ? steps{1, 2, 4, 8, k / 2} : steps{1, 2, 4, 8}, small ? steps{16, 32} : steps{16}};
  return {{1, 2, 4, 8, 16}, small ? steps{32, 64} : steps{32}};
}

bit_steps gfx1250_input(int bits, int k, bool f8f6f4) {
  if (f8f6f4) return bits == 8 ? bit_steps{{1, 2, 4, 8, 32, 64}, {16}} : bit_steps{{1, 2, 4, 8, 16, 64}, {32}};
  if (bits == 32) return {{1}, {2}};
  if (bits == 16) return {{1, 2, 4, 16}, {8}};
  return {k == 64 ? steps{1, 2, 4, 16, 32} : steps{1, 2, 4, 16, 32, 64}, {8}};
}

// A tile of 32 rows is two of 16. The second follows in the next registers, or for scales in the next lanes.
void add_lower_tile(layout& fields, int bits, int lanes) {
  for (field at : layout(fields)) {
    at.first_bit += bits;
    at.lane += lanes;
    at.positions.front().row += 16;
    fields.push_back(at);
  }
}

bool mentions(const std::string& builtin, const char* word) { return builtin.find(word) != std::string::npos; }

}  // namespace

std::vector<description> describe_gfx950(const std::string& builtin) {
  std::vector<description> result = with_formats(builtin);
  for (description& it : result) {
    const int side = it.m;
    const int a_bits = bits_of(it.a_type);
    const int b_bits = bits_of(it.b_type);
    it.a = make_layout(true, side, a_bits, gfx950_input(side, a_bits, it.k));
    it.b = make_layout(false, side, b_bits, gfx950_input(side, b_bits, it.k));
    it.c = it.d = make_layout(false, side, 32, side == 16 ? bit_steps{{1, 2}, {4, 8}} : bit_steps{{1, 2, 8, 16}, {4}});
    if (mentions(builtin, "smfmac")) {
      // Unlike B, a sparse A has one run. With 16-bit inputs, ABID 1 takes the upper half of the indices.
      const bit_steps groups{a_bits == 16 ? steps{4, 8} : steps{4, 8, 16},
                             side == 16 ? steps{it.k / 4, it.k / 2} : steps{it.k / 2}};
      it.options.abid = a_bits == 16 && side == 32 ? 1 : 0;
      it.a = make_layout(true, side, 2 * a_bits, groups);
      it.indices = make_layout(true, side, 4, groups, 16 * it.options.abid);
    }
    if (mentions(builtin, "scale")) {
      it.a_scales = it.b_scales =
          make_layout(true, side, 8, {{}, side == 16 ? steps{1, 2} : steps{1}}, 8 * it.options.scale_selector);
    }
  }
  return result;
}

std::vector<description> describe_gfx1250(const std::string& builtin) {
  std::vector<description> result = with_formats(builtin);
  const bool f8f6f4 = mentions(builtin, "f4");
  for (description& it : result) {
    it.a = make_layout(true, 16, bits_of(it.a_type), gfx1250_input(bits_of(it.a_type), it.k, f8f6f4));
    it.b = make_layout(false, 16, bits_of(it.b_type), gfx1250_input(bits_of(it.b_type), it.k, f8f6f4));
    it.c = make_layout(false, 16, bits_of(it.c_type), {{1, 2, 4}, {8}});
    it.d = make_layout(false, 16, bits_of(it.d_type), {{1, 2, 4}, {8}});
    if (mentions(builtin, "scale")) {
      it.scale_span = mentions(builtin, "scale16") ? 16 : 32;
      it.options.scale_selector %= 2;
      it.a_scales = it.b_scales = make_layout(true, 16, 8, {it.scale_span == 16 ? steps{1, 2, 4} : steps{1, 2}, {}}, 0,
                                              16 * it.options.scale_selector);
    }
    if (it.m == 32) {
      add_lower_tile(it.a, 8 * 32, 0);
      add_lower_tile(it.a_scales, 0, 16);
      add_lower_tile(it.d, 8 * 32, 0);
      it.c = it.d;
    }
  }
  return result;
}

}  // namespace instructions
