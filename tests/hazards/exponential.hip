// A v_dual overwrites the argument of the exponential just before it, unless the library prevents that.
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

__global__ void exponential() {
  this_wave::begin_kernel();
#ifdef __HIP_DEVICE_COMPILE__  // The registers are named, so that nothing is left to chance.
  float argument, first, second;
  __asm__ volatile("" : "={v2}"(argument), "={v4}"(first), "={v5}"(second));
  const float power = fast_exp2(argument);
  this_wave::keep_order();
  __asm__ volatile("" : : "{v1}"(power), "{v2}"(first * first), "{v3}"(second * second));
#endif
}
