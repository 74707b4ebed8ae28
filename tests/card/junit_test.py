"""scripts/junit.py reads what a real CTest wrote. The argument is the path of ctest."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/junit.py"
TESTS = r"""
add_test([[passes<"a"&b>]] sh -c [[echo '<testcase name="x" status="fail"></testcase>']])
add_test(fails sh -c [[printf '1 < 2 & é\n\033[0m\377 status="run"\n'; exit 1]])
add_test(skips sh -c "exit 77")
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
add_test(says_skipped echo Skipped)
set_tests_properties(says_skipped PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
add_test(is_missing ./no-such-program)
"""


class Results(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        Path(folder.name, "CTestTestfile.cmake").write_text(TESTS, encoding="utf-8")
        self.file = Path(folder.name, "results.xml")
        subprocess.run([sys.argv[1], "--output-junit", self.file], cwd=folder.name, capture_output=True)

    def read(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([sys.executable, SCRIPT, self.file, *arguments], capture_output=True, encoding="utf-8")

    def test_outcomes(self) -> None:
        expected = [
            'passed passes<"a"&b>',
            "failed fails",
            "skipped skips",
            "skipped says_skipped",
            "failed is_missing",
        ]
        self.assertEqual(self.read().stdout.splitlines(), expected)

    def test_output(self) -> None:
        self.assertRegex(self.read("--output-of", "fails").stdout, '^1 < 2 & é\n.* status="run"\n$')

    def test_a_file_that_was_cut_short_is_an_error(self) -> None:
        self.file.write_bytes(self.file.read_bytes()[:-40])
        result = self.read()
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("Cannot read the results", result.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
