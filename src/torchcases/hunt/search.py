"""The hunt for one subject: draw, compare, and cut each difference down to the fewest factors."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from torchcases.hunt import factors
from torchcases.hunt.arguments import RESPELT
from torchcases.hunt.changes import CRASH, FAILURES, HANG, WARNING, DrawChange, change_between
from torchcases.hunt.devices import is_by_design
from torchcases.hunt.planning import Planner
from torchcases.hunt.programs import Draw, Program, Programs
from torchcases.hunt.sides import SLOW_TIMEOUT, TIMEOUT, BuildAnswer, Sides

_FEW_DRAWS = 50  # a subject that asks for fewer is slow
_WAVES = 3
_PER_WAVE = 4  # draws with one signature that are cut down at once
_MOST_KEPT = 3  # factors
_SMALLER = (1, 2, 8, 17, 100, 1000)
_FEW_ELEMENTS, _RESEEDINGS = 16, 4
_USUAL_SIZES = {"n": 3, "c": 4, "m": 5}


@dataclass(frozen=True)
class Suspect:
    draw: Draw
    change: DrawChange


class SubjectSearch:
    def __init__(self, programs: Programs, sides: Sides) -> None:
        self.programs, self.sides = programs, sides
        self.scope = programs.subject.scope
        self.draws = self.refused = 0
        self.found: list[Suspect] = []

    def changes(self, draws: Sequence[Draw], *, alone: bool = False) -> list[DrawChange | None]:
        return [change for _, change in _compare([(self, each) for each in draws], alone=alone)]

    def again(self, suspects: Sequence[Suspect]) -> list[DrawChange | None]:
        """Their changes in another run."""
        tried = self._tried([(each, [each.draw]) for each in suspects])
        found = {draws[0]: changes[0] for _, draws, changes in tried}
        return [found[each.draw] for each in suspects]

    def _tried(
        self, wanted: Sequence[tuple[Suspect, Sequence[Draw]]]
    ) -> Iterator[tuple[Suspect, Sequence[Draw], list[DrawChange | None]]]:
        """Each suspect's draws, with their changes. Those that can share a process come first."""
        for alone in (False, True):
            own = [pair for pair in wanted if _needs_own_process(pair[0]) == alone]
            changes = iter(self.changes([d for _, draws in own for d in draws], alone=alone))
            for suspect, draws in own:
                yield suspect, draws, [next(changes) for _ in draws]

    def timeout_for(self, programs: Iterable[Program]) -> float:
        has_few_draws = (self.programs.subject.most_draws or math.inf) < _FEW_DRAWS
        is_slow = has_few_draws or any(each.is_slow for each in programs)
        return SLOW_TIMEOUT if is_slow else TIMEOUT

    def smaller(self, suspect: Suspect) -> Iterator[Suspect]:
        """The same change at smaller sizes and with rounder numbers, the smallest first."""
        if not self.programs.program(suspect.draw).tensors:
            return
        sizes = {
            **_USUAL_SIZES,
            **{a: int(v) for a, v in suspect.draw.choices if a in _USUAL_SIZES},
        }
        is_dear = _is_dear(suspect)
        options = [
            sorted({*(each for each in _SMALLER[1 if is_dear else 0 :] if each < size), size})
            for size in sizes.values()
        ]
        shapes = sorted(product(*options), key=lambda each: (each[0] * each[1] * each[2], each))
        # A small tensor has room for few ties or zeros, so its numbers are drawn several times.
        seeds = range(suspect.draw.seed, suspect.draw.seed + (1 if is_dear else _RESEEDINGS))
        draws = [
            Draw(suspect.draw.choices, seed).changed(
                **dict(zip(sizes, map(str, shape), strict=True)), digits=digits
            )
            for shape in (shapes[:1] if is_dear else shapes)
            for digits in ("np.round({}, 1)", "{}")
            for seed in (seeds if math.prod(shape) <= _FEW_ELEMENTS else seeds[:1])
        ]
        yield from self._alike(
            suspect, draws, self.changes(draws, alone=_needs_own_process(suspect))
        )

    def with_fewest_factors(self) -> list[Suspect]:
        """A draw is passed over if a smaller one with the same signature explains it."""
        waiting = sorted(self.found, key=lambda each: len(each.draw.choices))
        smallest: list[Suspect] = []
        for wave in range(_WAVES + 1):
            taken: Counter[tuple[str, str]] = Counter()
            chosen, later = [], []
            for suspect in (each for each in waiting if not _is_explained(each, smallest)):
                taken[suspect.change.signature] += 1
                most = 1 if _is_dear(suspect) else _PER_WAVE
                if len(suspect.draw.choices) < 2:  # every step was tried alone
                    smallest.append(suspect)
                elif wave and taken[suspect.change.signature] <= most:
                    chosen.append(suspect)
                else:
                    later.append(suspect)
            for suspect in self._cut_down(chosen):
                if not _is_explained(suspect, smallest):
                    smallest.append(suspect)
            waiting = later
        return self._plainly_spelt(smallest)

    def _plainly_spelt(self, suspects: Sequence[Suspect]) -> list[Suspect]:
        """An argument keeps another spelling only if the change needs that, and not its value."""
        wanted = [(each, _with_usual_spellings(each.draw)) for each in suspects]
        plain = (
            next(self._alike(suspect, draws, changes), suspect)
            for suspect, draws, changes in self._tried(wanted)
        )
        return list({each.draw: each for each in plain}.values())

    def _cut_down(self, suspects: Sequence[Suspect]) -> Iterator[Suspect]:
        for suspect, draws, changes in self._tried([(s, _parts_of(s)) for s in suspects]):
            yield next(self._alike(suspect, draws, changes), None) or self._one_by_one(suspect)

    def _one_by_one(self, suspect: Suspect) -> Suspect:
        """For one that needs more factors than were tried together."""
        if len(suspect.draw.choices) <= _most_kept(suspect) + 1:
            return suspect
        for axis, _ in suspect.draw.choices:
            draws = [suspect.draw.without([axis])]
            changes = self.changes(draws, alone=_needs_own_process(suspect))
            suspect = next(self._alike(suspect, draws, changes), suspect)
        return suspect

    def _alike(
        self, suspect: Suspect, draws: Sequence[Draw], changes: Sequence[DrawChange | None]
    ) -> Iterator[Suspect]:
        for draw, change in zip(draws, changes, strict=True):
            if change and change.signature == suspect.change.signature:
                yield Suspect(draw, change)


