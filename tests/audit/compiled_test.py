"""The audit on what hipcc makes of planted.hip, as assembly and as a binary.

Usage: compiled_test.py HIPCC LLVM_FOLDER GPU[-wave64]
"""

import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from mfmafrag_audit import RULES, Function, audit, compile_and_read, find_loops, read_binary
from mfmafrag_audit.instruction import decode

SOURCE = Path(__file__).resolve().parent / "planted.hip"
HIPCC, LLVM, TARGET = sys.argv[1:]
GPU = TARGET.removesuffix("-wave64")
OPTIONS = ["-mwavefrontsize64", "-DWAVE64"] if TARGET != GPU else []
HAS_MATRIX_CORES = not GPU.startswith("gfx10")
STORES_MUST_END = not GPU.startswith("gfx9") or GPU == "gfx90a"
# Whether raw builtins meet the other hazards is up to the compiler, so those have snippets instead.
PLANTED = {"narrow-exec", "load-in-flight", "scratch", "host-name"} | {rule for rule in RULES if "barrier" in rule}
if GPU == "gfx90a":
    OPTIONS.append("-mtgsplit")


def rules_broken(function: Function) -> set[str]:
    return {finding.rule for finding in audit(function, {*PLANTED, "wait-states"})}


def binary(*options: str) -> dict[str, Function]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "planted")
        command = [HIPCC, "-std=c++17", "-O3", f"--offload-arch={GPU}", *OPTIONS, *options, str(SOURCE)]
        subprocess.run([*command, "-o", str(output)], check=True, timeout=120)
        return {function.name: function for function in read_binary(output.read_bytes(), Path(LLVM))}


class Compiled(unittest.TestCase):
    assembly: dict[str, Function]

    @classmethod
    def setUpClass(cls) -> None:
        cls.assembly = {function.name: function for function in compile_and_read(HIPCC, SOURCE, GPU, *OPTIONS)}

    def check_names(self, functions: dict[str, Function], *absent: str) -> None:
        absent += ("narrow-exec",) * (not HAS_MATRIX_CORES) + ("barrier-store",) * (not STORES_MUST_END)
        tripped = set()
        for name, function in functions.items():
            with self.subTest(name):
                planted = {rule for rule in PLANTED if rule.replace("-", "_") in name and rule not in absent}
                self.assertEqual(rules_broken(function), planted, audit(function))
                tripped |= planted
        self.assertEqual(tripped, PLANTED - set(absent))

    def test_assembly(self) -> None:
        self.check_names(self.assembly, "host-name")

    def test_a_library_reads_as_its_assembly_does(self) -> None:
        def facts(code: Function) -> object:
            resources = code.wave_size, code.spans_compute_units, code.registers, code.lds, code.scratch
            branches = [code.instructions[at].opcode for branch in code.targets.items() for at in branch]
            return resources, branches, [loop.figures for loop in find_loops(code)]

        functions = binary("-shared", "-fPIC")
        self.check_names(functions)
        for name, function in functions.items():
            self.assertEqual(facts(function), facts(self.assembly[name]), name)

    def test_far_branches_in_a_compressed_bundle(self) -> None:
        far = ["-mllvm", "-amdgpu-s-branch-bits=5"]
        functions = binary("-c", "--offload-device-only", "--gpu-bundle-output", "--offload-compress", *far)
        self.check_names(functions, "host-name")
        loop = functions["sound_ragged_loop"]
        self.assertTrue(any("pc_" in loop.instructions[position].opcode for position in loop.targets))

    @unittest.skipIf(
        not HAS_MATRIX_CORES or TARGET in ("gfx908", "gfx1100-wave64"),
        "no product's result is another's input as it stands",
    )
    def test_one_wait_state_fewer_than_the_compiler_leaves(self) -> None:
        chain = self.assembly["sound_chain"]
        code = list(chain.instructions)
        last = max(at for at in range(*chain.matrix_positions) if "_nop" in code[at].opcode)
        if code[last].operands and code[last].immediate > 0:
            code[last] = decode(f"s_nop {code[last].immediate - 1}")
        else:
            del code[last]
        self.assertEqual(rules_broken(replace(chain, instructions=code)), {"wait-states"})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
