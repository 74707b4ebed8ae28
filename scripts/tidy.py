"""Runs clang-tidy once on each source, and on each header that none of them includes.

The build compiles a source once for each emulated GPU. Linting all of those would take too long, so the
sources take turns among the GPUs. What the emulator cannot compile is parsed as real HIP or as CUDA.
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
GPU_MACRO = re.compile(r"-D__gfx\w+__")
NEEDS_ROCM = re.compile(r"^#include <(hip/hiprtc|hipblas)", re.MULTILINE)
NEEDS_CUDA = re.compile(r"^#include <(cuda|cublas|mma\.h)", re.MULTILINE)

COMMON = [
    "-std=c++17",
    "-Wall",
    "-Wextra",
    f"-I{ROOT}",
    f"-I{ROOT}/include",
    f"-I{ROOT}/include/mfmafrag/compat",
]
EMULATOR = ["-xc++", f"-I{ROOT}/include/mfmafrag/emulator", "-D__gfx942__", "-Wno-psabi"]
ROCM = ["-xhip", "--offload-arch=gfx942", "--offload-host-only"]
CUDA = [
    "-xcuda",
    "--offload-arch=sm_90a",
    "--offload-device-only",
    "-nogpulib",
    "-Wno-unknown-cuda-version",
    "-Xclang=-target-sdk-version=12.8",
    f"-I{ROOT}/support/cuda",
]


def emulator_commands(prefix: str, folder: str) -> dict[Path, list[list[str]]]:
    """The options of every compilation in the emulator's build, by source."""
    options = [
        f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DMFMAFRAG_EXTENDED=ON",
        "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON",
    ]
    subprocess.run(
        ["cmake", "--preset=clang", "-B", folder, *options], cwd=ROOT, check=True, stdout=subprocess.PIPE
    )
    commands = defaultdict(list)
    for entry in json.loads(Path(folder, "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        commands[Path(entry["file"])].append(words[1 : words.index("-o")])
    return commands


class Planner:
    """Chooses the compiler options with which each file is linted."""

    def __init__(self, prefix: str, folder: str) -> None:
        self.libraries = f"-isystem{prefix}/include"
        self.built = emulator_commands(prefix, folder)
        self.turns: Counter[str] = Counter()

    def take_turn(self, commands: list[list[str]]) -> list[str]:
        by_gpu = {"".join(filter(GPU_MACRO.match, command)): command for command in commands}
        gpu = min(by_gpu, key=lambda gpu: self.turns[gpu])
        self.turns[gpu] += 1
        return by_gpu[gpu]

    def command(self, file: Path) -> list[str] | None:
        # -H lists the headers that the file includes.
        tidy = ["clang-tidy-22", "--quiet", str(file), "--", "-H", "-Wno-pragma-once-outside-header"]
        if is_header(file):
            tidy += ["-Wno-unused-function", "-Wno-unused-const-variable"]
        text = file.read_text()
        if file in self.built:
            return tidy + self.take_turn(self.built[file])
        if NEEDS_CUDA.search(text) or file.suffix == ".cu":
            return [*tidy, *COMMON, *CUDA, self.libraries] if shutil.which("nvcc") else None
        if NEEDS_ROCM.search(text):
            return [str(ROOT / "scripts/with-rocm"), *tidy, *COMMON, *ROCM, self.libraries]
        return [*tidy, *COMMON, *EMULATOR, self.libraries]


def is_header(file: Path) -> bool:
    return file.suffix in (".h", ".hpp")


def lint(files: list[Path], planner: Planner, included: set[Path]) -> bool:
    """Lints the files side by side, and adds the headers that they include to `included`."""

    def run(file: Path, command: list[str] | None) -> bool:
        if command is None:
            print(f"Skipped {file}: nvcc is missing")
            return True
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        included.update(
            Path(header).resolve() for header in re.findall(r"^\.+ (.*)", result.stderr, re.MULTILINE)
        )
        if result.returncode != 0:
            print(
                result.stdout,
                re.sub(r"(?m)^\.+ .*\n", "", result.stderr),
                f"clang-tidy failed on {file}",
                flush=True,
            )
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(run, files, map(planner.command, files))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", required=True, help="where Catch2, CLI11 and nlohmann-json are installed")
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    files = [file.resolve() for file in arguments.files]

    with tempfile.TemporaryDirectory() as folder:
        planner = Planner(arguments.prefix, folder)
        included: set[Path] = set()
        passed = lint([file for file in files if not is_header(file)], planner, included)
        for header in sorted(filter(is_header, files), key=lambda file: len(file.parts)):
            if header not in included:
                passed &= lint([header], planner, included)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
