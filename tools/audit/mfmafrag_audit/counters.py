"""How a wave waits for memory: which counter an access raises, and which accesses a wait completes.

A wait for a count of n lets n accesses stay in flight. Accesses of one *queue* complete in order, so one with n or
more behind it is then done. Those that complete in any order are only known to be done at a count of 0.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from .flow import CALLS
from .gpus import Family
from .instruction import Instruction, Kind


class Queue(NamedTuple):
    counter: str
    in_order: bool


def _counter(name: str, family: Family) -> str:
    """Counters go by gfx12's names. Older GPUs have fewer, each of which does the work of several."""
    if family >= Family.GFX12:
        return name
    merged = {"km": "ds", "sample": "load", "bvh": "load", "store": "store" if family >= Family.GFX10 else "load"}
    return merged.get(name, name)


def queues_of(instruction: Instruction, family: Family) -> tuple[Queue, ...]:
    return _queues_of(instruction.opcode, instruction.kind, bool(instruction.outputs), family)


@cache
def _queues_of(opcode: str, kind: Kind, returns: bool, family: Family) -> tuple[Queue, ...]:
    if kind is Kind.LDS:
        return (Queue("async" if "_async_" in opcode else "ds", True),)
    if re.match(r"s_((buffer_|scratch_)?(load|store|atomic)|mem(real)?time|sendmsg_rtn|get_barrier_state)", opcode):
        return (Queue(_counter("km", family), False),)
    if kind is not Kind.MEMORY or re.search(r"prefetch|buffer_(gl[01]_)?inv", opcode):
        return ()
    if special := re.search("tensor|async|sample|bvh", opcode.replace("gather", "sample").replace("msaa", "sample")):
        name = special[0]
    else:
        name = "load" if returns or "_load" in opcode or opcode == "global_inv" else "store"
    if opcode.startswith("flat_"):
        # Its address may be in either memory. On gfx9 the counter of the other one drops at once.
        return Queue(_counter(name, family), family >= Family.GFX10), Queue("ds", family >= Family.GFX10)
    return (Queue(_counter(name, family), True),)


_OLD_NAMES = {"vm": "load", "vs": "store", "lgkm": "ds", "exp": "exp"}
_ALL = ("load", "store", "ds", "km", "sample", "bvh", "async", "tensor")


@cache
def counts_of(instruction: Instruction, family: Family) -> dict[str, int]:
    """The count that an instruction waits for, on each counter that it waits for."""
    opcode = instruction.opcode
    if opcode in CALLS:  # A function starts by waiting for loads.
        return dict.fromkeys(("load", "ds", "km", "sample", "bvh"), 0)
    if opcode == "s_wait_idle" or opcode == "s_waitcnt" and family >= Family.GFX12:
        return dict.fromkeys(_ALL, 0)
    if opcode == "s_waitcnt":
        if named := re.findall(r"(vm|lgkm|exp)cnt\((\d+)\)", instruction.text):
            return {_OLD_NAMES[name]: int(count) for name, count in named}
        bits = instruction.immediate
        if family >= Family.GFX11:
            return {"load": bits >> 10 & 63, "ds": bits >> 4 & 63}
        return {"load": bits & 15 | bits >> 10 & 48, "ds": bits >> 8 & (63 if family is Family.GFX10 else 15)}
    if single := re.fullmatch(r"s_waitcnt_(vm|vs|lgkm)cnt", opcode):
        return {_OLD_NAMES[single[1]]: instruction.immediate}
    if split := re.fullmatch(r"s_wait_([a-z]+)cnt(_dscnt)?", opcode):
        bits = instruction.immediate
        return {split[1]: bits >> 8 & 63, "ds": bits & 63} if split[2] else {split[1]: bits}
    return {}
