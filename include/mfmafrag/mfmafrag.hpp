/// @file
/// mfmafrag: the GPU's matrix cores, as fragments. This header is the whole fragment API.
#pragma once

#include "fragment.hpp"
#include "memory.hpp"
#include "mma.hpp"
#include "pipeline.hpp"
#include "schedule.hpp"
#include "shared_tile.hpp"
#include "target.hpp"
#include "transform.hpp"
#include "types.hpp"
#include "version.hpp"
