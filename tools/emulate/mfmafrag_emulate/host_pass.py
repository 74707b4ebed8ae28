"""Gives host code the meaning that it has in hipcc's host pass, where the target's macros are not defined.

The emulator compiles a source once, as the device pass. Here that is compared with the host pass, both preprocessed.
A function whose bodies differ gets both, and picks one when it runs. What only the host declares is added. A name
with two meanings, such as a constant's, cannot have both, so host code that uses it stops.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from .rewrite import LINE_MARKER, TOKEN, is_users_file

DEVICE_MACRO = re.compile(r"__(HIP_DEVICE_COMPILE|gfx\w+|GFX\d+)__")
SIDE_OR_LITERAL = re.compile(r"""\b__(?:host|device|global)__\b|(R"(\w*)\([\s\S]*?\)\2"|'"'|"(?:\\.|[^"\\\n])*")""")
MARKER = re.compile(r'^# (\d+) "(.*)".*', re.MULTILINE)
COUNTED = re.compile(r"(?<=[A-Za-z_]{8})\d+$")  # __COUNTER__ runs differently in the two passes.
ON_HOST = "::mfmafrag_emulator::detail::runs_on_host()"
# For functions that come before the emulator's header.
DECLARATIONS = (
    "namespace mfmafrag_emulator::detail {"
    " inline bool runs_on_host(); inline void stop_on_host(const char*, const char*, int); }"
)
SIDES = {"__host__", "__device__"}
QUALIFIERS = {"const", "volatile", "&", "noexcept", "override", "final", "mutable", "constexpr", "try", *SIDES}
NOT_DECLARED = {"__attribute__", "alignas", "decltype", "static_assert", "operator", "public", "private", "protected"}


@dataclass
class Word:
    text: str
    file: str
    line: int
    start: int


@dataclass
class Function:
    """A function's or a lambda's body, from brace to brace."""

    place: tuple[str, int, int]  # Its file, its line, and how many bodies begin before it on that line.
    head: list[str]
    items: list["Word | Function"] = field(default_factory=list)
    start: int = 0
    end: int = 0

    @property
    def is_for_device(self) -> bool:
        return "__global__" in self.head or ("__device__" in self.head and "__host__" not in self.head)


Item = Word | Function


def spelling(items: list[Item]) -> tuple[str, ...]:
    return tuple(COUNTED.sub("", item.text) if isinstance(item, Word) else "{}" for item in items)


def functions_in(items: list[Item]) -> Iterator[Function]:
    for item in items:
        if isinstance(item, Function):
            yield item
            yield from functions_in(item.items)


def words_of(unit: str) -> Iterator[Word]:
    """Those of the user's own files."""
    markers = list(MARKER.finditer(unit))
    for marker, end in zip(markers, [*(marker.start() for marker in markers[1:]), len(unit)], strict=True):
        line, start = int(marker[1]) - 1, marker.end()
        for match in TOKEN.finditer(unit, start, end) if is_users_file(marker[2]) else ():
            line, start = line + unit.count("\n", start, match.start()), match.start()
            yield Word(match[0], marker[2], line, start)


def head_of_body(items: list[Item], in_function: bool) -> list[str] | None:
    """If a brace after these opens a body, what stands before it outside parentheses."""
    head: list[str] = []
    depth = 0
    for item in reversed(items):
        text = item.text if isinstance(item, Word) else "}"
        depth += (text == ")") - (text == "(")
        if depth < 0 or (depth == 0 and text in (";", "{", "}")):
            break
        if depth == 0:
            head.append(text)
    head.reverse()
    bare = [text for text in head if text not in QUALIFIERS]
    arrows = [at for at in range(1, len(bare)) if bare[at] == "->" and bare[at - 1] in ("(", "]")]
    bare = bare[: arrows[-1]] if arrows else bare
    if "(" in bare and "requires" in bare[bare.index("(") :]:
        bare = bare[: bare.index("(") + 1]
    if "[" in bare and (bare[-1] == "]" or bare[-2:] == ["]", "("]):
        before = bare[: len(bare) - 1 - bare[::-1].index("[")][-1:]
        if before in ([], ["return"]) or not (before[0].isidentifier() or before[0] in ("]", "[")):
            return head[len(head) - 1 - head[::-1].index("[") :]
    is_function = bare[-1:] == ["("] and bare[-2:-1] not in (["__attribute__"], ["alignas"])
    return head if is_function and not in_function else None


