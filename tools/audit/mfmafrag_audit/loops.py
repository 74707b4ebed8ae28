"""A function's loops, what they hold, and how far ahead of their use they load."""

from __future__ import annotations

import heapq
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .code import Function
from .counters import counts_of, queues_of
from .in_flight import LARGEST_COUNT
from .instruction import Instruction, Kind
from .matrix import product_of

FIGURES = (*(kind.value for kind in Kind), "matrix_cycles", "global_loads", "ahead", "early_waits", "branches")


class Load(NamedTuple):
    position: int
    wait: int | None
    """The position of the wait that the load can reach soonest. None if the loop never waits for it."""
    ahead: int | None
    """The matrix cycles that the wave issues on the way there."""
    is_early: bool
    """Whether that wait is in the load's own stage, with matrix instructions of that stage still to come."""


@dataclass
class Loop:
    function: Function
    positions: list[int]
    """Of its instructions, from its head on. Both sides of a branch and inner loops are in it, once each."""
    is_main: bool = False
    """Whether it does the bulk of the function's work; see `_main_loops`."""

    @property
    def instructions(self) -> list[Instruction]:
        return [self.function.instructions[position] for position in self.positions]

    @cached_property
    def _cycles(self) -> dict[int, int]:
        code, family = self.function.instructions, self.function.family
        return {at: product_of(code[at], family).cycles if code[at].kind is Kind.MATRIX else 0 for at in self.positions}

    @property
    def matrix_cycles(self) -> int:
        return sum(self._cycles.values())

    @property
    def branches(self) -> int:
        return sum(position in self.function.targets for position in self.positions)

    @cached_property
    def loads(self) -> list[Load]:
        return [
            self._follow(position) for position in self.positions if self.function.instructions[position].is_global_load
        ]

    @cached_property
    def figures(self) -> dict[str, int | None]:
        kinds = Counter(instruction.kind for instruction in self.instructions)
        return {
            **{kind.value: kinds[kind] for kind in Kind},
            "matrix_cycles": self.matrix_cycles,
            "global_loads": len(self.loads),
            "ahead": min((load.ahead for load in self.loads if load.ahead is not None), default=None),
            "early_waits": len({load.wait for load in self.loads if load.is_early}),
            "branches": self.branches,
        }

    @cached_property
    def _stage_starts(self) -> set[int]:
        """A stage runs from one barrier to the next. In a loop without barriers it is a trip."""
        return {at for at in self.positions if self.function.instructions[at].kind is Kind.BARRIER} or {
            self.positions[0]
        }

    def _after(self, position: int) -> list[int]:
        return [following for following in self.function.graph.after(position) if following in self._cycles]

    def _follow(self, load: int) -> Load:
        code, family = self.function.instructions, self.function.family
        queue = queues_of(code[load], family)[0]
        # A path is its matrix cycles, whether it has left the stage, the accesses behind the load, and its position.
        paths = sorted((0, False, 0, position) for position in self._after(load))
        seen: dict[int, set[int]] = {}
        while paths:
            cycles, left_stage, behind, position = heapq.heappop(paths)
            if behind in seen.setdefault(position, set()):
                continue
            seen[position].add(behind)
            left_stage |= position in self._stage_starts
            if code[position].kind is Kind.WAIT:
                if counts_of(code[position], family).get(queue.counter, behind + 1) <= behind:
                    return Load(load, position, cycles, not left_stage and self._stage_multiplies_after(position))
            elif queue.in_order and queue in queues_of(code[position], family):
                behind = min(behind + 1, LARGEST_COUNT)
            for following in self._after(position):
                heapq.heappush(paths, (cycles + self._cycles[position], left_stage, behind, following))
        return Load(load, None, None, False)

    def _stage_multiplies_after(self, start: int) -> bool:
        seen, stack = set(self._stage_starts), self._after(start)
        while stack:
            position = stack.pop()
            if position not in seen:
                if self._cycles[position]:
                    return True
                seen.add(position)
                stack += self._after(position)
        return False


def _main_loops(loops: list[Loop]) -> list[Loop]:
    """Of the innermost loops that multiply what they load, those that multiply most in a trip.

    How tidy a loop is must not count, or it would escape its bounds by getting worse. A loop for the remainder of K
    multiplies less in a trip, or as much with more branches. Equals, such as one for each half of the waves, all count.
    """
    multiplying = [loop for loop in loops if loop.matrix_cycles]
    loading = [loop for loop in multiplying if any(each.is_global_load for each in loop.instructions)] or multiplying
    heads = {loop.positions[0] for loop in loading}
    innermost = [loop for loop in loading if heads.isdisjoint(loop.positions[1:])]
    best = max(((loop.matrix_cycles, -loop.branches) for loop in innermost), default=None)
    return [loop for loop in innermost if (loop.matrix_cycles, -loop.branches) == best]


def find_loops(function: Function) -> list[Loop]:
    graph = function.graph
    loops = []
    for head in sorted(graph.blocks):
        if latches := [block for block in graph.predecessors[head] if graph.rank[block] >= graph.rank[head]]:
            body = sorted(graph.reaching(latches, graph.rank[head] + 1), key=graph.rank.__getitem__)
            loops.append(Loop(function, [position for block in (head, *body) for position in graph.positions(block)]))
    for loop in _main_loops(loops):
        loop.is_main = True
    return loops
