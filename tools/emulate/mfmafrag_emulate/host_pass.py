"""Gives host code the meaning that it has in hipcc's host pass, where the target's macros are not defined.

The emulator compiles a source once, as the device pass. Here that is compared with the host pass, both preprocessed.
A function whose bodies differ gets both, and picks one when it runs. What only the host declares is added, and a
variable that only the host uses gets its value. Any other name with two meanings cannot have both, so host code that
uses it stops. If the result does not compile, the device's text is used alone, and host code stops wherever it would
have needed its own.
"""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from .library_on_host import UNKNOWN
from .outline import (
    Declaration,
    Function,
    Item,
    Word,
    declarations_in,
    end_of,
    functions_in,
    parse,
    spelling,
    words_of,
)
from .reach import names_in_reach_of_device, names_in_reach_of_host, names_used_by, with_names_marked
from .unit import Unit, marker_at

ATTRIBUTE = re.compile(r"__attribute__ \( \( (\w+ (, )?)*\) \) |\b(inline|__host__|__device__) ")
ON_HOST = "::mfmafrag_emulator::detail::runs_on_host()"
# For functions that come before the emulator's header.
DECLARATIONS = (
    "namespace mfmafrag_emulator::detail {"
    " inline bool runs_on_host(); inline void stop_on_host(const char*, const char*, int); }"
)


def words_in(declaration: Declaration, qualified: set[str]) -> set[str]:
    """All that its meaning can depend on. An ordinary function's body looks after itself."""
    bodies = [function for function in functions_in(declaration.items) if "constexpr" in declaration.texts]
    own = declaration.parameters | {name for name in declaration.names if declaration.texts.count(name) == 1}
    words = set(with_names_marked(declaration.texts, qualified)) - own
    return words.union(*(names_used_by(body, qualified) for body in bodies))


def whole_groups(declarations: list[Declaration]) -> Iterator[list[Declaration]]:
    """Each with its members, if it is a class or a namespace, and with what follows a class's closing brace."""
    group: list[Declaration] = []
    for declaration in declarations:
        follows_class = bool(group) and group[-1].texts[-1] == "}" and any(s.is_class for s in group[-1].scopes[-1:])
        if group and len(declaration.scopes) <= len(group[0].scopes) and not follows_class:
            yield group
            group = []
        group.append(declaration)
    if group:
        yield group


def stop_at(name: str, file: str, line: int) -> str:
    return f'::mfmafrag_emulator::detail::stop_on_host("{name}", "{file}", {line});'