def parse(unit: str) -> list[Item]:
    open_functions, depths = [Function(("", 0, 0), [])], [0]
    bodies_on_line: dict[tuple[str, int], int] = {}
    for word in words_of(unit):
        head = head_of_body(open_functions[-1].items, len(depths) > 1) if word.text == "{" else None
        if head is not None:
            number = bodies_on_line[word.file, word.line] = bodies_on_line.get((word.file, word.line), -1) + 1
            function = Function((word.file, word.line, number), head, start=word.start + 1)
            open_functions[-1].items.append(function)
            open_functions.append(function)
            depths.append(0)
        elif word.text == "}" and depths[-1] == 0 and len(depths) > 1:
            open_functions.pop().end = word.start
            depths.pop()
        else:
            depths[-1] += (word.text == "{") - (word.text == "}")
            open_functions[-1].items.append(word)
    return open_functions[0].items


def declarations_in(items: list[Item]) -> list[list[Item]]:
    found: list[list[Item]] = [[]]
    for item in items:
        found[-1].append(item)
        opens_list = isinstance(item, Word) and item.text in "{}" and "=" in spelling(found[-1])
        if isinstance(item, Function) or (item.text in (";", "{", "}") and not opens_list):
            found.append([])
    return found[:-1]


def names_in(items: list[Item]) -> set[str]:
    words = [item for item in items if isinstance(item, Word)]
    words += [item for function in functions_in(items) for item in function.items if isinstance(item, Word)]
    return {word.text for word in words}


def declared_by(declaration: list[Item]) -> set[str]:
    """The names that stand before a value, a parameter list or the end."""
    texts = [item.text if isinstance(item, Word) else "{}" for item in declaration]
    names, brackets, angles, in_value = set(), 0, 0, False
    for text, following in zip(texts, texts[1:], strict=False):
        brackets += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
        angles += 0 if brackets or in_value else (text == "<") - (text == ">")
        if brackets == 0 and angles <= 0:
            in_value = text in ("=", ":") or (in_value and text != ",")
            if not in_value and text.isidentifier() and following in ("=", "(", "[", "{", "}", ";", ",", ":"):
                names.add(text)
    return names - NOT_DECLARED - QUALIFIERS


def signature(declaration: list[Item]) -> tuple[object, ...]:
    """Equal for two declarations that mean the same, once their functions have both bodies."""
    last = declaration[-1]
    if not isinstance(last, Function):
        return spelling(declaration)
    return (*spelling(declaration), spelling(last.items) if "constexpr" in last.head else last.place)


