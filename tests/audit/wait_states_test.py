"""The rule wait-states. compiled_test.py also holds its numbers against the compiler's."""

import unittest

from snippets import broken

FAULT = ["wait-states"]
WMMA = "v_wmma_f32_16x16x16_f16"


def product(opcode: str, d: str = "v[0:3]", a: str = "v[40:41]", c: str = "v[0:3]", modifiers: str = "") -> str:
    return f"{opcode} {d}, {a}, v[50:51], {c} {modifiers}"


def feeds_a(opcode: str, modifiers: str = "") -> tuple[str, str]:
    return product(opcode, modifiers=modifiers), product(opcode, "v[20:23]", "v[0:1]", "0")


LONG, SHORT = product("v_mfma_f32_16x16x32_f16", a="v[40:43]"), product("v_mfma_f32_16x16x16_f16")


class WaitStates(unittest.TestCase):
    def test_exact_numbers(self) -> None:
        for gpu, needed, (first, second) in (
            ("gfx950", 6, (LONG, SHORT)),
            ("gfx950", 6, (SHORT, LONG)),
            ("gfx942", 5, (SHORT, product("v_mfma_f32_16x16x4_f32"))),
            ("gfx90a", 8, (product("v_mfma_f32_16x16x16f16"), product("v_mfma_f32_4x4x4f16"))),
            ("gfx942", 9, (product("v_mfma_f32_32x32x8_f16", "v[0:15]"), SHORT)),
            ("gfx942", 2, (product("v_mfma_f32_4x4x4_16b_f16"),) * 2),
            ("gfx90a", 4, (product("v_mfma_f64_4x4x4f64"),) * 2),
            ("gfx908", 4, feeds_a("v_mfma_f32_16x16x16f16")),
            ("gfx942", 7, feeds_a("v_mfma_f32_16x16x16_f16")),
            ("gfx950", 12, feeds_a("v_mfma_f32_16x16x128_f8f6f4", "blgp:4")),
            ("gfx950", 8, feeds_a("v_mfma_f32_16x16x128_f8f6f4", "cbsz:2 blgp:4")),
            ("gfx950", 19, feeds_a("v_mfma_f64_16x16x4_f64")),
            ("gfx942", 7, (SHORT, product("v_smfmac_f32_16x16x32_f16", "v[20:23]", c="v1"))),
            ("gfx1100", 1, feeds_a(WMMA)),
            ("gfx1201", 1, feeds_a(WMMA)),
            ("gfx1250", 5, feeds_a("v_wmma_f32_16x16x32_f16")),
            ("gfx1250", 9, feeds_a("v_wmma_i32_16x16x64_iu8")),
            ("gfx1250", 3, feeds_a("v_swmmac_f32_16x16x64_f16")),
        ):
            with self.subTest(gpu=gpu, first=first, second=second):
                self.assertEqual(broken(gpu, " | ".join([first, *["v_nop"] * (needed - 1), second])), FAULT)
                self.assertEqual(broken(gpu, " | ".join([first, *["v_nop"] * needed, second])), [])

    def test_chains_and_separate_sums_need_none(self) -> None:
        self.assertEqual(broken("gfx950", f"{LONG} | {LONG} | {LONG.replace('_f16', '_bf16')}"), [])
        self.assertEqual(broken("gfx942", f"{SHORT} | {SHORT.replace('_f16', '_bf16')}"), [])
        self.assertEqual(
            broken("gfx90a", " | ".join(map(product, ("v_mfma_f32_16x16x16f16", "v_mfma_f32_16x16x4f32")))), []
        )
        self.assertEqual(broken("gfx950", f"{LONG} | {SHORT.replace('0:3', '4:7')}"), [])
        self.assertEqual(broken("gfx1100", f"{product(WMMA)} | {product('v_wmma_f32_16x16x16_bf16')}"), [])

    def test_what_counts_as_a_wait_state(self) -> None:
        self.assertEqual(broken("gfx950", f"{LONG} | s_nop 4 | {SHORT}"), FAULT)
        self.assertEqual(broken("gfx950", f"{LONG} | s_nop 5 | {SHORT}"), [])
        self.assertEqual(broken("gfx1100", " | s_nop 7 | ".join(feeds_a(WMMA))), FAULT)

    def test_the_shortest_path_decides(self) -> None:
        self.assertEqual(broken("gfx950", f"{LONG} | s_cbranch_scc1 .Lnext | s_nop 7 | .Lnext: | {SHORT}"), FAULT)
        loop = f".Lloop: | {SHORT} | s_nop 5 | {LONG} | s_nop {{}} | s_cbranch_scc1 .Lloop"
        self.assertEqual(broken("gfx950", loop.format(3)), FAULT)
        self.assertEqual(broken("gfx950", loop.format(4)), [])


if __name__ == "__main__":
    unittest.main()
