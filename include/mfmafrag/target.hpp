/// @file
/// Asking which GPU a device is. `find_target`, `current_target` and `is_native` complete the queries.
#pragma once

#include "detail/device/vendor.hpp"

namespace mfmafrag {

#ifndef MFMAFRAG_RUNTIME_COMPILATION
/// The target of the code that a device runs, for host code: what `current_target` is in this source file's kernels
/// there. Launches take their wave size and their tiles from here. So a gfx950 gives `gfx9-4-generic` if the file was
/// built for that, and an H100 `sm_80`. It neither allocates nor waits, and only a thread's first call takes long.
///
/// If the file has no code for the device, this is the card's own target, or the generic one that covers it. A device
/// that does not exist gives `instruction_set::unknown` and a wave size of 0. Like a launch, a call must not be
/// hidden from the device pass by `#if`: it adds an empty kernel to the file.
///
/// @tparam File  Leave it out: the default differs in each source file.
/// @param device  The runtime's number for it.
template <class File = detail::this_file>
target device_target(int device = 0) {
  return detail::query_target<File>(device);
}
#endif

}  // namespace mfmafrag
