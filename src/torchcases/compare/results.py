"""What a comparison found, and its JSON file."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from torchcases.errors import Exit
from torchcases.model.results import BuildRecord
from torchcases.util.files import write_text
from torchcases.util.text import inert_json

if TYPE_CHECKING:
    from torchcases.worker.watching.log import CallPlace

FORMAT = 1
# The changes that are of the whole program. The others are those of a hunt.
TEST, LOSS, OUTPUT = "test", "loss", "output"


@dataclass(kw_only=True)
class Located:
    file: str = ""
    line: int | None = None
    within: str = ""  # a library's file and line, if the call stands there
    module: str = ""  # its path in the model

    def put_at(self, place: CallPlace) -> None:
        vars(self).update(place)

    @property
    def where(self) -> str:
        parts = [f"{self.file}:{self.line}" if self.line else self.file]
        parts += [f"in {self.module}"] if self.module else []
        return ", ".join([*parts, *([f"by {self.within}"] if self.within else [])])


@dataclass(kw_only=True)
class ProgramDifference(Located):
    id: str  # shared by the lines that have one API and one change
    api: str
    change: str
    good: str
    bad: str
    reason: str = ""
    operands: list[str] = field(default_factory=list)
    script: str | None = None
    cases: list[str] = field(default_factory=list)
    explanation: str = ""  # what `explain` says of an error


@dataclass(kw_only=True)
class NotCompared(Located):
    what: str
    reason: str


@dataclass(frozen=True)
class Cost:
    """Time or memory."""

    good: list[float]  # of each run
    bad: list[float]
    ratio: float  # of the medians, bad to good
    verdict: str  # "more", "less" or "same", by the spread; "unknown" with too few runs


@dataclass(kw_only=True)
class SlowerCalls(Located):
    api: str
    good: float  # seconds in a watched run
    bad: float


@dataclass
class ProgramComparison:
    good: BuildRecord
    bad: BuildRecord
    device: str
    calls: int = 0  # that were made again on both builds
    lines: int = 0  # at which those stand
    steps: int = 0
    is_cut_off: bool = False
    is_complete: bool = False
    differences: list[ProgramDifference] = field(default_factory=list)
    not_compared: list[NotCompared] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: Cost | None = None
    peak_mib: Cost | None = None
    slower: list[SlowerCalls] = field(default_factory=list)

    @property
    def exit_code(self) -> Exit:
        if not self.is_complete:
            return Exit.INTERRUPTED
        if self.differences:
            return Exit.SURPRISE
        return Exit.CANNOT_RUN if self.not_compared else Exit.OK

    def write(self, path: Path) -> None:
        ratios = {
            "time_ratio": self.seconds and round(self.seconds.ratio, 3),
            "memory_ratio": self.peak_mib and round(self.peak_mib.ratio, 3),
        }
        write_text(path, inert_json({"format": FORMAT, **asdict(self), **ratios}) + "\n")
