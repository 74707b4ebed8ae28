"""The rules `store-data`, `shift-amount` and `half-register`: hazards of gfx9 that some compilers leave open."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import reduce
from operator import or_

from .code import Finding, Function
from .gpus import Family
from .instruction import Instruction, Kind
from .nearby import nearby, reachable, wait_states
from .registers import ACCUMULATORS, SCALAR, VECTOR, first_name, registers_in, vector_index

_WIDE_STORE = re.compile(r"(buffer|global|flat|scratch)_store_dwordx[34]")
_WIDE_SHIFTS = ("v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64")


def check_store_data(function: Function) -> Iterator[Finding]:
    """A store reads all but the first 64 bits of its data after it has issued."""
    if function.family > Family.GFX950:
        return
    for start, store in reachable(function, lambda each: _WIDE_STORE.match(each.opcode)):
        is_buffer = store.opcode.startswith("buffer")
        has_scalar_offset = is_buffer and bool(registers_in(store.operands[3]) & SCALAR)
        needed = 1 + (function.family >= Family.GFX942) - has_scalar_offset  # llvm/llvm-project#197267
        data = registers_in(store.operands[0 if is_buffer else 1])
        for position, _, left in nearby(function, start, function.graph.after, wait_states, needed, data):
            other = function.instructions[position]
            if other.kind in (Kind.VECTOR, Kind.MATRIX) and other.writes & left:
                cure = "Compile with clang 23" if has_scalar_offset else "Put `s_nop 1` between them"
                message = f"overwrites {first_name(other.writes & left)} while {function.cite(start)} reads it. {cure}"
                yield Finding("store-data", position, message)


def check_shift_amount(function: Function) -> Iterator[Finding]:
    """A 64-bit shift also reads the register after its amount (llvm/llvm-project#183839). They come in eights."""
    if not Family.GFX90A <= function.family <= Family.GFX950:
        return
    shifts = list(reachable(function, lambda each: each.opcode.startswith(_WIDE_SHIFTS)))
    used = reduce(or_, (each.reads | each.writes for each in function.instructions if shifts), 0) & ~ACCUMULATORS
    for position, shift in shifts:
        amount = registers_in(shift.operands[1]) & VECTOR
        if amount and vector_index(amount) % 8 == 7 and used.bit_length() <= amount.bit_length():
            message = f"takes its amount from {first_name(amount)}, the last register allocated. Compile with clang 23"
            yield Finding("shift-amount", position, message)


def _writes_part_of_register(instruction: Instruction) -> bool:
    if instruction.kind is not Kind.VECTOR:
        return False
    if instruction.opcode.startswith(("v_fma_mixlo", "v_fma_mixhi")):
        return True
    if instruction.opcode.endswith("_sdwa"):
        return instruction.modifier("dst_sel", "DWORD") != "DWORD"
    # The last entry of `op_sel` is the result's, except in packed and mixed instructions.
    selects = re.findall(r"\d", instruction.modifier("op_sel", ""))
    if re.match(r"v_cvt_sr_[fb][pf]8", instruction.opcode):
        return "1" in selects[2:]
    return selects[-1:] == ["1"] and len(selects) >= len(instruction.operands) and "_mix" not in instruction.opcode


def check_half_register(function: Function) -> Iterator[Finding]:
    """Such a result is not forwarded to the next instruction."""
    if function.family not in (Family.GFX942, Family.GFX950):
        return
    for start, first in reachable(function, _writes_part_of_register):
        for position, _, left in nearby(function, start, function.graph.after, wait_states, 1, first.writes & VECTOR):
            other = function.instructions[position]
            if other.kind is Kind.VECTOR and (other.reads | other.writes) & left:
                cure = "Compile with clang 20 or later, or put `s_nop 0` between them"
                if "_mix" in first.opcode:
                    cure = "Clang 23 does not know yet: pass the float through an empty `asm` before you narrow it"
                message = f"uses {first_name(left)} directly after {function.cite(start)} wrote a part of it. {cure}"
                yield Finding("half-register", position, message)
