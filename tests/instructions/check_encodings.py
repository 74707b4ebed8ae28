"""Hands check_encodings the matrix instructions that an object holds for one GPU.

Usage: check_encodings.py CHECK_ENCODINGS GPU[-wave64] LLVM_FOLDER OBJECT
"""

import subprocess
import sys
from pathlib import Path

from mfmafrag_audit import Kind, read_binary

program, gpu, llvm, binary = sys.argv[1:]
fields = [
    f"{function.name} {field}\n"
    for function in read_binary(Path(binary).read_bytes(), Path(llvm), [gpu.removesuffix("-wave64")])
    for instruction in function.instructions
    if instruction.kind is Kind.MATRIX
    for field in (instruction.opcode, *instruction.modifiers)
]
sys.exit(subprocess.run([program, gpu], input="".join(fields), text=True, check=False).returncode)
