/// @file
/// Outputs, which take a product's sums to memory: in a kernel of your own, or as `gemm`'s D.
#pragma once

#include "chained_output.hpp"
#include "run_outputs.hpp"
#include "tile_output.hpp"
#include "view_output.hpp"
