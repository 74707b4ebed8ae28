"""The attention kernels as a PyTorch extension. Importing this module builds it, once."""

from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]
from torch.utils import cpp_extension  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

cpp_extension.load(
    name="mfmafrag_attention",
    sources=[str(HERE / "binding.cpp"), str(HERE / "launch.cu")],
    # support/cuda lets nvcc compile HIP.
    extra_include_paths=[str(ROOT / "include"), *([] if torch.version.hip else [str(ROOT / "support/cuda")])],
    extra_cuda_cflags=["-O3"],
    is_python_module=False,
)


def shaped_results(query: torch.Tensor, *_: object) -> tuple[torch.Tensor, torch.Tensor]:
    """What torch.compile needs to know of the operators."""
    return query.new_empty(query.shape), query.new_empty(query.shape[:3], dtype=torch.float32)


torch.library.register_fake("mfmafrag::prefill", shaped_results)
torch.library.register_fake("mfmafrag::decode", shaped_results)


def refuse_gradients(*inputs: torch.Tensor) -> None:
    if torch.is_grad_enabled() and any(each.requires_grad for each in inputs):
        raise RuntimeError("attention: there is no backward pass; call it under torch.no_grad()")


def scale_for(query: torch.Tensor, scale: float | None) -> float:
    return float(query.shape[-1] ** -0.5 if scale is None else scale)


def attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    is_causal: bool = False,
    scale: float | None = None,
) -> torch.Tensor:
    """As `scaled_dot_product_attention` with `enable_gqa`, for inference."""
    return prefill(query, key, value, is_causal=is_causal, scale=scale)[0]


def prefill(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    *,
    is_causal: bool = False,
    scale: float | None = None,
    aligned_to_last_key: bool = False,
    window: int = 0,
    query_starts: torch.Tensor | None = None,
    key_starts: torch.Tensor | None = None,
    most_queries: int | None = None,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The output, and the log of each row's sum. Inputs are batch x heads x tokens x head size.

    For uneven lengths the batch is 1, and sequence b has the tokens from `starts[b]` up to `starts[b + 1]`. Then
    `most_queries`, at least the queries of the longest, spares the launch its idle blocks. A query gets NaN if it
    is not in exactly one sequence, if its keys' starts are out of range or order, or if that is too small to reach it.
    """
    refuse_gradients(query, key, value)
    most = query.shape[-2] if most_queries is None else most_queries
    out, log_sums = torch.ops.mfmafrag.prefill(
        query,
        key,
        value,
        is_causal,
        scale_for(query, scale),
        aligned_to_last_key,
        window,
        query_starts,
        key_starts,
        most,
    )
    return out, log_sums


def decode(
    query: torch.Tensor,
    key_cache: torch.Tensor,
    value_cache: torch.Tensor,
    block_table: torch.Tensor,
    lengths: torch.Tensor,
    *,
    is_causal: bool = True,
    scale: float | None = None,
    window: int = 0,
    k_scale: float = 1.0,
    v_scale: float = 1.0,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The output, and the log of each row's sum, for the last few tokens of each sequence.

    The query is batch x heads x tokens x head size, and the caches are pages x heads x tokens x head size. Row b of
    `block_table` has the pages of sequence b, whose first `lengths[b]` tokens count. A sequence gets NaN if its length
    is negative or beyond its row, or if it needs a page that the caches do not have.
    """
    refuse_gradients(query, key_cache, value_cache)
    out, log_sums = torch.ops.mfmafrag.decode(
        query,
        key_cache,
        value_cache,
        block_table,
        lengths,
        is_causal,
        scale_for(query, scale),
        window,
        k_scale,
        v_scale,
    )
    return out, log_sums
