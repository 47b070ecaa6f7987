"""What a case or a variant does on each release, and when its bugs were fixed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from torchcases.model.matrix import AskedRelease, Matrix
from torchcases.model.versions import TorchVersion, in_words

_SILENT = frozenset({"wrong", "wrong gradient"})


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

    @property
    def is_silent(self) -> bool:
        """Its result may be wrong, with no error to say so."""
        return not _SILENT.isdisjoint(self.outcomes)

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
class Span(Entry):
    """An entry with the releases on which it holds. A variant's outcomes are its states."""

    last: TorchVersion  # the newest release on which it was measured
    ends: TorchVersion | None  # where it stops holding, or None if it still does
    releases: tuple[TorchVersion, ...]  # the listed ones, or else its measured patch releases
    unmeasured: tuple[TorchVersion, ...]  # listed releases before its end, on which it never ran
    wrong_is_warning: bool = False  # its script's check fails for a warning, not for a value

    @property
    def symptoms(self) -> tuple[str, ...]:
        """Its outcomes, as a reader is told of them."""
        if not self.wrong_is_warning:
            return self.outcomes
        return tuple("warns" if each in _SILENT else each for each in self.outcomes)

    @property
    def is_silent(self) -> bool:
        return super().is_silent and not self.wrong_is_warning

    @property
    def first_to_last(self) -> str:
        return f"{self.since} to {self.last}" if self.last > self.since else str(self.since)

    @property
    def when(self) -> str:
        is_open = self.ends is None and all(each < self.last for each in self.unmeasured)
        text = f"{self.since} onwards" if is_open else self.first_to_last
        return f"{text} (not measured on {in_words(self.unmeasured)})" if self.unmeasured else text


@dataclass(frozen=True, eq=False)
class Timeline:
    """A subject's spans on one device, oldest first. It is false if there are none."""

    device: str
    spans: tuple[Span, ...]
    releases: tuple[TorchVersion, ...]  # on which it was measured, oldest first
    earliest: TorchVersion | None = None
    until: TorchVersion | None = None

    def __iter__(self) -> Iterator[Span]:
        return iter(self.spans)

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, position: int) -> Span:
        return self.spans[position]

    def at(self, version: TorchVersion) -> Span | None:
        """The span in force, whether or not it was measured there. None if none applies."""
        return None if self.has_ended(version) else entry_at(self.spans, version)

    def measured_at(self, version: TorchVersion) -> Span | None:
        return self.at(version) if self.was_measured(version) else None

    def was_measured(self, version: TorchVersion) -> bool:
        return version in self._measured

    @cached_property
    def _measured(self) -> set[TorchVersion]:
        return {*self.releases, *(span.since for span in self)}

    def has_ended(self, version: TorchVersion) -> bool:
        return self.until is not None and version.has_reached(self.until)

    def knows(self, version: TorchVersion) -> bool:
        """Whether `at` rests on a run there, on a report, or on the case's own bounds."""
        if self.was_measured(version) or self.has_ended(version):
            return True
        if self.earliest and version < self.earliest:
            return True
        return bool(self) and (self.at(version) or self[0]).reported

    def stand_in(self, release: AskedRelease) -> TorchVersion | None:
        """The release itself if it was measured, else the nearest known one of its minor."""
        if self.was_measured(release.asked):
            return release.asked
        known = filter(self.knows, {release.listed, *self._measured})
        same_minor = sorted(v for v in known if v.minor == release.asked.minor and not v.night)
        later = (version for version in same_minor if version >= release.asked)
        return next(later, max(same_minor, default=None))

    def last_measured(self, version: TorchVersion) -> TorchVersion | None:
        """The newest build up to `version` on which it was measured."""
        return max((each for each in self._measured if each <= version), default=None)

    def possible_on(
        self, version: TorchVersion, known: Sequence[TorchVersion], *, mid_cycle: bool = False
    ) -> list[Span | None]:
        """For judging a build. Between two `known` releases it may do as either does.

        The span in force comes first, and None means that the subject may not apply.
        `mid_cycle` is for a source build, which bears the number of a release that is to come.
        """
        current, release = self.at(version), TorchVersion(version.release)
        spans = [current]
        this_cycle = [span for span in self if span.since.release == version.release]
        # A dated entry says on which night its change came, so a nightly needs no allowance.
        is_dated = any(span.since.night for span in this_cycle)
        if mid_cycle or (version.night and any(release <= each for each in known) and not is_dated):
            # Each change of this cycle may have come before the build was made, or after.
            if this_cycle:
                earlier = self.spans[: self.spans.index(this_cycle[0])]
                spans += [earlier[-1] if earlier else None, *this_cycle]
            version = release
        above = next((each for each in known if each > version), None)
        if not above or version.night or version in known or (current and current.since == version):
            return list(dict.fromkeys(spans))
        # The change that a later entry records may have come with this very release.
        spans += [span for span in self if version < span.since <= above]
        if self.has_ended(above):
            spans.append(None)
        return list(dict.fromkeys(spans))

    def only_confirms(self, other: "Timeline") -> bool:
        """Whether it is all measured, and does as `other` does on each of its releases."""

        def kind(span: Span | None) -> object:
            return span and (span.outcomes, span.bug)

        is_measured = bool(self) and not any(span.reported for span in self)
        return is_measured and all(kind(self.at(v)) == kind(other.at(v)) for v in self._measured)

    def fix_of(self, bug: Span) -> Span | None:
        """The first later span in which torch is no longer at fault."""
        return next((span for span in self if span.since > bug.since and not span.bug), None)

    def outlook(self, bug: Span) -> str:
        """When it was fixed, in words."""
        if (fix := self.fix_of(bug)) is None:
            return "no fix is recorded"
        if fix.reported:
            return f"reported as fixed in {fix.since}"
        return (
            f"fixed in {fix.since} or before" if self.gap_before(fix) else f"fixed in {fix.since}"
        )

    def gap_before(self, span: Span) -> list[TorchVersion]:
        """The releases that were not measured, and with which its change may have come."""
        before = next((each for each in self if each.ends == span.since), None)
        return [v for v in before.unmeasured if v > before.last] if before else []

    def whole_bug(self, bug: Span) -> Span:
        """`bug`, joined with the bugs that it touches."""
        bugs = joined(span for span in self if span.bug)
        return next(each for each in reversed(bugs) if each.since <= bug.since)


