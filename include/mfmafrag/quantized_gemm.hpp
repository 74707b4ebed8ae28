/// @file
/// Lets `gemm`, `batched_gemm` and `grouped_gemm` take narrow weights, views with scales, MX and a sparse A.
#pragma once

#include "detail/host/quantized_operands.hpp"
#include "detail/host/quantized_refusals.hpp"
#include "gemm.hpp"
#include "quantized_stream.hpp"
