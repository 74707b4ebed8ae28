#!/usr/bin/env python3
"""Draws the GEMM benchmark's figures: chart.py gemm.csv > chart.svg"""

import argparse
import csv
import sys
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bars import OURS, THEIRS, Bar, draw

Row = dict[str, str]

TITLES = {
    "simple": "One 16x16 tile a warp",
    "tiled": "Tiled, on mma.sync",
    "gemm": "Workgroup-level GEMM",
    "sizes": "Workgroup-level GEMM, other sizes",
    "fused": "With bias and GELU, against two kernels",
}


def bars_of(rows: list[Row]) -> list[Bar]:
    """A bar for each size and kernel of one table, the vendor's aside."""
    ratios: dict[tuple[str, str], list[float]] = defaultdict(list)
    for row in rows:
        if row["kernel"] != rows[0]["kernel"]:
            ratios[row["size"], row["kernel"]].append(float(row["ratio"]))
    several = len({kernel for _, kernel in ratios}) > 1
    return [
        Bar(f"{size}  {kernel}" if several else size, values, THEIRS if "wmma" in kernel else OURS)
        for (size, kernel), values in ratios.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=argparse.FileType(), help="what the benchmark wrote")
    rows = list(csv.DictReader(parser.parse_args().csv))
    if not rows or any(row["wrong_elements"] != "0" for row in rows):
        parser.error("the file is empty, or holds a kernel whose result was wrong")
    heading = f"Speed as a multiple of {rows[0]['kernel']} (dashed): mean and range over types and layouts"
    sections = {title: bars_of([row for row in rows if row["table"] == table]) for table, title in TITLES.items()}
    print(draw(heading, sections))


if __name__ == "__main__":
    main()
