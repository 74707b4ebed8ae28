"""The rules about memory accesses in flight: `load-in-flight`, and those of barriers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, reduce
from itertools import chain, zip_longest
from operator import or_

from .code import Family, Finding, Function
from .counters import Queue, counts_of, queues_of
from .flow import CALLS
from .instruction import Instruction, Kind
from .registers import END, bits_of, first_name

# Entry n of a queue is the set of accesses that, on some path, have n more behind them. A set is an integer: its
# low bits are the registers that the accesses will write, and above those each access has a bit of its own.
State = dict[Queue, tuple[int, ...]]
LARGEST_COUNT = 63


def _join(first: State, second: State) -> State:
    return {
        queue: tuple(a | b for a, b in zip_longest(first.get(queue, ()), second.get(queue, ()), fillvalue=0))
        for queue in {*first, *second}
    }


def _issue(state: State, queue: Queue, access: int) -> None:
    entries = (access, *state.get(queue, ()))
    if len(entries) > (LARGEST_COUNT + 1 if queue.in_order else 1):
        entries = (*entries[:-2], entries[-2] | entries[-1])
    state[queue] = entries


def _wait(state: State, counts: dict[str, int]) -> None:
    for queue in [queue for queue in state if queue.counter in counts]:
        if counts[queue.counter] == 0:
            del state[queue]
        else:
            state[queue] = state[queue][: counts[queue.counter]]


def _pending(state: State) -> int:
    return reduce(or_, chain.from_iterable(state.values()), 0)


@cache
def _barrier_rule(opcode: str, counter: str, stores_must_end: bool) -> str | None:
    """The rule that an access breaks if `counter` still counts it at a barrier.

    A copy from global memory straight to LDS breaks none: pipelines leave later stages in flight on purpose.
    """
    if counter == "ds":
        if not opcode.startswith(("ds_", "flat_")) or re.search("permute|swizzle|nop", opcode):
            return None
        return "barrier-lds-read" if re.search("_(read|load)", opcode) else "barrier-lds-write"
    is_store = re.match(r"(global|flat|t?buffer|image)_(store(?!_async)|atomic)", opcode)
    return "barrier-store" if is_store and stores_must_end else None


class _Analysis:
    def __init__(self, function: Function) -> None:
        self.function = function
        # Waves that share a first-level cache see each other's stores in order, except on gfx1250.
        self.stores_must_end = function.spans_compute_units or function.family is Family.GFX1250
        self.bit_of_access: dict[int, int] = {}
        self.findings: dict[int, list[Finding]] = {}

    @property
    def has_no_lds(self) -> bool:
        """With tgsplit, so that a flat access is a global one."""
        return self.function.spans_compute_units and self.function.family < Family.GFX10

    def accesses(self, pending: int) -> list[int]:
        positions = list(self.bit_of_access)
        return [positions[bit] for bit in bits_of(pending >> END)]

    def run(self, block: int, entry: State) -> State:
        code, family = self.function.instructions, self.function.family
        state, pending = dict(entry), _pending(entry)
        findings = self.findings[block] = []
        for position in self.function.graph.positions(block):
            instruction = code[position]
            kind = instruction.kind
            if pending & instruction.reads or pending & instruction.writes:
                findings += self.early_use(position, instruction, state)
            if kind is Kind.VECTOR or kind is Kind.MATRIX:
                continue
            if kind is Kind.BARRIER:
                findings += self.early_barrier(position, state)
            elif kind is Kind.WAIT or instruction.opcode in CALLS:
                if counts := counts_of(instruction, family):
                    _wait(state, counts)
                    pending = _pending(state)
            else:
                for queue in queues_of(instruction, family):
                    if queue.counter == "ds" and kind is Kind.MEMORY and self.has_no_lds:
                        continue
                    bit = self.bit_of_access.setdefault(position, END + len(self.bit_of_access))
                    access = 1 << bit | instruction.writes
                    _issue(state, queue, access)
                    pending |= access
        return state

    def early_use(self, position: int, instruction: Instruction, state: State) -> Iterator[Finding]:
        code = self.function.instructions
        own_queues = queues_of(instruction, self.function.family)
        for queue, entries in state.items():
            # A load may overwrite the result of an earlier one that is sure to arrive first.
            used = instruction.reads | (0 if queue.in_order and queue in own_queues else instruction.writes)
            if (pending := reduce(or_, entries)) & used:
                load = next(access for access in self.accesses(pending) if code[access].writes & used)
                register = first_name(code[load].writes & used)
                yield Finding(
                    "load-in-flight", position, f"uses {register} before {self.function.cite(load)} is waited for"
                )
                return

    def early_barrier(self, position: int, state: State) -> Iterator[Finding]:
        broken = {}
        for queue, entries in state.items():
            for access in self.accesses(reduce(or_, entries)):
                if rule := _barrier_rule(
                    self.function.instructions[access].opcode, queue.counter, self.stores_must_end
                ):
                    broken[rule] = access
        for rule, access in broken.items():
            yield Finding(rule, position, f"does not wait for {self.function.cite(access)}")


def check_in_flight(function: Function) -> Iterator[Finding]:
    analysis = _Analysis(function)
    nothing: State = {}
    function.graph.solve(nothing, analysis.run, _join, within=function.graph.rank)
    return chain.from_iterable(analysis.findings.values())
