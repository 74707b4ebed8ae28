"""The command line: known answers, output formats and refusals."""

import csv
import io
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from program import ask, attempt, main, run

MFMA = "v_mfma_f32_16x16x16_f16"
BLOCKS = "v_mfma_f32_4x4x4_16b_f16"
WMMA = "v_wmma_f16_16x16x16_f16"
MIXED = "v_mfma_f32_16x16x128_f8f6f4"
FRAGMENT = "fragment<matrix_a, 16, 16, 32, float16_t, row_major>"
TILE = f"shared_tile<{FRAGMENT}, 64, 64>"
SVG = "{http://www.w3.org/2000/svg}"


def where(*arguments: str) -> list[tuple[int, str]]:
    return [(place["lane"], place["held_in"]) for place in ask("where", *arguments)]


def what(*arguments: str) -> list[list[str]]:
    return [slot["elements"] for slot in ask("what", *arguments)]


class Lists(unittest.TestCase):
    def test_targets_are_taken_as_people_type_them(self) -> None:
        spellings = {
            "gfx942": [
                "GFX942",
                "MI300X",
                "mi300x",
                "AMD Instinct MI300X",
                "cdna3",
                "gfx942:sramecc+:xnack-",
            ],
            "gfx1100": ["RDNA3", "Radeon RX 7900 XTX", "gfx1100-wave64"],
            "gfx11-generic": ["gfx11_generic"],
            "gfx1171": ["GFX1171"],
            "gfx12-5-generic": ["gfx12_5_generic"],
            "sm_90": ["H100", "sm_90a", "SM90"],
        }
        for target, names in spellings.items():
            for name in names:
                self.assertEqual(ask("list", name)[0]["target"], target, name)

    def test_every_listed_name_leads_to_its_target(self) -> None:
        for row in ask("targets"):
            for name in row["other_names"]:
                self.assertIn(f" on {row['target']}", run("show", name, FRAGMENT))

    def test_filters(self) -> None:
        def names(*arguments: str) -> list[str]:
            return [row["instruction"] for row in ask("list", *arguments)]

        doubles = ["v_mfma_f64_16x16x4_f64", "v_mfma_f64_4x4x4_4b_f64"]
        self.assertCountEqual(names("gfx942", "--type", "double"), doubles)
        self.assertEqual(names("gfx1100", "--type", "u8"), ["v_wmma_i32_16x16x16_iu8"])
        self.assertEqual(names("gfx1100", "--result-type", "f16"), [WMMA])
        self.assertEqual(len(names("gfx942", "--type", "fp8", "--search", "16X16X32")), 3)
        self.assertEqual(names("--search", "RX 7900 XTX int8"), ["v_wmma_i32_16x16x16_iu8"])
        self.assertEqual(names("gfx942", "--search", "tf32"), names("gfx942", "--type", "xf32"))
        self.assertEqual({row["target"] for row in ask("list", "--search", "smfmac")}, {"gfx942", "gfx950"})


