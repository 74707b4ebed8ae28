"""A linear layer with 4-bit weights, for inference. Each type and group size is built at its first use."""

import ctypes
from functools import cache
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]
from torch.utils import cpp_extension  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ELEMENTS = {torch.float16: "float16_t", torch.bfloat16: "bfloat16_t"}
# As in checkpoints, -1 is one group of all the inputs.
GROUPS = {32: "32", 64: "64", 128: "128", 256: "256", -1: "whole_side"}


@cache
def kernels(dtype: torch.dtype, group: int) -> ctypes.CDLL:
    path = cpp_extension.load(
        name=f"mfmafrag_int4_{ELEMENTS[dtype]}_{GROUPS[group]}",
        sources=[str(HERE / "int4_linear.cu")],
        extra_include_paths=[str(ROOT / "include"), *([] if torch.version.hip else [str(ROOT / "support/cuda")])],
        extra_cuda_cflags=["-O3", f"-DELEMENT={ELEMENTS[dtype]}", f"-DGROUP={GROUPS[group]}"],
        is_python_module=False,
    )
    library = ctypes.CDLL(path)
    library.int4_workspace_size.restype = ctypes.c_size_t
    library.int4_linear.restype = ctypes.c_char_p
    library.int4_linear.argtypes = [ctypes.c_int] * 3 + [ctypes.c_void_p] * 8
    return library


def group_length(inputs: int, group: int) -> int:
    """The inputs in each group but the last, which may have fewer."""
    if group not in GROUPS:
        raise RuntimeError(f"int4_linear: the group must be one of {list(GROUPS)}, not {group}")
    if inputs <= 0 or inputs % 2 != 0:
        raise RuntimeError(f"int4_linear: a byte holds two codes, so the inputs must be even in number, not {inputs}")
    return inputs if group == -1 else group


def multiply(
    rows: torch.Tensor,
    codes: torch.Tensor,
    scales: torch.Tensor,
    zero_points: torch.Tensor,
    bias: torch.Tensor | None,
    group: int,
) -> torch.Tensor:
    (m, k), n = rows.shape, codes.shape[0]
    if rows.dtype not in ELEMENTS:
        raise RuntimeError("int4_linear: the input must be float16 or bfloat16")
    if max(m, n, k) >= 2**31:
        raise RuntimeError("int4_linear: the rows, inputs and outputs must each be fewer than 2^31")
    groups = -(-k // group_length(k, group))
    for name, tensor, dtype, shape in [
        ("codes", codes, torch.uint8, (n, k // 2)),
        ("scales", scales, rows.dtype, (groups, n)),
        ("zero_points", zero_points, torch.uint8, scales.shape),
        ("bias", bias, rows.dtype, (n,)),
    ]:
        if tensor is not None and (tensor.dtype, tensor.shape, tensor.device) != (dtype, shape, rows.device):
            raise RuntimeError(f"int4_linear: {name} must be {dtype} of shape {tuple(shape)}, on the input's device")

    library = kernels(rows.dtype, group)
    with torch.cuda.device(rows.device):
        inputs = [None if each is None else each.contiguous() for each in (rows, codes, scales, zero_points, bias)]
        output, workspace = rows.new_empty(m, n), codes.new_empty(library.int4_workspace_size(m, n, k))
        pointers = [None if each is None else each.data_ptr() for each in (*inputs, output, workspace)]
        if fault := library.int4_linear(m, n, k, *pointers, torch.cuda.current_stream().cuda_stream):
            raise RuntimeError(f"int4_linear: {fault.decode()}")
    return output


int4_linear = torch.library.custom_op("mfmafrag_int4::linear", multiply, mutates_args=(), device_types="cuda")
int4_linear.register_fake(lambda rows, codes, *_: rows.new_empty(rows.shape[0], codes.shape[0]))


class Int4Linear(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """`codes` is outputs x inputs / 2 bytes, low nibble first. `scales` and `zero_points` are groups x outputs.

    A group is 32, 64, 128 or 256 inputs, of which the last may have fewer, or -1 for all of them.
    """

    def __init__(
        self,
        codes: torch.Tensor,
        scales: torch.Tensor,
        zero_points: torch.Tensor,
        bias: torch.Tensor | None,
        group: int,
    ) -> None:
        super().__init__()
        self.group = group
        for name, tensor in {"codes": codes, "scales": scales, "zero_points": zero_points, "bias": bias}.items():
            self.register_buffer(name, None if tensor is None else tensor.detach().contiguous())

    @classmethod
    def rounded(cls, linear: torch.nn.Linear, group: int = 128) -> "Int4Linear":
        """Rounds each weight to the nearest of 16 steps, which span its group and zero."""
        inputs = linear.weight.shape[1]
        length = group_length(inputs, group)
        # Every group spans zero, so zeros fill the last without changing its steps.
        padded = torch.nn.functional.pad(linear.weight.detach().float(), (0, -inputs % length))
        groups = padded.unflatten(1, (-1, length))
        low, high = groups.amin(2, True).clamp(max=0), groups.amax(2, True).clamp(min=0)
        scales = ((high - low) / 15).to(linear.weight.dtype)
        steps = scales.float().where(scales > 0, 1)
        zeros = (-low / steps).round().clamp(0, 15)
        codes = ((groups / steps).round() + zeros).clamp(0, 15).byte().flatten(1)[:, :inputs]
        return cls(codes[:, ::2] | codes[:, 1::2] << 4, scales[..., 0].T, zeros[..., 0].T.byte(), linear.bias, group)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        output = int4_linear(rows, self.codes, self.scales, self.zero_points, self.bias, self.group)
        return output.view(*inputs.shape[:-1], self.codes.shape[0])
