// Products that a group of four waves makes together, straight from shared tiles: Hopper's wgmma. They run while the
// waves go on, so whoever starts one must see to its end. Other targets have none.
#pragma once

#include "../operand/tile.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "../isa/nvidia/hopper/one_wgmma.hpp"
#include "../isa/nvidia/hopper/tensor_copy.hpp"
#endif

namespace mfmafrag::detail {

/// Each of a group's waves has 16 rows of an instruction's sums.
inline constexpr int group_waves = 4, rows_in_group = 16 * group_waves;

/// wgmma keeps only about 14 bits of a sum of fp8 products (DeepSeek-V3's report, 3.5.2). So those start anew every
/// 128, and are added to the total in f32, as in cuBLAS's default mode. Such a product has ended when it has been
/// started.
MFMAFRAG_CONSTEXPR bool needs_promotion(number_format format) { return bits_of(format) == 8 && !is_integer(format); }

#ifdef MFMAFRAG_NVIDIA
inline constexpr bool has_group_products = hopper::has_wgmma;

/// The descriptor of the 32 bytes of K from `k_bytes` on, and of a tile's rows (or columns, if it is a B) from `first`.
template <class Tile>
MFMAFRAG_DEVICE unsigned long long descriptor_of(const Tile& tile, int first, int k_bytes) {
  constexpr int block_bytes = oriented<Tile, typename Tile::layout_type>::height * engine_line_bytes;
  const int offset =
      has_lines_along_k<Tile>
          ? k_bytes / engine_line_bytes * block_bytes + k_bytes % engine_line_bytes + first * engine_line_bytes
          : first / (engine_line_bytes / 2) * block_bytes + k_bytes / 2 * engine_line_bytes;
  return hopper::swizzled_operand<block_bytes, engine_period_bytes>(
      static_cast<unsigned>(__cvta_generic_to_shared(&tile)), offset);
}

/// The sums from the `First`-th on, of those that `sum_at(i)` gives in the instruction's order.
template <class SumAt, int First>
struct sums_from {
  SumAt sum_at;
  MFMAFRAG_DEVICE auto& operator[](int i) const { return sum_at(First + i); }
};

/// Starts to add A times `Bytes` of B's K, from `k_bytes` on, to `Width` columns of a group's 64 rows. `a_at(bytes)`
/// gives a descriptor or the registers of A from there on.
template <int Width, int Bytes, bool TurnsA, int Left = 0, class SumAt, class AAt, class TileB>
MFMAFRAG_DEVICE void start_group_product(SumAt sum_at, AAt a_at, const TileB& b, int k_bytes) {
  constexpr number_format format = format_of<typename TileB::element_type>;
  constexpr bool promotes = needs_promotion(format);
  constexpr int width = smaller(1 << bit_position(Width - Left), promotes ? 128 : 256);
  const auto start = [&](auto sums, int begin, int end) {
    hopper::begin_batch();
    MFMAFRAG_UNROLL
    for (int at = begin; at < end; at += hopper::wgmma_depth_bytes) {
      hopper::start_wgmma<format, TurnsA, !has_lines_along_k<TileB>>(hopper::columns_wide<width>(), sums, a_at(at),
                                                                     detail::descriptor_of(b, Left, k_bytes + at));
    }
  };
  if constexpr (promotes) {
    MFMAFRAG_UNROLL
    for (int at = 0; at < Bytes; at += engine_line_bytes) {
      float fresh[width / 2] = {};
      hopper::pin(fresh);
      start(&fresh[0], at, smaller(at + engine_line_bytes, Bytes));
      hopper::close_batch();
      hopper::wait_for_batches<0>();
      hopper::pin(fresh);
      MFMAFRAG_UNROLL
      for (int i = 0; i < width / 2; ++i) sum_at(Left / 2 + i) += fresh[i];
    }
  } else {
    start(sums_from<SumAt, Left / 2>{sum_at}, 0, Bytes);
  }
  if constexpr (Left + width < Width)
    detail::start_group_product<Width, Bytes, TurnsA, Left + width>(sum_at, a_at, b, k_bytes);
}

/// Shows the matrix cores what has been written to shared tiles before a barrier.
MFMAFRAG_DEVICE void see_tiles() { hopper::publish_to_copy_engine(); }

/// Makes one product of all that the wave has started since the last call.
MFMAFRAG_DEVICE void close_group_product() { hopper::close_batch(); }

/// Waits for the wave's products, but the `Pending` latest.
template <int Pending = 0>
MFMAFRAG_DEVICE void wait_for_group_products() {
  hopper::wait_for_batches<Pending>();
}

/// The compiler moves no access to the sums across this.
template <class Sums>
MFMAFRAG_DEVICE void hold_sums(Sums& sums) {
  hopper::pin(sums.x);
}
#else
inline constexpr bool has_group_products = false;

template <class Tile>
MFMAFRAG_DEVICE unsigned long long descriptor_of(const Tile& tile, int first, int k_bytes) = delete;
template <int Width, int Bytes, bool TurnsA, class... Arguments>
MFMAFRAG_DEVICE void start_group_product(Arguments...) = delete;
MFMAFRAG_DEVICE void see_tiles() {}
template <int Pending = 0>
MFMAFRAG_DEVICE void wait_for_group_products() {}
MFMAFRAG_DEVICE void close_group_product() {}
template <class Sums>
MFMAFRAG_DEVICE void hold_sums(Sums& /*sums*/) {}
#endif

template <class Tile>
inline constexpr bool feeds_group_products = has_group_products && has_engine_format<Tile>;

template <class Tiles>
inline constexpr bool has_group_products_on = false;
template <class... Tiles>
inline constexpr bool has_group_products_on<type_list<Tiles...>> = (feeds_group_products<Tiles> || ...);

}  // namespace mfmafrag::detail
