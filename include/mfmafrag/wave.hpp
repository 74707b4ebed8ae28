/// @file
/// Where the running thread is among its block's waves.
#pragma once

#include "detail/device/lanes.hpp"

/// Questions about the running wave. They hold in a block of any shape, and at either wave size, where
/// `threadIdx.x / 32` does not.
namespace mfmafrag::this_wave {

/// The running thread's lane, from 0 to `current_target().wave_size` - 1.
MFMAFRAG_DEVICE int lane() { return static_cast<int>(detail::lane_id()); }

/// The wave's number within its block, counted along x first. The compiler knows that all lanes agree on it, so
/// addresses and branches that depend on it stay scalar. Ask once, before a loop.
MFMAFRAG_DEVICE int index() { return static_cast<int>(detail::uniform(detail::wave_in_block())); }

}  // namespace mfmafrag::this_wave
