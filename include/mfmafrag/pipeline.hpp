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
/// @param view  Stands for `data` and `ld`.
template <unsigned Threads, class Tile, class T, class Layout>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, matrix_view<T, Layout> view) {
  return detail::copy_to_tile<Threads>(tile, detail::lines_for_tile<Tile>(view), detail::unbounded());
}

/// Starts to copy the part of a view that is within bounds. The rest is not read, and becomes zero.
/// @param part  The rows and columns that exist, counted from the tile's first element.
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

/// Starts to copy the part of a matrix that is within `row_bounds`, `col_bounds` or `loose_bounds`, with no branch.
template <unsigned Threads, class Tile, class Pointer, detail::bounded How>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, Pointer data, detail::leading_dimension ld,
                                                   detail::simple_bounds<How> part) {
  return detail::copy_to_tile<Threads>(tile, detail::lines_at(data, ld), part);
}

/// The same, from the start of a view.
template <unsigned Threads, class Tile, class T, class Layout, detail::bounded How>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, matrix_view<T, Layout> view,
                                                   detail::simple_bounds<How> part) {
  return detail::copy_to_tile<Threads>(tile, detail::lines_for_tile<Tile>(view), part);
}

/// The same, for rows or columns that lie anywhere. It branches once, in case there are none, unless the compiler can
/// see that there are.
template <unsigned Threads, class Tile, class AddressOf, detail::bounded How>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, AddressOf address_of, detail::simple_bounds<How> part) {
  return detail::copy_to_tile<Threads>(tile, detail::gathered_lines<AddressOf>{address_of}, part);
}

/// Asks for the addresses of a tile's rows (or columns, if col_major) ahead of a loop that copies one stretch of them
/// after another. Add a number of elements to the result, and give that to `start_copy`.
///
/// @tparam Threads    The block's size.
/// @tparam Tile       The type of the shared tiles that they will be copied to.
/// @param address_of  Returns the pointer to the i-th, plain or through `aligned_to`. It is asked for every line of
///                    the tile: let the last that exists stand in for those that do not.
template <unsigned Threads, class Tile, class AddressOf>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto find_lines(AddressOf address_of) {
  return detail::find_for_tile<Threads, Tile>(address_of);
}

/// Starts to copy lines that `find_lines` has found.
/// @param lines  From `find_lines`, for the same `Threads` and type of tile.
template <unsigned Threads, class Tile, class Found>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto start_copy(Tile& tile, const detail::found_lines<Threads, Tile, Found>& lines) {
  return detail::copy_to_tile<Threads>(tile, lines, detail::unbounded());
}

namespace detail {

/// It has `counted` and `issued` as an `operand_copy` does.
template <class First, class Second>
struct copy_pair {
  static constexpr int counted = First::counted + Second::counted;
  First first;
  Second second;
  int issued = 0;

  MFMAFRAG_DEVICE void finish() const {
    first.finish();
    second.finish();
  }
};

}  // namespace detail

/// Makes one copy of several, for a function that returns them.
/// @param first, more  What `start_copy` or `join_copies` returned.
template <class First, class... More>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto join_copies(const First& first, const More&... more) {
  if constexpr (sizeof...(More) == 0) {
    return first;
  } else {
    auto rest = mfmafrag::join_copies(more...);
    return detail::copy_pair<First, decltype(rest)>{first, rest, first.issued + rest.issued};
  }
}

/// Hands copies over to LDS, as one group. Call it as late as possible, since it may wait for their loads.
///
/// Without arguments it makes an empty group, which keeps the count of `wait_for_copies` in step.
///
/// @param copies  What `start_copy` or `join_copies` returned.
template <class... Copies>
MFMAFRAG_DEVICE void finish_copies(const Copies&... copies) {
  (copies.finish(), ...);
  detail::close_copy_group();
}

/// Waits until all groups of copies but the `Pending` latest have arrived, and synchronises the workgroup.
/// @tparam Pending  How many calls of `finish_copies` may still be under way.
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
///       stages.step([&](int stage) { return start_copy<256>(tiles[stage], ...); },
///                   [&](int stage) { ... load fragments from tiles[stage] and multiply them ... });
///     }
///
/// Submit `Stages - 1` stages first. A step is a `wait`, your two functions and a `submit`, held in that order. If you
/// make those calls yourself, submit once after every wait, even if there is nothing to copy.
template <int Stages>
class pipeline {
  static_assert(Stages >= 2, "mfmafrag: a pipeline has at least two stages, one to read and one to fill");

 public:
  /// The stage to fill next.
  [[nodiscard]] MFMAFRAG_DEVICE int next() const { return next_; }

  /// Finishes the `copies` into stage `next()`, and moves on.
  template <class... Copies>
  MFMAFRAG_DEVICE void submit(const Copies&... copies) {
    detail::keep_order();
    mfmafrag::finish_copies(copies...);
    fewest_ = detail::smaller(fewest_, (copies.issued + ... + 0));
    next_ = oldest();
  }

  /// Waits for the oldest stage and returns its index. All waves have then left the stage before it.
  [[nodiscard]] MFMAFRAG_DEVICE int wait() const {
    wait_for_copies<Stages - 2>();
    return oldest();
  }

  /// Computes on the oldest stage while the next is fetched. No wait for the fetch comes before the computation ends.
  ///
  /// Its barrier orders LDS alone. Waves that pass data through global memory need `synchronize_workgroup` too.
  ///
  /// @param fetch    Takes the index of the stage to fill, and returns what `start_copy` or `join_copies` does.
  /// @param compute  Takes the index of the stage that is ready.
  template <class Fetch, class Compute>
  MFMAFRAG_DEVICE void step(Fetch fetch, Compute compute) {
    constexpr int counted = detail::remove_const<decltype(fetch(0))>::counted;
    if (fewest_ >= counted) {
      detail::wait_for_copy_groups<Stages - 2, (Stages - 2) * counted>();
    } else {
      detail::wait_for_copy_groups<Stages - 2>();
    }
    detail::synchronize_lds();
    const auto copies = fetch(next());
    detail::set_wave_priority<1>();
    compute(oldest());
    detail::set_wave_priority<0>();
    submit(copies);
  }

 private:
  [[nodiscard]] MFMAFRAG_DEVICE int oldest() const { return next_ == Stages - 1 ? 0 : next_ + 1; }

  int next_ = 0;
  int fewest_ = detail::plenty;  // Direct copies in any stage so far. It is a constant if all have the same.
};

}  // namespace mfmafrag
