"""The program's answers against the tables of AMD's Matrix Instruction Calculator.

tests/amd_tables holds the library to every line of them, so short of the extended tier this takes a sample.
"""

import json
import os
import random
import re
import unittest
from pathlib import Path
from typing import Any

from program import EXTENDED, ask, main

Json = dict[str, Any]
FOLDER = Path(os.environ["MFMAFRAG_AMD_LAYOUTS"])


def bits_named(slot: str) -> set[int]:
    """Reads AMD's v1, v1.[15:0] and v[1:0], and our v1[15:0] and v0+v1."""
    if pair := re.fullmatch(r"v\[(\d+):(\d+)\]", slot):
        return set(range(32 * int(pair[2]), 32 * int(pair[1]) + 32))
    return {
        32 * int(register) + bit
        for register, high, low in re.findall(r"v(\d+)(?:\.?\[(\d+):(\d+)\])?", slot)
        for bit in range(int(low or 0), int(high or 31) + 1)
    }


def their_cells(layout: Json) -> dict[tuple[int, int], set[tuple[int, ...]]]:
    """The (row, col, block) of the elements in each (lane, slot)."""
    return {
        (int(lane), slot): {(*map(int, element.split(",")), 0)[:3] for element in cell.split()}
        for lane, cells in layout["lanes"].items()
        for slot, cell in enumerate(cells)
        if cell
    }


def our_cells(operand: Json, slots: list[str], sparse: bool) -> dict[tuple[int, int], set[tuple[int, ...]]]:
    """The same, in AMD's slots. There a pair of kept values stands for the four columns it is chosen from."""
    their_slot = {
        name: next(number for number, slot in enumerate(slots) if bits_named(name) <= bits_named(slot))
        for name in {place["held_in"] for place in operand["places"]}
    }
    cells: dict[tuple[int, int], set[tuple[int, ...]]] = {}
    for place in operand["places"]:
        cols = [place["col"] // 2 * 4 + i for i in range(4)] if sparse else [place["col"]]
        cell = cells.setdefault((place["lane"], their_slot[place["held_in"]]), set())
        cell.update((place["row"], col, place.get("block", 0)) for col in cols)
    return cells


def flags_for(line: Json) -> list[str]:
    modifiers = line["modifiers"]
    if "smfmac" in line["instruction"]:  # With CBSZ at 0, ABID chooses the set of indices.
        return [f"--index-set={0 if modifiers.get('cbsz') else modifiers.get('abid', 0)}"]
    return ["--opsel" if name == "opsel" else f"--{name}={value}" for name, value in modifiers.items()]


class AmdTables(unittest.TestCase):
    def check(self, target: str, line: Json) -> None:
        chosen = [target, line["instruction"], *flags_for(line)]
        if not line["modifiers"]:
            facts = ask("show", *chosen)
            self.assertEqual(
                [facts["operations"], facts["cycles"], facts["VALU_coexecution_cycles"]],
                [line["ops"], line["cycles"], line["valu_coexec_cycles"]],
            )
        for name, layout in line["layouts"].items():
            (operand,) = ask("registers", *chosen, "index" if name == "K" else name)
            sparse = name in "AK" and re.search("smfmac|swmmac", line["instruction"]) is not None
            self.assertEqual(our_cells(operand, layout["slots"], sparse), their_cells(layout), name)

    def test_layouts_and_figures(self) -> None:
        files = sorted(FOLDER.glob("*.jsonl"))
        self.assertGreater(len(files), 0)
        draw = random.Random(1)
        for file in files:
            texts = file.read_text().splitlines()
            for line in map(json.loads, texts if EXTENDED else draw.sample(texts, 3 + len(texts) // 16)):
                with self.subTest(file=file.name, name=line["instruction"], modifiers=line["modifiers"]):
                    self.check(file.stem.replace("-wave32", ""), line)


if __name__ == "__main__":
    main()
