"""On gfx11, whatever registers were allotted, a lane move's result is read by the library's own assembly alone.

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


def first_readers(assembly: str) -> Iterator[tuple[str, str, bool]]:
    """Each move, the next instruction that names its result as a v_dual could, and whether that is inline assembly."""
    moves: dict[str, str] = {}
    is_inline = False
    for text in map(str.strip, assembly.splitlines()):
        is_inline = (is_inline or text == ";;#ASMSTART") and text != ";;#ASMEND"
        line = text.split(";")[0]
        for register in moves.keys() & set(re.findall(r"\bv\d+\b", line)):
            yield moves.pop(register), line, is_inline
        if MOVE.match(line):
            moves[line.split()[1].strip(",")] = line


def main() -> int:
    hipcc, gpu = sys.argv[1:]
    options = ["-std=c++17", "-O3", f"-I{HERE.parents[1] / 'include'}", f"--offload-arch={gpu}"]
    command = [hipcc, *options, "--offload-device-only", "-S", "-o", "-", str(HERE / "lane_moves.hip")]
    assembly = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    readers = list(first_readers(assembly))
    faults = [f"`{reader}` reads `{move}`" for move, reader, is_inline in readers if not is_inline]
    for kind in "quad_perm", "row_xmask", "v_permlanex16":
        if not any(kind in move for move, _, _ in readers):
            faults.append(f"no kernel has a {kind}")
    for kernel in read_assembly(assembly):
        faults += [describe_finding("assembly", kernel, finding) for finding in audit(kernel)]
    print(*faults, f"{len(readers)} moves, {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
