"""Compiles the tuned GEMM for one AMD GPU, checks its main loops, and prints their instruction counts.

Usage: check_main_loop.py HIPCC GPU [COMPILER OPTION...]
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

MATRIX = re.compile(r"v_(mfma|wmma)_")
GLOBAL_LOAD = re.compile(r"(global|buffer|flat)_load_")
LDS_ACCESS = re.compile(r"ds_(read|load|write|store)")
# 16 bytes a lane, or a transposing load, whose widest form has 8 on gfx950.
WIDE = re.compile(r"\S+(_b128|_dwordx4|_tr_b16|_tr_b8|_tr8_b64)\b")
WAIT_FOR_GLOBAL = re.compile(r"s_waitcnt .*vmcnt|s_wait_(loadcnt|asynccnt)")
WAIT_FOR_ALL_LDS = re.compile(r"s_waitcnt .*lgkmcnt\(0\)|s_wait_(\w+_)?dscnt (0x)?0$")
BARRIER = re.compile(r"s_barrier($|_signal)")
BOOKKEEPING = re.compile(r"s_(wait|nop|delay_alu|clause)")


def compile_kernels(hipcc: str, gpu: str, options: list[str]) -> list[str]:
    """Each kernel's assembly, with the compiler's comments on its resources."""
    folder = Path(__file__).resolve().parent
    command = [
        hipcc,
        "-std=c++17",
        "-O3",
        "-w",
        f"-I{folder.parents[1] / 'include'}",
        f"--offload-arch={gpu}",
    ]
    command += ["--offload-device-only", "--no-gpu-bundle-output", "-S", "-o", "-", *options]
    text = subprocess.check_output([*command, str(folder / "main_loop.hip")], text=True)
    return re.findall(r"^_Z\w*gemm_kernel\w*:.*?; Occupancy: \d+", text, re.DOTALL | re.MULTILINE)


def main_loops(kernel: str) -> Iterator[list[str]]:
    """The loops that multiply and hold no other branch, each turned to start at its barrier."""
    for block in re.split(r"^(?=\.LBB\w+:)", kernel, flags=re.MULTILINE)[1:]:
        label, *lines = [line.split(";")[0].strip() for line in block.splitlines()]
        code = [line for line in lines if line and not line.startswith(".")]
        end = next((i for i, line in enumerate(code) if "branch" in line), None)
        if end is not None and code[end].endswith(" " + label.rstrip(":")) and positions(code[:end], MATRIX):
            start = positions(code, BARRIER)[0]
            yield code[start : end + 1] + code[:start]


def positions(code: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [i for i, line in enumerate(code) if pattern.match(line)]


def faults_of_loop(loop: list[str]) -> Iterator[str]:
    matrix, loads, lds = (positions(loop, pattern) for pattern in (MATRIX, GLOBAL_LOAD, LDS_ACCESS))
    if not loads or not lds:
        yield "it does not copy from global memory to LDS"
        return
    yield from (f"narrow access: {loop[i]}" for i in loads + lds if not WIDE.match(loop[i]))
    if len(positions(loop, BARRIER)) != 1:
        yield "more than one barrier"
    if loads[-1] > matrix[len(matrix) // 2]:
        yield "a global load is issued after half of the matrix instructions"
    if any(loads[0] < i < matrix[-1] for i in positions(loop, WAIT_FOR_GLOBAL)):
        yield "global loads are waited for before the last matrix instruction"
    if not any(i > lds[-1] for i in positions(loop, WAIT_FOR_ALL_LDS)):
        yield "the barrier does not wait for the accesses to LDS"


def resource(kernel: str, name: str) -> int:
    return int(re.findall(rf"; {name}: (\d+)", kernel)[0])


def faults_of_kernel(kernel: str) -> Iterator[str]:
    registers = resource(kernel, "TotalNumVgprs" if "TotalNumVgprs" in kernel else "NumVgprs")
    print(f"  {registers} registers, {resource(kernel, 'Occupancy')} waves a SIMD")
    if resource(kernel, "ScratchSize") != 0:
        yield "it uses scratch memory"
    if resource(kernel, "Occupancy") < 2:
        yield "fewer than two waves a SIMD"
    loops = list(main_loops(kernel))
    if not loops:
        yield "no main loop was found"
    for loop in loops:
        matrix, total = len(positions(loop, MATRIX)), len(loop) - len(positions(loop, BOOKKEEPING))
        print(f"  main loop: {matrix} matrix instructions of {total} ({matrix / total:.0%})")
        yield from faults_of_loop(loop)


def main() -> int:
    hipcc, gpu, *options = sys.argv[1:]
    kernels = compile_kernels(hipcc, gpu, options)
    faults = 0
    for name, kernel in zip(("adjacent", "strided"), kernels, strict=True):
        print(f"{gpu}, operands {name} along K:")
        for fault in dict.fromkeys(faults_of_kernel(kernel)):
            print(f"  FAILED: {fault}")
            faults += 1
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
