"""A regression as a report that is ready to file against PyTorch."""

import hashlib
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from torchcases.model.case import SCRIPTS, Case
from torchcases.model.condition import thread_variables
from torchcases.model.matrix import load_matrix
from torchcases.model.results import Run, Verdict
from torchcases.report.comparison import Report, Surprise
from torchcases.report.groups import find_case
from torchcases.report.history import RunResult
from torchcases.report.text import version_range
from torchcases.running.failure import commits_link
from torchcases.util.text import markdown_block, markdown_code, markdown_text, shorten
from torchcases.variants.load import Questions

_TRACEBACK = 2000


@dataclass(frozen=True)
class Upstream:
    name: str
    markdown: str
    bisect: str  # the command that narrows its range, if one can be given


def upstream_reports(found: Report, cases: Mapping[str, Case]) -> list[Upstream]:
    """One for each script and device that regressed, however many builds show it."""
    groups: dict[str, list[Surprise]] = {}
    for finding in (*found.new, *found.ongoing):
        if finding.now.result.verdict is Verdict.REGRESSION:
            key = finding.key
            groups.setdefault(f"{key.case}-{key.script}-{_slug(finding.now.run)}", []).append(
                finding
            )
    reports, questions = [], Questions()
    for name, findings in groups.items():
        findings.sort(key=lambda finding: finding.now.version)
        case = find_case(cases, findings[0].key.case, questions)
        reports.append(Upstream(name, _report(findings, case), _bisect(findings[-1])))
    return reports


def _slug(run: Run) -> str:
    """The device, and a short mark for any other part of the condition."""
    if not run.condition.flags:
        return run.device
    return f"{run.device}-{hashlib.sha256(ascii(run.condition.name).encode()).hexdigest()[:6]}"


def _report(findings: Sequence[Surprise], case: Case | None) -> str:
    finding = findings[-1]
    run, result = finding.now.run, finding.now.result
    seen = result.observed
    assert seen is not None
    title = shorten(case.title if case else result.case, 200)
    if result.script == "fixed":
        title = f"the remedy fails for: {title}"
    blocks = [
        f"### Regression in {markdown_text(run.build.version)}: {markdown_text(title)}",
        f"What changed: {markdown_text(shorten(result.reason, 300))}.",
        *_repro(finding.now, case),
        f"**Expected:** {markdown_code(shorten(result.expected, 500))}",
        f"**Observed:** {markdown_code(seen.describe(500))}",
    ]
    if result.note:
        blocks.append(f"**Note:** {markdown_text(shorten(result.note, 300))}.")
    if seen.traceback:
        cut = "...\n" * (len(seen.traceback) > _TRACEBACK)
        blocks.append(markdown_block(cut + seen.traceback[-_TRACEBACK:], "text"))
    blocks.append(f"**Versions:** {markdown_text(version_range(finding))}.")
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
    if case and case.sources:
        blocks.append(f"**Earlier reports:** {', '.join(map(_source, case.sources))}")
    return "\n\n".join(blocks)


def _repro(ran: RunResult, case: Case | None) -> list[str]:
    result = ran.result
    if case is None or result.script not in SCRIPTS:
        return ["The script is missing: give `torchcases report` the --cases that this run had."]
    condition = ran.run.condition.with_threads(case.threads)
    variables = thread_variables(condition.threads) if condition.threads > 1 else {}
    prefix = [f"{name}={value}" for name, value in (variables | dict(condition.env)).items()]
    words = ["python", "repro.py", *condition.device.script_arguments]
    command = markdown_code(shlex.join(["env", *prefix, *words] if prefix else words))
    warning = ""
    if result.digest not in ("", case.digest(result.script)):
        warning = " **It has been edited since this result, so run it before you file.**"
    return [
        f"Save this as `repro.py` and run {command}. It needs only torch and numpy.{warning}",
        markdown_block(case.source(result.script), "python"),
    ]


def _source(source: str) -> str:
    plain = source.startswith("https://") and not set(source) & set("<> \t\n`") and source.isascii()
    return f"<{source}>" if plain and source.isprintable() else markdown_text(source)


def _released(ran: RunResult) -> bool:
    # A release candidate and a source build bear the number of a tag that they are not.
    run = ran.run
    return not ran.version.night and run.label != "rc" and "a0" not in run.build.version


def _bisect(finding: Surprise) -> str:
    key, bad = finding.key, finding.first_bad
    if finding.last_good:
        good = finding.last_good.version
    else:  # where the timeline was measured
        good = max((v for v in load_matrix().releases if v < bad.version), default=bad.version)
    if good >= bad.version or not key.job.moves:
        return ""
    words = ["torchcases", "bisect", key.case, "--good", str(good), "--bad"]
    words.append("rc" if key.job.torch == "rc" else str(bad.version))
    if key.script == "fixed":
        words += ["--script", "fixed"]
    condition = finding.now.run.condition
    return shlex.join([*words, *condition.device.flags, *condition.flags])
