"""A hunt's report, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from torchcases.hunt import changes
from torchcases.hunt.findings import VERDICTS, HuntFinding
from torchcases.model.devices import CPU
from torchcases.model.results import BuildRecord
from torchcases.util.text import count, inert_json, printable

FORMAT = 1
# A silently wrong number is worse than an error, which its user at least sees.
_KINDS = (
    *(changes.VALUE, changes.GRADIENT, changes.INPUT, changes.CRASH, changes.HANG, changes.RAISES),
    *(changes.ACCEPTS, changes.SHAPE, changes.DTYPE, changes.MEMORY, changes.WARNING),
    changes.VARIES,
)
_MOST_APIS = 6


@dataclass
class HuntReport:
    good: BuildRecord
    bad: BuildRecord
    good_device: str
    bad_device: str
    seed: int
    shard: str
    subjects: int = 0
    draws: int = 0
    refused: int = 0  # by both builds
    is_complete: bool = False
    findings: list[HuntFinding] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)

    @property
    def good_label(self) -> str:
        return self._label(self.good, self.good_device)

    @property
    def bad_label(self) -> str:
        return self._label(self.bad, self.bad_device)

    def _label(self, build: BuildRecord, device: str) -> str:
        return build.version if self.bad_device == CPU.argument else f"{build.version} on {device}"

    def worst_first(self) -> list[HuntFinding]:
        return sorted(
            self.findings,
            key=lambda each: (VERDICTS.index(each.verdict), _KINDS.index(each.change), each.id),
        )


def as_json(report: HuntReport) -> str:
    findings = [asdict(each) for each in report.worst_first()]
    return inert_json({"format": FORMAT, **asdict(report), "findings": findings}) + "\n"


def as_text(report: HuntReport, *, strict: bool, with_scripts: bool) -> str:
    """A finding that does not fail gets one line."""
    findings = report.worst_first()
    lines = []
    for finding in (each for each in findings if each.fails(strict)):
        lines += [*_in_full(finding, report, with_scripts), ""]
    passing = [each for each in findings if not each.fails(strict)]
    if passing:
        lines += ["These do not fail:", *(f"  {in_a_line(each)}" for each in passing), ""]
    return printable("\n".join([*lines, _summary(report)]))


def in_a_line(finding: HuntFinding) -> str:
    return f"{finding.verdict} {finding.id}: {_some(finding.apis)} ({finding.when})"


def _in_full(finding: HuntFinding, report: HuntReport, with_script: bool) -> Iterator[str]:
    yield f"{finding.verdict} {finding.id}: {_some(finding.apis)}"
    yield f"  with {finding.when}"
    yield f"  good, {report.good_label}: {finding.good}"
    yield f"  bad, {report.bad_label}: {finding.bad}"
    if finding.reason:
        yield f"  {finding.reason}"
    if with_script:
        yield from ("", *(f"    {line}".rstrip() for line in finding.script.splitlines()))


def _summary(report: HuntReport) -> str:
    verdicts = Counter(each.verdict for each in report.findings)
    found = ", ".join(f"{verdicts[each]} {each}" for each in VERDICTS if verdicts[each])
    text = (
        f"{report.draws:,} draws of {count(report.subjects, 'subject')}, of which both builds "
        f"refused {report.refused:,}. Findings: {found or 'none'}."
    )
    if report.unconfirmed:
        others = count(len(report.unconfirmed), "other difference")
        text += f" {others} did not come again in a script."
    return text


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MOST_APIS} more" if len(names) > _MOST_APIS else ""
    return ", ".join(names[:_MOST_APIS]) + rest
