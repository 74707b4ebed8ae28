// What the catalogue promises of every entry, and the layouts for which the calculator has no tables.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#include <set>
#include <string>
#include <vector>

#include <mfmafrag/catalogue.hpp>

namespace {

using namespace mfmafrag;

catalogue_entry entry_of(const char* gpu, const char* name, number_format a = number_format::none) {
  for (const catalogue_entry& entry : find_instructions(find_target(gpu), name)) {
    if (a == number_format::none || entry.info.a == a) return entry;
  }
  throw std::invalid_argument(std::string("no ") + name);
}

/// The indices along K that a lane holds, in slot order, as runs such as "0-15 64-79".
std::string runs_along_k(const catalogue_entry& entry, operand which, int lane, const modifiers& with = {}) {
  std::vector<int> along;
  for (const element_place& place : places_of(entry, which, with)) {
    if (place.lane == lane) along.push_back(which == operand::b ? place.row : place.col);
  }
  std::string text;
  for (std::size_t i = 0; i < along.size(); ++i) {
    if (i == 0 || along[i - 1] + 1 != along[i]) text += (i == 0 ? "" : " ") + std::to_string(along[i]);
    if (i + 1 == along.size() || along[i] + 1 != along[i + 1]) text += "-" + std::to_string(along[i]);
  }
  return text;
}

void check_covers_matrix(const catalogue_entry& entry, operand which) {
  const instruction_info& info = entry.info;
  const int kept = info.sparse ? info.k / 2 : info.k;
  const int scales = info.scale_block == 0 ? 0 : info.k / info.scale_block;
  const int rows[] = {info.m, info.k, info.m, info.m, info.m, info.m, scales};
  const int cols[] = {kept, info.n, info.n, info.n, kept, scales, info.n};
  const operand_shape shape = shape_of(entry, which);
  REQUIRE(shape.rows == rows[static_cast<int>(which)]);
  REQUIRE(shape.cols == cols[static_cast<int>(which)]);
  CHECK(shape.slots * shape.bits == shape.registers * 32);

  const int copies = info.first == instruction_set::rdna3 && which <= operand::b ? info.wave_size / 16 : 1;
  std::vector<int> times(static_cast<std::size_t>(info.blocks) * shape.rows * shape.cols);
  for (const element_place& place : places_of(entry, which)) {
    ++times.at((place.block * shape.rows + place.row) * shape.cols + place.col);
  }
  CHECK((times == std::vector<int>(times.size(), copies)));
}

}  // namespace

TEST_CASE("every operand of every entry holds each element of its matrix") {
  std::set<std::string> types;
  for (const char* name : {"gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250", "sm_90"}) {
    for (const int wave_size : {32, 64}) {
      for (const catalogue_entry& entry : instructions_of({name, find_target(name).isa, wave_size})) {
        if (!types.insert(entry.type).second) continue;
        for (const operand which :
             {operand::a, operand::b, operand::c, operand::d, operand::index, operand::a_scale, operand::b_scale}) {
          INFO(entry.type << ", operand " << static_cast<int>(which));
          if (has_operand(entry.info, which)) check_covers_matrix(entry, which);
        }
      }
    }
  }
  CHECK(types.size() == detail::infos_of(detail::all_instructions{}).size());
}

TEST_CASE("gfx950 has the layouts of the CDNA4 manual") {
  const char* scaled = "v_mfma_scale_f32_16x16x128_f8f6f4";
  CHECK(runs_along_k(entry_of("gfx950", scaled, number_format::fp8), operand::a, 16) == "16-31 80-95");
  CHECK(runs_along_k(entry_of("gfx950", scaled, number_format::fp6), operand::a, 16) == "32-63");
  CHECK(runs_along_k(entry_of("gfx950", scaled, number_format::fp4), operand::a, 16) == "32-63");
  CHECK(runs_along_k(entry_of("gfx950", scaled), operand::a_scale, 48) == "3-3");
  CHECK(runs_along_k(entry_of("gfx950", "v_mfma_f32_16x16x32_bf16"), operand::b, 32) == "16-23");
  CHECK(runs_along_k(entry_of("gfx950", "v_mfma_i32_32x32x32_i8"), operand::a, 48) == "16-31");
  CHECK(runs_along_k(entry_of("gfx950", "v_smfmac_f32_16x16x64_f16"), operand::b, 16) == "8-15 40-47");
  CHECK(runs_along_k(entry_of("gfx950", "v_smfmac_f32_16x16x64_f16"), operand::a, 16) == "8-15");
  CHECK(runs_along_k(entry_of("gfx950", "v_smfmac_i32_32x32x64_i8"), operand::b, 32) == "16-31 48-63");
}

