"""Which draws to make: each step alone, then every pair of those that the good build accepts."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, combinations, cycle, islice

from torchcases.hunt import factors
from torchcases.hunt.factors import Choices
from torchcases.hunt.programs import Draw
from torchcases.hunt.space import Space

_SEEDS = 16  # for the numbers of a draw. Few, so that a build compiles each statement once.
DRAWS_PER_SLOW_ONE = 250
_RARE_WEIGHT = 0.35
_RESCUE_SHARE = 8  # one draw in so many looks for company in which a refused step is accepted
_SIZES = (3, 4, 5, 5, 6, 6, 7)  # steps in one draw: more make more pairs, and are refused more
_CANDIDATES = 3  # for each step that is added to a pair
_PATIENCE = 50  # repeated draws in a row, after which the space counts as used up
_WHOLE = ((factors.DTYPE, "int64"),)
_Steps = tuple[Choices, ...]


class Planner:
    """The same seed, and the same answers from the builds, give the same draws."""

    def __init__(self, space: Space, seed: str, draws: int) -> None:
        self._space, self._random = space, random.Random(seed)
        self._slow = draws // DRAWS_PER_SLOW_ONE if space.slow else 0
        self._left = draws - self._slow
        self._made: dict[Choices, _Steps] = {}
        self._accepted: list[Choices] = []
        self._refused: list[Choices] = []
        self._tries: Counter[Choices] = Counter()
        self._successes: Counter[Choices] = Counter()
        self._covered: set[tuple[Choices, ...]] = set()

    def rounds(self) -> Iterator[list[Draw]]:
        """Each round must be told to `learn` before the next is asked for."""
        steps = [*self._space.common, *self._space.rare]
        if len(steps) >= self._left:
            steps = self._random.sample(steps, self._left - 1)
        yield self._draws(iter([(), *((each,) for each in steps)]), self._left)
        rescues = self._draws(self._rescues(), self._left // _RESCUE_SHARE)
        yield rescues + self._draws(self._combinations(), self._left // 2)
        yield self._draws(self._combinations(), self._left)
        self._left = self._slow
        yield self._draws(self._slow_ones(), self._slow)

    def learn(self, draw: Draw, *, is_accepted: bool, is_broken: bool) -> None:
        """A step that the bad build fails on would hide all that is drawn with it."""
        steps = self._made[draw.choices]
        if len(steps) == 1 and not is_broken:
            (self._accepted if is_accepted else self._refused).append(steps[0])
        elif is_accepted and not is_broken and steps[1:] and steps[0] in self._refused:
            self._accepted.append(draw.choices)
        self._tries.update(steps)
        if is_accepted:
            self._successes.update(steps)
            self._covered.update(_pairs_tried(steps))

    def _draws(self, proposed: Iterator[_Steps], most: int) -> list[Draw]:
        draws: list[Draw] = []
        repeats = 0
        for steps in proposed:
            if len(draws) >= most or repeats > _PATIENCE:
                break
            choices = tuple(sorted(choice for step in steps for choice in step))
            repeats = repeats + 1 if choices in self._made else 0
            if not repeats:
                self._made[choices] = steps
                draws.append(Draw(choices, self._random.randrange(_SEEDS)))
        self._left -= len(draws)
        return draws

    def _rescues(self) -> Iterator[_Steps]:
        """A vector needs another `dim`, a mode another rank, and so on."""
        shaping = (factors.FORM, factors.API, factors.RANK, factors.SHAPE, factors.GRADIENTS)
        common = set(self._space.common)
        company = [
            step
            for step in filter(common.__contains__, self._accepted)
            if step[0][0] in shaping or _is_argument(step) or step == _WHOLE
        ]
        refused = [each for each in self._refused if each in common]
        pairs = [(one, other) for one in refused for other in company if _fits(other, [one])]
        self._random.shuffle(pairs)
        return iter(pairs)

    def _combinations(self) -> Iterator[_Steps]:
        """Each starts from a pair that no accepted draw has had, while there is one."""
        common = sorted(set(self._space.common).intersection(self._accepted))
        covered = set(self._covered)
        pairs = [pair for pair in combinations(common, 2) if _fits(pair[0], pair[1:])]
        self._random.shuffle(pairs)
        # Every subject has the same factors of tensors, and its arguments are its own.
        pairs.sort(key=lambda pair: -sum(map(_is_argument, pair)))
        weights = list(
            accumulate(self._weight(each, each not in common) for each in self._accepted)
        )
        missing = (pair for pair in pairs if pair not in covered)
        while self._accepted:
            steps = list(next(missing, ()))
            for _ in range(self._random.choice(_SIZES) - len(steps)):
                drawn = self._random.choices(self._accepted, cum_weights=weights, k=_CANDIDATES)
                fitting = [each for each in drawn if _fits(each, steps)]
                if fitting:
                    steps.append(max(fitting, key=lambda each: _new_pairs(each, steps, covered)))
            covered.update(_pairs_tried(steps))
            yield tuple(steps)

    def _weight(self, step: Choices, is_rare: bool) -> float:
        """A step that is refused in most company is seldom added to a draw."""
        success = (self._successes[step] + 1) / (self._tries[step] + 1)
        return success**2 * (_RARE_WEIGHT if is_rare else 1)

    def _slow_ones(self) -> Iterator[_Steps]:
        contexts = self._random.sample(self._space.slow, len(self._space.slow))
        rare = set(self._space.rare)
        plain = [each for each in self._accepted if each not in rare and _is_plain(each)]
        for context in islice(cycle(contexts), _PATIENCE * self._slow):
            steps = [context]
            for step in self._random.sample(plain, min(2, len(plain))):
                if _fits(step, steps):
                    steps.append(step)
            yield tuple(steps)


def _is_argument(step: Choices) -> bool:
    return factors.is_argument(step[0][0])


def _pairs_tried(steps: Sequence[Choices]) -> Iterator[tuple[Choices, ...]]:
    """A step that does away with backward would hide a fault there of any other two."""
    hiding = {step for step in steps if step[0] in factors.WITHOUT_BACKWARD}
    return (pair for pair in combinations(sorted(steps), 2) if hiding.issubset(pair))


def _fits(step: Choices, others: Sequence[Choices]) -> bool:
    """An axis takes one value, for all operands or for each."""
    return not any(_clashes(step, other) for other in others)


@cache
def _overlap(axis: str, other: str) -> bool:
    return axis == other or axis.startswith(f"{other} of ") or other.startswith(f"{axis} of ")


@lru_cache(maxsize=2**16)
def _clashes(step: Choices, other: Choices) -> bool:
    return any(_overlap(axis, taken) for axis, _ in step for taken, _ in other)


def _new_pairs(step: Choices, others: Sequence[Choices], covered: set[tuple[Choices, ...]]) -> int:
    return sum((min(step, other), max(step, other)) not in covered for other in others)


def _is_plain(step: Choices) -> bool:
    """A compiler refuses most derivatives, and a second context."""
    return not any(axis in factors.WRAPPERS for axis, _ in step)
