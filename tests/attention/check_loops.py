"""Compiles the attention kernels for one AMD GPU, audits them, and checks that no loop waits for its own loads.

Usage: check_loops.py HIPCC GPU HEAD_SIZE
"""

import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT / "tools/audit"))

from mfmafrag_audit import Function, audit, compile_and_read, describe_finding, find_loops  # noqa: E402


def faults_of(kernel: Function, gpu: str) -> Iterator[str]:
    yield from (describe_finding("kernels.s", kernel, finding) for finding in audit(kernel))
    loops = [loop for loop in find_loops(kernel) if loop.loads and loop.matrix_cycles]
    takes_turns = "forward" in kernel.name and gpu.startswith("gfx9") and gpu != "gfx908"
    expected = 2 if takes_turns else 1  # One for each half of the waves.
    if len(loops) != expected:
        yield f"it has {len(loops)} main loops, not {expected}"
    for loop in loops:
        print(f"{kernel.name}: vector {loop.figures['vector']}, ahead {loop.figures['ahead']}")
        if loop.figures["early_waits"]:
            yield "the next keys are waited for before the last matrix instruction"


def main() -> int:
    hipcc, gpu, head_size = sys.argv[1:]
    options = [f"-I{ROOT}", f"-I{ROOT / 'include'}", f"-DHEAD_SIZE={head_size}"]
    kernels = compile_and_read(hipcc, HERE / "kernels.hip", gpu, *options)
    faults = [f"{kernel.name}: {fault}" for kernel in kernels for fault in faults_of(kernel, gpu)]
    if len(kernels) != 4:
        faults.append("a kernel is missing")
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
