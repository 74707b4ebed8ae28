"""Compiles gemm for one AMD GPU, audits it, checks each tile's main loop, and prints the large tile's counts.

Usage: check_main_loop.py HIPCC GPU [COMPILER OPTION...]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/audit"))

from mfmafrag_audit import Function, Kind, Loop, audit, compile_and_read, describe_finding, find_loops
from mfmafrag_audit.registers import VECTOR, numbers_of

HERE = Path(__file__).resolve().parent
# 16 bytes a lane, or a transposing load, whose widest form has 8 on gfx950.
WIDE = ("_b128", "_dwordx4", "_tr_b16", "_tr_b8", "_tr8_b64")
TAKE_TURNS = ("gfx90a", "gfx942", "gfx950")
RDNA = ("gfx1100", "gfx1201")
LONGEST_LATENCY = 3000  # Cycles: about twice what a load from memory takes.
TILES = ("large", "medium", "small", "thin")


def faults_of_any_tile(loop: Loop, *, reads_wide: bool) -> Iterator[str]:
    loads = [instruction for instruction in loop.instructions if instruction.is_global_load]
    lds = [
        instruction for instruction in loop.instructions if re.match("ds_(read|load|write|store)", instruction.opcode)
    ]
    if not loads or not lds:
        yield "it does not copy from global memory to LDS"
    yield from (f"narrow access: {each.text}" for each in loads + lds * reads_wide if not each.opcode.endswith(WIDE))
    if loop.figures["early_waits"]:
        yield "global loads are waited for before the last matrix instruction"
    if any(re.match("buffer_gl._inv|global_inv|buffer_inv", instruction.opcode) for instruction in loop.instructions):
        yield "a barrier invalidates a cache"


def registers_of(loop: Loop) -> int:
    """The vector registers that it names. An epilogue may well use all that there are."""
    named = 0
    for instruction in loop.instructions:
        named |= instruction.reads | instruction.writes
    return len(numbers_of(named & VECTOR))


def faults_of_large_tile(gpu: str, kernel: Function, loop: Loop, *, is_adjacent: bool) -> Iterator[str]:
    figures = loop.figures
    counts = ", ".join(
        f"{1000 * (figures[kind] or 0) / loop.matrix_cycles:.0f} {kind}" for kind in ("vector", "scalar", "lds")
    )
    print(f"  for 1000 matrix cycles {counts}; {figures['ahead']} ahead; {registers_of(loop)} registers")
    if (kernel.occupancy or 0) < 2:
        yield "fewer than two waves a SIMD"
    if (figures["ahead"] or 0) < min(loop.matrix_cycles // 2, LONGEST_LATENCY):
        yield "a load is issued too shortly before its wait"
    if gpu in TAKE_TURNS and figures["barriers"] != 4:
        yield "its waves do not take turns"
    if gpu in RDNA and registers_of(loop) > 240:
        yield "it leaves no registers for an epilogue"
    if gpu in RDNA and is_adjacent and figures["vector"]:
        yield "it has vector instructions, which WMMA cannot overlap"
    for other in find_loops(kernel):
        if any(re.match("(buffer|global)_store", each.opcode) for each in other.instructions):
            yield "the epilogue is a loop"


def faults_of_kernel(gpu: str, kernel: Function, tile: str, *, is_adjacent: bool) -> Iterator[str]:
    # The loop for the end of K branches around its loads.
    loops = [loop for loop in find_loops(kernel) if loop.figures["barriers"] and loop.figures["branches"] == 1]
    if len(loops) != 1 or not any(instruction.kind is Kind.MATRIX for instruction in loops[0].instructions):
        yield "not exactly one main loop"
        return
    yield from faults_of_any_tile(loops[0], reads_wide=is_adjacent or tile == "large")
    if tile == "large":
        yield from faults_of_large_tile(gpu, kernel, loops[0], is_adjacent=is_adjacent)


def main() -> int:
    hipcc, gpu, *options = sys.argv[1:]
    functions = compile_and_read(hipcc, HERE / "main_loop.hip", gpu, f"-I{HERE.parents[1] / 'include'}", *options)
    faults = [describe_finding("main_loop.s", code, finding) for code in functions for finding in audit(code)]
    kernels = [function for function in functions if "gemm_kernel" in function.name]
    if len(kernels) != 2 * len(TILES):
        faults.append("a kernel is missing")
    for kernel in kernels:
        tile = TILES[int(re.split("tile_classE", kernel.name)[1][0])]
        layout = "strided" if "bias_and_gelu" in kernel.name else "adjacent"
        print(f"{gpu}, {tile} tile, operands {layout} along K")
        found = faults_of_kernel(gpu, kernel, tile, is_adjacent=layout == "adjacent")
        faults += dict.fromkeys(f"{tile}, {layout}: {fault}" for fault in found)
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
