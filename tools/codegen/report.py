#!/usr/bin/env python3
"""Count what hipcc makes of kernels.hip, beside rocWMMA's recorded counts. Nothing is run.

Prints ours / rocWMMA for each target, as a geometric mean over the kernels: lower is better.
Exits non-zero if a kernel fails the audit, loops over its lanes, or needs more loads than its layouts should.
"""

import argparse
import csv
import re
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "audit"))

from mfmafrag_audit import Function, Instruction, Kind, audit, compile_and_read, describe_finding

HERE = Path(__file__).resolve().parent
TARGETS = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"]
COMPARED = ["loop_overhead", "loop_memory", "loop_matrix", "instructions", "registers"]
RECORDED = [*COMPARED, "scratch"]


@dataclass
class Counts:
    loop_overhead: int
    loop_memory: int
    loop_matrix: int
    instructions: int
    registers: int
    scratch: int
    loop_loads: int
    lane_loops: int


def main_loop(kernel: Function) -> list[Instruction]:
    """The longest stretch that ends in a backward branch and holds a matrix instruction."""
    loops = [kernel.instructions[start : end + 1] for end, start in kernel.targets.items() if start <= end]
    return max((loop for loop in loops if count(loop, Kind.MATRIX)), key=len)


def count(code: list[Instruction], *kinds: Kind) -> int:
    return sum(instruction.kind in kinds for instruction in code)


def count_opcodes(code: list[Instruction], pattern: str) -> int:
    return sum(1 for instruction in code if re.match(pattern, instruction.opcode))


def count_work(code: list[Instruction]) -> int:
    """All but waits and hints, whose number says little about the time that they take."""
    return len(code) - count(code, Kind.WAIT) + count_opcodes(code, "s_barrier_wait")


def measure(kernel: Function) -> Counts:
    loop = main_loop(kernel)
    return Counts(
        loop_overhead=count_work(loop) - count(loop, Kind.MATRIX),
        loop_memory=count(loop, Kind.MEMORY, Kind.LDS),
        loop_matrix=count(loop, Kind.MATRIX),
        instructions=count_work(kernel.instructions),
        registers=kernel.registers,
        scratch=kernel.scratch,
        loop_loads=count_opcodes(loop, r"(global|flat|buffer)_load|ds_(read|load)"),
        lane_loops=count_opcodes(kernel.instructions, "s_and_saveexec"),
    )


def compile_for(target: str, compiler: str, folders: list[Path]) -> list[Function]:
    """mfmafrag keeps its rocwmma/ in mfmafrag/compat/, and rocWMMA has it in the folder itself."""
    options = [f"-I{path}" for folder in folders for path in (folder / "mfmafrag/compat", folder)]
    return [code for code in compile_and_read(compiler, HERE / "kernels.hip", target, *options) if code.is_kernel]


def record(file: Path, targets: list[str], compiler: str, folders: list[Path]) -> None:
    rows = [["arch", "kernel", *RECORDED]]
    for target in targets:
        for kernel in compile_for(target, compiler, folders):
            counts = asdict(measure(kernel))
            rows.append([target, kernel.name, *(counts[name] for name in RECORDED)])
    with file.open("w", newline="") as table:
        csv.writer(table, delimiter="\t", lineterminator="\n").writerows(rows)


def loads_needed(target: str, kernel: str) -> int:
    """The loads in one step if each is 16 bytes wide, or as wide as a lane's run of elements, and a word at least."""
    lanes = 64 if target.startswith("gfx9") else 32
    groups = lanes // 16  # The lanes that share out a row's K.

    def operand(side: int, k: int, size: int, contiguous_in_k: bool, waves: int = 1) -> int:
        tiles, share = side // 16, k // (groups * waves)
        return tiles * share * size // min(16, max(4, size * (share if contiguous_in_k else tiles)))

    if kernel.startswith("staged"):
        from_global = operand(128, 32, 2, kernel[-2] == "t", 4) + operand(128, 32, 2, kernel[-1] == "n", 4)
        return from_global + 2 * operand(64, 32, 2, True)
    if kernel.startswith("unrolled"):
        return operand(16, 128, 2, False) * int(kernel.split("_")[1].split("x")[0]) // 64
    element, shape, layouts = kernel.split("_")
    m, n, k = map(int, shape.split("x"))
    size = 1 if element == "i8" else 2
    return operand(m, k, size, layouts[0] == "t") + operand(n, k, size, layouts[1] == "n")


def faults(target: str, kernel: str, counts: Counts) -> list[str]:
    needed = loads_needed(target, kernel)
    checks = [
        (counts.lane_loops > 0, "loops over its lanes for an address that should be scalar"),
        (counts.loop_loads > needed, f"lost a wide load: {counts.loop_loads} loads where {needed} would do"),
    ]
    return [f"{target} {kernel}: {message}" for failed, message in checks if failed]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--compiler", default="hipcc")
    parser.add_argument(
        "--include", type=Path, action="append", help="an include folder of mfmafrag or of rocWMMA; may be repeated"
    )
    parser.add_argument("--record", type=Path, metavar="FILE", help="only write the counts, in rocwmma.tsv's format")
    parser.add_argument("--kernels", action="store_true", help="also print each kernel's own counts")
    arguments = parser.parse_args()
    folders = arguments.include or [HERE.parents[1] / "include"]
    # The compiler would otherwise find ROCm's own rocWMMA, and count that.
    if not any(
        (folder / path / "rocwmma/rocwmma.hpp").exists() for folder in folders for path in (".", "mfmafrag/compat")
    ):
        parser.error("no include folder has rocwmma/rocwmma.hpp or mfmafrag/compat/rocwmma/rocwmma.hpp")
    if arguments.record:
        record(arguments.record, arguments.targets, arguments.compiler, folders)
        return 0
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"rocWMMA's counts are not recorded for {', '.join(sorted(unknown))}")
    with (HERE / "rocwmma.tsv").open() as table:
        recorded = list(csv.DictReader(table, delimiter="\t"))

    found: list[str] = []
    print("| target |", " | ".join(COMPARED), "| worst loop_overhead | scratch |")
    print("|---" * (len(COMPARED) + 3) + "|")
    for target in arguments.targets:
        kernels = compile_for(target, arguments.compiler, folders)
        ours = {kernel.name: measure(kernel) for kernel in kernels}
        found += [describe_finding("kernels.s", kernel, finding) for kernel in kernels for finding in audit(kernel)]
        rows = [row for row in recorded if row["arch"] == target]
        ratios = {name: [getattr(ours[row["kernel"]], name) / int(row[name]) for row in rows] for name in COMPARED}
        means = " | ".join(f"{geometric_mean(values):.2f}" for values in ratios.values())
        scratch = sum(counts.scratch for counts in ours.values())
        print(f"| {target} | {means} | {max(ratios['loop_overhead']):.2f} | {scratch} |", flush=True)
        for kernel, counts in ours.items():
            found += faults(target, kernel, counts)
            if arguments.kernels:
                print(f"    {kernel:17}", *(f"{name}={value}" for name, value in asdict(counts).items()))
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
