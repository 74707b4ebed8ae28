"""The web page takes the names that the command line takes, and gives the same answers for them."""

import re

from page import PageTest
from program import ask, main, run

FRAGMENT = "fragment<accumulator, 16, 32, 16, float, row_major>"
SPELLINGS = {
    "AMD Instinct MI300X": "gfx942",
    "gfx942:sramecc+:xnack-": "gfx942",
    "gfx11_generic": "gfx11-generic",
    "AMD Radeon AI PRO R9700": "gfx1201",
    "7800xt": "gfx1101",
    "RX 7900": "gfx1100",
    "780M": "gfx1103",
    "NVIDIA GeForce RTX 4090": "sm_89",
    "sm_90a": "sm_90",
}

# It draws nothing but the command, which would take most of the time.
ANSWERS = """(target) => {
    const instruction = resolve({ target });
    const fragment = resolve({ target, view: "fragment", use: "accumulator", m: "16", k: "16", type: "float" });
    showCommand("matrix", fragment, fragment.spelling);
    const { textOf, value } = instruction.controls.find(({ name }) => name === "target");
    return {
        refused: [...instruction.refused, ...fragment.refused],
        label: textOf(value),
        instruction: instruction.entry?.name,
        kernel: instruction.entry && kernelOf(instruction),
        places: fragment.operand.places.map(({ lane, slot, row, col }) => [lane, slot, row, col]),
    };
}"""


class Names(PageTest):
    def test_every_name_of_every_target(self) -> None:
        rows = {row["target"]: row for row in ask("targets")}
        names = {name: target for target, row in rows.items() for name in [target, *row["other_names"]]}
        self.assertCountEqual(self.page.locator("#target option").evaluate_all("(o) => o.map((o) => o.value)"), names)
        wide = {f"{target}-wave64": target for target, row in rows.items() if len(row["wave_sizes"]) > 1}
        for name, target in (names | wide | SPELLINGS).items():
            with self.subTest(name):
                shown = self.page.evaluate(ANSWERS, name)
                self.assertEqual(shown["refused"], [])
                self.assertEqual(re.findall(r"(?:gfx|sm_)[\w-]+", shown["label"]), [target])
                self.assertEqual(self.command(), ["matrix", name if name in wide else target, FRAGMENT])
                told = ask("matrix", name, FRAGMENT)[0]["places"]
                self.assertEqual(
                    shown["places"], [[each[key] for key in ["lane", "slot", "row", "col"]] for each in told]
                )
                self.assertEqual(bool(shown["instruction"]), rows[target]["instructions"] > 0)
                if shown["instruction"]:
                    self.assertEqual(shown["kernel"], run("kernel", name, shown["instruction"]))
                    self.assertIn(f"-arch={target} ", shown["kernel"])

    def test_a_card_is_named_by_its_own_target(self) -> None:
        self.go_to("view=list")
        self.select("target", "RX 7800 XT")
        self.assertEqual(self.of("target", "selectedOptions[0].text"), "RX 7800 XT · gfx1101")
        self.assertEqual({row[1] for row in self.table("list")}, {"gfx1101"})
        self.follow("#list a")
        self.assertEqual(self.of("target", "value"), "RX 7800 XT")
        self.assertIn("--offload-arch=gfx1101 ", self.of("kernel"))

    def test_a_target_without_matrix_cores_says_so(self) -> None:
        self.go_to("target=gfx90a&instruction=v_mfma_f32_4x4x4f16&cbsz=2&cell=matrix-A-1-2")
        self.select("target", "MI50")
        self.assertRegex(self.of("warning"), "^gfx906 has no matrix cores[^\n]*$")
        self.select("target", "gfx90a")
        self.assertEqual([self.of("subject"), self.of("cbsz", "value")], ["v_mfma_f32_4x4x4f16", "2"])
        self.assertIn("A[1][2]", self.of("readout"))

    def found(self, search: str) -> list[tuple[str, str]]:
        self.page.fill("#search", search)
        return [(row[1], row[0]) for row in self.table("list")]

    def test_searches_find_what_they_name(self) -> None:
        for search, expected in [
            ("tf32 16x16", ("gfx942", "v_mfma_f32_16x16x8_xf32")),
            ("FP64 4×4", ("gfx942", "v_mfma_f64_4x4x4_4b_f64")),
            ("int8, RX 7900 XTX", ("gfx1100", "v_wmma_i32_16x16x16_iu8")),
            ("Radeon RX 7700S uint4", ("gfx1102", "v_wmma_i32_16x16x16_iu4")),
            ("7700 xt fp16 fp32", ("gfx1101", "v_wmma_f32_16x16x16_f16")),
            ("mxfp4 32x32 gfx950:xnack-", ("gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4")),
            ("RDNA 3.5 int4", ("gfx1151", "v_wmma_i32_16x16x16_iu4")),
        ]:
            self.assertEqual(self.found(search), [expected], search)
        self.assertEqual(self.found("fp4"), [])
        self.assertIn("There are some on gfx950 and gfx1250.", self.of("list-count"))

    def test_searches_agree_with_the_program(self) -> None:
        self.page.check("#all_targets")
        types = "int8 uint8_t int4 fp16 half float16 bfloat16 tf32 fp32 double e4m3 e5m2 float8_e4m3fnuz fp6 mxfp8"
        others = [
            "signed char",
            "RX 9070 XT",
            "rtx 4090",
            "MI 300X",
            "gfx11",
            "nvidia",
            "cdna sparse",
            "m16n8k16",
            "2b",
        ]
        for search in types.split() + others:
            told = dict.fromkeys((row["target"], row["instruction"]) for row in ask("list", "--search", search))
            self.assertEqual(self.found(search), list(told), search)


if __name__ == "__main__":
    main()
