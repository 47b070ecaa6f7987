"""What is wrong with one release, by the timelines."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from torchcases.diff.changes import is_silent, next_sound
from torchcases.model.case import Case, Entry
from torchcases.model.expectation import Span, entry_at, has_ended, spans
from torchcases.model.versions import TorchVersion
from torchcases.site.data import SiteData
from torchcases.site.variant_sets import SILENT, VariantSet
from torchcases.variants.history import Range, describe
from torchcases.variants.question import Variant
from torchcases.variants.states import FAILURES
from torchcases.variants.triage import Ruling

_NO_FIX = "no fix is recorded"


@dataclass(frozen=True)
class Problem:
    """A case that does not work on the release."""

    case: Case
    device: str
    span: Span
    is_measured: bool  # on this very release

    @property
    def outlook(self) -> str:
        return outlook(self.case, self.device, self.span.entry)


@dataclass(frozen=True)
class _Failure:
    variants: VariantSet
    device: str
    range: Range
    later: Sequence[Range]


@dataclass(frozen=True)
class FailureGroup:
    """Variants that fail on the release, most likely for one cause."""

    failures: Sequence[_Failure]
    ruling: Ruling | None

    @property
    def example(self) -> Variant:
        return self.failures[0].variants.variants[0]

    @property
    def device(self) -> str:
        return self.failures[0].device

    @property
    def apis(self) -> list[str]:
        return list(dict.fromkeys(each.variants.api for each in self.failures))

    @property
    def size(self) -> int:
        return sum(len(each.variants.variants) for each in self.failures)

    @property
    def is_silent(self) -> bool:
        return any(each.range.states & SILENT for each in self.failures)

    @property
    def failure(self) -> str:
        return describe({state for each in self.failures for state in each.range.states & FAILURES})

    @property
    def releases(self) -> str:
        ranges = [each.range for each in self.failures]
        first, last = min(each.first for each in ranges), max(each.last for each in ranges)
        return Range(first, last, frozenset()).releases

    @property
    def outlook(self) -> str:
        fix = _fix(self.failures[0])
        return f"gone in {fix}" if fix else _NO_FIX


@dataclass(frozen=True)
class Bugs:
    problems: Sequence[Problem]
    triaged: Sequence[FailureGroup]
    untriaged: Sequence[FailureGroup]

    @property
    def cases(self) -> int:
        return len({problem.case.name for problem in self.problems})


class ReleasePage:
    def __init__(self, version: TorchVersion, known: SiteData) -> None:
        self.version, self.name = version, known.releases[version]
        problems, findings = list(_problems(version, known)), _findings(version, known.buggy_sets)
        self.silent, self.loud = (_bugs(problems, findings, silent) for silent in (True, False))
        self.pitfalls = [p for p in problems if is_silent(p.span.entry) and not p.span.entry.bug]
        self.failing = sum(finding.size for finding in findings if finding.device == "cpu")
        self.tried = sum(api.tried[version] for api in known.apis.values())
        runs = (run for each in known.grid.columns if each.version == version for run in each.runs)
        self.surprises = sum(len(run.surprises) for run in runs)


def outlook(case: Case, device: str, entry: Entry) -> str:
    """When torch's bug ends; nothing, if the entry is no bug."""
    if not entry.bug:
        return ""
    sound = next_sound(case.timeline(device), entry)
    if sound is None:
        return _NO_FIX
    return f"reported as fixed in {sound.since}" if sound.reported else f"fixed in {sound.since}"


def _bugs(problems: Sequence[Problem], findings: Sequence[FailureGroup], silent: bool) -> Bugs:
    own = [finding for finding in findings if finding.is_silent == silent]
    return Bugs(
        [p for p in problems if p.span.entry.bug and is_silent(p.span.entry) == silent],
        [finding for finding in own if finding.ruling],
        [finding for finding in own if not finding.ruling],
    )


def _problems(version: TorchVersion, known: SiteData) -> Iterator[Problem]:
    for case in known.cases:
        for device in case.devices:
            entry = None if has_ended(case, version) else entry_at(case.timeline(device), version)
            if entry and (entry.bug or is_silent(entry)):
                span = next(s for s in spans(case, device, known.matrix) if s.entry is entry)
                was_run = version == entry.since or version in known.matrix.listed(device)
                yield Problem(case, device, span, was_run and not entry.reported)


def _findings(version: TorchVersion, sets: Sequence[VariantSet]) -> list[FailureGroup]:
    groups: dict[tuple[Ruling | None, str, Hashable], list[_Failure]] = defaultdict(list)
    for failure in _failures(version, sets):
        # A ruling is about the newest failure. An earlier one may have had another cause.
        ruling = None if failure.later else failure.variants.ruling
        alike = None if ruling else (failure.variants.case.name, failure.range, _fix(failure))
        groups[ruling, failure.device, alike].append(failure)
    return [FailureGroup(failures, ruling) for (ruling, *_), failures in groups.items()]


def _failures(version: TorchVersion, sets: Sequence[VariantSet]) -> Iterator[_Failure]:
    for variants in sets:
        for device, ranges in variants.history.ranges.items():
            for number, each in enumerate(ranges):
                if each.states & FAILURES and each.first <= version <= each.last:
                    yield _Failure(variants, device, each, ranges[number + 1 :])


def _fix(failure: _Failure) -> TorchVersion | None:
    return next((each.first for each in failure.later if not each.states & FAILURES), None)
