"""A comparison in words, as sections that a terminal or Markdown can show."""

from collections.abc import Iterator
from dataclasses import dataclass

from torchcases.errors import Exit
from torchcases.model.results import Verdict
from torchcases.report.comparison import LostCheck, Report, Surprise
from torchcases.report.history import Job
from torchcases.util.text import count, printable, shorten
from torchcases.variants.groups import and_the_rest


@dataclass(frozen=True)
class Item:
    subject: str
    text: str
    quoted: str = ""  # what torch, a script or an installer said


@dataclass(frozen=True)
class Section:
    title: str
    items: list[Item]


def headline(found: Report) -> str:
    parts = [
        (len(found.new), "new surprise" if found.has_baseline else "surprise", ""),
        (len(found.ongoing), "ongoing surprise", ""),
        (len(found.missing), "job", " without results"),
        (len(found.failed), "job", " that could not run"),
        (len(found.unusable_results), "gap", " in the results"),
        (len(found.lost), "script", " no longer running"),
        (len(found.results.errors), "bad file", ""),
        (len(found.chores), "task", ""),
    ]
    words = [count(number, noun) + rest for number, noun, rest in parts if number]
    if found.results.interrupted:
        words.append("a run that stopped early")
    if not words:
        words = ["nothing surprising" if found.exit_code is Exit.OK else "nothing ran"]
    if found.recovered:
        words.append(f"{len(found.recovered)} recovered")
    untested = f"; {found.untested} not tested" if found.untested else ""
    return ", ".join(words).capitalize() + untested


def sections(found: Report) -> list[Section]:
    """Those that have something to say, the most urgent first."""
    new = "New surprises" if found.has_baseline else "Surprises"
    missing = [Item(str(job), "its results are missing") for job in found.missing]
    failed = [Item(str(job), "could not run:", why) for job, why in found.failed]
    failed += [Item(subject, why) for subject, why in found.unusable_results]
    if found.results.interrupted:
        failed.append(Item("a run", "stopped early, so its results are not all there"))
    listed = [
        Section(new, [_surprise(f, found) for f in found.new]),
        Section("Jobs that did not deliver", missing + failed),
        Section("Ongoing surprises", [_surprise(f, found) for f in found.ongoing]),
        Section("Used to run, and no longer do", list(map(_gap, found.lost))),
        Section("Bad files", [Item("", "", error) for error in found.results.errors]),
        Section("To do", [Item("", chore) for chore in found.chores]),
        Section("Recovered", list(map(_recovery, found.recovered))),
        Section("Reworded, which fails nothing", list(map(_rewording, found.reworded))),
        Section("Used to run, and no longer apply", list(map(_gap, found.retired))),
        Section("Notes", list(_notes(found))),
    ]
    return [section for section in listed if section.items]


def as_text(found: Report) -> str:
    lines = [f"{headline(found)}."]
    for section in sections(found):
        lines += ["", f"{section.title}:"]
        for item in section.items:
            words = (item.subject and f"{item.subject}:", item.text, shorten(item.quoted, 300))
            lines.append("  " + shorten(" ".join(words), 1000))
    return printable("\n".join(lines))


def version_range(finding: Surprise) -> str:
    good = finding.last_good.run.build.version if finding.last_good else "not in the baseline"
    return f"last good {good}, first bad {finding.first_bad.run.build.version}"


def _surprise(finding: Surprise, found: Report) -> Item:
    result, version = finding.now.result, finding.now.run.build.version
    assert result.observed is not None
    where = version_range(finding) if found.has_baseline else f"on {version}"
    where += "" if finding.rechecked else f"; not checked since {version}"
    text = f"{result.verdict}, {shorten(result.reason, 450)} ({where}). Observed:"
    return Item(str(finding.key), text, result.observed.describe())


def _recovery(finding: Surprise) -> Item:
    before, now = finding.first_bad, finding.now
    state = "only reworded" if now.result.verdict is Verdict.REWORDED else now.result.verdict
    rest = and_the_rest([finding.key.case, *finding.others])
    return Item(
        str(finding.key),
        f"{state} on {now.run.build.version}; "
        f"its verdict was {before.result.verdict} from {before.run.build.version}{rest}",
    )


def _rewording(finding: Surprise) -> Item:
    result, version = finding.now.result, finding.now.run.build.version
    assert result.observed is not None
    said = result.observed.message or " ".join(result.observed.warnings)
    return Item(str(finding.key), f"{shorten(result.reason, 300)}. {version} says", said)


def _gap(gap: LostCheck) -> Item:
    return Item(str(gap.key), f"skipped, as {gap.reason}; last ran on {gap.last.run.build.version}")


def _notes(found: Report) -> Iterator[Item]:
    for run in found.repeated:
        yield Item("", f"No new nightly for {run.device}: {run.build.version} was run again.")
    yield from (Item("", note) for note in found.notes)
    for run in found.results.runs:
        yield from (Item(str(Job.of(run)), "", note) for note in run.notes)
    if loose := sum(result.loose for _, result in found.results):
        yield Item("", f"{count(loose, 'result')} judged by the kind of outcome alone.")
