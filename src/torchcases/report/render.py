"""A report in words, for a terminal and as Markdown that fits a given size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from torchcases.errors import Exit
from torchcases.model.results import Verdict
from torchcases.report.comparison import LostCheck, Report, Surprise
from torchcases.report.history import Job
from torchcases.report.upstream import Upstream
from torchcases.running.summary import describe_counts
from torchcases.util.text import (
    count,
    markdown_block,
    markdown_code,
    markdown_text,
    printable,
    shorten,
)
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
        (len(found.drawn), "finding", " of a hunt"),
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
    if found.without_variants:
        untested += "; variants not tested"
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
        Section("Found by a hunt", [Item(c.id, c.summary, c.sides) for c in found.drawn]),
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


def _surprise(finding: Surprise, found: Report) -> Item:
    result, version = finding.now.result, finding.now.run.build.version
    assert result.observed is not None
    is_dated = found.has_baseline or finding.recorded_range
    where = finding.version_range if is_dated else f"on {version}"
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
    for job in found.without_variants:
        yield Item(str(job), "the baseline has variants, and this run was without --variants.")
    yield from (Item("", note) for note in found.notes)
    for run in found.results.runs:
        yield from (Item(str(Job.of(run)), "", note) for note in run.notes)
    if loose := sum(result.loose for _, result in found.results):
        yield Item("", f"{count(loose, 'result')} judged by the kind of outcome alone.")


# GitHub's limits are 65,536 characters and 1 MiB. Ours are in bytes, which are never fewer.
ISSUE_LIMIT = 65_000
SUMMARY_LIMIT = 1_000_000
_OMISSION = 200  # room for the line that says what was left out


def as_markdown(found: Report, reports: Sequence[Upstream], limit: int = ISSUE_LIMIT) -> str:
    lists = [(s.title, list(map(_item, s.items))) for s in sections(found)]
    if runs := found.results.runs:
        builds = (
            Item(f"{run.build.version} on {run.condition.name}", describe_counts(run))
            for run in runs
        )
        lists.append(("Builds", list(map(_item, builds))))
    folded = list(map(_folded, reports))
    text = f"**{headline(found)}.**\n"
    # The lists yield up to half of the room to the reports, and share the rest.
    room = limit - _size(text) - min(sum(map(_size, folded)) + 2 * _OMISSION, limit // 2)
    shown = {}
    by_size = sorted(lists, key=lambda pair: sum(map(_size, pair[1])))
    for left, (title, lines) in zip(range(len(lists), 0, -1), by_size, strict=True):
        shown[title] = _fit(title, lines, room // left, lambda n: f"- and {n} more\n")
        room -= _size(shown[title])
    text += "".join(shown[title] for title, _ in lists)
    if folded:
        text += _fit("Ready to file upstream", folded, limit - _size(text), _left_out)
    return text


def _fit(title: str, blocks: list[str], room: int, omission: Callable[[int], str]) -> str:
    """Blocks go in whole or not at all, so that no fence is left open."""
    kept = [f"\n### {title}\n\n"]
    room -= _size(kept[0])
    if sum(map(_size, blocks)) <= room:
        return "".join(kept + blocks)
    room -= _OMISSION
    for block in blocks:
        if _size(block) <= room:
            kept.append(block)
            room -= _size(block)
    return "".join([*kept, omission(len(blocks) + 1 - len(kept))])


def _item(item: Item) -> str:
    subject = item.subject and f"**{markdown_text(shorten(item.subject, 200))}**:"
    quoted = item.quoted and markdown_code(shorten(item.quoted, 600))
    words = subject, markdown_text(shorten(item.text, 600)), quoted
    return f"- {' '.join(filter(None, words))}\n"


def _folded(report: Upstream) -> str:
    # Fenced, so that it can be copied as it is, and so that its links notify no one yet.
    blocks = [markdown_block(report.markdown, "markdown")]
    if report.bisect:
        blocks += ["To confirm and narrow the range:", markdown_block(report.bisect, "sh")]
    body = "\n\n".join(blocks)
    name = markdown_text(shorten(report.name, 200))
    return f"**{name}**\n<details><summary>Report</summary>\n\n{body}\n\n</details>\n\n"


def _left_out(number: int) -> str:
    return (
        f"{count(number, 'more report')} did not fit. "
        "`torchcases report --upstream DIR` writes every one.\n"
    )


def _size(text: str) -> int:
    return len(text.encode("utf-8", "backslashreplace"))
