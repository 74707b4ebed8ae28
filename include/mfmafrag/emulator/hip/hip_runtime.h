/// \file
/// HIP and the AMDGPU builtins on the CPU. Put this folder's parent on the include path and define the
/// target:
///
///     c++ -std=c++17 -Iinclude -Iinclude/mfmafrag/emulator -D__gfx942__ -x c++ kernel.hip
///
/// docs/emulator.md says what is emulated, what is checked and where the limits are.
#pragma once

#include <cassert>

#include "detail/arithmetic.hpp"
#include "detail/atomics.hpp"
#include "detail/buffers.hpp"
#include "detail/collectives.hpp"
#include "detail/device_functions.hpp"
#include "detail/instrumentation.hpp"
#include "detail/integer_functions.hpp"
#include "detail/kernel_call.hpp"
#include "detail/kernel_heap.hpp"
#include "detail/lane_moves.hpp"
#include "detail/loads_to_lds.hpp"
#include "detail/mfma.hpp"
#include "detail/shuffles.hpp"
#include "detail/synchronization.hpp"
#include "detail/transposing_loads.hpp"
#include "detail/votes.hpp"
#include "detail/wmma.hpp"
#include "detail/wmma_gfx1250.hpp"
#include "hip_runtime_api.h"
#include "hip_vector_types.h"

// After all the rest, since it redefines a keyword.
#include "detail/plain_volatile.hpp"

#ifndef MFMAFRAG_CHECKS
/// The library's device assertions are always on in the emulator.
#define MFMAFRAG_CHECKS 1
#endif

/// What those assertions call: stops the program, naming the kernel, block, wave and lane.
#define MFMAFRAG_ON_FAILED_CHECK(message) \
  ::mfmafrag_emulator::detail::stop(::mfmafrag_emulator::detail::device.lane, "%s", message)