class Answers(unittest.TestCase):
    def test_figures(self) -> None:
        facts = ask("show", "gfx942", MFMA)
        self.assertEqual(facts["builtin"], "__builtin_amdgcn_mfma_f32_16x16x16f16")
        figures = ["operations", "cycles", "operations_per_cycle", "VALU_coexecution_cycles"]
        self.assertEqual([facts[name] for name in figures], [8192, 16, 512, 12])
        self.assertEqual([operand["registers"] for operand in facts["operands"]], [2, 2, 4, 4])
        self.assertEqual(facts["operands"][3]["to_element"], {"row": "slot + 4 * (lane / 16)", "col": "lane % 16"})
        self.assertEqual(ask("show", "gfx942", BLOCKS)["modifiers"], ["--cbsz 0..4", "--abid 0..15", "--blgp 0..7"])

    def test_an_instruction_has_several_names(self) -> None:
        for name in [
            MFMA.upper(),
            MFMA[2:],
            "v_mfma_f32_16x16x16f16",
            "__builtin_amdgcn_mfma_f32_16x16x16f16",
        ]:
            self.assertEqual(ask("show", "gfx942", name)["mnemonic"], MFMA)

    def test_where(self) -> None:
        self.assertEqual(where("gfx942", MFMA, "A[3][5]"), [(19, "v0[31:16]")])
        self.assertEqual(where("gfx942", MFMA, "d[6, 1]"), [(17, "v2")])
        self.assertEqual(where("gfx942", "v_mfma_f64_16x16x4_f64", "D[6][1]"), [(33, "v2+v3")])
        self.assertEqual(where("gfx1100", WMMA, "A[3][5]"), [(3, "v2[31:16]"), (19, "v2[31:16]")])
        self.assertEqual(where("gfx950", MIXED, "A[0][5]", "--a-format", "fp6"), [(0, "v0[31:30]+v1[3:0]")])
        self.assertEqual(where("sm_80", "mma_f32_16x8x16_f16", "A[9][3]"), [(5, "r1[31:16]")])
        self.assertEqual(where("gfx942", FRAGMENT, "A[3][13]"), [(19, "x[5]")])

    def test_where_under_modifiers(self) -> None:
        broadcast = ["--block", "5", "--cbsz", "2", "--abid", "3"]
        self.assertEqual(where("gfx942", BLOCKS, "A[1][0]", *broadcast), [(29, "v0[15:0]")])
        self.assertEqual(where("gfx942", BLOCKS, "B[0][1]", "--block", "12", "--blgp", "3"), [(1, "v0[15:0]")])
        self.assertEqual(where("gfx1100", WMMA, "D[5][2]", "--opsel"), [(18, "v2[31:16]")])
        self.assertEqual(where("gfx1100", WMMA, "D[5][2]", "--wave-size", "64"), [(18, "v1[15:0]")])
        sparse = ["gfx942", "v_smfmac_f32_16x16x32_f16", "index[0][1]"]
        self.assertEqual(where(*sparse, "--index-set", "2"), [(0, "v0[19:18]")])

    def test_what(self) -> None:
        self.assertEqual(what("gfx942", MFMA, "D", "--lane", "17", "--register", "v2"), [["D[6][1]"]])
        self.assertEqual(what("gfx942", MFMA, "A", "-l", "17", "-r", "v1"), [["A[1][6]"], ["A[1][7]"]])
        self.assertEqual(what("gfx1100", WMMA, "D", "-l", "0", "-r", "v1", "--opsel"), [[], ["D[2][0]"]])
        self.assertEqual(what("gfx942", FRAGMENT, "-l", "17", "-r", "x[2]"), [["A[1][10]"]])
        self.assertEqual(what("gfx942", "fragment<accumulator,5,7,9,float>", "-l", "63", "-r", "x0"), [["padding"]])

    def test_accesses(self) -> None:
        def widths(target: str, fragment: str) -> list[tuple[str, int, int, int]]:
            rows = ask("access", target, fragment)
            return [(row["kind"], row["accesses"], row["bytes"], row["wave_run"]) for row in rows]

        traded = [("plain", 4, 4, 32)]
        self.assertEqual(widths("gfx942", FRAGMENT), [("plain", 1, 16, 64)] * 2 + [("plain", 8, 2, 32)] * 2 + traded)
        self.assertEqual(widths("gfx950", FRAGMENT)[3], ("transposing", 2, 8, 32))
        self.assertEqual(widths("sm_90", FRAGMENT)[0][:3], ("plain", 16, 2))
        self.assertEqual(widths("sm_90", FRAGMENT)[2][:3], ("ldmatrix", 2, 16))
        self.assertEqual(ask("access", "gfx942", FRAGMENT, "--lane", "17")[0]["addressed"], ["A[1][8..15]"])

    def test_banks(self) -> None:
        def phase_of_lane_0(target: str) -> list[int]:
            return [lane["lane"] for lane in ask("banks", target, TILE)["lanes"] if lane["phase"] == 0]

        self.assertEqual(phase_of_lane_0("gfx942"), [0, 1, 2, 3, 20, 21, 22, 23])
        self.assertEqual(phase_of_lane_0("gfx950"), [0, 1, 2, 3, 12, 13, 14, 15, *range(20, 28)])
        self.assertEqual(phase_of_lane_0("sm_90"), list(range(8)))
        self.assertEqual(ask("banks", "gfx942", TILE)["extra_turns"], 0)
        # Rows of 128 bytes all start in bank 0, so in each of 8 phases, two sets of four lanes queue.
        plain = ask("banks", "gfx942", TILE, "--no-swizzle", "--down", "1")
        self.assertEqual(plain["extra_turns"], 8 * 3)
        self.assertEqual(list(plain["lanes"][17].values()), [17, 1, 17 * 128 + 16, 4, 7, "A[17][8..15]"])


