"""The web page's list, fragments and shared tiles, in headless Chromium."""

import itertools
import random
import re
from pathlib import Path

from page import PageTest, cell
from program import EXTENDED, ask, attempt, main

TARGETS = ["gfx1030", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1100-wave64", "gfx1201", "gfx1250", "sm_90"]
HEADERS = Path(__file__).parents[2] / "include/mfmafrag"


def schedulers() -> list[str]:
    """Those that the library declares."""
    text = "".join(header.read_text() for header in sorted(HEADERS.glob("*.hpp")))
    bodies = re.findall(r"^namespace fragment_scheduler \{(.*?)^\}  // namespace", text, re.M | re.S)
    return re.findall(r"^struct (\w+)", "".join(bodies), re.M)


def pairs(draw: random.Random) -> list[tuple[str, str]]:
    """Of targets and schedulers: all, or enough to have each once."""
    if EXTENDED:
        return [(target, scheduler) for target in TARGETS for scheduler in schedulers()]
    return list(zip(itertools.cycle(draw.sample(TARGETS, len(TARGETS))), schedulers()))


def random_fragment(target: str, scheduler: str, draw: random.Random) -> str:
    options = {
        "use": ["matrix_a", "matrix_b", "accumulator"],
        "m": ["16", "32", "64"],
        "n": ["16", "32", "64"],
        "k": ["16", "32", "64"],
        "type": ["float16_t", "bfloat16_t", "float8_t", "signed+char", "float", "double"],
        "layout": ["row_major", "col_major"],
        "scheduler": [scheduler],
    }
    return "&".join([f"target={target}", *(f"{name}={draw.choice(values)}" for name, values in options.items())])


class Views(PageTest):
    def names(self) -> list[str]:
        return [row[0] for row in self.table("list")]

    def select_at_random(self, names: list[str], draw: random.Random) -> None:
        for name in names:
            if count := self.of(name, "length"):
                self.page.select_option(f"#{name}", index=draw.randrange(count))

    def test_every_scheduler_is_offered(self) -> None:
        self.go_to("view=fragment")
        self.assertCountEqual(self.page.locator("#scheduler option").all_text_contents(), schedulers())

    def test_a_click_turns_to_the_wave_that_has_the_element(self) -> None:
        for view in ["fragment", "tile"]:
            self.go_to(f"view={view}&scheduler=coop_row_major_2d&block_size=64x4")
            (told,) = ask("where", "gfx942", re.findall("fragment<.*?>>", self.of("subject"))[0], "A[31][9]")
            self.assertGreater(told["wave"], 0)
            self.page.hover(cell("matrix A", 32, 31, 9))
            self.assertIn(f"wave {told['wave']}", self.of("readout").lower())
            self.page.click(cell("matrix A", 32, 31, 9))
            self.assertEqual(self.of("wave", "value"), str(told["wave"]))
            self.assertIn(f"lane {told['lane']}", self.of("readout"))

    def test_the_list_has_the_programs_figures(self) -> None:
        self.go_to("view=list")
        told = [
            [row["instruction"], str(row["cycles"]), str(row["operations_per_cycle"])] for row in ask("list", "gfx942")
        ]
        self.assertEqual([[row[0], *row[6:]] for row in self.table("list")], told)

    def test_filters(self) -> None:
        self.go_to("view=list&target=gfx1201")
        self.select("input", "u8")
        self.assertEqual(self.names(), [row["instruction"] for row in ask("list", "gfx1201", "--type", "u8")])
        self.select("kind", "sparse")
        self.assertEqual(self.names(), ["v_swmmac_i32_16x16x32_iu8"])
        self.select("result", "f64")
        self.assertIn("Try fewer", self.of("list-count"))
        self.go_to("view=list&result=f64&all_targets=1")
        self.assertEqual({row[1] for row in self.table("list")}, {row["target"] for row in ask("list", "-r", "f64")})

    def test_a_search_leads_to_an_instruction_and_back(self) -> None:
        self.go_to("view=list")
        self.type_into("search", "32x32x4 bf16")
        self.assertEqual(self.names(), ["v_mfma_f32_32x32x4_2b_bf16"])
        self.go_to("view=list")
        self.type_into("search", "MI355X fp4 scaled 32x32")
        self.follow("#list a")
        shown = [self.of(name, "value") for name in ["target", "instruction", "a_format", "b_format"]]
        self.assertEqual(shown, ["gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4", "fp4", "fp4"])
        self.assertEqual(self.of("warning"), "")
        self.navigate("history.back()")
        self.assertEqual(self.of("search", "value"), "MI355X fp4 scaled 32x32")
        self.navigate("history.back()")
        self.assertEqual(self.of("search", "value"), "")

    def test_tabs_keep_the_target_and_their_choices(self) -> None:
        self.go_to("target=MI355X&instruction=v_mfma_f32_32x32x16_f16")
        self.follow("[data-view=fragment]")
        self.select("use", "matrix_b")
        self.follow("[data-view=tile]")
        self.assertIn("shared_tile<fragment<matrix_b,", self.of("subject"))
        self.follow("[data-view=instruction]")
        self.assertEqual([self.of("target", "value"), self.of("subject")], ["MI355X", "v_mfma_f32_32x32x16_f16"])

    def test_pointing_at_a_fragment(self) -> None:
        self.go_to("view=fragment&m=16&n=16")
        self.page.hover(cell("matrix A", 32, 3, 13))
        self.assertIn("A[3][13] is x[5] of lane 19", self.of("readout"))
        self.assertEqual(self.lit("matrix A", 32), {(3, k) for k in range(8, 16)})

    def test_fragments_agree_with_the_program(self) -> None:
        draw = random.Random(1)
        for choice in [random_fragment(target, scheduler, draw) for target, scheduler in pairs(draw)]:
            with self.subTest(choice):
                self.go_to(f"view=fragment&{choice}")
                self.assertEqual(self.of("warning"), "")
                self.select_at_random(["block_size", "wave"], draw)
                wave = int(self.of("wave", "value") or 0)
                places = [each for each in ask(*self.command())[0]["places"] if each["element"] != "padding"]
                places = [each for each in places if each.get("wave", 0) == wave]
                drawn = self.page.evaluate("choice.operand.places.map((p) => [p.lane, p.slot, p.row, p.col])")
                self.assertEqual(drawn, [[each[key] for key in ["lane", "slot", "row", "col"]] for each in places])
                calls = [row for row in ask("access", *self.command()[1:]) if f"layout={row['memory']}" in choice]
                told = [[str(row[key]) for key in ["call", "kind", "accesses", "bytes", "wave_run"]] for row in calls]
                self.assertEqual(self.table("accesses"), told)

    def test_a_tile_shows_its_conflicts_without_the_swizzle(self) -> None:
        conflicts = "document.querySelectorAll('#banks .conflict').length"
        self.go_to("view=tile")
        self.assertEqual(self.page.evaluate(conflicts), 0)
        self.page.click("#no_swizzle")
        self.assertEqual(self.page.evaluate(conflicts), 8 * 3)  # Four lanes of each phase share their banks.
        self.page.click(cell("matrix A", 32, 3, 9))
        self.assertEqual(self.of("read", "value"), "1")
        self.assertIn("A[3][9] is at byte 402, in bank 4", self.of("readout"))
        self.assertIn("A[3][8–15] from banks 4–7 for lane 17", self.of("readout"))

    def test_a_fragment_that_cannot_read_a_tile_says_so(self) -> None:
        self.go_to("view=tile&m=16&scheduler=block_32x32")
        self.assertIn("too small for a shared tile", self.of("warning"))
        self.select("m", "32")
        self.assertEqual(len(self.table("lanes")), 64)

    def test_tiles_agree_with_the_program(self) -> None:
        draw = random.Random(2)
        for target, scheduler in pairs(draw):
            choice = random_fragment(target, scheduler, draw)
            choice += f"&tile_rows={draw.choice([128, 256])}&tile_cols={draw.choice([64, 128, 256])}"
            choice += f"&down={draw.randrange(2)}&no_swizzle={draw.choice([0, 0, 1])}"
            with self.subTest(choice):
                self.go_to(f"view=tile&{choice}")
                self.select_at_random(["block_size", "wave", "across", "read"], draw)
                if self.of("warning"):
                    self.assertIn("too small", self.of("warning"))
                    self.assertIn("too small", attempt("banks", target, self.of("subject")).stderr)
                    continue
                told = ask(*self.command())
                self.assertIn(f"{told['extra_turns']} extra" if told["extra_turns"] else "none", self.of("figures"))
                for row, lane in zip(self.table("lanes"), told["lanes"], strict=True):
                    banks = "–".join(str(bank) for bank in sorted({lane["first_bank"], lane["last_bank"]}))
                    numbers = [str(lane[key]) for key in ["lane", "phase", "offset"]]
                    self.assertEqual(row, [*numbers, banks, lane["addressed"].replace("..", "–")])

    def test_every_view_fits_a_phone(self) -> None:
        self.resize(390, 800)
        for view in ["list&all_targets=1", "instruction&target=gfx1100", "fragment&k=128", "tile&target=gfx950"]:
            self.go_to(f"view={view}")
            self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), 390, view)


if __name__ == "__main__":
    main()
