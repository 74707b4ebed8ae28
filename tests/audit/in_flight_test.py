"""The rule load-in-flight, and those of barriers."""

import random
import unittest

from mfmafrag_audit import audit
from snippets import broken, kernel

USE = "v_add_f32 v9, v1, v1"
TWO_LOADS = "global_load_b32 v1, v0, s[0:1] | global_load_b32 v2, v0, s[0:1]"
STORE = "global_store_b32 v0, v5, s[0:1]"


class Case(unittest.TestCase):
    def check(self, rule: str, gpu: str, body: str, faulty: str, sound: str, **descriptor: int) -> None:
        """`body` breaks `rule` with `faulty` in place of its braces, and nothing with `sound`."""
        with self.subTest(gpu=gpu, body=body, faulty=faulty):
            self.assertEqual(broken(gpu, body.format(faulty), **descriptor), [rule])
            self.assertEqual(broken(gpu, body.format(sound), **descriptor), [])


class Loads(Case):
    def load(self, gpu: str, body: str, faulty: str, sound: str) -> None:
        self.check("load-in-flight", gpu, body, faulty, sound)

    def test_counted_waits(self) -> None:
        body = f"{TWO_LOADS} | {{}} | {USE}"
        for gpu in ("gfx908", "gfx950", "gfx1030", "gfx1100"):
            self.load(gpu, body, "s_waitcnt vmcnt(2) lgkmcnt(0)", "s_waitcnt vmcnt(1)")
        self.load("gfx942", body, "s_waitcnt 0x4f70", "s_waitcnt 0xf71")
        for gpu in ("gfx1100", "gfx1170"):
            self.load(gpu, body, "s_waitcnt 0xbf7", "s_waitcnt 0x7f7")
        for gpu in ("gfx1201", "gfx1250", "gfx1251", "gfx12-5-generic"):
            self.load(gpu, body, "s_wait_loadcnt 0x2 | s_wait_dscnt 0x0", "s_wait_loadcnt 0x1")
            self.load(gpu, body, "s_wait_loadcnt_dscnt 0x200", "s_wait_loadcnt_dscnt 0x102")

    def test_stores_count_with_loads_on_gfx9_only(self) -> None:
        body = f"global_load_b32 v1, v0, s[0:1] | {STORE} | s_waitcnt vmcnt(1) | {USE}"
        self.assertEqual(broken("gfx942", body), [])
        self.assertEqual(broken("gfx1030", body), ["load-in-flight"])

    def test_scalar_loads_return_in_any_order(self) -> None:
        loads = "s_load_b32 s4, s[0:1], 0 | s_load_b32 s5, s[0:1], 4"
        self.load("gfx942", f"{loads} | s_waitcnt lgkmcnt({{}}) | v_mov_b32 v1, s4", "1", "0")
        self.load("gfx1201", f"{loads} | {{}} | s_cmp_eq_u32 s4, 0", "s_wait_dscnt 0", "s_wait_kmcnt 0")
        self.load("gfx942", f"ds_read_b32 v1, v0 | {{}} | s_waitcnt lgkmcnt(1) | {USE}", loads, "ds_write_b32 v0, v0")

    def test_a_scalar_atomic_returns_only_if_asked(self) -> None:
        self.load("gfx942", "s_atomic_inc s4, s[0:1], 0 {} | v_mov_b32 v1, s4", "glc", "")

    def test_a_finding_cites_the_load_in_flight(self) -> None:
        waited = "global_load_b32 v1, v3, s[0:1] | s_waitcnt vmcnt(0)"
        body = f"{TWO_LOADS} | s_cbranch_scc1 .Luse | {waited} | .Luse: | {USE}"
        (finding,) = audit(kernel("gfx1100", body.replace(TWO_LOADS, f"{TWO_LOADS} | v_nop | v_nop")))
        self.assertIn("`global_load_b32 v1, v0, s[0:1]`", finding.message)

    def test_flat_loads_need_both_counters(self) -> None:
        body = f"flat_load_dword v1, v[2:3] | flat_load_dword v4, v[2:3] | s_waitcnt {{}} | {USE}"
        self.load("gfx942", body, "vmcnt(1) lgkmcnt(1)", "vmcnt(0) lgkmcnt(0)")
        self.load("gfx1100", body, "vmcnt(0)", "vmcnt(1) lgkmcnt(1)")

    def test_overwriting(self) -> None:
        self.load("gfx942", f"{TWO_LOADS} | {{}}", "v_mov_b32 v1, 0", "v_mov_b32 v3, 0")
        self.load("gfx942", f"{TWO_LOADS} | {{}}", "ds_read_b32 v1, v0", "global_load_dword v1, v0, s[0:1]")

    def test_what_an_instruction_writes(self) -> None:
        self.load(
            "gfx942", f"{{}} | {USE}", "global_atomic_add v1, v0, v2, s[0:1] sc0", "global_atomic_add v1, v2, s[0:1]"
        )
        self.load("gfx950", f"buffer_load_dword v1, s[0:3], 0 offen {{}} | {USE}", "", "lds")
        self.load("gfx942", f"{{}} | {USE}", "ds_add_rtn_u32 v1, v0, v2", "ds_add_u32 v1, v2")
        self.load("gfx90a", "ds_read_b64 a[0:1], v0 | v_accvgpr_read_b32 v1, {}", "a1", "a2")
        self.load("gfx1100", f"{TWO_LOADS} | v_dual_mov_b32 v4, 0 :: v_dual_mov_b32 v5, {{}}", "v2", "v3")
        self.load("gfx1100", "ds_load_u16_d16_hi v1, v0 | v_mov_b16 v2.l, {}", "v1.h", "v1.l")
        self.load("gfx1250", "ds_load_b32 v1 /*v257*/, v0 | v_mov_b32 v2, {}", "v1 /*v257*/", "v1")

    def test_a_load_from_the_previous_trip(self) -> None:
        body = f".Lloop: | s_waitcnt vmcnt({{}}) | {USE} | {TWO_LOADS} | s_cbranch_scc1 .Lloop"
        self.load("gfx942", body, "2", "1")

    def test_against_running_every_path(self) -> None:
        draw = random.Random(1)
        verdicts = set()
        for _ in range(300):
            steps = [(draw.choice(("load", "load", "wait", "use", "branch")), draw.randrange(4)) for _ in range(12)]
            texts = {
                "load": "global_load_dword v{0}, v9, s[0:1]",
                "wait": "s_waitcnt vmcnt({0})",
                "use": "v_mov_b32 v8, v{0}",
                "branch": "s_cbranch_scc1 .L{1}",
            }
            body = " | ".join(f".L{at}: " + texts[name].format(n, 3 * n) for at, (name, n) in enumerate(steps))
            expected = early_uses(steps)
            self.assertEqual({finding.position for finding in audit(kernel("gfx942", body))}, expected, body)
            verdicts.add(bool(expected))
        self.assertEqual(verdicts, {False, True})


