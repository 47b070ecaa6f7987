"""A night's hunts, as part of the night's report."""

import shlex
from dataclasses import replace
from pathlib import Path

from torchcases.errors import FileError
from torchcases.hunt.findings import HuntFinding
from torchcases.hunt.results import HUNTS, HuntReport
from torchcases.model.devices import BY_NAME
from torchcases.model.versions import parse_version
from torchcases.report.comparison import DrawnChange, Report
from torchcases.report.upstream import Upstream
from torchcases.util.text import markdown_block, markdown_code, shorten

OPEN_FINDINGS = "findings.json"  # beside the baseline


def add_hunts(found: Report, folder: Path, before: Path, after: Path) -> list[Upstream]:
    """Gives a draft for each finding that fails, and writes those to `after` for the next night.

    The hunt with the night's seed tries `before` again. Until one has, those findings stay open.
    """
    hunts = {name: _read(found, folder / f"{name}.json", name) for name in HUNTS}
    reports = [each for each in hunts.values() if each]
    if not (hunts["tonight"] and hunts["tonight"].is_complete) and before.is_file():
        reports += filter(None, [_read(found, before, "earlier")])
    failing = {each.id: (each, report) for report in reversed(reports) for each in report.failing()}
    if reports:
        replace(reports[0], findings=[each for each, _ in failing.values()]).write(after)
    for finding, report in failing.values():
        sides = f"{report.good_label}: {finding.good}. {report.bad_label}: {finding.bad}"
        summary = f"{finding.verdict} in {', '.join(finding.apis[:3])}, with {finding.when}."
        found.drawn.append(DrawnChange(finding.id, summary, sides, finding.script))
    return [_draft(*each) for each in failing.values()]


def _read(found: Report, path: Path, name: str) -> HuntReport | None:
    subject = f"the hunt `{name}`"
    try:
        report = HuntReport.read(path)
    except FileError as error:
        found.unusable_results.append((subject, str(error)))
        return None
    if name in HUNTS and not report.has_compared_all:
        found.unusable_results.append((subject, "it stopped early, or compared nothing"))
    return report


def _draft(finding: HuntFinding, report: HuntReport) -> Upstream:
    sides = ((report.good_label, finding.good), (report.bad_label, finding.bad))
    lines = [f"- {markdown_code(label)}: {markdown_code(said)}" for label, said in sides]
    if finding.reason:
        lines.append(f"- {markdown_code(finding.reason)}")
    apis = markdown_code(shorten(", ".join(finding.apis), 200))
    title = f"# {apis} has changed since {markdown_code(report.good.version)}"
    markdown = "\n\n".join([title, markdown_block(finding.script, "python"), "\n".join(lines)])
    good, bad = (str(parse_version(each.version)) for each in (report.good, report.bad))
    words = [f"{finding.id}.py", "--good", good, "--bad", bad, *BY_NAME[report.bad_device].flags]
    return Upstream(finding.id, markdown, f"torchcases bisect {shlex.join(words)}")
