/// @file
/// Gives `load_matrix_sync` and `mma_sync`, which packed.hpp, scaled.hpp and sparse.hpp extend to their fragments.
#pragma once

#include "memory.hpp"
#include "mma.hpp"
