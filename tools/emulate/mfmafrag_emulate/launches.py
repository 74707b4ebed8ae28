"""Rewrites `kernel<<<grid, block>>>` as the calls of kernel_call.hpp, and finds where that expression begins."""

import json
from collections.abc import Iterator

from .brackets import OPENING, find_outside_brackets, opening_of, spelled
from .unit import Edit, Token

DETAIL = "::mfmafrag_emulator::detail::"
CONTROL = {"if", "else", "do", "for", "while", "switch", "return", "constexpr"}


def is_name(token: Token) -> bool:
    return token.text.isidentifier() and token.text not in CONTROL


def open_angle(tokens: list[Token], last: int) -> int | None:
    """The nearest `<` up to `last` that nothing there closes."""
    closed = 0
    while last >= 0 and tokens[last].text not in (";", "}", "<<<", *OPENING.values(), *CONTROL):
        text = tokens[last].text
        closed += text.count(">") if text in (">", ">>>") else -(text == "<" and is_name(tokens[last - 1]))
        if closed < 0:
            return last
        last = opening_of(tokens, last) - 1 if text in OPENING else last - 1
        while last >= 1 and tokens[last].text == "}" and tokens[last + 1].text in (">", ",", ".", ">>>"):
            last = opening_of(tokens, last) - 1  # It ends a value, and no block.
    return None


def ends_operand(tokens: list[Token], last: int) -> bool:
    """Whether a bracket after this token calls or indexes something, and does not follow a cast or a condition."""
    if tokens[last].text not in (")", "]"):
        return is_name(tokens[last]) or tokens[last].text == ">"
    opening = opening_of(tokens, last)
    is_cast_or_attribute = tokens[opening + 1].text in ("void", "[")
    return not is_cast_or_attribute and tokens[opening - 1].text not in CONTROL - {"else", "do", "return"}


def start_of_kernel(tokens: list[Token], last: int) -> int:
    """Where the expression that ends at `last` begins, such as `space::kernel<int, 2>` or `table()[i]`."""
    while True:
        text, before = tokens[last].text, tokens[last - 1].text
        if text in OPENING:
            last = opening_of(tokens, last)
            if not ends_operand(tokens, last - 1):
                return last
            last -= 1
        elif text in (">", ">>>"):
            for _ in text:
                last = open_angle(tokens, last - 1) or 1
            last -= 1
        elif before == "template":
            last -= 3
        elif before in (".", "->") or (before == "::" and ends_operand(tokens, last - 2)):
            last -= 2
        else:
            last -= before == "::"
            # A launch has no value, so it is no operand. What looked like its name was, as in `kernel<size < 4>`.
            outer = None if tokens[last - 1].text in ("?", ":", ")") else open_angle(tokens, last - 1)
            if outer is None:
                return last
            last = outer - 1


def end_of_shape(tokens: list[Token], at: int) -> int | None:
    """The parenthesis of the arguments. A template in the shape may end in `>>>(` too, so it is the last such."""
    found = None
    while tokens[at := find_outside_brackets(tokens, at + 1, {">>>", "<<<"})].text == ">>>":
        after = next(index for index in range(at, len(tokens)) if tokens[index].text not in (">", ">>>"))
        found = after if tokens[after].text == "(" else found
    return found


def launch(tokens: list[Token], at: int) -> Iterator[Edit]:
    """Writes what MFMAFRAG_EMULATOR_KERNEL does for hipLaunchKernelGGL, since no macro is expanded any more."""
    if tokens[at - 1].text == "operator" or (arguments := end_of_shape(tokens, at)) is None:
        return
    parts = tokens[start_of_kernel(tokens, at - 1) : at]
    kernel = spelled(parts)
    call, give = f"({kernel})(mfmafrag_arguments...)", f"mfmafrag_take({kernel})"
    yield from ((part.start, part.end, "") for part in parts)
    yield (
        tokens[at].start,
        tokens[at].end,
        f" {DETAIL}configure({DETAIL}name_kernel({json.dumps(kernel, ensure_ascii=False)}, "
        f"[&](auto&... mfmafrag_arguments) -> decltype({call}) {{ {call}; }}, "
        f"[&](auto mfmafrag_take) -> decltype({give}) {{ return {give}; }}), ",
    )
    yield tokens[arguments - 1].end - 3, tokens[arguments - 1].end, ")"


def default_arguments(tokens: list[Token], at: int) -> Iterator[Edit]:
    """Each lane would evaluate those of the kernel at `at`. This makes one do so for all, as the host."""
    opening = find_outside_brackets(tokens, at, {"(", "{"})
    while tokens[opening].text == "(" and tokens[opening - 1].text in ("__attribute__", "__launch_bounds__"):
        opening = find_outside_brackets(tokens, find_outside_brackets(tokens, opening + 1, set()) + 1, {"(", "{"})
    if tokens[opening].text != "(":
        return
    signs = [opening]  # And last the closing parenthesis.
    while tokens[(sign := find_outside_brackets(tokens, signs[-1] + 1, {"="}))].text == "=":
        signs.append(sign)
    alone = [s for s in signs[1:] if tokens[s - 1].text not in ("=", "!") and tokens[s + 1].text != "="]
    for first, end in zip(alone, [*alone[1:], sign], strict=False):
        commas = [first]
        while tokens[(comma := find_outside_brackets(tokens, commas[-1] + 1, {",", "="}))].text == "," and comma < end:
            commas.append(comma)
        outer = [comma for comma in commas[1:] if (open_angle(tokens, comma - 1) or 0) < first]
        last = tokens[(outer or commas[-1:] * (end != sign) or [end])[0] - 1]
        head = "[](auto mfmafrag_tag) -> typename decltype(mfmafrag_tag)::type"
        yield tokens[first].end, tokens[first].end, f" {DETAIL}default_argument({head} {{ return "
        yield last.end, last.end, "; })"
