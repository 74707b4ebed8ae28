"""The rules `dual-issue` and `dual-issue-lanes`: pairs of instructions that the hardware gets wrong as one `v_dual`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .code import Finding, Function
from .gpus import Family
from .instruction import Instruction, Kind
from .nearby import Distance, nearby, reachable, vector_slots, wait_states
from .registers import VECTOR, first_name, registers_in, vector_index

NO_PAIRS = "`-mllvm -amdgpu-enable-vopd=0`"
# LLVM gives no distance. `s_delay_alu` reaches four instructions back. After a DPP, ROCm/aotriton#183 reports wrong
# results with 16 wait states, and none with 26.
_SLOTS_IN_FLIGHT, _STATES_AFTER_LANE_MOVE = 4, 26


def _vector_sources(part: Instruction) -> list[int]:
    first, *others = part.operands[1:]
    return [registers_in(operand) & VECTOR for operand in (first, *(others[1:] if "fmamk" in part.opcode else others))]


def _sources_of_one_parity(pair: Instruction) -> int:
    found = 0
    for first, second in zip(*map(_vector_sources, pair.parts)):
        if first and second and vector_index(first) % 2 == vector_index(second) % 2:
            found |= first | second
    return found


def _drains_vector_results(instruction: Instruction) -> bool:
    if instruction.opcode not in ("s_waitcnt_depctr", "s_wait_alu"):
        return False
    return "va_vdst(0)" in instruction.text if "(" in instruction.text else instruction.immediate >> 12 & 15 == 0


def _fresh_results(function: Function, pair: int, distance: Distance, limit: int) -> Iterator[tuple[int, int]]:
    """The vector instructions whose results the pair reads without an interlock, each with those registers."""
    code = function.instructions

    def unless_drained(instruction: Instruction) -> int:
        return limit if _drains_vector_results(instruction) else distance(instruction)

    sources = _sources_of_one_parity(code[pair])
    for position, _, left in nearby(function, pair, function.graph.before, unless_drained, limit, sources):
        if code[position].kind in (Kind.VECTOR, Kind.MATRIX) and code[position].writes & left:
            yield position, code[position].writes & left


def _check_interlock(function: Function, pair: int) -> Iterator[Finding]:
    """llvm/llvm-project#220348."""
    recent = list(_fresh_results(function, pair, vector_slots, _SLOTS_IN_FLIGHT))
    older = list(_fresh_results(function, pair, wait_states, _STATES_AFTER_LANE_MOVE))
    moves = [each for each in recent + older if re.search("dpp|permlane", function.instructions[each[0]].opcode)]
    for position, registers in (moves or recent)[:1]:
        yield Finding(
            "dual-issue-lanes" if moves else "dual-issue",
            pair,
            f"has sources of one parity, and may read {first_name(registers)} before {function.cite(position)} has"
            f" written it. Compile with {NO_PAIRS}",
        )


def _check_last_register(function: Function, pair: int) -> Iterator[Finding]:
    """llvm/llvm-project#224741. Registers are allocated in sixteens."""
    first, second = function.instructions[pair].parts
    last = f"v{(function.registers - 1) | 15}"
    if function.registers and first.opcode.endswith("_f64") and second.reads & registers_in(last):
        message = f"pairs f64 with a read of {last}, the kernel's last register. Compile with {NO_PAIRS}"
        yield Finding("dual-issue", pair, message)


def check_dual_issue(function: Function) -> Iterator[Finding]:
    if function.family is Family.GFX11 or function.family >= Family.GFX1250:
        check = _check_interlock if function.family is Family.GFX11 else _check_last_register
        for position, _ in reachable(function, lambda instruction: instruction.parts):
            yield from check(function, position)
