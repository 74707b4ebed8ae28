/// @file
/// What a product of two kinds of operand needs on a target, for host code that chooses its tiles.
#pragma once

#include "detail/product/dense_form.hpp"

namespace mfmafrag {

/// The facts of any `wave_tile` of these operands.
///
/// @tparam ViewA, ViewB  As for `wave_tile`.
template <class ViewA, class ViewB>
class product_traits {
  using product = detail::product_of<ViewA, ViewB>;

 public:
  /// `int`, `double`, or else `float`.
  using sum_type = typename product::sum_type;
  /// Whether both are plain elements with no scales, and B's are not narrower than A's.
  static constexpr bool is_dense = detail::is_dense_product<ViewA, ViewB>;
  /// Whether B is weights that take A's type on their way out of LDS.
  static constexpr bool widens_b = product::widens_b;
  /// The format of A's values.
  static constexpr number_format a_format = product::a_format;
  /// The bits in memory for each element of A.
  static constexpr int a_bits = product::a_bits;
  /// The same of B.
  static constexpr int b_bits = bits_of(product::b_format);
  /// The least depth of a stage.
  static constexpr int least_depth = product::least_depth;

  /// Whether both operands become bf16 on the target `gpu`, as MX does where no instruction takes it.
  static MFMAFRAG_CONSTEXPR bool widens_both(target gpu) { return product::widens_both(gpu); }

  /// The sizes that `Tiles` gives this product on the target `gpu`.
  template <class Tiles>
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu) {
    return product::template sizes<Tiles>(gpu);
  }

  /// The waves of a workgroup with a `tile` of these sizes.
  static MFMAFRAG_CONSTEXPR int waves(tile_sizes tile) { return product::waves(tile); }

  /// At least the bytes of that `tile`'s stages.
  static MFMAFRAG_CONSTEXPR int lds_bytes(tile_sizes tile) { return product::lds_bytes(tile); }
};

}  // namespace mfmafrag
