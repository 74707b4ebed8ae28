"""What a code object's metadata says of its kernels. It is YAML, as LLVM prints it or as people write it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .code import Function


def apply_metadata(metadata: str, functions: Iterable[Function]) -> None:
    by_symbol = {f"{function.name}.kd": function for function in functions}
    kernels = re.search(r"^amdhsa\.kernels:\s*^( *)- ", metadata, re.M)
    for entry in re.split(rf"^{kernels[1]}- ", metadata[kernels.end() :], flags=re.M) if kernels else ():
        fields = dict(re.findall(r"\.(\w+): +['\"]?([\w.$]+)", entry))
        if function := by_symbol.get(fields.get("symbol", "")):
            function.registers = int(fields.get("vgpr_count", 0))
            function.most_threads = int(fields.get("max_flat_workgroup_size", function.most_threads))
            if block := re.search(r"\.reqd_workgroup_size:\W+(\d+)\W+(\d+)\W+(\d+)", entry):
                function.block = tuple(map(int, block.groups()))
