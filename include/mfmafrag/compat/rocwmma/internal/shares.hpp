// How rocWMMA 1's cooperative loads and stores keep a wave's share of a matrix in an ordinary fragment.
//
// The fragment's type does not say that it holds a share, and a program may transpose it or change its data layout
// before it stores it. So the slots hold the share twice: arranged for row-major memory, and for column-major. Two
// waves leave room for that. A store takes the copy that suits it, and the compiler drops the other.
#pragma once

#include "../rocwmma.hpp"

namespace rocwmma::detail {

/// Lays a fragment out for coalesced memory, within one wave.
struct coalesced : mfmafrag::detail::one_wave<mfmafrag::detail::arrangement::by_rows> {
  static constexpr bool cooperative = true;
  template <bool ColumnMajor>
  static constexpr mfmafrag::detail::arrangement arranged =
      ColumnMajor ? mfmafrag::detail::arrangement::by_cols : mfmafrag::detail::arrangement::by_rows;
};

/// How many of so many waves take part: a power of two, and few enough that each lane gets a whole register.
template <class Fragment>
MFMAFRAG_CONSTEXPR uint32_t waves_that_share(uint32_t waves) {
  using mfmafrag::detail::even_part;
  constexpr uint32_t bytes = sizeof(typename Fragment::element_type), per_register = bytes < 4 ? 4 / bytes : 1;
  constexpr uint32_t most =
      even_part(Fragment::rows) * even_part(Fragment::cols) / (per_register * Constants::AMDGCN_WAVE_SIZE);
  uint32_t sharing = 1;
  while (2 * sharing <= waves && 2 * sharing <= most) sharing *= 2;
  return sharing;
}

/// One wave's share of a fragment, of which `Waves` hold one each. B is taken as the A that is its transpose.
template <class Fragment, uint32_t Waves>
class share {
  using T = typename Fragment::element_type;
  static constexpr bool is_b = __is_same(typename Fragment::use_type, matrix_b);
  static constexpr int height = is_b ? Fragment::cols : Fragment::rows, width = is_b ? Fragment::rows : Fragment::cols;
  static constexpr bool by_rows = __is_same(typename Fragment::layout_type, row_major) != is_b;

  /// Halves the longer side until each wave has a block.
  static MFMAFRAG_CONSTEXPR mfmafrag::detail::coordinate block_size() {
    int rows = height, cols = width;
    for (uint32_t blocks = 1; blocks < Waves; blocks *= 2)
      (rows % 2 == 0 && (rows >= cols || cols % 2 != 0) ? rows : cols) /= 2;
    return {rows, cols};
  }
  static constexpr int rows = block_size().row, cols = block_size().col;

  template <bool ByRows>
  using block = mfmafrag::fragment<matrix_a, rows, 16, cols, T, conditional_t<ByRows, row_major, col_major>, coalesced>;
  static constexpr int slots = block<true>::num_elements;

  static MFMAFRAG_DEVICE uint32_t offset_of(uint32_t wave, uint32_t ld) {
    const uint32_t row = wave % (height / rows) * rows, col = wave / (height / rows) * cols;
    return by_rows ? row * ld + col : col * ld + row;
  }

  // A change of data layout reorders the slots, so the copies lie in those that the fragment has with K adjacent.
  using carrier = fragment<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k, T,
                           conditional_t<is_b, col_major, row_major>>;

 public:
  static MFMAFRAG_DEVICE void load(Fragment& frag, const T* data, uint32_t ld, uint32_t wave) {
    static_assert(2 * slots <= Fragment::num_elements);
    block<by_rows> own;
    mfmafrag::load_matrix_sync(own, data + offset_of(wave, ld), ld);
    const auto other = mfmafrag::apply_fragment<block<!by_rows>>(own);
    carrier both = {};
    mfmafrag::detail::copy_bytes(both.x + (by_rows ? 0 : slots), own.x, sizeof own.x);
    mfmafrag::detail::copy_bytes(both.x + (by_rows ? slots : 0), other.x, sizeof other.x);
    frag = detail::reslotted<Fragment>(both);
  }

  static MFMAFRAG_DEVICE void store(T* data, const Fragment& frag, uint32_t ld, uint32_t wave) {
    const auto both = detail::reslotted<carrier>(frag);
    block<by_rows> own;
    mfmafrag::detail::copy_bytes(own.x, both.x + (by_rows ? 0 : slots), sizeof own.x);
    mfmafrag::store_matrix_sync(data + offset_of(wave, ld), own, ld);
  }
};

/// A fragment that one wave holds is an ordinary one.
template <class Fragment>
class share<Fragment, 1> {
  using T = typename Fragment::element_type;

 public:
  static MFMAFRAG_DEVICE void load(Fragment& frag, const T* data, uint32_t ld, uint32_t /*wave*/) {
    mfmafrag::load_matrix_sync(frag, data, ld);
  }
  static MFMAFRAG_DEVICE void store(T* data, const Fragment& frag, uint32_t ld, uint32_t /*wave*/) {
    mfmafrag::store_matrix_sync(data, frag, ld);
  }
};

/// Calls `move(share)` in each wave that has one. Counts from `Least` to `Most` are compiled.
template <class Fragment, uint32_t Least, uint32_t Most, class Move>
MFMAFRAG_DEVICE void with_share(uint32_t wave, uint32_t waves, Move move) {
  static_assert(!__is_same(typename Fragment::layout_type, void),
                "rocwmma: a cooperative load or store needs a fragment with a data layout, row_major or col_major");
  static_assert(__is_same(typename Fragment::schedule_type, fragment_scheduler::default_schedule),
                "rocwmma: a fragment with a scheduler cooperates in load_matrix_sync and store_matrix_sync");
  mfmafrag::detail::check(wave < waves, "rocwmma: the wave's index is not below the count of waves");
  constexpr uint32_t sharing = waves_that_share<Fragment>(Most);
  if constexpr (sharing > Least) {
    if (waves < sharing) return with_share<Fragment, Least, sharing / 2>(wave, waves, move);
  }
  if (waves == sharing || wave < sharing) move(share<Fragment, sharing>());
}

}  // namespace rocwmma::detail
