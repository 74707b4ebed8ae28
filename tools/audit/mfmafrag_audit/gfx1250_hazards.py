"""The rules `wmma-overlap`, `trans-overlap` and `unclaused-start`, for gfx1250 and gfx1251.

There, vector instructions run while a WMMA or a transcendental one still does, and nothing guards the registers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .code import Finding, Function
from .dual_issue import NO_PAIRS
from .gpus import Family
from .instruction import Instruction, Kind
from .matrix import product_of
from .nearby import nearby, reachable, vector_slots
from .registers import VECTOR, first_name, registers_in

_TRANSCENDENTAL = re.compile(r"v_(s_)?(exp|log|rcp|rsq|sqrt|sin|cos|tanh)_(?!f64)")


def _cure(instruction: Instruction, overwrites_only_c: bool) -> str:
    by_hand = "`mma_sync` or `execute`, or add `v_nop`"
    if overwrites_only_c:  # llvm/llvm-project#222932
        return f"That is C, which clang 23 does not guard yet. Use {by_hand}"
    if instruction.parts:  # llvm/llvm-project#183573
        return f"Compile with clang 23 or with {NO_PAIRS}. If it stays, use {by_hand}"
    if _TRANSCENDENTAL.match(instruction.opcode):  # llvm/llvm-project#186269
        return f"Compile with clang 23. If it stays, use {by_hand}"
    return f"Use {by_hand}"


def _check_products(function: Function) -> Iterator[Finding]:
    for start, instruction in reachable(function, lambda each: each.kind is Kind.MATRIX):
        product = product_of(instruction, function.family)
        # Scales are read at once. The fourth operand is C, or the indices of a sparse A.
        used = registers_in(",".join(instruction.operands[:4])) & VECTOR
        for position, between, left in nearby(
            function, start, function.graph.after, vector_slots, product.running_slots, used
        ):
            other = function.instructions[position]
            touched = left & (other.reads & product.d | other.writes)
            if touched and other.kind is Kind.VECTOR:
                only_c = not touched & (product.d | product.inputs)
                yield Finding(
                    "wmma-overlap",
                    position,
                    f"uses {first_name(touched)} of {function.cite(start)}, which needs {product.running_slots} vector"
                    f" instructions between them, and has {between}. {_cure(other, only_c)}",
                )


def _check_transcendentals(function: Function) -> Iterator[Finding]:
    for start, first in reachable(function, lambda each: _TRANSCENDENTAL.match(each.opcode)):
        used = (first.reads | first.writes) & VECTOR
        for position, _, left in nearby(function, start, function.graph.after, vector_slots, 1, used):
            other = function.instructions[position]
            touched = left & (other.reads & first.writes | other.writes & first.reads)
            if touched and other.kind is Kind.VECTOR and not _TRANSCENDENTAL.match(other.opcode):
                cure = f"Compile with {NO_PAIRS}" if other.parts else "Put a `v_nop` between them"
                message = f"uses {first_name(touched)} while {function.cite(start)} still runs. {cure}"
                yield Finding("trans-overlap", position, message)


def check_overlaps(function: Function) -> Iterator[Finding]:
    if function.family >= Family.GFX1250:
        yield from _check_products(function)
        yield from _check_transcendentals(function)


def _first_of(function: Function, *kinds: Kind) -> Iterator[int]:
    """The first instruction of these kinds, on each path from the entry."""
    seen, paths = set(), [0]
    while paths:
        position = paths.pop()
        if position not in seen:
            seen.add(position)
            if function.instructions[position].kind in kinds:
                yield position
            else:
                paths += function.graph.after(position)


def _is_in_clause(code: list[Instruction], position: int) -> bool:
    """`s_clause n` holds the next n + 1 instructions together."""
    return any(
        code[start].opcode == "s_clause" and position - start <= code[start].immediate % 64 + 1
        for start in range(max(position - 64, 0), position)
    )


def check_start(function: Function) -> Iterator[Finding]:
    """LLVM's RequiresInitialUnclausedVmem. One finding is enough, since one cure serves the whole kernel."""
    if function.family < Family.GFX1250 or not function.is_kernel:
        return
    code = function.instructions
    cure = "Compile with clang 23, or start the kernel with `mfmafrag::this_wave::begin_kernel()`"
    in_clause = [at for at in _first_of(function, Kind.MEMORY) if _is_in_clause(code, at)]
    unsafe = [at for at in _first_of(function, Kind.VECTOR, Kind.MATRIX) if code[at].opcode != "v_nop"]
    if in_clause:
        yield Finding("unclaused-start", in_clause[0], f"is the wave's first memory access, and in a clause. {cure}")
    elif unsafe:
        yield Finding("unclaused-start", unsafe[0], f"is the wave's first vector instruction, not `v_nop`. {cure}")
