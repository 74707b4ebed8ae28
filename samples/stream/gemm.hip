// Verifies the kernel of gemm.hpp. benchmarks/stream times it.
#include <hip/hip_runtime.h>

#include <cstdio>

#include <samples/stream/gemm.hpp>
#include <support/device_matrix.hpp>

using namespace mfmafrag;

int main() {
  constexpr int m = 270, n = 300, k = 328;
  support::device_or_exit();
  const support::matrix a = support::random_matrix<bfloat16_t>(m, k, 1),
                        b = support::random_matrix<bfloat16_t>(k, n, 2);
  const support::device_matrix<bfloat16_t> device_a(a), device_b(b, {support::order::col_major}), device_d(m, n);

  const char* fault = stream_gemm::launch(m, n, k, {device_a.data(), k}, {device_b.data(), k}, {device_d.data(), n});
  if (fault != nullptr) return std::puts(fault), 1;
  return support::verify(device_d.to_host(), support::reference_gemm(a, b, {m, n}), {1e-3, 0x1p-7});
}
