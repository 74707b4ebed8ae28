"""Runs a C++ compiler's command so that it compiles unedited HIP for the CPU emulator.

mfmafrag-emulate --gpu gfx942 c++ -O1 kernel.hip -o kernel
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .host_pass import DEVICE_MACRO, asks_for_pass, headers_of_host, with_host_pass
from .rewrite import has_lane_operations, may_wait, needs_lockstep, rewrite, with_endless_loop_ends, with_loop_ends

SOURCE_SUFFIXES = {".hip", ".cu", ".cpp", ".cc", ".cxx"}
OPTIONS_WITH_VALUE = {"-o", "-x", "-MF", "-MT", "-MQ", "-include", "-I", "-isystem", "-D", "-Xclang", "-Xlinker"}
WRAPPED = "-DMFMAFRAG_EMULATOR_WRAPPED"  # Without it the headers refuse `volatile`.
DEPENDENCY_OPTIONS = {"-MD", "-MMD", "-MP", "-MF", "-MT", "-MQ"}


@dataclass(frozen=True)
class Dialect:
    """How a compiler is asked for each thing."""

    source_lines: list[str]
    expand_includes: list[str]
    take_expanded: list[str]
    expand_macros: list[str]
    take_preprocessed: list[str]
    every_branch: list[str]
    every_access: list[str]


GCC = Dialect(
    source_lines=["-g1"],
    expand_includes=["-fdirectives-only"],
    take_expanded=["-fpreprocessed", "-fdirectives-only"],
    expand_macros=["-undef", "-nostdinc"],  # The text defines the compiler's own macros.
    take_preprocessed=["-fpreprocessed"],
    every_branch=["-fsanitize-coverage=trace-pc"],
    # Through -Wp, so that the driver does not link ThreadSanitizer's own library.
    every_access=[
        "-Wp,-fsanitize=thread,-U__SANITIZE_THREAD__",
        "--param=tsan-instrument-func-entry-exit=0",
        "--param=tsan-distinguish-volatile=1",
        "-Wno-tsan",
        "-fno-elide-constructors",  # Or a struct that a call takes or returns would be copied unseen.
    ],
)
CLANG = Dialect(
    source_lines=["-g1", "-fdebug-default-version=4"],  # Binutils 2.40 misreads clang's DWARF 5.
    expand_includes=["-frewrite-includes", "-Wno-unused-command-line-argument"],
    take_expanded=["-Wno-unused-command-line-argument"],
    expand_macros=[],
    take_preprocessed=[],
    # A call does not end a basic block there, yet lanes that have called different functions rejoin after it.
    every_branch=["-fsanitize-coverage=trace-pc,bb,no-prune", "-finstrument-functions-after-inlining"],
    every_access=[
        "-Xclang=-fsanitize=thread",
        "-mllvm=-tsan-instrument-func-entry-exit=0",
        "-mllvm=-tsan-distinguish-volatile",
        "-mllvm=-tsan-instrument-read-before-write",
    ],
)


def grouped(arguments: list[str]) -> list[list[str]]:
    """Each option with its value."""
    words = iter(arguments)
    return [[word, next(words, "")] if word in OPTIONS_WITH_VALUE else [word] for word in words]


def flat(groups: list[list[str]]) -> list[str]:
    return [word for group in groups for word in group]


def is_source(group: list[str]) -> bool:
    return not group[0].startswith("-") and Path(group[0]).suffix in SOURCE_SUFFIXES


def run(command: list[str], output: int | None = None) -> bytes:
    done = subprocess.run(command, stdout=output, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return done.stdout


@dataclass
class Compilation:
    compiler: list[str]
    dialect: Dialect
    options: list[str]  # Without inputs and outputs.
    strict: bool

    def expansion(self, source: str, more: list[str]) -> list[str]:
        return [*self.compiler, *self.options, *more, "-E", *self.dialect.expand_includes, "-x", "c++", source]

    def expanded(self, source: str, more: list[str]) -> str:
        return run(self.expansion(source, more), subprocess.PIPE).decode(errors="surrogateescape")

    def instrumentation(self, source: str, unit: str) -> list[str]:
        """The options that let the emulator see as much as this source needs."""
        branches = ["-O0", "-DMFMAFRAG_EMULATOR_EVERY_BRANCH", *self.dialect.every_branch]
        accesses = [*branches, "-DMFMAFRAG_EMULATOR_LOCKSTEP", "-U_FORTIFY_SOURCE", *self.dialect.every_access]
        if self.strict:
            return [*accesses, "-DMFMAFRAG_EMULATOR_EVERY_ACCESS"]
        if not needs_lockstep(unit):
            # A precompiled header was made without the macro.
            is_only_slow = not may_wait(unit) and "-Winvalid-pch" not in self.options
            return branches if has_lane_operations(unit) else ["-DMFMAFRAG_EMULATOR_NO_WAITS"] * is_only_slow
        if not any(re.match(r"-fsanitize=.*address", option) for option in self.options):
            return accesses
        note = "goes without AddressSanitizer, since its lanes must run in step: --strict finds its overruns"
        print(f"mfmafrag-emulate: {source} {note}", file=sys.stderr)
        return ["-fno-sanitize=address", *accesses]

    def rewritten(self, unit: str, seeing: list[str]) -> str:
        unit = rewrite(unit)
        if "-DMFMAFRAG_EMULATOR_EVERY_BRANCH" in seeing:
            unit = with_endless_loop_ends(unit)
            unit = with_loop_ends(unit) if self.dialect is CLANG else unit
        return unit

    def taking(self, text: str, path: Path, more: list[str]) -> list[str]:
        """The command for a source whose includes are expanded."""
        path.write_text(text, errors="surrogateescape")
        options = [group for group in grouped(self.options + more) if group[0] != "-include"]  # They are in the text.
        return [*self.compiler, *flat(options), "-x", "c++", str(path)]

    def preprocessed(self, source: str, path: Path, seeing: list[str], macros: list[str]) -> str | None:
        """One pass, with `__host__` and its kin left in."""
        more = [*seeing, *macros, "-DMFMAFRAG_EMULATOR_KEEP_SIDES"]
        done = subprocess.run(self.expansion(source, more), capture_output=True, check=False)
        if done.returncode != 0:
            return None
        text = self.rewritten(done.stdout.decode(errors="surrogateescape"), seeing) + "\n__COUNTER__\n"
        command = self.taking(text, path, [*more, *self.dialect.expand_macros, "-w", "-E"])
        return run(command, subprocess.PIPE).decode(errors="surrogateescape")

    def both_passes(self, source: str, path: Path, seeing: list[str]) -> Iterator[str]:
        targets = []
        for macro in filter(None, map(DEVICE_MACRO.search, self.options)):
            # Host code that prints the target's name keeps it.
            name = [f'-D__amdgcn_processor__="{macro[1]}"'] if macro[1].startswith("gfx") else []
            targets += [f"-U{macro[0]}", *name]
        host = self.preprocessed(source, path, seeing, [*targets, "-DMFMAFRAG_EMULATOR_HOST_PASS"])
        device = host and self.preprocessed(source, path, seeing, [])
        if device and host and (headers := headers_of_host(device, host)):
            device = self.preprocessed(source, path, seeing, flat([["-include", header] for header in headers]))
        # A source that has no host pass was written for the emulator alone.
        if device and host:
            yield from with_host_pass(device, host)

    def compile(self, source: str, outputs: list[str], dependencies: list[str], folder: Path) -> None:
        """`outputs` has the options that say what to make, and `dependencies` those for make's rules."""
        unit = "" if self.strict else self.expanded(source, dependencies)
        seeing = self.instrumentation(source, unit)
        if seeing:
            unit = self.expanded(source, [*seeing, *dependencies])
        path = folder / Path(source).name
        if (rewritten := self.rewritten(unit, seeing)) != unit:
            run(self.taking(rewritten, path, [*seeing, *self.dialect.take_expanded, *outputs]))
        else:
            run([*self.compiler, *self.options, *seeing, *dependencies, *outputs, "-x", "c++", source])
        if not any("MFMAFRAG_EMULATOR_ONE_PASS" in option for option in self.options) and asks_for_pass(unit):
            self.compile_for_both_sides(source, path, seeing, outputs)

    def compile_for_both_sides(self, source: str, path: Path, seeing: list[str], outputs: list[str]) -> None:
        """Replaces the device pass's output. That pass gave the warnings: expanded macros would raise false ones."""
        errors = None
        for text in self.both_passes(source, path, seeing):
            command = self.taking(text, path, [*seeing, *self.dialect.take_preprocessed, "-w", *outputs])
            done = subprocess.run(command, stderr=subprocess.PIPE, check=False)
            if done.returncode == 0:
                return
            errors = done.stderr.decode(errors="replace")
        if errors is not None:
            sys.exit(f"{errors}mfmafrag-emulate: cannot give {source} a host pass: try -DMFMAFRAG_EMULATOR_ONE_PASS")


