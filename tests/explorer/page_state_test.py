"""What the web page keeps when something changes, and what it makes of a URL."""

from urllib.parse import parse_qsl

from page import PageTest, cell
from program import main

# As the pages of releases 0.1 and 0.2 wrote them, with their subjects and answers. Between them they have every key.
RELEASED_LINKS = [
    (
        "target=gfx942&instruction=v_mfma_f32_4x4x4_16b_f16&cbsz=2&abid=3&blgp=3&block=5&cell=matrix-B-1-2",
        "v_mfma_f32_4x4x4_16b_f16",
        "B[1][2] of block 5 is in v0[31:16] of lane 38",
    ),
    (
        "target=gfx908&instruction=v_mfma_f32_32x32x8f16&colour=register&theme=dark&cell=registers-D-9-40",
        "v_mfma_f32_32x32x8f16",
        "D[21][8] is in v9 of lane 40",
    ),
    (
        "target=gfx950&instruction=v_mfma_scale_f32_32x32x64_f8f6f4&a_format=fp6"
        "&b_format=fp4&a_scale_set=1&b_scale_set=3&cell=matrix-B-50-7",
        "v_mfma_scale_f32_32x32x64_f8f6f4",
        "B[50][7] is in v2[11:8] of lane 39",
    ),
    (
        "target=gfx1100&wave_size=64&instruction=v_wmma_f16_16x16x16_f16&opsel=1"
        "&tied=1&negate_a=1&negate_b=1&negate_c=1&absolute_c=1&cell=registers-D-3-18",
        "v_wmma_f16_16x16x16_f16",
        "D[5][2] is in v1[31:16] of lane 18",
    ),
    (
        "target=gfx1201&wave_size=32&instruction=v_swmmac_i32_16x16x32_iu8&a_unsigned=1"
        "&b_unsigned=1&clamp=1&index_set=1&cell=matrix-index-4-9",
        "v_swmmac_i32_16x16x32_iu8",
        "index[4][9] is in v0[19:18] of lane 20",
    ),
    (
        "target=sm_80&instruction=mma_f32_16x8x16_f16&cell=matrix-A-9-3",
        "mma_f32_16x8x16_f16",
        "A[9][3] is in r1[31:16] of lane 5",
    ),
    (
        "target=RX+7900+XTX&wave_size=64&instruction=v_wmma_i32_16x16x16_iu4&cell=matrix-B-3-4",
        "v_wmma_i32_16x16x16_iu4",
        "B[3][4] is in v0[15:12] of lanes 4, 20, 36, 52",
    ),
    (
        "view=list&target=MI355X&search=32x32+bf16&input=bf16&result=f32&kind=dense&all_targets=1",
        "Instructions",
        "6 of 319 instructions on all targets.",
    ),
    (
        "view=fragment&target=sm_90&use=matrix_b&m=16&n=64&k=16&type=signed+char&layout=col_major"
        "&scheduler=chained_as_b&colour=register&cell=registers-B-5-9",
        "fragment<matrix_b, 16, 64, 16, signed char, col_major, fragment_scheduler::chained_as_b>",
        "B[5][10] is x[5] of lane 9",
    ),
    (
        "view=tile&target=gfx1201&m=16&tile_rows=64&tile_cols=128&down=2&across=1&read=1&no_swizzle=1&cell=banks-A-1-4",
        "shared_tile<fragment<matrix_a, 16, 32, 32, float16_t, row_major>, 64, 128>",
        "Bank 4 is idle in this turn",
    ),
]


