// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// The catalogue, which needs no HIP header.
#include <mfmafrag/catalogue.hpp>

#include "expect.hpp"

using namespace mfmafrag;

int main() {
  const target gpu = find_target("gfx942");
  EXPECT(instructions_of(gpu).size() >= 46);
  const std::vector<catalogue_entry> found = find_instructions(gpu, "__builtin_amdgcn_mfma_f32_4x4x4f16");
  EXPECT(found.size() == 1);
  const catalogue_entry entry = {found[0].info, gpu, "mnemonic", "type", 1, 2, 3, found[0].highest};
  EXPECT(entry.mnemonic == "mnemonic" && entry.type == "type" && entry.gpu.wave_size == 64);
  EXPECT(entry.operations == 1 && entry.cycles.value() == 2 && entry.coexecution_cycles.value() == 3);
  EXPECT(found[0].mnemonic == "v_mfma_f32_4x4x4_16b_f16" && found[0].type == "instructions::mfma_f32_4x4x4_16b_f16");

  const operand_shape shape = {1, 2, number_format::f16, 3, 4, 5};
  EXPECT(shape.rows == 1 && shape.cols == 2 && shape.format == number_format::f16);
  EXPECT(shape.bits == 3 && shape.slots == 4 && shape.registers == 5);
  EXPECT(shape_of(entry, operand::a).registers == 2 && is_refused([&] { shape_of(entry, operand::index); }));

  const element_place place = {1, 2, 3, 4, 5};
  EXPECT(place.lane == 1 && place.slot == 2 && place.row == 3 && place.col == 4 && place.block == 5);
  EXPECT(places_of(entry, operand::d).size() == 256);

  const modifier_field field = {"cbsz", nullptr, &modifiers::cbsz};
  modifiers with;
  field.set(with, 4);
  EXPECT(field.get(with) == 4 && field.flag == nullptr && with.*field.number == 4);
  for (const element_place& each : places_of(entry, operand::a, with)) EXPECT(each.lane < 4);
  with.blgp = 8;
  EXPECT(is_refused([&] { check_modifiers(entry, with); }));

  std::string names;
  for (const modifier_field& each : modifier_fields) names += each.name + std::string(" ");
  EXPECT(names.find("a_unsigned b_unsigned clamp cbsz abid blgp opsel tied negate_a negate_b negate_c absolute_c "
                    "index_set a_scale_set b_scale_set ") == 0);
}