class Merger:
    def __init__(self, device: str, host: str) -> None:
        self.device, self.host = device, host
        self.items, host_items = parse(device), parse(host)
        self.on_device = {function.place: function for function in functions_in(self.items)}
        self.on_host = {function.place: function for function in functions_in(host_items)}
        self.ambiguous: set[str] = set()
        self.added: list[tuple[int, list[Item]]] = []  # Where the host's own declarations go.
        self.compare(declarations_in(self.items), declarations_in(host_items))

    def compare(self, device: list[list[Item]], host: list[list[Item]]) -> None:
        matcher = SequenceMatcher(None, [signature(d) for d in device], [signature(d) for d in host], autojunk=False)
        changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
        of_device = {name for _, first, end, _, _ in changes for d in device[first:end] for name in declared_by(d)}
        for _, first, _, host_first, host_end in changes:
            own = host[host_first:host_end]
            shared = of_device & {name for declaration in own for name in declared_by(declaration)}
            self.ambiguous |= shared
            items = [item for declaration in own for item in declaration]
            if items and not shared and spelling(items).count("{") == spelling(items).count("}"):
                self.added.append((end_of(device[first - 1][-1]) if first else len(self.device), items))
        # Constants and types that are made from such a name are no better.
        constants = [d for d in host if isinstance(d[-1], Word) or "constexpr" in d[-1].head]
        while self.ambiguous:
            derived = {name for d in constants if names_in(d) & self.ambiguous for name in declared_by(d)}
            if derived <= self.ambiguous:
                break
            self.ambiguous |= derived

    def text(self, unit: str, start: int, end: int, items: list[Item]) -> str:
        """That stretch of a pass, with each of its functions merged."""
        parts = []
        for function in (item for item in items if isinstance(item, Function)):
            parts += [unit[start : function.start], self.body(unit, function)]
            start = function.end
        return "".join(parts) + unit[start:end]

    def body(self, unit: str, function: Function) -> str:
        device, host = self.on_device.get(function.place), self.on_host.get(function.place)
        if function.is_for_device or host is None or "constexpr" in function.head:
            source, chosen = (self.device, device) if device else (unit, function)
            return source[chosen.start : chosen.end]
        file, line, _ = function.place
        own_words = {item.text for item in host.items if isinstance(item, Word)}
        differs = device is not None and spelling(device.items) != spelling(host.items)
        has_device_class = differs and "__device__" in own_words  # Its functions would get the host's text.
        doubtful = sorted(own_words & (self.ambiguous | ({"struct", "class"} if has_device_class else set())))
        merged = self.text(unit, function.start, function.end, function.items)
        if doubtful:
            return f'::mfmafrag_emulator::detail::stop_on_host("{doubtful[0]}", "{file}", {line});{merged}'
        if not differs or device is None:
            return merged
        again = f'\n# {line} "{file}"\n'
        for_host = self.text(self.host, host.start, host.end, host.items)
        for_device = self.text(self.device, device.start, device.end, device.items)
        return f"if ({ON_HOST}) {{{for_host}\n}} else {{{again}{for_device}}}"

    def merged(self) -> str:
        parts, start = [], 0
        for end, items in [*self.added, (len(self.device), [])]:
            parts.append(self.text(self.device, start, end, [i for i in self.items if start <= i.start < end]))
            if items and isinstance(first := items[0], Word):
                added = self.text(self.host, first.start, end_of(items[-1]), items)
                parts.append(f'\n# {first.line} "{first.file}"\n{added}\n{self.marker_at(end)}\n')
            start = end
        return "".join(parts)

    def marker_at(self, position: int) -> str:
        *_, marker = MARKER.finditer(self.device, 0, position)
        line = int(marker[1]) - 1 + self.device.count("\n", marker.end(), position)
        return f'# {line} "{marker[2]}"'


def end_of(item: Item) -> int:
    return item.end + 1 if isinstance(item, Function) else item.start + len(item.text)


def asks_for_pass(unit: str) -> bool:
    """Whether a file of the user's names one of the macros. The unit itself has lost its conditions."""
    files = {Path(file) for _, file in LINE_MARKER.findall(unit) if is_users_file(file)}
    return any(DEVICE_MACRO.search(file.read_text(errors="replace")) for file in files if file.is_file())


def with_host_pass(device: str, host: str) -> str | None:
    """The two preprocessed passes as one source, or None if the device's serves the host too."""
    merged = Merger(device, host).merged() if "bool runs_on_host()" in device else device
    first_marker, rest = SIDE_OR_LITERAL.sub(r"\1", merged).split("\n", 1)
    return f"{first_marker}\n{DECLARATIONS}\n{rest}" if merged != device else None
