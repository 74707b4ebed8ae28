"""Facts about matrix instructions: their operands, and how long they occupy the matrix unit."""

from __future__ import annotations

import re
from enum import Enum
from functools import cache
from typing import NamedTuple

from .errors import InputError
from .gpus import Family
from .instruction import Instruction
from .registers import VECTOR, numbers_of, registers_in


class Unit(Enum):
    """AMD's manuals time MFMAs by the unit that runs them."""

    XDL = "inputs narrower than f32"
    SINGLE = "f32 inputs"
    DOUBLE = "f64 inputs"


class Product(NamedTuple):
    unit: Unit
    cycles: int
    is_sparse: bool
    has_wide_a: bool
    """Whether A has four registers or more. Of the MFMAs, those that gfx950 added do."""
    d: int
    c: int
    inputs: int
    """The registers of A and B, with their scales or indices."""
    running_slots: int
    """From gfx1250 on: how many of the vector instructions that follow may run beside it."""


@cache
def product_of(instruction: Instruction, family: Family) -> Product:
    opcode = instruction.opcode.removesuffix("_e64")
    shape = re.search(r"_(\d+)x\d+x\d+(_\d+b(?=_))?_?(\w+)", opcode)
    if shape is None or len(instruction.operands) < 4:
        raise InputError(f"`{instruction.text}` is no matrix instruction that the audit knows")
    rows, has_blocks, inputs = int(shape[1]), bool(shape[2]), shape[3]
    for_f32 = Unit.SINGLE if family >= Family.GFX942 else Unit.XDL  # Before gfx942 it has no unit of its own.
    unit = {"f32": for_f32, "f64": Unit.DOUBLE}.get(inputs, Unit.XDL)
    if family >= Family.GFX10:
        cycles = _wmma_cycles(instruction, family, inputs)
    elif unit is Unit.DOUBLE:
        cycles = 16 if rows == 4 else 64 if family is Family.GFX950 else 32
    elif inputs == "f8f6f4":  # Formats 0 and 1 have eight bits, and take twice as long as the others.
        cycles = rows * (2 if min(int(instruction.modifier(name, "0")) for name in ("cbsz", "blgp")) < 2 else 1)
    else:
        cycles = rows if family >= Family.GFX942 and unit is Unit.XDL and not has_blocks else 2 * rows
    is_sparse = opcode.startswith(("v_smfmac", "v_swmmac"))
    d, *sources = (registers_in(operand) & VECTOR for operand in instruction.operands)
    c = d if is_sparse else sources.pop(2)
    input_registers = 0
    for source in sources:
        input_registers |= source
    slots = _running_slots(instruction, family, inputs) if family >= Family.GFX1250 and unit is Unit.XDL else 0
    if family is Family.GFX1251 and slots:
        cycles = 2 * slots
    return Product(unit, cycles, is_sparse, len(numbers_of(sources[0])) >= 4, d, c, input_registers, slots)


def _running_slots(instruction: Instruction, family: Family, inputs: str) -> int:
    """As LLVM's hazard recognizer has them."""
    is_integer = inputs.startswith("iu")
    is_slow = family is Family.GFX1251
    if instruction.opcode.startswith("v_swmmac"):
        return (8 if is_slow else 2) * (2 if is_integer else 1)
    formats = [instruction.modifier(f"matrix_{side}_fmt", "") for side in "ab"]
    if "16x16x64" in instruction.opcode and not is_integer or all(name.endswith("FP4") for name in formats):
        return 8 if is_slow else 1
    if inputs in ("f16", "bf16"):
        return 8 if is_slow else 4
    return 16 if is_slow else 8 if is_integer else 4


def _wmma_cycles(instruction: Instruction, family: Family, inputs: str) -> int:
    if family is Family.GFX11:
        return 16 if inputs == "iu4" else 32
    if family <= Family.GFX12:  # AMD has published no timings of gfx1170, whose instructions are gfx12's.
        return 16 if inputs in ("f16", "bf16") else 8
    # AMD has published no timings of gfx1250. These are LLVM's.
    if inputs == "f8f6f4":
        return 16 if any(instruction.modifier(f"matrix_{side}_fmt", "FP8").endswith("8") for side in "ab") else 8
    return 16 if inputs in ("iu8", "iu4", "f32", "f64") else 8
