"""Decides from a source's device pass how much the emulator must see of it, and how a compiler is asked for that."""

import re
from enum import Enum

from .unit import DEVICE_CODE, Unit

# Their results depend on which lanes take part.
LANE_OPERATION = re.compile(
    r"__(shfl\w*|ballot\w*|any(_sync)?|all(_sync)?|activemask|match_\w+|reduce_\w+|hip_(ds_\w+|move_dpp))"
    r"|coalesced_threads|tiled_partition"
    r"|__builtin_amdgcn_(ballot|read|ds_b?permute|ds_swizzle|(mov|update)_dpp|permlane)\w*"
)
# A scalar with a value, such as `volatile int sink = 0`, is one thread's own.
SHARED_VOLATILE = re.compile(r"(?<!asm )(?<!asm__ )\b(__)?volatile(__)?\b(?!( \w+)+ =)|__(device|managed)__ volatile")
COUNTED_COPIES = (re.compile(r"amdgcn_\w*load\w*_lds"), re.compile(r"amdgcn_s_wait(cnt|_asynccnt)"))
WAY_TO_WAIT = r"volatile|atomic|fence|amdgcn_\w*(load|sleep)"

GCC_BRANCHES = ["-fsanitize-coverage=trace-pc"]
GCC_ACCESSES = [
    "-fsanitize=thread",  # The linker is not told, so ThreadSanitizer's own library stays out.
    "-U__SANITIZE_THREAD__",
    "--param=tsan-instrument-func-entry-exit=0",
    "--param=tsan-distinguish-volatile=1",
    "-Wno-tsan",
    "-fno-elide-constructors",  # Or a struct that a call takes or returns would be copied unseen.
]
# A call does not end a basic block there, yet lanes that have called different functions rejoin after it.
CLANG_BRANCHES = ["-fsanitize-coverage=trace-pc,bb,no-prune", "-finstrument-functions-after-inlining"]
CLANG_ACCESSES = [
    "-Xclang=-fsanitize=thread",
    "-mllvm=-tsan-instrument-func-entry-exit=0",
    "-mllvm=-tsan-distinguish-volatile",
    "-mllvm=-tsan-instrument-read-before-write",
]


class Sight(Enum):
    CALLS_WITHOUT_WAITS = 0
    CALLS = 1
    BRANCHES = 2
    LOCKSTEP = 3
    ACCESSES = 4

    @property
    def has_branches(self) -> bool:
        return self.value >= Sight.BRANCHES.value

    def options(self, is_clang: bool) -> list[str]:
        if not self.has_branches:
            return ["-DMFMAFRAG_EMULATOR_NO_WAITS"] if self is Sight.CALLS_WITHOUT_WAITS else []
        options = [
            "-O0",
            "-fno-lto",
            "-DMFMAFRAG_EMULATOR_EVERY_BRANCH",
            *(CLANG_BRANCHES if is_clang else GCC_BRANCHES),
        ]
        if self is not Sight.BRANCHES:
            options += ["-DMFMAFRAG_EMULATOR_LOCKSTEP", "-U_FORTIFY_SOURCE", "-fno-sanitize=address"]
            options += CLANG_ACCESSES if is_clang else GCC_ACCESSES
        return [*options, "-DMFMAFRAG_EMULATOR_EVERY_ACCESS"] if self is Sight.ACCESSES else options


def has_lane_operations(unit: Unit) -> bool:
    return any(map(LANE_OPERATION.fullmatch, unit.users_words(LANE_OPERATION.pattern)))


def may_wait(unit: Unit) -> bool:
    """Whether the user's files name anything with which a wave could see another's writes in a loop."""
    return any(re.search(WAY_TO_WAIT, word) for word in unit.users_words(WAY_TO_WAIT) if '"' not in word)


def needs_lockstep(unit: Unit) -> bool:
    """Whether kernels may pass data through volatile memory, or count their copies to LDS themselves."""
    words = " ".join(word for word in unit.users_words("volatile|amdgcn") if '"' not in word)
    if SHARED_VOLATILE.search(words) and any(unit.users_runs(DEVICE_CODE.pattern)):
        return True
    return all(builtin.search(words) for builtin in COUNTED_COPIES)


def sight_for(unit: Unit) -> Sight:
    if needs_lockstep(unit):
        return Sight.LOCKSTEP
    if has_lane_operations(unit):
        return Sight.BRANCHES
    return Sight.CALLS if may_wait(unit) else Sight.CALLS_WITHOUT_WAITS