def early_uses(steps: list[tuple[str, int]]) -> set[int]:
    """Tries every branch both ways. A run holds its three latest loads in order, and the older ones as a set."""
    found, seen = set(), set()
    runs: list[tuple[int, tuple[int, ...], frozenset[int]]] = [(0, (), frozenset())]
    while runs:
        at, latest, older = run = runs.pop()
        if at == len(steps) or run in seen:
            continue
        seen.add(run)
        name, n = steps[at]
        if name == "load":
            latest, older = (n, *latest[:2]), older.union(latest[2:])
        elif name == "wait":
            latest, older = latest[:n], frozenset()
        elif name == "branch":
            runs.append((3 * n, latest, older))
        elif n in (*latest, *older):
            found.add(at)
        runs.append((at + 1, latest, older))
    return found


class Barriers(Case):
    def test_lds(self) -> None:
        for rule, access in (("barrier-lds-read", "ds_read_b32 v1, v0"), ("barrier-lds-write", "ds_write_b32 v0, v1")):
            self.check(rule, "gfx942", f"{access} | s_waitcnt {{}} | s_barrier", "vmcnt(0)", "lgkmcnt(0)")
            self.check(rule, "gfx942", "{} | s_barrier", access, "ds_bpermute_b32 v1, v0, v2")
        signal, wait = "s_barrier_signal -1", "s_wait_dscnt 0"
        body = "ds_store_b32 v0, v1 | {} | s_barrier_wait -1"
        self.check("barrier-lds-write", "gfx1201", body, f"{signal} | {wait}", f"{wait} | {signal}")

    def test_a_store_from_the_previous_trip(self) -> None:
        loop = f".Lloop: | {{}} | BARRIER | {STORE} | s_cbranch_scc1 .Lloop"
        for gpu in ("gfx1030", "gfx1100"):
            body = loop.replace("BARRIER", "s_barrier")
            self.check("barrier-store", gpu, body, "s_waitcnt vmcnt(0) lgkmcnt(0)", "s_waitcnt_vscnt null, 0x0")
        for gpu in ("gfx1201", "gfx1250"):
            body = loop.replace("BARRIER", "s_barrier_signal -1")
            self.check("barrier-store", gpu, body, "s_wait_loadcnt_dscnt 0x0", "s_wait_storecnt_dscnt 0x0")

    def test_a_barrier_that_is_marked_as_ordering_lds_alone(self) -> None:
        for gpu, barrier, unmarked, marked in (
            ("gfx1030", "s_barrier", "s_waitcnt lgkmcnt(0)", "s_waitcnt expcnt(6) lgkmcnt(0)"),
            ("gfx1100", "s_barrier", "s_waitcnt expcnt(0) lgkmcnt(0)", "s_waitcnt expcnt(6) lgkmcnt(0)"),
            ("gfx1201", "s_barrier_signal -1", "s_wait_dscnt 0x0", "s_wait_storecnt_dscnt 0x3f00"),
            ("gfx1250", "s_barrier_signal -1", "s_wait_storecnt 0x1", "s_wait_storecnt 0x3f"),
        ):
            self.check("barrier-store", gpu, f"{STORE} | {{}} | {barrier}", unmarked, marked)
            # It excuses neither a later barrier, nor a path that skips it, nor an access to LDS.
            self.assertEqual(broken(gpu, f"{STORE} | {marked} | {barrier} | {barrier}"), ["barrier-store"])
            skipped = f"{STORE} | s_cbranch_scc1 .Lpast | {marked} | .Lpast: | {barrier}"
            self.assertEqual(broken(gpu, skipped), ["barrier-store"])
            self.assertEqual(broken(gpu, f"{marked} | ds_write_b32 v0, v1 | {barrier}"), ["barrier-lds-write"])

    def test_waves_that_share_a_cache_need_not_wait_for_stores(self) -> None:
        for gpu, field in (("gfx942", "tg_split"), ("gfx1100", "workgroup_processor_mode")):
            self.assertEqual(broken(gpu, f"{STORE} | s_barrier", **{field: 0}), [])
            self.assertEqual(broken(gpu, f"{STORE} | s_barrier", **{field: 1}), ["barrier-store"])

    def test_loads_and_copies_may_stay_in_flight(self) -> None:
        copy = "global_load_lds_dwordx4 v[0:1], off"
        self.assertEqual(broken("gfx950", f"{copy} | {copy} | s_waitcnt vmcnt(1) | s_barrier", tg_split=1), [])
        self.assertEqual(broken("gfx1250", "global_load_async_to_lds_b128 v0, v[2:3], off | s_barrier_signal -1"), [])
        self.assertEqual(broken("gfx1100", f"{TWO_LOADS} | s_barrier"), [])


if __name__ == "__main__":
    unittest.main()
