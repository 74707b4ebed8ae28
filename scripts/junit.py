"""Reads what `ctest --output-junit` writes. scripts/check-gpu uses it, so it needs only the standard library."""

import argparse
import sys
from xml.etree import ElementTree


def outcome_of(test: ElementTree.Element) -> str:
    """CTest also marks a program that is missing as skipped; here that is a failure."""
    if any(skip.get("message", "").startswith("SKIP_") for skip in test.iter("skipped")):
        return "skipped"
    return "passed" if test.get("status") == "run" else "failed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--output-of", metavar="TEST", help="print what this test printed, and not every outcome")
    arguments = parser.parse_args()
    try:
        tests = ElementTree.parse(arguments.file).iter("testcase")
    except (OSError, ElementTree.ParseError) as error:
        sys.exit(f"Cannot read the results in {arguments.file}: {error}")
    for test in tests:
        if arguments.output_of is None:
            print(outcome_of(test), test.get("name"))
        elif arguments.output_of == test.get("name"):
            print(test.findtext("system-out", "").rstrip("\n"))


if __name__ == "__main__":
    main()
