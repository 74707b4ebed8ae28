"""Which bits of a vector instruction's result differ between the lanes of a wave.

The compiler takes all that comes from `threadIdx` to differ, and so guards even `if (threadIdx.x / 64 == 0)` with
EXEC. Following single bits tells that from `if (threadIdx.x % 2)`. Carries are ignored, since what programs add to a
thread's index before they divide it is a multiple of the wave size.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from .instruction import Instruction

ALL_BITS = 0xFFFFFFFF


class Value(NamedTuple):
    varying: int = 0
    """The bits that may differ between lanes. Of a mask with a bit for each lane: whether those may differ."""
    certain: bool = False
    """Whether it comes from the lane's number. A loaded value, or `threadIdx.x < n`, may be the same in all lanes."""
    constant: int | None = None


UNIFORM = Value()
DOUBTFUL = Value(ALL_BITS)


def merge(values: Sequence[Value], varying: int | None = None) -> Value:
    """A result that depends on all of `values`. Unless told otherwise, any bit of it varies if one of theirs does."""
    if varying is None:
        varying = ALL_BITS if any(value.varying for value in values) else 0
    return Value(varying & ALL_BITS, any(value.certain for value in values)) if varying & ALL_BITS else UNIFORM


def _add(*terms: Value) -> Value:
    varying = 0
    for term in terms:
        varying |= term.varying
    return merge(terms, varying)


def _shift(value: Value, amount: Value, left: bool) -> Value:
    if amount.constant is None:
        return merge((value, amount))
    return merge((value,), value.varying << amount.constant % 64 if left else value.varying >> amount.constant % 64)


def _bitwise(table: int, inputs: Sequence[Value], wave_size: int) -> Value:
    """Bit 4a + 2b + c of `table` is the result for the input bits a, b and c."""
    inputs = [*inputs, Value(constant=0)][:3]
    varying = 0
    for row in range(8):
        possible = ALL_BITS  # The bits at which the constants among the inputs allow this row.
        for value, weight in zip(inputs, (4, 2, 1)):
            if value.constant is not None:
                possible &= value.constant if row & weight else ~value.constant
        for value, weight in zip(inputs, (4, 2, 1)):
            if (table >> row ^ table >> (row ^ weight)) & 1:
                varying |= value.varying & possible
    result = merge(inputs, varying)
    keeps_only_lane = table in (_TABLES["and"], 0x40) and any(0 < (value.constant or 0) < wave_size for value in inputs)
    return result._replace(certain=True) if varying and keeps_only_lane else result


def _compare(relation: str, left: Value, right: Value) -> Value:
    if left.constant is not None:
        left, right, relation = right, left, {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}.get(relation, relation)
    if right.constant is None or left.varying in (0, ALL_BITS):
        return merge((left, right))
    # `threadIdx.x < 128` splits no wave.
    bound = right.constant + (relation in ("le", "gt"))
    if relation not in ("eq", "ne") and bound % (1 << left.varying.bit_length()) == 0:
        return UNIFORM
    return Value(ALL_BITS, certain=True)


_TABLES = {"and": 0xC0, "or": 0xFC, "xor": 0x3C, "and_or": 0xEA, "or3": 0xFE, "xor3": 0x96, "bfi": 0xCA}


@cache
def _operation(opcode: str) -> str:
    """`v_add_co_ci_u32_e64` is an `add`. What works on floats, or on parts of registers, is not followed."""
    match = re.fullmatch(r"v_(?:dual_)?(\w+?)(_co|_nc|_ci)*(_[biu]\d+)+(_e32|_e64)?", opcode)
    return match[1] if match else ""


def evaluate(instruction: Instruction, sources: Sequence[Value], wave_size: int) -> Value:
    name = _operation(instruction.opcode)
    if name.startswith("mbcnt"):
        return Value(wave_size - 1, certain=True)
    if name in ("mov", "accvgpr_read", "accvgpr_write", "accvgpr_mov"):
        return sources[0]
    if name in ("readfirstlane", "readlane") or not any(source.varying for source in sources):
        return UNIFORM
    if name in _TABLES:
        return _bitwise(_TABLES[name], sources, wave_size)
    if name.startswith("bitop"):
        return _bitwise(int(instruction.modifier("bitop3", "0"), 0), sources, wave_size)
    if name.startswith("cmp") and len(sources) == 2:
        return _compare(name.partition("_")[2], *sources)
    if name in ("add", "addc", "add3", "sub", "subb", "subrev", "subbrev", "not"):
        return _add(*sources[: 3 if name == "add3" else 2])
    if name in ("lshlrev", "lshrrev", "ashrrev"):
        return _shift(sources[1], sources[0], left=name == "lshlrev")
    if name in ("lshl_add", "lshl_or"):
        return _add(_shift(sources[0], sources[1], left=True), sources[2])
    if name == "add_lshl":
        return _shift(_add(*sources[:2]), sources[2], left=True)
    if name == "mad":
        return _add(merge(sources[:2]), sources[2])
    if name == "bfe" and sources[2].constant is not None:
        field = Value(constant=(1 << sources[2].constant % 32) - 1)
        moved = _shift(sources[0], sources[1], left=False)
        return _bitwise(_TABLES["and"], (moved, field), wave_size)
    if name == "cndmask" and not any(condition.varying for condition in sources[2:]):
        return _add(*sources[:2])
    # A value that moves between lanes may be on its way to being the same in all.
    return DOUBTFUL if "dpp" in instruction.opcode or "permlane" in instruction.opcode else merge(sources)
