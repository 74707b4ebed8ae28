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
#include "detail/buffers.hpp"
#include "detail/lane_moves.hpp"
#include "detail/launch.hpp"
#include "detail/mfma.hpp"
#include "detail/shuffles.hpp"
#include "detail/synchronization.hpp"
#include "detail/wmma.hpp"
#include "detail/wmma_gfx1250.hpp"
#include "hip_runtime_api.h"
