"""The figures of loops."""

import unittest

from mfmafrag_audit import Loop, audit, find_loops
from snippets import kernel

PRODUCT = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]"  # 16 cycles
LOAD = "global_load_dword v10, v9, s[0:1]"


def loop_of(*parts: str) -> Loop:
    (loop,) = find_loops(kernel("gfx942", " | ".join([PRODUCT, ".Lloop:", *parts, "s_cbranch_scc1 .Lloop", PRODUCT])))
    return loop


def repeated(label: int, *parts: str) -> str:
    return " | ".join([f"{label}:", *parts, f"s_cbranch_scc1 {label}b"])


class Loops(unittest.TestCase):
    def test_counts(self) -> None:
        loop = loop_of(
            "s_barrier", LOAD, "ds_read_b64 v[4:5], v8 | s_nop 1", PRODUCT, PRODUCT, "s_waitcnt vmcnt(0) | v_nop"
        )
        expected = {"matrix": 2, "vector": 1, "scalar": 1, "lds": 1, "memory": 1, "waits": 2, "barriers": 1}
        expected |= {"matrix_cycles": 32, "global_loads": 1, "ahead": 32, "early_waits": 0, "branches": 1}
        self.assertEqual(loop.figures, expected)

    def test_each_load_has_its_own_wait(self) -> None:
        loop = loop_of(LOAD, LOAD, PRODUCT, "s_waitcnt vmcnt(1)", PRODUCT, "s_waitcnt vmcnt(0)")
        self.assertEqual([load.ahead for load in loop.loads], [16, 32])
        self.assertEqual((loop.figures["ahead"], loop.figures["early_waits"]), (16, 1))

    def test_a_wait_some_trips_later(self) -> None:
        loop = loop_of("s_waitcnt vmcnt(2)", LOAD, PRODUCT)
        self.assertEqual((loop.figures["ahead"], loop.figures["early_waits"]), (48, 0))
        self.assertIsNone(loop_of(LOAD, PRODUCT).figures["ahead"])

    def test_counted_waits_for_copies_to_lds(self) -> None:
        wmma = "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[0:7]"  # 8 cycles
        for gpu, copy, product, wait, cycles in (
            ("gfx942", "buffer_load_dword v9, s[0:3], 0 offen lds", PRODUCT, "s_waitcnt vmcnt({})", 16),
            ("gfx950", "global_load_lds_dwordx4 v9, s[0:1]", PRODUCT, "s_waitcnt vmcnt({})", 16),
            ("gfx1250", "global_load_async_to_lds_b128 v30, v31, s[0:1]", wmma, "s_wait_asynccnt {}", 8),
        ):
            for count, stages in ((0, 1), (1, 1), (2, 2), (4, 3)):
                with self.subTest(gpu=gpu, count=count):
                    body = f".Lloop: | {copy} | {copy} | {product} | {wait.format(count)} | s_barrier | s_branch .Lloop"
                    function = kernel(gpu, body)
                    figures = find_loops(function)[0].figures
                    self.assertEqual((figures["global_loads"], figures["ahead"]), (2, stages * cycles))
                    self.assertEqual((figures["early_waits"], audit(function)), (0, []))

    def test_a_stage_starts_at_the_barrier(self) -> None:
        self.assertEqual(loop_of("s_waitcnt vmcnt(0)", PRODUCT, "s_barrier", LOAD).figures["early_waits"], 1)
        self.assertEqual(loop_of(PRODUCT, "s_waitcnt vmcnt(0)", "s_barrier", LOAD).figures["early_waits"], 0)

    def test_ahead_takes_the_shortest_path(self) -> None:
        loop = loop_of(LOAD, PRODUCT, "s_cbranch_vccz .Lskip", PRODUCT, ".Lskip: | s_waitcnt vmcnt(0)")
        self.assertEqual((loop.matrix_cycles, loop.figures["ahead"]), (32, 16))

    def check_main(self, body: str, *expected: bool) -> None:
        with self.subTest(body):
            self.assertEqual(tuple(loop.is_main for loop in find_loops(kernel("gfx942", body))), expected)

    def test_the_main_loop_multiplies_most_however_untidy(self) -> None:
        untidy = repeated(1, LOAD, PRODUCT, PRODUCT, *["v_nop"] * 20, "s_cbranch_vccz 9f | 9:")
        self.check_main(f"{untidy} | {repeated(2, LOAD, PRODUCT)}", True, False)
        self.check_main(f"{repeated(2, LOAD, PRODUCT)} | {untidy}", False, True)
        self.check_main(f"{untidy} | {repeated(2, *[PRODUCT] * 4)}", True, False)

    def test_among_equals_the_main_loops_branch_least(self) -> None:
        guarded = repeated(1, "s_cbranch_execz 9f", LOAD, "9:", PRODUCT)
        self.check_main(f"{guarded} | {repeated(2, LOAD, PRODUCT)} | {repeated(3, LOAD, PRODUCT)}", False, True, True)

    def test_the_main_loop_is_the_innermost_that_loads(self) -> None:
        self.check_main(repeated(1, LOAD, repeated(2, PRODUCT)), True, False)
        self.check_main(repeated(1, LOAD, PRODUCT, repeated(2, LOAD, PRODUCT)), False, True)
        self.check_main(repeated(1, "v_nop", repeated(2, PRODUCT)), False, True)

    def test_a_backward_branch_alone_is_no_loop(self) -> None:
        self.assertEqual(find_loops(kernel("gfx942", "s_branch 2f | 1: s_endpgm | 2: s_branch 1b")), [])


if __name__ == "__main__":
    unittest.main()
