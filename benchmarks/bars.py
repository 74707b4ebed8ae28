"""Bar charts of speeds against a peer's, as SVG."""

from html import escape
from statistics import mean
from typing import NamedTuple

LABEL_WIDTH, UNIT_WIDTH, ROW_HEIGHT = 260, 380, 22
OURS, THEIRS = "#1f6fb2", "#9aa0a6"


class Bar(NamedTuple):
    label: str
    ratios: list[float]  # One for each type and layout.
    colour: str


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + 15:.0f}" {style}>{escape(content)}</text>'


def draw_bar(bar: Bar, y: int, longest: float) -> list[str]:
    """A bar beyond `longest` is cut off there."""
    low, middle, high = (UNIT_WIDTH * min(f(bar.ratios), longest) for f in (min, mean, max))
    clear = max(high, UNIT_WIDTH) if high > 0.85 * UNIT_WIDTH else high  # Of the dashed line.
    note = " (cut off)" if mean(bar.ratios) > longest else ""
    return [
        text(LABEL_WIDTH - 8, y, bar.label, 'text-anchor="end"'),
        f'<rect x="{LABEL_WIDTH}" y="{y + 3}" width="{middle:.0f}" height="16" fill="{bar.colour}"/>',
        f'<rect x="{LABEL_WIDTH + low:.0f}" y="{y + 10}" width="{max(high - low, 1):.0f}" height="2"/>',
        text(LABEL_WIDTH + clear + 6, y, f"{mean(bar.ratios):.2f}{note}"),
    ]


def draw(heading: str, sections: dict[str, list[Bar]], longest: float = 1.3) -> str:
    shapes = [text(10, 4, heading)]
    y = 4 + ROW_HEIGHT
    for title, bars in sections.items():
        if bars:
            shapes.append(text(10, y + 6, title, 'font-weight="bold"'))
            y += ROW_HEIGHT + 6
        for bar in bars:
            shapes += draw_bar(bar, y, longest)
            y += ROW_HEIGHT
    shapes.append(f'<path d="M{LABEL_WIDTH + UNIT_WIDTH} 30V{y}" stroke="black" stroke-dasharray="4"/>')
    size = f'width="{LABEL_WIDTH + UNIT_WIDTH * longest + 110:.0f}" height="{y + 10}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>"])
