"""triggers.toml, and which of its triggers the calls in a file match. See docs/triggers.md."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from torchcases.model.case import DEVICES, TRIGGERS_FILE
from torchcases.model.table import Table
from torchcases.scan.apis import full_name, with_methods
from torchcases.scan.conditions import Predicate, Truth, all_of
from torchcases.scan.evidence import is_an_optimizers_file, takes_no_gradient
from torchcases.scan.features import GRADIENTS, Demands, are_met, read_demands
from torchcases.scan.statements import Usage
from torchcases.scan.values import NONE, Use
from torchcases.util.files import read_text
from torchcases.util.text import squeeze

_API = re.compile(r"(\*\.|set )\w+|(class |import )?\w+(\.\w+)+")
_KEYS = ("when", "depends_on", "needs", "rare")


@dataclass(frozen=True)
class Trigger:
    apis: tuple[str, ...]  # full names; or, for variants, parts of their ids
    conditions: tuple[Predicate, ...]
    depends_on: str  # what only a run can tell, in words
    needs: Demands = ()
    is_rare: bool = False  # what it depends on is seldom so
    table: Table | None = field(default=None, repr=False, compare=False)

    def holds(self, use: Use, names: Collection[str], device: str) -> Truth:
        return all_of(condition.holds(use, names, device) for condition in self.conditions)


@dataclass(frozen=True)
class Triggers:
    remedy: str = ""
    devices: tuple[str, ...] = DEVICES
    calls: tuple[Trigger, ...] = ()
    variants: tuple[Trigger, ...] = ()


def read_triggers(folder: Path) -> Triggers | None:
    """None if the case has none. Raises FileError."""
    path = folder / TRIGGERS_FILE
    return parse_triggers(read_text(path), path) if path.exists() else None


def parse_triggers(text: str, path: Path) -> Triggers:
    top = Table.parse(text, path)
    top.allow(
        ["remedy", "devices", "needs", "rare", "trigger", "variants"],
        ["api", "when", "depends_on"],
        "It belongs below a line [[trigger]].",
    )
    calls = tuple(_trigger(table, _apis(table), top) for table in top.tables("trigger"))
    for table in top.tables("variants"):
        table.allow(["labels", *_KEYS])
    variants = tuple(_trigger(each, each.strings("labels"), top) for each in top.tables("variants"))
    if not calls and not variants:
        top.fail("trigger", "has no triggers. Add a line [[trigger]], and an api below it.")
    devices = top.strings("devices", DEVICES) or DEVICES
    return Triggers(squeeze(top.string("remedy")), devices, calls, variants)


def _apis(table: Table) -> tuple[str, ...]:
    table.allow(["api", *_KEYS], ["remedy", "devices"], "Move it to the top.")
    table.require("api", '"F.gelu"')
    apis = table.strings("api")
    if not apis or not all(map(_API.fullmatch, apis)):
        table.fail("api", 'api must name a call, such as "F.gelu", "optim.Adam" or "*.zero_grad".')
    return tuple(dict.fromkeys(each for api in apis for each in with_methods(full_name(api))))


def _trigger(table: Table, apis: tuple[str, ...], top: Table) -> Trigger:
    """`needs` and `rare` at the top hold for every trigger."""
    try:
        conditions = (Predicate(table.string("when")),) if "when" in table.data else ()
    except ValueError as error:
        table.fail("when", f"when {error}. See docs/triggers.md.")
    return Trigger(
        apis,
        conditions,
        squeeze(table.string("depends_on")),
        needs=read_demands(top) + read_demands(table),
        is_rare=top.flag("rare") or table.flag("rare"),
        table=table,
    )


Owner = TypeVar("Owner")


class TriggerMatch(NamedTuple):
    use: Use
    doubt: str  # what would have to hold as well; empty if the match is likely
    is_evident: bool  # the call and its arguments are seen to match
    unseen: str  # what arguments that are set elsewhere would have to be, if `doubt` omits it
    is_rare: bool = False
    needs: Demands = ()


class TriggerMatcher(Generic[Owner]):
    def __init__(self, triggers: Iterable[tuple[Owner, Trigger]], device: str) -> None:
        self._device = device
        self._by_api: dict[str, list[tuple[Owner, Trigger]]] = defaultdict(list)
        for owner, trigger in triggers:
            for api in trigger.apis:
                self._by_api[api].append((owner, trigger))

    def matches(self, usage: Usage) -> Iterator[tuple[Owner, TriggerMatch]]:
        is_optimizers = is_an_optimizers_file(usage.names)
        for use in usage.uses:
            for api in _names_of(use):
                for owner, trigger in self._by_api.get(api, ()):
                    needs_gradients = not are_met(trigger.needs, [GRADIENTS])
                    if needs_gradients and takes_no_gradient(use, is_optimizers=is_optimizers):
                        continue
                    if match := self._match(use, api, trigger, usage):
                        is_rare = trigger.is_rare and bool(match.doubt)
                        yield owner, match._replace(is_rare=is_rare, needs=trigger.needs)

    def _match(self, use: Use, api: str, trigger: Trigger, usage: Usage) -> TriggerMatch | None:
        truth = trigger.holds(use, usage.names, self._device)
        if truth is None:
            return self._undecided(use, trigger, usage)
        # A trigger on any object's attribute says itself what the object must be.
        is_sure = use.is_sure or api.startswith(("*.", "set "))
        doubt = trigger.depends_on or ("" if is_sure else "the call is torch's")
        return TriggerMatch(use, doubt, is_sure, "") if truth else None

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
