"""Times paged decoding against PyTorch's back ends on the same keys unpaged. Needs samples/pytorch on PYTHONPATH."""

import argparse
from functools import partial
from statistics import median

import torch  # type: ignore[import-not-found, unused-ignore]
from compare import ROUNDS, Call, seconds
from mfmafrag_attention import decode  # type: ignore[import-not-found, unused-ignore]
from torch.nn.attention import SDPBackend, sdpa_kernel  # type: ignore[import-not-found, unused-ignore]

FP8 = torch.float8_e4m3fn


def unpaged(backend: SDPBackend, q: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
    with sdpa_kernel(backend):
        return torch.nn.functional.scaled_dot_product_attention(q, keys[0], keys[1], enable_gqa=True)


def paged(q: torch.Tensor, keys: torch.Tensor, page: int, dtype: torch.dtype) -> Call:
    _, batch, heads, length, size = keys.shape
    table = torch.randperm(batch * length // page, device="cuda", dtype=torch.int32)
    in_order = keys.view(2, batch, heads, -1, page, size).transpose(2, 3).flatten(1, 2)
    k, v = in_order[:, table.argsort()].to(dtype).contiguous()
    lengths = torch.full((batch,), length, device="cuda", dtype=torch.int32)
    return lambda: decode(q, k, v, table.view(batch, -1), lengths)[0]


def checked_in_graph(name: str, call: Call, expected: torch.Tensor) -> Call:
    call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = call()

    def replay() -> torch.Tensor:
        graph.replay()
        return out

    error = float((replay()[-1:] - expected).norm() / expected.norm())
    if not error < torch.finfo(out.dtype).eps:
        raise SystemExit(f"{name} is wrong: its relative error is {error}")
    return replay


def microseconds(batch: int, length: int, options: argparse.Namespace) -> dict[str, float]:
    """The keys have fp8's values, so one answer in double precision checks each contender's last sequence."""
    q = torch.randn(batch, options.heads, 1, options.size, device="cuda", dtype=torch.bfloat16)
    keys = (
        torch.randn(2, batch, options.kv_heads, length, options.size, device="cuda", dtype=q.dtype).to(FP8).to(q.dtype)
    )
    grouped = q[-1:].view(1, options.kv_heads, -1, options.size)
    expected = unpaged(SDPBackend.MATH, grouped.double(), keys[:, -1:].double()).view(q[-1:].shape)
    calls: dict[str, Call] = {
        "bf16": paged(q, keys, options.page, q.dtype),
        "fp8": paged(q, keys, options.page, FP8),
        "flash": partial(unpaged, SDPBackend.FLASH_ATTENTION, q, keys),
    }
    if not torch.version.hip:
        calls["cuDNN"] = partial(unpaged, SDPBackend.CUDNN_ATTENTION, q, keys)
    replays = {name: checked_in_graph(name, call, expected) for name, call in calls.items()}
    rounds = [{name: seconds(replay) for name, replay in replays.items()} for _ in range(ROUNDS)]
    return {name: 1e6 * median(times[name] for times in rounds) for name in calls}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["32x8192", "1x131072", "128x2048"], help="batch x keys")
    parser.add_argument("--heads", type=int, default=32)
    parser.add_argument("--kv-heads", type=int, default=8)
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--page", type=int, default=16)
    options = parser.parse_args()

    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, microseconds (TB/s of keys and values)\n")
    print("| Batch | Keys | bf16 pages | fp8 pages | Flash | cuDNN |\n|---|---|---|---|---|---|")
    for case in options.cases:
        batch, length = map(int, case.split("x"))
        elements = 2 * batch * options.kv_heads * length * options.size
        cells = [
            f"{time:.0f} ({elements * (1 if name == 'fp8' else 2) / time / 1e6:.2f})"
            for name, time in microseconds(batch, length, options).items()
        ]
        print(f"| {batch} | {length} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
