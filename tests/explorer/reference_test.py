"""The site's generator refuses a reference that leaves something out. scripts/docs runs it, after Doxygen."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Faults(unittest.TestCase):
    def refusal(self, pattern: str, replacement: str) -> str:
        """What the generator says if the headers' comments are changed so."""
        with tempfile.TemporaryDirectory() as work:
            shutil.copytree(ROOT / "build/docs-work/xml", f"{work}/xml")
            for file in Path(work).glob("xml/*.xml"):
                file.write_text(re.sub(pattern, replacement, file.read_text()))
            command = [sys.executable, "-B", "docs/site/build.py", work, "no-explorer"]
            result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        return result.stderr

    def test_a_parameter_that_nothing_explains(self) -> None:
        refusal = self.refusal("<parametername>(ld|Threads)<", "<parametername>other<")
        self.assertRegex(refusal, r"memory.hpp:\d+: no @param or @tparam of load_matrix_sync explains ld\n")
        self.assertIn("of start_copy explains Threads\n", refusal)

    def test_a_parameter_of_a_member(self) -> None:
        self.assertIn("of matrix_view explains width", self.refusal("<declname>bytes<", "<declname>width<"))

    def test_a_name_that_no_page_asks_for(self) -> None:
        self.assertIn("leaves out fill_up", self.refusal("<name>fill_fragment<", "<name>fill_up<"))


if __name__ == "__main__":
    unittest.main()
