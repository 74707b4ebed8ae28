/// @file
/// A fragment's last template argument: which waves hold it, and how it is arranged.
#pragma once

#include "detail/device/checks.hpp"
#include "detail/plan/fragment_layout.hpp"

namespace mfmafrag {
namespace detail {

template <arrangement Arranged>
struct one_wave {
  static constexpr bool cooperative = false;
  static constexpr int waves = 1;
  static constexpr int teams = 1;
  template <bool ColumnMajor>
  static constexpr arrangement arranged = Arranged;

  static MFMAFRAG_DEVICE unsigned wave_index() { return 0; }
  static MFMAFRAG_DEVICE unsigned team_index() { return 0; }
  static MFMAFRAG_DEVICE bool takes_part() { return true; }
};

/// The waves of a block of X by Y threads. A wave spans several y where X is less than a wave.
template <unsigned ThreadsX, unsigned ThreadsY>
struct wave_grid {
  static_assert(!device_pass ||
                    (ThreadsX * ThreadsY % wave_size == 0 && (ThreadsX % wave_size == 0 || wave_size % ThreadsX == 0)),
                "mfmafrag: a scheduler takes the block's size in threads, which must make whole waves");
  static constexpr int along_x = larger(ThreadsX / wave_size, 1);
  static constexpr int along_y = larger(ThreadsX * ThreadsY / wave_size / along_x, 1);

  static MFMAFRAG_DEVICE void check_block() {
    check(blockDim.x == ThreadsX, "mfmafrag: blockDim.x is not the size that the scheduler was given");
    check(blockDim.y == ThreadsY, "mfmafrag: blockDim.y is not the size that the scheduler was given");
    check(blockDim.z == 1, "mfmafrag: a cooperative scheduler needs a block of two dimensions; fold z into y");
  }
  static MFMAFRAG_DEVICE unsigned x() {
    check_block();
    return along_x == 1 ? 0 : threadIdx.x / wave_size;
  }
  static MFMAFRAG_DEVICE unsigned y() {
    check_block();
    return along_y == 1 ? 0 : threadIdx.y / larger(wave_size / ThreadsX, 1);
  }
};

enum class wave_order { row_major, col_major, row_slice, col_slice };

/// A team is the waves that hold one fragment between them.
template <wave_order Order, unsigned ThreadsX, unsigned ThreadsY>
struct team_of_waves {
  using grid = wave_grid<ThreadsX, ThreadsY>;
  static constexpr bool cooperative = true;
  static constexpr int teams = Order == wave_order::row_slice   ? grid::along_x
                               : Order == wave_order::col_slice ? grid::along_y
                                                                : 1;
  static constexpr int waves = grid::along_x * grid::along_y / teams;
  static_assert(!device_pass || waves == even_part(waves),
                "mfmafrag: the number of waves that share a fragment must be a power of two");
  template <bool ColumnMajor>
  static constexpr arrangement arranged = ColumnMajor ? arrangement::by_cols : arrangement::by_rows;

  static MFMAFRAG_DEVICE unsigned wave_index() {
    if constexpr (Order == wave_order::row_major) return (grid::x() * grid::along_y + grid::y()) % waves;
    if constexpr (Order == wave_order::col_major) return (grid::y() * grid::along_x + grid::x()) % waves;
    return (Order == wave_order::row_slice ? grid::y() : grid::x()) % waves;
  }
  static MFMAFRAG_DEVICE unsigned team_index() {
    return teams == 1 ? 0 : Order == wave_order::row_slice ? grid::x() : grid::y();
  }
  static MFMAFRAG_DEVICE bool takes_part() { return true; }
};

template <unsigned ThreadsX, unsigned ThreadsY, unsigned Wave>
struct chosen_wave : team_of_waves<wave_order::row_major, wave_size, 1> {
  using grid = wave_grid<ThreadsX, ThreadsY>;
  static_assert(!device_pass || Wave < grid::along_x * grid::along_y, "mfmafrag: the block has no wave of that index");

