"""A comparison as Markdown that fits a given size, however much failed."""

from collections.abc import Callable, Sequence

from torchcases.report.comparison import Report
from torchcases.report.text import Item, headline, sections
from torchcases.report.upstream import Upstream
from torchcases.running.summary import describe_counts
from torchcases.util.text import count, markdown_block, markdown_code, markdown_text, shorten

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
