"""Walks the instructions that run shortly before or after one, for the rules about hazards."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from .code import Function
from .instruction import Instruction, Kind

Distance = Callable[[Instruction], int]
Step = Callable[[int], Sequence[int]]


def wait_states(instruction: Instruction) -> int:
    return instruction.immediate % 16 + 1 if instruction.opcode == "s_nop" else 1


def vector_slots(instruction: Instruction) -> int:
    """Where only vector instructions keep two others apart."""
    return instruction.kind in (Kind.VECTOR, Kind.MATRIX)


def reachable(function: Function, is_wanted: Callable[[Instruction], object]) -> Iterator[tuple[int, Instruction]]:
    graph = function.graph
    for position, instruction in enumerate(function.instructions):
        if is_wanted(instruction) and graph.block_of[position] in graph.rank:
            yield position, instruction


def nearby(
    function: Function, start: int, step: Step, distance: Distance, limit: int, registers: int
) -> Iterator[tuple[int, int, int]]:
    """Each position less than `limit` from `start` on some path, with that distance, and with those of `registers`
    that nothing between the two writes. `step` is the graph's `after` or `before`."""
    paths = [(position, 0, registers) for position in step(start)]
    seen = set()
    while paths:
        position, between, left = path = paths.pop()
        if between < limit and left and path not in seen:
            seen.add(path)
            yield path
            instruction = function.instructions[position]
            between, left = between + distance(instruction), left & ~instruction.writes
            paths += [(following, between, left) for following in step(position)]
