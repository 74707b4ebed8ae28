"""Compiles as a user does: with the include path, and no flag that would cure anything."""

import subprocess
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def assembly_of(hipcc: str, source: Path, gpu: str) -> str:
    options = ["-std=c++17", "-O3", f"-I{INCLUDE}", f"--offload-arch={gpu}", "--offload-device-only", "-S", "-o", "-"]
    return subprocess.run([hipcc, *options, str(source)], check=True, stdout=subprocess.PIPE, text=True).stdout
