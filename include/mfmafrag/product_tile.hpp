/// @file
/// Products whose B is a shared tile. Hopper's matrix cores read such a tile by themselves, with `wgmma`, at nearly
/// twice the speed of `mma_sync`. Elsewhere these calls are a load and `mma_sync`.
#pragma once

#include "detail/product/group_product.hpp"
#include "mma.hpp"
#include "shared_tile.hpp"
#include "stream_plan.hpp"

namespace mfmafrag {

/// A `shared_tile` for `read_operand`, or for the copy engine. It takes all calls that other shared tiles do.
///
/// Hopper uses `wgmma` if the code is built for `sm_90a`, the tile's lines are multiples of 128 bytes, and its elements
/// have 16 bits, or 8 with K along the lines. Under nvcc it is aligned to 1024 bytes.
///
/// @tparam Fragment, Rows, Cols, Second  As for `shared_tile`. The size is the fragment's unless given.
template <class Fragment, unsigned Rows = Fragment::rows, unsigned Cols = Fragment::cols, class Second = void>
using product_tile = shared_tile<detail::product_reader<Fragment>, Rows, Cols, Second>;

namespace detail {

/// A slice of a tile of B that is left where it is.
template <class Tile>
struct operand_in_tile {
  const Tile* tile;
  int slice;
};

/// The registers of a group product's A or sums, whose slots go along a band of 16 rows before they go down.
template <int Rows, int Cols, int Run>
struct group_map {
  static constexpr layout value = {{cols(Run, 1), rows(2, 8), cols(Cols / Run / 4, 4 * Run), rows(Rows / 16, 16)},
                                   {cols(4, Run), rows(8, 1)}};
};

template <class Sums, class FragmentA, class Tile>
MFMAFRAG_CONSTEXPR bool is_group_product() {
  using b_fragment = typename Tile::fragment_type;
  constexpr number_format format = format_of<typename Tile::element_type>;
  return is_same<typename Sums::use_type, accumulator> && is_same<typename FragmentA::use_type, matrix_a> &&
         Sums::rows == FragmentA::rows && Sums::cols == b_fragment::cols && FragmentA::cols == b_fragment::rows &&
         all_have<typename b_fragment::schedule_type, Sums, FragmentA> && !Sums::schedule_type::cooperative &&
         format_of<typename FragmentA::element_type> == format &&
         format_of<typename Sums::element_type> == sum_format_of(format) && Sums::rows % 16 == 0 &&
         Sums::cols % 16 == 0 && FragmentA::cols * bits_of(format) % 256 == 0 &&
         is_native<typename Tile::element_type, typename Tile::element_type, typename Sums::element_type>();
}

template <class Sums, class FragmentA, class Tile>
MFMAFRAG_DEVICE void add_group_product(Sums& sums, const FragmentA& a, operand_in_tile<Tile> b) {
  using sum = typename Sums::element_type;
  using map = group_map<Sums::rows, Sums::cols, 2>;
  constexpr int bytes = bytes_of<FragmentA>, depth_bytes = FragmentA::cols * bytes, of_band = Sums::cols / 2;
  const auto of_a = detail::bit_cast<array<words<4>, sizeof(a.x) / 16>>(
      detail::relayout<map_of<FragmentA>, group_map<FragmentA::rows, FragmentA::cols, 4 / bytes>, bytes>(
          detail::to_words(a.x)));
  struct {
    sum x[Sums::num_elements];
  } held;
  detail::from_words(held.x, detail::relayout<map_of<Sums>, map, 4>(detail::to_words(sums.x)));
  see_tiles();
  detail::hold_sums(held);
  MFMAFRAG_UNROLL
  for (int band = 0; band < int{Sums::rows} / 16; ++band) {
    detail::start_group_product<Sums::cols, depth_bytes, false>(
        [&](int i) -> sum& { return held.x[band * of_band + i]; },
        [&](int at) { return of_a[(band * depth_bytes + at) / 32]; }, *b.tile, b.slice* depth_bytes);
  }
  if constexpr (!needs_promotion(format_of<typename Tile::element_type>)) close_group_product();
  wait_for_group_products();
  detail::hold_sums(held);
  detail::from_words(sums.x, detail::relayout<map, map_of<Sums>, 4>(detail::to_words(held.x)));
}

template <class Reader, unsigned Cols>
inline constexpr bool is_shared_b = is_same<typename Reader::use_type, matrix_b> && Reader::cols == Cols;

/// @cond
#define MFMAFRAG_NO_SHARED_B                                                                             \
  "mfmafrag: read_operand takes a tile whose fragment is a matrix_b of the tile's own width, which all " \
  "waves share; give each wave its own rows of A, and load others with load_matrix_sync"
/// @endcond

template <class Reader, unsigned Rows, unsigned Cols, class Second>
MFMAFRAG_DEVICE auto operand_of(const shared_tile<Reader, Rows, Cols, Second>& tile, int slice) {
  using fragment_type = typename loading_fragment<Reader>::type;
  if constexpr (checking && is_product_reader<Reader>) {
    check(blockDim.x * blockDim.y * blockDim.z % (group_waves * wave_size) == 0,
          "mfmafrag: products on a product_tile need a block of 4, 8, 12 or 16 waves");
  }
  if constexpr (feeds_group_products<shared_tile<Reader, Rows, Cols, Second>>) {
    return operand_in_tile<shared_tile<Reader, Rows, Cols, Second>>{&tile, slice};
  } else {
    fragment_type b;
    mfmafrag::load_matrix_sync(b, tile, slice, 0);
    return b;
  }
}

template <class Operand, class Use = matrix_a>
inline constexpr bool is_fragment_of_a = false;
template <class Operand>
inline constexpr bool is_fragment_of_a<Operand, typename Operand::use_type> = true;

template <class Operand>
MFMAFRAG_CONSTEXPR bool is_own_a() {
  static_assert(is_fragment_of_a<Operand>,
                "mfmafrag: add_product's A is a matrix_a fragment; load one from a tile with load_matrix_sync, or make "
                "one of an accumulator with apply_fragment");
  return is_fragment_of_a<Operand>;
}

}  // namespace detail

/// The B that a tile holds, for `add_product`: its fragment, or on Hopper only its place.
///
/// @param tile  One of the size of its fragment, which is a `matrix_b`. All waves pass the same one.
template <class Reader, unsigned Rows, unsigned Cols, class Second>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto read_operand(const shared_tile<Reader, Rows, Cols, Second>& tile) {
  static_assert(detail::is_shared_b<Reader, Cols>, MFMAFRAG_NO_SHARED_B);
  static_assert(Reader::rows == Rows || !detail::is_shared_b<Reader, Cols>,
                "mfmafrag: this tile holds several of its fragments; pass the stream's step too");
  return detail::operand_of(tile, 0);
}

/// The same of a tile that holds a fragment for each of a stream's slices, one below the other.
///
/// @param tile  One of the stage's tiles.
/// @param step  What the stream has given your function.
template <class Reader, unsigned Rows, unsigned Cols, class Second, bool Immediate, int Part>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto read_operand(const shared_tile<Reader, Rows, Cols, Second>& tile,
                                                     stream_step<Immediate, Part> step) {
  static_assert(detail::is_shared_b<Reader, Cols>, MFMAFRAG_NO_SHARED_B);
  return detail::operand_of(tile, step.slice);
}

/// sums += A B. All waves of the block call it, of which there are a multiple of four, each with an A of its own. The
/// product has ended when it returns.
///
/// @param sums  An accumulator.
/// @param a     A `matrix_a` fragment, however it was made.
/// @param b     What `read_operand` gave. The tile must not have changed since.
template <class Sums, class FragmentA, class OperandB>
MFMAFRAG_DEVICE void add_product(Sums& sums, const FragmentA& a, const OperandB& b) {
  if constexpr (detail::is_own_a<FragmentA>()) mfmafrag::mma_sync(sums, a, b, sums);
}

/// @private
template <class Sums, class FragmentA, class Reader, unsigned Rows, unsigned Cols, class Second>
MFMAFRAG_DEVICE void add_product(Sums& /*sums*/, const FragmentA& /*a*/,
                                 const shared_tile<Reader, Rows, Cols, Second>& /*b*/) {
  static_assert(sizeof(Sums) == 0, "mfmafrag: add_product's B is what read_operand gave, not the tile itself");
}

/// @private
template <class Sums, class FragmentA, class Tile>
MFMAFRAG_DEVICE void add_product(Sums& sums, const FragmentA& a, detail::operand_in_tile<Tile> b) {
  if constexpr (!detail::is_own_a<FragmentA>()) {
    return;
  } else if constexpr (detail::is_group_product<Sums, FragmentA, Tile>()) {
    detail::add_group_product(sums, a, b);
  } else {
    typename Tile::fragment_type::read_as loaded;
    mfmafrag::load_matrix_sync(loaded, *b.tile, b.slice, 0);
    mfmafrag::mma_sync(sums, a, loaded, sums);
  }
}

}  // namespace mfmafrag
