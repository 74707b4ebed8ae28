"""What the readers produce and the rules consume."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .flow import Graph
from .gpus import Family, family_of, rules_for
from .instruction import Instruction, Kind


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
    multiplying_calls: list[int] = field(default_factory=list)
    """The positions of the calls that lead to a matrix instruction."""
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
    most_threads: int = 1024
    """In a block, as `__launch_bounds__` sets it."""
    block: tuple[int, ...] = ()
    """`blockDim`, if the kernel or the caller states it."""
    index_axes: int = 3
    """How many of `threadIdx`'s x, y and z it is given."""
    like: str | None = None
    """The GPU whose rules apply if the audit does not know this one."""

    @cached_property
    def judged_as(self) -> str:
        return rules_for(self.gpu, self.like)

    @cached_property
    def family(self) -> Family:
        return family_of(self.judged_as)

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
