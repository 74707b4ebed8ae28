/// @file
/// Sources for a format of your own, such as llama.cpp's blocks, which a stream decodes on its way into LDS.
#pragma once

#include "decoding_copy.hpp"
#include "source.hpp"

namespace mfmafrag {
namespace detail {

/// `count` lines from `first` on; see `strided_feed`.
template <int Threads, class Tile, int Run, class Source, bool OwnsRows>
struct decoding_feed {
  using strip = strip_of<Tile, OwnsRows>;
  static constexpr int depth = strip::depth;
  static constexpr bool has_tail = true;
  Source source;
  int first, count;

  static MFMAFRAG_CONSTEXPR int registers_within() { return plenty; }

  [[nodiscard]] MFMAFRAG_DEVICE int reach(int k) const { return count > 0 ? k / depth * depth : 0; }

  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int end) const {
    return start_at(tile, strip::existing(k, end), strip::template sized<loose_bounds>(count, plenty));
  }

  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int end) const {
    mfmafrag::finish_copies(start_at(tile, k, strip::template sized<bounds>(count, end - k)));
  }

 private:
  template <class Bounds>
  MFMAFRAG_DEVICE auto start_at(Tile& tile, int k, Bounds part) const {
    const auto load = [&](int line, int along) { return source.load(first + line, k + along); };
    return mfmafrag::start_copy<Threads, Run>(tile, load, source.decode, part);
  }
};

template <int Run, class Load, class Decode, bool OwnsRows>
struct decoded_source {
  Load load;
  Decode decode;
  int count;

  template <int Threads, class Tile>
  [[nodiscard]] MFMAFRAG_DEVICE decoding_feed<Threads, Tile, Run, decoded_source, OwnsRows> feed(int part) const {
    const int first = strip_of<Tile, OwnsRows>::start_of(part, count);
    return {*this, first, count - first};
  }
};

}  // namespace detail

/// Rows that you decode, for a row-major tile of plain elements. Each element is decoded once for the whole block.
///
/// @tparam Run    The elements that are decoded together: a power of two that divides the plan's depth. With fewer runs
///                in a tile than threads in the block, some threads have nothing to do.
/// @param load    `load(row, k)` returns what the run from `k` on is made of, as for the decoding `start_copy`. It is
///                asked only about rows below `count`, and a `k` below the job's length, perhaps more than once.
/// @param decode  `decode(bits, run)` sets all of `run`, an array of `Run` elements. It captures by value.
/// @param count   The rows that there are. A tile's further rows get unspecified values.
template <int Run, class Load, class Decode>
MFMAFRAG_DEVICE detail::decoded_source<Run, Load, Decode, true> decoded_rows(Load load, Decode decode, int count) {
  return {load, decode, count};
}

/// Columns that you decode, for a column-major tile.
///
/// @tparam Run                 As for `decoded_rows`.
/// @param load, decode, count  As there, of columns.
template <int Run, class Load, class Decode>
MFMAFRAG_DEVICE detail::decoded_source<Run, Load, Decode, false> decoded_columns(Load load, Decode decode, int count) {
  return {load, decode, count};
}

}  // namespace mfmafrag
