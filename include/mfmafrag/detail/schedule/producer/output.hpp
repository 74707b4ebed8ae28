// Stores a warp's finished rows while it multiplies its next tile.
//
// Persistent blocks end their tiles together, and all would wait on the L2 cache if all stored at once. So a
// warp narrows its sums to 16 bits, which frees the accumulator, and keeps them in registers. After each
// step of the next tile it hands one piece to the copy engine, through shared memory that is the warp's own.
#pragma once

#include "../../../job_output.hpp"
#include "../../../transform.hpp"
#include "../../product/output_parts.hpp"
#include "boxes.hpp"

namespace mfmafrag::detail::hopper {

inline constexpr int piece_rows = 16;
inline constexpr int piece_cols = 64;
inline constexpr int stored_bytes = 2;
inline constexpr int piece_bytes = piece_rows * piece_cols * stored_bytes;
inline constexpr int piece_buffers = 2;

inline constexpr int widest_tile = 256;

/// The view that an output ends in, or else one that the engine does not store.
template <class Output>
struct view_at_end {
  using type = matrix_view<float, row_major>;
};
template <class View>
struct view_at_end<view_output<View>> {
  using type = View;
};

/// How the copy engine stores a `job_output`, if it does: the steps run at once, and their result is held back.
template <class Output, bool Swapped>
struct engine_route {
  using last = last_output<typename Output::output_type>;
  using view = typename view_at_end<typename last::type>::type;
  using element = typename view::element_type;
  using layout_type = typename view::layout_type;

  /// The columns of sums that make a piece.
  static constexpr int span = piece_cols * last::narrowing;
  /// Wider results would not fit the registers that are left beside the next tile's sums. A swapped warp has 16
  /// columns, and fewer make no piece. A group may start anywhere, but a line must start on a granule.
  static constexpr bool exists = sizeof(element) == stored_bytes && Output::run <= span && span <= widest_tile &&
                                 (!Swapped || last::narrowing == 1) &&
                                 (!Output::is_grouped || view::layout == mem_row_major);
  static constexpr int pieces = larger(widest_tile / span, 1);
};

template <class Layout, bool Swapped, int Pieces>
class held_pieces {
 public:
  /// `buffers` is the address of this warp's two pieces of shared memory.
  MFMAFRAG_DEVICE held_pieces(const tensor_map& map, unsigned buffers) : map_(map), buffers_(buffers) {}

  static constexpr int pieces = Pieces;
  static constexpr int piece_words = piece_bytes / 4 / 32;

  /// Forgets what is held, and makes ready for so many pieces, whose first element is at `corner`.
  MFMAFRAG_DEVICE void begin(coordinate corner, int count) {
    corner_ = corner;
    wanted_ = count;
  }

  /// Takes a piece, as a 16-bit accumulator.
  MFMAFRAG_DEVICE void hold(int piece, const words<piece_words>& values) { held_[piece] = values; }

  [[nodiscard]] MFMAFRAG_DEVICE bool holds(int piece) const { return piece < wanted_; }

  /// Starts to store a piece. Take them in order, in an unrolled loop: registers have no run-time index.
  MFMAFRAG_DEVICE void store(int piece) {
    if (!holds(piece)) return;
    turn_ ^= piece_bytes;
    const unsigned buffer = buffers_ + turn_;
    wait_for_stores<piece_buffers - 1>();
    __syncwarp();
    write_piece(buffer, held_[piece]);
    publish_to_copy_engine();
    __syncwarp();
    if (is_elected_lane()) send(piece, buffer);
  }

  MFMAFRAG_DEVICE void store_all() {
    MFMAFRAG_UNROLL
    for (int piece = 0; piece < pieces; ++piece) store(piece);
    wanted_ = 0;
  }

  /// Stores all pieces at once, through other memory that has room for them.
  MFMAFRAG_DEVICE void store_all_through(unsigned memory) const {
    MFMAFRAG_UNROLL
    for (int piece = 0; piece < pieces; ++piece) {
      if (holds(piece)) write_piece(memory + piece * piece_bytes, held_[piece]);
    }
    publish_to_copy_engine();
    __syncwarp();
    if (!is_elected_lane()) return;
    for (int piece = 0; holds(piece); ++piece) send(piece, memory + piece * piece_bytes);
  }

 private:
  MFMAFRAG_DEVICE void send(int piece, unsigned buffer) const {
    store_box(map_, in_lines<Layout>(corner_ + turned<Swapped>({0, piece * piece_cols})), buffer);
  }

  using map = oriented_map<part_of_d<Swapped, piece_cols, float16_t>, Layout>;
  using format = box_format<map::value.extent(axis::row), map::value.extent(axis::col)>;
  using plan = chosen_plan<map, stored_bytes, address_space::tile, chunk_bytes, access_use::load>;

  /// stmatrix undoes ldmatrix, so it follows the plan of a load.
  static MFMAFRAG_DEVICE void write_piece(unsigned buffer, const words<piece_words>& piece) {
    constexpr auto offsets = slot_offsets<addresses_of<plan>, width_of<plan>>();
    const auto matrices = detail::bit_cast<array<words<4>, piece_words / 4>>(
        detail::reorder<map, member_map<plan, &access_plan::loaded>, stored_bytes>(piece));
    const unsigned of_lane = swizzled_offset<format>(lane_origin<addresses_of<plan>>());
    MFMAFRAG_UNROLL
    for (int i = 0; i < piece_words / 4; ++i) {
      store_matrices<plan::value.kind == access::transposing>(
          buffer + offset_of_both<format>(of_lane, swizzled_offset<format>(offsets[i])), matrices[i]);
    }
  }

  const tensor_map& map_;
  unsigned buffers_;
  unsigned turn_ = 0;
  words<piece_words> held_[pieces] = {};
  coordinate corner_;
  int wanted_ = 0;
};

}  // namespace mfmafrag::detail::hopper
