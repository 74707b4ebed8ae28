"""Code for gfx9-4-generic also runs on gfx950, so it must have that GPU's wait states. Clang gives it gfx942's.

Usage: check_generic.py HIPCC
"""

import sys
from pathlib import Path

from compiling import assembly_of
from mfmafrag_audit import audit, describe_finding, read_assembly

HERE = Path(__file__).resolve().parent


def main() -> int:
    assembly = assembly_of(sys.argv[1], HERE / "generic.hip", "gfx9-4-generic")
    kernels = read_assembly(assembly.replace("gfx9-4-generic", "gfx950"))
    faults = [describe_finding("assembly", kernel, finding) for kernel in kernels for finding in audit(kernel)]
    if "v_mfma_f64" not in assembly:
        faults.append("no kernel has an MFMA of f64")
    print(*faults, f"{len(kernels)} kernels, {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
