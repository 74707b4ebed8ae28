// Causal attention for one head. The kernel is in kernel.hpp.
#include <cstdio>

#include <support/device_matrix.hpp>

#include "launch.hpp"
#include "reference.hpp"

int main() {
  using mfmafrag::float16_t;
  constexpr int tokens = 200, head_size = 64;
  constexpr float scale = 0.125F;
  support::device_or_exit();

  const support::matrix q = support::random_matrix<float16_t>(tokens, head_size, 1, -3, 3);
  const support::matrix k = support::random_matrix<float16_t>(tokens, head_size, 2, -3, 3);
  const support::matrix v = support::random_matrix<float16_t>(tokens, head_size, 3);
  const support::device_matrix<float16_t> device_q(q), device_k(k), device_v(v), out(tokens, head_size);

  const auto head = [](const auto& matrix) { return attention::tensor{matrix.data(), 0, 0, head_size}; };
  const attention::problem problem = {head(device_q), head(device_k), head(device_v), head(out), /*batch=*/1,
                                      /*heads=*/1,    /*kv_heads=*/1, tokens,         tokens,    scale,
                                      /*causal=*/true};
  if (const char* fault = attention::launch<float16_t, head_size>(problem, mfmafrag::device_target(), nullptr)) {
    std::printf("FAILED: %s\n", fault);
    return 1;
  }
  // The weights and the output are rounded to f16's 11 bits.
  return support::verify(out.to_host(), attention::reference(q, k, v, scale, true), {1e-3});
}
