"""What the readers produce and the rules consume."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from .errors import InputError
from .flow import Graph
from .instruction import Instruction, Kind


class Family(IntEnum):
    GFX908 = 0
    """Also the gfx9 GPUs that have no matrix cores."""
    GFX90A = 1
    GFX942 = 2
    GFX950 = 3
    GFX10 = 4
    GFX11 = 5
    GFX12 = 6
    GFX1250 = 7


_FAMILIES = {
    Family.GFX90A: r"gfx90a",
    Family.GFX942: r"gfx94\d|gfx9-4-generic",
    Family.GFX950: r"gfx950",
    Family.GFX908: r"gfx90\w|gfx9-generic",
    Family.GFX10: r"gfx10\d\d|gfx10-\d-generic",
    Family.GFX11: r"gfx11\d\d|gfx11-generic",
    Family.GFX12: r"gfx120\d|gfx12-generic",
    Family.GFX1250: r"gfx125\d|gfx12-5-generic",
}


def family_of(gpu: str) -> Family:
    for family, pattern in _FAMILIES.items():
        if re.fullmatch(pattern, gpu):
            return family
    raise InputError(f"the audit has no rules for {gpu}; it knows gfx9 to gfx12")


class Finding(NamedTuple):
    rule: str
    position: int
    """The index of the instruction at fault."""
    message: str


@dataclass
class Function:
    """A kernel, or a function that kernels call."""

    name: str
    gpu: str
    instructions: list[Instruction] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    """Each instruction's line in assembly, or its address in a binary."""
    targets: dict[int, int] = field(default_factory=dict)
    """From the position of each branch to the position that it goes to."""
    from_binary: bool = False
    is_kernel: bool = False
    wave_size: int = 64
    spans_compute_units: bool = False
    """Whether a workgroup's waves may have different first-level caches: WGP mode, or tgsplit."""
    scratch: int = 0
    dynamic_stack: bool = False
    lds: int = 0
    registers: int = 0
    occupancy: int | None = None
    """Waves on a SIMD. Only assembly states it."""
    missing_on_host: bool = False

    @cached_property
    def family(self) -> Family:
        return family_of(self.gpu)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.instructions, self.targets)

    @cached_property
    def matrix_positions(self) -> list[int]:
        return [position for position, instruction in enumerate(self.instructions) if instruction.kind is Kind.MATRIX]

    def place(self, position: int) -> str:
        return hex(self.places[position]) if self.from_binary else str(self.places[position])

    def cite(self, position: int) -> str:
        return f"`{self.instructions[position].text}` at {'' if self.from_binary else 'line '}{self.place(position)}"


def register_counts(metadata: str) -> dict[str, int]:
    """Each kernel's vector registers, accumulators included, from the YAML that describes a code object."""
    pairs = re.findall(r"^    \.symbol: +'?(\S+?)\.kd'?$.*?^    \.vgpr_count: +(\d+)", metadata, re.M | re.S)
    return {name: int(count) for name, count in pairs}
