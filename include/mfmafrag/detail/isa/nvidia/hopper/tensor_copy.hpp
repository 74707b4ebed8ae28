// The tensor copy engine (TMA) moves a box of a matrix between global and shared memory at one thread's
// request. Beyond the matrix it reads zeros. Coordinates here are oriented so that a row is adjacent in memory,
// and their `block` numbers the matrices of a batch.
#pragma once

#include "../../../core/layout.hpp"
#include "barrier.hpp"

namespace mfmafrag::detail::hopper {

/// The length of a swizzled line in shared memory.
inline constexpr int swizzled_line_bytes = 128;

/// The engine addresses global memory in units of this size.
inline constexpr int granule_bytes = 16;

/// The driver's CUtensorMap. The engine reads it from a kernel's parameters.
struct alignas(64) tensor_map {
  unsigned long long opaque[16];
};

/// The engine cannot read a thread's own copy.
MFMAFRAG_DEVICE bool is_in_place(const tensor_map& map) { return __isLocal(&map) == 0; }

MFMAFRAG_DEVICE void prefetch(const tensor_map& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Starts to copy a box to shared memory. Its bytes count towards `landed`.
MFMAFRAG_DEVICE void load_box(unsigned to, const tensor_map& map, coordinate at, barrier landed) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
      "l"(&map), "r"(at.col), "r"(at.row), "r"(at.block), "r"(landed.address)
      : "memory");
}

/// The same with one read for several blocks of the cluster, each a bit of `ranks`.
MFMAFRAG_DEVICE void multicast_box(unsigned to, const tensor_map& map, coordinate at, barrier landed,
                                   unsigned short ranks) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&map), "r"(at.col), "r"(at.row), "r"(at.block), "r"(landed.address), "h"(ranks)
      : "memory");
}

/// stmatrix writes four matrices of 8 x 8 elements, each from one register. Every lane addresses one line of one.
template <bool Transposing>
MFMAFRAG_DEVICE void store_matrices(unsigned to, const words<4>& from) {
  if constexpr (Transposing) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(from[0]),
                 "r"(from[1]), "r"(from[2]), "r"(from[3])
                 : "memory");
  } else {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(from[0]),
                 "r"(from[1]), "r"(from[2]), "r"(from[3])
                 : "memory");
  }
}

/// Shows the engine what this thread has written to shared memory.
MFMAFRAG_DEVICE void publish_to_copy_engine() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// The same of global memory too.
MFMAFRAG_DEVICE void publish_all_to_copy_engine() { asm volatile("fence.proxy.async;" ::: "memory"); }

/// Starts to copy a box from shared memory. It skips what lies beyond the matrix, but by whole granules: if
/// a line ends within one, the padding behind it is overwritten.
MFMAFRAG_DEVICE void store_box(const tensor_map& map, coordinate at, unsigned from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(at.col), "r"(at.row), "r"(at.block), "r"(from)
      : "memory");
}

/// Waits until all but this thread's latest `Pending` stores have read their shared memory.
template <int Pending>
MFMAFRAG_DEVICE void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

}  // namespace mfmafrag::detail::hopper
