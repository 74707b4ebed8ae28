"""The audit on code objects that were written in assembly, as AMD's tuned libraries ship them.

Their metadata does not name the GPU, their labels are kept as symbols, and their kernels have no size.

Usage: assembled_test.py LLVM_FOLDER
"""

import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from mfmafrag_audit import InputError, audit, find_loops, read_binary

LLVM = Path(sys.argv[1])
SOURCE = """
.text
.globl product
.p2align 8
.type product,@function
product:
{code}
s_endpgm
.long 0xffffffff
.rodata
.p2align 6
.amdhsa_kernel product
.amdhsa_next_free_vgpr 48
.amdhsa_next_free_sgpr 16
{fields}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 0]
amdhsa.kernels:
  - {{.name: product, .symbol: product.kd, .sgpr_count: 16, .vgpr_count: 48, .wavefront_size: {lanes},
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .kernarg_segment_size: 0,
     .kernarg_segment_align: 4, .max_flat_workgroup_size: 256, .reqd_workgroup_size: [64, 4, 1]}}
.end_amdgpu_metadata
"""
LOOP = """
next_step:
global_load_dword v9, v8, s[0:1]
v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], v[16:31]
{wait}
s_cbranch_scc0 done
v_mov_b32 v10, v9
s_branch next_step
done:
"""


def assemble(gpu: str, code: str) -> bytes:
    is_cdna = gpu.startswith("gfx9")
    source = SOURCE.format(code=code, fields=".amdhsa_accum_offset 48" * is_cdna, lanes=64 if is_cdna else 32)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "product.co")
        command = [str(LLVM / "clang"), "-xassembler", "--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-o", str(output)]
        subprocess.run([*command, "-"], input=source, text=True, check=True, timeout=60)
        return output.read_bytes()


class Assembled(unittest.TestCase):
    def test_a_kernel_is_read_and_judged(self) -> None:
        for wait, expected in (("s_waitcnt vmcnt(0)", []), ("", ["load-in-flight"])):
            data = assemble("gfx942", LOOP.format(wait=wait))
            self.assertNotIn(b"gfx942", data)
            (kernel,) = read_binary(data, LLVM)
            self.assertEqual((kernel.gpu, kernel.is_kernel, kernel.registers), ("gfx942", True, 48))
            self.assertEqual((kernel.most_threads, kernel.block), (256, (64, 4, 1)))
            self.assertEqual([loop.matrix_cycles for loop in find_loops(kernel)], [32])
            self.assertEqual([finding.rule for finding in audit(kernel)], expected)
            self.assertEqual(read_binary(data, LLVM, ["gfx950"]), [])

    def test_fields_that_the_hardware_ignores(self) -> None:
        for text, words in (
            ("tensor_load_to_lds s[0:3], s[4:11]", "0xd0310000, 0, 0x7c7c0400"),
            ("v_wmma_f32_32x16x128_f4 v[4:19], v[0:15], v[2:9], v[4:19]", "0xcc880004, 0x1c120500"),
            (
                "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[0:7], v40, v41",
                "0xcc350000, 0x00025328, 0xcc330000, 0x04023108",
            ),
        ):
            (kernel,) = read_binary(assemble("gfx1250", f".long {words}"), LLVM)
            self.assertEqual([each.text for each in kernel.instructions[:2]], [text, "s_endpgm"])

    def test_what_cannot_be_read_is_never_a_pass(self) -> None:
        with self.assertRaisesRegex(InputError, "cannot decode"):
            read_binary(assemble("gfx942", ".long 0xffffffff"), LLVM)
        data = bytearray(assemble("gfx942", ""))
        struct.pack_into("B", data, 48, 0xEE)  # The GPU's number, in the header's flags.
        with self.assertRaisesRegex(InputError, "does not know the GPU"):
            read_binary(bytes(data), LLVM)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
