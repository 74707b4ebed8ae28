"""Which names a function or a declaration uses, and which each side can reach at all. When in doubt, it does."""

from itertools import pairwise

from .outline import CLASS_KEYS, ON_DEVICE, Declaration, Function, ends_type, functions_in, spelling


def with_names_marked(texts: tuple[str, ...], qualified: set[str]) -> list[str]:
    """To tell namesakes apart, a method that is called ends in `()`, and one of `qualified` keeps its scope."""
    marked = []
    for scope, before, text, after in zip(("", "", *texts), ("", *texts), texts, (*texts[1:], ""), strict=False):
        if before in (".", "->") and after == "(":
            marked.append(f"{text}()")
        elif text[:1].isdigit() and "_" in text:  # It calls its suffix.
            marked.append(text[text.index("_") :])
        else:
            marked.append(name if (name := f"{scope}{before}{text}") in qualified else text)
    return marked


def names_used_by(function: Function, qualified: set[str]) -> set[str]:
    """The words of a body, but for those that plainly name its own variables."""
    used: set[str] = set()
    blocks: list[set[str]] = [set(function.parameters)]
    texts = ("", "", *with_names_marked(spelling(function.items), qualified), "", "")
    for at in range(2, len(texts) - 2):
        earlier, before, text, following, later = texts[at - 2 : at + 3]
        is_after_declarator = before == "," or (before in ("*", "&", ">") and ends_type(earlier))
        is_given_value = following == "=" and later != "="
        if text in ("(", "{"):
            blocks.append(set())
        elif text in (")", "}"):
            blocks = blocks[:-1] or [set()]
        elif (ends_type(before) and following in ("=", ";", ",", "[")) or (is_after_declarator and is_given_value):
            blocks[-1].add(text)
        elif before in ("::", ".", "->") or not any(text in block for block in blocks):
            used.add(text)
    return used


def names_in_reach_of_device(declarations: list[Declaration]) -> set[str]:
    """All words but those that only host functions have, and variables that only they use."""
    names: set[str] = set()
    variables = []
    for declaration in declarations:
        is_marked = {*ON_DEVICE, "__global__", "constexpr", "consteval"} & set(declaration.texts)
        for function in functions_in(declaration.items):
            if is_marked or function.head[:1] == ["["] or "__device__" in spelling(function.items):
                names |= set(spelling(function.items))
        if declaration.may_be_variable and not ON_DEVICE & set(declaration.texts):
            variables.append(declaration)
        else:
            names |= set(declaration.texts)
    while more := {text for variable in variables if variable.names & names for text in variable.texts} - names:
        names |= more
    return names


def names_in_reach_of_host(declarations: list[Declaration]) -> set[str]:
    """All words but those that only device functions lead to, directly or through classes and constants."""
    names: set[str] = set()
    waiting: list[tuple[set[str], set[str]]] = []  # The names that lead to a declaration, and its words.
    for declaration in declarations:
        bodies = [] if declaration.is_for_device else functions_in(declaration.items)
        words = set(declaration.texts).union(*(spelling(body.items) for body in bodies))
        if any(scope.is_class for scope in declaration.scopes):
            ways = declaration.class_names
        elif declaration.is_for_device or {"constexpr", "using", "typedef", *CLASS_KEYS} & set(declaration.outline):
            ways = declaration.names
        else:
            ways = set()
        # A library may use a specialization that nothing here names.
        is_specialization = any(a in declaration.names and b == "<" for a, b in pairwise(declaration.texts))
        if ways and not is_specialization:
            waiting.append((ways, words))
        else:
            names |= words
    while more := {word for ways, words in waiting if ways & names for word in words} - names:
        names |= more
    return names
