"""Runs clang-tidy once on each source, and on each header that none of them includes.

The build compiles a source once for each emulated GPU. Linting all of those would take too long, so the
sources take turns among the GPUs. What the emulator does not build is parsed as real HIP or as CUDA.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WITH_ROCM = str(ROOT / "scripts/with-rocm")
GPU_MACRO = re.compile(r"-D__gfx\w+__")
INCLUDED_HEADER = re.compile(r"^\.+ (.*)\n", re.MULTILINE)  # What -H prints.
NEEDS_ROCM = re.compile(r"^#include <(hip/hiprtc|hipblas)|__ockl_|^hipError_t hipFunc", re.MULTILINE)
NEEDS_CUDA = re.compile(r"^#include <(cuda|cublas|mma\.h)", re.MULTILINE)
NEEDS_PYTORCH = re.compile(r"^#include <(ATen|c10|torch)/", re.MULTILINE)

COMMON = [
    *("-std=c++17", "-Wall", "-Wextra", "-H"),
    *(f"-I{ROOT / folder}" for folder in (".", "include", "include/mfmafrag/compat")),
]
HEADER = ["-Wno-pragma-once-outside-header", "-Wno-unused-function", "-Wno-unused-const-variable"]
CXX = ["-xc++", "-Wno-psabi"]
EMULATOR = [*CXX, f"-I{ROOT}/include/mfmafrag/emulator", "-D__gfx942__"]
HIP = ["-xhip", "--offload-device-only"]
CUDA = [
    *("-xcuda", "--offload-device-only", "--offload-arch=sm_90a", "-nogpulib", f"-I{ROOT}/support/cuda"),
    # clang 22 does not know CUDA 13, and would assume a launch interface that is long gone.
    *("-Wno-unknown-cuda-version", "-Xclang=-target-sdk-version=12.8"),
]

Compilations = dict[Path, list[list[str]]]


def is_header(file: Path) -> bool:
    return file.suffix in (".h", ".hpp")


class Planner:
    """Chooses the command that lints each file."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.trees: dict[str, Compilations] = {}
        self.turns: Counter[str] = Counter()
        self.has_nvcc = shutil.which("nvcc") is not None

    def compilations(self, preset: str) -> Compilations:
        """The macros, include paths and first GPU of every compilation in a preset's build, by source."""
        if preset not in self.trees:
            with tempfile.TemporaryDirectory(dir="/tmp") as folder:
                launcher = [WITH_ROCM] if preset == "hip" else []
                options = [f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DMFMAFRAG_EXTENDED=ON"]
                configure = [*launcher, "cmake", "--preset", preset, "-B", folder, *options]
                subprocess.run(configure, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
                entries = json.loads(Path(folder, "compile_commands.json").read_text())
            self.trees[preset] = defaultdict(list)
            for entry in entries:
                command = shlex.split(entry["command"])
                words = [word for word in command if word.startswith(("-D", "-I", "-mwavefront"))]
                words += [word for word in command if word.startswith("--offload-arch=")][:1]
                self.trees[preset][Path(entry["file"])].append(words)
        return self.trees[preset]

    def take_turn(self, compilations: list[list[str]]) -> list[str]:
        by_gpu = {"".join(filter(GPU_MACRO.match, options)): options for options in compilations}
        gpu = min(by_gpu, key=lambda gpu: self.turns[gpu])
        self.turns[gpu] += 1
        return by_gpu[gpu]

    def command(self, file: Path) -> list[str] | None:
        """None if the file needs PyTorch's headers, or CUDA's where there are none."""
        tidy = ["clang-tidy-22", "--quiet", str(file), "--", *COMMON, f"-isystem{self.prefix}/include"]
        if is_header(file):
            tidy += HEADER
        elif (found := self.compilations("clang").get(file)) and "<<<" not in file.read_text():  # That is not C++.
            return [*tidy, *CXX, *self.take_turn(found)]
        elif self.has_nvcc and (found := self.compilations("cuda").get(file)):
            return [*tidy, *CUDA, *found[0]]
        elif found := self.compilations("hip").get(file):
            return [WITH_ROCM, *tidy, *HIP, *found[0]]

        # No build compiles this file on its own.
        text = file.read_text()
        if NEEDS_PYTORCH.search(text):
            return None
        if NEEDS_CUDA.search(text) or file.suffix == ".cu" or "nvidia" in file.relative_to(ROOT).parts:
            return [*tidy, *CUDA] if self.has_nvcc else None
        if NEEDS_ROCM.search(text):
            return [WITH_ROCM, *tidy, *HIP, "--offload-arch=gfx942"]
        return [*tidy, *EMULATOR]


def lint(files: list[Path], planner: Planner, included: set[Path]) -> bool:
    """Lints the files side by side, and adds the headers that they include to `included`."""

    def run(file: Path, command: list[str] | None) -> bool:
        if command is None:
            print(f"Skipped {file}: the headers that it needs are not installed")
            return True
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        included.update(Path(header).resolve() for header in INCLUDED_HEADER.findall(result.stderr))
        if result.returncode != 0:
            messages = result.stdout + INCLUDED_HEADER.sub("", result.stderr)
            print(f"{messages}clang-tidy failed on {file}", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(run, files, map(planner.command, files))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", required=True, help="where Catch2, CLI11 and nlohmann-json are installed")
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    files = [file.resolve() for file in arguments.files]

    planner = Planner(arguments.prefix)
    included: set[Path] = set()
    passed = lint([file for file in files if not is_header(file)], planner, included)
    for header in sorted(filter(is_header, files), key=lambda file: len(file.parts)):
        if header not in included:
            passed &= lint([header], planner, included)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
