"""Sets of registers, as the bits of an integer. A vector register has two, because loads can fill half of one."""

from __future__ import annotations

import re
from functools import cache

FIRST_VECTOR, FIRST_ACCUMULATOR, END = 128, 128 + 2 * 1024, 128 + 2 * 1024 + 2 * 256

SCALAR = (1 << FIRST_VECTOR) - 1
VECTOR = ((1 << END) - 1) ^ SCALAR
ACCUMULATORS = (1 << END) - (1 << FIRST_ACCUMULATOR)
LOW_HALVES = (1 << END) // 3 & VECTOR
HIGH_HALVES = LOW_HALVES << 1

# These have the numbers that instructions encode them with.
VCC, EXEC = 3 << 106, 3 << 126
_NAMED = {"vcc": VCC, "vcc_lo": 1 << 106, "vcc_hi": 1 << 107, "exec": EXEC, "exec_lo": 1 << 126, "exec_hi": 1 << 127}
_REGISTER = re.compile(r"\b(?:([sva])(?:(\d+)(?:\.([lh]))?\b|\[(\d+)(?::(\d+))?\])|((?:vcc|exec)(?:_lo|_hi)?)\b)")


@cache
def registers_in(operand: str) -> int:
    """The registers that an operand names, as in `-|v3|` or `s[4:7]`."""
    found = 0
    for bank, single, half, low, high, name in _REGISTER.findall(operand):
        if name:
            found |= _NAMED[name]
            continue
        first = int(single or low)
        count = int(high or first) - first + 1
        if bank == "s":
            found |= ((1 << count) - 1) << first
        else:
            bits = {"l": 1, "h": 2}.get(half, (1 << 2 * count) - 1)
            found |= bits << ((FIRST_VECTOR if bank == "v" else FIRST_ACCUMULATOR) + 2 * first)
    return found


def bits_of(mask: int) -> list[int]:
    bits = []
    while mask:
        lowest = mask & -mask
        bits.append(lowest.bit_length() - 1)
        mask ^= lowest
    return bits


@cache
def numbers_of(registers: int) -> tuple[int, ...]:
    """One number for each whole register of a set: that of its first bit."""
    return tuple(dict.fromkeys(bit if bit < FIRST_VECTOR else bit & ~1 for bit in bits_of(registers)))


def vector_index(registers: int) -> int:
    """The n of the first, which is vn."""
    return (numbers_of(registers)[0] - FIRST_VECTOR) // 2


def first_name(registers: int) -> str:
    number = numbers_of(registers)[0]
    if number >= FIRST_ACCUMULATOR:
        return f"a{(number - FIRST_ACCUMULATOR) // 2}"
    if number >= FIRST_VECTOR:
        return f"v{vector_index(registers)}"
    return "vcc" if 1 << number & VCC else f"s{number}"
