"""mfmafrag-audit, run as its users run it."""

import json
import subprocess
import sys
import unittest
from pathlib import Path

from snippets import assembly

PROGRAM = Path(__file__).resolve().parents[2] / "tools/audit/mfmafrag-audit"
LOOP = (
    ".Lloop: | global_load_dword v9, v8, s[0:1] | v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]"
    " | s_waitcnt vmcnt(0) | s_cbranch_scc1 .Lloop"
)
SOUND = assembly("gfx942", LOOP)
FAULTY = assembly("gfx942", "ds_write_b32 v0, v1 | s_barrier", private_segment_fixed_size=16)


class Command(unittest.TestCase):
    def check(self, text: str, options: str, status: int, message: str = "") -> str:
        command = [sys.executable, str(PROGRAM), "--llvm=.", *options.split(), "-"]
        result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertIn(message, result.stdout + result.stderr)
        self.assertNotIn("Traceback", result.stderr)
        return result.stdout

    def test_findings_name_their_line(self) -> None:
        self.check(SOUND, "", 0, "Findings: 0")
        self.check(FAULTY, "", 1, "-:5: gfx942: kernel: barrier-lds-write: `s_barrier` does not wait for `ds_write")

    def test_scratch(self) -> None:
        self.check(FAULTY, "--only scratch", 1, "uses 16 bytes of scratch memory\nFunctions: 1. Findings: 1")
        self.check(assembly("gfx942", "", uses_dynamic_stack=1), "", 1, "stack of unknown size")
        later = FAULTY.replace("size 16", "size kernel.size") + ".set kernel.size, 8+(max(callee.size, 4))\n"
        self.check(later + ".set callee.size, 32\n", "", 1, "uses 40 bytes")

    def test_allowances(self) -> None:
        self.check(FAULTY, "--allow scratch --allow barrier-lds-write:^ker", 0)
        self.check(FAULTY, "--allow scratch --allow barrier-lds-write:other", 1)

    def test_patterns(self) -> None:
        self.check(SOUND, "--expect v_mfma --reject ds_", 0)
        self.check(SOUND, "--expect v_wmma", 1, "nothing matches 'v_wmma'")
        self.check(SOUND, "--kernel ker --reject global_[a-z]+", 1, "found 'global_load'")

    def test_bounds(self) -> None:
        self.check(SOUND, "--require ahead>=matrix_cycles --require early_waits==0", 0)
        self.check(SOUND, "--require ahead>32", 1, "breaks ahead > 32: 32 against 32")
        self.check(assembly("gfx942", ""), "--require vector<9", 1, "no loop holds a matrix instruction")

    def test_every_main_loop_keeps_the_bounds(self) -> None:
        second = LOOP.replace(".Lloop", ".Lother").replace("s[0:1]", "s[0:1] | s_waitcnt vmcnt(0)")
        self.check(assembly("gfx942", f"{LOOP} | {second}"), "--require early_waits==0", 1, "main loop at 10 breaks")

    def test_the_compilers_own_faults(self) -> None:
        pair = "v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v6"
        own, after_move = (assembly("gfx1100", f"v_mov_b32{form} v4, v9 | {pair}") for form in ("", "_dpp"))
        self.check(own, "", 1, "-amdgpu-enable-vopd=0")
        self.check(own, "--allow compilers-own", 0)
        self.check(after_move, "--allow compilers-own", 1, "dual-issue-lanes")

    def test_block(self) -> None:
        product = "v_wmma_f32_16x16x16_f16 v[16:23], v[8:11], v[12:15], v[16:23]"
        body = f"v_bfe_u32 v3, v0, 10, 10 | v_cmpx_eq_u32 0, v3 | {product}"
        first_row = assembly("gfx1201", body, system_vgpr_workitem_id=1)
        self.check(first_row, "", 1, "State it with --block")
        self.check(first_row, "--block 32,2", 0)
        self.check(first_row, "--block 16,2", 1, "narrow-exec")
        self.check(first_row, "--block 0,2", 2, "no block size")

    def test_an_unknown_gpu(self) -> None:
        body = "ds_store_b32 v0, v1 | {} | s_barrier_signal -1 | s_barrier_wait -1"
        sound, faulty = (assembly("gfx1310", body.format(wait)) for wait in ("s_wait_dscnt 0", "s_nop 0"))
        self.check(sound, "", 2, "does not know gfx1310")
        self.check(assembly("gfx1190", ""), "", 2, "does not know gfx1190")
        self.check(sound, "--like gfx1201", 0)
        self.check(faulty, "--like gfx1201", 1, "gfx1310: kernel: barrier-lds-write")
        self.check(sound, "--like gfx1311", 2, "does not know gfx1311")
        self.check(faulty + SOUND, "--gpu gfx942", 0)

    def test_figures(self) -> None:
        self.check(SOUND, "--loops", 0, "global_load_dword at 5: 32 matrix cycles to its wait at 7")
        first, second = json.loads(self.check(SOUND + FAULTY.replace("gfx942", "gfx90a"), "--json", 1))
        self.assertEqual([(loop["matrix_cycles"], loop["loads"][0]["wait_at"]) for loop in first["loops"]], [(32, 7)])
        self.assertEqual([finding["rule"] for finding in second["findings"]], ["scratch", "barrier-lds-write"])

    def test_bad_input_is_never_a_pass(self) -> None:
        self.check("", "", 2, "not the assembly of an AMD GPU")
        self.check("\x7fELF", "", 2, "damaged")
        self.check(assembly("gfx803", ""), "", 2, "does not know gfx803")
        self.check(assembly("gfx942", "s_branch .Lnowhere"), "", 2, "cannot follow")
        self.check(assembly("gfx942", "s_setpc_b64 s[0:1] | s_barrier"), "", 2, "cannot follow")
        self.check(assembly("gfx942", "s_waitcnt COUNT"), "", 2, "s_waitcnt COUNT")
        self.check(SOUND, "--gpu gfx950", 2, "no GPU code for gfx950")
        self.check(SOUND, "--kernel other", 2, "no kernel matches")
        self.check(SOUND, "--allow spills", 2, "no rule")
        self.check(SOUND, "--require speed>1", 2, "speed>1")
        self.check(SOUND, "absent.s", 2, "absent.s")


if __name__ == "__main__":
    unittest.main()
