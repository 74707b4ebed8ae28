"""The rule `wait-states`. The hardware does not stall a matrix instruction until an earlier one's result is there.

The numbers are those of the tables of dependencies in AMD's ISA manuals, as LLVM's hazard recognizer has them.
"""

from __future__ import annotations

from collections.abc import Iterator

from .code import Family, Finding, Function
from .instruction import Instruction, Kind
from .matrix import Product, Unit, product_of


def _before_input(first: Product, family: Family) -> int:
    """The wait states before a result may be an A, a B, a scale or an index. Nothing needs more."""
    passes = first.cycles // 4
    if family is Family.GFX1250 and first.unit is Unit.XDL:
        return (passes if first.is_sparse else 2 * passes) + 1
    if family >= Family.GFX10:
        return 1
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
        return 1 if family is Family.GFX1250 and second.unit is not Unit.XDL else _before_input(first, family)
    return _before_sum(first, second, family) if result & second.c else 0


def _wait_states_of(instruction: Instruction, family: Family) -> int:
    if family >= Family.GFX10:  # Only vector instructions keep two WMMAs apart.
        return instruction.kind in (Kind.VECTOR, Kind.MATRIX)
    return instruction.immediate % 16 + 1 if instruction.opcode == "s_nop" else 1


def check_wait_states(function: Function) -> Iterator[Finding]:
    code, family, graph = function.instructions, function.family, function.graph
    products = {position: product_of(code[position], family) for position in function.matrix_positions}
    for start, first in products.items():
        if graph.block_of[start] not in graph.rank:
            continue
        limit = _before_input(first, family)
        # A path is its next position, its wait states so far, and the registers that still hold the result.
        paths = [(position, 0, first.d) for position in graph.after(start)]
        seen = set()
        while paths:
            position, waited, result = path = paths.pop()
            if waited >= limit or path in seen:
                continue
            seen.add(path)
            if second := products.get(position):
                if waited < (needed := _needed(first, second, result, family)):
                    yield Finding(
                        "wait-states",
                        position,
                        f"needs {needed} wait states after {function.cite(start)}, and has {waited}",
                    )
                result &= ~second.d
            if result:
                waited += _wait_states_of(code[position], family)
                paths += [(following, waited, result) for following in graph.after(position)]
