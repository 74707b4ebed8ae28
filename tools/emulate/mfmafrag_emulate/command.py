"""Runs a C++ compiler's command so that it compiles unedited HIP for the CPU emulator.

mfmafrag-emulate --gpu gfx942 c++ -O1 kernel.hip -o kernel
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from .driver import HEADER, PREPROCESSED, SOURCE, Argument, Driver, Input, has_linker, names_program, run, words_of
from .instrumentation import Sight, sight_for
from .preprocessor import STAND_IN, Preprocessor, value_in, write
from .translation import ONE_PASS, Translation, sight_of_finished
from .unit import MARKER

# Binutils 2.40 misreads clang's DWARF 5. Each step gets all options, and uses some.
CLANG_DEFAULTS = [
    "-g1",
    "-fdebug-default-version=4",
    "-Qunused-arguments",
    "-Wno-unknown-warning-option",
    "-Wno-ignored-gch",
]
GCC_DEFAULTS = ["-g1"]
# The compilers leave these out where code comes from a macro or has a comment, which preprocessed text does not show.
GCC_FALSE_WARNINGS = ["implicit-fallthrough", "misleading-indentation", "tautological-compare", "address"]
CLANG_FALSE_WARNINGS = [
    *("gnu-line-marker", "misleading-indentation", "tautological-compare", "parentheses", "constant-logical-operand"),
    *("self-assign", "unused-value", "unused-comparison", "unreachable-code", "empty-body", "string-plus-int"),
    *("xor-used-as-pow", "pointer-bool-conversion", "extra-semi-stmt", "null-conversion", "pass-failed"),
]


def without_headers(options: list[str]) -> list[str]:
    """The driver keeps -include from preprocessed text, unless it is hidden behind -Xclang, as CMake hides it."""
    hidden = [at for at in range(len(options)) if options[at : at + 3 : 2] == ["-Xclang"] * 2]
    starts = [at for at in hidden if options[at + 1] in ("-include", "-include-pch")]
    return [word for at, word in enumerate(options) if not any(start <= at < start + 4 for start in starts)]


@dataclass
class Compilation:
    driver: Driver
    options: list[str]  # All but the inputs.
    strict: bool

    def compile(self, source: Input, output: list[str]) -> None:
        """`output` redirects the object, if the command goes on to link it."""
        piped = None
        if source.path == "-" or Path(source.path).is_fifo():  # It is read several times.
            piped = sys.stdin.buffer.read() if source.path == "-" else Path(source.path).read_bytes()
            source = Input("-", source.language)
        if source.language == PREPROCESSED:
            text = os.fsdecode(Path(source.path).read_bytes() if piped is None else piped)
            sight = sight_of_finished(source.path, text)
            run(self.command_for(source.path, sight, output), piped)
            return
        jobs = self.driver.jobs([*self.options, source])
        preprocessor = Preprocessor(jobs[0], piped)
        sight = self.sight_for(source, preprocessor)
        if options := sight.options(self.driver.is_clang):
            preprocessor.job = self.driver.jobs([*self.options, *options, source])[0]
        translation = Translation(preprocessor, sight)
        is_hip = translation.device.unit.has_emulator
        if is_hip or len(jobs) == 1:
            translation.device.report()
        if len(jobs) == 1 and preprocessor.output != preprocessor.rules_file:
            # With -P or -dM the text is only for reading.
            is_whole = is_hip and MARKER.match(translation.device.text) is not None
            write(preprocessor.output, os.fsencode(next(translation.texts()) if is_whole else translation.device.text))
        elif len(jobs) > 1 and not is_hip:  # Plain C++ is compiled as it is.
            run([*self.driver.command, *self.options, *output, *words_of([source])], piped)
        elif header := precompiled_header_of(jobs[-1]):
            write(header, STAND_IN + os.fsencode(f'#include "{os.path.abspath(source.path)}"\n'))
        elif len(jobs) > 1:
            self.compile_texts(source, translation, output)
        if preprocessor.rules_file:
            write(preprocessor.rules_file, translation.rules)

    def sight_for(self, source: Input, preprocessor: Preprocessor) -> Sight:
        sanitizers = "".join(word for word in preprocessor.job if word.startswith("-fsanitize="))
        if self.strict:
            if re.search("address|thread", sanitizers):
                sys.exit("mfmafrag-emulate: --strict takes the place of AddressSanitizer and ThreadSanitizer: use one")
            return Sight.ACCESSES
        unit = preprocessor.run().unit
        sight = sight_for(unit) if unit.has_emulator else Sight.CALLS
        if sight is Sight.LOCKSTEP and "address" in sanitizers:
            note = "goes without AddressSanitizer, since its lanes must run in step: --strict finds its overruns"
            print(f"mfmafrag-emulate: {source.path} {note}", file=sys.stderr)
        return sight

    def command_for(self, path: str, sight: Sight | None, output: list[str]) -> list[str]:
        warnings = CLANG_FALSE_WARNINGS if self.driver.is_clang else GCC_FALSE_WARNINGS
        own = [*sight.options(self.driver.is_clang), *(f"-Wno-{name}" for name in warnings)] if sight else []
        return [*self.driver.command, *without_headers(self.options), *own, *output, "-x", PREPROCESSED, path]

    def compile_texts(self, source: Input, translation: Translation, output: list[str]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{Path(source.path).stem}.ii")  # The driver names its outputs after it.
            command = self.command_for(str(path), translation.sight, output)
            for text in translation.texts():
                path.write_bytes(os.fsencode(text))
                if translation.preprocessor.rules_file not in (None, "-"):  # ccache looks for them.
                    write(str(translation.preprocessor.rules_file), translation.rules)
                done = subprocess.run(command, stderr=subprocess.PIPE if translation.differing else None, check=False)
                if done.returncode == 0:
                    break
        sys.stderr.buffer.write(done.stderr or b"")
        if done.returncode != 0 and b"stop_on_host" in (done.stderr or b""):
            sys.exit(f"mfmafrag-emulate: cannot give {source.path} a host pass: try -D{ONE_PASS}")
        if done.returncode != 0:
            sys.exit(done.returncode)


def precompiled_header_of(job: list[str]) -> str | None:
    if "-emit-pch" in job:
        return value_in(job, "-o")
    joined = [word.removeprefix("--output-pch=") for word in job if word.startswith("--output-pch=")]
    return value_in(job, "--output-pch", "--output-pch=") or next(reversed(joined), None)


def target_options(gpu: str, include: Path) -> list[str]:
    name = gpu.removesuffix("-wave64")
    target = [f"-D__{name.replace('-', '_')}__", *(["-DMFMAFRAG_WAVE64"] if name != gpu else [])]
    folders = [f"-I{include}", f"-I{include}/mfmafrag/emulator"]
    return ["-std=c++17", "-pthread", "-Wno-unknown-pragmas", *folders, *target]


def gpu_name(text: str) -> str:
    if not re.fullmatch(r"gfx([0-9a-f]+|[0-9-]+generic)(-wave64)?", text):
        raise argparse.ArgumentTypeError("name an AMD GPU such as gfx942, gfx1201 or gfx1100-wave64")
    return text


def build(driver: Driver, arguments: list[Argument], target: list[str], strict: bool) -> None:
    options = [argument for argument in arguments if isinstance(argument, str)]
    sources = [a for a in arguments if isinstance(a, Input) and a.language in (SOURCE, HEADER, PREPROCESSED)]
    defaults = CLANG_DEFAULTS if driver.is_clang else GCC_DEFAULTS
    jobs = driver.jobs([*defaults, *arguments])
    links = has_linker(jobs)
    if not jobs or "-###" in options:  # It only answers, as to --version.
        sources = []
    # Files that go with an object, such as those of coverage, must outlast it.
    compilation = Compilation(driver, [*defaults, "-Wno-psabi", *target, *["-dumpdir", "./"] * links, *options], strict)
    with tempfile.TemporaryDirectory() as folder:
        rest: list[Argument] = []
        for number, argument in enumerate(arguments):
            if isinstance(argument, str) or argument not in sources:
                rest.append(argument)
            elif links:
                made = Path(folder, str(number), f"{Path(argument.path).stem}.o")
                made.parent.mkdir()
                compilation.compile(argument, ["-c", "-o", str(made)])
                rest.append(Input(str(made), "none"))
            else:
                compilation.compile(argument, [])
        if not sources or any(isinstance(argument, Input) for argument in rest) or links:
            wraps = ["-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"] * strict
            own = [*["-Qunused-arguments"] * driver.is_clang, *["-pthread", *wraps] * links]
            run([*driver.command, *own, *words_of(rest)])


def main(include: Path) -> int:
    parser = argparse.ArgumentParser(
        prog="mfmafrag-emulate", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--gpu", type=gpu_name, help="what to emulate; without it, give the macros and -I yourself")
    parser.add_argument("--strict", action="store_true", help="check every access to memory, not only the library's")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="g++ or clang++, and its arguments")
    given = parser.parse_args()
    driver = Driver(list(takewhile(names_program, given.command)))
    if not driver.command:
        parser.error("name the compiler, such as c++")
    try:
        arguments = driver.arguments(given.command[len(driver.command) :])
        build(driver, arguments, target_options(given.gpu, include) if given.gpu else [], given.strict)
    except OSError as error:
        sys.exit(f"mfmafrag-emulate: {error}")
    return 0
