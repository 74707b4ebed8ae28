"""Turns what only a HIP compiler can parse into C++, after preprocessing. No line moves."""

import re
from collections.abc import Callable, Iterator

from .brackets import find_outside_brackets, spelled
from .launches import DETAIL, default_arguments, launch
from .unit import LITERAL, Edit, Run, Token, Unit

MAY_BE_ENDLESS = r"while\s*\(\s*(?!0|false)\w+\s*\)|;\s*\)"
SIDE = r"\b__(?:host|device|global|constant|managed)__\b"
BRACE = re.compile(
    rf"{LITERAL} | (?:\bnamespace\b(?P<name>[\w:\s]*) | (?P<linkage>extern\s*\"C\+*\"\s*))?\{{ | \}}", re.VERBOSE
)

Rewriter = Callable[[list[Token], int], Iterator[Edit]]


def edits_in(run: Run, rewriters: dict[str, Rewriter]) -> Iterator[Edit]:
    end = Token(";", run.start + len(run.text))
    tokens = [Token(";", run.start), *run.tokens, end, end]  # Every search ends at these.
    for at, token in enumerate(tokens):
        if token.text in rewriters:
            yield from rewriters[token.text](tokens, at)


def scope_at(unit: Unit, position: int) -> list[str]:
    """The namespaces by name, since they can be opened again, and the blocks by position."""
    scopes: list[str] = []
    for run in unit.users_runs():
        for match in BRACE.finditer(run.text, 0, max(0, position - run.start)):
            if match[0] == "}":
                del scopes[-1:]
            elif match[0].endswith("{"):
                name = f"{run.start + match.start()}" if match["name"] is None else match["name"].strip() or "unnamed"
                scopes.append("" if match["linkage"] else name)
    return re.findall(r"\w+", " ".join(scopes))


class DynamicShared:
    """`extern __shared__ T name[];` becomes `static thread_local T (&name)[] = dynamic_lds();`."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.declared: dict[str, list[int]] = {}

    def name_for(self, name: Token) -> str:
        """That is a definition, which cannot be repeated as the declaration can."""
        earlier = self.declared.setdefault(name.text, [])
        scope = scope_at(self.unit, name.start) if earlier else []
        is_repeated = any(scope_at(self.unit, position) == scope for position in earlier)
        earlier.append(name.start)
        return f"mfmafrag_{name.text}_{len(earlier)}" if is_repeated else name.text

    def __call__(self, tokens: list[Token], at: int) -> Iterator[Edit]:
        """`at` is the alignment that `__shared__` expands to. It stays, since it shows that a program has LDS."""
        first = next(index for index in range(at, -1, -1) if tokens[index].text in (";", "{", "}"))
        end = find_outside_brackets(tokens, at + 4, set())
        externs = [index for index in range(first, end) if tokens[index].text == "extern"]
        arrays = [index for index in range(at, end) if (tokens[index].text, tokens[index + 1].text) == ("[", "]")]
        if not externs or not arrays:
            return
        extern, linkage = tokens[externs[-1] : externs[-1] + 2]
        yield extern.start, extern.end, "static"
        if linkage.text.startswith('"'):
            yield linkage.start, linkage.end, ""
        yield tokens[at + 1].end, tokens[at + 1].end, ', unused, abi_tag("dynamic_lds")'
        for index in arrays:
            name = tokens[index - 1]
            yield name.start, name.end, f"(&{self.name_for(name)})"
            after = tokens[find_outside_brackets(tokens, index, {","}) - 1].end
            yield after, after, f" = {DETAIL}dynamic_lds()"


def launch_bounds(tokens: list[Token], at: int) -> Iterator[Edit]:
    """A kernel with `__launch_bounds__` begins by comparing them with its block."""
    if tokens[at + 1].text != "(":
        return
    words = tokens[at : find_outside_brackets(tokens, at + 2, set()) + 1]
    yield from ((word.start, word.end, "") for word in words)
    if (body := tokens[find_outside_brackets(tokens, at + 1, {"{"})]).text == "{":
        yield body.end, body.end, f" if ({DETAIL}exceeds_bound({DETAIL}first_of{spelled(words[1:])})) return;"


def end_of_head(tokens: list[Token], at: int) -> int | None:
    """The parenthesis that closes the head of the loop at `at`."""
    closing = at + 1
    while closing + 1 < len(tokens) and (closing == at + 1 or tokens[closing].text == ";"):
        closing = find_outside_brackets(tokens, closing + 1, set())
    return closing if tokens[at + 1].text == "(" and tokens[closing].text == ")" else None


def loop_end(tokens: list[Token], at: int) -> Iterator[Edit]:
    """Gives a loop a step at its end, where lanes that `continue` wait for the rest. Clang makes none by itself."""
    closing = end_of_head(tokens, at)
    if closing is None or tokens[closing + 1].text == ";":  # It may end a `do`.
        return
    end = tokens[closing]
    if tokens[at].text == "while":
        yield tokens[at].start, tokens[at].end, "for"
        yield tokens[at + 1].start, tokens[at + 1].end, "(;"
        yield end.start, end.end, "; void())"
    elif tokens[closing - 1].text == ";":
        yield end.start, end.end, "void())"


def endless_loop_end(tokens: list[Token], at: int) -> Iterator[Edit]:
    """The same where the condition may be constant, so that g++ has nothing to do there. A lambda is constexpr."""
    closing = end_of_head(tokens, at)
    if closing is None:
        return
    last, end = tokens[closing - 1], tokens[closing]
    if tokens[at].text == "while" and closing == at + 3 and last.text not in ("0", "false"):
        yield last.start, last.start, "[] {}(), "
    elif tokens[at].text == "for" and last.text == ";":
        yield end.start, end.start, "[] {}()"


def rewrite(unit: Unit) -> Unit:
    rewriters: dict[str, Rewriter] = {
        "<<<": launch,
        "__global__": default_arguments,
        "lds_spacing": DynamicShared(unit),
    }
    edits = [edit for run in unit.users_runs("|".join(rewriters)) for edit in edits_in(run, rewriters)]
    bounded = (run for run in unit.runs if "__launch_bounds__" in run.text)
    return unit.edited(
        [*edits, *(edit for run in bounded for edit in edits_in(run, {"__launch_bounds__": launch_bounds}))]
    )


def with_loop_ends(unit: Unit, is_clang: bool) -> Unit:
    for holding, rewriter in [(MAY_BE_ENDLESS, endless_loop_end), *[("continue", loop_end)] * is_clang]:
        rewriters: dict[str, Rewriter] = {"while": rewriter, "for": rewriter}
        unit = unit.edited(edit for run in unit.users_runs(holding) for edit in edits_in(run, rewriters))
    return unit


def without_sides(unit: Unit) -> str:
    """Takes out `__host__` and its kin, which were kept for the host pass to read."""
    pattern = re.compile(rf"(?P<side>{SIDE}) | ^\#.* | {LITERAL}", re.VERBOSE | re.MULTILINE)
    return "".join(
        pattern.sub(lambda match: " " * len(match[0]) if match["side"] else match[0], run.text)
        if re.search(SIDE.removeprefix(r"\b"), run.text)
        else run.text
        for run in unit.runs
    )
