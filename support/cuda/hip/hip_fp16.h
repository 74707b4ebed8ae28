// HIP and CUDA spell __half and its functions alike.
#pragma once

#include <cuda_fp16.h>
