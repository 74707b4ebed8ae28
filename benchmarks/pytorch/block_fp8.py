#!/usr/bin/env python3
"""Times block-scaled fp8 beside torch._scaled_mm on a Hopper GPU, and verifies it. It needs nvcc and PyTorch."""

import argparse
import ctypes
from functools import partial
from statistics import median

import torch  # type: ignore[import-not-found, unused-ignore]
from in_graphs import build_for_hopper, checked_timer, copies, launch

BLOCK, ROUNDS = 128, 15


def compare(library: ctypes.CDLL, m: int, n: int, k: int) -> None:
    a, b = (torch.randn(lines, k, device="cuda").to(torch.float8_e4m3fn) for lines in (m, n))
    of_a = torch.empty(k // BLOCK, m, device="cuda").uniform_(0.5, 2).T
    of_b = torch.empty(n // BLOCK, k // BLOCK, device="cuda").uniform_(0.5, 2)
    a_values = a.float() * of_a.repeat_interleave(BLOCK, 1)
    b_values = b.float() * of_b.repeat_interleave(BLOCK, 0).repeat_interleave(BLOCK, 1)
    workspace = torch.empty(library.workspace_size(m, n, k) + 16, dtype=torch.uint8, device="cuda")

    def ours(weights: torch.Tensor) -> torch.Tensor:
        d = torch.empty(m, n, dtype=torch.bfloat16, device="cuda")
        launch(library, (m, n, k), a, of_a, weights, of_b, d, workspace)
        return d

    def theirs(weights: torch.Tensor) -> torch.Tensor:
        return torch._scaled_mm(a, weights.T, of_a, of_b.T, out_dtype=torch.bfloat16)

    cycled, expected = copies(b), a_values @ b_values.T
    time_ours, time_theirs = (
        checked_timer(name, [partial(product, each) for each in cycled], expected)
        for name, product in (("mfmafrag", ours), ("PyTorch", theirs))
    )
    rounds = [(time_ours(), time_theirs()) for _ in range(ROUNDS)]
    rates = (f"{2e-6 * m * n * k / median(times):.0f} |" for times in zip(*rounds, strict=True))
    print(f"| {m} | {n} | {k} |", *rates, f"{median(peer / own for own, peer in rounds):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", nargs="*", default=["7168x4096"], help="outputs x inputs, multiples of 512")
    parser.add_argument("--tokens", type=int, nargs="+", default=[128, 4096])
    options = parser.parse_args()

    library = build_for_hopper("block_fp8.cu")
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, TFLOP/s\n")
    print("| m | n | k | mfmafrag | `_scaled_mm` | Ratio |\n|---|---|---|---|---|---|")
    for layer in options.layers:
        n, k = map(int, layer.split("x"))
        for m in options.tokens:
            compare(library, m, n, k)


if __name__ == "__main__":
    main()
