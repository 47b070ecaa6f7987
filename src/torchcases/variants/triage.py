"""The catalogue's files of judgement: triage.toml and excluded.toml. No command writes them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from torchcases.model.table import Table
from torchcases.model.versions import TorchVersion
from torchcases.util.files import read_text

BUG, INTENDED, DROPPED = "bug", "intended", "dropped"
NO_REPORT = "no report found"


@dataclass(frozen=True)
class Ruling:
    """What some variants' failures mean, or why those variants are not run."""

    kind: str
    text: str
    link: str
    before: TorchVersion | None  # a drop holds only for older releases
    patterns: tuple[str, ...]
    table: Table = field(repr=False, compare=False)
    regex: re.Pattern[str] = field(repr=False, compare=False)


class Triage:
    def __init__(self, catalogue: Path) -> None:
        self.path = catalogue / "triage.toml"
        top = _read(self.path)
        top.allow([BUG, INTENDED, DROPPED])
        self.rulings = [_ruling(kind, table) for kind in top.data for table in top.tables(kind)]
        self.ruling_on = cache(self._first_ruling_on)
        self._drops = [ruling for ruling in self.rulings if ruling.kind == DROPPED]

    def _first_ruling_on(self, name: str) -> Ruling | None:
        """The first that says what this variant's failure means."""
        judging = (ruling for ruling in self.rulings if ruling.kind != DROPPED)
        return next((ruling for ruling in judging if ruling.regex.fullmatch(name)), None)

    def is_dropped(self, name: str, version: TorchVersion | None = None) -> bool:
        """On that release; or, without one, on every release."""
        return any(
            drop.regex.fullmatch(name)
            for drop in self._drops
            if drop.before is None or (version is not None and version < drop.before)
        )


def exclusions(catalogue: Path) -> dict[str, re.Pattern[str]]:
    """For each reason, the APIs that have no entry because of it."""
    top = _read(catalogue / "excluded.toml")
    top.allow(["excluded"])
    found = {}
    for table in top.tables("excluded"):
        table.allow(["reason", "apis"])
        table.require("reason", '"It computes nothing."')
        table.require("apis", '["torch.set_*"]')
        found[table.string("reason")] = wildcards(table.strings("apis"))
    return found


def wildcards(patterns: Iterable[str]) -> re.Pattern[str]:
    """`*` is any text and `{a,b}` is either. Brackets are literal, since ids hold them."""

    def one(pattern: str) -> str:
        text = re.escape(pattern).replace(r"\*", ".*")
        return re.sub(r"\\\{(.*?)\\\}", lambda m: f"(?:{m[1].replace(',', '|')})", text)

    return re.compile("|".join(map(one, patterns)))


def _read(path: Path) -> Table:
    return Table.parse(read_text(path) if path.is_file() else "", path)


def _ruling(kind: str, table: Table) -> Ruling:
    text = "title" if kind == BUG else "reason"
    table.allow([text, "variants", "before" if kind == DROPPED else "link"])
    table.require(text, '"..."')
    table.require("variants", '["some_case[F.gelu-*]"]')
    if kind == BUG:
        table.require("link", f'"https://...", or link = "{NO_REPORT}"')
    before = table.version("before") if "before" in table.data else None
    patterns = table.strings("variants")
    return Ruling(
        kind, table.string(text), table.string("link"), before, patterns, table, wildcards(patterns)
    )
