"""Writes the site's sources, which Sphinx then builds. scripts/docs runs it, after Doxygen.

The pages are plain Markdown that reads well in the repository. This copies them to the same paths in a folder of
their own, and adds what only a site can have: navigation, declarations, and links to programs and to the reference.
"""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import instructions
import pictures
import tomllib
from reference import Reference

NAVIGATION = Path("docs/site/navigation.toml")
HOME = Path("README.md")
SITE = Path("build/docs")
LANGUAGES = {".hip": "cpp", ".hpp": "cpp", ".cpp": "cpp", ".cu": "cpp", ".py": "python"}
FENCE = re.compile(r"(^ *```.*?^ *```$)", re.M | re.S)
LINK_OR_CODE = re.compile(
    r"^#.*$|(?P<picture>!?)\[(?P<text>(?:`[^`]*`|[^][`])*)\]\((?P<target>[^)\s]+)\)|`(?P<code>[^`]+)`", re.M
)


def in_prose(text: str, change: Callable[[str], str]) -> str:
    """Applies `change` to all but the blocks of code."""
    return "".join(part if index % 2 else change(part) for index, part in enumerate(FENCE.split(text)))


def staged(path: Path) -> Path:
    """Where a file of the checkout has its page."""
    if path == HOME:
        return Path("index.md")
    return path if path.suffix == ".md" else path.with_name(f"{path.name}.md")


def from_page(page: Path, path: Path) -> str:
    return os.path.relpath(path, page.parent)


class Links:
    """Rewrites links for the site. `listed` collects the files that need a page of their own."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.listed: set[Path] = set()

    def to_file(self, page: Path, path: Path) -> str:
        if path.suffix != ".md":
            self.listed.add(path)
        return from_page(page, staged(path))

    def rewrite(self, page: Path, match: re.Match[str]) -> str:
        if code := match["code"]:
            if re.fullmatch(r"(samples|docs/course)/[\w/-]+\.\w+", code) and Path(code).is_file():
                return f"[{match[0]}]({self.to_file(page, Path(code))})"
            anchor = self.reference.anchor_for(code)
            return f"[{match[0]}](#{anchor})" if anchor else match[0]
        if not match["target"] or match["picture"] or re.match(r"#|\w+:", match["target"]):
            return match[0]
        file, mark, anchor = match["target"].partition("#")
        path = Path(os.path.normpath(page.parent / file))
        if path.is_relative_to(SITE):  # The explorer, which Sphinx does not know of.
            return f'<a href="{from_page(page, path.relative_to(SITE))}{mark}{anchor}">{match["text"]}</a>'
        if not path.is_file():
            sys.exit(f"{page} links to {match['target']}, which is not a file")
        return f"[{match['text']}]({self.to_file(page, path)}{mark}{anchor})"

    def in_page(self, page: Path, text: str) -> str:
        return in_prose(text, lambda prose: LINK_OR_CODE.sub(lambda match: self.rewrite(page, match), prose))


def listing(path: Path) -> str:
    """A page that shows a file. Search leaves it out, or programs would crowd out the pages that explain them."""
    head = f"---\norphan: true\nnosearch: true\nhide-toc: true\n---\n# {path}\n"
    return f"{head}\n````{LANGUAGES.get(path.suffix, 'text')}\n{path.read_text()}````\n"


def read_navigation() -> dict[str, dict[Path, str]]:
    """Each section's pages with their titles. It must list every page, and nothing else."""
    sections = {
        caption: {Path(page): title for page, title in pages.items()}
        for caption, pages in tomllib.loads(NAVIGATION.read_text()).items()
    }
    listed = {page for pages in sections.values() for page in pages}
    found = {*Path().glob("*.md"), *Path("docs").rglob("*.md")} - {HOME}
    faults = [f'{page} is not in the navigation: add "{page}" = "Its title" to {NAVIGATION}' for page in found - listed]
    faults += [f"{NAVIGATION} lists {page}, which does not exist" for page in listed - found]
    if faults:
        sys.exit("\n".join(sorted(faults)))
    return sections


def contents(sections: dict[str, dict[Path, str]]) -> str:
    trees: list[str] = []
    for caption, pages in sections.items():
        lines = ([] if trees else ["Overview <self>"]) + [f"{title} <{page}>" for page, title in pages.items()]
        trees.append("\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", *lines, "```", ""]))
    return "".join(trees)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="has Doxygen's xml/, and gets pages/ and entries/")
    parser.add_argument("explorer", type=Path, help="the program mfmafrag-layout")
    arguments = parser.parse_args()

    sections = read_navigation()
    texts = {page: page.read_text() for page in [HOME, *(page for pages in sections.values() for page in pages)]}
    reference = Reference(arguments.work / "xml", arguments.work / "entries")
    texts = {page: reference.fill_in(page, text) for page, text in texts.items()}
    if faults := reference.finish():
        sys.exit("\n".join(faults))

    links = Links(reference)
    texts = {page: links.in_page(page, instructions.fill_in(text, arguments.explorer)) for page, text in texts.items()}
    texts[HOME] += contents(sections)
    texts |= {path: listing(path) for path in links.listed}

    folder = arguments.work / "pages"
    shutil.copytree("docs/images", folder / "docs/images")
    for path, text in texts.items():
        file = folder / staged(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(in_prose(text, partial(pictures.fill_in, file.parent)))


if __name__ == "__main__":
    main()