def draw_together(planners: Mapping[SubjectSearch, Planner]) -> None:
    """Fills in each search. They have one scope, and share processes, which are dear to start."""
    for each_round in zip(*(planner.rounds() for planner in planners.values()), strict=True):
        draws = [(s, draw) for s, own in zip(planners, each_round, strict=True) for draw in own]
        for (search, draw), (good, change) in zip(draws, _compare(draws), strict=True):
            is_broken = good.outcome in (CRASH, HANG) or bool(change and change.kind in FAILURES)
            planners[search].learn(draw, is_accepted=good.has_result, is_broken=is_broken)
            search.draws += 1
            if change:
                search.found.append(Suspect(draw, change))
            elif not good.has_result:
                search.refused += 1


def _compare(
    draws: Sequence[tuple[SubjectSearch, Draw]], *, alone: bool = False
) -> Iterator[tuple[BuildAnswer, DrawChange | None]]:
    if not draws:
        return
    first, programs = draws[0][0], [search.programs.program(draw) for search, draw in draws]
    pieces, timeout = [each.pieces() for each in programs], first.timeout_for(programs)
    answers = first.sides.compare(first.scope, pieces, timeout=timeout, alone=alone)
    for (_, draw), (good, bad) in zip(draws, answers, strict=True):
        is_derivative = factors.DERIVATIVE in dict(draw.choices)
        change = change_between(good, bad, is_derivative=is_derivative)
        if change and first.sides.are_on_two_devices and is_by_design(draw, change):
            yield bad, None  # so a step that the GPU has no kernel for counts as refused
        else:
            yield good, change


def _parts_of(suspect: Suspect) -> list[Draw]:
    """The draws with some of its choices, the fewest first."""
    choices, seed = suspect.draw
    most = min(len(choices) - 1, _most_kept(suspect))
    return [Draw(part, seed) for size in range(most + 1) for part in combinations(choices, size)]


def _with_usual_spellings(draw: Draw) -> list[Draw]:
    """The draws with some of its respelt arguments spelt as usual, the most first."""
    usual = [
        (axis, match["usual"])
        for axis, value in draw.choices
        if factors.is_argument(axis) and (match := RESPELT.fullmatch(value))
    ]
    parts = (part for size in range(len(usual), 0, -1) for part in combinations(usual, size))
    return [draw.changed(**dict(part)) for part in parts]


def _most_kept(suspect: Suspect) -> int:
    """The size of the largest parts of a draw that are all tried."""
    return 1 if _is_dear(suspect) else _MOST_KEPT


def _is_explained(suspect: Suspect, smaller: Sequence[Suspect]) -> bool:
    choices = set(suspect.draw.choices)
    return any(
        each.change.signature == suspect.change.signature and choices.issuperset(each.draw.choices)
        for each in smaller
    )


def _needs_own_process(suspect: Suspect) -> bool:
    """torch gives many warnings only once in a process."""
    return suspect.change.kind == WARNING


def _is_dear(suspect: Suspect) -> bool:
    """Whether each try of it takes a process, a compilation or a timeout."""
    return suspect.change.kind in (WARNING, CRASH, HANG) or factors.is_slow(suspect.draw.choices)
