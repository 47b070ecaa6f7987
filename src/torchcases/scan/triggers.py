"""triggers.toml: the calls through which code meets a case. docs/scan.md has the format."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from torchcases.model.case import DEVICES
from torchcases.model.table import Table
from torchcases.scan.apis import full_name, with_methods
from torchcases.scan.conditions import Predicate, Truth, all_of
from torchcases.scan.values import Use
from torchcases.util.files import read_text
from torchcases.util.text import squeeze

FILE = "triggers.toml"
_API = re.compile(r"(\*\.|set )\w+|(class |import )?\w+(\.\w+)+")


@dataclass(frozen=True)
class Trigger:
    apis: tuple[str, ...]  # full names; or, for variants, parts of their ids
    conditions: tuple[Predicate, ...]
    depends_on: str  # what only a run can tell, in words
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
    path = folder / FILE
    return parse_triggers(read_text(path), path) if path.exists() else None


def parse_triggers(text: str, path: Path) -> Triggers:
    top = Table.parse(text, path)
    top.allow(
        ["remedy", "devices", "trigger", "variants"],
        ["api", "when", "depends_on"],
        "It belongs below a line [[trigger]].",
    )
    calls = tuple(_trigger(table, _apis(table)) for table in top.tables("trigger"))
    for table in top.tables("variants"):
        table.allow(["labels", "when", "depends_on"])
    variants = tuple(_trigger(table, table.strings("labels")) for table in top.tables("variants"))
    if not calls and not variants:
        top.fail("trigger", "has no triggers. Add a line [[trigger]], and an api below it.")
    devices = top.strings("devices", DEVICES) or DEVICES
    return Triggers(squeeze(top.string("remedy")), devices, calls, variants)


def _apis(table: Table) -> tuple[str, ...]:
    table.allow(["api", "when", "depends_on"], ["remedy", "devices"], "Move it to the top.")
    table.require("api", '"F.gelu"')
    apis = table.strings("api")
    if not apis or not all(map(_API.fullmatch, apis)):
        table.fail("api", 'api must name a call, such as "F.gelu", "optim.Adam" or "*.zero_grad".')
    return tuple(dict.fromkeys(each for api in apis for each in with_methods(full_name(api))))


def _trigger(table: Table, apis: tuple[str, ...]) -> Trigger:
    try:
        conditions = (Predicate(table.string("when")),) if "when" in table.data else ()
    except ValueError as error:
        table.fail("when", f"when {error}. See docs/scan.md.")
    return Trigger(apis, conditions, squeeze(table.string("depends_on")), table)
