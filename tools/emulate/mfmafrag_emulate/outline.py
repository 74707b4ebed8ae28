"""Finds the functions and declarations of the user's files in a preprocessed source, from its tokens alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .unit import MARKER, TOKEN, Unit

SIDES = {"__host__", "__device__"}
ON_DEVICE = {"__device__", "__constant__", "__managed__"}
QUALIFIERS = {"const", "volatile", "&", "noexcept", "override", "final", "mutable", "constexpr", "try", *SIDES}
NOT_DECLARED = {"__attribute__", "alignas", "decltype", "noexcept", "public", "private", "protected"}
CLASS_KEYS = {"struct", "class", "union"}
NOT_TYPES = {
    "return",
    "else",
    "do",
    "case",
    "throw",
    "sizeof",
    "new",
    "delete",
    "and",
    "or",
    "not",
    "const",
    "typename",
}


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
    parameters: set[str] = field(default_factory=set)

    @property
    def is_for_device(self) -> bool:
        return "__global__" in self.head or ("__device__" in self.head and "__host__" not in self.head)


Item = Word | Function


def spelling(items: list[Item]) -> tuple[str, ...]:
    return tuple(item.text if isinstance(item, Word) else "{}" for item in items)


def end_of(item: Item) -> int:
    return item.end + 1 if isinstance(item, Function) else item.start + len(item.text)


def functions_in(items: list[Item]) -> Iterator[Function]:
    for item in items:
        if isinstance(item, Function):
            yield item
            yield from functions_in(item.items)


def words_of(unit: Unit) -> Iterator[Word]:
    """Those of the user's own files."""
    for run in unit.users_runs():
        line = position = 0
        for match in TOKEN.finditer(run.text):
            line, position = line + run.text.count("\n", position, match.start()), match.start()
            if not match["skipped"]:
                yield Word(match[0], run.file, line, run.start + position)
            elif marker := MARKER.match(match[0]):
                line = int(marker[1]) - 1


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


def parse(unit: Unit) -> list[Item]:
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


def outermost(texts: tuple[str, ...]) -> list[str]:
    """Without what stands in brackets, template arguments among them. An opening bracket stays."""
    kept: list[str] = []
    brackets, angles, in_value = 0, 0, False
    for text in texts:
        if brackets == 0 and not in_value and "operator" not in kept and text in ("<", ">", ">>>"):
            angles += 1 if text == "<" else -len(text)
        elif brackets == 0 and angles <= 0:
            kept.append(text)
            in_value = in_value or text == "="
        brackets += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
    return kept


def ends_type(text: str) -> bool:
    return text.isidentifier() and text not in NOT_TYPES


@dataclass
class Scope:
    """A namespace or a class. The names of a class include those that follow its closing brace."""

    names: set[str]
    is_class: bool


