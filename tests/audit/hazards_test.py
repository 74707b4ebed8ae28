"""The rules for hazards that some compilers leave open."""

import unittest

from mfmafrag_audit import RULES, audit
from snippets import kernel

NO_PAIRS = "-mllvm -amdgpu-enable-vopd=0"
START = "global_wb | v_nop"


def nops(count: int) -> str:
    return " | ".join(["v_nop"] * count)


class Case(unittest.TestCase):
    def check(self, gpu: str, parts: list[str], *expected: str, cure: str = "") -> None:
        with self.subTest(gpu=gpu, parts=parts):
            findings = audit(kernel(gpu, " | ".join(parts)), RULES)
            self.assertEqual([finding.rule for finding in findings], list(expected), findings)
            for finding in findings:
                self.assertIn(cure, finding.message)


class DualIssue(Case):
    MOVE = "v_mov_b32_dpp v4, v9 row_shl:8 row_mask:0xf bank_mask:0xf"
    SUM = "v_add_f32 v4, v9, v9"
    PAIR = "v_dual_max_f32 v0, v4, v11 :: v_dual_max_f32 v1, v6, v12"

    def test_the_producer_names_the_rule(self) -> None:
        self.check("gfx1100", [self.SUM, self.PAIR], "dual-issue", cure=NO_PAIRS)
        for move in (self.MOVE, "v_permlanex16_b32 v6, v9, s0, s1"):
            self.check("gfx1100", [move, self.SUM.replace("v4", "v7"), self.PAIR], "dual-issue-lanes", cure=NO_PAIRS)
        self.check("gfx1100", [self.MOVE, self.SUM, self.PAIR], "dual-issue")
        self.check("gfx1100", [self.MOVE, "ds_load_b32 v4, v8 | s_waitcnt 0", self.PAIR])

    def test_targets(self) -> None:
        for gpu in ("gfx1103", "gfx1150", "gfx11-generic"):
            self.check(gpu, [self.MOVE, self.PAIR], "dual-issue-lanes")
        for gpu in ("gfx1170", "gfx1171", "gfx1201"):
            self.check(gpu, [self.MOVE, self.PAIR])

    def test_sources(self) -> None:
        for pair, is_faulty in (
            ("v_dual_max_f32 v0, v4, v11 :: v_dual_max_f32 v1, v7, v12", False),
            ("v_dual_max_f32 v0, v11, v4 :: v_dual_max_f32 v1, v12, v6", True),
            ("v_dual_max_f32 v0, v4, v11 :: v_dual_max_f32 v1, v7, v13", False),
            ("v_dual_max_f32 v0, v4, v11 :: v_dual_mov_b32 v1, s2", False),
            ("v_dual_mov_b32 v0, v6 :: v_dual_mov_b32 v1, v4", True),
            ("v_dual_fmamk_f32 v0, v11, 0x3f000001, v4 :: v_dual_max_f32 v1, v12, v6", True),
        ):
            self.check("gfx1100", [self.SUM, pair], *["dual-issue"] * is_faulty)

    def test_distances(self) -> None:
        self.check("gfx1100", [self.SUM, nops(3), "s_nop 15 | s_nop 15", self.PAIR], "dual-issue")
        self.check("gfx1100", [self.SUM, nops(4), self.PAIR])
        self.check("gfx1100", [self.MOVE, nops(25), self.PAIR], "dual-issue-lanes")
        self.check("gfx1100", [self.MOVE, nops(26), self.PAIR])
        for wait in ("0xfff", "depctr_va_vdst(0)"):
            self.check("gfx1100", [self.MOVE, f"s_waitcnt_depctr {wait}", self.PAIR])
        for wait in (
            "s_waitcnt_depctr 0xfffe",
            "s_waitcnt_depctr depctr_sa_sdst(0)",
            "s_delay_alu instid0(VALU_DEP_1)",
        ):
            self.check("gfx1100", [self.MOVE, wait, self.PAIR], "dual-issue-lanes")

    def test_every_path(self) -> None:
        self.check("gfx1100", [".Lloop:", self.PAIR, nops(30), self.MOVE, "s_cbranch_scc1 .Lloop"], "dual-issue-lanes")
        self.check("gfx1100", [self.SUM, "s_cbranch_scc1 .Lon", nops(4), ".Lon:", self.PAIR], "dual-issue")
        self.check("gfx1100", ["s_cbranch_scc1 .Lon", self.SUM, "s_endpgm | .Lon:", self.PAIR])

    def test_f64_beside_the_last_register(self) -> None:
        for registers, expected in ((32, ["dual-issue"]), (33, [])):
            code = kernel("gfx1250", f"{START} | v_dual_add_f64 v[0:1], v[2:3], v[4:5] :: v_dual_mov_b32 v7, v31")
            code.registers = registers
            self.assertEqual([finding.rule for finding in audit(code, RULES)], expected)


