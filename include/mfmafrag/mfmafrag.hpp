/// @file
/// mfmafrag: the GPU's matrix cores, as fragments. This header is the whole fragment API.
#pragma once

#include "arithmetic.hpp"
#include "coordinates.hpp"
#include "elementwise.hpp"
#include "fragment.hpp"
#include "gather.hpp"
#include "matrix_view.hpp"
#include "memory.hpp"
#include "mma.hpp"
#include "pipeline.hpp"
#include "print.hpp"
#include "reduce.hpp"
#include "schedule.hpp"
#include "shared_tile.hpp"
#include "slice.hpp"
#include "target.hpp"
#include "transform.hpp"
#include "types.hpp"
#include "vector.hpp"
#include "version.hpp"
#include "wave.hpp"
