"""The formulas say what the tables say, and the tables say what real fragments and tiles hold."""

import itertools
import json
import os
import random
import re
import subprocess
import unittest
from collections.abc import Iterable, Iterator
from typing import Any

from program import EXTENDED, ask, main

Json = dict[str, Any]
PLACE = ("wave", "lane", "slot", "row", "col", "block")


def solve(formulas: dict[str, str], inputs: list[dict[str, int]]) -> Iterator[dict[str, int]]:
    """Evaluates the formulas in order, for each input and each value of `any`."""
    count = int(formulas.get("any", "0 to 0").split()[-1]) + 1
    lines = [f"{name} = {text}" for name, text in formulas.items() if name != "any"]
    code = compile("\n".join(lines).replace("/", "//").replace("&&", "and"), "formulas", "exec")
    for given, choice in itertools.product(inputs, range(count)):
        values = {**given, "any": choice}
        exec(code, {}, values)
        if values.get("used", True):
            yield values


def as_set(places: Iterable[dict[str, int]]) -> set[tuple[int, ...]]:
    return {tuple(place.get(name, 0) for name in PLACE) for place in places}


def random_modifiers(taken: list[str], draw: random.Random) -> list[str]:
    chosen: dict[str, int] = {}
    for flag, _, values in (modifier.partition(" 0..") for modifier in taken):
        highest = 2 ** chosen["--cbsz"] - 1 if flag == "--abid" else int(values or 1)
        chosen[flag] = draw.randint(0, highest)
    return [f"{flag}={value}" for flag, value in chosen.items()]


class Formulas(unittest.TestCase):
    def check(self, operand: Json, lanes: int) -> None:
        places = as_set(operand["places"])
        elements = [dict(zip(PLACE[3:], element, strict=True)) for element in {place[3:] for place in places}]
        solutions = list(solve(operand["to_place"], elements))
        self.assertEqual(as_set(solutions), places)
        for each in solutions:
            if "register" in each:
                self.assertEqual((each["register"], each.get("bit", 0)), divmod(each["slot"] * operand["bits"], 32))
        waves = 1 + max(place[0] for place in places)
        slots = itertools.product(range(waves), range(lanes), range(operand["slots"]))
        self.assertEqual(
            as_set(solve(operand["to_element"], [dict(zip(PLACE[:3], slot, strict=True)) for slot in slots])),
            places,
        )

    def check_instruction(self, *arguments: str) -> None:
        with self.subTest(arguments):
            lanes = ask("show", *arguments)["wave_size"]
            for operand in ask("matrix", *arguments):
                self.check(operand, lanes)

    def test_random_instructions_under_random_modifiers(self) -> None:
        draw = random.Random(1)
        for target in [
            "gfx90a",
            "gfx942",
            "gfx950",
            "gfx1100",
            "gfx1201",
            "gfx1201-wave64",
            "gfx1250",
            "sm_90",
        ]:
            rows = ask("list", target)
            for row in rows if EXTENDED else draw.sample(rows, 2):
                chosen = [target, row["instruction"], "--a-format", row["A"], "--b-format", row["B"]]
                self.check_instruction(*chosen, *random_modifiers(ask("show", *chosen)["modifiers"], draw))

    def test_every_pattern_of_lanes(self) -> None:
        for blgp in range(8):
            flags = [f"--blgp={blgp}", f"--cbsz={blgp % 5}", f"--abid={blgp % 2 ** (blgp % 5)}"]
            self.check_instruction("gfx942", "v_mfma_f32_4x4x1_16b_f32", *flags)

    def test_fragments(self) -> None:
        for target, lanes, fragment in [
            ("gfx1100", 32, "fragment<matrix_b, 16, 48, 24, float16_t>"),
            ("gfx942", 64, "fragment<matrix_a, 48, 16, 4, double>"),
            ("sm_90", 32, "fragment<accumulator, 20, 24, 8, float, void, chained_as_b>"),
            ("gfx1201", 32, "fragment<matrix_a, 32, 16, 16, int8_t, col_major, coop_row_major_2d<64, 2>>"),
        ]:
            with self.subTest(fragment):
                self.check(ask("matrix", target, fragment)[0], lanes)


class RealFragments(unittest.TestCase):
    def test_each_wave_holds_what_the_explorer_says(self) -> None:
        lines = subprocess.check_output(os.environ["PRINT_FRAGMENTS"], text=True).splitlines()
        self.assertGreater(len(lines), 0)
        for real in map(json.loads, lines):
            with self.subTest(real["type"]):
                (told,) = ask("registers", "gfx942", real["type"])
                numbers = [
                    0 if place["element"] == "padding" else 1 + place["row"] * told["cols"] + place["col"]
                    for place in told["places"]
                ]
                size = 64 * told["slots"]
                real_waves, told_waves = (
                    {tuple(values[start : start + size]) for start in range(0, len(values), size)}
                    for values in (real["held"], numbers)
                )
                self.assertEqual(real_waves, told_waves)


def elements_named(text: str) -> set[tuple[int, int]]:
    """Those of `B[0..3][2]`."""
    rows, cols = (range(int(low), int(high or low) + 1) for low, high in re.findall(r"\[(\d+)\.*(\d*)\]", text))
    return set(itertools.product(rows, cols))


class RealTiles(unittest.TestCase):
    def test_each_lane_reads_its_own_elements_where_the_tile_has_them(self) -> None:
        lines = subprocess.check_output(os.environ["PRINT_TILES"], text=True).splitlines()
        self.assertGreater(len(lines), 0)
        for real in map(json.loads, lines):
            with self.subTest(real["type"]):
                stored = list(zip(real["rows"], real["cols"], strict=True))
                load = ["banks", real["target"], real["type"], "--down", "1", "--across", "1"]
                told = ask(*load)
                read = set()
                for lane in (lane for i in range(told["reads"]) for lane in ask(*load, "--read", str(i))["lanes"]):
                    there = stored[lane["offset"] // real["bytes"] :][: told["bytes"] // real["bytes"]]
                    self.assertEqual(set(there), elements_named(lane["addressed"]))
                    read |= {(lane["lane"], *element) for element in there}

                (reader,) = ask("matrix", real["target"], re.sub(r"^shared_tile<|(, \d+){2}>$", "", real["type"]))
                held = {(p["lane"], reader["rows"] + p["row"], reader["cols"] + p["col"]) for p in reader["places"]}
                first = 0 if told["kind"] == "plain" else 1  # Otherwise the lanes trade what they read.
                self.assertEqual({each[first:] for each in read}, {each[first:] for each in held})


if __name__ == "__main__":
    main()
