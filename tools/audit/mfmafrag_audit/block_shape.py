"""Whether `threadIdx.y` and `z` differ within a wave.

They do unless `blockDim.x` is a multiple of the wave size. Machine code seldom states the block's shape, but what it
does with the thread's index gives it away.
"""

from __future__ import annotations

from collections.abc import Sequence

from .code import Function
from .gpus import Family
from .instruction import Instruction
from .lane_values import SIGN, Value, lowest_bit, operation_of
from .registers import bits_of

_FIELD = 0x3FF


def thread_index(function: Function) -> dict[str, Value]:
    """The registers that hold it at the entry. Newer GPUs, and all calls, pack x, y and z into ten bits each."""
    axes = [Value(function.wave_size - 1, certain=True), Value(by_row=_FIELD), Value(by_row=_FIELD)]
    if function.block:
        axes, lanes = [], function.wave_size
        for size in function.block:
            # Each axis takes the low bits of the lane's number that are left, if they divide evenly.
            divides = lanes > 0 and (size % lanes == 0 or lanes % size == 0)
            varying = min(size, lanes) - 1 if divides else _FIELD if size > 1 else 0
            axes.append(Value(varying, certain=varying > 0))
            lanes = max(lanes // size, 1) if divides else 0
    axes = axes[: function.index_axes]
    if function.is_kernel and function.family in (Family.GFX908, Family.GFX10):
        return {f"v{axis}": value for axis, value in enumerate(axes)}
    varying = sum(value.varying << 10 * axis for axis, value in enumerate(axes))
    by_row = sum(value.by_row << 10 * axis for axis, value in enumerate(axes))
    return {"v0" if function.is_kernel else "v31": Value(varying, varying > 0, by_row=by_row)}


class RowEvidence:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.has_lane_number = False
        """Whether it takes the lane's number from the hardware, or as `threadIdx.x % warpSize`."""
        self.splits_lane = False
        """As in `threadIdx.x / 16`, or the same of the lane's number: it does not need y to place a lane."""
        self.has_short_rows = False
        """As in `threadIdx.y * 16 + threadIdx.x`."""
        self.has_rows_of_a_wave = False
        """As in `threadIdx.y * warpSize + threadIdx.x`."""

    def note(self, instruction: Instruction, sources: Sequence[Value], result: Value) -> None:
        lanes = self.function.wave_size - 1
        name = operation_of(instruction.opcode)
        differing = [source for source in sources if source.may_differ]
        if name.startswith("mbcnt"):
            self.has_lane_number = True
        elif result.is_flattened:
            x_step, y_step = lowest_bit(result.varying), lowest_bit(result.by_row)
            is_followed = result.varying == lanes * x_step and not result.by_row & SIGN
            self.has_short_rows |= is_followed and x_step < y_step <= lanes * x_step
            self.has_rows_of_a_wave |= is_followed and y_step == (lanes + 1) * x_step
        elif name in ("and", "lshrrev", "bfe") and len(differing) == 1 and not result.by_row:
            if not 0 < differing[0].varying < SIGN or differing[0].is_flattened:
                return
            is_remainder = name == "and" and any(source.constant == lanes for source in sources)
            self.has_lane_number |= is_remainder
            self.splits_lane |= is_remainder or len(bits_of(result.varying)) < lanes.bit_length()

    @property
    def rows_share_waves(self) -> bool | None:
        """None if the code does not tell."""
        if self.has_short_rows and not self.has_lane_number:
            return True
        if self.splits_lane or self.has_rows_of_a_wave:
            return False
        return True if self.function.most_threads <= self.function.wave_size else None
