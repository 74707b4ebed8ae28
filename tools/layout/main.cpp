// mfmafrag-layout: which lane and register holds which matrix element. docs/explorer.md is its manual.
#include <CLI/CLI.hpp>

#include <fstream>
#include <functional>
#include <iostream>

#include "banks.hpp"
#include "page.hpp"
#include "picture.hpp"
#include "questions.hpp"

namespace explorer {
namespace {

/// Everything that a command line can say. Each command reads its own part.
struct request {
  std::string target_name, subject_name, a_format, b_format;
  std::optional<int> wave_size;
  modifiers with;
  std::string operand_name, element, register_name;
  int block = 0, wave = 0, lane = 0;
  tile_request in_tile;
  std::string input_type, result_type, search;
  std::string format = "table", output, manual;

  [[nodiscard]] target gpu() const { return parse_target(target_name, wave_size); }

  [[nodiscard]] catalogue_entry entry() const { return parse_instruction(gpu(), subject_name, a_format, b_format); }

  [[nodiscard]] subject chosen_subject() const {
    const std::string on_target = " on " + label_of(gpu());
    if (is_fragment(subject_name)) {
      if (!(flags_of(with) + a_format + b_format).empty()) {
        throw std::invalid_argument("a fragment takes no modifiers; they belong to instructions");
      }
      return {subject_name + on_target, gpu(), std::nullopt, {parse_fragment(gpu(), subject_name)}};
    }
    const catalogue_entry found = entry();
    subject result = {found.mnemonic + flags_of(with) + on_target, gpu(), found, {}};
    for (const operand which : operands_of(found)) result.matrices.push_back(placed_operand(found, which, with));
    return result;
  }

