"""A user's folder in which tests run mfmafrag-emulate."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TOOL = ROOT / "tools" / "emulate"
WRAPPER = [sys.executable, "-B", str(TOOL / "mfmafrag-emulate"), "--gpu", "gfx1100"]
COMPILER = os.environ.get("CXX", "c++")


class Project(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def attempt(self, *command: str, piped: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, **variables}
        return subprocess.run(
            command, cwd=self.folder, env=environment, input=piped, capture_output=True, text=True, check=False
        )

    def succeed(self, *command: str, piped: str = "", **variables: str) -> str:
        done = self.attempt(*command, piped=piped, **variables)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def compile(self, *arguments: str, piped: str = "") -> str:
        return self.succeed(*WRAPPER, COMPILER, "-Wall", "-Wextra", "-Werror", *arguments, piped=piped)

    def refusal(self, *arguments: str) -> str:
        done = self.attempt(*WRAPPER, COMPILER, *arguments)
        self.assertNotEqual(done.returncode, 0)
        return done.stderr
