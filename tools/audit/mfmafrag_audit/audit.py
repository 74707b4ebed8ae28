"""The rules, and running them on a function."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from .cdna_hazards import check_half_register, check_shift_amount, check_store_data
from .code import Finding, Function
from .dual_issue import check_dual_issue
from .errors import InputError
from .exec_mask import check_exec_mask
from .flow import JUMPS
from .gfx1250_hazards import check_overlaps, check_start
from .in_flight import check_in_flight
from .wait_states import check_wait_states


def _check_kernel(function: Function) -> Iterator[Finding]:
    if function.scratch:
        yield Finding("scratch", -1, f"uses {function.scratch} bytes of scratch memory")
    elif function.dynamic_stack:
        yield Finding("scratch", -1, "uses scratch memory for a stack of unknown size")
    if function.missing_on_host:
        message = "the host pass has no such kernel. Do its template arguments depend on the target?"
        yield Finding("host-name", -1, message)


_CHECKS = {
    check_exec_mask: ("narrow-exec",),
    check_in_flight: ("load-in-flight", "barrier-lds-read", "barrier-lds-write", "barrier-store"),
    check_wait_states: ("wait-states",),
    check_dual_issue: ("dual-issue", "dual-issue-lanes"),
    check_overlaps: ("wmma-overlap", "trans-overlap"),
    check_start: ("unclaused-start",),
    check_store_data: ("store-data",),
    check_shift_amount: ("shift-amount",),
    check_half_register: ("half-register",),
    _check_kernel: ("scratch", "host-name"),
}
RULES = tuple(rule for rules in _CHECKS.values() for rule in rules)
# A compiler breaks these in ordinary code, where no library can stop it.
COMPILERS_OWN = ("dual-issue", "trans-overlap", "unclaused-start", "half-register")
AVOIDABLE = tuple(rule for rule in RULES if rule not in COMPILERS_OWN)


def audit(function: Function, rules: Collection[str] = AVOIDABLE) -> list[Finding]:
    """What `function` breaks of `rules`: at most one finding for each rule and instruction."""
    for position in (function.graph.end[block] - 1 for block in function.graph.blocks if function.is_kernel):
        # In any other function such a jump is the return.
        if function.instructions[position].opcode in JUMPS and position not in function.targets:
            raise InputError(f"{function.name}: cannot follow {function.cite(position)}")
    findings = {
        (finding.position, finding.rule): finding
        for check, checked in _CHECKS.items()
        if any(rule in rules for rule in checked)
        for finding in check(function)
        if finding.rule in rules
    }
    return [findings[key] for key in sorted(findings)]
