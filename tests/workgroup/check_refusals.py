"""Compiles each mistake of a misuse.hip. Its message must be the only error, in an output of fewer than 30 lines.

Usage: check_refusals.py [SOURCE.hip] EVERY COMPILER [OPTION...], which takes every so many of the mistakes. The source
is the one beside this file unless given.
"""

import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("misuse.hip")
MOST_LINES = 29
MOST_BYTES = 6000


def fault_in(result: subprocess.CompletedProcess[str], message: str, most_bytes: int) -> str:
    lines = result.stdout.splitlines()
    errors = [line for line in lines if re.search(r"\berror( #[\w-]+)?:", line)]
    if result.returncode == 0:
        return "it compiles"
    if not errors or "mfmafrag: " not in errors[0] or message not in errors[0].replace("\\'", "'"):
        return f"the first error does not say: {message}"
    if len(errors) > 1:
        return f"there are {len(errors)} errors"
    if len(lines) > MOST_LINES or len(result.stdout) > most_bytes:
        return f"the output has {len(lines)} lines and {len(result.stdout)} bytes"
    return ""


def main() -> int:
    given = sys.argv[1:]
    source = Path(given.pop(0)) if given[0].endswith(".hip") else SOURCE
    every, *command = given
    mistakes = re.findall(r"^#(?:ifdef |elif defined\()(\w+)\)? +// (.+)", source.read_text(), flags=re.M)
    allowed = re.search(r"may have (\d+) bytes", source.read_text())
    most_bytes = int(allowed[1]) if allowed else MOST_BYTES
    failed = not mistakes
    for macro, message in mistakes[:: int(every)]:
        arguments = [*command, f"-D{macro}", str(source)]
        result = subprocess.run(arguments, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        print(f"{macro}: {len(result.stdout.splitlines())} lines, {len(result.stdout)} bytes")
        if fault := fault_in(result, message, most_bytes):
            print(f"FAILED: {fault}\n{result.stdout[:MOST_BYTES]}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
