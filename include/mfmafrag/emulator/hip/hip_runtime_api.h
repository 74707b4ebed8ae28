/// \file
/// The host side of HIP on the emulator: one device, whose work is done by the time each call returns.
#pragma once

#include "detail/device_properties.hpp"
#include "detail/errors.hpp"
#include "detail/host_memory.hpp"
#include "detail/streams.hpp"
#include "hip_version.h"
