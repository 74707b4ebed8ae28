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
    json result = {{"uses", uses_}, {"sides", sides_}, {"depths", depths_}, {"schedulers", schedulers_}};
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

  /// A target's fragments, as numbers in the pool, by use, rows, columns, size of element and scheduler.
  json of(target gpu) {
    fragments_.clear();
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
    return by_use;
  }

 private:
  /// Writing JSON is most of the time, so equal layouts are found by this first.
  static std::string key_of(const mapping& matrix) {
    std::string key = matrix.name + matrix.summary();
    for (const detail::digits& digits : {matrix.map.element, matrix.map.lane}) {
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
      json& by_scheduler = by_size.emplace_back();
      for (const std::string& scheduler : schedulers_) {
        type.format = format;
        type.scheduler = scheduler;
        const mapping matrix = mapping_of(gpu, type);
        const auto [found, is_new] = fragments_.emplace(key_of(matrix), 0);
        if (is_new) found->second = pool_.number_of(described(gpu, matrix, type, found->first));
        by_scheduler.push_back(found->second);
      }
    }
    return by_size;
  }

  /// Its view, and then its accesses and its tile for row-major memory and for column-major.
  json described(target gpu, const mapping& matrix, fragment_type type, const std::string& key) {
    const auto [view, is_new] = views_.emplace(key, 0);
    if (is_new) view->second = pool_.number_of(view_of(matrix, pool_));
    json result = json::array({view->second});
    for (const char* order : {"row_major", "col_major"}) {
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
                            {"swizzles", pool_.number_of(swizzles)},
                            {"banking", banking->second}});
  }

  const strings uses_ = {"matrix_a", "matrix_b", "accumulator"};
  const strings schedulers_ = {"default_schedule", "plain_tiles", "block_32x32", "chained_as_a", "chained_as_b"};
  const std::vector<int> sides_ = {16, 32, 64}, depths_ = {16, 32, 64, 128}, tile_sides_ = {16, 32, 64, 128, 256};
  const std::vector<number_format> one_of_each_size_ = {number_format::i8, number_format::f16, number_format::f32,
                                                        number_format::f64};
  json_pool& pool_;
  std::map<std::string, std::size_t> fragments_, views_, bankings_;
};

}  // namespace explorer
