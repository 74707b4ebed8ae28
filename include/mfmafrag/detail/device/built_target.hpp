// Which code a device runs. The card's name does not say: the runtime may have loaded a generic target's code, or an
// older chip's, and a launch must agree with that code about its tiles and waves.
#pragma once

#include "../core/compiler.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "../isa/nvidia/launch.hpp"
#else
#include "../isa/amd/launch.hpp"
#endif

namespace mfmafrag::detail {

namespace {
/// Each source file asks about its own code, since each may be built for other targets.
struct this_file;
}  // namespace

/// See `device_target`. Each thread asks the runtime once for a device.
template <class File>
target query_target(int device) {
  struct answer {
    int device;
    target gpu;
  };
  constexpr unsigned slots = 16;
  thread_local answer remembered[slots] = {};
  answer& built = remembered[static_cast<unsigned>(device) % slots];
  if (built.device != device || built.gpu.wave_size == 0) built = {device, target_of_code<File>(device)};
  return built.gpu.wave_size != 0 ? built.gpu : target_of_card(device);
}

/// The current device's target. Its wave size is 0 if there is no device.
template <class File>
target target_for_tiles() {
  const int device = current_device();
  return device >= 0 ? query_target<File>(device) : find_target("");
}

}  // namespace mfmafrag::detail
