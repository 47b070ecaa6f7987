"""The parts of a case's page: how its timeline is known, and what its scripts printed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME
from torchcases.model.results import Result
from torchcases.site.data import SiteData
from torchcases.site.grid import Row
from torchcases.site.stretches import when_in_words
from torchcases.util.text import count


def evidence(row: Row, known: SiteData) -> str:
    case, device = row.case, row.device
    ran = {run.build.version for run, seen in row.seen if seen.observed}
    measured = _measured(case, device, known)
    timeline = case.timeline(device)
    reported = [when_in_words(span, timeline) for span in timeline if span.reported]
    sentences = [measured] if measured else []
    if ran:
        sentences.append(f"Run for this site on {count(len(ran), 'build')}: see the output below.")
    if not sentences:
        sentences.append("Never measured." if reported else "Nothing is recorded.")
    if reported:
        sentences.append(f"What is said of {' and of '.join(reported)} was only reported.")
    elif not measured and not ran and any(map(case.timeline, BY_NAME[device].borrows)):
        sentences.append("It may behave as on the CPU.")
    return " ".join(sentences)


def _measured(case: Case, device: str, known: SiteData) -> str:
    timeline = case.timeline(device)
    spans = (span for span in timeline if not span.reported)
    versions = sorted({*timeline.releases, *(span.since for span in spans)})
    names = [str(v) for v in versions if v in known.releases and timeline.at(v)]
    others = [str(v) for v in versions if v not in known.releases]
    if len(names) > 5:
        listed = f"{len(names)} releases from {names[0]} to {names[-1]}"
    else:
        listed = ", ".join(names)
    places = ", and on ".join(filter(None, [listed, ", ".join(others)]))
    if not places:
        return ""
    if BY_NAME[device].is_gpu:
        return f"Measured on {places}. Another release or card may differ."
    return f"Measured on {places}."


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
        digests = {script: row.case.digest(script) for script in row.case.scripts}
        for run, result in row.seen:
            if (seen := result.observed) is None:
                continue
            stale = result.digest not in ("", digests.get(result.script))
            surprise = result.fails(run.strict)
            said = _VOLATILE.sub("", "\n".join([seen.message, seen.output, *seen.warnings]))
            judged = result.verdict, result.reason, result.note, result.loose, surprise
            key = row.device, result.script, stale, judged, seen.outcome, seen.type, seen.at, said
            group = groups.setdefault(key, Output(result, row.device, surprise, stale))
            group.result = result
            if run.build.version not in group.builds:
                group.builds.append(run.build.version)
    return sorted(groups.values(), key=lambda o: (not o.surprise, o.result.script != "repro"))
