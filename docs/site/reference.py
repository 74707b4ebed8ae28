"""Fills the reference's pages with the library's declarations, and finds what they leave out.

A page asks for an entry with a comment such as

    <!-- declarations: row_sum row_max option::* -->

and gets the header to include, the main form of each name, a table of their parameters, and the other overloads folded
away. The main form is the one whose comment describes most parameters. Breathe wants the exact signature of an
overload, so each is handed to it as a Doxygen group.
"""

import re
from fnmatch import fnmatchcase
from html import escape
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


def explained_by(nodes: list[Element]) -> set[str]:
    """The names that have a @param or @tparam."""
    return {name for node in nodes for names, _ in described_parameters(node) for name in names}


def named_by(nodes: list[Element]) -> set[str]:
    """The names that the comments have as code."""
    comments = [comment for node in nodes for comment in node if comment.tag.endswith("description")]
    code = " ".join(text_of(each) for comment in comments for each in comment.iter("computeroutput"))
    return set(re.findall(r"\w+", code))


def take_parameters(nodes: list[Element]) -> dict[tuple[str, ...], str]:
    """Takes the parameters out of the nodes' descriptions. Overloads that differ on one share its text."""
    rows: dict[tuple[str, ...], list[str]] = {}
    for node in nodes:
        for names, text in described_parameters(node):
            texts = rows.setdefault(tuple(names), [])
            if not any(text.rstrip(".") in earlier for earlier in texts):
                texts.append(text)
        for paragraph in node.iter("para"):
            paragraph[:] = [child for child in paragraph if child.get("kind") not in ("param", "templateparam")]
    return {names: " ".join(texts) for names, texts in rows.items()}


def table_of(rows: dict[tuple[str, ...], str]) -> str:
    lines = [
        "| " + ", ".join(f"<code>{name}</code>" for name in names) + " | " + text.replace("|", r"\|") + " |"
        for names, text in rows.items()
    ]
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
            shown += found
        if not shown:
            return ""
        anchor = "api-" + re.sub(r"\W", "-", shown[0].name).lower()
        self.anchors |= {each.name: anchor for each in shown}

        self.check_parameters(shown)

        # The others stay in their order, since a comment may refer to the one before it.
        names = dict.fromkeys(each.name for each in shown)
        main = [min((each for each in shown if each.name == name), key=self.rank) for name in names]
        others = [each for each in shown if each not in main]
        rows = take_parameters([each.node for each in main + others if not each.is_class])
        in_main = {name for each in main for name in parameters_of(each.node)}
        in_others = {name for each in others for name in parameters_of(each.node)} - in_main
        folded = {names: rows.pop(names) for names in list(rows) if in_others.issuperset(names)}

        def forms(some: list[Declaration]) -> list[str]:
            headers = " ".join(f"`<{header}>`" for header in dict.fromkeys(each.header for each in some))
            return [f"{{.header}}\n{headers}", *(self.group(f"{anchor}-{shown.index(each)}", each) for each in some)]

        parts = [*forms(main), table_of(rows)]
        if others:
            subjects = ", ".join(dict.fromkeys(f"<code>{escape(each.name)}</code>" for each in others))
            summary = f"<summary>{len(others)} more form{'s' if len(others) > 1 else ''} of {subjects}</summary>"
            parts += [f'<details class="overloads">{summary}', *forms(others), table_of(folded), "</details>"]
        return f"({anchor})=\n" + "\n\n".join(parts)

    @staticmethod
    def rank(declaration: Declaration) -> tuple[bool, int]:
        """A template comes before its specialisations, and then the overload that explains most."""
        return declaration.is_specialisation, -len(described_parameters(declaration.node))

    def check_parameters(self, shown: list[Declaration]) -> None:
        """A function's parameters need a @param. For a type or a member, a comment that names them as code will do.

        The declarations of an entry share their descriptions, and so do the members of a class.
        """
        nodes = [each.node for each in shown]
        for each in [each for each in shown if not each.is_specialisation]:
            known = explained_by(nodes) | (set() if each.is_function else named_by(nodes))
            missing = [name for name in parameters_of(each.node) if name not in known]
            members = each.node.findall(".//memberdef")
            known = explained_by(members) | named_by(members)
            for member in members:
                if not text_of(member.find("name")).startswith("operator"):
                    missing += [name for name in parameters_of(member) if name not in known]
            if missing:
                names = ", ".join(dict.fromkeys(missing))
                self.faults.append(f"{each.place}: no @param or @tparam of {each.name} explains {names}")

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
