// Reads a fragment's type as C++ spells it, and finds its layout and its memory accesses.
#pragma once

#include <mfmafrag/detail/plan/access_plan.hpp>
#include <mfmafrag/detail/plan/fragment_layout.hpp>

#include "mapping.hpp"

namespace explorer {

/// `name<arguments>`, whose arguments may have arguments of their own.
struct template_id {
  std::string name;
  strings arguments;
};

inline bool is_open(const std::string& text) {
  return std::count(text.begin(), text.end(), '<') > std::count(text.begin(), text.end(), '>');
}

inline template_id parse_template_id(const std::string& text) {
  const auto open = text.find('<'), close = text.rfind('>');
  if (open == std::string::npos) return {simplified(text), {}};
  if (close == std::string::npos || close < open) throw std::invalid_argument("'" + text + "' lacks a '>'");
  template_id id = {simplified(text.substr(0, open)), {}};
  for (const std::string& part : split(text.substr(open + 1, close - open - 1), ',')) {
    if (!id.arguments.empty() && is_open(id.arguments.back())) {
      id.arguments.back() += "," + part;
    } else {
      id.arguments.push_back(part.substr(std::min(part.find_first_not_of(' '), part.size())));
    }
  }
  return id;
}

inline bool is_fragment(const std::string& text) { return contains(simplified(text), "fragment"); }

inline int parse_number(const std::string& subject, const std::string& text, int lowest, int highest) {
  const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits == 0 || digits > 9 || text.find_first_not_of("uU ", digits) != std::string::npos) {
    throw std::invalid_argument(subject + " is a number from " + to_string(lowest) + " to " + to_string(highest) +
                                ", not '" + text + "'");
  }
  check_range(subject, std::stoi(text), lowest, highest);
  return std::stoi(text);
}

/// Returns the one of `known` that `name` stands for.
inline std::string parse_choice(const std::string& kind, const std::string& name, const strings& known) {
  for (const std::string& candidate : known) {
    if (simplified(candidate) == simplified(name)) return candidate;
  }
  throw unknown(kind, name, known);
}

inline const strings one_wave_schedulers = {"default_schedule",        "plain_tiles", "block_32x32", "chained_as_a",
                                            "chained_as_a_from_bytes", "chained_as_b"};
/// These take the block's size.
inline const strings cooperative_schedulers = {"coop_row_major_2d", "coop_col_major_2d", "coop_row_slice_2d",
                                               "coop_col_slice_2d", "single"};

inline void apply_scheduler(detail::fragment_shape& shape, const std::string& text, bool col_major, target gpu) {
  using detail::arrangement;
  const template_id id = parse_template_id(text);
  strings known = one_wave_schedulers;
  known.insert(known.end(), cooperative_schedulers.begin(), cooperative_schedulers.end());
  const std::string name = parse_choice("scheduler", id.name, known);
  if (name == "block_32x32") shape.arranged = arrangement::tiles_32x32;
  if (name == "plain_tiles") shape.arranged = arrangement::plain_tiles;
  if (name == (detail::is_nvidia(gpu.isa) ? "chained_as_b" : "chained_as_a"))
    shape.arranged = arrangement::swapped_tiles;
  if (name == "chained_as_a_from_bytes")
    shape.arranged = detail::is_nvidia(gpu.isa) ? arrangement::paired_tiles : arrangement::swapped_tiles;
  if (std::count(one_wave_schedulers.begin(), one_wave_schedulers.end(), name) > 0) return;

  if (id.arguments.size() < 2) throw std::invalid_argument(name + " takes the block's size: " + name + "<X, Y>");
  const int lanes = gpu.wave_size;
  const int x = parse_number("the block's X", id.arguments[0], 1, 1024);
  const int y = parse_number("the block's Y", id.arguments[1], 1, 1024 / x);
  if (x * y % lanes != 0 || (x % lanes != 0 && lanes % x != 0)) {
    throw std::invalid_argument("the block must be made of whole waves of " + to_string(lanes) + " lanes");
  }
  const int waves = x * y / lanes, along_x = std::max(x / lanes, 1);
  if (name == "single" && id.arguments.size() > 2) parse_number("the wave", id.arguments[2], 0, waves - 1);
  shape.arranged = col_major ? arrangement::by_cols : arrangement::by_rows;
  shape.waves = name == "single"              ? 1
                : name == "coop_row_slice_2d" ? waves / along_x
                : name == "coop_col_slice_2d" ? along_x
                                              : waves;
  if (shape.waves != detail::even_part(shape.waves)) {
    throw std::invalid_argument("a power of two of waves can share a fragment, not " + to_string(shape.waves));
  }
}

/// A fragment's template arguments.
struct fragment_type {
  std::string use;
  int m, n, k;
  number_format format;
  std::string order;
  std::string scheduler;
};

inline bool is_cooperative(const fragment_type& type) { return contains(type.scheduler, "<"); }

