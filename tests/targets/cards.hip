// Prints `device_target` for cards that do not exist, by standing in for HIP's runtime. Each pair of arguments is a
// card's name and the bound of the marker kernel in the code that it loads, or 0 if it has none.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <mfmafrag/target.hpp>

namespace {

char** cards;
int count, current, questions;
hipError_t held;

hipError_t fail(hipError_t error) { return held = error; }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
hipError_t hipGetDevice(int* device) { return *device = current, hipSuccess; }
hipError_t hipSetDevice(int device) {
  if (device >= count) return fail(hipErrorInvalidDevice);
  current = device;
  return hipSuccess;
}
hipError_t hipPeekAtLastError() { return held; }
hipError_t hipGetLastError() {
  const hipError_t error = held;
  held = hipSuccess;
  return error;
}
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  if (device >= count) return fail(hipErrorInvalidDevice);
  std::strcpy(properties->gcnArchName, cards[2 * device]);
  properties->warpSize = 32;
  return hipSuccess;
}
hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* /*kernel*/) {
  ++questions;
  attributes->maxThreadsPerBlock = std::atoi(cards[2 * current + 1]);
  return attributes->maxThreadsPerBlock != 0 ? hipSuccess : fail(hipErrorInvalidDeviceFunction);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  cards = argv + 1;
  count = argc / 2;
  for (int round = 0; round < 2; ++round) {
    for (int device = 0; device < count; ++device) {
      const mfmafrag::target gpu = mfmafrag::device_target(device);
      std::printf("%s/%d ", gpu.name, gpu.wave_size);
    }
    std::printf("\n");
  }
  std::printf("%d questions, device %d, error %d\n", questions, current, held);
}
