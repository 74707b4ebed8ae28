// The feeds whose stream goes from line to line. A line is whole or absent, which costs a copy no branch, so they have
// no tail. For the stages beyond the end they read nothing.
#pragma once

#include "feeds.hpp"

namespace mfmafrag::detail {

/// Which lines a stage has: `count` of them exist, and the first belongs at `delay` along K.
template <class Tile>
struct line_range {
  static constexpr bool owns_rows = is_same<typename Tile::layout_type, col_major>;
  using strip = strip_of<Tile, owns_rows>;
  static constexpr int depth = strip::depth;
  static constexpr bool has_tail = false;
  int count, delay;

  static MFMAFRAG_CONSTEXPR int registers_within() { return plenty; }

  [[nodiscard]] MFMAFRAG_DEVICE int reach(int k) const { return round_up(k, depth); }

  [[nodiscard]] MFMAFRAG_DEVICE int line_at(int k) const { return delay == 0 ? k : larger(k - delay, 0); }

  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto bounds_at(int k) const {
    return conditional<owns_rows, col_bounds, row_bounds>(delay > 0 && k < delay ? 0 : count - (k - delay));
  }
};

/// Lines that are a constant distance apart.
template <int Threads, class Tile, class View>
struct line_feed : line_range<Tile> {
  View view;

  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int /*end*/) const {
    auto lines =
        detail::lines_for_tile<Tile>(line_range<Tile>::strip::from(view, 0, static_cast<unsigned>(this->line_at(k))));
    lines.was_measured = true;  // By `line_source`.
    return detail::copy_to_tile<Threads>(tile, lines, this->bounds_at(k));
  }

  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int end) const { mfmafrag::finish_copies(start(tile, k, end)); }
};

/// Lines in pages that are no shorter than a stage. So a stage starts in one page, which even lanes hold, and ends in
/// that or another, which odd lanes hold. Were all to hold the same, AMD's compiler would wait for it at once, to move
/// it to a scalar register.
template <int Threads, class Tile, class View, class Table>
struct paged_feed : line_range<Tile> {
  View view;
  Table table;
  long long page_stride;
  mutable unsigned page = 0, next_page = this->count > 0 ? page_at(0) : 0;

  /// The table is read for lines that exist only.
  [[nodiscard]] MFMAFRAG_DEVICE unsigned page_at(int k) const {
    const int line = smaller(this->line_at(k) + (lane_id() % 2 == 0 ? 0 : this->depth - 1), this->count - 1);
    return table.pages[(static_cast<unsigned>(table.first) + line) / table.page_size];
  }

  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int /*end*/) const { return start_in(tile, k, page); }

  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int /*end*/) const {
    mfmafrag::finish_copies(start_in(tile, k, page_at(k)));
  }

 private:
  MFMAFRAG_DEVICE auto start_in(Tile& tile, int k, unsigned own) const {
    const bool is_even = lane_id() % 2 == 0;
    const unsigned other = read_partner<1>(own);
    const int offset = (static_cast<unsigned>(table.first) + this->line_at(k)) % table.page_size;
    const int left = table.page_size - offset;
    const long long ld = view.ld;
    const auto in_page = view.data + (static_cast<int>(is_even ? own : other) * page_stride + offset * ld);
    const auto in_next = view.data + (static_cast<int>(is_even ? other : own) * page_stride - left * ld);
    const auto line = [&](int i) { return (i < left ? in_page : in_next) + static_cast<unsigned>(i) * ld; };
    return mfmafrag::start_copy<Threads>(tile, line, this->bounds_at(k));
  }
};

/// Comes before each `start`, which every schedule calls for one stage after another.
template <class Feed>
MFMAFRAG_DEVICE void look_ahead(const Feed& /*feed*/, int /*k*/) {}

/// Pages are looked up a stage ahead, so that no copy waits for the table.
template <int Threads, class Tile, class View, class Table>
MFMAFRAG_DEVICE void look_ahead(const paged_feed<Threads, Tile, View, Table>& feed, int k) {
  feed.page = feed.next_page;
  feed.next_page = feed.page_at(k + feed.depth);
}

}  // namespace mfmafrag::detail