def target_options(gpu: str, include: Path) -> list[str]:
    name = gpu.removesuffix("-wave64")
    target = [f"-D__{name.replace('-', '_')}__", *(["-DMFMAFRAG_WAVE64"] if name != gpu else [])]
    folders = [f"-I{include}", f"-I{include}/mfmafrag/emulator"]
    return ["-std=c++17", "-pthread", "-Wno-unknown-pragmas", "-Wno-psabi", *folders, *target]


def gpu_name(text: str) -> str:
    if not re.fullmatch(r"gfx([0-9a-f]+|[0-9-]+generic)(-wave64)?", text):
        raise argparse.ArgumentTypeError("name an AMD GPU such as gfx942, gfx1201 or gfx1100-wave64")
    return text


def main(include: Path) -> int:
    parser = argparse.ArgumentParser(
        prog="mfmafrag-emulate", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--gpu", type=gpu_name, help="what to emulate; without it, give the macros and -I yourself")
    parser.add_argument("--strict", action="store_true", help="check every access to memory, not only the library's")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="g++ or clang++, and its arguments")
    arguments = parser.parse_args()
    count = next((i for i, word in enumerate(arguments.command) if word[:1] == "-" or is_source([word])), 1)
    compiler, groups = arguments.command[:count], grouped(arguments.command[count:])
    if not compiler:
        parser.error("name the compiler, such as c++")
    if arguments.strict and any(re.match(r"-fsanitize=.*(address|thread)", group[0]) for group in groups):
        parser.error("--strict takes the place of AddressSanitizer and ThreadSanitizer: use one at a time")

    if {"c++-header", "-emit-pch", "-E"} & set(arguments.command):  # Nothing that will run is made.
        return subprocess.run([*arguments.command, WRAPPED], check=False).returncode

    own = target_options(arguments.gpu, include) if arguments.gpu else []
    dependencies = [group for group in groups if group[0] in DEPENDENCY_OPTIONS]
    outputs = [group for group in groups if group[0] in ("-o", "-c", "-S")]
    options = [group for group in groups if group[0].startswith("-") and group[0][:2] not in ("-x", "-l", "-L")]
    options = [group for group in options if group not in dependencies + outputs and not group[0].startswith("-Wl,")]
    dialect = CLANG if b"clang" in run([*compiler, "--version"], subprocess.PIPE) else GCC
    always = [*dialect.source_lines, WRAPPED]
    compilation = Compilation(compiler, dialect, [*always, *own, *flat(options)], arguments.strict)
    links = not any(group[0] in ("-c", "-S") for group in outputs)
    with tempfile.TemporaryDirectory() as folder:
        for number, group in enumerate(groups):
            if is_source(group):
                made = f"{folder}/{number}.o"
                compilation.compile(
                    group[0], ["-c", "-o", made] if links else flat(outputs), flat(dependencies), Path(folder)
                )
                group[0] = made
        if links:
            wraps = ["-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"] if arguments.strict else []
            inputs = flat([group for group in groups if not group[0].startswith("-x")])
            run([*compiler, "-pthread", *wraps, *inputs])
    return 0
