"""The rule narrow-exec."""

import unittest
from itertools import product

from mfmafrag_audit import audit
from snippets import broken, kernel

LOAD = "global_load_b128 v[8:11], v1, s[0:1] | global_load_b128 v[12:15], v1, s[2:3] | s_wait_loadcnt 0"
PRODUCT = "v_wmma_f32_16x16x16_f16 v[16:23], v[8:11], v[12:15], v[16:23]"
IF = "s_and_saveexec_b32 s8, vcc_lo | s_cbranch_execz .Lend"
END = ".Lend: | s_or_b32 exec_lo, exec_lo, s8"
ODD = "v_and_b32 v2, 1, v0 | v_cmp_eq_u32 vcc_lo, 0, v2"
RESTORE = "s_or_b32 exec_lo, exec_lo, s9"
BLOCKS = ((64, 2, 2), (32, 4, 1), (16, 4, 2), (8, 2, 4), (4, 16, 1), (48, 2, 1))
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
            "v_cmp_gt_u32 vcc_lo, s4, v0",
            "s_lshl_b32 s4, s4, 4 | v_cmp_gt_u32 vcc_lo, s4, v0",
            "s_lshl_b32 s4, s4, 5 | v_cmp_ge_u32 vcc_lo, s4, v0",
            "global_load_b32 v2, v0, s[4:5] | s_wait_loadcnt 0 | v_cmp_ne_u32 vcc_lo, 0, v2",
            "v_add_nc_u32 v2, 16, v0 | v_lshrrev_b32 v2, 5, v2 | v_cmp_eq_u32 vcc_lo, 1, v2",
            "v_mov_b16 v2.l, v0.l | v_mov_b16 v2.h, 0 | v_cmp_eq_u32 vcc_lo, 1, v2",
            "s_mov_b32 vcc_lo, 0xffff",
            "global_load_b32 v2, v0, s[4:5] | s_wait_loadcnt 0 | v_cmp_lt_i32 vcc_lo, -1, v2",
            "v_mul_hi_u32 v2, s4, v0 | v_mul_lo_u32 v2, v2, 24 | v_sub_nc_u32 v2, v0, v2 | v_cmp_gt_u32 vcc_lo, 16, v2",
            "v_mul_hi_u32 v2, s4, v0 | v_mad_i32_i24 v2, v2, -3, v0 | v_cmp_eq_u32 vcc_lo, 1, v2",
            f"{ODD} | s_and_saveexec_b32 s9, vcc_lo | v_mov_b32 v3, 1 | {RESTORE} | v_cmp_eq_u32 vcc_lo, 1, v3",
            f"{ODD} | s_and_saveexec_b32 s9, vcc_lo | s_mov_b32 s5, exec_lo | {RESTORE} | s_mov_b32 vcc_lo, s5",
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
            "s_lshl_b32 s4, s4, 5 | v_cmp_gt_u32 vcc_lo, s4, v0",
            "s_mulk_i32 s4, 0x60 | v_cmp_le_u32 vcc_lo, s4, v0",
            "v_add_nc_u32 v2, 0x60, v0 | v_lshrrev_b32 v2, 5, v2 | v_cmp_eq_u32 vcc_lo, 1, v2",
            "v_cmp_gt_u32_e64 s4, s5, v0 | v_cmp_ne_u32_e64 vcc_lo, s4, 0",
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
            "v_mul_hi_u32 v2, s4, v0 | v_cmp_gt_u32 vcc_lo, s5, v2",
            "v_mbcnt_lo_u32_b32 v2, -1, 0 | v_sub_nc_u32 v2, v0, v2 | v_cmp_gt_u32 vcc_lo, s5, v2",
            "v_add_nc_u32_dpp v2, v0, v0 row_xmask:1 | v_cmp_ne_u32 vcc_lo, 0, v2",
        ):
            with self.subTest(condition):
                self.assertEqual(found(LOAD, condition, IF, PRODUCT, END), FAULT)
                self.assertEqual(found(condition, IF, LOAD, "v_mov_b32 v8, v30", PRODUCT, END), FAULT)
                self.assertEqual(found(condition, IF, LOAD, PRODUCT, END), [])

    def test_rows_of_a_block(self) -> None:
        row = "v_bfe_u32 v3, v0, 10, 10 | v_and_b32 v4, 0x3ff, v0"
        loop = f".Lloop: | {PRODUCT} | s_cbranch_scc1 .Lloop"
        for hint, work, expected in (
            ("v_nop", PRODUCT, FAULT),
            ("v_nop", loop, []),
            ("v_lshl_add_u32 v5, v3, 4, v4", loop, FAULT),
            ("v_lshl_add_u32 v5, v3, 5, v4", PRODUCT, []),
            ("v_and_b32 v5, 31, v0 | v_lshl_add_u32 v5, v3, 4, v5", loop, []),
            ("v_lshrrev_b32 v5, 4, v4", PRODUCT, []),
            ("v_mbcnt_lo_u32_b32 v5, -1, 0", PRODUCT, []),
        ):
            with self.subTest(hint=hint, work=work):
                body = " | ".join((row, hint, "v_cmp_gt_u32 vcc_lo, s4, v3", IF, LOAD, work, END))
                self.assertEqual(broken("gfx1201", body, system_vgpr_workitem_id=1), expected)

    def test_a_known_block_against_its_threads(self) -> None:
        """The audit may only pass a condition on which every wave of the block agrees."""
        for block, axis, bound in product(BLOCKS, range(3), (1, 2, 4, 16, 32)):
            with self.subTest(block=block, axis=axis, bound=bound):
                condition = f"v_bfe_u32 v3, v0, {10 * axis}, 10 | v_cmp_gt_u32 vcc_lo, {bound}, v3"
                code = kernel("gfx1201", " | ".join((condition, IF, LOAD, PRODUCT, END)), system_vgpr_workitem_id=2)
                code.block = block
                taken = [index[2 - axis] < bound for index in product(*map(range, block[::-1]))]
                splits = any(len(set(taken[first : first + 32])) > 1 for first in range(0, len(taken), 32))
                if splits or block[0] != 48:
                    self.assertEqual(bool(audit(code)), splits)

    def test_a_block_that_ends_within_a_wave(self) -> None:
        for block, expected in (((48, 1, 1), FAULT), ((48, 2, 1), [])):
            code = kernel("gfx1201", PRODUCT)
            code.block = block
            self.assertEqual([finding.rule for finding in audit(code)], expected)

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
