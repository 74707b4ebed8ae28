"""Reads the GPU code in an object, executable, shared library or code object, through LLVM's disassembler."""

from __future__ import annotations

import re
import struct
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from .calls import mark_multiplying_calls
from .code import Function
from .elf import Elf
from .errors import InputError
from .flow import JUMPS, signed
from .gpus import Family, family_of, rules_for
from .instruction import decode
from .metadata import apply_metadata

ELF, BUNDLE, COMPRESSED_BUNDLE = b"\x7fELF", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"
_BUNDLE_START = re.compile(re.escape(BUNDLE) + b"|" + COMPRESSED_BUNDLE + b"[\x01-\x03]\0[\0\x01]\0")
_GPU = re.compile(r"amdgcn-.*?-(gfx[\w-]+)")
_DESCRIPTOR = struct.Struct("<II36xIIIH")
# AMD's own assembler leaves zeros in fields that gfx1250 ignores, and LLVM 22 decodes only its own filling. These are
# such fields of an instruction's first 64 bits, and that filling, by the top half of its first word.
_IGNORED_FIELDS = {
    "d031": (0xFF0000FF_00400001, 0x7C000000_00400001),  # tensor_load_to_lds and tensor_store_from_lds
    "cc35": (0x07FC0000_00000000, 0x04000000_00000000),  # The scales of a WMMA
    "cc3a": (0x07FC0000_00000000, 0x04000000_00000000),
    "cc88": (0x4000, 0x4000),  # v_wmma_f32_32x16x128_f4
}


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise InputError(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def read_binary(data: bytes, llvm: Path, gpus: Collection[str] = (), like: str | None = None) -> list[Function]:
    """The functions for `gpus`, or for all GPUs. `llvm` is the folder of llvm-objdump.

    An unknown GPU follows the rules of `like`.
    """
    functions = []
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "code")
            bundles, host = _split(data)
            for code in (code for bundle in bundles for code in _code_objects(bundle, gpus, file, llvm)):
                file.write_bytes(code)
                functions += _read_code_object(Elf(code), file, llvm, gpus, like)
    except (struct.error, IndexError, ValueError) as error:
        raise InputError(f"the file is damaged or cut short ({error})") from error
    for function in functions:
        # The host registers each kernel under its name.
        function.missing_on_host = function.is_kernel and bool(host) and function.name.encode() + b"\0" not in host
    return functions


def _split(data: bytes) -> tuple[list[bytes], bytes]:
    """A file's bundles, of which a linked program has one for each source, and its host code."""
    if not data.startswith(ELF) or (elf := Elf(data)).is_for_gpu:
        return [data], b""
    section = elf.section(".hip_fatbin")
    if section is None:
        return [], data
    bundles = elf.contents(section)
    starts = [match.start() for match in _BUNDLE_START.finditer(bundles)]
    host = data[: section.offset] + data[section.offset + section.size :]
    return [bundles[start:end] for start, end in zip(starts, [*starts[1:], len(bundles)])], host


def _code_objects(bundle: bytes, gpus: Collection[str], file: Path, llvm: Path) -> Iterator[bytes]:
    if bundle.startswith(ELF):
        yield bundle
        return
    # llvm-objdump unpacks bundles itself only from version 21 on.
    file.write_bytes(bundle)
    bundler: list[str | Path] = [llvm / "clang-offload-bundler", "--type=o", f"--input={file}"]
    entries = [
        entry
        for entry in run(*bundler, "--list").split()
        if (gpu := _GPU.search(entry)) and (not gpus or gpu[1] in gpus)
    ]
    outputs = [file.with_suffix(f".{index}") for index in range(len(entries))]
    if entries:
        run(*bundler, "--unbundle", f"--targets={','.join(entries)}", *(f"--output={output}" for output in outputs))
    yield from (output.read_bytes() for output in outputs)


