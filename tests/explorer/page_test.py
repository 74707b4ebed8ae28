"""The web page, in headless Chromium."""

import json
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import CHROMIUM, Browser
from program import EXTENDED, ask, main, run

BLOCKS = "v_mfma_f32_4x4x4_16b_f16"
# Between them these use every part of the kernel's template and every way that a modifier moves an operand.
CHOICES = [
    f"target=gfx942&instruction={BLOCKS}&cbsz=2&abid=3&blgp=3",
    "target=gfx90a&instruction=v_mfma_f32_16x16x4f32&blgp=6",
    "target=gfx942&instruction=v_smfmac_f32_16x16x32_f16&index_set=2",
    "target=gfx950&instruction=v_mfma_scale_f32_32x32x64_f8f6f4&a_format=fp6&b_format=fp4&b_scale_set=3",
    "target=gfx1100&instruction=v_wmma_f16_16x16x16_f16&wave_size=64&opsel=1&negate_a=1&absolute_c=1",
    "target=sm_90&instruction=mma_i32_16x8x16_iu8&a_unsigned=1&clamp=1",
]


def as_arguments(choice: str) -> list[str]:
    target, instruction, *rest = choice.split("&")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in (each.split("=") for each in rest)]
    return [target.split("=")[1], instruction.split("=")[1], *flags]


