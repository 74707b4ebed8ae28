// Which LDS banks each lane reads when a fragment loads from a shared tile.
#pragma once

#include "questions.hpp"
#include "tile_plan.hpp"

namespace explorer {

/// Which load of a tile is asked about.
struct tile_request {
  int down = 0, across = 0, read = 0, wave = 0;
  bool no_swizzle = false;
};

/// `shared_tile<fragment<...>, Rows, Cols>`, checked as the library checks it.
struct shared_tile {
  mapping reader;
  bool turned;
  int rows, cols;
  tile_reads reads;
  detail::digits order;
  swizzle_rules swizzle;
};

inline shared_tile parse_tile(target gpu, const std::string& text) {
  constexpr int largest = 4096;
  const template_id id = parse_template_id(without_namespaces(text));
  if (id.name != "sharedtile" || id.arguments.size() != 3) {
    throw std::invalid_argument("a shared tile is written shared_tile<fragment<...>, Rows, Cols>");
  }
  const fragment_type type = parse_fragment_type(id.arguments[0]);
  if (type.order == "void") throw std::invalid_argument("a shared tile's fragment needs row_major or col_major");
  const mapping reader = mapping_of(gpu, type);
  const bool turned = type.order == "col_major";
  const int rows = parse_number("the tile's Rows", id.arguments[1], 1, largest),
            cols = parse_number("the tile's Cols", id.arguments[2], 1, largest);
  if (rows % reader.rows != 0 || cols % reader.cols != 0) {
    throw std::invalid_argument("the tile's sides must be multiples of its fragment's, which is " +
                                to_string(reader.rows) + "x" + to_string(reader.cols));
  }
  const tile_reads reads = plan_reads(gpu, reader, type);
  if (!reads.possible) {
    throw std::invalid_argument("this fragment is too small or odd for a shared tile; use multiples of 16");
  }
  if ((turned ? rows : cols) % reads.chunk != 0) {
    throw std::invalid_argument("the tile's rows (or columns, if col_major) must be multiples of 16 bytes");
  }
  const detail::digits order = turned ? order_of(cols, rows) : order_of(rows, cols);
  return {reader, turned, rows, cols, reads, order, plan_swizzle(gpu, reads, order)};
}

/// One lane's part in one read.
struct lane_read {
  int offset;            ///< In bytes, from the tile's start.
  std::string elements;  ///< Those that are there.
};

inline lane_read read_of(const shared_tile& tile, const tile_request& asked, int read, int lane) {
  const tile_reads& reads = tile.reads;
  const int top = asked.down * tile.reader.rows, left = asked.across * tile.reader.cols;
  const coordinate start = (tile.turned ? coordinate{left, top} : coordinate{top, left}) +
                           reads.plan.addresses.locate(read * reads.plan.width, lane, asked.wave);
  const auto original = [&](int position) {
    const coordinate in_block = {start.row % reads.depth, position % reads.chunk};
    const int number = reads.interleaving.index_of(in_block);
    const int line = start.row - in_block.row + number / reads.chunk;
    position += number % reads.chunk - in_block.col;
    return tile.turned ? coordinate{position, line} : coordinate{line, position};
  };
  const coordinate first = original(start.col), last = original(start.col + reads.plan.width - 1);

  const auto plain = static_cast<unsigned>(tile.order.index_of(start) * reads.bytes);
  unsigned offset = plain;
  for (const auto& [from, flips] : tile.swizzle) offset ^= (plain & from) != 0 && !asked.no_swizzle ? flips : 0;
  return {static_cast<int>(offset),
          tile.reader.name + span(first.row, last.row - first.row + 1) + span(first.col, last.col - first.col + 1)};
}

/// The turns that conflicts add to a read.
inline int extra_turns(target gpu, const shared_tile& tile, const tile_request& asked, int read) {
  detail::lane_offsets offsets = {};
  for (int lane = 0; lane < gpu.wave_size; ++lane) offsets[lane] = read_of(tile, asked, read, lane).offset;
  return detail::count_turns(gpu, offsets, tile.reads.plan.width * tile.reads.bytes).extra;
}

inline report banks(target gpu, const std::string& text, const tile_request& asked) {
  const shared_tile tile = parse_tile(gpu, text);
  const detail::access_plan& plan = tile.reads.plan;
  const int reads = plan.addresses.element.size() / plan.width, bytes = plan.width * tile.reads.bytes;
  check_range("--down", asked.down, 0, tile.rows / tile.reader.rows - 1);
  check_range("--across", asked.across, 0, tile.cols / tile.reader.cols - 1);
  check_range("--read", asked.read, 0, reads - 1);
  check_range("the wave", asked.wave, 0, tile.reader.waves() - 1);

  const std::vector<int> phases = phases_of(gpu, bytes);
  json lanes;
  for (int lane = 0; lane < gpu.wave_size; ++lane) {
    const auto [offset, elements] = read_of(tile, asked, asked.read, lane);
    const int bank = offset / 4 % banks_of(gpu);
    lanes.push_back({{"lane", lane},
                     {"phase", phases[lane]},
                     {"offset", offset},
                     {"first_bank", bank},
                     {"last_bank", bank + (bytes - 1) / 4},
                     {"addressed", elements}});
  }
  int extra = 0;
  for (int read = 0; read < reads; ++read) extra += extra_turns(gpu, tile, asked, read);

  const strings notes = {
      "The load takes " + counted(reads, name_of(plan.kind) + " read") + " of " + counted(bytes, "byte") +
          " a lane, and this is read " + to_string(asked.read) + ".",
      "The lanes of a phase are served together. " +
          (extra == 0 ? "No read has a bank conflict." : "Bank conflicts add " + counted(extra, "turn") + " in all.")};
  return {{{"kind", name_of(plan.kind)},
           {"reads", reads},
           {"bytes", bytes},
           {"banks", banks_of(gpu)},
           {"extra_turns", extra},
           {"lanes", lanes}},
          report_of(text + " on " + label_of(gpu), lanes, notes).tables};
}

}  // namespace explorer
