"""The library's public declarations, from Doxygen's XML, with what is internal taken out of their signatures."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

HEADERS = Path("include/mfmafrag").resolve()
ARGUMENTS = r"<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>"
COMPARISON = re.compile(r"\) ?[<>] ?\d")  # Not a bracket.
INTERNAL = re.compile(rf"(typename )?(?:detail|library_kernels)::\w+({ARGUMENTS})?(::\w+)*")
# Internal types that only check a number, and what a caller passes for them.
NUMBERS = {"detail::leading_dimension": "unsigned", "detail::matrix_extent": "int", "detail::size_t": "size_t"}


def text_of(node: Element | None) -> str:
    return "" if node is None else "".join(node.itertext()).strip()


def markdown_of(node: Element) -> str:
    inner = (node.text or "") + "".join(markdown_of(child) + (child.tail or "") for child in node)
    return f"`{text_of(node)}`" if node.tag == "computeroutput" else " ".join(re.split(r"\s+", inner))


def set_text(node: Element, text: str) -> None:
    node[:] = []
    node.text = text


@dataclass
class Declaration:
    name: str  # As written inside `namespace mfmafrag`, without template arguments.
    node: Element  # A memberdef, or the compounddef of a class.

    @property
    def is_class(self) -> bool:
        return self.node.tag == "compounddef"

    @property
    def is_function(self) -> bool:
        return self.node.get("kind") == "function"

    @property
    def is_specialisation(self) -> bool:
        return "<" in text_of(self.node.find("compoundname"))

    @property
    def file(self) -> Path:
        return HEADERS.parent / self.node.findall("location")[-1].attrib["file"]

    @property
    def place(self) -> str:
        return f"{self.file.relative_to(HEADERS.parents[1])}:{self.node.findall('location')[-1].attrib['line']}"

    @property
    def header(self) -> str:
        """What a user includes to get it: mfmafrag.hpp if that does, or else the smallest public header that does."""
        public = sorted((path for path in HEADERS.glob("*.hpp") if self.file in included_by(path)), key=str)
        best = min(public, key=lambda path: (path.name != "mfmafrag.hpp", len(included_by(path))))
        return f"mfmafrag/{best.name}"


@cache
def included_by(header: Path) -> frozenset[Path]:
    text = header.read_text()
    paths = [header.parent / name for name in re.findall(r'^#include "(.*)"', text, re.M)]
    paths += [HEADERS / name for name in re.findall(r"^#include <mfmafrag/(.*)>", text, re.M)]
    return frozenset([header]).union(*(included_by(path.resolve()) for path in paths))


def template_name_of(parameter: Element) -> str:
    return text_of(parameter.find("declname")) or re.sub(r"^(class|typename)\W*", "", text_of(parameter.find("type")))


def mark_deduced(node: Element) -> None:
    """Marks the template parameters that the arguments give, while the arguments' types are still whole."""
    types = " ".join(text_of(parameter.find(part)) for parameter in node.findall("param") for part in ["type", "array"])
    for parameter in node.findall("templateparamlist/param"):
        if template_name_of(parameter) in re.findall(r"\w+", types):
            parameter.set("deduced", "yes")


def parameters_of(node: Element) -> list[str]:
    """The names that a caller must understand: the parameters, and the template parameters that are not deduced."""
    template = [template_name_of(each) for each in node.findall("templateparamlist/param") if not each.get("deduced")]
    return [name for name in template + [text_of(each.find("declname")) for each in node.findall("param")] if name]


def remove_all(root: Element, tag: str, unwanted: re.Pattern[str] | None = None) -> None:
    for parent in list(root.iter()):
        for child in parent.findall(tag):
            if unwanted is None or unwanted.search(text_of(child)):
                parent.remove(child)


def hide_internals(root: Element) -> None:
    for member in root.iter("memberdef"):
        mark_deduced(member)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.get("prot", "public") == "public"]
    for tag in ["basecompoundref", "initializer"]:
        remove_all(root, tag, re.compile(r"detail::|\{.{60}", re.S))
    for tag in ["includes", "inheritancegraph", "collaborationgraph", "derivedcompoundref", "listofallmembers"]:
        remove_all(root, tag)
    for parameters in root.iter("templateparamlist"):  # An unnamed one only constrains the others.
        parameters[:] = [each for each in parameters if len(each.findall("declname")) or each[0].text != "class"]
    for node in root.iter():
        if node.tag in ("type", "defval", "argsstring") and INTERNAL.search(text_of(node)):
            set_text(
                node, INTERNAL.sub(lambda name: NUMBERS.get(name[0], "unspecified"), COMPARISON.sub("", text_of(node)))
            )
        elif node.tag in ("compoundname", "innerclass", "basecompoundref"):
            node.text = (node.text or "").removeprefix("mfmafrag::")
        elif node.tag == "memberdef":
            node.set("inline", "no")
            if node.get("constexpr") == "yes" and "constexpr" not in text_of(node.find("type")):
                # Breathe looks for it in the type.
                set_text(node.findall("type")[0], f"constexpr {text_of(node.find('type'))}")


def read_declarations(folder: Path) -> list[Declaration]:
    """All that is in `namespace mfmafrag` and not in `detail`, and the macros that public headers define."""
    found = []
    for file in sorted(folder.glob("*.xml")):
        root = ElementTree.parse(file).find("compounddef")
        if root is None:
            continue
        hide_internals(root)
        name = re.sub("<.*>", "", text_of(root.find("compoundname")))
        if root.get("kind") in ("class", "struct", "union"):
            found.append(Declaration(name, root))
            if found[-1].is_specialisation:  # Doxygen gives it the members of the primary template.
                remove_all(root, "sectiondef")
            continue
        for member in root.iter("memberdef"):
            own_name = member.findall("name")[0]
            if root.get("kind") == "namespace":
                own_name.text = f"{name}::{own_name.text}".removeprefix("mfmafrag::")
                found.append(Declaration(own_name.text, member))
            elif member.get("kind") == "define" and Declaration("", member).file.parent == HEADERS:
                found.append(Declaration(text_of(own_name), member))
    return found
