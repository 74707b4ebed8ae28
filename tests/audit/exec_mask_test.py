"""The rule narrow-exec."""

import unittest

from snippets import broken

LOAD = "global_load_b128 v[8:11], v1, s[0:1] | global_load_b128 v[12:15], v1, s[2:3] | s_wait_loadcnt 0"
PRODUCT = "v_wmma_f32_16x16x16_f16 v[16:23], v[8:11], v[12:15], v[16:23]"
IF = "s_and_saveexec_b32 s8, vcc_lo | s_cbranch_execz .Lend"
END = ".Lend: | s_or_b32 exec_lo, exec_lo, s8"
ODD = "v_and_b32 v2, 1, v0 | v_cmp_eq_u32 vcc_lo, 0, v2"
FAULT = ["narrow-exec"]


def found(*parts: str) -> list[str]:
    return broken("gfx1201", " | ".join(parts))


class ExecMask(unittest.TestCase):
    def test_conditions_that_split_a_wave(self) -> None:
        for condition in (
            ODD,
            "v_cmp_gt_u32 vcc_lo, 16, v0",
            "v_cmp_lt_u32 vcc_lo, 32, v0",
            "v_cmp_eq_u32 vcc_lo, 0, v0",
            "v_lshrrev_b32 v2, 4, v0 | v_cmp_eq_u32 vcc_lo, 1, v2",
            "v_mbcnt_lo_u32_b32 v2, -1, 0 | v_add_nc_u32 v2, s4, v2 | v_cmp_gt_i32 vcc_lo, s5, v2",
            "v_dual_mov_b32 v3, 0 :: v_dual_and_b32 v2, 15, v0 | v_cmp_gt_i32 vcc_lo, s5, v2",
            f"{ODD} | v_cmp_gt_u32_e64 s4, 32, v0 | s_and_b32 vcc_lo, s4, vcc_lo",
            f"{ODD} | v_writelane_b32 v40, vcc_lo, 3 | s_mov_b32 vcc_lo, 0 | v_readlane_b32 vcc_lo, v40, 3",
        ):
            with self.subTest(condition):
                self.assertEqual(found(LOAD, condition, IF, PRODUCT, END), FAULT)
                self.assertEqual(found(condition, IF, LOAD, PRODUCT, END), FAULT)
                self.assertEqual(found(LOAD, PRODUCT, condition, IF, END), [])
                self.assertEqual(found(condition, IF, LOAD, END, PRODUCT), [])

    def test_conditions_of_whole_waves(self) -> None:
        for condition in (
            "v_cmp_gt_u32 vcc_lo, 32, v0",
            "v_cmp_lt_u32 vcc_lo, 63, v0",
            "s_movk_i32 s4, 0x80 | v_cmp_gt_u32 vcc_lo, s4, v0",
            "v_lshrrev_b32 v2, 5, v0 | v_mul_lo_u32 v2, v2, s4 | v_cmp_gt_i32 vcc_lo, s5, v2",
            "v_and_b32 v2, 0x3e0, v0 | v_cmp_eq_u32 vcc_lo, 32, v2",
            "v_bfe_u32 v2, v0, 10, 10 | v_cmp_eq_u32 vcc_lo, 0, v2",
            "v_mad_u32_u24 v2, s4, s5, v0 | v_lshrrev_b32 v2, 5, v2 | v_cmp_gt_u32 vcc_lo, s6, v2",
            "v_readfirstlane_b32 s4, v0 | v_cmp_eq_u32_e64 vcc_lo, s4, 1",
            "v_lshrrev_b32 v2, 5, v0 | global_load_b32 v2, v2, s[4:5] | s_wait_loadcnt 0 | v_cmp_ne_u32 vcc_lo, 0, v2",
        ):
            with self.subTest(condition):
                self.assertEqual(found(LOAD, condition, IF, PRODUCT, END), [])

    def test_wave_size_decides(self) -> None:
        body = f"v_cmp_gt_u32 vcc, 32, v0 | s_and_saveexec_b64 s[8:9], vcc | {PRODUCT}"
        self.assertEqual(broken("gfx1201", body, wavefront_size32=0), FAULT)
        self.assertEqual(broken("gfx1201", body.replace("32, v0", "64, v0"), wavefront_size32=0), [])

    def test_a_doubtful_condition_is_a_fault_if_the_inputs_are_older(self) -> None:
        for condition in (
            "v_cmp_gt_u32 vcc_lo, s4, v0",
            "global_load_b32 v2, v0, s[4:5] | s_wait_loadcnt 0 | v_cmp_ne_u32 vcc_lo, 0, v2",
        ):
            with self.subTest(condition):
                self.assertEqual(found(LOAD, condition, IF, PRODUCT, END), FAULT)
                self.assertEqual(found(condition, IF, LOAD, "v_mov_b32 v8, v30", PRODUCT, END), FAULT)
                self.assertEqual(found(condition, IF, LOAD, PRODUCT, END), [])

    def test_compare_that_writes_exec(self) -> None:
        narrow = "s_mov_b32 s8, exec_lo | v_cmpx_gt_u32_e32 8, v0"
        self.assertEqual(found(narrow, PRODUCT, END), FAULT)
        self.assertEqual(found(narrow, END, PRODUCT), [])

    def test_else(self) -> None:
        then = f"{ODD} | s_and_saveexec_b32 s8, vcc_lo | s_xor_b32 s8, exec_lo, s8"
        for otherwise in (
            "s_and_not1_saveexec_b32 s8, s8",
            "s_or_saveexec_b32 s8, s8 | s_xor_b32 exec_lo, exec_lo, s8",
        ):
            with self.subTest(otherwise):
                self.assertEqual(found(then, otherwise, PRODUCT, END), FAULT)
                self.assertEqual(found(then, otherwise, END, PRODUCT), [])

    def test_the_end_of_an_inner_branch_leaves_the_outer_one(self) -> None:
        inner = "v_cmp_gt_u32 vcc_lo, 4, v0 | s_and_saveexec_b32 s9, vcc_lo | s_or_b32 exec_lo, exec_lo, s9"
        self.assertEqual(found(ODD, IF, inner, PRODUCT, END), FAULT)
        self.assertEqual(found("v_cmp_gt_u32 vcc_lo, 64, v0", IF, inner, PRODUCT, END), [])

    def test_loops(self) -> None:
        def loop(start: str, inside: str, after: str) -> list[str]:
            step = "v_add_nc_u32 v2, 1, v2 | v_cmp_le_u32 vcc_lo, s4, v2 | s_or_b32 s8, vcc_lo, s8"
            back = "s_and_not1_b32 exec_lo, exec_lo, s8 | s_cbranch_execnz .Lloop"
            return found(LOAD, start, "s_mov_b32 s8, 0 | .Lloop:", inside, step, back, END, after)

        self.assertEqual(loop("v_and_b32 v2, 3, v0", PRODUCT, "v_nop"), FAULT)
        self.assertEqual(loop("v_and_b32 v2, 3, v0", "v_nop", PRODUCT), [])
        self.assertEqual(loop("v_lshrrev_b32 v2, 5, v0", PRODUCT, "v_nop"), [])

    def test_one_path_is_enough(self) -> None:
        skip = f"s_cbranch_scc1 .Lproduct | {ODD} | s_and_saveexec_b32 s8, vcc_lo"
        self.assertEqual(found(skip, ".Lproduct:", PRODUCT), FAULT)
        self.assertEqual(found(skip, "s_endpgm | .Lproduct:", PRODUCT), [])


if __name__ == "__main__":
    unittest.main()
