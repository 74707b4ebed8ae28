/// @file
/// A workgroup's tile of a matrix product, for use inside a kernel. gemm.hpp launches a whole product.
#pragma once

#include "kernels/workgroup_product.hpp"
