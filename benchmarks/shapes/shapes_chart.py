#!/usr/bin/env python3
"""Draws what the shapes benchmark printed, for one type or several: shapes_chart.py bf16.tsv fp8.tsv > chart.svg"""

import argparse
import csv
import sys
from pathlib import Path
from statistics import geometric_mean

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bars import OURS, Bar, draw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=argparse.FileType())
    sections = {}
    for table in parser.parse_args().tables:
        rows = list(csv.DictReader(table, delimiter="\t"))
        if not rows:
            parser.error(f"{table.name} has no shapes")
        bars = [Bar(f"{row['group']}  {row['m']}x{row['n']}x{row['k']}", [float(row["ratio"])], OURS) for row in rows]
        mean = geometric_mean(bar.ratios[0] for bar in bars)
        sections[f"{Path(table.name).stem}: {mean:.2f} as a geometric mean"] = bars
    print(draw("Speed as a multiple of the vendor's library (dashed)", sections, longest=1.6))


if __name__ == "__main__":
    main()
