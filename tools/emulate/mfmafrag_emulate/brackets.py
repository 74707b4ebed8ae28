"""Finds the way through a list of tokens by its brackets."""

from .unit import Token

OPENING = {")": "(", "]": "[", "}": "{"}


def find_outside_brackets(tokens: list[Token], first: int, wanted: set[str]) -> int:
    """The index of the next of `wanted`, or of whatever ends the search first."""
    depth = 0
    for index in range(first, len(tokens)):
        text = tokens[index].text
        if depth == 0 and (text in wanted or text in OPENING or text == ";"):
            return index
        depth += (text in OPENING.values()) - (text in OPENING)
    return len(tokens) - 1


def opening_of(tokens: list[Token], closing: int) -> int:
    depth = 0
    for index in range(closing, -1, -1):
        depth += (tokens[index].text in OPENING) - (tokens[index].text in OPENING.values())
        if depth == 0:
            return index
    return 0


def spelled(tokens: list[Token]) -> str:
    """On one line, without the line markers that may lie between them."""
    pairs = zip([tokens[0], *tokens], tokens, strict=False)
    return "".join(" " * (before.end < token.start) + token.text for before, token in pairs)
