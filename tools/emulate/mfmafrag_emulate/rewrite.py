"""Turns what only a HIP compiler can parse into C++. No line moves, so messages and debuggers show the user's own.

The input has its includes expanded and its macros not, so a macro's body is rewritten like any other code.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

LINE_MARKER = re.compile(r'^(# \d+ "(.*)".*\n)', re.MULTILINE)
TOKEN = re.compile(
    r"""(?P<skipped> //(?:\\\n|.)* | /\*[\s\S]*?\*/ | \\\n )
      | (?:u8|[uUL])?R"(?P<delimiter>[^(\s]*)\([\s\S]*?\)(?P=delimiter)"
      | "(?:\\[\s\S]|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
      | \d[\w.']* | \w+ | <<< | >>> | :: | -> | \#\# | \S""",
    re.VERBOSE,
)
WORTH_READING = re.compile(r"<<<|__launch_bounds__|__shared__")
MAY_BE_ENDLESS = re.compile(r"while\s*\(\s*(?!0|false)\w+\s*\)|;\s*\)")
# Their results depend on which lanes take part.
LANE_OPERATION = re.compile(
    r"__(shfl\w*|ballot\w*|any(_sync)?|all(_sync)?|activemask|match_\w+|reduce_\w+|hip_(ds_\w+|move_dpp))"
    r"|coalesced_threads|tiled_partition"
    r"|__builtin_amdgcn_(ballot|read|ds_b?permute|ds_swizzle|(mov|update)_dpp|permlane)\w*"
)
OWN_HEADER = re.compile(r"mfmafrag/(emulator/hip/|detail/|compat/rocwmma/|\w+\.hpp$)")
STANDARD_HEADER = re.compile(r"^<|/include/c\+\+/|/lib/(gcc|clang|llvm)|^/usr/include/([^/]*|.*linux.*)$|/catch2/")
DEVICE_CODE = re.compile(r"__(global|device)__")
# A scalar with a value, such as `volatile int sink = 0`, is one thread's own.
SHARED_VOLATILE = re.compile(r"(?<!asm )(?<!asm__ )\b(__)?volatile(__)?\b(?!( \w+)+ =)|__(device|managed)__ volatile")
COUNTED_COPIES = (re.compile(r"amdgcn_\w*load\w*_lds"), re.compile(r"amdgcn_s_wait(cnt|_asynccnt)"))
WAY_TO_WAIT = re.compile(r"volatile|atomic|fence|amdgcn_\w*(load|sleep)")
OPENING = {")": "(", "]": "[", "}": "{"}
KEYWORDS = {"if", "else", "do", "for", "while", "switch", "return", "constexpr"}


@dataclass(frozen=True)
class Token:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


Edit = tuple[int, int, str]  # Replaces the characters from the first number to the second.


def tokens_of(code: str) -> list[Token]:
    """A directive ends with a token that is a line break."""
    tokens: list[Token] = []
    in_directive, end = False, 0
    for match in TOKEN.finditer(code):
        starts_line = end == 0 or "\n" in code[end : match.start()]
        if starts_line and in_directive:
            tokens.append(Token("\n", code.index("\n", end)))
        if starts_line:
            in_directive = match[0] == "#"
        if match["skipped"] is None:
            tokens.append(Token(match[0], match.start()))
        end = match.end()
    return [*tokens, Token("\n", len(code))]


def find_outside_brackets(tokens: list[Token], first: int, wanted: set[str]) -> int:
    """The index of the next of `wanted`, or of whatever ends the search first."""
    depth = 0
    for index in range(first, len(tokens)):
        text = tokens[index].text
        if depth == 0 and (text in wanted or text in OPENING or text in (";", "\n")):
            return index
        depth += (text in OPENING.values()) - (text in OPENING)
    return len(tokens) - 1


def opening_of(tokens: list[Token], last: int) -> int:
    """Where the brackets or the template's arguments that end at `last` begin."""
    in_angles = tokens[last].text not in OPENING
    brackets = angles = 0
    for index in range(last, -1, -1):
        text = tokens[index].text
        brackets += (text in OPENING) - (text in OPENING.values())
        if in_angles and brackets == 0 and text != "->":
            angles += text.count(">") - text.count("<")
        if brackets == 0 and angles <= 0:
            return index
    return 0


def is_name(token: Token) -> bool:
    return token.text.isidentifier() and token.text not in KEYWORDS


def start_of_kernel(tokens: list[Token], last: int) -> int:
    """Where the expression that ends at `last` begins, such as `space::kernel<int, 2>` or `table[i]`."""
    while True:
        if not is_name(tokens[last]):
            opening = opening_of(tokens, last)
            before = tokens[opening - 1]
            touches = before.end == tokens[opening].start or tokens[last].text != ")"
            if not (touches and (is_name(before) or before.text in ("]", ">"))):
                return opening
            last = opening - 1
        elif tokens[last - 1].text in ("::", ".", "->", "##"):
            if not (is_name(tokens[last - 2]) or tokens[last - 2].text in ("]", ">")):
                return last - 1
            last -= 2
        else:
            return last


def launch(tokens: list[Token], at: int) -> Iterator[Edit]:
    """`kernel<<<grid, block>>>` becomes `CONFIGURE(KERNEL(kernel), grid, block)`."""
    closing = find_outside_brackets(tokens, at + 1, {">>>"})
    if tokens[at - 1].text == "operator" or tokens[closing].text != ">>>":
        return
    while tokens[closing + 1].text == ">":  # The first three closed a template's arguments too.
        closing += 1
    start, end = tokens[start_of_kernel(tokens, at - 1)].start, tokens[closing].end
    yield start, start, " MFMAFRAG_EMULATOR_CONFIGURE(MFMAFRAG_EMULATOR_KERNEL("
    yield tokens[at].start, tokens[at].end, "), "
    yield end - 3, end, ")"


def dynamic_shared(tokens: list[Token], at: int) -> Iterator[Edit]:
    """`extern __shared__ T name[];` becomes `static thread_local T (&name)[] = dynamic_lds();`."""
    first = at
    while first > 0 and tokens[first - 1].text not in (";", "{", "}", "\n"):
        first -= 1
    end = find_outside_brackets(tokens, at, set())
    externs = [token for token in tokens[first:end] if token.text == "extern"]
    arrays = [index for index in range(at, end) if (tokens[index].text, tokens[index + 1].text) == ("[", "]")]
    if not externs or not arrays:
        return
    yield externs[-1].start, externs[-1].end, "static"
    yield tokens[at].start, tokens[at].end, '__attribute__((unused, abi_tag("dynamic_lds"))) thread_local'
    for index in arrays:
        name = tokens[index - 1]
        yield name.start, name.end, f"(&{name.text})"
        after = tokens[find_outside_brackets(tokens, index, {","}) - 1].end
        yield after, after, " = ::mfmafrag_emulator::detail::dynamic_lds()"


def launch_bounds(tokens: list[Token], at: int) -> Iterator[Edit]:
    """A kernel with `__launch_bounds__` begins by comparing them with its block."""
    body = tokens[find_outside_brackets(tokens, at + 1, {"{"})]
    if tokens[at + 1].text == "(" and body.text == "{":
        bounds = tokens[at + 1 : find_outside_brackets(tokens, at + 2, set()) + 1]
        spelled = "".join(
            (" " if before.end < token.start else "") + token.text
            for before, token in zip(tokens[at:], bounds, strict=False)
        )
        yield body.end, body.end, f" MFMAFRAG_EMULATOR_BOUNDS{spelled}"


def end_of_head(tokens: list[Token], at: int) -> int | None:
    """The parenthesis that closes the head of the loop at `at`."""
    closing = at + 1
    while closing + 1 < len(tokens) and (closing == at + 1 or tokens[closing].text == ";"):
        closing = find_outside_brackets(tokens, closing + 1, set())
    return closing if tokens[at + 1].text == "(" and tokens[closing].text == ")" else None


def loop_end(tokens: list[Token], at: int) -> Iterator[Edit]:
    """Gives a loop a step at its end, where lanes that `continue` wait for the rest. Clang makes none by itself."""
    closing = end_of_head(tokens, at)
    if closing is None or tokens[closing + 1].text in (";", "\n"):  # It may end a `do`.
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


Rewriters = dict[str, Callable[[list[Token], int], Iterator[Edit]]]
FOR_HIP: Rewriters = {"<<<": launch, "__shared__": dynamic_shared, "__launch_bounds__": launch_bounds}
FOR_LOOPS: Rewriters = {"while": loop_end, "for": loop_end}
FOR_ENDLESS_LOOPS: Rewriters = {"while": endless_loop_end, "for": endless_loop_end}


def rewrite_code(code: str, rewriters: Rewriters) -> str:
    tokens = tokens_of(code)
    edits = [
        edit for at, token in enumerate(tokens) if token.text in rewriters for edit in rewriters[token.text](tokens, at)
    ]
    for start, end, text in sorted(edits, reverse=True):
        code = code[:start] + text + code[end:]
    return code


def pieces_of(unit: str) -> Iterator[tuple[str, bool]]:
    """Cuts a translation unit at its line markers, and says of each piece whether it is not mfmafrag's own."""
    parts = LINE_MARKER.split(unit)
    yield parts[0], True
    for marker, path, code in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        yield marker + code, not OWN_HEADER.search(path)


def rewrite(unit: str) -> str:
    return "".join(
        rewrite_code(code, FOR_HIP) if is_users and WORTH_READING.search(code) else code
        for code, is_users in pieces_of(unit)
    )


def with_loop_ends(unit: str) -> str:
    return "".join(
        rewrite_code(code, FOR_LOOPS) if is_users and "continue" in code else code for code, is_users in pieces_of(unit)
    )


def with_endless_loop_ends(unit: str) -> str:
    return "".join(
        rewrite_code(code, FOR_ENDLESS_LOOPS) if is_users and MAY_BE_ENDLESS.search(code) else code
        for code, is_users in pieces_of(unit)
    )


def has_lane_operations(unit: str) -> bool:
    return any(
        LANE_OPERATION.fullmatch(token.text)
        for code, is_users in pieces_of(unit)
        if is_users and LANE_OPERATION.search(code)
        for token in tokens_of(code)
    )


def is_users_file(path: str) -> bool:
    return not OWN_HEADER.search(path) and not STANDARD_HEADER.search(path)


def users_code(unit: str) -> list[str]:
    parts = LINE_MARKER.split(unit)
    return [parts[0], *(code for path, code in zip(parts[2::3], parts[3::3], strict=True) if is_users_file(path))]


def may_wait(unit: str) -> bool:
    """Whether the user's files name anything with which a wave could see another's writes in a loop."""
    return any(map(WAY_TO_WAIT.search, users_code(unit)))


def needs_lockstep(unit: str) -> bool:
    """Whether kernels may pass data through volatile memory, or count their copies to LDS themselves."""
    pieces = users_code(unit)
    words = " ".join(
        token.text
        for code in pieces
        if "volatile" in code or "amdgcn" in code
        for token in tokens_of(code)
        if '"' not in token.text
    )
    if SHARED_VOLATILE.search(words) and any(DEVICE_CODE.search(code) for code in pieces):
        return True
    return all(builtin.search(words) for builtin in COUNTED_COPIES)
