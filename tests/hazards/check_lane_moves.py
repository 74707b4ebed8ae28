"""On gfx11, whatever registers were allotted, nothing that the compiler wrote reads a lane move's result unawaited.

The audit finds only the pairs whose registers happen to have one parity.

Usage: check_lane_moves.py HIPCC GPU
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from mfmafrag_audit import audit, describe_finding, read_assembly

HERE = Path(__file__).resolve().parent
MOVE = re.compile(r"v_(\w+_dpp|permlane\w+) ")
WAIT = ("s_waitcnt_depctr 0xfff", "s_waitcnt_depctr depctr_va_vdst(0)")


def early_readers(assembly: str) -> Iterator[tuple[str, str]]:
    """Each move, and a compiler's instruction that reads its result, or what inline assembly made of it, unawaited."""
    fresh: dict[str, str] = {}
    is_inline = False
    for text in map(str.strip, assembly.splitlines()):
        is_inline = (is_inline or text == ";;#ASMSTART") and text != ";;#ASMEND"
        line = text.split(";")[0]
        if line.startswith(WAIT):
            fresh.clear()
        registers = re.findall(r"\bv\d+\b", line)
        for move in [fresh[register] for register in registers if register in fresh][:1]:
            if is_inline:
                fresh[registers[0]] = move
            else:
                yield move, line
        if MOVE.match(line):
            fresh[registers[0]] = line


def main() -> int:
    hipcc, gpu = sys.argv[1:]
    options = ["-std=c++17", "-O3", f"-I{HERE.parents[1] / 'include'}", f"--offload-arch={gpu}"]
    command = [hipcc, *options, "--offload-device-only", "-S", "-o", "-", str(HERE / "lane_moves.hip")]
    assembly = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    moves = [line for line in map(str.strip, assembly.splitlines()) if MOVE.match(line)]
    faults = [f"`{reader}` reads `{move}`" for move, reader in early_readers(assembly)]
    for kind in "quad_perm", "row_xmask", "v_permlanex16":
        if not any(kind in move for move in moves):
            faults.append(f"no kernel has a {kind}")
    for kernel in read_assembly(assembly):
        faults += [describe_finding("assembly", kernel, finding) for finding in audit(kernel)]
    print(*faults, f"{len(moves)} moves, {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