class Gfx1250(Case):
    WMMA = "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[24:31]"

    def test_what_may_not_run_beside_a_wmma(self) -> None:
        for other, cure in (
            ("v_dual_mov_b32 v40, 0 :: v_dual_mov_b32 v9, 0", NO_PAIRS),
            ("v_dual_mov_b32 v16, 0 :: v_dual_mov_b32 v41, 0", NO_PAIRS),
            ("v_exp_f32 v40, v7", "clang 23"),
            ("v_mov_b32 v0, 0", "v_nop"),
            ("v_swap_b32 v40, v8", "v_nop"),
            ("v_dual_mov_b32 v40, 0 :: v_dual_mov_b32 v31, 0", "That is C"),
        ):
            self.check("gfx1250", [START, self.WMMA, nops(3), "s_nop 7", other], "wmma-overlap", cure=cure)
            self.check("gfx1250", [START, self.WMMA, nops(4), other])
        for other in ("v_add_f32 v40, v8, v24", "v_mov_b32 v8 /*v264*/, 0", "ds_load_b32 v8, v40"):
            self.check("gfx1250", [START, self.WMMA, other])
        loop = [START, ".Lloop: | v_mov_b32 v8, 0", self.WMMA, "s_cbranch_scc1 .Lloop"]
        self.check("gfx1250", loop, "wmma-overlap")

    def test_scales_are_free_at_once_and_indices_are_not(self) -> None:
        scaled = "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[0:7], v40, v41"
        self.check("gfx1250", [START, scaled, "v_mov_b32 v40, 0"])
        sparse = "v_swmmac_f32_16x16x64_f16 v[0:7], v[8:15], v[16:31], v40"
        self.check("gfx1250", [START, sparse, "v_mov_b32 v40, 0"], "wmma-overlap")

    def test_how_long_each_runs(self) -> None:
        both_fp4 = "matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4"
        for opcode, modifiers, fast, slow in (
            ("wmma_f32_16x16x32_bf16", "", 4, 8),
            ("wmma_f32_16x16x64_fp8_bf8", "", 1, 8),
            ("wmma_f32_16x16x128_fp8_fp8", "", 4, 16),
            ("wmma_f32_16x16x128_f8f6f4", both_fp4, 1, 8),
            ("wmma_f32_16x16x128_f8f6f4", "matrix_a_fmt:MATRIX_FMT_FP4", 4, 16),
            ("wmma_i32_16x16x64_iu8", "", 8, 16),
            ("swmmac_f32_16x16x64_f16", "", 2, 8),
            ("swmmac_i32_16x16x128_iu8", "", 4, 16),
        ):
            product = f"v_{opcode} v[0:7], v[8:15], v[16:23], v[24:31] {modifiers}"
            for gpu, slots in (("gfx1250", fast), ("gfx1251", slow), ("gfx12-5-generic", slow)):
                self.check(gpu, [START, product, nops(slots - 1), "v_mov_b32 v40, v0"], "wmma-overlap")
                self.check(gpu, [START, product, nops(slots), "v_mov_b32 v40, v0"])
        self.check("gfx1250", [START, "v_wmma_f32_16x16x4_f32 v[0:7], v[8:9], v[10:11], v[0:7] | v_mov_b32 v8, v0"])
        self.check("gfx1201", [self.WMMA, "v_mov_b32 v8, v0"])

    def test_transcendentals(self) -> None:
        first, pair = "v_rcp_f32 v1, v2", "v_dual_mov_b32 v5, 0 :: v_dual_mov_b32 v2, 0"
        self.check("gfx1250", [START, first, "s_nop 3", pair], "trans-overlap", cure=NO_PAIRS)
        self.check("gfx1250", [START, first, "v_mov_b32 v3, v1"], "trans-overlap")
        for other in (f"v_nop | {pair}", "v_exp_f32 v2, v1", "v_mov_b32 v3, v2"):
            self.check("gfx1250", [START, first, other])
        self.check("gfx1201", [first, pair])

    def test_start(self) -> None:
        loads = "s_clause 0x1 | global_load_b32 v1, v0, s[0:1] | global_load_b32 v2, v0, s[0:1]"
        for gpu in ("gfx1250", "gfx1251", "gfx12-5-generic"):
            self.check(gpu, ["v_nop", loads], "unclaused-start", cure="clang 23")
            self.check(gpu, [START, loads])
        self.check("gfx1250", ["global_wb | v_mov_b32 v1, 0"], "unclaused-start")
        self.check("gfx1250", ["v_nop | s_cbranch_scc1 .Lon | global_wb | .Lon:", loads], "unclaused-start")
        self.check("gfx1250", ["s_clause 0x1 | s_load_b32 s4, s[0:1], 0 | s_load_b32 s5, s[0:1], 4", START])
        self.check("gfx1201", [loads])


