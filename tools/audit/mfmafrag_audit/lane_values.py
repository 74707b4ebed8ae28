"""Which bits of an instruction's result differ between the lanes of a wave.

The compiler takes all that comes from `threadIdx` to differ, and so guards even `if (threadIdx.x / 64 == 0)` with
EXEC. Following single bits tells that from `if (threadIdx.x % 2)`. Only constants are taken to carry, since what
programs add to a thread's index at run time before they divide it is a multiple of the wave size.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from .instruction import Instruction

ALL_BITS = 0xFFFFFFFF
SIGN = 1 << 31
"""It varies only in a value whose bits are no longer followed."""
_LARGEST_WAVE = 64


class Value(NamedTuple):
    varying: int = 0
    """The bits that may differ between lanes. Of a mask with a bit for each lane: whether those may differ."""
    certain: bool = False
    """Whether they must be taken to. After a division, or a move between lanes, all lanes may agree again."""
    constant: int | None = None
    alignment: int = 1
    """Of a value that does not vary: a power of two that divides it, up to the largest wave size."""
    by_row: int = 0
    """The bits that come from `threadIdx.y` or `z`. They vary only if rows of the block share a wave."""
    is_flattened: bool = False
    """Whether it combines `threadIdx.x` with those, as a thread's number in its block does."""

    @property
    def may_differ(self) -> bool:
        return bool(self.varying or self.by_row)


UNIFORM = Value()
DOUBTFUL = Value(ALL_BITS)
DIFFERENT = Value(ALL_BITS, certain=True)


def lowest_bit(bits: int) -> int:
    return bits & -bits


def number(constant: int) -> Value:
    return Value(constant=constant & ALL_BITS, alignment=lowest_bit(constant | _LARGEST_WAVE))


def either(values: Sequence[Value]) -> Value:
    """What is one of `values`, by the path taken. Masks combine so too: one that splits a wave is enough."""
    return Value(
        reduce(or_, (value.varying for value in values), 0),
        any(value.certain for value in values),
        alignment=min((value.alignment for value in values), default=1),
        by_row=reduce(or_, (value.by_row for value in values), 0),
        is_flattened=any(value.is_flattened for value in values),
    )


def _merge(values: Sequence[Value], varying: int | None = None) -> Value:
    """A result that depends on all of `values`. Unless told otherwise, any bit of it varies if one of theirs does."""
    if varying is None:
        varying = ALL_BITS if any(value.varying for value in values) else 0
    certain = all(value.certain for value in values if value.varying)
    return Value(varying & ALL_BITS, certain) if varying & ALL_BITS else UNIFORM


def loaded_from(address: Sequence[Value]) -> Value:
    """A load gives all lanes the same if they have one address."""
    return _merge(address)._replace(by_row=ALL_BITS if any(part.by_row for part in address) else 0)


def _combine(*terms: Value) -> Value:
    return _merge(terms, reduce(or_, (term.varying for term in terms)))


def _add(*terms: Value) -> Value:
    total = _combine(*terms)
    if any((term.constant or 0) & total.varying for term in terms):
        return total._replace(varying=total.varying | (SIGN - 1) & -lowest_bit(total.varying))
    return total


def _subtract(left: Value, right: Value) -> Value:
    if left.certain and not left.varying & SIGN and right.varying and not right.certain:
        return left  # The remainder of a division has the lane's bits again.
    difference = _combine(left, right)
    # The first thread of a wave is `threadIdx.x - __lane_id()`.
    return difference._replace(certain=False) if left.varying == right.varying < SIGN else difference


def _shift(value: Value, amount: Value, left: bool) -> Value:
    if amount.constant is None:
        result = _merge((value, amount))
    else:
        count = amount.constant % 64
        result = _merge((value,), value.varying << count if left else value.varying >> count)
    may_divide = not left and (value.varying & SIGN or amount.constant is None and not amount.varying)
    return result._replace(certain=False) if may_divide else result


def _multiply(first: Value, second: Value) -> Value:
    for value, factor in ((first, second.constant), (second, first.constant)):
        if factor and factor == lowest_bit(factor):
            return _merge((value,), value.varying * factor)
    return _merge((first, second))


def _bitwise(table: int, inputs: Sequence[Value]) -> Value:
    """Bit 4a + 2b + c of `table` is the result for the input bits a, b and c."""
    inputs = [*inputs, number(0)][:3]
    varying = 0
    for row in range(8):
        possible = ALL_BITS  # The bits at which the constants among the inputs allow this row.
        for value, weight in zip(inputs, (4, 2, 1)):
            if value.constant is not None:
                possible &= value.constant if row & weight else ~value.constant
        for value, weight in zip(inputs, (4, 2, 1)):
            if (table >> row ^ table >> (row ^ weight)) & 1:
                varying |= value.varying & possible
    return _merge(inputs, varying)


def part_of(value: Value, first: int, bits: int) -> Value:
    """As an instruction reads one half or one byte of a register."""
    mask = (1 << bits) - 1
    if value.constant is not None:
        return number(value.constant >> first & mask)
    varying = value.varying >> first & mask
    may_divide = first and value.varying & SIGN
    certain = bool(value.certain and varying and not may_divide)
    return Value(varying, certain, by_row=value.by_row >> first & mask, is_flattened=value.is_flattened)


