"""The control-flow graph of a function, and data flow along it."""

from __future__ import annotations

import heapq
import re
from collections.abc import Callable, Container, Iterable, Sequence
from typing import TypeVar

from .instruction import Instruction

State = TypeVar("State")

JUMPS = ("s_setpc_b64", "s_set_pc_i64", "s_add_pc_i64")
CALLS = ("s_swappc_b64", "s_swap_pc_i64", "s_call_b64", "s_call_i64")
_NO_FALL_THROUGH = {"s_branch", "s_endpgm", "s_code_end", *JUMPS}


def signed(text: str, bits: int) -> int:
    """A distance in code, as the disassembler prints it."""
    value = int(re.sub(r"lit(64)?\(|\)", "", text), 0)
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


class Graph:
    """A block is named by the position of its first instruction. Blocks that no path reaches are left out."""

    def __init__(self, instructions: Sequence[Instruction], targets: dict[int, int]) -> None:
        size = len(instructions)
        stops = {
            position for position, instruction in enumerate(instructions) if instruction.opcode in _NO_FALL_THROUGH
        }
        starts = sorted({0, size, *targets.values(), *(position + 1 for position in (*stops, *targets))})
        self.end = dict(zip(starts, starts[1:]))
        self.block_of = [start for start, end in self.end.items() for _ in range(start, end)]
        self.successors: dict[int, list[int]] = {}
        for start, end in self.end.items():
            following = {targets.get(end - 1, size), size if end - 1 in stops else end}
            self.successors[start] = sorted(following - {size}, reverse=True)
        self.blocks = self._reverse_postorder()
        self.rank = {block: rank for rank, block in enumerate(self.blocks)}
        self.predecessors: dict[int, list[int]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for successor in self.successors[block]:
                self.predecessors[successor].append(block)

    def _reverse_postorder(self) -> list[int]:
        order, seen, stack = [], {0}, [(0, iter(self.successors[0]))]
        while stack:
            block = next((block for block in stack[-1][1] if block not in seen), None)
            if block is None:
                order.append(stack.pop()[0])
            else:
                seen.add(block)
                stack.append((block, iter(self.successors[block])))
        return order[::-1]

    def positions(self, block: int) -> range:
        return range(block, self.end[block])

    def after(self, position: int) -> Sequence[int]:
        """The positions that can run next."""
        block = self.block_of[position]
        return (position + 1,) if position + 1 < self.end[block] else self.successors[block]

    def before(self, position: int) -> Sequence[int]:
        if self.block_of[position] != position:
            return (position - 1,)
        return [self.end[block] - 1 for block in self.predecessors[position]]

    def reaching(self, blocks: Iterable[int], first_rank: int = 0) -> set[int]:
        """The blocks from which a path leads to any of `blocks`, through none that ranks below `first_rank`."""
        found: set[int] = set()
        stack = [block for block in blocks if block in self.rank]
        while stack:
            block = stack.pop()
            if block not in found and self.rank[block] >= first_rank:
                found.add(block)
                stack += self.predecessors[block]
        return found

    def solve(
        self,
        entry: State,
        run: Callable[[int, State], State],
        join: Callable[[State, State], State],
        within: Container[int],
    ) -> None:
        """Runs blocks until no state changes, so that a block's last run starts from what all paths bring to it."""
        states, queue, queued = {0: entry}, [0], {0}
        while queue:
            block = self.blocks[heapq.heappop(queue)]
            queued.remove(block)
            result = run(block, states[block])
            for successor in self.successors[block]:
                if successor not in within:
                    continue
                merges = successor in states and (successor == 0 or len(self.predecessors[successor]) > 1)
                state = join(states[successor], result) if merges else result
                if successor not in states or state != states[successor]:
                    states[successor] = state
                    if successor not in queued:
                        queued.add(successor)
                        heapq.heappush(queue, self.rank[successor])
