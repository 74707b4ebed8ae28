"""The host learns from hipcc's own code objects which of them a card has loaded. The argument is hipcc."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMPILE = [sys.argv.pop(1), "-std=c++17", "-O1", f"-I{HERE.parents[1]}/include", str(HERE / "cards.hip")]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bound_of_marker(gpu: str) -> str:
    assembly = output_of(*COMPILE, f"--offload-arch={gpu}", "--offload-device-only", "-w", "-S", "-o", "-")
    (bound,) = re.findall(r"max_flat_workgroup_size: (\d+)\s+\.name: +\w+target_marker", assembly)
    return str(bound)


class Marker(unittest.TestCase):
    def test_each_card_reports_its_code(self) -> None:
        cards = [
            ("gfx950:xnack-", bound_of_marker("gfx9-4-generic"), "gfx9-4-generic/64"),
            ("gfx1151", bound_of_marker("gfx11-generic"), "gfx11-generic/32"),
            ("gfx803", bound_of_marker("gfx803"), "unknown/64"),
            ("gfx1201", "0", "gfx1201/32"),
        ]
        with tempfile.TemporaryDirectory() as folder:
            output_of(*COMPILE, "--offload-arch=gfx942", "-o", f"{folder}/cards")
            printed = output_of(f"{folder}/cards", *(word for name, bound, _ in cards for word in (name, bound)))
        first, second, state = printed.splitlines()
        self.assertEqual(first.split(), [expected for _, _, expected in cards])
        self.assertEqual(second, first)
        # Only the card without code is asked twice. It leaves no error, and the current device is as it was.
        self.assertEqual(state, "5 questions, device 0, error 0")


if __name__ == "__main__":
    unittest.main()
