"""What the comparisons with PyTorch's products share: building our side, and timing launches in a graph."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).resolve().parent
CYCLED_BYTES = 1 << 29
Timer = Callable[[], float]
Result = TypeVar("Result")


def build_for_hopper(source: str) -> ctypes.CDLL:
    """Compiles a file of this folder that has a `workspace_size` and a `launch`."""
    options = ["-std=c++17", "-O2", "-gencode=arch=compute_90a,code=sm_90a", "--shared", "-Xcompiler=-fPIC"]
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/launch.so"
        subprocess.run(["nvcc", *options, f"-I{HERE.parents[1] / 'include'}", HERE / source, "-o", path], check=True)
        library = ctypes.CDLL(path)
    library.workspace_size.restype = ctypes.c_size_t
    return library


def launch(library: ctypes.CDLL, sizes: Sequence[int], *tensors: torch.Tensor) -> None:
    addresses = [*(tensor.data_ptr() for tensor in tensors), torch.cuda.current_stream().cuda_stream]
    if error := library.launch(*sizes, *map(ctypes.c_void_p, addresses)):
        raise RuntimeError(f"mfmafrag gave error {error}")


def copies(weights: torch.Tensor) -> list[torch.Tensor]:
    """More of them than any cache holds."""
    return [weights.clone() for _ in range(CYCLED_BYTES // weights.nbytes + 2)]


def capture(launches: Sequence[Callable[[], Result]]) -> tuple[torch.cuda.CUDAGraph, Result]:
    """A graph of the launches, and what the last of them returned."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for each in launches:
            output = each()
    return graph, output


def timer(graph: torch.cuda.CUDAGraph, launches: int) -> Timer:
    """A function that gives the microseconds of one of the graph's launches."""

    def time() -> float:
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        graph.replay()
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        return float(1e3 * start.elapsed_time(stop) / launches)

    return time


def checked_timer(name: str, launches: Sequence[Callable[[], torch.Tensor]], expected: torch.Tensor) -> Timer:
    """Times a graph of the launches, if its last result is right to the precision of bf16."""
    launches[0]()
    graph, output = capture(launches)
    output.fill_(torch.nan)
    graph.replay()
    if not (error := float((output - expected).norm() / expected.norm())) < 2**-7:
        raise SystemExit(f"{name} is wrong: its relative error is {error}")
    return timer(graph, len(launches))
