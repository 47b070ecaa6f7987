"""A case: its scripts, and a timeline of what each release does with them."""

import difflib
import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from torchcases.errors import FileError
from torchcases.model.devices import BY_NAME, CPU
from torchcases.model.library import standalone, uses_library
from torchcases.model.matrix import USUAL_RELEASES, Matrix
from torchcases.model.table import Table
from torchcases.model.timeline import Entry, Timeline, spans_of
from torchcases.model.versions import TorchVersion
from torchcases.util.files import read_script, read_text
from torchcases.util.text import squeeze

FORMAT = 1
KINDS = ("framework-bug", "user-error", "behaviour-change")
IMPACTS = ("training", "curiosity")
OUTCOMES = ("ok", "raises", "wrong", "crash", "hang")
DEVICES = ("cpu", "cuda")
SCRIPTS = ("repro", "fixed")
DEFAULT_TIMEOUT = 60.0
VARIANTS_FILE = "variants.toml"
TRIGGERS_FILE = "triggers.toml"


def check_format(top: Table) -> None:
    found = top.data.get("format", FORMAT)
    if type(found) is int and found > FORMAT:
        top.fail("format", f"is in format {found}, which is newer than this tool. Upgrade it.")
    if type(found) is not int or found != FORMAT:
        top.fail("format", f"format is {found!r}. Write format = {FORMAT}")


class CheckId(NamedTuple):
    """The one key of a check: in pytest's items, in results and in baselines."""

    case: str
    script: str
    variant: str = ""

    @property
    def name(self) -> str:
        """The `case` of its result, so that a reader of format 1 keeps variants apart."""
        return f"{self.case}[{self.variant}]" if self.variant else self.case

    @staticmethod
    def named(name: str, script: str = "repro") -> "CheckId":
        case, bracket, variant = name.partition("[")
        if bracket and variant.endswith("]"):
            return CheckId(case, script, variant[:-1])
        return CheckId(name, script)


@dataclass(frozen=True, kw_only=True)
class Case:
    path: Path
    matrix: Matrix = field(compare=False, repr=False)  # the releases on which it is measured
    title: str
    kind: str  # in a suite it may be empty, as may the explanation
    explanation: str
    is_guard: bool = False  # it has no fixed.py, which only a suite allows
    wordings: tuple[str, ...] = ()  # for `explain`, and never judged
    sources: tuple[str, ...] = ()
    closed: tuple[str, ...] = ()  # those of the sources that upstream has closed
    impact: str = ""  # of a bug, if it is more or less than the usual
    tags: tuple[str, ...] = ()
    apis: tuple[str, ...] = ()  # that it is about, beside those of its triggers
    timelines: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)
    earliest: TorchVersion | None = None  # `record` tries nothing older
    until: TorchVersion | None = None
    measured: tuple[TorchVersion, ...] = ()  # on the CPU; if empty, USUAL_RELEASES
    also_measured: tuple[TorchVersion, ...] = ()  # patch releases, on the CPU
    measured_on_cuda: tuple[TorchVersion, ...] = ()
    devices: tuple[str, ...] = DEVICES
    needs: tuple[str, ...] = ()
    threads: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    fresh: bool = False
    preload: tuple[str, ...] = ()  # modules that a fork may find imported already
    symptoms: Mapping[str, Mapping[TorchVersion, str]] = field(default_factory=dict)  # by device

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def case(self) -> "Case":
        return self

    @property
    def has_variants(self) -> bool:
        return (self.path / VARIANTS_FILE).is_file()

    @property
    def link(self) -> str:
        """The first web address among its sources, if there is one."""
        urls = (source for source in self.sources if source.startswith("https://"))
        return next(urls, "").partition(" ")[0]

    @cached_property
    def remedy(self) -> str:
        """One line. A bad triggers.toml gives none of its own, and `lint` and `scan` report it."""
        path, own = self.path / TRIGGERS_FILE, ""
        with suppress(FileError):
            own = Table.parse(read_text(path), path).string("remedy") if path.exists() else ""
        if own:
            return squeeze(own)
        if self.is_guard:
            return "No workaround is known."
        return f"`torchcases show {self.name}` has a workaround."

    @property
    def scripts(self) -> tuple[str, ...]:
        return ("repro",) if self.is_guard else SCRIPTS

    def script(self, which: str) -> Path:
        if self.is_guard and which == "fixed":
            raise FileError(self.path, "is a guard, and has no fixed.py. Its script is repro.py.")
        return self.path / f"{which}.py"

    def source(self, which: str) -> str:
        """Standalone, so with whatever it imports from the catalogue written out."""
        path = self.script(which)
        return standalone(path) if self.has_variants else read_script(path)

    @property
    def uses_library(self) -> bool:
        return self.has_variants and any(uses_library(read_script(self.script(s))) for s in SCRIPTS)

    def digest(self, which: str) -> str:
        """Ties a result to the text that was run, whatever its line endings."""
        return hashlib.sha256(self.source(which).encode()).hexdigest()[:16]

    def has_digest(self, digest: str, which: str) -> bool:
        return digest == self.digest(which)

    def fix_diff(self) -> str:
        """The change from repro.py to fixed.py, as a unified diff. A guard has none."""
        if self.is_guard:
            return ""
        repro, fixed = (read_script(self.script(script)).splitlines() for script in SCRIPTS)
        lines = difflib.unified_diff(repro, fixed, "repro.py", "fixed.py", lineterm="", n=2)
        return "\n".join(lines)

    def entries(self, device: str) -> tuple[Entry, ...]:
        """The device's own entries as case.toml has them, which may be none."""
        return self.timelines.get(device, ())

    def timeline(self, device: str) -> Timeline:
        """The device's own, which may be empty."""
        return self._timeline_of(device)

    def own_or_borrowed(self, device: str) -> Timeline:
        """A GPU's record that only confirms the CPU's gives way to it, which has more releases."""
        timelines = map(self.timeline, (device, *BY_NAME[device].borrows))
        found = next(filter(None, timelines), self.timeline(device))
        on_cpu = self.timeline(CPU.name)
        return found if found is on_cpu or not found.only_confirms(on_cpu) else on_cpu

    @cached_property
    def _timeline_of(self) -> Callable[[str], Timeline]:
        return cache(self._make_timeline)

    def _make_timeline(self, device: str) -> Timeline:
        entries, measured = self.entries(device), self.measured_on_cuda
        if device == CPU.name:
            measured = (*(self.measured or USUAL_RELEASES), *self.also_measured)
        # These keys are ignored where the device has no entries.
        measured = tuple(sorted(set(measured))) if entries else ()
        spans = spans_of(entries, measured, self.matrix, device, self.until)
        return Timeline(device, spans, measured, self.earliest, self.until)