TEST_CASE("gfx1250 has the layouts of the CDNA5 manual") {
  const char* scaled = "v_wmma_scale_f32_16x16x128_f8f6f4";
  CHECK(runs_along_k(entry_of("gfx1250", "v_wmma_f32_16x16x4_f32"), operand::a, 16) == "2-3");
  CHECK(runs_along_k(entry_of("gfx1250", "v_wmma_f32_16x16x32_f16"), operand::b, 16) == "8-15 24-31");
  CHECK(runs_along_k(entry_of("gfx1250", "v_wmma_i32_16x16x64_iu8"), operand::a, 0) == "0-7 16-23 32-39 48-55");
  CHECK(runs_along_k(entry_of("gfx1250", scaled, number_format::bf8), operand::a, 16) == "16-31 48-63 80-95 112-127");
  CHECK(runs_along_k(entry_of("gfx1250", scaled, number_format::bf6), operand::a, 16) == "32-63 96-127");
  modifiers upper_lanes;
  upper_lanes.a_scale_set = 1;
  CHECK(runs_along_k(entry_of("gfx1250", scaled), operand::a_scale, 16) == "");
  CHECK(runs_along_k(entry_of("gfx1250", scaled), operand::a_scale, 16, upper_lanes) == "0-3");
}

TEST_CASE("an entry has its target's mnemonic, formats and cycles") {
  CHECK(entry_of("gfx90a", "v_mfma_f32_16x16x16_bf16").mnemonic == "v_mfma_f32_16x16x16bf16_1k");
  CHECK(entry_of("gfx942", "v_mfma_f32_16x16x16bf16_1k").mnemonic == "v_mfma_f32_16x16x16_bf16");
  CHECK(entry_of("gfx942", "v_mfma_f32_16x16x32_fp8_bf8").info.b == number_format::bf8_fnuz);
  CHECK(entry_of("gfx950", "v_mfma_f32_16x16x32_fp8_bf8").info.b == number_format::bf8);
  CHECK(entry_of("gfx950", "__builtin_amdgcn_mfma_f64_16x16x4f64").cycles == 64);
  CHECK(entry_of("gfx950", "v_mfma_f32_32x32x64_f8f6f4", number_format::fp4).type ==
        "instructions::mfma_f32_32x32x64_f8f6f4<number_format::fp4, number_format::fp8>");
  CHECK(entry_of("sm_80", "mma_f64_16x8x4_f64").mnemonic == "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64");
  CHECK(!entry_of("gfx1250", "wmma_f32_16x16x32_f16").cycles.has_value());
}

TEST_CASE("gfx1170 has the instructions of gfx1201, with no cycles") {
  const auto own = instructions_of(find_target("gfx1170")), of_gfx12 = instructions_of(find_target("gfx1201"));
  REQUIRE(own.size() == of_gfx12.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    CHECK(own[i].type == of_gfx12[i].type);
    CHECK_FALSE(own[i].cycles.has_value());
  }
}

TEST_CASE("what a target lacks is not found") {
  CHECK(find_instructions(find_target("gfx950"), "v_mfma_f32_16x16x8_xf32").empty());
  CHECK(find_instructions(find_target("gfx9-4-generic"), "v_mfma_f32_16x16x32_fp8_fp8").empty());
  CHECK(find_instructions(find_target("sm_90"), "").empty());
  CHECK(instructions_of(find_target("gfx1030")).empty());
  CHECK(instructions_of(find_target("gfx1310")).empty());
  CHECK(find_instructions(find_target("gfx1170"), "wmma_f32_16x16x16_f16_w32").empty());
  CHECK_THROWS_WITH(shape_of(entry_of("gfx942", "v_mfma_f32_16x16x4_f32"), operand::index),
                    "v_mfma_f32_16x16x4_f32 has no index");
}

TEST_CASE("an illegal modifier is refused with the legal range") {
  const catalogue_entry blocks = entry_of("gfx942", "v_mfma_f32_16x16x4_4b_f16");
  modifiers with;
  with.cbsz = 3;
  CHECK_THROWS_WITH(check_modifiers(blocks, with), "v_mfma_f32_16x16x4_4b_f16 on gfx942 takes cbsz from 0 to 2, not 3");
  with.cbsz = -1;
  CHECK_THROWS_AS(places_of(blocks, operand::a, with), std::invalid_argument);
  with.cbsz = 1;
  with.abid = 2;
  CHECK_THROWS_WITH(check_modifiers(blocks, with),
                    "v_mfma_f32_16x16x4_4b_f16 on gfx942 takes abid from 0 to 1 when cbsz is 1, not 2");
  with = {};
  with.blgp = 7;
  CHECK_NOTHROW(check_modifiers(entry_of("gfx90a", "v_mfma_f32_16x16x16f16"), with));
  CHECK_THROWS_WITH(check_modifiers(entry_of("gfx942", "v_mfma_f32_16x16x16f16"), with),
                    "v_mfma_f32_16x16x16_f16 on gfx942 has no modifier blgp");
}