class Formats(unittest.TestCase):
    def test_table(self) -> None:
        lines = run("registers", "gfx942", MFMA, "D").splitlines()
        self.assertEqual(lines[2].split(), ["lane", "v0", "v1", "v2", "v3"])
        self.assertEqual(lines[4 + 17].split(), ["17", "4,1", "5,1", "6,1", "7,1"])

    def test_csv(self) -> None:
        rows = list(csv.reader(io.StringIO(run("matrix", "gfx1100", WMMA, "A", "-f", "csv"))))
        self.assertEqual([len(row) for row in rows], [17] * 17)
        self.assertEqual(rows[1 + 3][1 + 5], "3,19:v2[31:16]")

    def test_markdown(self) -> None:
        self.assertIn("| 17 | 4,1 | 5,1 | 6,1 | 7,1 |\n", run("registers", "gfx942", MFMA, "D", "-f", "markdown"))
        self.assertIn("fragment\\<matrix_a", run("show", "gfx942", FRAGMENT, "-f", "markdown"))

    def test_svg(self) -> None:
        root = ElementTree.fromstring(run("registers", "gfx942", FRAGMENT, "-f", "svg"))
        self.assertEqual(len(root.findall(f"{SVG}rect")), 16 * 32)
        self.assertIn("15,31", [text.text for text in root.iter(f"{SVG}text")])

    def test_every_command_has_every_format(self) -> None:
        commands = [
            (["targets"], "MI355X"),
            (["list", "gfx942"], BLOCKS),
            (["show", "gfx942", MFMA], "lane % 16"),
            (["matrix", "gfx942", BLOCKS, "B"], "v1[31:16]"),
            (["registers", "gfx942", MFMA], "v3"),
            (["where", "gfx942", MFMA, "A[3][5]"], "v0[31:16]"),
            (["what", "gfx942", MFMA, "D", "-l", "17"], "D[7][1]"),
            (["access", "gfx942", FRAGMENT], "A[0][0..7]"),
            (["banks", "gfx942", TILE], "A[0][0..7]"),
        ]
        for command, expected in commands:
            for output in ["table", "csv", "json", "markdown", "svg"]:
                self.assertIn(expected, run(*command, "--format", output), (command, output))

    def test_the_pictures_in_the_manual_are_current(self) -> None:
        for name, arguments, note in [
            ("layout", ["gfx942", MFMA, "--lane", "17"], "Lane 17 holds D[4..7][1]"),
            ("course-gfx11", ["gfx1100", WMMA, "--opsel", "--lane", "17"], "Lane 17 holds A[1][0..15]"),
            ("course-gfx12", ["gfx1201", "v_wmma_f32_16x16x16_f16"], "Lane 0 holds D[0..7][0]"),
        ]:
            committed = Path(__file__).parents[2] / f"docs/images/{name}.svg"
            with tempfile.TemporaryDirectory() as folder:
                written = Path(folder, "picture.svg")
                self.assertEqual(run("picture", *arguments, "-o", str(written)), "")
                self.assertEqual(written.read_text(), committed.read_text())
                self.assertIn(note, written.read_text())


