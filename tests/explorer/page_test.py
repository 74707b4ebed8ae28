"""The web page's view of an instruction, in headless Chromium."""

import json

from page import PageTest, cell
from program import EXTENDED, ask, main, run

BLOCKS = "v_mfma_f32_4x4x4_16b_f16"
SCALED = "target=gfx950&instruction=v_mfma_scale_f32_16x16x128_f8f6f4"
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


class Instructions(PageTest):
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
        self.assertIn("Each element is in 4 lanes", self.of("notes"))

    def test_typing_in_a_drop_down_is_one_step(self) -> None:
        self.go_to("instruction=v_mfma_f64_16x16x4_f64")
        self.type_into("target", "MI355")  # On its way it passes MI100, which has no f64.
        self.assertEqual([self.of("target", "value"), self.of("subject")], ["MI355X", "v_mfma_f64_16x16x4_f64"])
        self.type_into("instruction", "v_mfma_f32_32x32x16_bf1")
        self.assertEqual(self.of("subject"), "v_mfma_f32_32x32x16_bf16")
        for target in ["MI355X", "gfx942"]:
            self.navigate("history.back()")
            self.assertEqual([self.of("target", "value"), self.of("subject")], [target, "v_mfma_f64_16x16x4_f64"])

    def test_another_target_keeps_what_it_can_and_says_the_rest(self) -> None:
        self.go_to(f"instruction={BLOCKS}&cbsz=2")
        self.select("target", "gfx90a")
        self.assertEqual([self.of("subject"), self.of("cbsz", "value")], ["v_mfma_f32_4x4x4f16", "2"])
        self.assertEqual(self.of("warning"), "")
        self.select("target", "gfx1201")
        self.assertEqual(self.of("subject"), "v_wmma_f32_16x16x16_f16")
        self.assertRegex(self.of("warning"), "gfx1201 has no v_mfma_f32_4x4x4f16.*\n.*reset: cbsz=2")
        self.navigate("history.back()")
        self.assertEqual([self.of("subject"), self.of("cbsz", "value")], ["v_mfma_f32_4x4x4f16", "2"])
        self.go_to("instruction=v_smfmac_f32_16x16x64_bf8_fp8")
        self.select("target", "gfx1201")
        self.assertEqual(self.of("subject"), "v_swmmac_f32_16x16x32_bf8_fp8")

    def test_modifiers_do_not_carry_over(self) -> None:
        self.go_to(f"instruction={BLOCKS}&blgp=3")
        self.select("instruction", "v_mfma_f32_16x16x4_4b_f16")
        self.assertEqual([self.of("blgp", "value"), self.of("warning")], ["0", "Modifiers were reset: blgp=3."])

    def test_explanations_are_in_view(self) -> None:
        self.resize(1280, 720)
        for choice, area, text in [
            ("target=gfx1100", "notes", "0 stands for lanes 0, 16"),
            ("instruction=v_smfmac_f32_16x16x32_f16", "notes", "column 4 * (col / 2) + index[row][col] of the dense"),
            (f"instruction={BLOCKS}", "modifiers", "Groups of 2^cbsz blocks share"),
            (f"instruction={BLOCKS}&blgp=2", "notes", "Only lanes 32–63 are read"),
        ]:
            self.go_to(choice)
            self.assertIn(text, self.of(area))
            self.assert_in_view(f"#{area}")

    def test_a_scaled_instruction_can_be_read_at_any_width(self) -> None:
        for width in [390, 1440]:
            self.resize(width, 800)
            for name, chosen in [
                ("matrix-A-9-100", cell("matrix A", 128, 9, 100)),
                ("registers-D-3-63", cell("registers D", 64, 3, 63)),
            ]:
                self.go_to(f"{SCALED}&cell={name}")
                self.assert_in_view(chosen)
                self.assertGreaterEqual(
                    self.page.locator(chosen).evaluate("(n) => n.getBoundingClientRect().width"), 7.5
                )
            self.assertIn("b_scale[0–3][15]", self.of("readout"))
            self.assert_in_view("#readout p + p")
            self.assertLessEqual(self.of("readout", "scrollHeight"), self.of("readout-room", "clientHeight"))

    def test_each_row_of_fp6_has_its_own_bits(self) -> None:
        self.go_to(f"{SCALED}&a_format=fp6")
        drawn = self.page.evaluate(
            "[...document.querySelectorAll('#registers svg')[0].querySelectorAll('.end')].map((n) => n.textContent)"
        )
        told = ask("what", *as_arguments(f"{SCALED}&a_format=fp6"), "A", "--lane", "0")
        self.assertEqual(drawn, ["lane", *(slot["held_in"] for slot in told)] * 2)

    def test_pointing_at_d_lights_what_feeds_it(self) -> None:
        self.go_to("")
        self.page.hover(cell("matrix D", 16, 6, 1))
        self.assertIn("D[6][1] is in v2 of lane 17", self.of("readout"))
        self.assertIn("A[6][0–15] in v0–v1 of lanes 6, 22, 38, 54", self.of("readout"))
        self.assertEqual(self.lit("matrix A", 16), {(6, k) for k in range(16)})
        self.assertEqual(self.lit("matrix B", 16), {(k, 1) for k in range(16)})
        self.assertEqual(self.lit("registers B", 64), {(s, lane) for s in range(4) for lane in (1, 17, 33, 49)})
        self.assertEqual(self.lit("registers D", 64), {(2, 17)})
        self.page.hover("#readout")
        self.assertEqual(self.lit("matrix A", 16), set())

    def test_pointing_follows_a_broadcast(self) -> None:
        self.go_to(f"instruction={BLOCKS}&cbsz=2&abid=3")
        self.page.click(cell("registers D", 64, 1, 22))
        self.assertEqual(self.of("block", "value"), "5")
        self.assertEqual(self.lit("registers A", 64), {(slot, 29) for slot in range(4)})
        self.page.hover("#readout")

    def test_keyboard(self) -> None:
        self.go_to("")
        self.page.focus("#target")
        self.press("ArrowDown")
        self.assertIn("target=gfx950", self.page.evaluate("location.hash"))
        self.press("Tab", "Tab", "Tab", "Tab", "ArrowDown", "End", "ArrowRight", "Enter")
        self.assertIn("D[1][15] is in v1 of lane 15", self.of("readout"))
        self.assertIn("cell=matrix-D-1-15", self.page.evaluate("location.hash"))
        self.press("Escape")
        self.assertNotIn("cell", self.page.evaluate("location.hash"))

    def test_a_link_brings_back_the_whole_state(self) -> None:
        self.go_to(CHOICES[4])
        self.select("colour", "register")
        self.page.click(cell("matrix D", 16, 5, 2))
        self.page.hover("#readout")
        before = self.page.inner_text("main")
        self.open(self.page.evaluate("location.href"))
        self.assertEqual(self.page.inner_text("main"), before)
        self.assertIn("D[5][2] is in v1[31:16] of lane 18", before)
        self.assertEqual([self.of("colour", "value"), self.of("opsel", "checked")], ["register", True])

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
            self.page.emulate_media(color_scheme="dark" if system == "dark" else "light")
            self.select("theme", theme)
            self.assertEqual(self.style("body", "backgroundColor"), background)

    def test_copy_and_download(self) -> None:
        self.go_to(CHOICES[0])
        kernel = run("kernel", *as_arguments(CHOICES[0]))
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.click("#copy-kernel")
        self.page.wait_for_function("document.getElementById('copy-kernel').textContent !== 'Copy'")
        self.assertEqual(self.page.evaluate("navigator.clipboard.readText()"), kernel)
        with self.page.expect_download() as download:
            self.page.click("#download")
        self.assertEqual([download.value.suggested_filename, download.value.path().read_text()], ["kernel.hip", kernel])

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
                for name, drawn in self.page.evaluate(places):
                    expected = [[place.get(key, 0) for key in keys] for place in told[name]]
                    self.assertEqual(sorted(drawn), sorted(expected), name)


if __name__ == "__main__":
    main()
