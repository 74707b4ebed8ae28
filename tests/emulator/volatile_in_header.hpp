// Part of misuse.hip: a user's header with device code, and then a system header that has `volatile`.
#pragma once

#include <hip/hip_runtime.h>

__device__ inline int first_of(int* values) {
#ifdef VOLATILE_IN_HEADER
  return *static_cast<volatile int*>(values);
#else
  return *values;
#endif
}

#include <atomic>
