"""What the scripts really printed, once for all the builds that printed the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from torchcases.model.results import Result
from torchcases.site.grid import Row, is_surprise

_VOLATILE = re.compile(r"0x[0-9a-fA-F]{4,}|(?:/[\w.+@-]+){2,}(?::\d+)?")
# Where the build and the case lay on the machine that ran them is no news to a reader.
_FOLDERS = re.compile(
    r"""(?<![^\s"(])/[^\s"]*/(?:site-packages/|(?=python3\.\d+/(?!site-)|(?:repro|fixed)\.py))"""
)


@dataclass
class Output:
    """`result` is from the last of `builds`; the others differ in paths and frames alone."""

    result: Result
    device: str
    surprise: bool
    stale: bool  # the script has changed since it ran
    builds: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        seen = self.result.observed
        assert seen is not None
        parts = [seen.output.strip(), *seen.warnings, seen.traceback.strip() or seen.message]
        return _FOLDERS.sub("", "\n".join(filter(None, parts)))

    @property
    def where(self) -> str:
        if len(self.builds) <= 3:
            return ", ".join(self.builds)
        return f"{len(self.builds)} builds from {self.builds[0]} to {self.builds[-1]}"


def outputs(rows: Sequence[Row]) -> list[Output]:
    """Surprises first, then repro.py before fixed.py, each in order of release."""
    groups: dict[tuple[object, ...], Output] = {}
    for row in rows:
        digests = {script: row.case.digest(script) for script in ("repro", "fixed")}
        for run, result in row.seen:
            if (seen := result.observed) is None:
                continue
            stale = result.digest not in ("", digests.get(result.script))
            surprise = is_surprise(run, result)
            said = _VOLATILE.sub("", "\n".join([seen.message, seen.output, *seen.warnings]))
            judged = result.verdict, result.reason, result.note, result.loose, surprise
            key = row.device, result.script, stale, judged, seen.outcome, seen.type, seen.at, said
            group = groups.setdefault(key, Output(result, row.device, surprise, stale))
            group.result = result
            if run.build.version not in group.builds:
                group.builds.append(run.build.version)
    return sorted(groups.values(), key=lambda o: (not o.surprise, o.result.script != "repro"))
