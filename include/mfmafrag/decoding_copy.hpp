/// @file
/// Copies that decode a format of your own, such as llama.cpp's blocks, on its way into a shared tile.
#pragma once

#include "detail/operand/decoded_runs.hpp"
#include "shared_tile.hpp"

namespace mfmafrag {

/// Starts to fill a tile with elements that you decode, and returns what `finish_copies` takes.
///
/// The threads share out the *runs* of the tile's lines, which are its rows, or its columns if it is col_major. Each
/// element is decoded once for the whole block. All threads call this, once no wave still reads the tile.
///
/// @tparam Threads  The block's size, a power of two.
/// @tparam Run      The elements in a run: a power of two that divides the length of a line.
/// @param tile      The destination, of plain elements.
/// @param load      `load(line, first)` is called now, and only for runs that start within bounds. It returns what the
///                  run from element `first` of that line is made of, as a struct or a number, which waits in
///                  registers. Leave the loaded bits as they are, and let no two loads share a word of the struct:
///                  arithmetic on them would wait for the loads.
/// @param decode    `decode(bits, run)` is called by `finish_copies`, so it must capture by value. It sets all of
///                  `run`, an array of `Run` elements. If the bounds are empty, `bits` is all zeros.
/// @param part      Any kind of bounds. What lies beyond them becomes zero, or is unspecified for `loose_bounds`.
template <unsigned Threads, int Run, class Tile, class Load, class Decode, class Bounds = detail::unbounded>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, Load load, Decode decode, Bounds part = {}) {
  return detail::decode_to_tile<Threads, Run>(tile, load, decode, part);
}

}  // namespace mfmafrag
