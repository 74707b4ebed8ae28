"""Matrix cycles against AMD's tables.

Usage: cycles_test.py FOLDER_OF_TABLES
"""

import json
import sys
from pathlib import Path

from mfmafrag_audit import find_loops
from snippets import kernel

GPUS = {"cdna1": "gfx908", "cdna2": "gfx90a", "cdna3": "gfx942", "rdna3": "gfx1100", "rdna4": "gfx1201"}

tables = sorted(Path(sys.argv[1]).glob("*.jsonl"))
if not tables:
    print(f"Skipped: AMD's tables are not in {sys.argv[1]}")
    sys.exit(77)
wrong = 0
for table in tables:
    for entry in map(json.loads, table.read_text().splitlines()):
        if not entry["modifiers"]:
            body = f".Lloop: | {entry['instruction']} v0, v1, v2, v3 | s_branch .Lloop"
            cycles = find_loops(kernel(GPUS[table.name.partition("-")[0]], body))[0].matrix_cycles
            if cycles != entry["cycles"]:
                print(f"{table.name}: {entry['instruction']} takes {entry['cycles']} cycles, not {cycles}")
                wrong += 1
sys.exit(1 if wrong else 0)
