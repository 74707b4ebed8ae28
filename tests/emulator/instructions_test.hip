// Every matrix builtin multiplies correctly when its operands are placed as AMD says.
#include <catch2/catch_test_macros.hpp>

#include "instructions/builtin_calls.hpp"

using namespace instructions;

namespace {

void check_with_each_sign(description instruction, wave_call call) {
#ifdef __GFX11__
  // The check compares exact sums of integers, which RDNA3's own adder does not give.
  mfmafrag_emulator::detail::settings().ideal_arithmetic = true;
#endif
  mfmafrag_emulator::detail::settings().allows_host_memory = true;
  const int combinations = instruction.a_type.rfind("iu", 0) == 0 ? 4 : 1;
  for (int signs = 0; signs < combinations; ++signs) {
    modifiers& options = instruction.options;
    options.a_is_signed = (signs & 1) == 0;
    options.b_is_signed = (signs & 2) == 0;
    CAPTURE(instruction.name, instruction.a_type, instruction.b_type, signs, options.cbsz, options.abid, options.blgp,
            options.upper_half);
    CHECK(check_product(instruction, call, /*seed=*/1 + signs) == "");
  }
}

}  // namespace

#if defined(__gfx950__) || defined(__gfx1250__)

TEST_CASE("the builtins agree with the manual") {
  const auto describe_all = std::string(__amdgcn_processor__) == "gfx950" ? describe_gfx950 : describe_gfx1250;
  for (const builtin& candidate : builtins) {
    for (const description& instruction : describe_all(candidate.name))
      check_with_each_sign(instruction, candidate.call);
  }
}

#else

namespace {

std::vector<description> tables_of_target() {
  const std::string target = __amdgcn_processor__;
  const char* family = target == "gfx908"    ? "cdna1"
                       : target == "gfx90a"  ? "cdna2"
                       : target == "gfx942"  ? "cdna3"
                       : target == "gfx1100" ? "rdna3"
                                             : "rdna4";
  std::vector<description> tables =
      read_amd_tables(family + ("-wave" + std::to_string(__builtin_amdgcn_wavefrontsize())));
  REQUIRE(!tables.empty());
  return tables;
}

// What a mnemonic and the name of its builtin have in common.
std::string essence(std::string name) {
  // On CDNA2, _1k tells two instructions apart. CDNA3 keeps only those, and drops it from the mnemonic.
  const char* obsolete = std::string(__amdgcn_processor__) == "gfx942" ? "_1k" : "v_";
  for (const std::string noise : {obsolete, "v_", "_w32", "_w64", "_gfx12", "_tied", "_2b", "_4b", "_16b", "_"}) {
    for (std::size_t at = 0; (at = name.find(noise)) != std::string::npos;) name.erase(at, noise.size());
  }
  return name;
}

std::vector<wave_call> calls_of(const description& instruction) {
  std::vector<wave_call> calls;
  for (const builtin& candidate : builtins) {
    if (essence(candidate.name) == essence(instruction.name)) calls.push_back(candidate.call);
  }
  return calls;
}

}  // namespace

TEST_CASE("the builtins agree with every line of AMD's tables") {
  for (const description& instruction : tables_of_target()) {
    CAPTURE(instruction.name);
    const std::vector<wave_call> calls = calls_of(instruction);
    CHECK(!calls.empty());
    for (const wave_call call : calls) check_with_each_sign(instruction, call);
  }
}

TEST_CASE("two exchanged slots fail the check") {
  mfmafrag_emulator::detail::settings().ideal_arithmetic = true;
  mfmafrag_emulator::detail::settings().allows_host_memory = true;
  description instruction = tables_of_target().front();
  const wave_call call = calls_of(instruction).at(0);
  for (field& at : instruction.d) at.first_bit ^= 32;
  CHECK(check_product(instruction, call, /*seed=*/1) != "");
}

#endif
