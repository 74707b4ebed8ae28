// Writes many generated kernels as one test program, since starting a compiler costs more than a kernel does.
//
//     write_kernels GPU sample|all OUTPUT
//
// `all` has each instruction without modifiers and, if it takes any, with a random choice of them. `sample`
// has one instruction of each kind, with all of its modifiers in use.
#include <fstream>
#include <random>
#include <set>

#include <kernel.hpp>

namespace explorer {
namespace {

modifiers draw_modifiers(const catalogue_entry& entry, int lowest, std::mt19937& random) {
  modifiers with;
  for (const auto& field : mfmafrag::modifier_fields) {
    const int highest = field.number == &modifiers::abid ? (1 << with.cbsz) - 1 : field.get(entry.highest);
    if (highest > 0) field.set(with, lowest + static_cast<int>(random() % (highest + 1 - lowest)));
  }
  return flags_of(with).empty() && lowest == 0 ? draw_modifiers(entry, 1, random) : with;
}

/// Instructions of one kind use the same parts of the template.
std::string kind_of(const catalogue_entry& entry) {
  std::string kind = entry.info.sparse ? "sparse" : "dense";
  for (const auto& field : mfmafrag::modifier_fields) kind += field.get(entry.highest) > 0 ? field.name : "";
  return kind;
}

/// A program's text stays as it is, in a namespace. Its headers have been included outside.
void write_case(std::ostream& out, int number, const std::string& name, const std::string& source, const char* status) {
  out << "namespace kernel_" << number << " {\n"
      << source << "}\n"
      << "TEST_CASE(\"" << number << ": " << name << "\") {\n"
      << "  support::device_or_skip();\n"
      << "  CHECK(kernel_" << number << "::main() == " << status << ");\n}\n";
}

void write_program(std::ostream& out, target gpu, bool all) {
  const std::vector<catalogue_entry> entries = instructions_of(gpu);
  const std::string first = kernel_source(entries.front(), {});
  for (const std::string& line : split(first, '\n')) {
    if (line.rfind("#include", 0) == 0) out << line << "\n";
  }
  out << "#include <support/test.hpp>\n";

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same kernels every time.
  std::set<std::string> kinds;
  int count = 0;
  const auto write = [&](const catalogue_entry& entry, const modifiers& with) {
    write_case(out, count++, entry.type + flags_of(with), kernel_source(entry, with), "EXIT_SUCCESS");
  };
  for (const catalogue_entry& entry : entries) {
    if (all) write(entry, {});
    if (all ? !flags_of(entry.highest).empty() : kinds.insert(kind_of(entry)).second) {
      write(entry, draw_modifiers(entry, all ? 0 : 1, random));
    }
  }
  const auto write_faulty = [&](const catalogue_entry& entry) {
    write_case(out, count++, "the host's check notices a wrong stride in " + entry.type,
               replaced(kernel_source(entry, {}), "c_values, {n, 1, m * n}", "c_values, {1, m, m * n}"),
               "EXIT_FAILURE");
  };
  write_faulty(entries.front());
  for (const catalogue_entry& entry : entries) {  // A bf16 result has the widest tolerance.
    if (entry.info.d == mfmafrag::number_format::bf16) write_faulty(entry);
  }
}

}  // namespace
}  // namespace explorer

int main(int count, char** arguments) {
  if (count != 4) return EXIT_FAILURE;
  std::ofstream out(arguments[3]);
  explorer::write_program(out, explorer::parse_target(arguments[1]), std::string(arguments[2]) == "all");
  return out.flush() ? EXIT_SUCCESS : EXIT_FAILURE;
}
