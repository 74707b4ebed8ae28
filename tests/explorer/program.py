"""Runs mfmafrag-layout, whose path CTest passes in the environment."""

import json
import os
import subprocess
import sys
import unittest
from typing import Any

EXTENDED = os.environ.get("MFMAFRAG_EXTENDED") == "1"
SKIPPED = 77


def attempt(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["MFMAFRAG_LAYOUT"], *arguments], capture_output=True, text=True)


def run(*arguments: str) -> str:
    result = attempt(*arguments)
    if result.returncode != 0 or result.stderr:
        raise AssertionError(f"{' '.join(arguments)} exited with {result.returncode}: {result.stderr}")
    return result.stdout


def ask(*arguments: str) -> Any:  # noqa: ANN401 - JSON
    return json.loads(run(*arguments, "--format", "json"))


def main() -> None:
    """Runs the calling module's tests. One skipped test makes CTest report them all as skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0)
