"""Runs the preprocessor's job that the driver names for a source, for the device or for the host."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .unit import RAW_STRING, Unit, marker_at

DEVICE_MACRO = re.compile(r"__(HIP_DEVICE_COMPILE|gfx\w+|GFX\d+|amdgcn_processor|AMDGCN\w*)__")
PRAGMA_WITH_VALUE = r"#pragma (?:pack|unroll|GCC unroll|clang loop)\b(?P<value>.*)"
MACRO_OR_PRAGMA = re.compile(
    rf"{RAW_STRING}|^#(?P<directive>define|undef) (?P<name>\w+).*|^[ \t]*{PRAGMA_WITH_VALUE}", re.MULTILINE
)
# Launches are rewritten in the text, so a header that has the emulator in it cannot be precompiled. This stands in.
STAND_IN = b"// mfmafrag-emulate reads this header anew for each source.\n"


def write(path: str, content: bytes) -> None:
    if path == "-":
        sys.stdout.buffer.write(content)
    else:
        Path(path).write_bytes(content)


def value_in(job: list[str], *options: str) -> str | None:
    """That of the last of these. A job has each option in one spelling, whichever the user chose."""
    return next((job[at + 1] for at in reversed(range(len(job) - 1)) if job[at] in options), None)


def is_stand_in(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(STAND_IN)) == STAND_IN


def with_lines_of_raw_strings(text: str) -> str:
    """Clang does not count the lines in a raw string, and so adds as many after it."""
    extra = 0

    def replace(match: re.Match[str]) -> str:
        nonlocal extra
        if match[0].startswith("R"):
            extra += match[0].count("\n")
            return match[0]
        kept, extra = max(1, len(match[0]) - extra), 0
        return "\n" * kept

    return re.sub(rf"{RAW_STRING}|\n+", replace, text) if re.search(RAW_STRING, text) else text


def with_macros_of_pragmas(text: str) -> str:
    """Clang expands macros in these pragmas only when it compiles. So each gets its own, and all others go."""
    macros: dict[str, str] = {}

    def replace(match: re.Match[str]) -> str:
        if match["directive"]:
            macros[match["name"]] = match[0] if match["directive"] == "define" else ""
            return ""
        names = re.findall(r"\w+", match["value"] or "")
        for name in names:  # The list grows.
            names += sorted(set(re.findall(r"\w+", macros.get(name, ""))) - set(names))
        if not (used := [name for name in names if macros.get(name)]):
            return match[0]
        here = marker_at(text, match.start())
        return "\n".join(
            [*map(macros.__getitem__, used), here, match[0], *(f"#undef {name}" for name in used), here, ""]
        )

    return MACRO_OR_PRAGMA.sub(replace, text)


@dataclass
class Pass:
    text: str
    rules: bytes  # For make.
    messages: bytes
    status: int

    @cached_property
    def unit(self) -> Unit:
        return Unit(self.text)

    def report(self) -> None:
        sys.stderr.buffer.write(self.messages)
        sys.stderr.flush()
        if self.status != 0:
            sys.exit(self.status)


@dataclass
class Preprocessor:
    job: list[str]
    standard_input: bytes | None

    @property
    def is_clang(self) -> bool:
        return "-cc1" in self.job

    @property
    def output(self) -> str:
        return value_in(self.job, "-o") or "-"

    @property
    def rules_file(self) -> str | None:
        if self.is_clang:
            return value_in(self.job, "-dependency-file")
        instead_of_text = self.output if {"-M", "-MM"} & set(self.job) else None
        return value_in(self.job, "-MF") or value_in(self.job, "-MD", "-MMD") or instead_of_text

    @property
    def host_options(self) -> list[str]:
        macros = {macro[0] for word in self.job if (macro := DEVICE_MACRO.match(word.removeprefix("-D")))}
        return [*(f"-U{macro}" for macro in sorted(macros)), "-DMFMAFRAG_EMULATOR_HOST_PASS"]

    def defines(self, macro: str) -> bool:
        return any(re.fullmatch(rf"(-D)?{macro}(=.*)?", word) for word in self.job)

    def run(self, *options: str) -> Pass:
        job = [word for word in self.job if word != "-emit-pch"]  # CMake hides that from the driver.
        for at, word in enumerate(job):
            if word == "-o":
                job[at + 1] = "-"
            elif word == "-include-pch" and is_stand_in(job[at + 1]):
                job[at] = "-include"
        job += ["-DMFMAFRAG_EMULATOR_WRAPPED", *options, *([] if self.is_clang else ["-fno-pch-preprocess"])]
        with tempfile.NamedTemporaryFile() as rules:
            if self.rules_file:
                job += ["-dependency-file" if self.is_clang else "-MF", rules.name]
            done = subprocess.run(job, input=self.standard_input, capture_output=True, check=False)
            made = Path(rules.name).read_bytes() if done.returncode == 0 else b""
            Path(rules.name).touch()  # Clang removes it if it fails.
        text = os.fsdecode(done.stdout)
        result = Pass(with_lines_of_raw_strings(text) if self.is_clang else text, made, done.stderr, done.returncode)
        if self.is_clang and "-dD" not in job and any(result.unit.users_runs(f"{PRAGMA_WITH_VALUE}[A-Za-z]")):
            result = self.run(*options, "-dD")
            return Pass(with_macros_of_pragmas(result.text), result.rules, result.messages, result.status)
        return result
