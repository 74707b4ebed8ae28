"""The audit's memory and work grow in step with the code. Work is counted in calls, so that no clock is read."""

import sys
import tracemalloc
import unittest
from collections.abc import Callable

from mfmafrag_audit import RULES, audit, find_loops
from snippets import kernel

PRODUCT = "v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[6:7], a[0:3]"
STORE = "global_store_dword v0, v1, s[0:1]"
BRANCH = "s_and_saveexec_b64 s[8:9], vcc | s_cbranch_execz 1f"
REPEATED = {
    "guarded stores": f"v_cmp_gt_u32 vcc, s4, v0 | {BRANCH} | {STORE} | 1: s_or_b64 exec, exec, s[8:9] | {PRODUCT}",
    "lanes that never come back": f"v_mul_hi_u32 v2, s4, v0 | v_cmp_gt_u32 vcc, s4, v2 | {BRANCH} | 1: {PRODUCT}",
    "findings with one cause": "s_cbranch_scc1 1f | s_barrier | 1: v_mov_b32 v2, v3",
}


def run(piece: str, count: int) -> None:
    code = kernel("gfx942", " | ".join(["ds_read_b32 v3, v0", *[piece] * count]))
    audit(code, RULES)
    find_loops(code)


def peak_bytes(piece: str, count: int) -> int:
    tracemalloc.start()
    run(piece, count)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def calls(piece: str, count: int) -> int:
    total = 0

    def note(*_: object) -> None:
        nonlocal total
        total += 1

    sys.setprofile(note)
    run(piece, count)
    sys.setprofile(None)
    return total


class Growth(unittest.TestCase):
    def check(self, measure: Callable[[str, int], int], count: int) -> None:
        for name, piece in REPEATED.items():
            with self.subTest(name):
                run(piece, 2)  # Fills the caches.
                self.assertLess(measure(piece, 4 * count), 4.6 * measure(piece, count))

    def test_memory(self) -> None:
        self.check(peak_bytes, 400)

    def test_work(self) -> None:
        self.check(calls, 150)


if __name__ == "__main__":
    unittest.main()
