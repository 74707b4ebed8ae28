"""A Sphinx extension that gives each C++ name one row in the search, where each overload and parameter had one."""

from collections.abc import Iterator

from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.domains.cpp import CPPDomain

Row = tuple[str, str, str, str, str, int]


class OneRowForEachName(CPPDomain):  # type: ignore[misc]
    def get_objects(self) -> Iterator[Row]:
        """The first declaration of a name is its main form."""
        seen = set()
        for row in super().get_objects():
            _, name, kind, *_ = row
            if kind not in ("functionParam", "templateParam") and name not in seen:
                seen.add(name)
                yield row


def drop_index_entries(_: Sphinx, page: addnodes.document) -> None:
    """The site has no general index, and the search would list each overload's entry in it."""
    for node in page.findall(addnodes.index):
        node["entries"] = []


def setup(app: Sphinx) -> None:
    app.add_domain(OneRowForEachName, override=True)
    app.connect("doctree-read", drop_index_entries)
