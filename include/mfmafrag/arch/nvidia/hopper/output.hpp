// Stores a warp's finished rows while it multiplies its next tile.
//
// Persistent blocks end their tiles together, and all would wait on the L2 cache if all stored at once. So a
// warp narrows its sums to 16 bits, which frees the accumulator, and keeps them in registers. After each
// step of the next tile it hands one piece to the copy engine, through shared memory that is the warp's own.
#pragma once

#include "../../../detail/layout.hpp"
#include "../numbers.hpp"
#include "tensor_copy.hpp"

namespace mfmafrag::detail::hopper {

inline constexpr int piece_rows = 16;
inline constexpr int piece_cols = 64;
inline constexpr int piece_bytes = piece_rows * piece_cols * element_bytes;
inline constexpr int piece_buffers = 2;

template <number_format Format, bool RowMajor, int Columns>
class deferred_output {
 public:
  /// `buffers` is the address of this warp's `piece_buffers` pieces of shared memory.
  MFMAFRAG_DEVICE deferred_output(const CUtensorMap& map, unsigned buffers, int lane)
      : map_(map), buffers_(buffers), lane_(lane) {}

  static constexpr int pieces = Columns / piece_cols;

  /// Forgets what is held, and makes ready for rows whose first element is at `corner`.
  MFMAFRAG_DEVICE void begin(coordinate corner) {
    corner_ = corner;
    wanted_cols_ = 0;
  }

  /// Takes the fragment that starts `offset` columns in. If it is `wanted`, so must be all to its left.
  template <class Accumulator>
  MFMAFRAG_DEVICE void hold(const Accumulator& sums, int offset, bool wanted) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Accumulator::num_elements / 2; ++i) {
      held_[offset / piece_cols * piece_words + i] = narrow_pair<Format>(sums.x[2 * i], sums.x[2 * i + 1]);
    }
    if (wanted) wanted_cols_ = offset + Accumulator::cols;
  }

  /// Starts to store a piece. Take them in order, in an unrolled loop: registers have no run-time index.
  MFMAFRAG_DEVICE void store(int piece) const {
    if (piece * piece_cols >= wanted_cols_) return;
    const unsigned buffer = buffers_ + piece % buffers_used * piece_bytes;
    wait_for_stores<buffers_used - 1>();
    __syncwarp();
    write_piece(buffer, &held_[piece * piece_words]);
    publish_to_copy_engine();
    __syncwarp();
    if (is_elected_lane()) store_box(map_, in_lines<RowMajor>(corner_.row, corner_.col + piece * piece_cols), buffer);
  }

  /// Stores every piece, and waits until the block may end.
  MFMAFRAG_DEVICE void flush() const {
    MFMAFRAG_UNROLL
    for (int piece = 0; piece < pieces; ++piece) store(piece);
    wait_for_stores<0>();
  }

 private:
  static constexpr int buffers_used = smaller(piece_buffers, pieces);
  static constexpr int piece_words = piece_bytes / 4 / 32;

  /// stmatrix writes 16 x 16 elements as four 8 x 8 blocks. Each lane names one line of one block.
  MFMAFRAG_DEVICE void write_piece(unsigned buffer, const unsigned* from) const {
    const int line = lane_ % 8;
    MFMAFRAG_UNROLL
    for (int first_col = 0; first_col < piece_cols; first_col += 16, from += 4) {
      const int row = lane_ & 8;
      const int col = first_col + lane_ / 16 * 8;
      if constexpr (RowMajor) {
        const unsigned to = buffer + (row + line) * swizzled_line_bytes + (col / 8 ^ line) * 16;
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(from[0]),
                     "r"(from[1]), "r"(from[2]), "r"(from[3])
                     : "memory");
      } else {
        const unsigned to = buffer + ((col + line) * piece_rows + row) * element_bytes;
        asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(from[0]),
                     "r"(from[1]), "r"(from[2]), "r"(from[3])
                     : "memory");
      }
    }
  }

  const CUtensorMap& map_;
  unsigned buffers_;
  int lane_;
  words<pieces * piece_words> held_ = {};
  coordinate corner_;
  int wanted_cols_ = 0;
};

}  // namespace mfmafrag::detail::hopper
