"""Reads AMD machine code, finds faults that the source does not show, and counts its loops. See docs/audit.md."""

from .audit import RULES, audit
from .code import Finding, Function, InputError
from .instruction import Instruction, Kind
from .loops import Loop, find_loops
from .read_assembly import read_assembly
from .read_binary import read_binary

__all__ = [
    "RULES",
    "Finding",
    "Function",
    "InputError",
    "Instruction",
    "Kind",
    "Loop",
    "audit",
    "find_loops",
    "read_assembly",
    "read_binary",
]
