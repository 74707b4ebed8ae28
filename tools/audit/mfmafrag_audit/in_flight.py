"""The rules about memory accesses in flight: `load-in-flight`, and those of barriers."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import cache, reduce
from itertools import chain, starmap, zip_longest
from operator import or_
from typing import NamedTuple

from .code import Finding, Function
from .counters import Queue, counts_of, queues_of
from .flow import CALLS
from .gpus import Family
from .instruction import Instruction, Kind
from .registers import END, first_name

# Entry n of a queue is the set of accesses that, on some path, have n more behind them. A set is an integer: its
# low bits are the registers that the accesses will write, and above those is a bit for each rule that they would break
# at a barrier. So a state does not grow with the code. Which access it was is looked up only for a finding.
State = dict[Queue, tuple[int, ...]]
LARGEST_COUNT = 63
_BARRIER_BITS = {"barrier-lds-read": 1 << END, "barrier-lds-write": 2 << END, "barrier-store": 4 << END}


def _union(first: int, second: int) -> int:
    """Shares an operand where it can, since every block keeps a state."""
    both = first | second
    return first if both == first else second if both == second else both


def _join(first: State, second: State) -> State:
    joined = {**second, **first}
    for queue, entries in second.items():
        if entries != joined[queue]:
            joined[queue] = tuple(starmap(_union, zip_longest(joined[queue], entries, fillvalue=0)))
    return joined


def _issue(state: State, queue: Queue, access: int) -> None:
    entries = (access, *state.get(queue, ()))
    if len(entries) > (LARGEST_COUNT + 1 if queue.in_order else 1):
        entries = (*entries[:-2], _union(*entries[-2:]))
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


def _marks_lds_only(counts: dict[str, int], family: Family) -> bool:
    """Whether a wait says that the next barrier is meant to order LDS alone. No compiler emits these counts."""
    return counts.get("store") == LARGEST_COUNT if family >= Family.GFX12 else counts.get("exp") == 6


class _Fault(NamedTuple):
    position: int
    rule: str
    queue: Queue
    wanted: int
    """The bits of the access that is still in flight."""


class _Analysis:
    def __init__(self, function: Function) -> None:
        self.function = function
        # Waves that share a first-level cache see each other's stores in order, except on gfx1250.
        self.stores_must_end = function.spans_compute_units or function.family >= Family.GFX1250
        # With tgsplit a flat access is a global one.
        self.has_no_lds = function.spans_compute_units and function.family < Family.GFX10
        self.faults: dict[int, list[_Fault]] = {}
        self.culprits: dict[tuple[int, Queue, int], int] = {}

    def accesses(self, instruction: Instruction) -> Iterator[tuple[Queue, int]]:
        for queue in queues_of(instruction, self.function.family):
            if not (queue.counter == "ds" and instruction.kind is Kind.MEMORY and self.has_no_lds):
                rule = _barrier_rule(instruction.opcode, queue.counter, self.stores_must_end)
                yield queue, _union(_BARRIER_BITS[rule] if rule else 0, instruction.writes)

    def counts(self, instruction: Instruction) -> dict[str, int]:
        waits = instruction.kind is Kind.WAIT or instruction.opcode in CALLS
        return counts_of(instruction, self.function.family) if waits else {}

    def run(self, block: int, entry: State) -> State:
        state, pending = dict(entry), _pending(entry)
        faults = self.faults[block] = []
        is_lds_only = False  # A mark counts only in its barrier's own block, so no path can miss it.
        for position in self.function.graph.positions(block):
            instruction = self.function.instructions[position]
            kind = instruction.kind
            if pending & instruction.reads or pending & instruction.writes:
                faults += self.early_use(position, instruction, state)
            if kind is Kind.VECTOR or kind is Kind.MATRIX:
                continue
            if kind is Kind.BARRIER:
                for queue, entries in state.items():
                    bits = reduce(or_, entries) & ~(_BARRIER_BITS["barrier-store"] if is_lds_only else 0)
                    faults += (_Fault(position, rule, queue, bit) for rule, bit in _BARRIER_BITS.items() if bits & bit)
                is_lds_only = False
            elif counts := self.counts(instruction):
                is_lds_only |= _marks_lds_only(counts, self.function.family)
                _wait(state, counts)
                pending = _pending(state)
            else:
                for queue, access in self.accesses(instruction):
                    _issue(state, queue, access)
                    pending |= access
        return state

    def early_use(self, position: int, instruction: Instruction, state: State) -> Iterator[_Fault]:
        own_queues = queues_of(instruction, self.function.family)
        for queue, entries in state.items():
            # A load may overwrite the result of an earlier one that is sure to arrive first.
            used = instruction.reads | (0 if queue.in_order and queue in own_queues else instruction.writes)
            if early := reduce(or_, entries) & used:
                yield _Fault(position, "load-in-flight", queue, early & -early)
                return

    def culprit(self, start: int, queue: Queue, wanted: int) -> int:
        """The nearest access with the `wanted` bits that is still in flight at `start`."""
        graph, unbounded = self.function.graph, LARGEST_COUNT + 2
        # Going backwards, a path's room is how many more accesses the waits on it leave in flight.
        paths = deque((position, unbounded) for position in graph.before(start))
        most_room: dict[int, int] = {}
        while True:
            position, room = paths.popleft()
            if room <= most_room.get(position, 0):
                continue
            most_room[position] = room
            instruction = self.function.instructions[position]
            if (count := self.counts(instruction).get(queue.counter)) is not None:
                room = min(room, count) if count == 0 or queue.in_order and count <= LARGEST_COUNT else room
            elif (access := dict(self.accesses(instruction)).get(queue)) is not None:
                if access & wanted:
                    return position
                room -= room < unbounded
            if room == unbounded and (known := self.culprits.get((position, queue, wanted))) is not None:
                return known
            paths.extend((earlier, room) for earlier in graph.before(position))

    def finding(self, fault: _Fault) -> Finding:
        position, rule, queue, wanted = fault
        access = self.culprits[position, queue, wanted] = self.culprit(position, queue, wanted)
        cited = self.function.cite(access)
        if rule in _BARRIER_BITS:
            return Finding(rule, position, f"does not wait for {cited}")
        return Finding(rule, position, f"uses {first_name(wanted)} before {cited} is waited for")


def check_in_flight(function: Function) -> Iterator[Finding]:
    analysis = _Analysis(function)
    nothing: State = {}
    function.graph.solve(nothing, analysis.run, _join, within=function.graph.rank)
    return map(analysis.finding, chain.from_iterable(analysis.faults.values()))
