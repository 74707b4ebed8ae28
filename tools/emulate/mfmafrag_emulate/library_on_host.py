"""The library's headers are compiled as the device reads them. Here the host's text gets what they mean to it."""

import re

from .unit import Edit, Unit

HOST_TARGET = '::mfmafrag::target{"host", ::mfmafrag::instruction_set::portable, 64}'
UNKNOWN = "hosts_num_elements"  # Nothing declares it, so host code that needs it stops.

# Each row: text that shows a header to be included, a use of one of its names, and what that is in hipcc's host pass.
ON_EVERY_TARGET = [
    ("target current_target()", r"(?<![\w.>:])(?:::)?(?:\w+::)*current_target\s*\( *\)", HOST_TARGET),
    ("bool is_native(", r"\bis_native\s*<(?:(?!>\s*\()[^;{}])*>\s*\((?=\s*\))", rf"\g<0>{HOST_TARGET}"),
    ("AMDGCN_ARCH_ID_NONE =", r"(?<=::)AMDGCN_CURRENT_ARCH_ID\b", "AMDGCN_ARCH_ID_NONE"),
]
AFTER_GFX9 = [("int num_elements =", r"(?<=::)num_elements\b(?!\s*\()", UNKNOWN)]
WITH_32_LANES = [
    ("AMDGCN_ARCH_ID_NONE =", r"(?<=::)AMDGCN_WAVE_SIZE\b", "AMDGCN_WAVE_SIZE_64"),
    ("AMDGCN_ARCH_ID_NONE =", r"(?<=::)AMDGCN_REGISTER_SIZE_BYTES\b", "AMDGCN_REGISTER_SIZE_BYTES_64"),
]


def with_hosts_meanings(host: Unit, is_gfx9: bool, is_wave64: bool) -> Unit:
    ours = "".join(run.text for run in host.runs if run.file in host.own_files)
    rows = ON_EVERY_TARGET + AFTER_GFX9 * (not is_gfx9) + WITH_32_LANES * (not is_gfx9 and not is_wave64)
    edits: list[Edit] = []
    for pattern, meaning in (row[1:] for row in rows if row[0] in ours):
        for run in host.users_runs(pattern):
            starts = {token.start - run.start for token in run.tokens}  # None is within a string.
            uses = (match for match in re.finditer(pattern, run.text) if match.start() in starts)
            edits += [(run.start + use.start(), run.start + use.end(), use.expand(meaning)) for use in uses]
    return host.edited(edits)
