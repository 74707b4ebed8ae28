"""From a source to the text that the compiler gets: both of hipcc's passes, preprocessed, rewritten and merged."""

import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .host_pass import with_host_pass
from .instrumentation import Sight
from .library_on_host import with_hosts_meanings
from .preprocessor import Pass, Preprocessor
from .rewrite import rewrite, with_loop_ends, without_sides
from .unit import MARKER, Unit

ONE_PASS = "MFMAFRAG_EMULATOR_ONE_PASS"
STAMP = re.compile(r'^# 1 "<mfmafrag-emulate (\w+)>"', re.MULTILINE)
DEFINED_SIDE = re.compile(rb"define\s+__(device|global)__")
FIXED_COUNTER = ("-w", "-U__COUNTER__", "-D__COUNTER__=9876543210")


def differing_files(device: Unit, host: Unit) -> set[str]:
    """Those of the user's that the passes read differently. That may be a header among the system's."""
    texts: list[dict[str, list[str]]] = [{}, {}]
    for unit, of_file in zip((device, host), texts, strict=True):
        for run in unit.runs:
            if run.file not in unit.own_files and not run.file.startswith("<"):
                of_file.setdefault(run.file, []).append(run.text)
    users = device.users_files | host.users_files
    # A standard header reads differently too if others come before it.
    is_in_order = [file for file in texts[0] if file not in users] == [file for file in texts[1] if file not in users]
    return {
        file
        for file in (texts[0].keys() if is_in_order else set()) | users
        for one, other in [(texts[0].get(file, []), texts[1].get(file, []))]
        if one != other and MARKER.sub("", "".join(one)).split() != MARKER.sub("", "".join(other)).split()
    }


def headers_of_host(device: Unit, host: Unit) -> list[str]:
    """What the device's text lacks: the standard headers, and ours, that the user's files include for the host."""
    return [
        run.file
        for parent, run in zip(host.runs, host.runs[1:], strict=False)
        if parent.file in host.users_files and run.file not in host.users_files and run.file not in device.files
        if run.text.partition("\n")[0].rpartition('"')[2].startswith(" 1")  # The flag of a file that is entered.
    ]


class Translation:
    def __init__(self, preprocessor: Preprocessor, sight: Sight) -> None:
        self.preprocessor, self.sight = preprocessor, sight
        self.has_one_pass = preprocessor.defines(ONE_PASS)
        self.includes: list[str] = []
        self.read()
        headers = headers_of_host(self.device.unit, self.host_unit)
        if self.differing and not self.device.unit.has_emulator:
            headers.append("hip/hip_runtime.h")
        if self.differing and headers:
            self.includes = [word for header in headers for word in ("-include", header)]
            self.read()

    def passes(self, *options: str) -> tuple[Pass, Pass]:
        with ThreadPoolExecutor() as pool:
            device = pool.submit(self.preprocessor.run, *self.includes, *options)
            if self.has_one_pass:
                return device.result(), device.result()
            host = self.preprocessor.run(*self.includes, *options, *self.preprocessor.host_options)
            return device.result(), host

    def read(self) -> None:
        self.device, self.host = self.passes()
        if self.device.status != 0:
            self.device.report()
        if self.host.status != 0:
            advice = f"mfmafrag-emulate: that is in the host pass, which has no target. -D{ONE_PASS} does without it\n"
            self.host.messages += advice.encode()
            self.host.report()
        is_gfx9, is_wave64 = map(self.preprocessor.defines, (r"__gfx9\w+__", "MFMAFRAG_WAVE64"))
        self.host_unit = (
            self.host.unit if self.has_one_pass else with_hosts_meanings(self.host.unit, is_gfx9, is_wave64)
        )
        self.differing = differing_files(self.device.unit, self.host_unit)

    @property
    def rules(self) -> bytes:
        return self.device.rules + self.host.rules * (self.host.rules != self.device.rules)

    def counted_names(self) -> set[str]:
        names: set[str] = set()
        for real, fixed in zip((self.device, self.host), self.passes(*FIXED_COUNTER), strict=True):
            if fixed.status == 0:
                names |= set(real.unit.users_words()) - set(fixed.unit.users_words())
        return set(filter(str.isidentifier, names))

    def has_sides(self) -> bool:
        """A portable header may define `__device__` as nothing where it does not find HIP's compiler."""
        files = (Path(file) for file in self.device.unit.users_files)
        return not any(DEFINED_SIDE.search(file.read_bytes()) for file in files if file.is_file())

    def rewritten(self, unit: Unit) -> Unit:
        unit.users_files |= self.differing
        unit = rewrite(unit)
        unit = with_loop_ends(unit, self.preprocessor.is_clang) if self.sight.has_branches else unit
        unit.users_files |= self.differing
        return unit

    def texts(self) -> Iterator[str]:
        """The best one first. Its last lines name every file that it depends on, for ccache, and how to compile it."""
        files = [file for file in self.host.unit.files if file not in self.device.unit.files]
        ending = "".join(f'\n# 1 "{file}"' for file in [*files, f"<mfmafrag-emulate {self.sight.name}>"])
        device = self.rewritten(self.device.unit)
        units = (
            with_host_pass(device, self.rewritten(self.host_unit), self.counted_names(), self.has_sides())
            if self.differing
            else [device]
        )
        return (f"{without_sides(unit)}{ending}\n" for unit in units)


def sight_of_finished(path: str, text: str) -> Sight | None:
    """For a preprocessed input. None if it is plain C++."""
    if stamp := STAMP.search(text):
        return Sight[stamp[1]]
    if "namespace mfmafrag_emulator" in text:
        sys.exit(f"mfmafrag-emulate: {path} lacks the host pass: preprocess it with mfmafrag-emulate and a plain -E")
    return None
