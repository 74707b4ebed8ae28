"""The headers include each other in one direction, and the top level holds only what users include."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "include" / "mfmafrag"
# Each may include itself and those before it. Operands, products and schedules are made of public types, so they and
# the device API may include each other, so long as no cycle results.
RANKS = {"core": 0, "isa": 1, "plan": 2, "device": 3, "operand": 4, "product": 4, "schedule": 4, "public": 4}
RANKS |= {"kernels": 5, "host": 6, "calls": 6}
# The public headers that stand above the kernels.
CALLS = {"gemm.hpp", "quantized_gemm.hpp", "workgroup.hpp"}


def layer_of(header: Path) -> str:
    if header.parts[0] == "detail":
        return header.parts[1]
    return "kernels" if header.parts[0] == "kernels" else "calls" if header.name in CALLS else "public"


def may_include(header: Path, included: Path) -> bool:
    upper, lower = layer_of(header), layer_of(included)
    return lower in ("public", "kernels") if upper == "kernels" else RANKS[lower] <= RANKS[upper]


def included_by(header: Path) -> list[Path]:
    text = header.read_text()
    paths = [header.parent / name for name in re.findall(r'#include "(.+?)"', text)]
    paths += [HEADERS / name for name in re.findall(r"^#include <mfmafrag/(.+?)>", text, re.M)]
    return [path.resolve().relative_to(HEADERS) for path in paths]


def include_graph() -> dict[Path, list[Path]]:
    headers = [*HEADERS.glob("*.hpp"), *HEADERS.glob("detail/**/*.hpp"), *HEADERS.glob("kernels/**/*.hpp")]
    return {header.relative_to(HEADERS): included_by(header) for header in headers}


class Layers(unittest.TestCase):
    def test_the_rule_refuses_an_include_that_points_up(self) -> None:
        self.assertFalse(may_include(Path("detail/isa/a.hpp"), Path("detail/plan/b.hpp")))
        self.assertFalse(may_include(Path("detail/device/a.hpp"), Path("fragment.hpp")))
        self.assertFalse(may_include(Path("detail/operand/a.hpp"), Path("kernels/gemm/b.hpp")))
        self.assertFalse(may_include(Path("kernels/gemm/a.hpp"), Path("detail/core/b.hpp")))
        self.assertFalse(may_include(Path("stream.hpp"), Path("gemm.hpp")))

    def test_the_kernels_name_no_internals(self) -> None:
        kernels = {path.name: path.read_text() for path in HEADERS.glob("kernels/**/*.hpp")}
        self.assertIn("gemm_kernel", kernels["kernel.hpp"])
        self.assertEqual(
            [name for name, text in kernels.items() if re.search(r"\bdetail\b|\basm\b|__builtin", text)], []
        )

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
