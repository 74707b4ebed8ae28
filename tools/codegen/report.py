#!/usr/bin/env python3
"""Count what hipcc makes of kernels.hip, beside rocWMMA's recorded counts. Nothing is run.

Prints ours / rocWMMA for each target, as a geometric mean over the kernels: lower is better.
Exits non-zero if a kernel spills, loops over its lanes, or needs more loads than its layouts should.
"""

import argparse
import csv
import re
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
TARGETS = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"]
COMPARED = ["loop_overhead", "loop_memory", "loop_matrix", "instructions", "registers"]

MATRIX = r"v_(mfma|wmma)"
MEMORY = r"(global|flat|buffer|scratch|ds)_"
LOAD = r"(global|flat|buffer)_load|ds_(read|load)"
# The number of waits and hints says little about the time that they take.
UNCOUNTED = r"s_(wait|nop|delay_alu|clause|code_end|set_vgpr_msb)"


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


def count(pattern: str, lines: list[str]) -> int:
    return sum(1 for line in lines if re.match(pattern, line))


def main_loop(lines: list[str]) -> list[str]:
    """The longest stretch that ends in a backward branch and holds a matrix instruction."""
    labels = {line[:-1]: i for i, line in enumerate(lines) if line.endswith(":")}
    branches = [(labels.get(line.split()[-1], i), i) for i, line in enumerate(lines) if re.match(r"s_c?branch", line)]
    loops = [lines[start : end + 1] for start, end in branches if start < end]
    return max((loop for loop in loops if count(MATRIX, loop)), key=len)


def measure(body: str, summary: str) -> Counts:
    lines = [line.split(";")[0].strip() for line in body.splitlines()]
    loop = main_loop(lines)
    counted = rf"(?!{UNCOUNTED})[a-z]"
    return Counts(
        loop_overhead=count(counted, loop) - count(MATRIX, loop),
        loop_memory=count(MEMORY, loop),
        loop_matrix=count(MATRIX, loop),
        instructions=count(counted, lines),
        registers=max(map(int, re.findall(r"; (?:Total)?NumVgprs: (\d+)", summary))),
        scratch=int(re.findall(r"; ScratchSize: (\d+)", summary)[0]),
        loop_loads=count(LOAD, loop),
        lane_loops=count(r"s_and_saveexec", lines),
    )


def compile_for(target: str, compiler: str, include: Path) -> dict[str, Counts]:
    options = [
        "-x",
        "hip",
        "-std=c++17",
        "-O3",
        "-S",
        "--offload-device-only",
        "-Wno-unused-command-line-argument",
    ]
    command = [
        compiler,
        *options,
        f"--offload-arch={target}",
        f"-I{include}",
        str(HERE / "kernels.hip"),
        "-o",
        "-",
    ]
    assembly = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    kernels = re.findall(r"^(\w+):\s+; @\1\n(.*?)^\.Lfunc_end.*?; Kernel info:(.*?); Occupancy", assembly, re.S | re.M)
    return {name: measure(body, summary) for name, body, summary in kernels}


def loads_needed(target: str, kernel: str) -> int:
    """The loads in one step if each is 16 bytes wide, or as wide as a lane's run of elements."""
    lanes = 64 if target.startswith("gfx9") else 32
    groups = 1 if target.startswith("gfx11") else lanes // 16  # The lanes that share out a row's K.

    def operand(side: int, k: int, size: int, contiguous_in_k: bool) -> int:
        tiles, share = side // 16, k // groups
        return tiles * share * size // min(16, size * (share if contiguous_in_k else tiles))

    if kernel.startswith("staged"):
        return 2 * (128 * 32 * 2 // (4 * lanes * 16) + operand(64, 32, 2, True))
    element, shape, layouts = kernel.split("_")
    m, n, k = map(int, shape.split("x"))
    size = 1 if element == "i8" else 2
    return operand(m, k, size, layouts[0] == "t") + operand(n, k, size, layouts[1] == "n")


def faults(target: str, kernel: str, counts: Counts) -> list[str]:
    needed = loads_needed(target, kernel)
    checks = [
        (counts.scratch > 0, f"spills {counts.scratch} bytes"),
        (counts.lane_loops > 0, "loops over its lanes for an address that should be scalar"),
        (counts.loop_loads > needed, f"lost a wide load: {counts.loop_loads} loads where {needed} would do"),
    ]
    return [f"{target} {kernel}: {message}" for failed, message in checks if failed]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--compiler", default="hipcc")
    parser.add_argument("--include", type=Path, default=HERE.parent.parent / "include")
    parser.add_argument("--kernels", action="store_true", help="also print each kernel's own counts")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"rocWMMA's counts are not recorded for {', '.join(sorted(unknown))}")
    with (HERE / "rocwmma.tsv").open() as table:
        recorded = list(csv.DictReader(table, delimiter="\t"))

    found: list[str] = []
    print("| target |", " | ".join(COMPARED), "| worst loop_overhead | scratch |")
    print("|---" * (len(COMPARED) + 3) + "|")
    for target in arguments.targets:
        ours = compile_for(target, arguments.compiler, arguments.include)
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
