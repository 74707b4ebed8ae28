"""The headers include each other in one direction, and the top level holds only what users include."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "include" / "mfmafrag"
# Each may include itself and those before it. Operands, products and schedules are made of public types, so they and
# the public headers may include each other, so long as no cycle results.
RANKS = {"core": 0, "isa": 1, "plan": 2, "device": 3, "operand": 4, "product": 4, "schedule": 4, "public": 4, "gemm": 5}


def layer_of(header: Path) -> str:
    return header.parts[1] if header.parts[0] == "detail" else "public"


def may_include(header: Path, included: Path) -> bool:
    upper, lower = layer_of(header), layer_of(included)
    return upper == "public" or RANKS[lower] <= RANKS[upper]


def include_graph() -> dict[Path, list[Path]]:
    headers = [*HEADERS.glob("*.hpp"), *HEADERS.glob("detail/**/*.hpp")]
    return {
        header.relative_to(HEADERS): [
            (header.parent / name).resolve().relative_to(HEADERS)
            for name in re.findall(r'#include "(.+?)"', header.read_text())
        ]
        for header in headers
    }


class Layers(unittest.TestCase):
    def test_the_rule_refuses_an_include_that_points_up(self) -> None:
        self.assertFalse(may_include(Path("detail/isa/a.hpp"), Path("detail/plan/b.hpp")))
        self.assertFalse(may_include(Path("detail/device/a.hpp"), Path("fragment.hpp")))
        self.assertFalse(may_include(Path("detail/operand/a.hpp"), Path("detail/gemm/b.hpp")))

    def test_includes_point_down(self) -> None:
        graph = include_graph()
        self.assertIn(Path("detail/core/layout.hpp"), graph[Path("detail/isa/family.hpp")])
        upward = [(a, b) for a, included in graph.items() for b in included if not may_include(a, b)]
        self.assertEqual(upward, [])
        graphlib.TopologicalSorter(graph).prepare()  # Raises on a cycle.

    def test_the_vendors_do_not_include_each_other(self) -> None:
        for header, included in include_graph().items():
            vendors = {part for path in [header, *included] for part in path.parts if part in ("amd", "nvidia")}
            if vendors & set(header.parts):
                self.assertEqual(len(vendors), 1, header)

    def test_the_emulator_includes_nothing_from_the_library(self) -> None:
        emulator = HEADERS / "emulator"
        for header in emulator.glob("hip/**/*.h*"):
            text = header.read_text()
            self.assertNotIn("#include <mfmafrag/", text, header)
            for name in re.findall(r'#include "(.+?)"', text):
                self.assertTrue((header.parent / name).resolve().is_relative_to(emulator), header)

    def test_every_header_at_the_top_is_for_users(self) -> None:
        undocumented = [path.name for path in HEADERS.glob("*.hpp") if not path.read_text().startswith("/// @file")]
        self.assertEqual(undocumented, [])

    def test_no_code_compares_families_by_order(self) -> None:
        order = re.compile(r"isa [<>]=? |[<>]=? (mfmafrag::)?instruction_set::")
        sources = [*HEADERS.glob("**/*.hpp"), *ROOT.glob("samples/**/*.h*p"), *ROOT.glob("tools/**/*.[ch]pp")]
        self.assertRegex("gpu.isa >= instruction_set::sm80", order)
        self.assertEqual([path for path in sources if order.search(path.read_text())], [])


if __name__ == "__main__":
    unittest.main()
