#!/usr/bin/env python3
"""Times grouped_gemm beside torch._grouped_mm on an NVIDIA Hopper GPU, and verifies it. It needs nvcc and PyTorch."""

import ctypes
import math
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).resolve().parent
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


def build(folder: str) -> ctypes.CDLL:
    path = f"{folder}/launch.so"
    options = ["-std=c++17", "-O2", "-gencode=arch=compute_90a,code=sm_90a", "--shared", "-Xcompiler=-fPIC"]
    subprocess.run(["nvcc", *options, f"-I{HERE.parents[1] / 'include'}", HERE / "launch.cu", "-o", path], check=True)
    library = ctypes.CDLL(path)
    library.workspace_size.restype = ctypes.c_size_t
    library.launch.argtypes = [ctypes.c_int] * 4 + [ctypes.c_void_p] * 6
    return library


def captured(launch: Callable[[], object]) -> Callable[[], float]:
    """A function that gives the microseconds of one launch. The weights are larger than the cache."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(LAUNCHES):
            launch()

    def time() -> float:
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        graph.replay()
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        return float(1e3 * start.elapsed_time(stop) / LAUNCHES)

    return time


def compare(library: ctypes.CDLL, name: str, sizes: list[int]) -> float:
    shape = (len(sizes), sum(sizes), N, K)
    a = torch.empty(sum(sizes), K, dtype=torch.bfloat16, device="cuda").uniform_(-1, 1)
    b = a.new_empty(len(sizes), N, K).uniform_(-1, 1)
    d = a.new_full((sum(sizes), N), math.nan)
    counts = torch.tensor(sizes, dtype=torch.int32, device="cuda")
    ends = counts.cumsum(0, dtype=torch.int32)
    workspace = torch.empty(library.workspace_size(*shape) + 16, dtype=torch.uint8, device="cuda")

    def ours() -> None:
        pointers = (tensor.data_ptr() for tensor in (counts, a, b, d, workspace))
        if error := library.launch(*shape, *pointers, torch.cuda.current_stream().cuda_stream):
            raise RuntimeError(f"grouped_gemm gave error {error}")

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
    with tempfile.TemporaryDirectory() as folder:
        library = build(folder)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, bf16, n = {N}, k = {K}\n")
    print("| Groups | mfmafrag, µs | torch._grouped_mm, µs | Ratio |\n|---|---:|---:|---:|")
    ratios = [compare(library, name, sizes) for name, sizes in CASES.items()]
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")


if __name__ == "__main__":
    main()