class Cdna(Case):
    def test_store_data(self) -> None:
        write = "v_mov_b32 v7, 0"
        for store, on_gfx90a, later in (
            ("buffer_store_dwordx4 v[4:7], v0, s[0:3], s4 offen", 0, 1),
            ("buffer_store_dwordx3 v[5:7], v0, s[0:3], 0 offen", 1, 2),
            ("global_store_dwordx4 v[0:1], v[4:7], off", 1, 2),
            ("global_store_dwordx2 v[0:1], v[6:7], off", 0, 0),
            ("global_store_dwordx4 v[6:7], v[0:3], off", 0, 0),
        ):
            for gpu, needed in (("gfx90a", on_gfx90a), ("gfx942", later), ("gfx950", later)):
                for between in range(3):
                    self.check(gpu, [store, nops(between), write], *["store-data"] * (between < needed))

    def test_shift_amount(self) -> None:
        shift = "v_lshrrev_b64 v[0:1], v15, v[2:3]"
        for gpu in ("gfx90a", "gfx942", "gfx950"):
            self.check(gpu, [shift, "v_accvgpr_write_b32 a20, 0"], "shift-amount", cure="clang 23")
        self.check("gfx942", [shift, "v_mov_b32 v16, 0"])
        self.check("gfx942", [shift.replace("v15", "v14")])
        self.check("gfx942", ["v_lshrrev_b64 v[0:1], s7, v[6:7]"])
        self.check("gfx908", [shift])

    def test_half_register(self) -> None:
        use = "v_mov_b32 v5, v1"
        for first in (
            "v_cvt_f16_f32_sdwa v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:DWORD",
            "v_cvt_pk_fp8_f32 v1, v2, v3 op_sel:[0,0,1]",
            "v_cvt_sr_fp8_f32 v1, v2, v3 op_sel:[0,0,1,0]",
            "v_fma_mixlo_f16 v1, v2, v3, 0",
        ):
            self.check("gfx942", [first, use], "half-register")
            self.check("gfx942", [first, "s_nop 0", use])
            self.check("gfx90a", [first, use])
        for first in (
            "v_cvt_f32_f16_sdwa v1, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1",
            "v_pk_add_f16 v1, v2, v3 op_sel:[0,1]",
            "v_fma_mix_f32 v1, v2, v3, v4 op_sel:[0,0,1]",
        ):
            self.check("gfx950", [first, use])

    def test_other_instructions_after_an_mfma(self) -> None:
        wide = "v_mfma_f32_32x32x16_f16 v[0:15], v[40:43], v[44:47], v[16:31]"
        slowest = "v_mfma_f32_32x32x64_f8f6f4 v[0:15], v[40:47], v[48:55], v[0:15]"
        double = "v_mfma_f64_16x16x4_f64 v[0:7], v[40:41], v[42:43], v[0:7]"
        read, store = "v_mov_b32 v60, v3", "ds_write_b32 v60, v3"
        for gpu, first, other, needed in (
            ("gfx90a", "v_mfma_f32_16x16x16f16 v[0:3], v[40:41], v[42:43], v[0:3]", read, 11),
            ("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[40:41], v[42:43], v[0:3]", store, 7),
            ("gfx942", "v_mfma_f32_16x16x4_f32 v[0:3], v40, v41, v[0:3]", "v_mov_b32 v3, 0", 10),
            ("gfx950", wide, read, 12),
            ("gfx950", wide, "v_mov_b32 v16, 0", 7),
            ("gfx950", slowest, read, 20),
            ("gfx942", double, read, 11),
            ("gfx942", double, store, 18),
            ("gfx950", double, read, 19),
            ("gfx9-4-generic", double, read, 19),
        ):
            self.check(gpu, [first, nops(needed - 1), other], "wait-states", cure=f"needs {needed} ")
            self.check(gpu, [first, nops(needed), other])
        self.check("gfx950", [wide, "v_mov_b32 v40, v16"])


if __name__ == "__main__":
    unittest.main()
