"""The catalogue's files of judgement: triage.toml and excluded.toml. No command writes them."""

import re
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from torchcases.errors import FileError
from torchcases.model.case import Case
from torchcases.model.load import case_folders
from torchcases.model.table import Table
from torchcases.model.timeline import Span, Timeline
from torchcases.model.versions import TorchVersion
from torchcases.util.files import read_text

BUG, INTENDED, DROPPED = "bug", "intended", "dropped"
NO_REPORT = "no report found"


@dataclass(frozen=True)
class Ruling:
    """What some variants' failures mean, or why those variants are not run."""

    kind: str
    text: str
    link: str
    before: TorchVersion | None  # a drop holds only for older releases
    patterns: tuple[str, ...]
    table: Table = field(repr=False, compare=False)
    regex: re.Pattern[str] = field(repr=False, compare=False)
    case_name: str = ""
    case: Case | None = field(default=None, repr=False, compare=False)  # if that name loads

    @property
    def bug(self) -> Hashable:
        """The same for the rulings that name one case."""
        return self.case_name or self

    def has_bug_on(self, version: TorchVersion, device: str) -> bool:
        """Whether its case has."""
        span = self.case.own_or_borrowed(device).at(version) if self.case else None
        return span is not None and span.bug

    def overlaps(self, failure: Span, device: str) -> bool:
        """Whether its case has a bug on a release of that span."""
        releases = {failure.since, *failure.releases, failure.last}
        return any(self.has_bug_on(version, device) for version in releases)


class Rulings:
    """Those that name one variant, which may have failed for several causes over time.

    A ruling with a case explains the failures that overlap that case's bug. The first ruling
    without a case explains the rest.
    """

    def __init__(self, rulings: tuple[Ruling, ...]) -> None:
        self._with_case = [ruling for ruling in rulings if ruling.case]
        self.general = next((ruling for ruling in rulings if not ruling.case_name), None)
        self.applied_to = cache(self._applied_to)

    def on(self, failure: Span, version: TorchVersion, device: str) -> Ruling | None:
        """One span may hold two bugs in turn, so a case with a bug on `version` comes first."""
        overlapping = [each for each in self._with_case if each.overlaps(failure, device)]
        exact = [each for each in overlapping if each.has_bug_on(version, device)]
        return next(iter(exact or overlapping), self.general)

    def _applied_to(self, timeline: Timeline) -> Timeline:
        """The same, but an intended failure is no bug."""
        if self.general is None or self.general.kind != INTENDED:
            return timeline
        spans = (
            replace(span, bug=False)
            if self.on(span, span.last, timeline.device) is self.general
            else span
            for span in timeline
        )
        return replace(timeline, spans=tuple(spans))


class Triage:
    def __init__(self, catalogue: Path, load: Callable[[Path], Case]) -> None:
        self.path = catalogue / "triage.toml"
        top = _read(self.path)
        top.allow([BUG, INTENDED, DROPPED])
        rulings = (_ruling(kind, table) for kind in top.data for table in top.tables(kind))
        self.rulings = [self._with_its_case(ruling, load) for ruling in rulings]
        self.rulings_on, self._shared = cache(self._rulings_on), cache(Rulings)
        self._dropped = cache(self._dropped_on)

    @cached_property
    def case_folders(self) -> dict[str, Path]:
        """By name, the cases that a ruling can name: those beside the catalogue."""
        return {folder.name: folder for folder in case_folders(self.path.parents[1])}

    def _with_its_case(self, ruling: Ruling, load: Callable[[Path], Case]) -> Ruling:
        """A case that is unknown or bad explains nothing, and `lint` reports it."""
        if ruling.case_name and ruling.case_name in self.case_folders:
            with suppress(FileError):
                case = load(self.case_folders[ruling.case_name])
                if not case.has_variants:
                    return replace(ruling, text=case.title, link=case.link or NO_REPORT, case=case)
        return ruling

    def _rulings_on(self, name: str) -> Rulings:
        judging = (ruling for ruling in self.rulings if ruling.kind != DROPPED)
        return self._shared(tuple(ruling for ruling in judging if ruling.regex.fullmatch(name)))

    def is_dropped(self, name: str, version: TorchVersion | None = None) -> bool:
        """Without a release: whether it is no variant at all. With one: whether it starts later."""
        return bool(self._dropped(version).fullmatch(name))

    def _dropped_on(self, version: TorchVersion | None) -> re.Pattern[str]:
        drops = (ruling for ruling in self.rulings if ruling.kind == DROPPED)
        if version is None:
            return wildcards(p for drop in drops if not drop.before for p in drop.patterns)
        later = (drop for drop in drops if drop.before and version < drop.before)
        return wildcards(pattern for drop in later for pattern in drop.patterns)


def exclusions(catalogue: Path, kind: str = "excluded") -> dict[str, re.Pattern[str]]:
    """For each reason, the APIs that have no entry because of it, or that are `undrawn`."""
    top = _read(catalogue / "excluded.toml")
    top.allow(["excluded", "undrawn"])
    found = {}
    for table in top.tables(kind):
        table.allow(["reason", "apis"])
        table.require("reason", '"It computes nothing."')
        table.require("apis", '["torch.set_*"]')
        found[table.string("reason")] = wildcards(table.strings("apis"))
    return found


def wildcards(patterns: Iterable[str]) -> re.Pattern[str]:
    """`*` is any text and `{a,b}` is either. Brackets are literal, since ids hold them."""

    def one(pattern: str) -> str:
        text = re.escape(pattern).replace(r"\*", ".*")
        return re.sub(r"\\\{(.*?)\\\}", lambda m: f"(?:{m[1].replace(',', '|')})", text)

    return re.compile("|".join(map(one, patterns)))


def _read(path: Path) -> Table:
    return Table.parse(read_text(path) if path.is_file() else "", path)


def _ruling(kind: str, table: Table) -> Ruling:
    text = "title" if kind == BUG else "reason"
    keys = [text, "variants", "before" if kind == DROPPED else "link"]
    table.allow([*keys, "case"] if kind == BUG else keys)
    if case := table.string("case"):
        for key in (each for each in ("title", "link") if each in table.data):
            table.fail(key, f"{key} comes from the case {case}. Remove this line.")
    elif kind == BUG:
        table.require("title", '"...", or case = "NAME" in place of title and link')
        table.require("link", f'"https://...", or link = "{NO_REPORT}"')
    else:
        table.require(text, '"..."')
    table.require("variants", '["some_case[F.gelu-*]"]')
    before = table.version("before") if "before" in table.data else None
    patterns = table.strings("variants")
    said, link = table.string(text), table.string("link")
    return Ruling(kind, said, link, before, patterns, table, wildcards(patterns), case)