class Refusals(unittest.TestCase):
    def check(self, cases: list[tuple[list[str], str]]) -> None:
        for arguments, message in cases:
            with self.subTest(arguments):
                result = attempt(*arguments)
                self.assertGreater(result.returncode, 0)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_unknown_names_get_the_nearest(self) -> None:
        self.check(
            [
                (["lst"], "nearest: list"),
                (["list", "gfx943"], "nearest: gfx942"),
                (["list", "MI305X"], "MI300X"),
                (["list", "--type", "bf17"], "nearest: bf16"),
                (["list", "gfx942", "--search", "mfma_f32_16x16x17_f16"], f"nearest: {MFMA}"),
                (["show", "gfx942", "v_mfma_f32_16x16x16_f17"], f"nearest: {MFMA}"),
                (["show", "gfx942", WMMA], "which is on gfx1100"),
                (["show", "gfx1030", WMMA], "no matrix cores"),
                (["show", "gfx942", MFMA, "-f", "jsn"], "nearest: json"),
                (["show", "gfx942", "fragment<matrix_c, 16, 16, 16, float>"], "nearest: matrix_a"),
                (["show", "gfx942", "fragment<matrix_a, 16, 16, 16, float, void, blk_32x32>"], "block_32x32"),
                (["matrix", "gfx942", MFMA, "index"], "operands A, B, C, D"),
            ]
        )

    def test_illegal_values_get_the_legal_range(self) -> None:
        self.check(
            [
                (["show", "gfx942", BLOCKS, "--cbsz", "5"], "cbsz from 0 to 4"),
                (["kernel", "gfx942", BLOCKS, "--cbsz", "1", "--abid", "2"], "abid from 0 to 1"),
                (["matrix", "gfx942", BLOCKS, "--blgp=-1"], "blgp from 0 to 7"),
                (["show", "gfx942", MFMA, "--opsel"], "no modifier opsel"),
                (["show", "gfx942", FRAGMENT, "--blgp", "1"], "takes no modifiers"),
                (["show", "gfx942", MFMA, "--wave-size", "32"], "wave size of 64"),
                (["show", "gfx950", MIXED, "--a-format", "f16"], "A in fp8, bf8, fp6, bf6, fp4"),
                (["where", "gfx942", MFMA, "A[16][0]"], "row goes from 0 to 15"),
                (["where", "gfx942", MFMA, "A[0][99999999999]"], "from 0 to 15"),
                (["where", "gfx942", BLOCKS, "A[0][0]", "--block", "16"], "from 0 to 15"),
                (["what", "gfx1100", WMMA, "A", "--lane", "32"], "lane goes from 0 to 31"),
                (["what", "gfx942", MFMA, "D", "-l", "0", "-r", "v4"], "from v0 to v3"),
                (["show", "gfx942", "fragment<matrix_a, 0, 16, 16, float>"], "M goes from 1"),
                (["list", "--wave-size", "48"], "32 or 64"),
                (["picture", "gfx942", MFMA, "--lane", "64"], "from 0 to 63"),
                (["show", "gfx942", "fragment<matrix_a, 16, 16, 16, float, void, single<64, 2, 2>>"], "from 0 to 1"),
                (["show", "gfx942", MFMA, "-f", "pdf"], "table, csv, json, markdown, svg"),
            ]
        )

    def test_malformed_requests(self) -> None:
        cooperative = "fragment<matrix_a, 16, 16, 16, float, row_major, coop_row_major_2d{}>"
        self.check(
            [
                ([], "mfmafrag-layout [OPTIONS]"),
                (["where", "gfx942", MFMA, "A3"], "A[row][col]"),
                (["show", "gfx942", "fragment<matrix_a, 16"], "lacks a '>'"),
                (["show", "gfx942", "fragment<>"], "fragment<Use, M, N, K, T"),
                (["show", "gfx942", cooperative.format("")], "takes the block's size"),
                (["show", "gfx942", cooperative.format("<48, 1>")], "whole waves"),
                (["show", "gfx942", cooperative.format("<64, 3>")], "power of two"),
                (["show", "gfx942", "fragment<matrix_a, 16, 16, 32, sparse<f16>, row_major>"], "has no x[i]"),
                (["access", "gfx942", MFMA], "takes a fragment"),
                (["access", "gfx942", TILE], "`banks` shows a shared tile"),
                (["banks", "gfx942", FRAGMENT], "shared_tile<fragment<...>, Rows, Cols>"),
                (["banks", "gfx942", TILE.replace("64>", "48>")], "multiples of its fragment's, which is 16x32"),
                (["banks", "gfx942", TILE.replace(", row_major", "")], "needs row_major or col_major"),
                (["banks", "gfx942", TILE.replace("a, 16", "a, 8")], "too small or odd"),
                (["banks", "gfx942", TILE, "--across", "2"], "--across goes from 0 to 1"),
                (["banks", "gfx942", TILE, "--read", "1"], "--read goes from 0 to 0"),
                (["targets", "-o", f"{__file__}/below-a-file"], "cannot write"),
            ]
        )


if __name__ == "__main__":
    main()
