"""Keeps the pictures legible on a narrow screen, where a whole one would shrink to a third of its size.

An SVG marks its panels with <view> elements, and the site then shows those one below another. Any other scrolls.
"""

import re
from pathlib import Path
from xml.etree import ElementTree

SVG = "http://www.w3.org/2000/svg"
PICTURE = re.compile(r"^!\[(?P<text>.*)\]\((?P<target>\S+\.svg)\)$", re.M)

ElementTree.register_namespace("", SVG)


def write_panels(file: Path) -> list[str]:
    """Crops a copy of the picture to each of its views, and returns what they add to its name."""
    picture = ElementTree.ElementTree(root := ElementTree.parse(file).getroot())
    endings = []
    for view in root.findall(f"{{{SVG}}}view"):
        _, _, width, height = view.attrib["viewBox"].split()
        root.attrib |= {"viewBox": view.attrib["viewBox"], "width": width, "height": height}
        endings.append(f"-{view.attrib['id']}.svg")
        picture.write(file.with_name(file.stem + endings[-1]), encoding="utf-8")
    return endings


def fill_in(folder: Path, text: str) -> str:
    """`folder` is where the page goes. The pictures must have been copied already."""

    def for_any_width(match: re.Match[str]) -> str:
        stem = match["target"].removesuffix(".svg")
        panels = [
            f"![{match['text']}, part {number}]({stem}{ending})"
            for number, ending in enumerate(write_panels(folder / match["target"]), 1)
        ]
        return "\n".join(["{.whole}", match[0], "", "{.panels}", *panels] if panels else ["{.scrolls}", match[0]])

    return PICTURE.sub(for_any_width, text)
