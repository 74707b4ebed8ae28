"""The sections and symbols of a 64-bit little-endian ELF file."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

_SYMBOL_TABLES = (2, 11)  # SHT_SYMTAB and SHT_DYNSYM
_AMDGPU = 224


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


class Symbol(NamedTuple):
    name: str
    is_function: bool
    address: int
    contents: bytes


class Elf:
    def __init__(self, data: bytes) -> None:
        self.data = data
        machine, table, entry_size, count, names = struct.unpack_from("<18xH20xQ10xHHH", data)
        self.is_for_gpu = machine == _AMDGPU
        # The first section holds the two numbers if they are too large for the header.
        first = Section(*struct.unpack_from("<IIQQQQI", data, table))
        offsets = range(table, table + (count or first.size) * entry_size, entry_size)
        self.sections = [Section(*struct.unpack_from("<IIQQQQI", data, offset)) for offset in offsets]
        self.names = self.sections[first.link if names == 0xFFFF else names]

    def _string(self, table: Section, offset: int) -> str:
        start = table.offset + offset
        return self.data[start : self.data.index(0, start)].decode()

    def contents(self, section: Section) -> bytes:
        return self.data[section.offset : section.offset + section.size]

    def section(self, name: str) -> Section | None:
        return next((section for section in self.sections if self._string(self.names, section.name) == name), None)

    def symbols(self) -> Iterator[Symbol]:
        for table in (section for section in self.sections if section.type in _SYMBOL_TABLES):
            for name, info, index, address, size in struct.iter_unpack("<IBxHQQ", self.contents(table)):
                if 0 < index < len(self.sections):
                    start = self.sections[index].offset + address - self.sections[index].address
                    text = self._string(self.sections[table.link], name)
                    yield Symbol(text, info & 15 == 2, address, self.data[start : start + size])