inline fragment_type parse_fragment_type(const std::string& text) {
  constexpr int largest = 512;  // Far more than the registers hold.
  if (contains(text, "shared_tile")) throw std::invalid_argument("this takes a fragment; `banks` shows a shared tile");
  strings arguments = parse_template_id(without_namespaces(text)).arguments;
  if (arguments.size() < 5 || arguments.size() > 7) {
    throw std::invalid_argument("a fragment is written fragment<Use, M, N, K, T[, Layout[, Scheduler]]>");
  }
  if (arguments.size() < 6) arguments.emplace_back("void");
  if (arguments.size() < 7) arguments.emplace_back("default_schedule");
  const std::string use = parse_choice("use", arguments[0], {"matrix_a", "matrix_b", "accumulator"});
  const int m = parse_number("M", arguments[1], 1, largest), n = parse_number("N", arguments[2], 1, largest),
            k = parse_number("K", arguments[3], 1, largest);
  if (contains(arguments[4], "<") || bits_of(parse_format(arguments[4])) < 8) {
    throw std::invalid_argument("a packed, scaled or sparse fragment has no x[i]; look at its instruction");
  }
  const std::string order = parse_choice("layout", arguments[5], {"row_major", "col_major", "void"});
  return {use, m, n, k, parse_format(arguments[4]), order, arguments[6]};
}

inline mapping mapping_of(target gpu, const fragment_type& type) {
  const auto& [use, m, n, k, format, order, scheduler] = type;
  mapping matrix;
  matrix.name = use == "matrix_a" ? "A" : use == "matrix_b" ? "B" : "D";
  matrix.format = name_of(format);
  matrix.bits = bits_of(format);
  matrix.rows = use == "matrix_b" ? k : m;
  matrix.cols = use == "matrix_a" ? k : n;

  detail::fragment_shape shape = {use == "matrix_a"   ? detail::operand_role::a
                                  : use == "matrix_b" ? detail::operand_role::b
                                                      : detail::operand_role::accumulator,
                                  matrix.rows, matrix.cols, matrix.bits / 8};
  apply_scheduler(shape, scheduler, order == "col_major", gpu);
  matrix.map = detail::fragment_layout(gpu, shape);
  if (matrix.map.extent(axis::row) > matrix.rows || matrix.map.extent(axis::col) > matrix.cols) {
    matrix.note =
        "Padded to " + to_string(matrix.map.extent(axis::row)) + "x" + to_string(matrix.map.extent(axis::col)) + ".";
  }
  return matrix;
}

inline placed_matrix parse_fragment(target gpu, const std::string& text) {
  placed_matrix matrix = {mapping_of(gpu, parse_fragment_type(text)), {}};
  for (int wave = 0; wave < matrix.waves(); ++wave) {
    for (int lane = 0; lane < matrix.lanes(); ++lane) {
      for (int slot = 0; slot < matrix.slots(); ++slot) {
        matrix.places.push_back({wave, lane, slot, matrix.map.locate(slot, lane, wave)});
      }
    }
  }
  return matrix;
}

/// How one call moves a fragment. The plan is oriented so that a row is adjacent in memory.
struct memory_operation {
  std::string name;
  detail::access_plan plan;
};

/// A padded fragment checks each access against its bounds, which only plain accesses allow.
inline std::vector<memory_operation> memory_operations(target gpu, const mapping& matrix, bool col_major) {
  const detail::layout map = col_major ? matrix.map.transposed() : matrix.map;
  const int bytes = matrix.bits / 8;
  const bool padded = matrix.is_padding({matrix.map.extent(axis::row) - 1, matrix.map.extent(axis::col) - 1});
  using detail::access_use;
  using detail::address_space;
  const auto plan = [&](address_space space, int alignment, access_use use) {
    return detail::choose_access(gpu, map, bytes, space, alignment, padded ? access_use::partial : use);
  };
  const memory_operation unaligned = {"load or store", plan(address_space::global, bytes, access_use::load)};
  const memory_operation from_lds = {"load from LDS, aligned_to<16>", plan(address_space::lds, 16, access_use::load)};
  if (!gpu.is_nvidia()) {
    const memory_operation load = {"load, then trades between lanes",
                                   plan(address_space::global, bytes, access_use::strided_load)};
    if (load.plan.traded_bytes == 4) return {unaligned, from_lds};
    return {{"store", unaligned.plan}, from_lds, load};
  }
  return {unaligned,
          {"global load or store, aligned_to<16>", plan(address_space::global, 16, access_use::load)},
          from_lds,
          {"store to LDS, aligned_to<16>", plan(address_space::lds, 16, access_use::store)}};
}

/// The adjacent elements that the lanes of a wave touch between them in one access.
inline int contiguous_across_lanes(const detail::access_plan& plan) {
  detail::layout together = {{detail::cols(plan.width, 1)}};
  for (const detail::digit& digit : plan.addresses.lane) together.element.append(digit);
  return together.run(axis::col);
}

}  // namespace explorer
