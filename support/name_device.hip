// Prints the GPU that programs run on. scripts/check-gpu asks this, since a simulator answers only the runtime.
#include <support/device.hpp>

int main() { support::device_or_exit(); }
