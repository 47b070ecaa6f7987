"""The one rolling issue. Each workflow owns a part of it, and it is open while any part is bad."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from torchcases.ci.github import Repository
from torchcases.ci.plan import WORKFLOWS
from torchcases.model.devices import CUDA
from torchcases.report.comparison import DrawnChange, Report
from torchcases.report.render import ISSUE_LIMIT, as_markdown, headline
from torchcases.report.upstream import Upstream
from torchcases.util.text import markdown_block, markdown_text, shorten

TITLE = "torchcases: the watch on torch needs attention"
# A stranger can copy the markers into an issue, but cannot write as the workflow.
AUTHOR = "github-actions[bot]"
_TITLES = WORKFLOWS | {
    f"{name}_{CUDA.name}": f"{title} on {CUDA.label}" for name, title in WORKFLOWS.items()
}
_MARK = "<!-- torchcases"
_HEAD = f"{_MARK} -->\nThe workflows keep this issue up to date. See docs/triage.md.\n\n"
_PART = re.compile(rf"^{_MARK} (\w+) (bad|good) told=([0-9a-f,]*) -->\n", re.M)
_TOLD = 200  # problems that a part remembers having announced
_MOST_NEWS = 20  # in one comment
_LONGEST_SCRIPT = 2500  # characters, so that all of those fit
_FRAME = 3000  # for a part's marker, heading and link


@dataclass(frozen=True)
class Part:
    bad: bool
    told: tuple[str, ...]
    text: str

    def marked(self, name: str) -> str:
        state = "bad" if self.bad else "good"
        return f"{_MARK} {name} {state} told={','.join(self.told)} -->\n{self.text}"


def update_issue(
    repository: Repository,
    workflow: str,
    device: str,
    found: Report,
    reports: Sequence[Upstream],
    run: str,
) -> str:
    """Open, update or close it, and say which. Only news makes a comment, and so a notification.

    `found` covers one device, and the workflow's other part stays as it is.
    """
    issue = _find(repository)
    parts = _parse(issue["body"]) if issue else {}
    gpu_part = f"{workflow}_{CUDA.name}"
    if found.untested:  # no report will come to bring that part up to date
        parts.pop(gpu_part, None)
    workflow = gpu_part if device == CUDA.name else workflow
    before, bad = parts.get(workflow, Part(False, (), "")), bool(found.exit_code)
    is_open = issue is not None and issue["state"] == "open"
    if not (bad or before.bad or is_open):
        return "Nothing to report, and no issue is open."

    problems = _problems(found) if bad else {}
    news = [text for mark, text in problems.items() if mark not in before.told]
    told = tuple(dict.fromkeys([*problems, *before.told]))[: _TOLD + 1] if bad else ()
    text = as_markdown(found, reports, ISSUE_LIMIT // len(_TITLES) - _FRAME)
    # A script's own words must not pass for a marker.
    text = text.replace(_MARK, "<!--_torchcases")
    parts[workflow] = Part(bad, told, f"## {_TITLES[workflow]}\n\n{text}\n[The run]({run})\n\n")
    body = _HEAD + "".join(parts[name].marked(name) for name in sorted(parts))
    if issue is None:
        created = repository.call("POST", "issues", {"title": TITLE, "body": body})
        return f"Opened {created['html_url']}"

    stays = any(part.bad for part in parts.values())
    path = f"issues/{issue['number']}"
    if news or (stays, bad) != (is_open, before.bad):
        # Before the body notes it as told, so that a failure here cannot lose the news.
        drawn = [each for each in found.drawn if _in_words(each) in news]
        comment = _comment(f"{_TITLES[workflow]}: {headline(found)}.", news, drawn, run)
        repository.call("POST", f"{path}/comments", {"body": comment})
    repository.call("PATCH", path, {"body": body, "state": "open" if stays else "closed"})
    action = "Closed" if not stays else "Updated" if is_open else "Reopened"
    return f"{action} {issue['html_url']}"


def _find(repository: Repository) -> dict[str, Any] | None:
    for issue in repository.pages(f"issues?state=all&creator={quote(AUTHOR)}"):
        ours = issue["user"]["login"] == AUTHOR and "pull_request" not in issue
        if ours and (issue["body"] or "").startswith(f"{_MARK} -->"):
            return issue
    return None


def _parse(body: str) -> dict[str, Part]:
    # An edit in the browser changes the line endings.
    pieces = _PART.split(body.replace("\r\n", "\n"))[1:]
    rows = (pieces[start : start + 4] for start in range(0, len(pieces), 4))
    return {
        name: Part(state == "bad", tuple(filter(None, told.split(","))), f"{text.rstrip()}\n\n")
        for name, state, told, text in rows
        if name in _TITLES
    }


def _problems(found: Report) -> dict[str, str]:
    """Each problem in words that stay the same while it lasts, under a short mark."""
    texts = {f"{f.key}: {f.now.result.verdict}" for f in (*found.new, *found.ongoing)}
    texts |= set(map(_in_words, found.drawn))
    texts |= {f"{job}: no results" for job in found.missing}
    texts |= {f"{job}: could not run" for job, _ in found.failed}
    texts |= {f"{gap.key}: no longer runs" for gap in found.lost}
    texts |= {f"{subject}: results are lacking" for subject, _ in found.unusable_results}
    texts |= {*found.chores, *found.results.errors}
    ordered = sorted(texts)
    marks = {_mark(text): text for text in ordered[:_TOLD]}
    if rest := ordered[_TOLD:]:
        marks[_mark("\n".join(rest))] = f"{len(rest)} more"
    return marks


def _in_words(change: DrawnChange) -> str:
    return f"{change.id}: found by a hunt"


def _mark(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]


def _comment(summary: str, news: list[str], drawn: Sequence[DrawnChange], run: str) -> str:
    lines = [f"- {markdown_text(shorten(text, 200))}" for text in news[:_MOST_NEWS]]
    if len(news) > _MOST_NEWS:
        lines.append("- and more: see above")
    scripts = [
        f"**{markdown_text(shorten(each.id, 200))}**\n\n{markdown_block(each.script, 'python')}"
        for each in drawn[:_MOST_NEWS]
        if len(each.script) <= _LONGEST_SCRIPT
    ]
    return "\n\n".join(filter(None, [summary, "\n".join(lines), *scripts, f"[The run]({run})"]))
