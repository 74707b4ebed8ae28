"""Times the attention sample against PyTorch's fused back ends. Needs samples/pytorch on PYTHONPATH."""

import argparse
import itertools
from collections.abc import Callable
from functools import partial
from math import ceil
from statistics import median

import torch  # type: ignore[import-not-found, unused-ignore]
from mfmafrag_attention import attention  # type: ignore[import-not-found, unused-ignore]
from torch.nn.attention import SDPBackend, sdpa_kernel  # type: ignore[import-not-found, unused-ignore]

ROUNDS, WARM_UP, TIMED = 3, 0.1, 0.1  # The last two are seconds.
Call = Callable[[], torch.Tensor]


def on_backend(backend: SDPBackend, inputs: torch.Tensor, causal: bool) -> torch.Tensor:
    with sdpa_kernel(backend):
        return torch.nn.functional.scaled_dot_product_attention(*inputs, is_causal=causal)


def mean_seconds(call: Call, untimed: int, timed: int) -> float:
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(untimed):
        call()
    start.record()
    for _ in range(timed):
        call()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) / 1e3 / timed


def seconds(call: Call) -> float:
    """At the power limit, the clock needs the warm-up to settle at what this kernel can sustain."""
    estimate = mean_seconds(call, 1, 2)
    return mean_seconds(call, ceil(WARM_UP / estimate), ceil(TIMED / estimate))


def check(name: str, call: Call, inputs: torch.Tensor, causal: bool) -> None:
    """Compares the last head with the same in double precision."""
    expected = on_backend(SDPBackend.MATH, inputs[:, -1:, -1:].double(), causal)
    error = float((call()[-1:, -1:] - expected).norm() / expected.norm())
    if not error < torch.finfo(inputs.dtype).eps:
        raise SystemExit(f"{name} is wrong: its relative error is {error}")


def teraflops(inputs: torch.Tensor, causal: bool) -> dict[str, float]:
    """The contenders take turns, so that all meet the same temperature."""
    calls: dict[str, Call] = {
        "mfmafrag": partial(attention, inputs[0], inputs[1], inputs[2], causal),
        "flash": partial(on_backend, SDPBackend.FLASH_ATTENTION, inputs, causal),
    }
    if not torch.version.hip:
        calls["cuDNN"] = partial(on_backend, SDPBackend.CUDNN_ATTENTION, inputs, causal)
    for name, call in calls.items():
        check(name, call, inputs, causal)
    rounds = [{name: seconds(call) for name, call in calls.items()} for _ in range(ROUNDS)]
    operations = 4 * inputs[0].numel() * inputs.shape[-2] / (2 if causal else 1)
    return {name: operations / median(times[name] for times in rounds) / 1e12 for name in calls}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--heads", type=int, default=32)
    parser.add_argument("--tokens", type=int, default=4096)
    options = parser.parse_args()

    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, TFLOP/s\n")
    print("| Type | Head size | Causal | mfmafrag | Flash | Ratio | cuDNN |\n|---|---|---|---|---|---|---|")
    types = {"f16": torch.float16, "bf16": torch.bfloat16}
    for name, size, causal in itertools.product(types, [64, 128], [False, True]):
        shape = (3, options.batch, options.heads, options.tokens, size)
        rates = teraflops(torch.randn(shape, device="cuda", dtype=types[name]), causal)
        ours, flash = rates["mfmafrag"], rates["flash"]
        cudnn = f"{rates['cuDNN']:.0f}" if "cuDNN" in rates else "-"
        cells = [
            name,
            size,
            "yes" if causal else "no",
            f"{ours:.0f}",
            f"{flash:.0f}",
            f"{ours / flash:.2f}",
            cudnn,
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
