"""Compiles the tuned GEMM for one AMD GPU, audits it, checks its main loops, and prints their instruction counts.

Usage: check_main_loop.py HIPCC GPU [COMPILER OPTION...]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/audit"))

from mfmafrag_audit import Function, Kind, Loop, audit, compile_and_read, describe_finding, find_loops

HERE = Path(__file__).resolve().parent
# 16 bytes a lane, or a transposing load, whose widest form has 8 on gfx950.
WIDE = ("_b128", "_dwordx4", "_tr_b16", "_tr_b8", "_tr8_b64")


def faults_of_loop(loop: Loop) -> Iterator[str]:
    if loop.figures["barriers"] != 1:
        yield "not exactly one barrier"
        return
    start = [instruction.kind for instruction in loop.instructions].index(Kind.BARRIER)
    stage = loop.instructions[start:] + loop.instructions[:start]
    matrix = [i for i, instruction in enumerate(stage) if instruction.kind is Kind.MATRIX]
    loads = [i for i, instruction in enumerate(stage) if instruction.is_global_load]
    lds = [i for i, instruction in enumerate(stage) if re.match("ds_(read|load|write|store)", instruction.opcode)]
    if not loads or not lds:
        yield "it does not copy from global memory to LDS"
        return
    yield from (f"narrow access: {stage[i].text}" for i in loads + lds if not stage[i].opcode.endswith(WIDE))
    if loads[-1] > matrix[len(matrix) // 2]:
        yield "a global load is issued after half of the matrix instructions"
    if loop.figures["early_waits"]:
        yield "global loads are waited for before the last matrix instruction"


def faults_of_kernel(kernel: Function) -> Iterator[str]:
    print(f"  {kernel.registers} registers, {kernel.occupancy} waves a SIMD")
    if (kernel.occupancy or 0) < 2:
        yield "fewer than two waves a SIMD"
    # The loop for the matrices' edges branches around its loads.
    loops = [loop for loop in find_loops(kernel) if loop.matrix_cycles and loop.figures["branches"] == 1]
    if not loops:
        yield "no main loop was found"
    for loop in loops:
        kinds = [instruction.kind for instruction in loop.instructions if instruction.kind is not Kind.WAIT]
        matrix = kinds.count(Kind.MATRIX)
        print(f"  main loop: {matrix} matrix instructions of {len(kinds)} ({matrix / len(kinds):.0%})")
        yield from faults_of_loop(loop)


def main() -> int:
    hipcc, gpu, *options = sys.argv[1:]
    functions = compile_and_read(hipcc, HERE / "main_loop.hip", gpu, f"-I{HERE.parents[1] / 'include'}", *options)
    adjacent, strided = (function for function in functions if "gemm_kernel" in function.name)
    faults = [describe_finding("main_loop.s", code, finding) for code in functions for finding in audit(code)]
    for name, kernel in (("adjacent", adjacent), ("strided", strided)):
        print(f"{gpu}, operands {name} along K:")
        faults += dict.fromkeys(f"{name}: {fault}" for fault in faults_of_kernel(kernel))
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
