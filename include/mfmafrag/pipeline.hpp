/// @file
/// Copies from global memory to shared tiles, made by a whole workgroup while it computes.
///
///     auto copy = start_copy<threads>(tile, data, ld);  // From here on the tile's old contents are gone.
///     ...                                               // Work on other tiles.
///     finish_copies(copy);
///     wait_for_copies();                                // From here on every wave sees the new contents.
///
/// Where the hardware can, the data goes straight to LDS and may arrive as late as the wait. Elsewhere it
/// is held in `copy`, in registers, until `finish_copies`.
#pragma once

#include "detail/device/ring.hpp"
#include "gather.hpp"
#include "shared_tile.hpp"

namespace mfmafrag {

/// Starts to copy a matrix in the tile's memory layout, and returns what `finish_copies` takes.
///
/// All threads of the block call this with the same arguments, once no wave still reads the tile.
///
/// @tparam Threads  The block's size, a power of two.
/// @param tile      The destination.
/// @param data      A pointer to the first element; or a packed, scaled or sparse one. Through `aligned_to<16>`, it
///                  allows a direct copy where the target has those and, on NVIDIA, accesses wider than an element.
/// @param ld        The leading dimension.
template <unsigned Threads, class Tile, class Pointer>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, Pointer data, detail::leading_dimension ld) {
  return detail::copy_to_tile<Threads>(tile, detail::lines_at(data, ld), detail::unbounded());
}

/// Starts to copy the part of a matrix that is within bounds. The rest is not read, and becomes zero.
template <unsigned Threads, class Tile, class Pointer>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, Pointer data, detail::leading_dimension ld,
                                                   bounds part) {
  return detail::copy_to_tile<Threads>(tile, detail::lines_at(data, ld), part);
}

/// Starts to copy from the start of a view, which has the tile's layout.
template <unsigned Threads, class Tile, class T, class Layout>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, matrix_view<T, Layout> view) {
  return detail::copy_to_tile<Threads>(tile, detail::lines_for_tile<Tile>(view), detail::unbounded());
}

/// Starts to copy the part of a view that is within bounds. The rest is not read, and becomes zero.
template <unsigned Threads, class Tile, class T, class Layout>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, matrix_view<T, Layout> view, bounds part) {
  return detail::copy_to_tile<Threads>(tile, detail::lines_for_tile<Tile>(view), part);
}

/// Starts to copy a matrix whose rows (or columns, if col_major) lie anywhere, as in a paged cache.
///
/// `address_of(i)` returns the pointer to the i-th, plain or through `aligned_to`. It is called only for
/// lines within bounds.
template <unsigned Threads, class Tile, class AddressOf>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, AddressOf address_of, bounds part) {
  return detail::copy_to_tile<Threads>(tile, detail::gathered_lines<AddressOf>{address_of}, part);
}

/// Hands copies over to LDS, as one group. Call it as late as possible, since it may wait for their loads.
///
/// Without arguments it makes an empty group, which keeps the count of `wait_for_copies` in step.
template <class... Copies>
MFMAFRAG_DEVICE void finish_copies(const Copies&... copies) {
  (copies.finish(), ...);
  detail::close_copy_group();
}

/// Waits until all groups of copies but the `Pending` latest have arrived, and synchronises the workgroup.
template <int Pending = 0>
MFMAFRAG_DEVICE void wait_for_copies() {
  static_assert(Pending >= 0, "mfmafrag: the number of pending groups cannot be negative");
  detail::wait_for_copy_groups<Pending>();
  synchronize_workgroup();
}

/// Takes turns among `Stages` sets of shared tiles: one is read while the others are filled.
///
///     pipeline<3> stages;
///     for (int i = 0; i < 2; ++i) stages.submit(start_copy<256>(tiles[stages.next()], ...));
///     for (...) {
///       const int ready = stages.wait();
///       const auto copy = start_copy<256>(tiles[stages.next()], ...);
///       ... load fragments from tiles[ready] and multiply them ...
///       stages.submit(copy);
///     }
///
/// Submit `Stages - 1` stages first, and then one after every wait, even if it is empty.
template <int Stages>
class pipeline {
  static_assert(Stages >= 2, "mfmafrag: a pipeline has at least two stages, one to read and one to fill");

 public:
  /// The stage to fill next.
  [[nodiscard]] MFMAFRAG_DEVICE int next() const { return next_.stage; }

  /// Finishes the copies into stage `next()`, and moves on.
  template <class... Copies>
  MFMAFRAG_DEVICE void submit(const Copies&... copies) {
    mfmafrag::finish_copies(copies...);
    next_.advance();
  }

  /// Waits for the oldest stage and returns its index. All waves have then left the stage before it.
  [[nodiscard]] MFMAFRAG_DEVICE int wait() const {
    wait_for_copies<Stages - 2>();
    return next_.following();
  }

 private:
  detail::ring_position<Stages> next_;
};

}  // namespace mfmafrag