class State(PageTest):
    def headline(self) -> str:
        return str(self.of("readout").splitlines()[0])

    def test_released_links_show_what_they_showed(self) -> None:
        for link, subject, headline in RELEASED_LINKS:
            with self.subTest(link):
                self.go_to(link)
                self.assertEqual([self.of("subject"), self.of("warning")], [subject, ""])
                self.assertEqual(self.of("list-count") if "view=list" in link else self.headline(), headline)
                chosen = dict(self.page.evaluate("choice.controls.map(({ name, value }) => [name, String(value)])"))
                self.assertLessEqual({each for each in parse_qsl(link) if each[0] != "cell"}, chosen.items())

    def test_an_element_is_kept_across_targets_wave_sizes_and_instructions(self) -> None:
        for clicked in [cell("matrix A", 16, 3, 5), cell("registers A", 32, 5, 19)]:
            self.go_to("target=gfx1100")
            self.page.click(clicked)
            for name, value, place in [
                ("wave_size", "64", "v2[31:16] of lanes 3, 19, 35, 51"),
                ("target", "gfx942", "v0[31:16] of lane 19"),
                ("instruction", "v_mfma_f32_32x32x8_f16", "v0[31:16] of lane 35"),
                ("target", "gfx1201", "v0[31:16] of lane 19"),
                ("wave_size", "32", "v0[31:16] of lane 19"),
            ]:
                self.select(name, value)
                self.assertEqual(self.headline(), f"A[3][5] is in {place}", value)
                self.assertIn("cell=matrix-A-3-5", self.page.evaluate("location.hash"))

    def test_the_wave_size_outlasts_a_target_without_the_choice(self) -> None:
        self.go_to("target=Radeon+RX+7900+XTX-wave64")
        self.select("target", "gfx942")
        self.select("target", "gfx1201")
        self.assertEqual(self.of("wave_size", "value"), "64")

    def test_an_element_that_is_gone_is_reported(self) -> None:
        self.go_to("cell=matrix-A-3-12")
        self.select("instruction", "v_mfma_f32_32x32x8_f16")
        self.assertEqual(self.of("warning"), "Left out cell=matrix-A-3-12: A has rows 0 to 31 and columns 0 to 7 here.")

    def test_each_view_comes_back_as_it_was_left(self) -> None:
        self.go_to("colour=register")
        self.page.click(cell("matrix D", 16, 6, 1))
        self.follow("[data-view=tile]")
        tile = {"m": "16", "tile_rows": "256", "tile_cols": "128", "down": "3", "across": "1"}
        for name, value in tile.items():
            self.select(name, value)
        self.page.check("#no_swizzle")
        self.page.click(cell("matrix A", 32, 3, 5))
        self.follow("[data-view=fragment]")
        self.assertEqual(self.headline(), "A[3][5] is x[5] of lane 3")
        self.select("m", "32")
        self.select("type", "bfloat16_t")
        self.follow("[data-view=list]")
        self.select("target", "gfx950")
        self.follow("[data-view=tile]")
        self.assertEqual({name: self.of(name, "value") for name in tile}, tile | {"m": "32"})
        self.assertEqual([self.of("type", "value"), self.of("no_swizzle", "checked")], ["bfloat16_t", True])
        self.assertEqual([self.headline().split()[0], self.of("warning")], ["A[99][37]", ""])
        self.follow("[data-view=instruction]")
        self.assertEqual([self.headline(), self.of("colour", "value")], ["D[6][1] is in v2 of lane 17", "register"])

    def test_a_refusal_gives_what_is_legal(self) -> None:
        blocks = "instruction=v_mfma_f32_4x4x4_16b_f16"
        for context, wish, legal in [
            ("", "view=tiles", "it is instruction, list, fragment or tile"),
            ("", "target=<b>gfx1", "in the list of targets"),
            ("", "instruction=v_nop", "in the list of instructions"),
            ("", "wave_size=32", "it can only be 64 here"),
            ("", "opsel=1", "it can only be 0 here"),
            ("", "colour=none", "it is lane or register"),
            (blocks, "cbsz=9", "it goes from 0 to 4"),
            (f"{blocks}&cbsz=1", "abid=2", "it is 0 or 1"),
            (blocks, "block=-1", "it goes from 0 to 15"),
            ("view=fragment", "m=48", "it is 16, 32 or 64"),
            ("view=tile", "down=4", "it goes from 0 to 3"),
            ("", "cell=matrix-D-16-0", "D has rows 0 to 15 and columns 0 to 15"),
            ("", "cell=registers-A-0-64", "A has slots 0 to 3 and lanes 0 to 63"),
            ("", "cell=matrix-Q-0-0", "it starts with matrix-A, matrix-B, matrix-D, registers-A"),
            ("", "cell=A[3][5]", "a cell is written as matrix-A-0-1"),
            ("", "cell=matrix-A--1-0", "a cell is written as"),
            ("", "cell=", "a cell is written as"),
            ("", "gpu=gfx950", "this view takes view, target, wave_size, instruction"),
            ("view=list", "cell=matrix-A-0-0", "this view takes view, target, wave_size, search"),
            ("view=fragment", "block_size=64x4", "this view takes"),
            ("target=gfx950", "target=gfx90a", "it is given again"),
        ]:
            with self.subTest(wish):
                self.go_to(f"{wish}&{context}")
                (warning,) = self.of("warning").splitlines()
                self.assertTrue(warning.startswith(f"Left out {wish}: "), warning)
                self.assertIn(legal, warning)

    def test_without_local_storage(self) -> None:
        denial = "{ get() { throw new DOMException('Denied', 'SecurityError'); } }"
        self.page.add_init_script(f"Object.defineProperty(window, 'localStorage', {denial})")
        self.open(self.url)
        self.assertEqual(self.of("subject"), "v_mfma_f32_16x16x16_f16")
        self.select("theme", "dark")
        self.follow("[data-view=list]")
        self.follow("#list a")
        self.page.reload()
        self.assertEqual(self.style("body", "backgroundColor"), "rgb(16, 19, 23)")


if __name__ == "__main__":
    main()
