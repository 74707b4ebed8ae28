"""Replaces `<!-- instructions -->` in a page by tables of the types in `mfmafrag::instructions`.

Macros define those types, so the tables come from the catalogue, through mfmafrag-layout.
"""

import json
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

Row = dict[str, Any]
REQUEST = "<!-- instructions -->"
FAMILIES = {"mfma": "MFMA", "smfmac": "SMFMAC", "wmma": "WMMA", "swmmac": "SWMMAC", "mma": "NVIDIA"}


def listed(program: Path, *options: str) -> list[Row]:
    return list(json.loads(subprocess.check_output([program, "list", "--format", "json", *options])))


def line_for(name: str, rows: list[Row]) -> str:
    def each(key: str) -> str:
        return ", ".join(dict.fromkeys(str(row[key]) for row in rows))

    link = urlencode({key: rows[-1][key] for key in ["target", "wave_size", "instruction"]})
    inputs = each("A") if each("A") == each("B") else f"{each('A')} × {each('B')}"
    shape = each("MxNxK").replace("x", "×") + (f", {each('blocks')} blocks" if rows[0]["blocks"] > 1 else "")
    return (
        f"| [`{name}`](../../build/docs/explorer.html#{link}) | {shape} | {inputs} → {each('D')} | {each('target')} |"
    )


def fill_in(text: str, program: Path) -> str:
    if REQUEST not in text:
        return text
    types: dict[str, list[Row]] = {}
    for row in listed(program, "--wave-size", "32") + listed(program, "--wave-size", "64"):
        types.setdefault(row["type"].removeprefix("mfmafrag::instructions::").split("<")[0], []).append(row)
    tables = {
        family: [f"### {title}\n\n| Type | M×N×K | Formats | Targets |\n|---|---|---|---|"]
        for family, title in FAMILIES.items()
    }
    for name in sorted(types):
        tables[name.split("_")[0]].append(line_for(name, types[name]))
    return text.replace(REQUEST, "\n\n".join("\n".join(lines) for lines in tables.values()))
