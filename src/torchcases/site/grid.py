"""What is known of each case on each release, as cells, and as bars of like cells."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME
from torchcases.model.matrix import Matrix
from torchcases.model.results import Result, Results, Run, Verdict
from torchcases.model.timeline import Entry, Timeline
from torchcases.model.versions import NEWEST, TorchVersion, in_words, parse_version
from torchcases.site.stretches import releases_of, same_minor
from torchcases.util.text import shorten
from torchcases.variants.history import describe
from torchcases.variants.states import OK, REFUSES

# Worst first, for an entry that allows several.
_LETTERS = {"wrong": "w", "crash": "c", "hang": "h", "raises": "e", "ok": "\u2713"}
# The outcome that a cell shows for each state of a variant, worst first.
_OUTCOMES = {
    **dict.fromkeys(("wrong", "wrong gradient"), "wrong"),
    "crash": "crash",
    "hang": "hang",
    **dict.fromkeys(("breaks down", "raises", "raises in backward", REFUSES), "raises"),
    **dict.fromkeys(("warns", OK), "ok"),
}

Seen = tuple[Run, Result]


@dataclass
class Column:
    """A release or a nightly, with its runs on every device."""

    name: str
    heading: str
    version: TorchVersion | None  # None for a build that could not be had, such as `nightly`
    runs: list[Run] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Cell:
    evidence: str  # measured, recorded, reported, unrun or absent
    text: str
    outcome: str = ""
    bug: bool = False
    surprise: bool = False
    patch: bool = False  # the bug is in another patch of the column's minor

    @property
    def symbol(self) -> str:
        if self.surprise:
            return "!"
        if not self.outcome:
            return "\u00b7" if self.evidence == "unrun" else ""
        return _LETTERS[self.outcome].upper() if self.bug else _LETTERS[self.outcome]

    @property
    def classes(self) -> str:
        marks = {"bug": self.bug, "surprise": self.surprise, "patch": self.patch}
        names = [self.evidence, self.outcome, *(name for name, is_set in marks.items() if is_set)]
        return " ".join(filter(None, names))


@dataclass(frozen=True)
class Row:
    case: Case
    device: str
    cells: tuple[Cell, ...]
    seen: tuple[Seen, ...]

    @property
    def surprise(self) -> bool:
        return any(cell.surprise for cell in self.cells)

    @property
    def blank(self) -> bool:
        """Whether nothing at all is known on this device."""
        return not self.case.timeline(self.device) and not any(r.observed for _, r in self.seen)


class Grid:
    def __init__(self, results: Results, matrix: Matrix) -> None:
        self._matrix = matrix
        self._has_runs = bool(results.runs)
        self.columns = _columns(results.runs, matrix)
        self._seen: dict[tuple[str, str, str], list[Seen]] = defaultdict(list)
        for column in self.columns:
            for run in column.runs:
                for result in run.results:
                    self._seen[result.case, run.device, column.name].append((run, result))

    def row(self, case: Case, device: str) -> Row:
        seen = [self._seen.get((case.name, device, column.name), []) for column in self.columns]
        cells = (
            _from_results(here, _is_outside(case, device, column.version))
            if here
            else self._from_timeline(case, device, column)
            for column, here in zip(self.columns, seen, strict=True)
        )
        marked = self._with_patches(list(cells), case.timeline(device))
        return Row(case, device, tuple(marked), tuple(each for here in seen for each in here))

    def _with_patches(self, cells: list[Cell], timeline: Timeline) -> list[Cell]:
        """A listed release stands for its minor, so it shows a bug of a patch with no column."""
        shown = {column.version for column in self.columns}
        for span in (each for each in timeline if each.bug):
            hidden = releases_of(span, timeline) - shown
            for place, (column, cell) in enumerate(zip(self.columns, cells, strict=True)):
                version = column.version
                if version is None or version not in self._matrix.releases:
                    continue
                if not (cell.bug or cell.surprise) and (patches := same_minor(hidden, version)):
                    bug = self._from_entry(span)
                    text = f"{cell.text}; but {in_words(patches)}: {bug.text}"
                    cells[place] = replace(bug, text=text, patch=True)
        return cells

    def _from_timeline(self, case: Case, device: str, column: Column) -> Cell:
        timeline, version = case.timeline(device), column.version
        if any(run.error and run.device == device for run in column.runs):
            return Cell(evidence="unrun", text="not run: the build could not be used")
        if not timeline or version is None or version not in self._matrix.releases:
            return Cell(evidence="unrun", text="not run")
        if not timeline.knows(version):
            return Cell(evidence="unrun", text="not measured")
        entry = timeline.at(version)
        if entry is None:
            if BY_NAME[device].borrows and version < timeline[0].since:
                return Cell(evidence="unrun", text="not run")
            return Cell(evidence="absent", text="the case does not apply")
        return self._from_entry(entry)

    def _from_entry(self, entry: Entry) -> Cell:
        if entry.reported:
            evidence, how = "reported", "reported, not measured"
        elif self._has_runs:
            evidence, how = "recorded", "recorded earlier, not run this time"
        else:
            evidence, how = "measured", "as recorded"
        outcome = next(name for name in _LETTERS if name in entry.outcomes)
        text = f"{shorten(entry.describe(), 160)} ({how})"
        return Cell(evidence=evidence, outcome=outcome, bug=entry.bug, text=text)


def cell_of_variant(timeline: Timeline, version: TorchVersion) -> Cell:
    if not timeline.was_measured(version):
        return Cell(evidence="unrun", text="not recorded")
    if (span := timeline.at(version)) is None:
        return Cell(evidence="absent", text="does not apply: even the ordinary call fails there")
    outcome = next((shown for state, shown in _OUTCOMES.items() if state in span.symptoms), None)
    if outcome is None:
        return Cell(evidence="unrun", text="torch answered, but the reference has no answer")
    return Cell(evidence="measured", outcome=outcome, bug=span.bug, text=describe(span.symptoms))


def _is_outside(case: Case, device: str, version: TorchVersion | None) -> bool:
    """Whether the case starts after that release, or has ended by it."""
    timelines = [case.timeline(name) for name in (device, *BY_NAME[device].borrows)]
    if version is None or not any(timelines):
        return False
    return not any(timeline.at(version) for timeline in timelines)


def _from_results(seen: Sequence[Seen], outside: bool) -> Cell:
    """A surprise from either script, else what repro.py did."""
    surprises = [result for run, result in seen if result.fails(run.strict)]
    repros = [result for _, result in seen if result.script == "repro" and result.observed]
    result = next(iter(surprises + repros), None)
    if result is None:
        reason = next((r.reason for _, r in seen if r.verdict == Verdict.SKIPPED), "")
        text = f"skipped: {reason}" if reason else "repro.py was not run"
        return Cell(evidence="absent" if outside else "unrun", text=text)
    did = result.observed.describe(80) if result.observed else result.reason
    return Cell(
        evidence="measured",
        outcome=result.observed.outcome if result.observed else "",
        bug=result.verdict == Verdict.KNOWN_BUG,
        surprise=bool(surprises),
        text=f"{result.script}.py {did}" + (f" ({result.verdict})" if result.verdict else ""),
    )


def _columns(runs: Sequence[Run], matrix: Matrix) -> list[Column]:
    columns = {str(v): Column(str(v), v.minor, v) for v in matrix.listed()}
    for run in runs:
        column = _column_for(run, matrix)
        columns.setdefault(column.name, column).runs.append(run)
    return sorted(columns.values(), key=lambda column: column.version or NEWEST)


def _column_for(run: Run, matrix: Matrix) -> Column:
    try:
        version = parse_version(run.build.version)
    except ValueError:
        return Column(run.build.version, shorten(run.build.version, 12), None)
    if run.error and run.build.version == version.minor:  # what was asked for, as in --torch 2.4
        version = next((v for v in matrix.listed() if v.minor == version.minor), version)
    heading = f"{version.minor} dev{str(version.night)[-4:]}" if version.night else str(version)
    return Column(str(version), heading, version)


_COLUMNS_FOR_RELEASES, _COLUMNS_FOR_WORDS = 4, 7
_BUGS = {
    "wrong": "silent bug",
    "raises": "bug: error",
    "crash": "bug: crash",
    "hang": "bug: hang",
    "ok": "bug: warning",
}
_OTHERS = {"ok": "works", "wrong": "pitfall", "raises": "error"}
_EVIDENCE = {
    "recorded": "recorded earlier",
    "reported": "reported, never measured",
    "unrun": "not run",
    "absent": "does not apply",
}


@dataclass(frozen=True)
class Bar:
    columns: Sequence[Column]
    cell: Cell  # of the last column; the others may differ in their text

    @property
    def words(self) -> str:
        if self.cell.surprise:
            return "surprise"
        return (_BUGS if self.cell.bug else _OTHERS).get(self.cell.outcome, self.cell.outcome)

    @property
    def label(self) -> str:
        """As much as the bar has room for."""
        first, last = self.columns[0].version, self.columns[-1].version
        if len(self.columns) < _COLUMNS_FOR_RELEASES or not (first and last and self.words):
            return self.cell.symbol
        what = self.cell.symbol if len(self.columns) < _COLUMNS_FOR_WORDS else self.words
        # A narrow bar hides the words that wrap, so the word joiner keeps the range whole.
        return f"{what} {first.minor}\u2013\u2060{last.minor}"

    @property
    def meaning(self) -> str:
        """What the letter, the fill and the outline say, for a screen reader."""
        first, last = self.columns[0].name, self.columns[-1].name
        words = [self.words, _EVIDENCE.get(self.cell.evidence, "")]
        if self.cell.patch:
            words.append("only in another patch of that minor")
        releases = first if first == last else f"{first} to {last}"
        return f"{releases}: {', '.join(filter(None, words))}"


def bars(cells: Sequence[Cell], columns: Sequence[Column]) -> list[Bar]:
    found = []
    for _, same in groupby(zip(columns, cells, strict=True), lambda pair: pair[1].classes):
        pairs = list(same)
        found.append(Bar([column for column, _ in pairs], pairs[-1][1]))
    return found
