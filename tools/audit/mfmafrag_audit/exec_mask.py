"""The rule `narrow-exec`: a matrix instruction runs while some of the wave's lanes may be off."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import prod

from .code import Finding, Function
from .exec_flow import ExecFlow
from .instruction import Kind
from .loops import find_loops
from .matrix import product_of
from .registers import EXEC, VECTOR

_IF_WAVES_AGREE = ". If a whole wave always agrees on that, pass it through `__builtin_amdgcn_readfirstlane`"
_IF_ROWS_ARE_WAVES = ", if `blockDim.x` is no multiple of the wave size. State it with --block"


class _Judge:
    def __init__(self, function: Function, flow: ExecFlow) -> None:
        self.function, self.flow = function, flow
        self.followed: dict[tuple[int, int], int] = {}
        """For a narrowing and a position: the registers there that are known to be younger than it."""

    def advice(self, product: int, narrowing: int) -> str | None:
        """How the finding ends. None if the narrowing is taken to leave whole waves on."""
        condition, evidence = self.flow.conditions[narrowing], self.flow.evidence
        # A doubtful condition is the author's own if the product's inputs are loaded under it too.
        if condition.certain or condition.varying and self.has_older_input(product, narrowing):
            return _IF_WAVES_AGREE
        if not condition.by_row or evidence.rows_share_waves is False:
            return None
        # Code that has the lane's number does not make it from `threadIdx.y`, and most often gives each row a wave.
        is_suspect = evidence.rows_share_waves or (
            self.may_have_sunk(product, narrowing)
            and (not evidence.has_lane_number or self.has_older_input(product, narrowing))
        )
        return _IF_ROWS_ARE_WAVES if is_suspect else None

    @cached_property
    def innermost_loops(self) -> dict[int, int]:
        loops = sorted(find_loops(self.function), key=lambda loop: -len(loop.positions))
        return {position: loop.positions[0] for loop in loops for position in loop.positions}

    def may_have_sunk(self, product: int, narrowing: int) -> bool:
        """The compiler moves a product down into a branch, but never into a loop."""
        graph = self.function.graph
        first, second = ((graph.rank[graph.block_of[at]], at) for at in (narrowing, product))
        return first < second and self.innermost_loops.get(product) == self.innermost_loops.get(narrowing)

    def has_older_input(self, product: int, narrowing: int) -> bool:
        """Whether any of a product's A and B, or what they are computed from, dates from before `narrowing`."""
        code, graph = self.function.instructions, self.function.graph
        paths = [
            (position, product_of(code[product], self.function.family).inputs) for position in graph.before(product)
        ]
        while paths:
            position, wanted = paths.pop()
            known = self.followed.get((narrowing, position), 0)
            wanted &= ~known
            if not wanted:
                continue
            if position == narrowing:
                return True
            self.followed[narrowing, position] = known | wanted
            instruction = code[position]
            if instruction.writes & wanted:
                sources = instruction.reads & VECTOR if instruction.kind is Kind.VECTOR else 0
                wanted = wanted & ~instruction.writes | sources
            paths += [(earlier, wanted) for earlier in graph.before(position)]
        return False


def _check_block(function: Function, product: int) -> Iterator[Finding]:
    threads = prod(function.block) if function.block else min(function.most_threads, function.wave_size)
    if threads % function.wave_size:
        yield Finding("narrow-exec", product, f"runs in a block of {threads} threads, which leaves lanes off")


def check_exec_mask(function: Function) -> Iterator[Finding]:
    graph = function.graph
    products = {
        at for at in (*function.matrix_positions, *function.multiplying_calls) if graph.block_of[at] in graph.rank
    }
    if not products:
        return
    yield from _check_block(function, min(products))
    relevant = graph.reaching(graph.block_of[position] for position in products)
    if not any(function.instructions[at].writes & EXEC for block in relevant for at in graph.positions(block)):
        return
    # How the results are stored often tells the block's shape.
    flow = ExecFlow(function, set(graph.blocks) if function.index_axes > 1 and not function.block else relevant)
    judge = _Judge(function, flow)
    reported: set[int] = set()
    for product in sorted(products):
        is_call = function.instructions[product].kind is not Kind.MATRIX
        for narrowing in sorted(flow.exec_at[product] - reported):
            if is_call:
                advice = _IF_WAVES_AGREE if flow.conditions[narrowing].certain else None
            else:
                advice = judge.advice(product, narrowing)
            if advice:
                reported.add(narrowing)
                action = "calls a matrix instruction" if is_call else "runs"
                message = f"{action} with lanes switched off by {function.cite(narrowing)}{advice}"
                yield Finding("narrow-exec", product, message)
                break