def with_half(whole: Value, half: Value, first: int) -> Value:
    """`whole` after `half` is written to the 16 bits from `first` on."""
    kept, placed = part_of(whole, 16 - first, 16), part_of(half, 0, 16)
    return either((kept, placed))._replace(
        varying=kept.varying << 16 - first | placed.varying << first,
        alignment=1,
        by_row=kept.by_row << 16 - first | placed.by_row << first,
    )


def _compare(relation: str, left: Value, right: Value) -> Value:
    if not left.varying:
        left, right, relation = right, left, {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}.get(relation, relation)
    # Neither `threadIdx.x < 128` nor `threadIdx.x < 64 * n` splits a wave.
    if right.constant is not None:
        bound = right.constant + (relation in ("le", "gt"))
    else:
        bound = right.alignment if relation in ("lt", "ge") else 1
    is_followed = not right.varying and not left.varying & SIGN
    if is_followed and relation in ("lt", "le", "gt", "ge") and bound % (1 << left.varying.bit_length()) == 0:
        return UNIFORM
    return _merge((left, right))


_TABLES = {"and": 0xC0, "or": 0xFC, "xor": 0x3C, "and_or": 0xEA, "or3": 0xFE, "xor3": 0x96, "bfi": 0xCA}
# The steps of a division, and moves between lanes.
_MAY_AGREE = re.compile("mul_hi|trunc|floor|shr|bfe|dpp|permlane")


@cache
def operation_of(opcode: str) -> str:
    """`v_add_co_ci_u32_e64` is an `add`. What works on floats is not followed."""
    match = re.fullmatch(r"[sv]_(?:dual_)?(\w+?)(_co|_nc|_ci)*(_[biu]\d+)+(_e32|_e64|_sdwa)?", opcode)
    return match[1] if match else ""


def uniform_result(opcode: str, sources: Sequence[Value]) -> Value:
    """All that is kept of a value that does not vary is its alignment."""
    name, alignments = operation_of(opcode), [source.alignment for source in sources]
    if name in ("lshl", "lshlrev"):
        value, amount = sources[::-1] if name == "lshlrev" else sources
        alignment = value.alignment << (amount.constant or 0) % 64
    elif name in ("mul", "mulk", "mul_lo"):
        alignment = alignments[0] * alignments[1]
    elif name == "and":
        alignment = max(alignments)
    elif name in ("andn2", "and_not1") and sources[1].constant is not None:
        alignment = number(~sources[1].constant).alignment
    else:
        alignment = min(alignments) if name in ("add", "addk", "sub", "min", "max", "cselect", "readfirstlane") else 1
    return Value(alignment=min(alignment, _LARGEST_WAVE))


def _follow(instruction: Instruction, name: str, sources: Sequence[Value]) -> Value:
    if not any(source.varying for source in sources):
        return UNIFORM
    if name in _TABLES:
        return _bitwise(_TABLES[name], sources)
    if name.startswith("bitop"):
        return _bitwise(int(instruction.modifier("bitop3", "0"), 0), sources)
    if name.startswith("cmp") and len(sources) == 2:
        return _compare(name.partition("_")[2], *sources)
    if name in ("add", "addc", "add3"):
        return _add(*sources[: 3 if name == "add3" else 2])
    if name in ("sub", "subb", "subrev", "subbrev"):
        return _subtract(*(sources[1::-1] if name.endswith("rev") else sources[:2]))
    if name == "not":
        return _combine(*sources)
    if name in ("lshlrev", "lshrrev", "ashrrev"):
        return _shift(sources[1], sources[0], left=name == "lshlrev")
    if name in ("lshl_add", "lshl_or"):
        return (_add if name == "lshl_add" else _combine)(_shift(sources[0], sources[1], left=True), sources[2])
    if name == "add_lshl":
        return _shift(_add(*sources[:2]), sources[2], left=True)
    if name in ("mul", "mul_lo"):
        return _multiply(*sources)
    if name == "mad":
        is_negative = any((factor.constant or 0) & SIGN for factor in sources[:2])
        return (_subtract if is_negative else _add)(sources[2], _multiply(*sources[:2]))
    if name == "bfe" and sources[2].constant is not None:
        field = number((1 << sources[2].constant % 32) - 1)
        return _bitwise(_TABLES["and"], (_shift(sources[0], sources[1], left=False), field))
    if name == "cndmask" and not any(condition.varying for condition in sources[2:]):
        return _combine(*sources[:2])
    return DOUBTFUL if _MAY_AGREE.search(instruction.opcode) else _merge(sources)


def evaluate(instruction: Instruction, sources: Sequence[Value], wave_size: int) -> Value:
    """The result of a vector instruction. It has the bits of both `x` and `y` even where it flattens the two."""
    name = operation_of(instruction.opcode)
    if name.startswith("mbcnt"):
        return Value(wave_size - 1, certain=True)
    if name in ("mov", "accvgpr_read", "accvgpr_write", "accvgpr_mov"):
        return sources[0]
    if not any(source.may_differ for source in sources):
        return uniform_result(instruction.opcode, sources)
    if name in ("readfirstlane", "readlane"):
        return UNIFORM
    result = _follow(instruction, name, sources)
    if any(source.by_row for source in sources):
        rows = [source._replace(varying=source.by_row) for source in sources]
        result = result._replace(by_row=_follow(instruction, name, rows).varying)
    flattens = result.by_row and sum(source.may_differ for source in sources) > 1
    if result.varying and (flattens or any(source.is_flattened for source in sources)):
        return result._replace(is_flattened=True)
    return result