@dataclass
class Declaration:
    """One in a namespace or a class. The head of either, and its closing brace, count as one each."""

    items: list[Item]
    scopes: list[Scope]

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return spelling(self.items)

    @cached_property
    def outline(self) -> list[str]:
        return outermost(self.texts)

    @property
    def is_function(self) -> bool:
        bare = [text for text in self.outline if text not in QUALIFIERS]
        is_prototype = bare[-2:] == ["(", ";"] and bool(self.names.intersection(bare[-3:]))
        return "=" not in bare and ("{}" in bare or is_prototype)

    @property
    def is_for_device(self) -> bool:
        if isinstance(last := self.items[-1], Function):
            return last.is_for_device
        is_constant = {"const", "constexpr"} & set(self.outline)  # The host has its own of those.
        return "__global__" in self.outline or bool(
            ON_DEVICE & set(self.outline) and not is_constant and not self.is_function
        )

    @cached_property
    def names(self) -> set[str]:
        """Those that stand before a value, a parameter list or the end, and enumerators."""
        if {"operator", "static_assert"} & set(self.outline) or self.outline[:2] == ["using", "namespace"]:
            return set()
        names, in_value, angles = set(), False, 0
        words = [text for text in self.outline if text != "final"]
        for before, text, following in zip(["", *words], words, words[1:], strict=False):
            angles = 0 if text == "=" else angles + (text == "<") - len(text) * (text in (">", ">>>"))
            ends_value = text == "," and angles <= 0
            in_value = text == "=" or (text == ":" and before not in NOT_DECLARED) or (in_value and not ends_value)
            if (before, following) == (",", "=") or (not in_value and following in ("=", "(", "[", "{", ";", ",", ":")):
                names.add(text)
        for before, text, following in zip(self.texts, self.texts[1:], self.texts[2:], strict=False):
            is_enumerator = "enum" in words and before in ("{", ",")
            if is_enumerator or (before in ("*", "&") and following == ")" and "{}" not in words):  # int (*name)()
                names.add(text)
        return set(filter(str.isidentifier, names)) - NOT_DECLARED - QUALIFIERS - CLASS_KEYS - {"enum", "namespace"}

    @property
    def class_names(self) -> set[str]:
        """Those of its class, or of the one around that if it has none."""
        return next((scope.names for scope in reversed(self.scopes) if scope.is_class and scope.names), set())

    @property
    def qualified_names(self) -> set[str]:
        """Each with the namespace or class that it is declared in."""
        return {f"{outer}::{name}" for scope in self.scopes[-1:] for outer in scope.names for name in self.names}

    @cached_property
    def parameters(self) -> set[str]:
        """The names of a function's own. Without a body, `f(a * b)` may as well be a variable with its value."""
        names: set[str] = set()
        opening = (at for at, text in enumerate(self.texts) if text == "(" and self.texts[at - 1] in self.names)
        if (start := next(opening, None)) is not None and "=" not in self.outline:
            words = outermost(self.texts[start + 1 :])
            for before, text, following in zip(words, words[1:], words[2:], strict=False):
                if text == "=":
                    break
                is_after_type = ends_type(before) or (before in ("*", "&", "const") and "{}" in self.outline)
                if is_after_type and following in (",", ")", "=") and text not in self.texts[:start]:
                    names.add(text)
        return names

    @property
    def may_be_variable(self) -> bool:
        """One that is no member."""
        others = {"using", "typedef", "template", "enum", "namespace", "{}", *CLASS_KEYS}
        return bool(self.names) and not others & set(self.outline) and not any(scope.is_class for scope in self.scopes)

    @property
    def may_run_at_start(self) -> bool:
        """Whether it may be a variable whose initializer calls something."""
        calls = any(a.isidentifier() and b in ("(", "{") for a, b in zip(self.texts, self.texts[1:], strict=False))
        return calls and self.may_be_variable and not {"constexpr", "extern"} & set(self.outline)

    @property
    def runs_at_start(self) -> bool:
        """Whether it surely is one, and no constant."""
        return self.may_run_at_start and "=" in self.outline and "const" not in self.outline

    @property
    def may_be_exported(self) -> bool:
        """Whether it is a variable with a value that another source could name."""
        is_internal = {"static", "constexpr", "const"} & set(self.outline) and "extern" not in self.outline
        return self.may_be_variable and not self.is_function and not is_internal

    @property
    def is_part_of_objects(self) -> bool:
        """Whether code that uses its class can depend on it without naming it, as on a data member or an operator."""
        is_by_name = self.is_function or {"static", "using", "typedef", "enum"} & set(self.outline)
        return bool(self.scopes) and self.scopes[-1].is_class and not (self.names and is_by_name)


def declarations_in(items: list[Item]) -> list[Declaration]:
    found: list[Declaration] = []
    scopes: list[Scope] = []
    closed: Scope | None = None
    start = depth = 0
    for at, text in enumerate(spelling(items)):
        declaration = Declaration(items[start : at + 1], list(scopes)) if text in ("{", "}", "{}", ";") else None
        words = declaration.outline if declaration and depth == 0 and text == "{" else []
        is_class = bool(CLASS_KEYS & set(words)) and not {"enum", "="} & set(words)
        opens = is_class or "namespace" in words or words[-2:] == ['"C"', "{"]
        closes = text == "}" and depth == 0
        depth += 0 if opens or closes else (text in ("(", "{")) - (text in (")", "}"))
        # The body of a constructor whose last initializer has braces is read as a list.
        is_body = declaration and text == "}" and declaration.outline[-2:] == ["{", "{"]
        if declaration is None or depth > 0 or not (opens or closes or is_body or text in ("{}", ";")):
            continue
        found.append(declaration)
        if isinstance(function := items[at], Function):
            function.parameters = declaration.parameters
            if "constexpr" in declaration.outline:  # So is the lambda that gives such a variable its value.
                function.head.append("constexpr")
        start = at + 1
        if closed and closed.is_class:
            closed.names |= declaration.names
        closed = scopes.pop() if closes and scopes else None
        if opens:
            scopes.append(Scope(set(declaration.names), is_class))
    return found