  static MFMAFRAG_DEVICE unsigned wave_index() { return 0; }
  static MFMAFRAG_DEVICE bool takes_part() { return grid::y() * grid::along_x + grid::x() == Wave; }
};

/// A schedule whose registers are arranged otherwise than the fragment's other arguments would have them.
template <class Schedule, arrangement Arranged>
struct arranged_as : Schedule {
  template <bool ColumnMajor>
  static constexpr arrangement arranged = Arranged;
};

template <class Schedule>
struct underlying_schedule {
  using type = Schedule;
};
template <class Schedule, arrangement Arranged>
struct underlying_schedule<arranged_as<Schedule, Arranged>> : underlying_schedule<Schedule> {};

}  // namespace detail

/// The schedulers. A cooperative one takes the block's size in threads. Each wave then holds only its share
/// of the fragment, laid out for coalesced memory: such a fragment moves data and is not multiplied.
namespace fragment_scheduler {

/// Each wave holds a whole fragment of its own.
struct default_schedule : detail::one_wave<detail::arrangement::tiles> {};

/// Like default_schedule, but made of 32x32 MFMAs on the targets that have them.
struct block_32x32 : detail::one_wave<detail::arrangement::tiles_32x32> {};

/// Like default_schedule, but arranged for the transposing LDS loads that some AMD targets have, rather than
/// for wide loads of column-major A and row-major B.
struct plain_tiles : detail::one_wave<detail::arrangement::plain_tiles> {};

/// Like default_schedule, for a chain of products in which each result is the next one's A, as in attention.
///
/// `apply_fragment` then makes a 16-bit A of an accumulator without moving elements between lanes, but for
/// the duplicates that gfx11 needs. An AMD accumulator resembles B, so there the instructions compute the
/// transposed product. That shows only in which element `x[i]` is.
struct chained_as_a : detail::one_wave<detail::is_nvidia(detail::current_isa) ? detail::arrangement::tiles
                                                                              : detail::arrangement::swapped_tiles> {};

/// As chained_as_a, where each B is widened from a shared tile of bytes, as from a cache of fp8.
///
/// On NVIDIA such a tile then takes direct copies and wide loads in either layout, while tiles of 16-bit elements are
/// read more slowly. On AMD it is chained_as_a.
struct chained_as_a_from_bytes
    : detail::one_wave<detail::is_nvidia(detail::current_isa) ? detail::arrangement::paired_tiles
                                                              : detail::arrangement::swapped_tiles> {};

/// As chained_as_a, where each result is the next one's B. Here it is NVIDIA that transposes.
struct chained_as_b : detail::one_wave<detail::is_nvidia(detail::current_isa) ? detail::arrangement::swapped_tiles
                                                                              : detail::arrangement::tiles> {};

/// As chained_as_a, where inputs come from shared tiles whose K runs across their lines, as a row-major B's does.
///
/// On gfx950 and gfx1250 such a tile then takes direct copies and transposing loads. Such a matrix in global memory
/// loads more slowly, and on gfx950 other 16-bit inputs load 8 bytes at a time. Elsewhere it is chained_as_a.
struct chained_as_a_from_tiles : detail::one_wave<detail::chain_from_tiles(detail::current_isa, true)> {};

/// The same for chained_as_b.
struct chained_as_b_from_tiles : detail::one_wave<detail::chain_from_tiles(detail::current_isa, false)> {};

/// All waves share the fragment, numbered along y first.
template <unsigned BlockX, unsigned BlockY>
struct coop_row_major_2d : detail::team_of_waves<detail::wave_order::row_major, BlockX, BlockY> {};

/// All waves share the fragment, numbered along x first.
/// @tparam BlockX, BlockY  The block's size in threads, which must make whole waves.
template <unsigned BlockX, unsigned BlockY>
struct coop_col_major_2d : detail::team_of_waves<detail::wave_order::col_major, BlockX, BlockY> {};

/// The waves with the same x share a fragment.
template <unsigned BlockX, unsigned BlockY>
struct coop_row_slice_2d : detail::team_of_waves<detail::wave_order::row_slice, BlockX, BlockY> {};

/// The waves with the same y share a fragment.
template <unsigned BlockX, unsigned BlockY>
struct coop_col_slice_2d : detail::team_of_waves<detail::wave_order::col_slice, BlockX, BlockY> {};

/// Only the wave numbered `Wave`, along x first, loads and stores.
template <unsigned BlockX, unsigned BlockY, unsigned Wave = 0>
struct single : detail::chosen_wave<BlockX, BlockY, Wave> {};

}  // namespace fragment_scheduler

/// Waits for all waves of the block, and makes what each has written visible to the others.
MFMAFRAG_DEVICE void synchronize_workgroup() {
  detail::wait_before_barrier();
  (__syncthreads)();  // Not the macro, which would wait again.
}

}  // namespace mfmafrag
