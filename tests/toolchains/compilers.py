"""The compilers that the library supports beside those of the build trees: how to get each, and how to call it."""

import os
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "mfmafrag/toolchains"
HIP_HEADERS = ROOT / "build/toolchains/hip-headers"
WITH_ROCM = str(ROOT / "scripts/with-rocm")
COMMON = ["-std=c++17", f"-I{ROOT}", f"-I{ROOT}/include", f"-I{ROOT}/include/mfmafrag/compat"]
COMMON += ["-DMFMAFRAG_TRUST_COMPILER"]  # Or else older compilers would be refused for some targets.
UNKNOWN_GPU = "gfx1310"  # Clang 23 has it, and the library does not.

Command = list[str]


def amd_options(gpu: str) -> list[str]:
    name = gpu.removesuffix("-wave64")
    wave = ["-mwavefrontsize64", "-DMFMAFRAG_WAVE64"] if name != gpu else []
    return [f"--offload-arch={name}", *wave, *(["-mcode-object-version=6"] if "generic" in name else [])]


def copy_hip_headers() -> None:
    """Out of ROCm's folders, which may be private and hold another C library."""
    shutil.rmtree(HIP_HEADERS, ignore_errors=True)
    HIP_HEADERS.mkdir(parents=True)
    subprocess.run([WITH_ROCM, "sh", "-ec", 'cp -rL "$(hipconfig --path)/include/hip" "$0"', HIP_HEADERS], check=True)


@dataclass(frozen=True)
class Compiler(ABC):
    name: str
    packages: str = ""  # Of conda-forge. Without any it is the machine's own.

    @property
    def prefix(self) -> Path:
        return CACHE / self.name

    def install(self) -> None:
        record = self.prefix / "packages"
        if not self.packages or (record.exists() and record.read_text() == self.packages):
            return
        print(f"Installing from conda-forge in {self.prefix}: {self.packages}", flush=True)
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix", str(self.prefix)]
        subprocess.run([*create, *self.packages.split()], check=True, stdout=subprocess.DEVNULL)
        record.write_text(self.packages)

    @abstractmethod
    def commands(self, source: Path, gpu: str, options: list[str], output: Path) -> list[Command]:
        """What turns the source into machine code, and audits it if it is for AMD."""


def audit(file: Path) -> Command:
    """Scratch memory costs only speed, and some hazards are the compiler's in any kernel. An intrinsic that a compiler
    lacks is left as a call by its name."""
    allowed = ["--allow", "scratch", "--allow", "compilers-own"]
    return [str(ROOT / "tools/audit/mfmafrag-audit"), *allowed, "--reject", r"llvm\.amdgcn", str(file)]


class Clang(Compiler):
    """`gpu` may also be "host", for the host pass."""

    def driver(self) -> Command:
        return [str(self.prefix / "bin" / self.name) if self.packages else self.name]

    def commands(self, source: Path, gpu: str, options: list[str], output: Path) -> list[Command]:
        hip = ["-xhip", "-nogpulib", f"--rocm-path={HIP_HEADERS}", "--hip-version=7.0.0", f"-isystem{HIP_HEADERS}"]
        hip += ["-include", str(HERE / "hip_for_old_clang.hpp"), "-fno-crash-diagnostics"]
        start = [*self.driver(), *COMMON, *hip, "-O3", "-Wall", "-Wextra", "-Werror", *options, str(source)]
        if gpu == "host":
            return [[*start, "--offload-arch=gfx942", "--offload-host-only", "-c", "-o", str(output)]]
        assembly = output.with_suffix(".s")
        if self.name == "clang-20" and "generic" in gpu:
            # Its driver warns, under no name, of the code object version that generic targets need.
            start += ["-Wno-error", "-Xclang", "-Werror"]
        # Unoptimised, variables live on the stack, and the audit cannot tell who reads them or whether lanes agree.
        allowed = ["--allow", "barrier-store", "--allow", "narrow-exec:gemm_kernel"] if "-O0" in options else []
        # It has gfx12's barriers, and its buffer descriptors may have any format.
        unknown = ["--like", "gfx1201", "--reject", "buffer_"] if gpu == UNKNOWN_GPU else []
        return [
            [*start, *amd_options(gpu), "--offload-device-only", "-S", "-o", str(assembly)],
            [*audit(assembly), *allowed, *unknown],
        ]


class WindowsClang(Clang):
    """Clang 22 for 64-bit Windows, with MinGW's headers."""

    def driver(self) -> Command:
        standard = next(self.prefix.glob("lib/gcc/*/*/include/c++"))
        folders = [standard, standard / "x86_64-w64-mingw32"]
        system = self.prefix / "x86_64-w64-mingw32/sysroot/usr/include"
        headers = ["-nostdlibinc", f"-idirafter{system}", *(f"-stdlib++-isystem{folder}" for folder in folders)]
        return ["clang-22", "--target=x86_64-w64-mingw32", *headers]


def runtime_compile(library: Path, source: Path, output: Path, options: list[str]) -> Command:
    return [sys.executable, str(HERE / "runtime_compile.py"), str(library), str(source), str(output), *COMMON, *options]


class HipRtc(Compiler):
    def commands(self, source: Path, gpu: str, options: list[str], output: Path) -> list[Command]:
        return [
            runtime_compile(self.prefix / "lib/libhiprtc.so", source, output, [*amd_options(gpu), *options]),
            [WITH_ROCM, *audit(output)],
        ]


class Nvcc(Compiler):
    """`gpu` is sm_NN, for both passes of nvcc, or nvrtc:sm_NN."""

    def commands(self, source: Path, gpu: str, options: list[str], output: Path) -> list[Command]:
        options = [f"-I{ROOT}/support/cuda", f"-arch={gpu.removeprefix('nvrtc:')}", *options]
        if gpu.startswith("nvrtc:"):
            toolkit = next(self.prefix.glob("targets/*"))
            library = min(toolkit.glob("lib/libnvrtc.so.*"))
            return [runtime_compile(library, source, output, [f"-I{toolkit}/include", *options])]
        strict = ["--Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror,-Wno-unknown-pragmas"]
        nvcc = str(self.prefix / "bin/nvcc")
        return [[nvcc, *COMMON, *strict, *options, "-x", "cu", "-c", str(source), "-o", str(output)]]


def cuda(version: str) -> Nvcc:
    return Nvcc(
        f"cuda-{version}",
        f"cuda-version={version} cuda-nvcc-tools cuda-nvcc-dev_linux-64 cuda-cudart-dev cuda-cccl cuda-nvrtc",
    )


def clang(version: int) -> Clang:
    return Clang(f"clang-{version}", f"clang-{version}" if version != 22 else "")


HIPRTC = HipRtc("hiprtc-6.3", "hip-runtime-amd=6.3")
WINDOWS = WindowsClang(
    "windows", "libstdcxx-devel_win-64=15 mingw-w64-ucrt-x86_64-headers-git mingw-w64-ucrt-x86_64-winpthreads-git"
)
