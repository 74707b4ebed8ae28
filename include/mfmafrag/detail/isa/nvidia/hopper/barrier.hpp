// Hopper's means of waiting: barriers in shared memory, clusters of blocks, and overlapped launches.
// Shared memory is named by 32-bit addresses, as the instructions take it.
#pragma once

#include "../../../core/config.hpp"

namespace mfmafrag::detail::hopper {

/// A barrier whose phase ends once its arrivals are in and the bytes that they announced have landed.
struct barrier {
  static constexpr int bytes = 8;
  unsigned address;

  MFMAFRAG_DEVICE void initialise(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }

  /// Its memory may then hold something else.
  MFMAFRAG_DEVICE void invalidate() const {
    asm volatile("mbarrier.inval.shared::cta.b64 [%0];" ::"r"(address) : "memory");
  }

  MFMAFRAG_DEVICE void arrive() const {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
  }

  MFMAFRAG_DEVICE void arrive_expecting(int copied_bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(copied_bytes) : "memory");
  }

  /// Arrives at this barrier's twin in the cluster's block of that rank.
  MFMAFRAG_DEVICE void arrive_in_block(int rank) const {
    unsigned twin;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(twin) : "r"(address), "r"(rank));
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(twin) : "memory");
  }

  /// Waits for the end of the phase of that parity. A new barrier is in phase 0, with phase 1 behind it.
  MFMAFRAG_DEVICE void wait(int parity) const {
    while (!has_ended(parity)) {
    }
  }

  /// The same, but with checks on it traps in place of hanging. Use it in one role of a kernel only: ptxas
  /// merges all traps into one, and then ignores the registers that the roles have traded.
  MFMAFRAG_DEVICE void wait_or_trap(int parity) const {
#ifdef MFMAFRAG_CHECKS
    constexpr long long patience = 1LL << 33;  // Cycles: about five seconds.
    for (const long long start = clock64(); !has_ended(parity);) {
      if (clock64() - start > patience) __trap();
    }
#else
    wait(parity);
#endif
  }

 private:
  [[nodiscard]] MFMAFRAG_DEVICE bool has_ended(int parity) const {
    unsigned ended;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(ended)
                 : "r"(address), "r"(parity)
                 : "memory");
    return ended != 0;
  }
};

/// Ends the kernel with an illegal address, where a trap would be merged with another role's.
MFMAFRAG_DEVICE void fail_without_trap() { asm volatile("st.volatile.global.b32 [%0], 0;" ::"l"(0ULL) : "memory"); }

/// Barriers that were initialised before a thread's call of this may be used by any that has called `wait_for_cluster`.
MFMAFRAG_DEVICE void publish_barriers() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }
MFMAFRAG_DEVICE void arrive_in_cluster() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }

/// Waits until every thread of the cluster has arrived. `ready` is computed before the wait.
MFMAFRAG_DEVICE void wait_for_cluster(int ready) { asm volatile("barrier.cluster.wait;" ::"r"(ready) : "memory"); }

/// A barrier for the block's first `threads`.
MFMAFRAG_DEVICE void synchronize_first(int threads) { asm volatile("bar.sync 1, %0;" ::"r"(threads) : "memory"); }

/// True in one lane of a whole warp, always the same. Unlike a test of the lane id, it tells the compiler
/// that one lane runs, which the copy engine's instructions need to be issued without a loop.
MFMAFRAG_DEVICE bool is_elected_lane() {
  unsigned elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }" : "=r"(elected));
  return elected != 0;
}

}  // namespace mfmafrag::detail::hopper
