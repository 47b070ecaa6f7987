"""A case: two scripts, and a timeline of what each release does with them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from torchcases.model.versions import TorchVersion
from torchcases.util.files import read_script

FORMAT = 1
KINDS = ("framework-bug", "user-error", "behaviour-change")
OUTCOMES = ("ok", "raises", "wrong", "crash", "hang")
DEVICES = ("cpu", "cuda")
SCRIPTS = ("repro", "fixed")
DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True, kw_only=True)
class Expected:
    """What one script does. An empty field is not judged."""

    outcomes: tuple[str, ...] = ("ok",)
    type: str = ""
    message: str = ""
    at: str = ""
    warns: str = ""
    bug: bool = False
    link: str = ""

    @property
    def is_erratic_bug(self) -> bool:
        """Its outcome differs from one process to the next."""
        return self.bug and len(self.outcomes) > 1

    def describe(self) -> str:
        words = [" or ".join(self.outcomes), self.type]
        words += [f'"{self.message}"'] if self.message else []
        words += [f"at `{self.at}`"] if self.at else []
        words += [f'and warns "{self.warns}"'] if self.warns else []
        words += ["(a known bug)"] if self.bug else []
        return " ".join(filter(None, words))


@dataclass(frozen=True, kw_only=True)
class Entry(Expected):
    """What repro.py does from `since` until the next entry, and what fixed.py does meanwhile."""

    since: TorchVersion
    reported: bool = False
    fixed: Expected = Expected()


@dataclass(frozen=True, kw_only=True)
class Case:
    path: Path
    title: str
    kind: str
    explanation: str
    wordings: tuple[str, ...] = ()  # for `explain`, and never judged
    sources: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    timelines: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)
    earliest: TorchVersion | None = None  # `record` tries nothing older
    until: TorchVersion | None = None
    also_measured: tuple[TorchVersion, ...] = ()  # on the CPU, beside the matrix's releases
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

    def script(self, which: str) -> Path:
        return self.path / f"{which}.py"

    def source(self, which: str) -> str:
        return read_script(self.script(which))

    def digest(self, which: str) -> str:
        """Ties a result to the text that was run, whatever its line endings."""
        return hashlib.sha256(self.source(which).encode()).hexdigest()[:16]

    def timeline(self, device: str) -> tuple[Entry, ...]:
        """The device's own entries, which may be none."""
        return self.timelines.get(device, ())
