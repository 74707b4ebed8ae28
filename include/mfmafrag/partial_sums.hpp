/// @file
/// Sums over a part of K, and adding them up in a fixed order: between blocks through global memory, and between waves
/// through LDS.
#pragma once

#include "arithmetic.hpp"
#include "detail/device/transfer.hpp"
#include "wave.hpp"

namespace mfmafrag {

/// A matrix of sums in global memory, in the order that is fastest to store and load: strips of columns, each
/// row-major, and as wide as makes one instruction of a wave cover whole cache lines. Its sides are multiples of 16.
///
/// @tparam Sum  `float`, `int` or `double`.
template <class Sum>
struct partial_sums {
  Sum* corner;  ///< Aligned to 16 bytes.
  int height;   ///< The whole matrix's rows.

  /// The part that starts at a `row` and a `col`, which are multiples of 16.
  [[nodiscard]] MFMAFRAG_DEVICE partial_sums from(int row, int col) const {
    return {corner + index({row, col}), height};
  }

  /// Stores all of the accumulator `sums` here.
  template <class Sums>
  MFMAFRAG_DEVICE void store(const Sums& sums) const {
    detail::store_whole<map_for<Sums>>(memory{*this}, 0, detail::to_words(sums.x));
  }

  /// Loads all of the accumulator `sums` from here. It need not have the size of those that were stored.
  template <class Sums>
  MFMAFRAG_DEVICE void load(Sums& sums) const {
    detail::from_words(sums.x, detail::load_whole<map_for<Sums>>(memory{*this}, 0));
  }

 private:
  template <class Sums>
  struct checked {
    static_assert(
        detail::is_same<typename Sums::element_type, Sum> && Sums::rows % 16 == 0 && Sums::cols % 16 == 0 &&
            !Sums::schedule_type::cooperative,
        "mfmafrag: partial_sums takes one wave's accumulator of its own type, whose sides are multiples of 16");
    using map = detail::map_of<Sums>;
  };
  template <class Sums>
  using map_for = typename checked<Sums>::map;

  /// A `Memory` of transfer.hpp.
  struct memory {
    using element = Sum;
    static constexpr int alignment = 16;
    static constexpr bool strided = false;
    static constexpr detail::address_space space = detail::address_space::global;
    const partial_sums& of;

    MFMAFRAG_DEVICE Sum* operator()(detail::coordinate origin, detail::coordinate offset) const {
      return of.corner + of.index(origin) + of.index(offset);
    }
  };

  [[nodiscard]] MFMAFRAG_DEVICE unsigned index(detail::coordinate at) const {
    constexpr unsigned strip = detail::current_family.global_memory == detail::global_addressing::sectors ? 8 : 16;
    return (at.col / strip * height + at.row) * strip + at.col % strip;
  }
};

/// LDS in which the waves of a block add up their sums for the same part of a result. Integers wrap.
///
/// @tparam Sums   An accumulator.
/// @tparam Waves  Of the block.
template <class Sums, int Waves>
class team_sums {
 public:
  /// All waves call this. Before a second call they must synchronise.
  ///
  /// @param sums   The wave's. In one that leads they become the whole team's.
  /// @param wave   Its index in the block.
  /// @param size   The waves of its team, which are neighbours.
  /// @param leads  Whether it is the team's first.
  MFMAFRAG_DEVICE void add_up(Sums& sums, int wave, int size, bool leads) {
    detail::await_products<Sums>();
    MFMAFRAG_UNROLL
    for (int i = 0; i < Sums::num_elements; ++i) handed_[wave][i][detail::lane_id()] = sums.x[i];
    mfmafrag::synchronize_workgroup();
    for (int other = wave + 1; leads && other < wave + size; ++other) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < Sums::num_elements; ++i)
        sums.x[i] = detail::arithmetic<'+'>()(sums.x[i], handed_[other][i][detail::lane_id()]);
    }
  }

 private:
  alignas(16) typename Sums::element_type handed_[Waves][Sums::num_elements][detail::wave_size];
};

}  // namespace mfmafrag
