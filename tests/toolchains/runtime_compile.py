"""Compiles a file to machine code with hipRTC or NVRTC, whose interfaces differ only in their names."""

import argparse
import ctypes
import sys
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libhiprtc.so or libnvrtc.so")
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("options", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()

    library = ctypes.CDLL(str(arguments.library))
    prefix, code = ("hiprtc", "Code") if "hiprtc" in arguments.library.name else ("nvrtc", "CUBIN")
    program = ctypes.c_void_p()

    def read(what: str) -> bytes:
        size = ctypes.c_size_t()
        library[f"{prefix}Get{what}Size"](program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        library[f"{prefix}Get{what}"](program, buffer)
        return buffer.raw

    text = f'#include "{arguments.source}"\n'.encode()
    library[f"{prefix}CreateProgram"](ctypes.byref(program), text, b"program", 0, None, None)
    options = (ctypes.c_char_p * len(arguments.options))(*map(str.encode, arguments.options))
    status = library[f"{prefix}CompileProgram"](program, len(options), options)
    print(read("ProgramLog").rstrip(b"\0").decode(), file=sys.stderr)
    if status != 0:
        return 1
    arguments.output.write_bytes(read(code))
    return 0


if __name__ == "__main__":
    sys.exit(main())
