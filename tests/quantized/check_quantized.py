"""Compiles a kind of quantised gemm for one AMD GPU, audits it, checks each tile's main loop, and prints its counts.

Usage: check_quantized.py HIPCC GPU KIND
"""

import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT / "tools/audit"))

from mfmafrag_audit import Function, audit, compile_and_read, describe_finding, find_loops  # noqa: E402

TILES = {"0": "large", "1": "medium", "3": "thin", "4": "deep"}  # Only narrow weights have the last.


def faults_of(kernel: Function) -> Iterator[str]:
    yield from (describe_finding("main_loops.s", kernel, finding) for finding in audit(kernel))
    # The tail branches around each of its loads.
    loops = [loop for loop in find_loops(kernel) if loop.figures["barriers"] == 1 and loop.matrix_cycles]
    loops = [loop for loop in loops if (loop.figures["branches"] or 0) < (loop.figures["global_loads"] or 0)]
    if len(loops) != 1:
        yield "not exactly one main loop"
        return
    print(f"{kernel.registers} registers;", *(f"{name} {count}" for name, count in loops[0].figures.items()))
    if loops[0].figures["early_waits"]:
        yield "global loads are waited for before the last matrix instruction"


def main() -> int:
    hipcc, gpu, kind = sys.argv[1:]
    functions = compile_and_read(hipcc, HERE / "main_loops.hip", gpu, f"-I{ROOT / 'include'}", f"-DKIND={kind}")
    kernels = {TILES[each.name.split("tile_classE")[1][0]]: each for each in functions if "gemm_kernel" in each.name}
    faults = [] if len(kernels) == len(TILES) - (not kind.startswith(("int", "mxfp4_"))) else ["a kernel is missing"]
    for tile, kernel in kernels.items():
        print(f"{gpu}, {kind}, {tile}:", end=" ")
        faults += [f"{tile}: {fault}" for fault in faults_of(kernel)]
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
