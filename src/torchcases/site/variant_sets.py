"""The variants, in sets that share an API, a question, a history and a ruling."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from torchcases.model.case import Case
from torchcases.model.versions import TorchVersion
from torchcases.site.grid import Cell
from torchcases.variants.history import History, States, describe
from torchcases.variants.question import Variant
from torchcases.variants.states import ABSENT, FAILURES, OK, REFUSES
from torchcases.variants.triage import INTENDED, Ruling

SILENT = frozenset({"wrong", "wrong gradient"})
# The outcome that a cell shows for each state, worst first.
_OUTCOMES = {
    **dict.fromkeys(sorted(SILENT), "wrong"),
    "crash": "crash",
    "hang": "hang",
    **dict.fromkeys(("breaks down", "raises", "raises in backward", REFUSES), "raises"),
    OK: "ok",
}
_UNRECORDED = History()


@dataclass(frozen=True)
class VariantSet:
    variants: Sequence[Variant]
    history: History
    ruling: Ruling | None
    tried_on: Sequence[TorchVersion]  # on the CPU

    @property
    def api(self) -> str:
        return self.variants[0].api.name

    @property
    def case(self) -> Case:
        return self.variants[0].question.case

    @property
    def is_intended(self) -> bool:
        return self.ruling is not None and self.ruling.kind == INTENDED

    @property
    def has_bug(self) -> bool:
        return _ever_fails(self.history) and not self.is_intended

    @property
    def fails_on(self) -> list[TorchVersion]:
        if not self.has_bug:
            return []
        return [v for v in self.tried_on if FAILURES & (self.history.measured("cpu", v) or set())]


def variant_sets(variants: Iterable[Variant], releases: Sequence[TorchVersion]) -> list[VariantSet]:
    @cache
    def tried_on(history: History) -> list[TorchVersion]:
        return [v for v in releases if ABSENT not in (history.measured("cpu", v) or {ABSENT})]

    groups: dict[tuple[str, str, History, Ruling | None], list[Variant]] = defaultdict(list)
    for variant in variants:
        history, question = variant.history or _UNRECORDED, variant.question
        ruling = question.triage.ruling_on(variant.name) if _ever_fails(history) else None
        groups[question.case.name, variant.api.name, history, ruling].append(variant)
    return [
        VariantSet(same, history, ruling, tried_on(history))
        for (*_, history, ruling), same in groups.items()
    ]


def cell_of(states: States | None, *, is_intended: bool) -> Cell:
    if not states:
        return Cell(evidence="unrun", text="not recorded")
    if states == {ABSENT}:
        return Cell(evidence="absent", text="its fix does not pass yet")
    outcome = next((outcome for state, outcome in _OUTCOMES.items() if state in states), None)
    if outcome is None:
        return Cell(evidence="unrun", text="torch answered, but the reference has no answer")
    bug = not is_intended and not FAILURES.isdisjoint(states)
    return Cell(evidence="measured", outcome=outcome, bug=bug, text=describe(states))


@cache
def _ever_fails(history: History) -> bool:
    return any(each.states & FAILURES for ranges in history.ranges.values() for each in ranges)
