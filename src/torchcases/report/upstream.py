"""A regression as a report that is ready to file against PyTorch."""

import hashlib
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from torchcases.model.condition import Condition, thread_variables
from torchcases.model.matrix import Matrix
from torchcases.model.results import BuildRecord, Run, Verdict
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
from torchcases.variants.question import Subject, Variant

_TRACEBACK = 2000
# The states that do not read as a verb.
_FAILURES = {
    "wrong": "gives a wrong result",
    "wrong gradient": "gives a wrong gradient",
    "crash": "crashes",
    "hang": "hangs",
    "refuses": "raises",
}


@dataclass(frozen=True)
class Upstream:
    name: str
    markdown: str
    bisect: str  # the command that narrows its range, if one can be given


def upstream_reports(found: Report, project: Project) -> list[Upstream]:
    """One for each bug and device that regressed, however many builds show it."""
    groups: dict[tuple[str, ...], list[Surprise]] = {}
    for finding in (*found.new, *found.ongoing):
        result = finding.now.result
        if result.verdict is Verdict.REGRESSION:
            cause = result.bug or result.entry or result.case
            groups.setdefault((cause, result.script, _slug(finding.now.run)), []).append(finding)
    reports = []
    for (_, script, slug), findings in groups.items():
        findings.sort(key=lambda finding: (finding.now.version, bool(finding.now.result.reduced)))
        newest = findings[-1]
        markdown = _report(findings, project.find(newest.key.case))
        name = f"{newest.key.case}-{script}-{slug}"
        reports.append(Upstream(name, markdown, _bisect(newest, project.matrix)))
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
    title = _title(finding, subject)
    expected, observed = shorten(result.expected, 500), seen.describe(500)
    if finding.account:
        expected, observed = finding.account.expected_and_observed(500)
    outcome = [
        f"**Expected:** {markdown_code(expected)}",
        f"**Observed:** {markdown_code(observed)}",
    ]
    if result.reduced:  # whose numbers are not the variant's
        ending = markdown_block(result.reduced_failure[:_TRACEBACK], "text")
        outcome = ["**Expected:** the script ends without an error.", "**Observed:**", ending]
    blocks = [
        f"### Regression in {markdown_text(run.build.version)}: {markdown_text(title)}",
        f"What changed: {markdown_text(shorten(result.reason, 300))}.",
        *_repro(finding.now, subject),
        *outcome,
    ]
    if result.note and not result.reduced:
        blocks.append(f"**Note:** {markdown_text(shorten(result.note, 300))}.")
    if seen.traceback:
        cut = "...\n" if len(seen.traceback) > _TRACEBACK else ""
        blocks.append(markdown_block(cut + seen.traceback[-_TRACEBACK:], "text"))
    blocks.append(f"**Versions:** {markdown_text(finding.version_range)}.")
    if link := _commits(finding):
        blocks.append(f"**Commits:** {link}")
    versions = dict.fromkeys(other.now.run.build.version for other in findings)
    if others := [v for v in versions if v != run.build.version]:
        blocks.append(f"**Also on:** {markdown_text(shorten(', '.join(others), 500))}")
    facts = {"device": run.device, **vars(run.build), "features": " ".join(run.build.features)}
    facts["variables"] = shlex.join(f"{name}={value}" for name, value in run.env.items())
    lines = (f"{name}: {shorten(str(value), 200)}" for name, value in facts.items() if value)
    blocks += ["**Environment:**", markdown_block("\n".join(lines), "text")]
    if reports := _earlier_reports(finding, subject):
        blocks.append(f"**Earlier reports:** {', '.join(map(markdown_link, reports))}")
    return "\n\n".join(blocks)


def _title(finding: Surprise, subject: Subject | None) -> str:
    result, account = finding.now.result, finding.account
    title = subject.title if subject else result.case
    if account:
        choices = f" ({account.choices})" if account.choices else ""
        what = _FAILURES.get(account.state, account.state)
        title = account.bug.text if account.bug else f"{account.call} {what}{choices}"
    title = shorten(title, 200)
    return f"the remedy fails for: {title}" if result.script == "fixed" else title


def _earlier_reports(finding: Surprise, subject: Subject | None) -> Sequence[str]:
    """A question's own sources report the bug that it was modelled on, which is another."""
    if finding.account:
        return finding.account.reports
    return subject.case.sources if subject and not subject.case.has_variants else ()


def _commits(finding: Surprise) -> str:
    good, bad = finding.last_good, finding.first_bad
    if good:
        return commits_link(good.run.build, bad.run.build, (_released(good), _released(bad)))
    if not (recorded := finding.recorded_range):
        return ""
    older, newer = (BuildRecord(version=str(version)) for version in recorded)
    if recorded[1] < bad.version:
        return commits_link(older, newer, (not recorded[0].night, not recorded[1].night))
    return commits_link(older, bad.run.build, (not recorded[0].night, _released(bad)))


def _repro(ran: RunResult, subject: Subject | None) -> list[str]:
    result = ran.result
    if result.reduced:  # it sets its own threads and device
        command = _command(replace(ran.run.condition, threads=1), ())
        return [
            f"Save this as `repro.py` and run {command}.",
            markdown_block(result.reduced, "python"),
        ]
    if subject is None or result.script not in subject.case.scripts:
        return ["The script is missing: give `torchcases report` the --cases that this run had."]
    condition = ran.run.condition.with_threads(subject.threads)
    command = _command(condition, condition.device.script_arguments)
    warning = ""
    if result.digest and not subject.has_digest(result.digest, result.script):
        warning = " **It has been edited since this result, so run it before you file.**"
    elif isinstance(subject, Variant):
        words = ["torchcases", "reduce", subject.name, "--bad", str(ran.version)]
        reducing = shlex.join([*words, *ran.run.condition.device.flags])
        warning = f" **Before you file, cut it down with** {markdown_code(reducing)}."
    return [
        f"Save this as `repro.py` and run {command}. It needs only torch and numpy.{warning}",
        markdown_block(subject.source(result.script), "python"),
    ]


def _command(condition: Condition, arguments: Sequence[str]) -> str:
    variables = thread_variables(condition.threads) if condition.threads > 1 else {}
    prefix = [f"{name}={value}" for name, value in (variables | dict(condition.env)).items()]
    words = ["python", "repro.py", *arguments]
    return markdown_code(shlex.join(["env", *prefix, *words] if prefix else words))


def _released(ran: RunResult) -> bool:
    # A release candidate and a source build bear the number of a tag that they are not.
    run = ran.run
    return not ran.version.night and run.label != "rc" and "a0" not in run.build.version


def _bisect(finding: Surprise, matrix: Matrix) -> str:
    key, bad = finding.key, finding.first_bad
    if finding.last_good:
        good = finding.last_good.version
    elif recorded := finding.recorded_range:
        good = recorded[0]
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
