/// @file
/// Asking which GPU a device is. `find_target`, `current_target` and `is_native` complete the queries.
#pragma once

#include "detail/device/vendor.hpp"

namespace mfmafrag {

#ifndef MFMAFRAG_RUNTIME_COMPILATION
/// The target of a device, for host code. Launches take their wave size from here.
///
/// An AMD GPU whose name is not listed, but which a generic target covers, gives that target: code built for it is
/// what runs there. A device that does not exist gives `instruction_set::unknown` and a wave size of 0.
inline target device_target(int device = 0) { return detail::query_target(device); }
#endif

}  // namespace mfmafrag