def _read_code_object(elf: Elf, file: Path, llvm: Path, gpus: Collection[str], like: str | None) -> list[Function]:
    notes = run(llvm / "llvm-readelf", "--file-header", "--notes", file)
    # The header has the GPU's number. The metadata has its name too, unless the kernel was written in assembly.
    in_header = re.search(r"^ *Flags:.*?(gfx[\w-]+)", notes, re.M)
    target = in_header or _GPU.search(notes)
    if target and gpus and target[1] not in gpus:
        return []
    if in_header is None:
        name = target[1] if target else "the GPU of a code object"
        raise InputError(f"the LLVM in {llvm} does not know {name}; pass the compiler's own with --llvm")
    gpu, symbols = in_header[1], list(elf.symbols())
    is_rdna = family_of(rules_for(gpu, like)) >= Family.GFX10
    descriptors = {symbol.name[:-3]: symbol for symbol in symbols if symbol.name.endswith(".kd")}

    functions, ends = {}, {}
    for name, is_function, address, contents in symbols:
        if not is_function and name not in descriptors:
            continue
        function = functions[name] = Function(
            name, gpu, like=like, from_binary=True, wave_size=32 if is_rdna else 64, spans_compute_units=is_rdna
        )
        ends[name] = address + len(contents) if contents else 1 << 64
        # A function that is no kernel is compiled with the same options as the kernels.
        if descriptor := descriptors.get(name) or next(iter(descriptors.values()), None):
            lds, scratch, resources_3, resources_1, resources_2, properties = _DESCRIPTOR.unpack_from(
                descriptor.contents
            )
            function.wave_size = 32 if properties >> 10 & 1 or function.family >= Family.GFX1250 else 64
            function.spans_compute_units = bool(resources_1 >> 29 & 1 if is_rdna else resources_3 >> 16 & 1)
            if name in descriptors:
                function.is_kernel, function.lds, function.scratch = True, lds, scratch
                function.dynamic_stack = bool(properties >> 11 & 1)
                function.index_axes = 1 + (resources_2 >> 11 & 3)
    apply_metadata(notes, functions.values())

    # The disassembler does not read the wave size from the code object.
    for wave_size in sorted({function.wave_size for function in functions.values()}):
        options = ["--mattr=+wavefrontsize64"] if is_rdna and wave_size == 64 else []
        parts = re.split(r"^[0-9a-f]+ <(.*)>:$", _disassemble(elf, file, llvm, options), flags=re.M)
        current = None
        for label, listing in zip(parts[1::2], parts[2::2]):
            current = functions.get(label, current)  # Other labels are those of inline assembly.
            if current and current.wave_size == wave_size:
                _read_instructions(current, listing, ends[current.name])
    found = [function for function in functions.values() if function.instructions]
    for function in found:
        _resolve_branches(function)
        _require_decoded(function)
    mark_multiplying_calls(found)
    return found


def _disassemble(elf: Elf, file: Path, llvm: Path, options: list[str]) -> str:
    data, code = bytearray(elf.data), elf.section(".text")
    while True:
        listing = run(llvm / "llvm-objdump", "--disassemble", *options, file)
        for start, address in re.findall(r"\.long 0x(\w{4})\w{4} +// (\w+):", listing):
            if code and start in _IGNORED_FIELDS:
                offset, (field, filling) = int(address, 16) - code.address + code.offset, _IGNORED_FIELDS[start]
                (bits,) = struct.unpack_from("<Q", data, offset)
                struct.pack_into("<Q", data, offset, bits & ~field | filling)
        if data == file.read_bytes():
            return listing
        file.write_bytes(data)


def _read_instructions(function: Function, listing: str, end: int) -> None:
    for line in listing.split("\n"):
        text, _, comment = line.partition("// ")
        if comment and (address := int(comment.partition(":")[0], 16)) < end:
            if text.startswith(("\ts_branch", "\ts_cbranch")):
                # The operand is a label's name if one was kept. The encoding always ends in the distance.
                text = f"{text.split()[0]} {int(comment.split()[1], 16) & 0xFFFF}"
            function.instructions.append(decode(text.strip()))
            function.places.append(address)


def _require_decoded(function: Function) -> None:
    """Padding and data that no path reaches need not be instructions."""
    for position in (position for block in function.graph.blocks for position in function.graph.positions(block)):
        if function.instructions[position].opcode.startswith("."):
            place = function.place(position)
            raise InputError(f"{function.name}: llvm-objdump cannot decode {place}; pass a newer LLVM with --llvm")


def _resolve_branches(function: Function) -> None:
    code, addresses = function.instructions, function.places
    positions = {address: position for position, address in enumerate(addresses)}
    labels = {}
    for position, instruction in enumerate(code):
        if instruction.opcode.startswith(("s_branch", "s_cbranch")):
            labels[position] = addresses[position] + 4 + 4 * signed(instruction.operands[-1], 16)
        elif instruction.opcode in JUMPS and (address := _far_target(function, position)) in positions:
            labels[position] = address
    for position, address in labels.items():
        # The compiler may branch to the very end of a function, on a path that never runs.
        if address < addresses[0] or address < addresses[-1] and address not in positions:
            raise InputError(f"{function.name}: cannot follow {function.cite(position)}")
        function.targets[position] = positions.get(address, len(code))


def _far_target(function: Function, jump: int) -> int:
    """Where a branch goes that is too far for s_branch, and so adds to the program counter. -1 for a return."""
    code = function.instructions
    if code[jump].opcode == "s_add_pc_i64":
        distance = code[jump].operands[0]
        size = 12 if distance.startswith("lit64") or len(distance) > len("0x12345678") else 8
        return function.places[jump] + size + signed(distance, 32)
    offset = None
    for position in range(jump - 1, max(jump - 10, -1), -1):
        opcode, operands = code[position].opcode, code[position].operands
        if opcode in ("s_add_u32", "s_add_co_u32", "s_add_nc_u64") and not operands[2].startswith("s"):
            offset = operands[2]
        elif opcode in ("s_getpc_b64", "s_get_pc_i64") and operands == code[jump].operands and offset:
            return function.places[position] + 4 + signed(offset, 32)
    return -1
