"""One line of assembly: what kind of instruction it is, and which registers it reads and writes."""

from __future__ import annotations

import re
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from .errors import InputError
from .registers import EXEC, HIGH_HALVES, LOW_HALVES, SCALAR, registers_in


class Kind(Enum):
    MATRIX = "matrix"
    VECTOR = "vector"
    SCALAR = "scalar"
    LDS = "lds"
    MEMORY = "memory"
    WAIT = "waits"
    """Waits, and hints such as `s_nop` and `s_clause`."""
    BARRIER = "barriers"


class Instruction(NamedTuple):
    text: str
    opcode: str
    kind: Kind
    operands: tuple[str, ...]
    modifiers: tuple[str, ...]
    """What follows the operands, such as `offset:16`."""
    outputs: int
    """How many of the operands, from the first, are written."""
    reads: int
    writes: int
    parts: tuple[Instruction, ...] = ()
    """The two halves of a `v_dual` instruction."""

    def modifier(self, name: str, default: str) -> str:
        return next((word.partition(":")[2] for word in self.modifiers if word.startswith(name + ":")), default)

    @property
    def immediate(self) -> int:
        """The last operand, as a number."""
        try:
            return int(self.operands[-1], 0)
        except (IndexError, ValueError):
            raise InputError(f"`{self.text}` does not end in a number; audit the object instead") from None

    @property
    def is_global_load(self) -> bool:
        """Whether it loads from global memory, to registers or to LDS."""
        return bool(re.match(r"(global|buffer|tbuffer|flat|cluster|tensor)_load", self.opcode))


_KINDS = [
    (Kind.MATRIX, r"v_(mfma|smfmac|wmma|swmmac)_(?!ld_scale)"),
    (Kind.VECTOR, r"v_"),
    (Kind.LDS, r"ds_"),
    (Kind.MEMORY, r"(global|flat|buffer|tbuffer|scratch|image|cluster|tensor)_"),
    (Kind.WAIT, r"s_(wait|nop|delay_alu|clause|code_end|set_vgpr_msb|barrier_wait)"),
    (Kind.BARRIER, r"s_barrier($|_signal)"),
    (Kind.SCALAR, r""),
]
_NO_OUTPUT = re.compile(
    r"s_(cmp|bitcmp|c?branch|set_?pc|setreg|setprio|set_gpr|wait|barrier|sendmsg$|(buffer_|scratch_)?store|prefetch"
    r"|add_pc|dcache)|v_nop|ds_(write|store(?!xchg)|gws|nop)"
    r"|ds_(add|sub|rsub|inc|dec|min|max|and|or|xor|mskor|cmpst|pk_add|cond_sub)(?!.*_rtn)"
    r"|(?!ds_|[sv]_)\w+?_(store|prefetch|load_lds|load_async|load_to_lds|inv|wb|gl[01]_inv)"
)
_TWO_OUTPUTS = re.compile(
    r"v_((add|sub|subrev|addc|subb|subbrev)_co_|div_scale|mad_(co_)?[iu]64_|swap|permlane\d+_swap)"
)
_ADDS_TO_OUTPUT = re.compile(r"v_(\w*mac_|dot\dc|smfmac|swmmac|swap|permlane\d+_swap)|s_(addk|mulk|cmov|bitset|fmac)")
_RETURNS = {"glc", "sc0", "th:TH_ATOMIC_RETURN", "th:TH_ATOMIC_NT_RETURN", "th:TH_ATOMIC_RT_RETURN"}
# gfx1250 reaches its registers above 255 through a mode, and LLVM prints the one that is meant: `v0 /*v256*/`.
_HIGH_REGISTER = re.compile(r"v(?:\d+(?:\.[lh])?|\[[\d:]+\]) /\*(v[^*]+)\*/")
_COMMA = re.compile(r",\s*(?![^\[(]*[\])])")


class _Form(NamedTuple):
    kind: Kind
    outputs: int
    adds_to_output: bool
    writes_exec: bool
    touched: int
    """The parts of registers that it uses: all, or one half of each."""


@cache
def _form(opcode: str) -> _Form:
    kind = next(kind for kind, pattern in _KINDS if re.match(pattern, opcode))
    outputs = 0 if _NO_OUTPUT.match(opcode) else 2 if _TWO_OUTPUTS.match(opcode) else 1
    touched = -1
    if kind in (Kind.LDS, Kind.MEMORY) and re.search(r"_d16(?!_\w*xy)|(store|write)_(b8|b16|byte|short)$", opcode):
        touched = SCALAR | (HIGH_HALVES if "_hi" in opcode else LOW_HALVES)
    writes_exec = bool(re.search("v_cmpx|saveexec|wrexec", opcode))
    return _Form(kind, outputs, bool(_ADDS_TO_OUTPUT.match(opcode.replace("_dual", ""))), writes_exec, touched)


@lru_cache(maxsize=1 << 18)
def decode(text: str) -> Instruction:
    if "::" in text:
        first, second = (decode(part.strip()) for part in text.split("::"))
        reads, writes = first.reads | second.reads, first.writes | second.writes
        return first._replace(text=text, reads=reads, writes=writes, parts=(first, second))
    opcode, _, rest = (_HIGH_REGISTER.sub(r"\1", text) if "/*" in text else text).partition(" ")
    kind, outputs, adds_to_output, writes_exec, touched = _form(opcode)
    operands: list[str] = []
    modifiers: list[str] = []
    if rest:
        operands = _COMMA.split(rest)
        operands[-1], *modifiers = operands[-1].split()
    if "lds" in modifiers or "atomic" in opcode and kind is not Kind.LDS and _RETURNS.isdisjoint(modifiers):
        outputs = 0
    elif writes_exec and kind is Kind.VECTOR and len(operands) == 2:
        outputs = 0  # From gfx10 on, v_cmpx writes nothing but EXEC.
    reads, writes = 0, EXEC if writes_exec else 0
    for operand in operands[:outputs]:
        writes |= registers_in(operand)
    for operand in operands[0 if adds_to_output else outputs :]:
        reads |= registers_in(operand)
    if touched != -1:
        reads, writes = (reads, writes & touched) if outputs else (reads & touched, writes)
    return Instruction(text, opcode, kind, tuple(operands), tuple(modifiers), outputs, reads, writes)
