"""What a caller asks of the code beyond the rules: patterns in its text, and bounds on its main loop's figures."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .code import Function
from .loops import FIGURES, Loop

_RELATIONS = {"<=": operator.le, ">=": operator.ge, "==": operator.eq, "<": operator.lt, ">": operator.gt}


def listing(functions: Sequence[Function]) -> str:
    """The text that patterns are matched against: a label, then a tab and an instruction on each line."""
    return "\n".join(
        f"<{function.name}>:\n" + "".join(f"\t{instruction.text}\n" for instruction in function.instructions)
        for function in functions
    )


def unmet_patterns(
    text: str, expected: Sequence[re.Pattern[str]], rejected: Sequence[re.Pattern[str]]
) -> Iterator[str]:
    yield from (f"nothing matches '{pattern.pattern}'" for pattern in expected if not pattern.search(text))
    yield from (f"found '{match[0]}'" for pattern in rejected if (match := pattern.search(text)))


class Bound(NamedTuple):
    """As in `ahead >= 512` or `vector < matrix`."""

    figure: str
    relation: str
    limit: str

    def failure(self, loops: Sequence[Loop]) -> str | None:
        failures = [self._failure_of(loop) for loop in loops if loop.is_main]
        return next(filter(None, failures), None) if failures else "no loop holds a matrix instruction"

    def _failure_of(self, loop: Loop) -> str | None:
        figures, subject = loop.figures, f"the main loop at {loop.function.place(loop.positions[0])}"
        value, limit = figures[self.figure], int(self.limit) if self.limit.isdigit() else figures[self.limit]
        if value is None or limit is None:
            return f"{subject} waits for no global load, so {' '.join(self)} does not hold"
        if _RELATIONS[self.relation](value, limit):
            return None
        return f"{subject} breaks {' '.join(self)}: {value} against {limit}"


def bound(text: str) -> Bound:
    figure = "|".join(FIGURES)
    match = re.fullmatch(rf"\s*({figure})\s*({'|'.join(_RELATIONS)})\s*(\d+|{figure})\s*", text)
    if match is None:
        raise ValueError(text)
    return Bound(*match.groups())
