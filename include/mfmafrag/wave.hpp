/// @file
/// Where the running thread is among its block's waves, and hints on how its wave should run.
#pragma once

#include "detail/device/checks.hpp"
#include "detail/device/lanes.hpp"
#include "detail/device/vendor.hpp"

/// The running wave. These hold in a block of any shape, and at either wave size, where
/// `threadIdx.x / 32` does not.
namespace mfmafrag::this_wave {

/// The running thread's lane, from 0 to `current_target().wave_size` - 1.
MFMAFRAG_DEVICE int lane() { return static_cast<int>(detail::lane_id()); }

/// The wave's number within its block, counted along x first. AMD's compiler knows that all lanes agree on it, so
/// addresses and branches that depend on it stay scalar. Ask once, before a loop.
MFMAFRAG_DEVICE int index() { return static_cast<int>(detail::uniform(detail::wave_in_block())); }

/// Whether `vote` is true in any lane. All lanes of the wave must call it together.
/// @param vote  This lane's.
MFMAFRAG_DEVICE bool any(bool vote) {
  detail::check_whole_wave();
  return detail::any_lane(vote);
}

/// In how many lanes `vote` is true. All lanes of the wave must call it together.
/// @param vote  This lane's.
MFMAFRAG_DEVICE int count(bool vote) {
  detail::check_whole_wave();
  return static_cast<int>(detail::lanes_voting(vote));
}

/// Another lane's value. All lanes of the wave must call it together.
/// @param value   This lane's.
/// @param source  The lane to read, modulo the wave's size. Each may name its own.
MFMAFRAG_DEVICE unsigned read(unsigned value, unsigned source) {
  detail::check_whole_wave();
  return detail::read_lane(value, source % detail::wave_size);
}

/// The same where all lanes name one `source`. AMD's compiler then keeps the result in a scalar register.
MFMAFRAG_DEVICE unsigned broadcast(unsigned value, unsigned source) { return detail::uniform(read(value, source)); }

/// Make this the first statement of a kernel that clang 22 compiles for gfx1250. That GPU needs a wave to begin with
/// two certain instructions, which compilers write by themselves from clang 23 on. With clang 22, a kernel that
/// multiplies without this call fails to link. Elsewhere it does nothing.
MFMAFRAG_DEVICE void begin_kernel() { detail::begin_kernel(); }

/// On CDNA, idles until the wave's products have ended, for about 80 cycles. Call it after the last product if a branch
/// comes before you read `x` yourself: clang can miscount the wait along such a branch. Elsewhere it does nothing.
MFMAFRAG_DEVICE void finish_products() { detail::finish_products(); }

/// On CDNA the library waits 12 or 20 wait states before it reads an accumulator. From this call on it does not, for a
/// kernel whose loop reads sums. Check each build of such a kernel with the audit's rule `wait-states`.
MFMAFRAG_DEVICE void omit_waits_for_sums() { detail::omit_waits_for_sums(); }

/// A hint: AMD's compiler moves no instruction past this point. Put it between the loads of the next fragments and the
/// products of these, which it would otherwise bring together to save registers. It does nothing on NVIDIA.
MFMAFRAG_DEVICE void keep_order() { detail::keep_order(); }

/// A hint for both vendors: the loads before this are issued before what follows, though they are needed much later.
MFMAFRAG_DEVICE void keep_loads_ahead() { detail::keep_loads_ahead(); }

/// A hint: of the waves on one of AMD's SIMDs, that with the highest priority issues first. Raise it round a run of
/// products, so that another wave's arithmetic fills only their gaps. It keeps order too, and does nothing on NVIDIA.
///
/// @tparam Priority  From 0, with which a wave starts, to 3. `pipeline::step` computes at 1, and leaves 0.
template <int Priority>
MFMAFRAG_DEVICE void set_priority() {
  static_assert(Priority >= 0 && Priority <= 3, "mfmafrag: a wave's priority is from 0 to 3");
  detail::set_wave_priority<Priority>();
}

}  // namespace mfmafrag::this_wave
