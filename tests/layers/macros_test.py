"""Words in capitals belong to users' macros: the headers use none of their own, and define or undefine none.

The argument is the C++ compiler.
"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

COMPILER = sys.argv.pop(1)
HEADERS = Path(__file__).resolve().parents[2] / "include" / "mfmafrag"
# Ours, and those of the APIs that the headers call or stand in for.
PREFIXES = re.compile(r"(MFMAFRAG|ROCWMMA|AMDGCN|HIP|CUDA|CU)_|hip[A-Z]|__")
# HIP's and CUDA's own headers break on a macro T. The others are the C library's type and g++'s pragma.
TAKEN = {"T", "FILE", "GCC"}


def code_of(text: str) -> str:
    for word in re.findall(r'#pragma pop_macro\("(\w+)"\)', text):  # Set aside while a vendor's header is read.
        text = text.replace(f"#undef {word}\n", "")
    return re.sub(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'', " ", text, flags=re.S)


def unprefixed(pattern: str, text: str) -> set[str]:
    return {word for word in re.findall(pattern, code_of(text)) if not PREFIXES.match(word)}


def capitals_in(text: str) -> set[str]:
    """A table's parameter X does not count, since no macro reaches another's parameters."""
    text = re.sub(r"#define \w+\((\w+, )*X\b(.*\\\n)*.*", lambda macro: re.sub(r"\bX\b", "x", macro[0]), text)
    return unprefixed(r"\b[A-Z][A-Z0-9_]*\b", text)


def macros_of(text: str) -> set[str]:
    return unprefixed(r"(?:#\s*define|#\s*undef)\s+(\w+)", text)


def texts() -> dict[str, str]:
    return {str(path.relative_to(HEADERS)): path.read_text() for path in HEADERS.glob("**/*.h*")}


class Macros(unittest.TestCase):
    def test_the_rules_find_what_they_should(self) -> None:
        self.assertEqual(capitals_in('MFMAFRAG_ROW(f16, FP8, Size, "TEXT", 0xFF)  // COMMENT'), {"FP8"})
        self.assertEqual(macros_of("#define MFMAFRAG_ROW 1\n# undef min\n#define TILE(x)"), {"min", "TILE"})

    def test_no_word_is_in_capitals(self) -> None:
        runtime = HEADERS / "emulator/hip/hip_runtime.h"
        command = [COMPILER, "-std=c++17", "-D__gfx942__", "-dM", "-E", "-xc++", "-include", str(runtime), "/dev/null"]
        of_the_system = macros_of(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)
        found = {name: capitals_in(text) - of_the_system - TAKEN for name, text in texts().items()}
        self.assertEqual({name: words for name, words in found.items() if words}, {})

    def test_every_macro_has_a_prefix(self) -> None:
        found = {name: macros_of(text) for name, text in texts().items() if macros_of(text)}
        self.assertEqual(found, {"emulator/hip/detail/plain_volatile.hpp": {"volatile"}})  # Which it refuses.


if __name__ == "__main__":
    unittest.main()
