#!/usr/bin/env python3
"""Compiles a cross-section of the library to machine code with each supported compiler, and audits AMD's.

It installs the compilers from conda-forge, so it needs micromamba. Nothing is run.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from compilers import HIPRTC, ROOT, UNKNOWN_GPU, WINDOWS, Compiler, clang, copy_hip_headers, cuda

FRAGMENTS = "tests/toolchains/fragments.hip"
LAUNCHES = "tests/toolchains/launches.hip"
STREAM = "tests/toolchains/stream.hip"
NARROW = "tests/narrow/kernels.hip"
INSTRUCTIONS = "tests/instructions/every_instruction.hip"
COMPAT = "tests/compat/rocwmma_kernel.hip"
HAZARDS = "tests/fragments/hazards.hip"
WINDOWS_NAMES = "tests/toolchains/windows.hip"
TOO_NEW = "tests/toolchains/too_new.hip"
UNKNOWN = "tests/toolchains/unknown_target.hip"
DISTRUST = "-UMFMAFRAG_TRUST_COMPILER"
NVIDIA_SOURCES = [FRAGMENTS, LAUNCHES, NARROW, INSTRUCTIONS]
AMD_SOURCES = [*NVIDIA_SOURCES, COMPAT, HAZARDS]

# One target of each family, from the first clang that has its instructions.
FAMILIES = {
    18: ["gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1100-wave64", "gfx1201", "gfx1201-wave64"],
    20: ["gfx950"],
    22: ["gfx1250"],
    23: ["gfx1170", "gfx1171-wave64", "gfx11-7-generic", "gfx1251", "gfx12-5-generic", "gfx9-4-generic"],
}


@dataclass(frozen=True)
class Case:
    compiler: Compiler
    gpu: str
    source: str
    options: str = ""
    error: str = ""  # If given, compilation must fail with this error and no other.

    def __str__(self) -> str:
        return f"{self.compiler.name} {self.gpu} {self.source} {self.options}".rstrip()


def regression_cases() -> Iterator[Case]:
    """The oldest compilers, each source once or twice, and the newest for the targets that only it knows."""
    yield Case(cuda("12.0"), "sm_90a", LAUNCHES)  # The longest starts first.
    for gpu, source in [
        ("gfx942", FRAGMENTS),
        ("gfx1201", FRAGMENTS),
        ("gfx90a", LAUNCHES),
        ("host", LAUNCHES),
        ("gfx942", NARROW),
        ("gfx1201", INSTRUCTIONS),
        ("gfx1100", COMPAT),
        ("gfx1201", HAZARDS),
    ]:
        yield Case(clang(18), gpu, source)
    yield Case(clang(18), "gfx1100", FRAGMENTS, "-std=c++14 -E", error="needs C++17")
    yield Case(clang(20), "gfx1201", TOO_NEW, DISTRUST, error="read a scalar register before it is written")
    yield Case(clang(20), "gfx1100-wave64", TOO_NEW, DISTRUST, error="read a lane mask before it is written")
    yield Case(clang(20), "gfx9-4-generic", TOO_NEW, DISTRUST, error="result too soon on gfx950")
    yield Case(clang(20), "gfx950", FRAGMENTS)
    yield Case(HIPRTC, "gfx1100", FRAGMENTS)
    yield Case(HIPRTC, "gfx942", COMPAT)
    yield Case(HIPRTC, "gfx942", STREAM)
    yield Case(cuda("12.0"), "nvrtc:sm_90a", STREAM, "-default-device")
    yield Case(cuda("12.0"), "sm_90a", STREAM)
    yield Case(clang(22), "gfx1250", INSTRUCTIONS, "-O0")
    yield Case(clang(22), "gfx950", NARROW, "-O0")
    yield Case(clang(23), "gfx1170", FRAGMENTS)
    yield Case(clang(23), "gfx1171-wave64", INSTRUCTIONS)
    yield Case(clang(23), "gfx12-5-generic", HAZARDS)
    yield Case(clang(23), UNKNOWN_GPU, UNKNOWN)
    yield Case(WINDOWS, "host", WINDOWS_NAMES)
    yield Case(WINDOWS, "gfx1201", WINDOWS_NAMES)
    yield Case(cuda("12.0"), "sm_89", NARROW)
    yield Case(cuda("12.0"), "nvrtc:sm_89", FRAGMENTS)
    yield Case(cuda("12.0"), "sm_80", WINDOWS_NAMES)
    yield Case(cuda("12.0"), "sm_75", TOO_NEW, "-DINPUT=float16_t", error="older than sm_80")
    yield Case(cuda("12.0"), "sm_89", TOO_NEW, "-DINPUT=float8_t", error="fp8 needs CUDA 12.4")


def a_third(gpus: list[str], sources: list[str], turn: int) -> Iterator[tuple[str, str]]:
    """A third of all pairs, so that three successive compilers cover them between them."""
    for (row, gpu), (column, source) in product(enumerate(gpus), enumerate(sources)):
        if (row + column + turn) % 3 == 0 and (gpu, source) != ("gfx1030", INSTRUCTIONS):  # It has none.
            yield gpu, source


def extended_cases() -> Iterator[Case]:
    """Each compiler meets every source, and every family that it knows. Clang 22 does so unoptimised."""
    for version in range(18, 24):
        gpus = [gpu for first, added in FAMILIES.items() if first <= version for gpu in added]
        pairs = [*a_third(["host", *gpus], AMD_SOURCES, version), *product(FAMILIES.get(version, [])[:1], AMD_SOURCES)]
        pairs += [(gpu, INSTRUCTIONS) for gpu in gpus if version == 22 and gpu != "gfx1030"]
        for gpu, source in pairs:
            yield Case(clang(version), gpu, source, "-O0" if version == 22 else "")
    for gpu, source in a_third(["gfx90a", "gfx942", "gfx1201"], [FRAGMENTS, NARROW, COMPAT], 0):
        yield Case(HIPRTC, gpu, source)
    for turn, toolkit in enumerate(map(cuda, ["12.0", "12.4", "12.9", "13.0"])):
        for gpu, source in a_third(["sm_80", "sm_89", "sm_90a"], NVIDIA_SOURCES, turn):
            yield Case(toolkit, gpu, source)
        for source in FRAGMENTS, NARROW:
            yield Case(toolkit, "nvrtc:sm_90", source)
    yield Case(cuda("12.0"), "sm_75", UNKNOWN)
    yield Case(clang(21), "gfx1201", TOO_NEW, DISTRUST)
    yield Case(clang(21), "gfx1100-wave64", TOO_NEW, DISTRUST, error="read a lane mask before it is written")
    yield Case(clang(22), "gfx9-4-generic", TOO_NEW, f"{DISTRUST} -O0", error="result too soon on gfx950")
    yield Case(clang(23), "gfx1250", HAZARDS)
    yield Case(clang(17), "gfx942", FRAGMENTS, error="needs clang 18")
    yield Case(clang(21), "gfx1250", TOO_NEW, "-DINPUT=float16_t", error="too old for the instruction that gfx1250 has")
    yield Case(cuda("12.0"), "sm_89", TOO_NEW, "-DBARE_INSTRUCTION", error="too old for this instruction")


def fault_in(case: Case) -> str:
    """What went wrong, or nothing."""
    output = ROOT / "build/toolchains" / (re.sub(r"\W+", "_", str(case)) + ".o")
    for command in case.compiler.commands(ROOT / case.source, case.gpu, case.options.split(), output):
        result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if case.error:
            errors = re.findall(r"error: .*", result.stdout)
            as_expected = result.returncode != 0 and len(errors) == 1 and case.error in errors[0]
            return "" if as_expected else f"Expected the one error '{case.error}':\n{result.stdout}"
        if result.returncode != 0:
            return f"{Path(command[0]).name} ended with {result.returncode}:\n{result.stdout}"
    return ""


def passes(case: Case) -> bool:
    start = time.monotonic()
    fault = fault_in(case)
    print(f"{'FAILED' if fault else 'passed'}: {case} ({time.monotonic() - start:.0f} s)\n{fault}".rstrip(), flush=True)
    return not fault


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extended", action="store_true", help="add every compiler and family")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the cases whose names match")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    listed = [*regression_cases(), *(extended_cases() if arguments.extended else [])]
    cases = [case for case in dict.fromkeys(listed) if re.search(arguments.only, str(case))]
    if not cases:
        parser.error("no case matches")
    for compiler in dict.fromkeys(case.compiler for case in cases):
        compiler.install()
    copy_hip_headers()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(passes, cases))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
