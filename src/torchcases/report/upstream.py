"""A regression as a report that is ready to file against PyTorch."""

import hashlib
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from torchcases.model.case import SCRIPTS
from torchcases.model.condition import thread_variables
from torchcases.model.matrix import Matrix
from torchcases.model.results import Run, Verdict
from torchcases.project import Project
from torchcases.report.comparison import Report, Surprise
from torchcases.report.history import RunResult
from torchcases.running.failure import commits_link
from torchcases.util.files import write_text
from torchcases.util.text import (
    markdown_block,
    markdown_code,
    markdown_link,
    markdown_text,
    shorten,
)
from torchcases.variants.question import Subject

_TRACEBACK = 2000


@dataclass(frozen=True)
class Upstream:
    name: str
    markdown: str
    bisect: str  # the command that narrows its range, if one can be given


def upstream_reports(found: Report, project: Project) -> list[Upstream]:
    """One for each script and device that regressed, however many builds show it."""
    groups: dict[str, list[Surprise]] = {}
    for finding in (*found.new, *found.ongoing):
        if finding.now.result.verdict is Verdict.REGRESSION:
            key = finding.key
            groups.setdefault(f"{key.case}-{key.script}-{_slug(finding.now.run)}", []).append(
                finding
            )
    reports = []
    for name, findings in groups.items():
        findings.sort(key=lambda finding: finding.now.version)
        subject = project.find(findings[0].key.case)
        reports.append(
            Upstream(name, _report(findings, subject), _bisect(findings[-1], project.matrix))
        )
    return reports


def _slug(run: Run) -> str:
    """The device, and a short mark for any other part of the condition."""
    if not run.condition.flags:
        return run.device
    return f"{run.device}-{hashlib.sha256(ascii(run.condition.name).encode()).hexdigest()[:6]}"


def _report(findings: Sequence[Surprise], subject: Subject | None) -> str:
    finding = findings[-1]
    run, result = finding.now.run, finding.now.result
    seen = result.observed
    assert seen is not None
    title = shorten(subject.title if subject else result.case, 200)
    if result.script == "fixed":
        title = f"the remedy fails for: {title}"
    blocks = [
        f"### Regression in {markdown_text(run.build.version)}: {markdown_text(title)}",
        f"What changed: {markdown_text(shorten(result.reason, 300))}.",
        *_repro(finding.now, subject),
        f"**Expected:** {markdown_code(shorten(result.expected, 500))}",
        f"**Observed:** {markdown_code(seen.describe(500))}",
    ]
    if result.note:
        blocks.append(f"**Note:** {markdown_text(shorten(result.note, 300))}.")
    if seen.traceback:
        cut = "...\n" if len(seen.traceback) > _TRACEBACK else ""
        blocks.append(markdown_block(cut + seen.traceback[-_TRACEBACK:], "text"))
    blocks.append(f"**Versions:** {markdown_text(finding.version_range)}.")
    if good := finding.last_good:
        bad = finding.first_bad
        if link := commits_link(good.run.build, bad.run.build, (_released(good), _released(bad))):
            blocks.append(f"**Commits:** {link}")
    if others := dict.fromkeys(other.now.run.build.version for other in findings[:-1]):
        blocks.append(f"**Also on:** {markdown_text(shorten(', '.join(others), 500))}")
    facts = {"device": run.device, **vars(run.build), "features": " ".join(run.build.features)}
    facts["variables"] = shlex.join(f"{name}={value}" for name, value in run.env.items())
    lines = (f"{name}: {shorten(str(value), 200)}" for name, value in facts.items() if value)
    blocks += ["**Environment:**", markdown_block("\n".join(lines), "text")]
    if subject and subject.case.sources:
        blocks.append(f"**Earlier reports:** {', '.join(map(markdown_link, subject.case.sources))}")
    return "\n\n".join(blocks)


def _repro(ran: RunResult, subject: Subject | None) -> list[str]:
    result = ran.result
    if subject is None or result.script not in SCRIPTS:
        return ["The script is missing: give `torchcases report` the --cases that this run had."]
    condition = ran.run.condition.with_threads(subject.threads)
    variables = thread_variables(condition.threads) if condition.threads > 1 else {}
    prefix = [f"{name}={value}" for name, value in (variables | dict(condition.env)).items()]
    words = ["python", "repro.py", *condition.device.script_arguments]
    command = markdown_code(shlex.join(["env", *prefix, *words] if prefix else words))
    warning = ""
    if result.digest and not subject.has_digest(result.digest, result.script):
        warning = " **It has been edited since this result, so run it before you file.**"
    return [
        f"Save this as `repro.py` and run {command}. It needs only torch and numpy.{warning}",
        markdown_block(subject.source(result.script), "python"),
    ]


def _released(ran: RunResult) -> bool:
    # A release candidate and a source build bear the number of a tag that they are not.
    run = ran.run
    return not ran.version.night and run.label != "rc" and "a0" not in run.build.version


def _bisect(finding: Surprise, matrix: Matrix) -> str:
    key, bad = finding.key, finding.first_bad
    if finding.last_good:
        good = finding.last_good.version
    else:  # where the timeline was measured
        good = max((v for v in matrix.releases if v < bad.version), default=bad.version)
    if good >= bad.version or not key.job.moves:
        return ""
    words = ["torchcases", "bisect", key.case, "--good", str(good), "--bad"]
    words.append("rc" if key.job.torch == "rc" else str(bad.version))
    if key.script == "fixed":
        words += ["--script", "fixed"]
    condition = finding.now.run.condition
    return shlex.join([*words, *condition.device.flags, *condition.flags])


def write_upstream(reports: Sequence[Upstream], folder: Path) -> None:
    for report in reports:
        # The name comes from a results file, which must not choose where this writes.
        name = re.sub(r"[^\w-]", "_", report.name)[-200:]
        write_text(folder / f"{name}.md", report.markdown + "\n")
