"""Asks g++ or clang++ what a command line means, so that no list of their options is kept here."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

SOURCE, HEADER, PREPROCESSED = "c++", "c++-header", "c++-cpp-output"
LANGUAGE_OF_SUFFIX = {
    **dict.fromkeys([".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"], SOURCE),
    **dict.fromkeys([".h", ".hpp", ".hh", ".hxx", ".h++", ".H", ".cuh"], HEADER),
    ".ii": PREPROCESSED,
}
JOB = re.compile(r'^(?: (?:"(?:\\[\s\S]|[^"\\])*"|[^\s"(]\S*))+', re.MULTILINE)
WORD_OF_JOB = re.compile(r'"((?:\\[\s\S]|[^"\\])*)"|([^\s|]+)')
SIGN_OF_LINKER = "-L/mfmafrag-emulate-links"


@dataclass(frozen=True)
class Input:
    path: str
    language: str  # As -x names it.


Argument = str | Input


def words_of(arguments: list[Argument]) -> list[str]:
    words, language = [], "none"
    for argument in arguments:
        if isinstance(argument, Input) and argument.language != language:
            words += ["-x", language := argument.language]
        words.append(argument if isinstance(argument, str) else argument.path)
    return words


def run(command: list[str], text: bytes | None = None) -> None:
    if status := subprocess.run(command, input=text, check=False).returncode:
        sys.exit(status)


def with_response_files(words: list[str], within: tuple[Path, ...] = ()) -> Iterator[str]:
    for word in words:
        if word.startswith("@") and (file := Path(word[1:]).resolve()).is_file() and file not in within:
            try:
                inner = shlex.split(file.read_text("utf-8-sig", "surrogateescape"))
            except ValueError as error:
                sys.exit(f"mfmafrag-emulate: cannot read {word}: {error}")
            yield from with_response_files(inner, (*within, file))
        else:
            yield word


def names_program(word: str) -> bool:
    """Whether it may be the compiler that follows a launcher such as ccache."""
    is_input = Path(word).suffix in LANGUAGE_OF_SUFFIX or ".so" in Path(word).suffixes
    return word[:1] not in "-@" and not is_input and (not os.path.isfile(word) or shutil.which(word) is not None)


@dataclass
class Driver:
    command: list[str]

    @cached_property
    def is_clang(self) -> bool:
        return b"clang" in subprocess.run([*self.command, "--version"], stdout=subprocess.PIPE, check=False).stdout

    def awaits_value(self, arguments: list[Argument]) -> bool:
        """If so, the driver takes one more option for that value, and does not answer it."""
        if not arguments or isinstance(last := arguments[-1], Input) or not last.startswith("-"):
            return False
        words = [argument for argument in arguments if isinstance(argument, str)]
        question = [*self.command, "-###", *words, "-dumpmachine"]
        return not subprocess.run(question, capture_output=True, check=False).stdout

    def arguments(self, command_line: list[str]) -> list[Argument]:
        """Tells the inputs from the options. Each takes its -x along, since the driver must not see HIP there."""
        found: list[Argument] = []
        language = "none"
        words = with_response_files(command_line)
        for word in words:
            is_file = word == "-" or (not word.startswith("-") and os.path.exists(word) and not os.path.isdir(word))
            sets_language = re.fullmatch(r"(?:-x|--language=?)(.*)", word)
            if not (is_file or sets_language) or self.awaits_value(found):
                found.append(word)
            elif sets_language:
                language = sets_language[1] or next(words, "")
                language = SOURCE if language in ("hip", "cuda") else language
            else:
                by_suffix = LANGUAGE_OF_SUFFIX.get(Path(word).suffix, "none")
                found.append(Input(word, by_suffix if language == "none" else language))
        return found

    def jobs(self, arguments: list[Argument]) -> list[list[str]]:
        """The programs that the driver would run, with the preprocessor as one of its own."""
        command = [*self.command, "-###", "-no-integrated-cpp", SIGN_OF_LINKER, *words_of(arguments)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if done.returncode != 0:
            run([*self.command, *words_of(arguments)])  # It says what is wrong, without the listing.
            sys.exit(os.fsdecode(done.stderr))
        return [
            [bare or re.sub(r"\\([\s\S])", r"\1", quoted) for quoted, bare in WORD_OF_JOB.findall(job)]
            for job in JOB.findall(os.fsdecode(done.stderr))
        ]


def has_linker(jobs: list[list[str]]) -> bool:
    return any(SIGN_OF_LINKER in job for job in jobs)