class Merger:
    def __init__(self, device: Unit, host: Unit, counted: set[str], has_sides: bool) -> None:
        """`counted` has the names made from __COUNTER__, which may count differently in the two.

        `has_sides` says that no macro of the user's has taken `__device__` out of the text.
        """
        self.device, self.host, self.counted = device.text, host.text, counted
        self.items, host_items = parse(device), parse(host)
        self.uses = Counter(word.text for word in words_of(host))
        self.ambiguous = {UNKNOWN}
        self.added: list[tuple[int, int, list[Item]]] = []  # The host's own declarations, and what they replace.
        self.unwanted: list[Declaration] = []  # The device's own variables whose initializers would run on the host.
        self.host_declarations = declarations_in(host_items)
        self.host_names = {name for declaration in self.host_declarations for name in declaration.names}
        self.qualified = {name for declaration in self.host_declarations for name in declaration.qualified_names}
        declarations = declarations_in(self.items)
        self.for_host_alone = self.host_names - names_in_reach_of_device(declarations) if has_sides else set()
        self.in_reach = names_in_reach_of_host(self.host_declarations)
        self.compare(declarations, self.host_declarations)
        self.on_device = {function.place: function for function in functions_in(self.items)}
        self.on_host = {function.place: function for function in functions_in(host_items)}
        self.takes_host_text = True

    def reading(self, items: list[Item]) -> str:
        return " ".join(re.sub(r"\d+", "", text) if text in self.counted else text for text in spelling(items))

    def signature(self, declaration: Declaration) -> tuple[object, ...]:
        """Equal for two declarations that mean the same, once their functions have both bodies."""
        bodies = [self.reading(f.items) for f in functions_in(declaration.items) if "constexpr" in declaration.texts]
        scopes = [frozenset(scope.names - self.counted) for scope in declaration.scopes]
        return (ATTRIBUTE.sub("", self.reading(declaration.items)), *bodies, *scopes)

    def compare(self, device: list[Declaration], host: list[Declaration]) -> None:
        matcher = SequenceMatcher(None, [*map(self.signature, device)], [*map(self.signature, host)], autojunk=False)
        of_device = {name for declaration in device for name in declaration.names}
        packings = [[text for d in side for text in d.texts if text.startswith("#pragma")] for side in (device, host)]
        changed = [d for d in host if d.is_part_of_objects] if packings[0] != packings[1] else []
        start = device[0].items[0].start if device else len(self.device)
        for kind, first, end, host_first, host_end in matcher.get_opcodes():
            ours, own = device[first:end], host[host_first:host_end]
            if kind == "equal":  # A function may be defined twice, in the two branches of a condition.
                pairs = ([i for d in side for i in d.items if isinstance(i, Function)] for side in (ours, own))
                for one, other in zip(*pairs, strict=True):
                    other.place = one.place
                continue
            for one, other in [(d, h) for d in ours for h in own if self.is_hosts_variable(d, h, ours + own)]:
                self.added.append((one.items[0].start, end_of(one.items[-1]), other.items))
                ours, own = [d for d in ours if d is not one], [h for h in own if h is not other]
            # What the device alone declares matters if the host has the name too, or needs none to reach it.
            changed += [d for d in ours if d.names & self.host_names or d.is_part_of_objects or not d.names]
            self.unwanted += [d for d in ours if d.runs_at_start and not d.names & self.host_names]
            for group in whole_groups(own):
                items = [item for declaration in group for item in declaration.items]
                is_whole = spelling(items).count("{") == spelling(items).count("}")
                names = {name for d in group if len(d.scopes) == len(group[0].scopes) for name in d.names}
                is_new = not names & of_device if names else all(d.names or len(d.items) == 1 for d in ours)
                if is_whole and is_new and len(group[0].scopes) == (len(device[end].scopes) if device[end:] else 0):
                    position = end_of(device[end - 1].items[-1]) if end else start
                    self.added.append((position, position, items))
                else:
                    changed += group
        self.doubt(changed)

    def is_hosts_variable(self, one: Declaration, other: Declaration, beside: list[Declaration]) -> bool:
        """Whether both declare a variable that no kernel reads. One that is inline may be read in another source."""
        return (
            one.names == other.names <= self.for_host_alone
            and one.scopes == other.scopes
            and all(d.may_be_variable and not d.is_function and not d.is_for_device for d in (one, other))
            and not {"inline", "{}", UNKNOWN} & {*one.texts, *other.texts}
            and sum(bool(declaration.names & one.names) for declaration in beside) == 2
        )

    def affected_by(self, declaration: Declaration) -> set[str]:
        """The names through which host code can reach a declaration."""
        if declaration.is_for_device or "static_assert" in declaration.outline or len(declaration.items) == 1:
            return set()
        if any(scope.is_class and scope.names and not scope.names & self.in_reach for scope in declaration.scopes):
            return set()
        if declaration.is_part_of_objects:
            return self.with_scopes(declaration.class_names)
        if '""' in declaration.outline:  # The suffix of a literal.
            return {text for text in declaration.outline if text.startswith("_")}
        if declaration.outline[:2] == ["using", "namespace"]:
            members = [d for d in self.host_declarations if any(declaration.outline[-2] in s.names for s in d.scopes)]
            return {name for member in members for name in member.names}
        names = declaration.names | declaration.qualified_names
        if "template" in declaration.outline:  # It may specialize one of another scope.
            names |= self.with_scopes(declaration.names)
        if names and declaration.is_function:
            return self.with_scopes(declaration.names) | {f"{name}()" for name in declaration.names}
        # It may define a member, as in `int shape::size = 1;`.
        names |= set(with_names_marked(tuple(declaration.outline), self.qualified)) & self.with_scopes(names)
        # An operator comes with its operands.
        return names or self.with_scopes(self.host_names & set(declaration.texts))

    def with_scopes(self, names: set[str]) -> set[str]:
        return names | {name for name in self.qualified if name.partition("::")[2] in names}

    def doubt(self, changed: list[Declaration]) -> None:
        while changed:  # What is made from such a name is no better.
            names = {name for declaration in changed for name in self.affected_by(declaration)} - self.ambiguous
            self.ambiguous |= names
            changed = [
                declaration for declaration in self.host_declarations if words_in(declaration, self.qualified) & names
            ]

    def give_up_host_text(self) -> None:
        added = {item.start for _, _, items in self.added for item in items}
        self.doubt([declaration for declaration in self.host_declarations if declaration.items[0].start in added])
        self.takes_host_text, self.added = False, []

    def text(self, unit: str, start: int, end: int, items: list[Item]) -> str:
        """That stretch of a pass, with each of its functions merged."""
        parts = []
        for function in (item for item in items if isinstance(item, Function)):
            parts += [unit[start : function.start], self.body(unit, function)]
            start = function.end
        return "".join(parts) + unit[start:end]

    def body(self, unit: str, function: Function) -> str:
        device, host = self.on_device.get(function.place), self.on_host.get(function.place)
        file, line, _ = function.place
        if host is None or host.is_for_device or "constexpr" in function.head:
            source, chosen = (self.device, device) if device else (unit, function)
            # The host may reach such a function only because it is a better overload than its own.
            is_rival = host is None and ("operator" in function.head or self.host_names & set(function.head[-3:]))
            is_guarded = is_rival and function.is_for_device and "constexpr" not in function.head
            return (stop_at("definition", file, line) if is_guarded else "") + source[chosen.start : chosen.end]
        differs = device is not None and self.reading(device.items) != self.reading(host.items)
        doubtful = sorted(names_used_by(host, self.qualified) & self.ambiguous)
        # The functions of a local class would get the host's text.
        has_device_class = "__device__" in spelling(host.items) and {"struct", "class"} & set(spelling(host.items))
        if differs and (has_device_class or not self.takes_host_text):
            doubtful.append("body")
        if doubtful or not differs or device is None:
            merged = self.text(unit, function.start, function.end, function.items)
            return (stop_at(doubtful[0], file, line) if doubtful else "") + merged
        again = f'\n# {line} "{file}"\n'
        for_host = self.text(self.host, host.start, host.end, host.items)
        for label in re.findall(r"\bgoto (\w+)", " ".join(spelling(host.items))):
            for_host = re.sub(rf"\bgoto\s+{label}\b|(?<=[;{{}}\n])\s*{label}(?=\s*:(?!:))", r"\g<0>_on_host", for_host)
        for_device = self.text(self.device, device.start, device.end, device.items)
        return f"if ({ON_HOST}) {{{for_host}\n}} else {{{again}{for_device}}}"

    def merged(self) -> str:
        parts, start = [], 0
        for end, resume, items in [*sorted(self.added, key=lambda each: each[:2]), (len(self.device), 0, [])]:
            parts.append(self.text(self.device, start, end, [i for i in self.items if start <= i.start < end]))
            if items and isinstance(first := items[0], Word):
                added = self.text(self.host, first.start, end_of(items[-1]), items)
                parts.append(f'\n# {first.line} "{first.file}"\n{added}\n{marker_at(self.device, resume)}\n')
            start = resume
        return "".join([*parts, *self.stops_at_start()])

    def stops_at_start(self) -> Iterator[str]:
        """A variable that nothing names is there for what its initializer does, or for another source."""
        for declaration in self.host_declarations + self.unwanted:
            for name in sorted(name for name in declaration.names if name in self.ambiguous or not self.uses[name]):
                is_unseen = self.uses[name] <= 1 and (declaration.may_run_at_start or declaration.may_be_exported)
                if is_unseen and not declaration.is_for_device and isinstance(word := declaration.items[0], Word):
                    stop = stop_at(name, word.file, word.line)
                    yield f"\nstatic const int mfmafrag_stop_at_{name}_{word.start} = [] {{ {stop} return 0; }}();"


def with_host_pass(device: Unit, host: Unit, counted: set[str], has_sides: bool) -> Iterator[Unit]:
    """The two passes as one source, and then the device's with stops."""
    merger = Merger(device, host, counted, has_sides)
    for _ in range(2):
        merged = merger.merged()
        start = merged.index("\n", merged.index('"<built-in>"')) + 1
        yield Unit(f"{merged[:start]}{DECLARATIONS}\n{merged[start:]}\n")
        if merged == device.text:
            return
        merger.give_up_host_text()
