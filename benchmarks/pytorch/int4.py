"""Times the 4-bit linear layer against PyTorch's, and against bf16 weights. Needs samples/pytorch on PYTHONPATH."""

import argparse
from collections.abc import Callable
from functools import partial
from statistics import median

import torch  # type: ignore[import-not-found, unused-ignore]
from in_graphs import checked_timer, copies
from mfmafrag_int4 import Int4Linear  # type: ignore[import-not-found, unused-ignore]

GROUP, ROUNDS = 128, 9
Layer = Callable[[torch.Tensor], torch.Tensor]


def contenders(n: int, k: int) -> tuple[dict[str, list[Layer]], torch.Tensor]:
    """The same weights in each one's format, and their values."""
    ours = Int4Linear.rounded(torch.nn.Linear(k, n, bias=False, device="cuda", dtype=torch.bfloat16), GROUP)
    codes = torch.stack([ours.codes & 15, ours.codes >> 4], 2).view(n, -1, GROUP).float()
    values = ((codes - ours.zero_points.T[..., None]) * ours.scales.T[..., None]).flatten(1)
    # PyTorch has the high nibble first, and its weight is (code - 8) * scale + offset.
    packed = torch._convert_weight_to_int4pack(ours.codes << 4 | ours.codes >> 4, 8)
    groups = torch.stack([ours.scales, ((8 - ours.zero_points.float()) * ours.scales).bfloat16()], 2)

    def dense(weights: torch.Tensor) -> Layer:
        return lambda rows: rows @ weights.T

    def theirs(weights: torch.Tensor, of_groups: torch.Tensor) -> Layer:
        return lambda rows: torch._weight_int4pack_mm(rows, weights, GROUP, of_groups)

    return {
        "mfmafrag": [
            Int4Linear(each, ours.scales.clone(), ours.zero_points.clone(), None, GROUP) for each in copies(ours.codes)
        ],
        "bf16": [dense(each) for each in copies(values.bfloat16())],
        "int4pack": [theirs(each, groups.clone()) for each in copies(packed)],
    }, values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", nargs="*", default=["28672x8192", "4096x4096"], help="outputs x inputs")
    parser.add_argument("--tokens", type=int, nargs="+", default=[1, 16, 64])
    options = parser.parse_args()

    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, microseconds\n")
    print("| m | n | k | mfmafrag | bf16 weights | `_weight_int4pack_mm` |\n|---|---|---|---|---|---|")
    for layer in options.layers:
        n, k = map(int, layer.split("x"))
        all_layers, values = contenders(n, k)
        for m in options.tokens:
            rows = torch.randn(m, k, device="cuda", dtype=torch.bfloat16)
            expected = rows.float() @ values.T
            timers = [
                checked_timer(name, [partial(each, rows) for each in layers], expected)
                for name, layers in all_layers.items()
            ]
            rounds = [[time() for time in timers] for _ in range(ROUNDS)]
            print(
                f"| {m} | {n} | {k} |", *(f"{median(times):.1f} |" for times in zip(*rounds, strict=True)), flush=True
            )


if __name__ == "__main__":
    main()
