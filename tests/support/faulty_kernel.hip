// A kernel that the assembly check must refuse.
#include <hip/hip_runtime.h>

__global__ void use_scratch(int* data) {
  volatile int table[256];
  for (int i = 0; i < 256; ++i) table[i] = data[i];
  data[0] = table[data[1]];
}
