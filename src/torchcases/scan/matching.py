"""Which triggers the uses in one file set off."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from torchcases.scan.statements import Usage
from torchcases.scan.triggers import Trigger
from torchcases.scan.values import NONE, Use

Owner = TypeVar("Owner")


class TriggerMatch(NamedTuple):
    use: Use
    doubt: str  # what would have to hold as well; empty if the match is likely
    is_evident: bool  # the call and its arguments are seen to match
    unseen: str  # what arguments that are set elsewhere would have to be, if `doubt` omits it


class TriggerMatcher(Generic[Owner]):
    def __init__(self, triggers: Iterable[tuple[Owner, Trigger]], device: str) -> None:
        self._device = device
        self._by_api: dict[str, list[tuple[Owner, Trigger]]] = defaultdict(list)
        for owner, trigger in triggers:
            for api in trigger.apis:
                self._by_api[api].append((owner, trigger))

    def matches(self, usage: Usage) -> Iterator[tuple[Owner, TriggerMatch]]:
        for use in usage.uses:
            for api in _names_of(use):
                # A trigger on any object's attribute says itself what the object must be.
                is_sure = use.is_sure or api.startswith(("*.", "set "))
                for owner, trigger in self._by_api.get(api, ()):
                    truth = trigger.holds(use, usage.names, self._device)
                    if truth is None:
                        yield owner, self._undecided(use, trigger, usage)
                    elif truth:
                        doubt = trigger.depends_on or ("" if is_sure else "the call is torch's")
                        yield owner, TriggerMatch(use, doubt, is_sure, "")

    def _undecided(self, use: Use, trigger: Trigger, usage: Usage) -> TriggerMatch:
        parts = [
            part
            for condition in trigger.conditions
            for part in condition.undecided(use, usage.names, self._device)
        ]
        if trigger.depends_on:
            return TriggerMatch(use, trigger.depends_on, False, _joined(filter(_is_plain, parts)))
        return TriggerMatch(use, f"`{_joined(parts)}` holds at run time", False, "")


def _names_of(use: Use) -> tuple[str, ...]:
    if use.receiver is NONE or use.api.startswith(("*.", "set ")):
        return (use.api,)
    return use.api, f"*.{use.api.rpartition('.')[2]}"


def _is_plain(part: ast.expr) -> bool:
    """A test of a type or a dtype is one that `depends_on` puts into words."""
    return not any(
        isinstance(node, ast.Call) or (isinstance(node, ast.Attribute) and node.attr == "dtype")
        for node in ast.walk(part)
    )


def _joined(parts: Iterable[ast.expr]) -> str:
    values = list(parts)
    if len(values) < 2:
        return "".join(map(ast.unparse, values))
    return ast.unparse(ast.BoolOp(ast.And(), values))
