"""Holds a loop with row_bounds to no branch, and to 1.15 of the instructions of the same loop without bounds.

Usage: check_bounded_loops.py HIPCC GPU [COMPILER OPTION...]
"""

import sys
from pathlib import Path

from mfmafrag_audit import Function, Kind, Loop, compile_and_read, find_loops

HERE = Path(__file__).resolve().parent


def main_loop(kernel: Function) -> Loop:
    return next(loop for loop in find_loops(kernel) if loop.is_main)


def length(loop: Loop) -> int:
    return sum(instruction.kind is not Kind.WAIT for instruction in loop.instructions)


def main() -> int:
    hipcc, gpu, *options = sys.argv[1:]
    kernels = compile_and_read(hipcc, HERE / "bounded_loops.hip", gpu, f"-I{HERE.parents[1] / 'include'}", *options)
    loops = [main_loop(kernel) for kernel in kernels]
    failed = False
    for route, plain, bounded in zip(("load", "gather", "copy"), loops[::2], loops[1::2], strict=True):
        holds = bounded.figures["branches"] == 1 and length(bounded) <= 1.15 * length(plain)
        print(f"{route}: {length(bounded)} instructions against {length(plain)}{'' if holds else ': FAILED'}")
        failed |= not holds
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
