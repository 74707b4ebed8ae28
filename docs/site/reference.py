"""Fills the reference's pages with the library's declarations, and finds what they leave out.

A page asks for an entry with a comment such as

    <!-- declarations: row_sum row_max option::* -->

and gets the header to include, every overload of those names, and one table of their parameters. Breathe wants the
exact signature of an overload, so each entry is handed to it as a Doxygen group.
"""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from declarations import Declaration, markdown_of, parameters_of, read_declarations, remove_all, text_of

REQUEST = re.compile(r"^<!-- declarations: (.*?) -->$", re.M | re.S)


def described_parameters(node: Element) -> list[tuple[list[str], str]]:
    """The names and the text of each @tparam and @param."""
    return [
        ([text_of(name) for name in item.iter("parametername")], markdown_of(item[-1]).strip())
        for kind in ["templateparam", "param"]
        for item in node.findall(f"detaileddescription//parameterlist[@kind='{kind}']/parameteritem")
    ]


def unexplained(nodes: list[Element]) -> list[str]:
    """The parameters that no @param or @tparam of these overloads names."""
    described = {name for node in nodes for names, _ in described_parameters(node) for name in names}
    return list(dict.fromkeys(name for node in nodes for name in parameters_of(node) if name not in described))


def table_of_parameters(nodes: list[Element]) -> str:
    """Takes the parameters out of the nodes' descriptions. Overloads that differ on one share its row."""
    rows: dict[str, dict[str, None]] = {}
    for node in nodes:
        for names, text in described_parameters(node):
            rows.setdefault(", ".join(f"<code>{name}</code>" for name in names), {})[text.replace("|", r"\|")] = None
        for paragraph in node.iter("para"):
            paragraph[:] = [child for child in paragraph if child.get("kind") not in ("param", "templateparam")]
    lines = [f"| {names} | {' '.join(texts)} |" for names, texts in rows.items()]
    return "\n".join(["{.parameters}", "| Parameter | Meaning |", "|---|---|", *lines]) if lines else ""


class Reference:
    def __init__(self, doxygen: Path, output: Path) -> None:
        self.declarations = read_declarations(doxygen)
        self.output = output
        self.index = Element("doxygenindex")
        self.anchors: dict[str, str] = {}  # Of the entry that shows a name.
        self.faults: list[str] = []
        output.mkdir()

    def anchor_for(self, code: str) -> str | None:
        """Where the reference has `gemm`, `bounds(m, n)` or `mfmafrag::pipeline<3>`."""
        match = re.fullmatch(r"(?:mfmafrag::)?([\w:]+)([(<].*[>)])?", code)
        names = [scope + match[1] for scope in ["", "fragment_scheduler::"]] if match else []
        return next((self.anchors[name] for name in names if name in self.anchors), None)

    def fill_in(self, page: Path, text: str) -> str:
        text, count = REQUEST.subn(lambda match: self.entry(page, match[1].split()), text)
        return f"---\ntocdepth: 2\n---\n{text}" if count else text  # Or the page's contents list every overload.

    def finish(self) -> list[str]:
        """Writes Breathe's index, and returns all faults."""
        classes = {each.name for each in self.declarations if each.is_class}
        for each in self.declarations:
            if each.name.rpartition("::")[0] in classes:  # It is shown inside its class.
                self.write(each.node)
            elif each.name not in self.anchors:
                self.faults.append(
                    f"The reference leaves out {each.name}: name it in a <!-- declarations: --> comment in "
                    "docs/reference/, or move it to `detail`"
                )
        ElementTree(self.index).write(self.output / "index.xml")
        return list(dict.fromkeys(self.faults))

    def entry(self, page: Path, patterns: list[str]) -> str:
        shown = []
        for pattern in patterns:
            found = [each for each in self.declarations if fnmatchcase(each.name, pattern)]
            if not found:
                self.faults.append(f"{page} asks for {pattern}, which the headers do not declare")
            # The overload that explains most goes first, and a template before its specialisations.
            shown += sorted(found, key=lambda each: (each.is_specialisation, -len(self.own_parameters(each))))
        if not shown:
            return ""
        anchor = "api-" + re.sub(r"\W", "-", shown[0].name).lower()
        self.anchors |= {each.name: anchor for each in shown}

        table = table_of_parameters([each.node for each in shown if not each.is_class])
        headers = " ".join(f"`<{header}>`" for header in dict.fromkeys(each.header for each in shown))
        groups = [self.group(f"{anchor}-{number}", each) for number, each in enumerate(shown)]
        return "\n\n".join([f"({anchor})=\n{{.header}}\n{headers}", *groups, table])

    @staticmethod
    def own_parameters(declaration: Declaration) -> list[tuple[list[str], str]]:
        return described_parameters(declaration.node) if declaration.is_function else []

    def check_parameters(self, shown: list[Declaration]) -> None:
        """The declarations of an entry share their parameters' descriptions, and so do the members of a class."""
        checked = {shown[0].name: [each.node for each in shown if not each.is_specialisation]}
        checked |= {each.name + "'s members": each.node.findall(".//memberdef") for each in shown if each.is_class}
        for name, nodes in checked.items():
            if missing := unexplained(nodes):
                self.faults.append(f"No @param or @tparam of {name} explains {', '.join(missing)}")

    def group(self, name: str, declaration: Declaration) -> str:
        group = Element("compounddef", id=name, kind="group")
        SubElement(group, "compoundname").text = name
        if declaration.is_class:
            SubElement(group, "innerclass", refid=declaration.node.attrib["id"], prot="public").text = declaration.name
            self.write(declaration.node)
        else:
            SubElement(group, "sectiondef", kind="func").append(declaration.node)
        self.write(group)
        SubElement(SubElement(self.index, "compound", refid=name, kind="group"), "name").text = name
        return f"```{{eval-rst}}\n.. doxygengroup:: {name}\n   :content-only:\n   :members:\n```"

    def write(self, compound: Element) -> None:
        remove_all(compound, "inbodydescription")
        root = Element("doxygen")
        root.append(compound)
        ElementTree(root).write(self.output / f"{compound.get('id')}.xml")
