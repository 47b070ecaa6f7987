"""What goes wrong on which releases of one device, in words, and how that is known."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME
from torchcases.model.timeline import Expected, Span, Timeline, joined
from torchcases.model.versions import TorchVersion, in_words
from torchcases.site.variant_sets import SetFailure
from torchcases.util.text import shorten
from torchcases.variants.states import OK, REFUSES

_WORDS = {
    "wrong": "a wrong result",
    "wrong gradient": "a wrong gradient",
    "raises": "an error",
    "raises in backward": "an error in backward",
    "breaks down": "an internal error",
    "crash": "a crash",
    "hang": "a hang",
    "warns": "a warning",
    REFUSES: "a refusal",
}


@dataclass(frozen=True, kw_only=True)
class Stretch:
    device: str
    what: str
    when: str
    outlook: str
    known: frozenset[TorchVersion]  # on which it was measured, or is reported
    assumed: frozenset[TorchVersion] = frozenset()  # listed ones on which it should hold too
    fixed_by: TorchVersion | None = None  # a patch whose x.y.0 was not measured, and may have it
    may_be_older: bool
    message: str = ""
    is_bug: bool
    is_silent: bool
    is_reported: bool = False
    fix_fails: bool = False

    def holds_on(self, release: TorchVersion) -> bool:
        return release in self.known or release in self.assumed

    def touches(self, release: TorchVersion) -> bool:
        """Whether it holds there, or may on another patch of that minor."""
        return release.minor in self._minors

    @cached_property
    def _minors(self) -> set[str]:
        return {each.minor for each in (*self.known, *self.assumed, self.fixed_by) if each}

    def was_measured_on(self, release: TorchVersion) -> bool:
        return release in self.known and not self.is_reported

    def caveat(self, release: TorchVersion) -> str:
        """For a release that it touches."""
        if release in self.known:
            return ""
        if release in self.assumed:
            return "Not measured on this release."
        if patches := same_minor(self.known, release):
            return f"On {in_words(patches)}, but not on {release}."
        return f"Not on {self.fixed_by}, but the patches before it were not measured."

    def caveats(self, releases: Iterable[TorchVersion]) -> dict[str, list[TorchVersion]]:
        found = defaultdict(list)
        for release in filter(self.touches, releases):
            if text := self.caveat(release):
                found[text].append(release)
        return found


def same_minor(versions: Iterable[TorchVersion], release: TorchVersion) -> list[TorchVersion]:
    return sorted(each for each in versions if each.minor == release.minor)


def releases_of(span: Span, timeline: Timeline) -> set[TorchVersion]:
    """All on which it was measured or is reported, with the patches that the matrix leaves out."""
    versions = {span.since, *span.releases, *timeline.releases}
    if span.reported and span.ends:  # a report of a fix in x.y.1 says that x.y.0 lacks it
        versions.add(TorchVersion((*span.ends.release[:2], 0)))
    return {each for each in versions if not each.night and timeline.at(each) is span}


def describe_symptoms(symptoms: Iterable[str]) -> str:
    present = set(symptoms)
    return " or ".join(words for symptom, words in _WORDS.items() if symptom in present)


def stretches_of_case(case: Case) -> Iterator[Stretch]:
    for timeline in map(case.timeline, case.devices):
        for _, alike in groupby(timeline, _kind):
            spans = list(alike)
            if _is_problem(spans[0], case):
                yield _stretch(spans, timeline, case)


def _kind(span: Span) -> object:
    """Spans that differ in their wording alone are one stretch."""
    return span.outcomes, span.bug, span.reported, bool(span.warns), span.fixed


def _is_problem(span: Span, case: Case) -> bool:
    if case.kind == "framework-bug":  # an error that rightly refuses is its repair
        return span.bug
    return span.outcomes != (OK,) or bool(span.warns)


def _stretch(spans: Sequence[Span], timeline: Timeline, case: Case) -> Stretch:
    (whole,), last = joined(spans), spans[-1]
    known = frozenset(version for span in spans for version in releases_of(span, timeline))
    in_force = {each for each in case.matrix.releases if timeline.at(each) in spans}
    what = describe_symptoms(whole.outcomes)
    if whole.outcomes == ("wrong",) and case.kind == "behaviour-change":
        what = "a different result"
    if whole.warns:
        what = f"{what} and a warning" if what else "a warning"
    has_one_wording = len({(span.message, span.warns) for span in spans}) == 1
    return Stretch(
        device=timeline.device,
        what=what,
        when=_when(whole, timeline, known),
        outlook=_outlook(last, timeline, case.matrix.latest),
        may_be_older=_may_be_older(spans[0], timeline),
        known=known,
        assumed=frozenset(in_force - known),
        fixed_by=_fixed_by(last, timeline),
        message=shorten(whole.message or whole.warns, 160) if has_one_wording else "",
        is_bug=whole.bug,
        is_silent=whole.is_silent,
        is_reported=whole.reported,
        fix_fails=whole.fixed != Expected(),
    )


def _fixed_by(span: Span, timeline: Timeline) -> TorchVersion | None:
    fix = timeline.fix_of(span) if span.bug else None
    if fix is None or fix.since != span.ends or fix.reported:
        return None
    first_patch = TorchVersion((*fix.since.release[:2], 0))
    return fix.since if first_patch < fix.since and not timeline.was_measured(first_patch) else None


def _may_be_older(span: Span, timeline: Timeline) -> bool:
    """A GPU's record often starts where someone first looked, and not where the bug did."""
    return span.bug and BY_NAME[timeline.device].is_gpu and span is timeline[0]