  /// The targets that were named, or one of each family that has the wave size.
  [[nodiscard]] std::vector<target> listed_targets(const strings& searched) const {
    std::vector<target> targets;
    for (const std::string& name : searched) targets.push_back(parse_target(name));
    if (targets.empty() && !target_name.empty()) return {gpu()};
    if (wave_size && *wave_size != 32 && *wave_size != 64) {
      throw std::invalid_argument("a wave size is 32 or 64, not " + to_string(*wave_size));
    }
    if (targets.empty()) targets = representative_targets();
    for (target& each : targets) each.wave_size = wave_size.value_or(each.wave_size);
    return targets;
  }
};

std::string formatted(const report& answer, const std::string& format) {
  if (format == "json") return answer.data.dump(2) + "\n";
  if (format == "csv") return as_csv(answer.tables);
  if (format == "markdown") return as_markdown(answer.tables);
  return format == "svg" ? as_svg(answer.tables) : as_text(answer.tables);
}

void write(const std::string& text, const std::string& path) {
  std::ofstream file;
  if (!path.empty()) file.open(path);
  std::ostream& out = path.empty() ? std::cout : file;
  if (!(out << text << std::flush)) throw std::runtime_error("cannot write " + (path.empty() ? "the output" : path));
}

class command_line {
 public:
  command_line() {
    app_.set_version_flag("--version", EXPLORER_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Example: mfmafrag-layout where MI300X v_mfma_f32_16x16x16_f16 'A[3][5]'");
    add_lists();
    add_views();
    add_questions();
    add_banks();
    add_files();
  }

  int run(int count, char** arguments) {
    if (count > 1 && arguments[1][0] != '-' && std::count(names_.begin(), names_.end(), arguments[1]) == 0) {
      throw unknown("command", arguments[1], names_);
    }
    CLI11_PARSE(app_, count, arguments);
    if (!app_.get_subcommands().empty()) return EXIT_SUCCESS;
    std::cerr << app_.help();
    return EXIT_FAILURE;
  }

 private:
  CLI::App& add_command(const std::string& name, const std::string& help, const std::function<std::string()>& text) {
    names_.push_back(name);
    CLI::App& command = *app_.add_subcommand(name, help);
    command.add_option("-o,--output", asked_.output, "Write to this file");
    command.callback([this, text] { write(text(), asked_.output); });
    return command;
  }

  CLI::App& add_report(const std::string& name, const std::string& help, const std::function<report()>& answer) {
    CLI::App& command = add_command(name, help, [this, answer] {
      return formatted(answer(), parse_choice("format", asked_.format, {"table", "csv", "json", "markdown", "svg"}));
    });
    command.add_option("-f,--format", asked_.format, "table, csv, json, markdown or svg");
    return command;
  }

  CLI::Option& add_target(CLI::App& command) {
    command.add_option("-w,--wave-size", asked_.wave_size, "32 or 64, where the target has a choice");
    return *command.add_option("target", asked_.target_name, "Such as gfx942, MI300X or cdna3");
  }

  CLI::App& with_subject(CLI::App& command, const std::string& help = "An instruction, or a fragment<...>") {
    add_target(command).required();
    command.add_option("subject", asked_.subject_name, help)->required();
    command.option_defaults()->group("MODIFIERS (`show` lists those of an instruction)");
    command.add_option("--a-format", asked_.a_format, "The format of A in an f8f6f4 instruction; fp8 unless given");
    command.add_option("--b-format", asked_.b_format, "The same for B");
    for (const auto& field : mfmafrag::modifier_fields) {
      if (field.flag != nullptr) {
        command.add_flag(flag_of(field), asked_.with.*field.flag, meaning_of(field));
      } else {
        command.add_option(flag_of(field), asked_.with.*field.number, meaning_of(field));
      }
    }
    command.option_defaults()->group(command.get_help_ptr()->get_group());
    return command;
  }

  void add_operand(CLI::App& command) {
    command.add_option("operand", asked_.operand_name, "A, B, C, D, index, a_scale or b_scale");
  }

  void add_lists() {
    add_report("targets", "List the targets and their other names", list_targets);
    CLI::App& list = add_report("list", "List and search instructions", [this] {
      const search_terms search = parse_search(asked_.search);
      return list_instructions(asked_.listed_targets(search.targets), asked_.input_type, asked_.result_type, search);
    });
    add_target(list);
    list.add_option("-t,--type", asked_.input_type, "Only those with A or B of this type, such as bf16");
    list.add_option("-r,--result-type", asked_.result_type, "Only those with D of this type");
    list.add_option("-s,--search", asked_.search, "Parts of a name, types and targets, such as '32x32 int8 MI300X'");
  }

  void add_views() {
    with_subject(add_report("show", "Show figures and formulas", [this] { return show(asked_.chosen_subject()); }));
    add_operand(with_subject(add_report("matrix", "Show the lane and register of each element", [this] {
      return view(asked_.chosen_subject(), asked_.operand_name, element_to_register);
    })));
    add_operand(with_subject(add_report("registers", "Show the element in each lane and register", [this] {
      return view(asked_.chosen_subject(), asked_.operand_name, register_to_element);
    })));
  }

  void add_questions() {
    CLI::App& where = with_subject(add_report("where", "Say where one element is", [this] {
      return where_is(asked_.chosen_subject(), asked_.element, asked_.block);
    }));
    where.add_option("element", asked_.element, "Such as A[3][5]")->required();
    where.add_option("--block", asked_.block, "Which block of a multi-block instruction");

    CLI::App& what = with_subject(add_report("what", "Say what one lane holds", [this] {
      return what_is_in(asked_.chosen_subject(), asked_.operand_name, asked_.wave, asked_.lane, asked_.register_name);
    }));
    add_operand(what);
    what.add_option("-l,--lane", asked_.lane, "The lane")->required();
    what.add_option("-r,--register", asked_.register_name, "Only this register or slot, such as v2 or x[3]");
    what.add_option("--wave-index", asked_.wave, "Which of the waves that share a fragment");

    CLI::App& access = add_report("access", "Show how wide a fragment's loads and stores are",
                                  [this] { return accesses(asked_.chosen_subject(), asked_.lane); });
    add_target(access).required();
    access.add_option("fragment", asked_.subject_name, "Such as 'fragment<matrix_a, 16, 16, 16, float16_t>'")
        ->required();
    access.add_option("-l,--lane", asked_.lane, "The lane whose addresses are shown");
  }

  void add_banks() {
    CLI::App& command = add_report("banks", "Show the LDS banks that each lane reads from a shared tile",
                                   [this] { return banks(asked_.gpu(), asked_.subject_name, asked_.in_tile); });
    add_target(command).required();
    command.add_option("tile", asked_.subject_name, "Such as 'shared_tile<fragment<...>, 128, 64>'")->required();
    command.add_option("--down", asked_.in_tile.down, "Which fragment is loaded, counted from the top");
    command.add_option("--across", asked_.in_tile.across, "The same, counted from the left");
    command.add_option("--read", asked_.in_tile.read, "Which of the load's reads is shown");
    command.add_option("--wave-index", asked_.in_tile.wave, "Which of the waves that share a fragment");
    command.add_flag("--no-swizzle", asked_.in_tile.no_swizzle, "Show what the swizzle prevents");
  }

  void add_files() {
    with_subject(add_command("kernel", "Write a program that runs and checks one instruction",
                             [this] { return kernel_source(asked_.entry(), asked_.with); }),
                 "An instruction");
    with_subject(add_command("picture", "Draw the operands side by side, as SVG", [this] {
      return picture_of(asked_.chosen_subject(), asked_.lane);
    })).add_option("-l,--lane", asked_.lane, "The lane to pick out");
    add_command("page", "Write the explorer as one web page that works offline", [this] {
      return web_page(asked_.manual);
    }).add_option("--manual", asked_.manual, "The URL of the manual's home page, for links to it");
  }

  CLI::App app_{"Which lane and register holds which matrix element.", "mfmafrag-layout"};
  strings names_;
  request asked_;
};

}  // namespace
}  // namespace explorer

int main(int count, char** arguments) {
  try {
    return explorer::command_line().run(count, arguments);
  } catch (const std::exception& error) {
    std::cerr << "mfmafrag-layout: " << error.what() << "\n";
    return EXIT_FAILURE;
  }
}
