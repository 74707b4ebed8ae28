// Checks Hopper's main loop in its widths and clusters.
#pragma once

#include "products.hpp"

namespace products {

inline void hopper_or_skip() {
  if (support::device_or_skip().architecture != "sm_90") SKIP("the GPU is not a Hopper");
}

/// Tries every so many of the choices for a few shapes, each of which has several patches.
template <class Input, class LayoutA, class LayoutB, class Output, class LayoutD>
void check_choices(int every) {
  hopper_or_skip();
  int seen = 0;
  for (problem size : {problem{270, 531, 400}, problem{5, 300, 1100}, problem{70, 131, 1}}) {
    for (const gemm_choice& choice : gemm_choices({size.m, size.n, size.k}, matrix_view<Input, LayoutA>(nullptr, 0),
                                                  matrix_view<Input, LayoutB>(nullptr, 0))) {
      if (choice.path != gemm_path::hopper || seen++ % every != 0) continue;
      size.choice = choice;
      size.has_workspace = true;
      CHECK(check_gemm<default_tiles, Input, LayoutA, LayoutB, Output, LayoutD>(size) == gemm_path::hopper);
    }
  }
  CHECK(seen > 30);
}

}  // namespace products
