// The fragments and shared tiles that the web page offers. It cannot call the library's planners, so it is given
// their answers for the usual sizes.
#pragma once

#include "page_pool.hpp"
#include "questions.hpp"
#include "tile_plan.hpp"

namespace explorer {

class fragment_tables {
 public:
  explicit fragment_tables(json_pool& pool) : pool_(pool) {}

  /// What can be chosen, in the order of the indices of `of`.
  [[nodiscard]] json options() const {
    json result = {{"uses", uses_},
                   {"sides", sides_},
                   {"depths", depths_},
                   {"schedulers", one_wave_schedulers},
                   {"cooperative_schedulers", cooperative_schedulers},
                   {"block_sizes", block_sizes_}};
    for (const auto& [format, names] : format_types) {
      if (bits_of(format) >= 8) result["types"][without_namespaces(names.front())] = bits_of(format) / 8;
    }
    for (const number_format format : one_of_each_size_) result["element_sizes"].push_back(bits_of(format) / 8);
    result["tile_sides"] = tile_sides_;
    for (const int lines : tile_sides_) {
      for (const int length : tile_sides_) {
        result["tile_orders"][to_string(lines)][to_string(length)] = as_json(order_of(lines, length));
      }
    }
    return result;
  }

  /// A target's fragments, as numbers in the pool, by use, rows, columns, size of element and arrangement.
  /// `arrangements` has the last index for each scheduler and layout.
  json of(target gpu) {
    fragments_.clear();
    json arrangements = find_arrangements(gpu);
    json by_use;
    for (const std::string& use : uses_) {
      json& by_rows = by_use.emplace_back();
      for (const int rows : use == "matrix_b" ? depths_ : sides_) {
        json& by_cols = by_rows.emplace_back();
        for (const int cols : use == "matrix_a" ? depths_ : sides_) {
          by_cols.push_back(of_shape(gpu, {use, rows, cols, use == "matrix_a" ? cols : rows, {}, "void", ""}));
        }
      }
    }
    return {{"arrangements", arrangements}, {"by_use", by_use}};
  }

 private:
  /// Many schedulers arrange a fragment alike. This keeps one for each arrangement, and says which that is.
  json find_arrangements(target gpu) {
    strings schedulers = one_wave_schedulers;
    for (const std::string& name : cooperative_schedulers) {
      for (const std::string& size : block_sizes_) schedulers.push_back(name + "<" + replaced(size, "x", ", ") + ">");
    }
    examples_.clear();
    std::map<std::pair<detail::arrangement, int>, std::size_t> numbers;
    json result;
    for (const std::string& scheduler : schedulers) {
      for (const std::string order : {"row_major", "col_major"}) {
        detail::fragment_shape shape = {};
        apply_scheduler(shape, scheduler, order == "col_major", gpu);
        const auto [number, is_new] = numbers.emplace(std::pair(shape.arranged, shape.waves), numbers.size());
        if (is_new) examples_.emplace_back(scheduler, order);
        result[scheduler][order] = number->second;
      }
    }
    return result;
  }

  /// Writing JSON is most of the time, so equal layouts are found by this first.
  static std::string key_of(const mapping& matrix) {
    std::string key = matrix.name + matrix.summary();
    for (const detail::digits& digits : {matrix.map.element, matrix.map.lane, matrix.map.wave}) {
      for (const detail::digit& each : digits) {
        key += " " + to_string(each.extent) + "-rcb"[static_cast<int>(each.along)] + to_string(each.stride);
      }
      key += ";";
    }
    return key;
  }

  json of_shape(target gpu, fragment_type type) {
    json by_size;
    for (const number_format format : one_of_each_size_) {
      json& by_arrangement = by_size.emplace_back();
      for (const auto& [scheduler, order] : examples_) {
        type.format = format;
        type.scheduler = scheduler;
        type.order = order;
        const mapping matrix = mapping_of(gpu, type);
        const std::string key = key_of(matrix);
        const auto [found, is_new] = fragments_.emplace(key + (is_cooperative(type) ? order : ""), 0);
        if (is_new) found->second = pool_.number_of(described(gpu, matrix, type, key));
        by_arrangement.push_back(found->second);
      }
    }
    return by_size;
  }

  /// Its view, and then its accesses and its tile for row-major memory and for column-major. A cooperative
  /// fragment is arranged for one of them.
  json described(target gpu, const mapping& matrix, fragment_type type, const std::string& key) {
    const auto [view, is_new] = views_.emplace(key, 0);
    if (is_new) view->second = pool_.number_of(view_of(matrix, pool_));
    json result = json::array({view->second});
    for (const std::string& order : is_cooperative(type) ? strings{type.order} : strings{"row_major", "col_major"}) {
      type.order = order;
      result.push_back(accesses(gpu, matrix, type.order == "col_major"));
      result.push_back(tile(gpu, plan_reads(gpu, matrix, type)));
    }
    return result;
  }

  std::size_t accesses(target gpu, const mapping& matrix, bool col_major) {
    json calls;
    for (const auto& [name, plan] : memory_operations(gpu, matrix, col_major)) {
      calls.push_back({name, name_of(plan.kind), plan.addresses.element.size() / plan.width,
                       plan.width * matrix.bits / 8, contiguous_across_lanes(plan) * matrix.bits / 8});
    }
    return pool_.number_of(std::move(calls));
  }

  /// The swizzle depends on the length of the lines, and not on their number.
  json tile(target gpu, const tile_reads& reads) {
    if (!reads.possible) return {};
    std::vector<swizzle_rules> swizzles;
    for (const int length : tile_sides_) {
      swizzles.push_back(plan_swizzle(gpu, reads, order_of(tile_sides_.back(), length)));
    }
    const int bytes = reads.plan.width * reads.bytes;
    const auto [banking, is_new] = bankings_.emplace(label_of(gpu) + " " + to_string(bytes), 0);
    if (is_new) banking->second = pool_.number_of({{"banks", banks_of(gpu)}, {"phases", phases_of(gpu, bytes)}});
    return pool_.number_of({{"kind", name_of(reads.plan.kind)},
                            {"width", reads.plan.width},
                            {"depth", reads.depth},
                            {"interleaving", pool_.number_of(as_json(reads.interleaving))},
                            {"slot", pool_.number_of(as_json(reads.plan.addresses.element))},
                            {"lane", pool_.number_of(as_json(reads.plan.addresses.lane))},
                            {"wave", pool_.number_of(as_json(reads.plan.addresses.wave))},
                            {"swizzles", pool_.number_of(swizzles)},
                            {"banking", banking->second}});
  }

  const strings uses_ = {"matrix_a", "matrix_b", "accumulator"};
  const strings block_sizes_ = {"64x1", "64x2", "64x4", "128x1", "128x2", "256x1"};
  const std::vector<int> sides_ = {16, 32, 64}, depths_ = {16, 32, 64, 128}, tile_sides_ = {16, 32, 64, 128, 256};
  const std::vector<number_format> one_of_each_size_ = {number_format::i8, number_format::f16, number_format::f32,
                                                        number_format::f64};
  json_pool& pool_;
  std::vector<std::pair<std::string, std::string>> examples_;  ///< A scheduler and a layout.
  std::map<std::string, std::size_t> fragments_, views_, bankings_;
};

}  // namespace explorer
