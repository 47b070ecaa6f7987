"""Telling which surprises of variants most likely have one cause."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from torchcases.model._checks import CheckId
from torchcases.text import count

T = TypeVar("T")
_MANY_APIS = 20


def api_of(name: str) -> str:
    """Nothing, for the name of a plain case."""
    return CheckId.named(name).variant.partition("-")[0]


def grouped(
    items: Iterable[T], name: Callable[[T], str], kind: Callable[[T], Hashable]
) -> list[list[T]]:
    """Of each kind: a group for each API, or one for all if many APIs are hit at once.

    A plain case is always a group of its own.
    """
    kinds: dict[Hashable, dict[str, list[T]]] = defaultdict(lambda: defaultdict(list))
    groups: list[list[T]] = []
    for item in items:
        if api := api_of(name(item)):
            kinds[kind(item)][api].append(item)
        else:
            groups.append([item])
    for by_api in kinds.values():
        if len(by_api) > _MANY_APIS:
            groups.append([item for same in by_api.values() for item in same])
        else:
            groups += by_api.values()
    return groups


def and_the_rest(names: Sequence[str]) -> str:
    """What to add to a sentence about the first of a group."""
    if len(names) < 2:
        return ""
    apis = list(dict.fromkeys(map(api_of, names)))
    more = f" and {len(apis) - 8} more APIs" if len(apis) > 8 else ""
    return f"; likewise {count(len(names) - 1, 'more variant')} of {', '.join(apis[:8])}{more}"
