"""A preprocessed source: its tokens, and which file each part came from."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

MARKER = re.compile(r'^# (\d+) "(.*)"(.*)', re.MULTILINE)
RAW_STRING = r"""R"(?P<delimiter>[^\s()\\"]{0,16})\([\s\S]*?\)(?P=delimiter)\""""
LITERAL = rf"""(?:u8|[uUL])?{RAW_STRING} | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \d[\w.']*"""
TOKEN = re.compile(
    rf"""(?P<skipped> ^\#(?!pragma\ pack).* | //.* | /\*[\s\S]*?\*/ ) | ^\#.*
      | {LITERAL} | \w+ | <<< | >>> | << | <= | >= | :: | -> | \S""",
    re.VERBOSE | re.MULTILINE,
)
LANGUAGE_HEADER = "/emulator/hip/detail/language.hpp"
STANDARD_HEADER = re.compile(r"^<|/include/c\+\+/|/lib/(gcc|clang|llvm)|^/usr/include/([^/]*|.*linux.*)$|/catch2/")
DEVICE_CODE = re.compile(r"\b(__global__|__device__|threadIdx)\b|<<<")

real_path = cache(os.path.realpath)


@dataclass(frozen=True)
class Token:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Run:
    """Lines that one file gives in a row, from their first line marker on."""

    file: str
    start: int
    text: str

    @cached_property
    def tokens(self) -> list[Token]:
        return [Token(match[0], self.start + match.start()) for match in TOKEN.finditer(self.text) if not match[1]]


Edit = tuple[int, int, str]  # Replaces the characters from the first number to the second.


class Unit:
    def __init__(self, text: str) -> None:
        self.text = text
        starts = [("", 0)]
        for marker in MARKER.finditer(text):
            if marker[2] != starts[-1][0]:
                starts.append((marker[2], marker.start()))
        ends = [*(start for _, start in starts[1:]), len(text)]
        self.runs = [Run(file, start, text[start:end]) for (file, start), end in zip(starts, ends, strict=True)]
        self.files = list(dict.fromkeys(run.file for run in self.runs))

        # A folder of the user's may be called mfmafrag too, so ours is found from one of its headers.
        paths = (real_path(file) for file in self.files if file.endswith("/language.hpp"))
        folder = next((path.removesuffix(LANGUAGE_HEADER) for path in paths if path.endswith(LANGUAGE_HEADER)), None)
        self.has_emulator = folder is not None
        self.own_files = {file for file in self.files if folder and real_path(file).startswith(f"{folder}/")}
        self.users_files = {
            run.file
            for run in self.runs
            if run.file not in self.own_files and (not is_standard(run.file) or has_device_code(run.text))
        }

    def users_runs(self, holding: str = "") -> Iterator[Run]:
        """Those in which a pattern is found, which is much quicker than to read their tokens."""
        return (run for run in self.runs if run.file in self.users_files and re.search(holding, run.text))

    def users_words(self, holding: str = "") -> list[str]:
        return [token.text for run in self.users_runs(holding) for token in run.tokens]

    def edited(self, edits: Iterable[Edit]) -> "Unit":
        parts, position = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            parts += [self.text[position:start], text]
            position = end
        return Unit("".join(parts) + self.text[position:]) if parts else self


@cache
def is_standard(file: str) -> bool:
    return STANDARD_HEADER.search(os.path.normpath(file)) is not None


def has_device_code(text: str) -> bool:
    is_worth_reading = any(word in text for word in ("__global__", "__device__", "<<<"))
    return is_worth_reading and DEVICE_CODE.search(re.sub(r"operator\s*<<", "", text)) is not None


def marker_at(text: str, position: int) -> str:
    """The line marker after which text continues as it does there."""
    start = position
    while not (marker := MARKER.match(text, (start := text.rfind("\n# ", 0, start)) + 1)):
        if start < 0:
            return ""
    line = int(marker[1]) - 1 + text.count("\n", marker.end(), position)
    return f'# {line} "{marker[2]}"' + " 3" * ("3" in marker[3])  # That flag is a system header's.
