"""Reads what `hipcc -S` writes for a GPU."""

from __future__ import annotations

import re
import subprocess
from bisect import bisect_right
from collections.abc import Collection
from pathlib import Path

from .calls import mark_multiplying_calls
from .code import Function
from .errors import InputError
from .flow import JUMPS
from .gpus import Family
from .instruction import decode
from .metadata import apply_metadata

_TARGET = re.compile(r'\.amdgcn_target\s+"[^"]*?-(gfx[\w-]+)')
_DESCRIPTOR = re.compile(r"\.amdhsa_kernel\s+(\S+)(.*?)\.end_amdhsa_kernel", re.S)
_LABEL = re.compile(r"([\w.$]+):\s*(.*)")
# A branch too far for s_branch adds `(.LBB0_7-.Lpost_getpc0)` to the program counter.
_DISTANCE = re.compile(r"(\.L\w+)-\.Lpost_(get|add)pc")


def compile_and_read(compiler: str, source: Path, gpu: str, *options: str) -> list[Function]:
    """Compiles `source` for one GPU, at -O3 unless `options` say otherwise."""
    command = [
        compiler,
        "-xhip",
        "-std=c++17",
        "-O3",
        f"--offload-arch={gpu}",
        "--offload-device-only",
        "-S",
        "-o",
        "-",
    ]
    return read_assembly(
        subprocess.check_output([*command, "-Wno-unused-command-line-argument", *options, source], text=True)
    )


def read_assembly(text: str, gpus: Collection[str] = (), like: str | None = None) -> list[Function]:
    """The functions for `gpus`, or for all GPUs. An unknown GPU follows the rules of `like`."""
    targets = list(_TARGET.finditer(text))
    if not targets:
        raise InputError("this is not the assembly of an AMD GPU; write that with hipcc -S --offload-device-only")
    functions = []
    for target, end in zip(targets, [*(target.start() for target in targets[1:]), len(text)]):
        if gpus and target[1] not in gpus:
            continue
        part = text[target.start() : end]
        found = _read_functions(part, target[1], like, first_line=text.count("\n", 0, target.start()) + 1)
        _describe(found, part)
        mark_multiplying_calls(found)
        functions += found
    return functions


def _read_functions(text: str, gpu: str, like: str | None, first_line: int) -> list[Function]:
    names = set(re.findall(r"\.type\s+(\S+),\s*@function", text))
    functions: list[tuple[Function, list[tuple[str, int]]]] = []
    inside = False
    for number, line in enumerate(text.split("\n"), first_line):
        if line.startswith("; Occupancy: ") and functions and line.split()[2].isdigit():
            functions[-1][0].occupancy = int(line.split()[2])
        line = line.partition(";")[0].partition("//")[0].strip()
        if label := _LABEL.match(line):
            name, line = label.groups()
            if name in names:
                functions.append((Function(name, gpu, like=like), []))
                inside = True
            if inside:
                functions[-1][1].append((name, len(functions[-1][0].instructions)))
        if line.startswith((".size", ".amdgpu_metadata")):
            inside = False
        elif inside and line and line[0] != ".":
            functions[-1][0].instructions.append(decode(" ".join(line.split())))
            functions[-1][0].places.append(number)
    for function, labels in functions:
        _resolve_branches(function, labels)
    return [function for function, _ in functions if function.instructions]


def _resolve_branches(function: Function, labels: list[tuple[str, int]]) -> None:
    positions: dict[str, list[int]] = {}
    for name, position in labels:
        positions.setdefault(name, []).append(position)
    far_label = None
    for position, instruction in enumerate(function.instructions):
        if ".Lpost_" in instruction.text and (distance := _DISTANCE.search(instruction.text)):
            far_label = distance[1]
        if instruction.opcode.startswith(("s_branch", "s_cbranch")):
            label = instruction.operands[-1]
        elif instruction.opcode in JUMPS and far_label:
            label, far_label = far_label, None
        else:
            continue
        if re.fullmatch(r"\d+[bf]", label):  # Inline assembly's `1b` is the nearest `1:` backwards.
            same = positions.get(label[:-1], [])
            later = bisect_right(same, position)
            found = same[later : later + 1] if label[-1] == "f" else same[max(later - 1, 0) : later]
        else:
            found = positions.get(label, [])
        if not found:
            raise InputError(f"{function.name}: cannot follow {function.cite(position)}; audit the object instead")
        function.targets[position] = found[0]


def _describe(functions: list[Function], text: str) -> None:
    descriptors = {name: dict(re.findall(r"\.amdhsa_(\w+)\s+(.*\S)", body)) for name, body in _DESCRIPTOR.findall(text)}
    symbols = dict(re.findall(r"\.set\s+(\S+),\s*(.*\S)", text))
    apply_metadata(text.partition(".amdgpu_metadata")[2], functions)

    def number(expression: str) -> int:
        """LLVM leaves a stack's size as sums and maxima of symbols where a callee comes later in the file."""
        expression = re.sub(
            r"[A-Za-z_.][\w.$]*(?![\w.$(])", lambda name: str(number(symbols.get(name[0], "0"))), expression
        )
        while inner := re.search(r"\w*\(([^()]*)\)", expression):
            expression = expression.replace(inner[0], str(max(map(number, inner[1].split(",")))))
        return sum(int(term) for term in re.findall(r"\d+", expression))

    for function in functions:
        # A function that is no kernel is compiled with the same options as the kernels.
        fields = descriptors.get(function.name) or next(iter(descriptors.values()), {})
        is_rdna = function.family >= Family.GFX10
        function.wave_size = 32 if is_rdna and fields.get("wavefront_size32", "1") == "1" else 64
        has_wgp_mode = is_rdna and function.family < Family.GFX1250
        mode = fields.get("workgroup_processor_mode", "1") if has_wgp_mode else fields.get("tg_split")
        function.spans_compute_units = mode == "1"
        if function.name in descriptors:
            function.is_kernel = True
            function.scratch = number(fields.get("private_segment_fixed_size", "0"))
            function.dynamic_stack = number(fields.get("uses_dynamic_stack", "0")) > 0
            function.index_axes = 1 + number(fields.get("system_vgpr_workitem_id", "0"))
            function.lds = number(fields.get("group_segment_fixed_size", "0"))
