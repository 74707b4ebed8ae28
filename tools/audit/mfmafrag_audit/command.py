"""Finds faults in AMD machine code that its source does not show, and counts its loops. Nothing is run.

The exit status is 0 if nothing is found, 1 if something is, and 2 if the input cannot be read.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from .audit import COMPILERS_OWN, RULES, audit
from .code import Finding, Function
from .errors import InputError
from .expectations import bound, listing, unmet_patterns
from .gpus import family_of
from .loops import FIGURES, find_loops
from .output import describe_finding, describe_loops, function_as_json
from .read_assembly import read_assembly
from .read_binary import BUNDLE, COMPRESSED_BUNDLE, ELF, read_binary, run


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}': {error}") from error


def rules_named(name: str) -> tuple[str, ...]:
    if name == "compilers-own":
        return COMPILERS_OWN
    if name not in RULES:
        raise argparse.ArgumentTypeError(f"'{name}' is no rule; choose from {', '.join(RULES)}, or compilers-own")
    return (name,)


def allowance(text: str) -> tuple[tuple[str, ...], re.Pattern[str]]:
    name, _, kernels = text.partition(":")
    return rules_named(name), pattern(kernels)


def known_gpu(text: str) -> str:
    try:
        family_of(text)
    except InputError:
        raise argparse.ArgumentTypeError(f"the audit does not know {text} either") from None
    return text


def block(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[1-9]\d*(,[1-9]\d*){0,2}", text):
        raise argparse.ArgumentTypeError(f"'{text}' is no block size, such as 256 or 16,4")
    return (*map(int, text.split(",")), 1, 1)[:3]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mfmafrag-audit", description=__doc__, epilog=f"Rules: {', '.join(RULES)}. Figures: {', '.join(FIGURES)}."
    )

    def repeated(flag: str, value: str, type_of_value: object, meaning: str) -> None:
        assert callable(type_of_value)
        parser.add_argument(flag, action="append", default=[], metavar=value, type=type_of_value, help=meaning)

    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="assembly from hipcc -S, or any binary from hipcc; - reads standard input",
    )
    repeated("--gpu", "GPU", str, "read only this GPU's code")
    parser.add_argument("--kernel", metavar="REGEX", type=pattern, help="read only kernels whose mangled names match")
    parser.add_argument("--like", metavar="GPU", type=known_gpu, help="judge an unknown GPU's code by this one's rules")
    parser.add_argument("--block", metavar="X[,Y[,Z]]", type=block, help="the blockDim that kernels are launched with")
    repeated("--only", "RULE", rules_named, "check only this rule")
    repeated("--allow", "RULE[:REGEX]", allowance, "do not check this rule, or not where the name matches")
    repeated("--expect", "REGEX", pattern, "each GPU's code must match; with --kernel, each kernel's")
    repeated("--reject", "REGEX", pattern, "the code must not match")
    repeated("--require", "BOUND", bound, "a bound on each kernel's main loop, such as 'ahead>=512'")
    parser.add_argument("--loops", action="store_true", help="print each loop's figures")
    parser.add_argument("--json", action="store_true", help="print findings and figures as JSON")
    parser.add_argument("--llvm", metavar="FOLDER", type=Path, help="where llvm-objdump is; hipcc is asked otherwise")
    return parser


def _read(file: str, options: argparse.Namespace) -> list[Function]:
    data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    if not data.startswith((ELF, BUNDLE, COMPRESSED_BUNDLE)):
        return read_assembly(data.decode(errors="replace"), options.gpu, options.like)
    options.llvm = options.llvm or Path(run("hipcc", "-print-prog-name=llvm-objdump").strip()).parent
    return read_binary(data, options.llvm, options.gpu, options.like)


def _select(options: argparse.Namespace) -> list[tuple[str, Function]]:
    selected = []
    for file in options.files:
        try:
            selected += [(file, function) for function in _read(file, options)]
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
    if options.kernel:
        selected = [(file, code) for file, code in selected if code.is_kernel and options.kernel.search(code.name)]
    absent = [gpu for gpu in options.gpu if all(function.gpu != gpu for _, function in selected)]
    if absent or not selected:
        subject = f"no kernel matches '{options.kernel.pattern}'" if options.kernel else "found no GPU code"
        raise InputError(subject + (f" for {', '.join(absent)}" if absent else ""))
    return selected


def _unmet_patterns(functions: Sequence[Function], options: argparse.Namespace) -> Iterator[tuple[int, Finding]]:
    """Each with the index of the function that it is about, or of its GPU's first."""
    groups: dict[int | str, list[int]] = {}
    for index, function in enumerate(functions):
        groups.setdefault(index if options.kernel else function.gpu, []).append(index)
    for group in groups.values() if options.expect or options.reject else ():
        for message in unmet_patterns(listing([functions[index] for index in group]), options.expect, options.reject):
            yield (
                group[0],
                Finding("pattern", -1, message if options.kernel else f"in all of this GPU's code, {message}"),
            )


def _report(options: argparse.Namespace) -> int:
    selected = _select(options)
    unmet = list(_unmet_patterns([function for _, function in selected], options))
    chosen = {rule for rules in options.only or [RULES] for rule in rules}
    total, records = 0, []
    for index, (file, function) in enumerate(selected):
        function.block = function.block or options.block or ()
        allowed = {rule for rules, names in options.allow if names.search(function.name) for rule in rules}
        findings = audit(function, chosen - allowed)
        findings += [finding for subject, finding in unmet if subject == index]
        loops = find_loops(function) if options.loops or options.json or options.require else []
        if function.is_kernel:
            failures = dict.fromkeys(required.failure(loops) for required in options.require)
            findings += [Finding("loop", -1, failure) for failure in failures if failure]
        total += len(findings)
        if options.json:
            records.append(function_as_json(file, function, findings, loops))
            continue
        if options.loops:
            print(*describe_loops(function, loops), sep="\n")
        for finding in findings:
            print(describe_finding(file, function, finding))
    print(json.dumps(records, indent=1) if options.json else f"Functions: {len(selected)}. Findings: {total}.")
    return 1 if total else 0


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _report(_parser().parse_args(arguments))
    except (InputError, OSError) as error:
        print(f"mfmafrag-audit: {error}", file=sys.stderr)
        return 2
