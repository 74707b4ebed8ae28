"""The GPUs that the audit knows, grouped by the rules that their machine code follows."""

from __future__ import annotations

from enum import IntEnum

from .errors import InputError


class Family(IntEnum):
    GFX908 = 0
    """Also the gfx9 GPUs that have no matrix cores."""
    GFX90A = 1
    GFX942 = 2
    GFX950 = 3
    GFX10 = 4
    GFX11 = 5
    GFX1170 = 6
    """gfx11's counters and barriers, with gfx12's matrix instructions."""
    GFX12 = 7
    GFX1250 = 8
    GFX1251 = 9
    """Its WMMAs take longer."""


# Each is named, since a neighbouring number says little: gfx1170 multiplies unlike gfx1150. Generic code goes
# with the slowest GPU that it runs on.
_MEMBERS = {
    Family.GFX908: "900 902 904 906 908 909 90c 9-generic",
    Family.GFX90A: "90a",
    Family.GFX942: "940 941 942",
    Family.GFX950: "950 9-4-generic",
    Family.GFX10: "1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 1036 10-1-generic 10-3-generic",
    Family.GFX11: "1100 1101 1102 1103 1150 1151 1152 1153 1154 11-generic",
    Family.GFX1170: "1170 1171 1172 11-7-generic",
    Family.GFX12: "1200 1201 12-generic",
    Family.GFX1250: "1250",
    Family.GFX1251: "1251 12-5-generic",
}
_FAMILIES = {f"gfx{member}": family for family, members in _MEMBERS.items() for member in members.split()}


def family_of(gpu: str) -> Family:
    if gpu not in _FAMILIES:
        raise InputError(
            f"the audit does not know {gpu}, and has checked nothing. Choose other code with --gpu, or lend it a known"
            " GPU's rules, as in --like gfx1201"
        )
    return _FAMILIES[gpu]


def rules_for(gpu: str, like: str | None) -> str:
    """The GPU whose rules judge `gpu`'s code: itself if it is known."""
    return like if like and gpu not in _FAMILIES else gpu
