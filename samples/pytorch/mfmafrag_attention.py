"""The attention kernel as a PyTorch extension. Importing this module builds it, once."""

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


def attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    is_causal: bool = False,
    scale: float | None = None,
) -> torch.Tensor:
    """As `scaled_dot_product_attention` with `enable_gqa`, for inference."""
    if torch.is_grad_enabled() and any(each.requires_grad for each in (query, key, value)):
        raise RuntimeError("attention: there is no backward pass; call it under torch.no_grad()")
    factor = query.shape[-1] ** -0.5 if scale is None else scale
    return torch.ops.mfmafrag.attention(query, key, value, is_causal, factor)
