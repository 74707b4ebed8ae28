"""The rule `wait-states`. The hardware does not stall an instruction until a matrix instruction's result is there.

The numbers are those of the tables of dependencies in AMD's ISA manuals, as LLVM's hazard recognizer has them.
"""

from __future__ import annotations

from collections.abc import Iterator

from .code import Finding, Function
from .gpus import Family
from .instruction import Instruction, Kind
from .matrix import Product, Unit, product_of
from .nearby import nearby, reachable, vector_slots, wait_states


def _before_input(first: Product, family: Family) -> int:
    """The wait states before a result may be an A, a B, a scale or an index."""
    passes = first.cycles // 4
    if family >= Family.GFX10:
        return first.running_slots + 1
    if family is Family.GFX908:
        return 4
    if first.unit is Unit.DOUBLE:
        return 6 if passes == 4 else passes + 3
    if first.unit is Unit.SINGLE:
        return passes + 2
    return passes + 3 + (family is Family.GFX950 and passes > 2)


def _before_sum(first: Product, second: Product, family: Family) -> int:
    """The wait states before a result may be a C."""
    passes = first.cycles // 4
    if family >= Family.GFX10:
        return 0
    same_time_and_registers = first.d == second.c and first.cycles == second.cycles
    if family is Family.GFX908:
        return 0 if same_time_and_registers else 2
    # Sums are forwarded only between like instructions. clang 22 looks at nothing but their registers.
    same_generation = family is not Family.GFX950 or first.has_wide_a == second.has_wide_a
    if same_time_and_registers and first.unit is second.unit and same_generation:
        if first.unit is Unit.DOUBLE:
            return 4 if passes == 4 else 0
        return 2 if passes == 2 and family >= Family.GFX942 else 0
    if first.unit is Unit.DOUBLE:
        waits = second.unit is Unit.DOUBLE or second.unit is Unit.SINGLE and family >= Family.GFX942
        return 0 if not waits else 4 if passes == 4 else passes + 1
    if family is Family.GFX90A:
        return passes + (second.unit is Unit.DOUBLE)
    if first.unit is Unit.SINGLE:
        return 0 if second.unit is Unit.XDL else passes
    return passes + 1 + (family is Family.GFX950 and (passes > 2 or second.unit is Unit.XDL))


def _needed(first: Product, second: Product, result: int, family: Family) -> int:
    if result & second.inputs:
        return 1 if family >= Family.GFX1250 and second.unit is not Unit.XDL else _before_input(first, family)
    return _before_sum(first, second, family) if result & second.c else 0


def _needed_by_other(first: Product, other: Instruction, left: int, family: Family) -> int:
    """From gfx90a to gfx950, for an instruction that is no MFMA. `left` is what nothing has overwritten since."""
    if not Family.GFX90A <= family <= Family.GFX950:
        return 0
    passes = first.cycles // 4
    reads, writes = other.reads & left, other.writes & left
    if not (reads | writes) & first.d:
        return passes - 1 if writes and first.unit is Unit.XDL else 0  # It is still reading C.
    if first.unit is not Unit.DOUBLE:
        return _before_input(first, family)
    if reads & first.d and other.kind is not Kind.VECTOR:
        return 9 if passes == 4 else 18
    return 6 if passes == 4 else passes + 3 if reads & first.d else 11


def check_wait_states(function: Function) -> Iterator[Finding]:
    code, family = function.instructions, function.family
    distance = vector_slots if family >= Family.GFX10 else wait_states
    for start, instruction in reachable(function, lambda each: each.kind is Kind.MATRIX):
        first = product_of(instruction, family)
        limit = max(_before_input(first, family), 18 if first.unit is Unit.DOUBLE and family < Family.GFX10 else 0)
        for position, waited, left in nearby(function, start, function.graph.after, distance, limit, first.d | first.c):
            other = code[position]
            if other.kind is Kind.MATRIX:
                needed = _needed(first, product_of(other, family), left & first.d, family)
            else:
                needed = _needed_by_other(first, other, left, family) if (other.reads | other.writes) & left else 0
            if waited < needed:
                message = f"needs {needed} wait states after {function.cite(start)}, and has {waited}"
                yield Finding("wait-states", position, message)