def when_in_words(span: Span, timeline: Timeline) -> str:
    return _when(span, timeline, releases_of(span, timeline))


def _when(span: Span, timeline: Timeline, known: Iterable[TorchVersion]) -> str:
    """A GPU was measured on few releases, so each is named, and none is implied."""
    versions = sorted(known) or [span.since]
    if BY_NAME[timeline.device].is_gpu and not span.reported:
        return ", ".join(map(str, versions))
    return replace(span, last=max(span.last, versions[-1])).when


def _outlook(span: Span, timeline: Timeline, newest: TorchVersion) -> str:
    following = next((each for each in timeline if each.since == span.ends), None)
    if span.ends is None and span.last < newest and BY_NAME[timeline.device].is_gpu:
        return "no later release was measured"
    if span.bug:  # only the last stretch of a bug says when it was fixed
        return "" if following and following.bug else timeline.outlook(span)
    if following and following.outcomes == (OK,) and not following.warns:
        return f"{'reported to work' if following.reported else 'works'} on {following.since}"
    return ""


def stretches_of_failures(failures: Iterable[SetFailure]) -> list[Stretch]:
    """One for each device and run of releases. Failures that overlap are taken together."""
    runs: list[list[SetFailure]] = []
    for failure in sorted(failures, key=lambda each: (each.timeline.device, each.releases[0])):
        if runs and any(_overlaps(each, failure) for each in runs[-1]):
            runs[-1].append(failure)
        else:
            runs.append([failure])
    return [_stretch_of_run(run) for run in runs]


def _overlaps(earlier: SetFailure, later: SetFailure) -> bool:
    is_same_device = earlier.timeline.device == later.timeline.device
    return is_same_device and later.releases[0] <= earlier.releases[-1]


def _is_assumed(failure: SetFailure, version: TorchVersion) -> bool:
    timeline = failure.timeline
    return not timeline.was_measured(version) and timeline.at(version) == failure.span


def _stretch_of_run(run: Sequence[SetFailure]) -> Stretch:
    known = sorted({version for failure in run for version in failure.releases})
    last = max(run, key=lambda failure: failure.releases[-1])
    listed = last.variants.example.case.matrix.releases
    when = replace(last.span, since=known[0], last=known[-1]).first_to_last
    return Stretch(
        device=last.timeline.device,
        what=describe_symptoms(symptom for failure in run for symptom in failure.span.symptoms),
        when=", ".join(map(str, known)) if BY_NAME[last.timeline.device].is_gpu else when,
        outlook=_outlook(last.span, last.timeline, max(listed)),
        may_be_older=_may_be_older(run[0].span, run[0].timeline),
        known=frozenset(known),
        assumed=frozenset(v for v in listed if v > known[-1] and _is_assumed(last, v)),
        fixed_by=_fixed_by(last.span, last.timeline),
        is_bug=last.span.bug,
        is_silent=any(failure.span.is_silent for failure in run),
    )
