"""Reads AMD machine code, finds faults that the source does not show, and counts its loops. See docs/audit.md."""

from .audit import RULES, audit
from .code import Finding, Function
from .errors import InputError
from .instruction import Instruction, Kind
from .loops import Loop, find_loops
from .output import describe_finding
from .read_assembly import compile_and_read, read_assembly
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
    "compile_and_read",
    "describe_finding",
    "find_loops",
    "read_assembly",
    "read_binary",
]
