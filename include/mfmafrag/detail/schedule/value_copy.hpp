// A workgroup's copy of a few single values to LDS, such as a stage's scales. They pass through registers.
#pragma once

#include "../../types.hpp"
#include "../device/lanes.hpp"

namespace mfmafrag::detail {

/// Of `Count` values, which are `Stored` in memory and `T` in LDS. It has `counted` and `issued` as all copies do.
template <int Threads, int Count, class Stored, class T>
struct value_copy {
  static constexpr int counted = 0, each = divide_up(Count, Threads);
  T* to;
  int present = Count;  // The rest become zero.
  int issued = 0;
  words<divide_up(sizeof(Stored), 4)> held[each] = {};  // Packed closer, they would be waited for at once.

  /// The place of the running thread's i-th value.
  static MFMAFRAG_DEVICE unsigned place(int i) { return thread_in_block() % Threads + i * Threads; }

  /// `address_of(i)` is asked about all of the thread's values, even those whose place is beyond the count.
  template <class AddressOf>
  MFMAFRAG_DEVICE void start(AddressOf address_of) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < each; ++i) held[i] = detail::load_bytes<sizeof(Stored), sizeof(Stored)>(address_of(i));
  }

  MFMAFRAG_DEVICE void finish() const {
    MFMAFRAG_UNROLL
    for (int i = 0; i < each; ++i) {
      if (Count % Threads != 0 && place(i) >= Count) continue;
      Stored stored;
      detail::copy_bytes(&stored, &held[i], sizeof(Stored));
      const bool exists = present == Count || static_cast<int>(place(i)) < present;
      const T value = exists ? mfmafrag::convert_value<T>(stored) : T();
      detail::store_bytes<sizeof(T), sizeof(T)>(to + place(i), &value);
    }
  }
};

}  // namespace mfmafrag::detail