def spans_of(
    entries: Sequence[Entry],
    measured: Sequence[TorchVersion],
    matrix: Matrix,
    device: str,
    until: TorchVersion | None = None,
) -> tuple[Span, ...]:
    """A reported entry claims every listed release, and any other only those in `measured`."""
    spans = []
    for entry, end in zip(entries, [*(each.since for each in entries[1:]), until], strict=False):
        claimed = sorted({entry.since, *(matrix.releases if entry.reported else measured)})
        inside, listed = (
            tuple(v for v in versions if entry.since <= v and (end is None or v < end))
            for versions in (claimed, matrix.listed(device))
        )
        releases = tuple(v for v in inside if v in matrix.releases)
        spans.append(
            Span(
                **vars(entry),
                last=inside[-1],
                ends=end,
                releases=releases or tuple(v for v in inside if not v.night),
                unmeasured=tuple(v for v in listed if v not in inside),
            )
        )
    return tuple(spans)


_AnyEntry = TypeVar("_AnyEntry", bound=Entry)


def entry_at(entries: Sequence[_AnyEntry], version: TorchVersion) -> _AnyEntry | None:
    """The entry in force. A nightly counts as its release, unless an entry dates that cycle."""
    if not any(e.since.night and e.since.release == version.release for e in entries):
        version = TorchVersion(version.release)
    return next((entry for entry in reversed(entries) if entry.since <= version), None)


def joined(spans: Iterable[Span]) -> list[Span]:
    """Spans that touch become one, which has the first one's entry."""
    found: list[Span] = []
    for span in spans:
        if found and found[-1].ends == span.since:
            found[-1] = replace(
                found[-1],
                last=span.last,
                ends=span.ends,
                releases=found[-1].releases + span.releases,
                unmeasured=found[-1].unmeasured + span.unmeasured,
            )
        else:
            found.append(span)
    return found
