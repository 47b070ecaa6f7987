"""What a hunt found, and its JSON file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from torchcases.errors import Exit, FileError
from torchcases.hunt import changes
from torchcases.hunt.findings import VERDICTS, HuntFinding
from torchcases.model.devices import CPU
from torchcases.model.results import SIZE_LIMIT, BuildRecord, Verdict, build_from_json
from torchcases.util.files import read_text, write_text
from torchcases.util.text import inert_json

FORMAT = 1
HUNTS = ("fixed", "tonight")  # those of one night, by their seeds
# A silently wrong number is worse than an error, which its user at least sees.
_KINDS = (
    *(changes.VALUE, changes.GRADIENT, changes.INPUT, changes.CRASH, changes.HANG, changes.RAISES),
    *(changes.ACCEPTS, changes.SHAPE, changes.DTYPE, changes.MEMORY, changes.WARNING),
    changes.VARIES,
)


@dataclass
class HuntReport:
    good: BuildRecord
    bad: BuildRecord
    good_device: str
    bad_device: str
    seed: int
    shard: str
    subjects: int = 0
    draws: int = 0
    refused: int = 0  # by both builds
    is_complete: bool = False
    findings: list[HuntFinding] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)

    @property
    def good_label(self) -> str:
        return self._label(self.good, self.good_device)

    @property
    def bad_label(self) -> str:
        return self._label(self.bad, self.bad_device)

    def _label(self, build: BuildRecord, device: str) -> str:
        return build.version if self.bad_device == CPU.argument else f"{build.version} on {device}"

    def worst_first(self) -> list[HuntFinding]:
        return sorted(
            self.findings,
            key=lambda each: (VERDICTS.index(each.verdict), _KINDS.index(each.change), each.id),
        )

    def failing(self, *, strict: bool = False) -> list[HuntFinding]:
        return [each for each in self.worst_first() if each.fails(strict)]

    @property
    def has_compared_all(self) -> bool:
        return self.is_complete and self.draws > self.refused

    @property
    def exit_code(self) -> Exit:
        if self.failing():
            return Exit.SURPRISE
        return Exit.OK if self.has_compared_all else Exit.CANNOT_RUN

    def write(self, path: Path) -> None:
        findings = [asdict(each) for each in self.worst_first()]
        data = {"format": FORMAT, **asdict(self), "findings": findings}
        write_text(path, inert_json(data) + "\n")

    @staticmethod
    def read(path: Path) -> "HuntReport":
        try:
            data = dict(json.loads(read_text(path, SIZE_LIMIT)))
            if (written_in := data.pop("format")) != FORMAT:
                raise FileError(path, f"is in format {written_in}, newer than this tool. Upgrade.")
            data["findings"] = [
                HuntFinding(**each | {"verdict": Verdict(each["verdict"])})
                for each in data["findings"]
            ]
            data |= {side: build_from_json(data[side]) for side in ("good", "bad")}
            return HuntReport(**data)
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
            remedy = "Make one with `torchcases hunt --json FILE`."
            raise FileError(path, f"has no findings of a hunt ({error}). {remedy}") from None
