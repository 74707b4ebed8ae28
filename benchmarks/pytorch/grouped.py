#!/usr/bin/env python3
"""Times grouped_gemm beside torch._grouped_mm on an NVIDIA Hopper GPU, and verifies it. It needs nvcc and PyTorch."""

import ctypes
import math
import random
import statistics
from collections.abc import Callable

import torch  # type: ignore[import-not-found, unused-ignore]
from in_graphs import Timer, build_for_hopper, capture, launch, timer

N, K = 4096, 2048
ROUNDS, LAUNCHES = 15, 8


def uneven(groups: int, rows: int, seed: int) -> list[int]:
    """Rows routed to experts whose popularity falls as 1 / rank."""
    generator = random.Random(seed)
    weights = [1 / (rank + 1) for rank in range(groups)]
    generator.shuffle(weights)
    chosen = generator.choices(range(groups), weights, k=rows)
    return [chosen.count(group) for group in range(groups)]


CASES = {
    "8 of 1024": [1024] * 8,
    "64 of 48": [48] * 64,
    "8 uneven, 8192 rows": uneven(8, 8192, 1),
    "32 uneven, 8192 rows": uneven(32, 8192, 2),
    "64 uneven, 3072 rows": uneven(64, 3072, 3),
    "64 uneven, 128 rows": uneven(64, 128, 4),
}


def captured(product: Callable[[], object]) -> Timer:
    """The weights are larger than the cache, so one copy serves."""
    graph, _ = capture([product] * LAUNCHES)
    return timer(graph, LAUNCHES)


def compare(library: ctypes.CDLL, name: str, sizes: list[int]) -> float:
    shape = (len(sizes), sum(sizes), N, K)
    a = torch.empty(sum(sizes), K, dtype=torch.bfloat16, device="cuda").uniform_(-1, 1)
    b = a.new_empty(len(sizes), N, K).uniform_(-1, 1)
    d = a.new_full((sum(sizes), N), math.nan)
    counts = torch.tensor(sizes, dtype=torch.int32, device="cuda")
    ends = counts.cumsum(0, dtype=torch.int32)
    workspace = torch.empty(library.workspace_size(*shape) + 16, dtype=torch.uint8, device="cuda")

    def ours() -> None:
        launch(library, shape, counts, a, b, d, workspace)

    def theirs() -> torch.Tensor:
        return torch._grouped_mm(a, b.transpose(1, 2), offs=ends)

    ours()
    expected = torch.cat([rows.float() @ weights.float().T for rows, weights in zip(a.split(sizes), b, strict=True)])
    for result in (d, theirs()):
        torch.testing.assert_close(result.float(), expected, rtol=2**-8, atol=K * 2**-20)

    time_ours, time_theirs = captured(ours), captured(theirs)
    rounds = [(time_ours(), time_theirs()) for _ in range(ROUNDS)]
    ratio = statistics.median(peer / own for own, peer in rounds)
    own, peer = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"| {name} | {own:.0f} | {peer:.0f} | {ratio:.2f} |")
    return ratio


def main() -> None:
    library = build_for_hopper("grouped.cu")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, bf16, n = {N}, k = {K}\n")
    print("| Groups | mfmafrag, µs | torch._grouped_mm, µs | Ratio |\n|---|---:|---:|---:|")
    ratios = [compare(library, name, sizes) for name, sizes in CASES.items()]
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")


if __name__ == "__main__":
    main()
