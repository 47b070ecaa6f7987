"""A row's cells as bars, each of which spans the releases that look the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from torchcases.site.grid import Cell, Column

_COLUMNS_FOR_RELEASES, _COLUMNS_FOR_WORDS = 4, 7
_BUGS = {"wrong": "silent bug", "raises": "bug: error", "crash": "bug: crash", "hang": "bug: hang"}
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
        return f"{what} {first.minor}\u2013{last.minor}"

    @property
    def meaning(self) -> str:
        """What the letter, the fill and the outline say, for a screen reader."""
        first, last = self.columns[0].name, self.columns[-1].name
        words = [self.words, _EVIDENCE.get(self.cell.evidence, "")]
        releases = first if first == last else f"{first} to {last}"
        return f"{releases}: {', '.join(filter(None, words))}"


def bars(cells: Sequence[Cell], columns: Sequence[Column]) -> list[Bar]:
    found = []
    for _, same in groupby(zip(columns, cells, strict=True), lambda pair: pair[1].classes):
        pairs = list(same)
        found.append(Bar([column for column, _ in pairs], pairs[-1][1]))
    return found
