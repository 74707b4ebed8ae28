/// @file
/// Outputs, which take a product's sums to memory: in a kernel of your own, or as `gemm`'s D.
#pragma once

#include "view_output.hpp"
