"""The changes between releases that are intended or have a case, and so fail no hunt."""

from collections.abc import Iterable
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
    rulings = []
    for kind, key, example in (("bug", "case", '"a_case"'), ("intended", "reason", '"Why."')):
        for table in top.tables(kind):
            table.allow(["findings", "release", key])
            for name, text in (("findings", '["value-F.gelu"]'), ("release", '"2.14.0"')):
                table.require(name, text)
            table.require(key, example)
            reason, verdict = table.string(key), Verdict.AS_EXPECTED
            if kind == "bug":
                if not (path.parent.parent / reason / "case.toml").is_file():
                    table.fail(key, f"there is no case {reason!r} beside the catalogue. Name one.")
                reason, verdict = f"see the case {reason}", Verdict.KNOWN_BUG
            findings = table.strings("findings")
            rulings.append(HuntRuling(findings, table.version("release"), verdict, reason))
    return rulings


def rule_on(
    finding: HuntFinding, rulings: Iterable[HuntRuling], good: TorchVersion, bad: TorchVersion
) -> None:
    """A ruling holds only for builds on either side of its release, so it hides no later bug."""
    for ruling in rulings:
        is_spanned = bad.has_reached(ruling.release) and not good.has_reached(ruling.release)
        if finding.id in ruling.findings and is_spanned and finding.fails(strict=True):
            finding.verdict, finding.reason = ruling.verdict, ruling.reason
