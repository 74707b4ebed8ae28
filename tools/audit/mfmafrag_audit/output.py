"""A function's figures, for people and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .code import Finding, Function
from .loops import Loop


def describe_finding(file: str, function: Function, finding: Finding) -> str:
    place, subject = "", ""
    if finding.position >= 0:
        place, subject = f":{function.place(finding.position)}", f"`{function.instructions[finding.position].text}` "
    return f"{file}{place}: {function.gpu}: {function.name}: {finding.rule}: {subject}{finding.message}"


def describe_loops(function: Function, loops: Sequence[Loop]) -> Iterator[str]:
    resources = [f"wave{function.wave_size}"]
    if function.is_kernel:
        resources += [f"{function.registers} registers", f"{function.lds} bytes of LDS"]
    if function.occupancy is not None:
        resources.append(f"{function.occupancy} waves a SIMD")
    yield f"{function.gpu}: {function.name}: {', '.join(resources)}"
    for loop in loops:
        figures = " ".join(f"{name}={value}" for name, value in loop.figures.items() if value is not None)
        yield f"  {'main ' if loop.is_main else ''}loop at {function.place(loop.positions[0])}: {figures}"
        for load in loop.loads if loop.matrix_cycles else ():
            wait = "the loop does not wait for it"
            if load.wait is not None:
                wait = f"{load.ahead} matrix cycles to its wait at {function.place(load.wait)}"
            yield f"    {function.instructions[load.position].opcode} at {function.place(load.position)}: {wait}"


def function_as_json(file: str, function: Function, findings: Sequence[Finding], loops: Sequence[Loop]) -> object:
    def place(position: int | None) -> int | None:
        return None if position is None or position < 0 else function.places[position]

    def loop_as_json(loop: Loop) -> object:
        loads = [
            {"at": place(at), "instruction": function.instructions[at].text, "wait_at": place(wait), "ahead": ahead}
            for at, wait, ahead, _ in loop.loads
        ]
        return {"at": place(loop.positions[0]), "is_main": loop.is_main, **loop.figures, "loads": loads}

    fields = ("name", "gpu", "is_kernel", "wave_size", "registers", "lds", "scratch", "occupancy")
    return {
        "file": file,
        **{name: getattr(function, name) for name in fields},
        "findings": [{"rule": rule, "at": place(position), "message": message} for rule, position, message in findings],
        "loops": [loop_as_json(loop) for loop in loops],
    }
