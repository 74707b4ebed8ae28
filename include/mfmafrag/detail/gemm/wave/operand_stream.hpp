// The wave-level main loop's copies of A and B.
#pragma once

#include "../../../pipeline.hpp"

namespace mfmafrag::detail {

template <class CopyA, class CopyB>
struct operand_copies {
  CopyA a;
  CopyB b;
};

/// A and B on their way through LDS, `Depth` of K at a time.
template <class Storage, class A, class B, int Threads, int Depth, int Stages>
struct operand_stream {
  Storage& shared;
  A a;
  B b;
  int unfetched;  // Of K. It goes negative as the last stages drain.
  pipeline<Stages> turns = {};

  [[nodiscard]] MFMAFRAG_DEVICE bool suits_main_loop() const {
    return !has_async_copy || (a.is_aligned_to(chunk_bytes) && b.is_aligned_to(chunk_bytes));
  }

  MFMAFRAG_DEVICE auto start() {
    constexpr int alignment = has_async_copy ? chunk_bytes : sizeof(*a.data);
    return both(mfmafrag::start_copy<Threads>(shared.a[turns.next()], aligned_to<alignment>(a.data), a.ld),
                mfmafrag::start_copy<Threads>(shared.b[turns.next()], aligned_to<alignment>(b.data), b.ld));
  }

  MFMAFRAG_DEVICE auto start_within(bounds part) {
    return both(start_one(shared.a[turns.next()], a, bounds(part.rows, unfetched)),
                start_one(shared.b[turns.next()], b, bounds(unfetched, part.cols)));
  }

  template <class Copies>
  MFMAFRAG_DEVICE void submit(const Copies& copies) {
    turns.submit(copies.a, copies.b);
    a = a.from(0, Depth);
    b = b.from(Depth, 0);
    unfetched -= Depth;
  }

 private:
  struct finished_copy {
    MFMAFRAG_DEVICE void finish() const {}
  };

  template <class CopyA, class CopyB>
  static MFMAFRAG_DEVICE operand_copies<CopyA, CopyB> both(const CopyA& of_a, const CopyB& of_b) {
    return {of_a, of_b};
  }

  /// Tiles that count on asynchronous copies leave no registers to hold a stage, so others finish at once.
  template <class Tile, class View>
  static MFMAFRAG_DEVICE auto start_one(Tile& tile, View from, bounds part) {
    if constexpr (!has_async_copy) {
      return mfmafrag::start_copy<Threads>(tile, from.data, from.ld, part);
    } else {
      if (from.is_aligned_to(chunk_bytes)) {
        mfmafrag::start_copy<Threads>(tile, aligned_to<chunk_bytes>(from.data), from.ld, part).finish();
      } else {
        mfmafrag::start_copy<Threads>(tile, from.data, from.ld, part).finish();
      }
      return finished_copy();
    }
  }
};

}  // namespace mfmafrag::detail
