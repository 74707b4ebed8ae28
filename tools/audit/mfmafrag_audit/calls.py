"""Finds the calls that lead to a matrix instruction."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .code import Function
from .flow import CALLS, signed
from .registers import registers_in


def _addresses_taken(function: Function) -> Iterator[tuple[int, str | int]]:
    """Each addition to the program counter, with the name or the address that it gives."""
    counters: dict[int, int] = {}
    for position, instruction in enumerate(function.instructions):
        if instruction.opcode in ("s_getpc_b64", "s_get_pc_i64"):
            counters[instruction.writes & -instruction.writes] = function.places[position] + 4
        elif instruction.opcode in ("s_add_u32", "s_add_co_u32", "s_add_nc_u64"):
            counter, distance = counters.pop(instruction.writes & -instruction.writes, None), instruction.operands[2]
            if name := re.match(r"([\w.$]+)@", distance):
                yield position, name[1]
            elif counter is not None and function.from_binary and re.match(r"-?\d|lit", distance):
                yield position, counter + signed(distance, 32)


def _calls(function: Function) -> Iterator[tuple[int, str | int]]:
    """Each call whose registers were last given an address, in the order of the text, with that address."""
    taken = dict(_addresses_taken(function))
    held: dict[int, str | int] = {}
    for position, instruction in enumerate(function.instructions):
        if position in taken:
            held[instruction.writes & -instruction.writes] = taken[position]
        elif instruction.opcode in CALLS:
            source = registers_in(instruction.operands[-1])
            if source & -source in held:
                yield position, held[source & -source]


def mark_multiplying_calls(functions: Sequence[Function]) -> None:
    """`functions` are those of one code object."""
    if all(function.is_kernel for function in functions):
        return
    callers: dict[str | int, list[tuple[Function, int]]] = {}
    for function in functions:
        for position, callee in _calls(function):
            callers.setdefault(callee, []).append((function, position))
    multiplying = [function for function in functions if function.matrix_positions]
    while multiplying:
        function = multiplying.pop()
        for caller, position in callers.pop(function.places[0] if function.from_binary else function.name, []):
            caller.multiplying_calls.append(position)
            multiplying.append(caller)
