"""The changes between releases that are intended or have a case, and so fail no hunt."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from torchcases.hunt.findings import HuntFinding
from torchcases.model.results import Verdict
from torchcases.model.table import Table
from torchcases.model.versions import TorchVersion
from torchcases.util.files import read_text

FILE = "rulings.toml"


@dataclass(frozen=True)
class HuntRuling:
    findings: tuple[str, ...]
    release: TorchVersion  # the first that has the change
    verdict: Verdict
    reason: str


def read_rulings(path: Path) -> list[HuntRuling]:
    if not path.is_file():
        return []
    top = Table.parse(read_text(path), path)
    top.allow(["bug", "intended"])
    return [
        _ruling(table, verdict, path.parent.parent)
        for kind, verdict in (("bug", Verdict.KNOWN_BUG), ("intended", Verdict.AS_EXPECTED))
        for table in top.tables(kind)
    ]


def _ruling(table: Table, verdict: Verdict, cases: Path) -> HuntRuling:
    """A bug names its case, or else gives a reason."""
    table.allow(
        ["findings", "release", "reason", *(["case"] if verdict is Verdict.KNOWN_BUG else [])]
    )
    table.require("findings", '["value-F.gelu"]')
    table.require("release", '"2.14.0"')
    if "case" in table.data:
        name = table.string("case")
        if not (cases / name / "case.toml").is_file():
            table.fail("case", f"there is no case {name!r} beside the catalogue. Name one.")
        reason = f"see the case {name}"
    else:
        table.require("reason", '"Why."')
        reason = table.string("reason")
    return HuntRuling(table.strings("findings"), table.version("release"), verdict, reason)


def rulings_between(
    rulings: Iterable[HuntRuling], good: TorchVersion, bad: TorchVersion
) -> dict[str, HuntRuling]:
    """By finding. One holds only on either side of its release, so it hides no later bug."""
    return {
        finding: ruling
        for ruling in rulings
        if bad.has_reached(ruling.release) and not good.has_reached(ruling.release)
        for finding in ruling.findings
    }


def rule_on(finding: HuntFinding, rulings: Mapping[str, HuntRuling]) -> None:
    if (ruling := rulings.get(finding.id)) and finding.fails(strict=True):
        finding.verdict, finding.reason = ruling.verdict, ruling.reason
