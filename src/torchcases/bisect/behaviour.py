"""Telling two behaviours of a script apart, by no more detail than it takes."""

from collections.abc import Callable

from torchcases.model.messages import choose_fragment
from torchcases.model.observation import Observation

Trait = Callable[[Observation], object]


def _message(seen: Observation) -> str:
    # A failed check prints values, and a hang its seconds: both differ from run to run.
    return choose_fragment([seen.message]) if seen.outcome in ("raises", "crash") else ""


def _warnings(seen: Observation) -> set[str]:
    return {choose_fragment([warning]) for warning in seen.warnings}


_TRAITS: tuple[Trait, ...] = (
    lambda seen: seen.outcome,
    lambda seen: (seen.outcome, seen.type),
    lambda seen: (seen.outcome, seen.type, seen.at),
    lambda seen: (seen.outcome, seen.type, seen.at, _message(seen)),
)


def telling_trait(good: Observation, bad: Observation) -> Trait | None:
    """The coarsest trait in which they differ, so that a rewording on the way is passed over."""
    for trait in _TRAITS:
        if trait(good) != trait(bad):
            return trait
    if differing := _warnings(good) ^ _warnings(bad):
        return lambda seen: (seen.outcome, _warnings(seen) & differing)
    return None


def alike(one: Observation, other: Observation) -> bool:
    """Whether the two end in the same way, whatever they warn of."""
    return _TRAITS[-1](one) == _TRAITS[-1](other)
