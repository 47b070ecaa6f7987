"""A plain script's timeline, as merged ranges."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchcases.model._fragments import cause, choose_fragment
from torchcases.model.observation import Observation
from torchcases.model.results import Run
from torchcases.text import markdown_block, markdown_code, markdown_text, printable, shorten


@dataclass
class Range:
    first: str
    last: str
    outcome: str
    detail: str
    key: object

    @property
    def versions(self) -> str:
        return self.first if self.first == self.last else f"{self.first} to {self.last}"


def ranges(runs: Sequence[Run], name: str) -> list[Range]:
    """A build that could not run gets a row of its own, so that no range claims to cover it."""
    merged: list[Range] = []
    for run in runs:
        seen = next((result.observed for result in run.results if result.case == name), None)
        version = run.build.version.partition("+")[0].partition(".post")[0]
        outcome, detail, key = _describe(seen) if seen else ("not run", run.error, None)
        if merged and (merged[-1].outcome, merged[-1].key) == (outcome, key):
            merged[-1].last = version
        else:
            merged.append(Range(version, version, outcome, shorten(detail, 160), key))
    return merged


def _describe(seen: Observation) -> tuple[str, str, object]:
    if seen.fault:
        return "broken", seen.fault, seen.fault
    if seen.outcome == "raises":
        fragment = choose_fragment([seen.message])
        return "raises", f"{seen.type}: {cause(seen.message)}", (seen.type, fragment, seen.at)
    if seen.outcome == "wrong":  # its message holds values, which differ from build to build
        return "wrong", seen.at[-1] if seen.at else "", seen.at
    return seen.outcome, seen.message, seen.message


def sweep_text(runs: Sequence[Run], name: str) -> str:
    rows = ranges(runs, name)
    width = max(len(row.versions) for row in rows)
    lines = [f"  {row.versions:<{width}}  {row.outcome:<7} {row.detail}".rstrip() for row in rows]
    return printable("\n".join([f"{name} on {runs[0].device}", *lines]))


def sweep_markdown(runs: Sequence[Run], name: str, source: str) -> str:
    ran = [run for run in runs if run.ran]
    lines = [f"### {markdown_text(name)}", "", markdown_block(source, "python"), ""]
    lines += ["| torch | Outcome | Detail |", "|---|---|---|"]
    for row in ranges(runs, name):
        detail = markdown_code(row.detail) if row.detail else ""
        lines.append(f"| {markdown_text(row.versions)} | {row.outcome} | {detail} |")
    if ran:
        build, versions = ran[-1].build, ", ".join(run.build.version for run in ran)
        machine = f"{build.platform}, {build.gpu or build.cpu}"
        lines += ["", markdown_text(f"Run on {ran[-1].device} ({machine}) with torch {versions}.")]
    return "\n".join(lines)