def cell(grid: str, width: int, y: int, x: int) -> str:
    return f'[data-grid="{grid}"] rect:nth-child({1 + y * width + x})'


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class Page(unittest.TestCase):
    folder: Path
    browser: Browser
    url: str

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        run("page", "-o", f"{cls.folder}/explorer.html")
        cls.url = (cls.folder / "explorer.html").as_uri()
        cls.browser = Browser(cls.folder)
        cls.addClassCleanup(cls.browser.close)
        cls.browser.open(cls.url)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown"), [])
        requests = self.browser.reported("Network.requestWillBeSent")
        self.assertEqual({each["request"]["url"] for each in requests} - {"data:,"}, {self.url})

    def go_to(self, choice: str) -> None:
        """As when a link is pasted into the address bar."""
        self.browser.evaluate(
            "new Promise((done) => { history.replaceState(null, '', '#left');"
            " addEventListener('hashchange', () => done(), { once: true });"
            f" location.hash = {choice!r}; }})"
        )

    def of(self, identifier: str, attribute: str = "innerText") -> Any:  # noqa: ANN401 - JSON
        return self.browser.evaluate(f"document.getElementById('{identifier}')?.{attribute}")

    def select(self, identifier: str, value: str) -> None:
        self.browser.evaluate(
            f"Object.assign(document.getElementById('{identifier}'), {{ value: '{value}' }})"
            ".dispatchEvent(new Event('change'))"
        )

    def lit(self, grid: str, width: int) -> set[tuple[int, int]]:
        """The (y, x) of the cells that are lit."""
        cells = f"[...document.querySelectorAll('[data-grid=\"{grid}\"] .cell')]"
        flags = self.browser.evaluate(f"{cells}.map((node) => node.classList.contains('lit'))")
        return {divmod(index, width) for index, is_lit in enumerate(flags) if is_lit}

    def style(self, selector: str, name: str) -> str:
        return str(self.browser.evaluate(f"getComputedStyle(document.querySelector({selector!r})).{name}"))

    def test_choosing_an_instruction_and_its_modifiers(self) -> None:
        self.go_to("")
        self.assertIn("8192", self.of("figures"))
        self.assertIsNone(self.of("cbsz"))
        self.select("instruction", BLOCKS)
        self.select("cbsz", "2")
        self.assertEqual(self.of("abid", "length"), 4)
        self.select("abid", "3")
        self.assertIn("option::cbsz<2>, option::abid<3>", self.of("kernel"))
        self.select("cbsz", "1")
        self.assertEqual(self.of("abid", "value"), "0")
        self.select("target", "gfx1100")
        self.assertEqual(self.of("instruction", "value"), "v_wmma_f32_16x16x16_f16")
        self.select("wave_size", "64")
        self.assertIn("Each element is in 4 lanes", self.of("formulas"))

    def test_pointing_at_d_lights_what_feeds_it(self) -> None:
        self.go_to("")
        self.browser.point_at(cell("matrix D", 16, 6, 1))
        self.assertIn("D[6][1] is in v2 of lane 17", self.of("readout"))
        self.assertIn("A[6][0–15] in v0–v1 of lanes 6, 22, 38, 54", self.of("readout"))
        self.assertEqual(self.lit("matrix A", 16), {(6, k) for k in range(16)})
        self.assertEqual(self.lit("matrix B", 16), {(k, 1) for k in range(16)})
        self.assertEqual(self.lit("registers B", 64), {(s, lane) for s in range(4) for lane in (1, 17, 33, 49)})
        self.assertEqual(self.lit("registers D", 64), {(2, 17)})
        self.browser.point_at("h1")
        self.assertEqual(self.lit("matrix A", 16), set())

    def test_pointing_follows_a_broadcast(self) -> None:
        self.go_to(f"instruction={BLOCKS}&cbsz=2&abid=3")
        self.browser.point_at(cell("registers D", 64, 1, 22), click=True)
        self.assertEqual(self.of("block", "value"), "5")
        self.assertEqual(self.lit("registers A", 64), {(slot, 29) for slot in range(4)})
        self.browser.point_at("h1")

    def test_keyboard(self) -> None:
        self.go_to("")
        self.browser.evaluate("document.getElementById('target').focus()")
        self.browser.press("ArrowDown")
        self.assertIn("target=gfx950", self.browser.evaluate("location.hash"))
        self.browser.press("Tab", "Tab", "Tab", "Tab", "ArrowDown", "End", "ArrowRight", "Enter")
        self.assertIn("D[1][15] is in v1 of lane 15", self.of("readout"))
        self.assertIn("cell=matrix-D-1-15", self.browser.evaluate("location.hash"))
        self.browser.press("Escape")
        self.assertNotIn("cell", self.browser.evaluate("location.hash"))

    def test_a_link_brings_back_the_whole_state(self) -> None:
        self.go_to(CHOICES[4])
        self.select("colour", "register")
        self.browser.point_at(cell("matrix D", 16, 5, 2), click=True)
        self.browser.point_at("h1")
        before = self.browser.evaluate("document.querySelector('main').innerText")
        self.browser.open(self.browser.evaluate("location.href"))
        self.assertEqual(self.browser.evaluate("document.querySelector('main').innerText"), before)
        self.assertIn("D[5][2] is in v1[31:16] of lane 18", before)
        self.assertEqual([self.of("colour", "value"), self.of("opsel", "checked")], ["register", True])

    def test_a_link_to_what_does_not_exist_says_so(self) -> None:
        self.go_to("target=<b>gfx1&cbsz=9&cell=matrix-D-99-x&colour=none")
        self.assertIn("target=<b>gfx1, cbsz=9", self.of("warning"))
        self.assertEqual(self.of("target", "value"), "gfx942")

    def test_colour_by_lane_or_register(self) -> None:
        def colours() -> list[str]:
            return [self.style(cell("matrix D", 16, y, x), "fill") for y, x in [(0, 0), (1, 0), (0, 1)]]

        self.go_to("")
        first, same_lane, same_register = colours()
        self.assertTrue(first == same_lane != same_register)
        self.select("colour", "register")
        first, same_lane, same_register = colours()
        self.assertTrue(first == same_register != same_lane)

    def test_dark_mode(self) -> None:
        self.go_to("")
        for system, theme, background in [
            ("dark", "system", "rgb(16, 19, 23)"),
            ("dark", "light", "rgb(245, 246, 248)"),
            ("light", "dark", "rgb(16, 19, 23)"),
            ("light", "system", "rgb(245, 246, 248)"),
        ]:
            features = [{"name": "prefers-color-scheme", "value": system}]
            self.browser.call("Emulation.setEmulatedMedia", features=features)
            self.select("theme", theme)
            self.assertEqual(self.style("body", "backgroundColor"), background)

    def test_download(self) -> None:
        self.go_to(CHOICES[0])
        self.browser.point_at("#download", click=True)
        while all(each["state"] == "inProgress" for each in self.browser.reported("Browser.downloadProgress")):
            self.browser.receive()
        self.assertEqual((self.folder / "kernel.hip").read_text(), run("kernel", *as_arguments(CHOICES[0])))

    def test_the_page_agrees_with_the_program(self) -> None:
        every = [
            f"target={row['target']}&instruction={row['instruction']}&a_format={row['A']}&b_format={row['B']}"
            for row in (ask("list") if EXTENDED else [])
        ]
        keys = ["lane", "slot", "row", "col", "block"]
        places = f"choice.operands.map((o) => [o.name, o.places.map((p) => {json.dumps(keys)}.map((k) => p[k]))])"
        for choice in CHOICES + every:
            with self.subTest(choice):
                self.go_to(choice)
                self.assertEqual(self.of("warning"), "")
                self.assertEqual(self.of("kernel", "textContent"), run("kernel", *as_arguments(choice)))
                told = {each["name"]: each["places"] for each in ask("matrix", *as_arguments(choice))}
                for name, drawn in self.browser.evaluate(places):
                    expected = [[place.get(key, 0) for key in keys] for place in told[name]]
                    self.assertEqual(sorted(drawn), sorted(expected), name)


if __name__ == "__main__":
    main()
