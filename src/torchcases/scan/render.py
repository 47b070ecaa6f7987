"""A scan's findings as text, as JSON and as SARIF 2.1.0."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from torchcases.errors import shown
from torchcases.model.case import CheckId
from torchcases.model.devices import BY_NAME
from torchcases.scan.concerns import KnownProblem
from torchcases.scan.findings import Finding, Scan
from torchcases.scan.sources import place_in_file
from torchcases.surface.removals import why_not_compared
from torchcases.util.text import count, printable, shorten

_MOST_POSSIBLE = 5  # places of one bug; the likely ones are all shown
_LONGEST_NAMES = 200


def as_text(scan: Scan, *, every_place: bool) -> str:
    groups: dict[tuple[object, ...], list[Finding]] = defaultdict(list)
    for finding in scan.findings:
        if every_place or not (finding.problem.is_relief or finding.place.is_rare):
            groups[finding.problem.bug, finding.problem.is_relief].append(finding)
    blocks = []
    for heading, section in groupby(groups.values(), lambda group: _heading(group[0])):
        blocks.append(f"{heading}\n{'-' * len(heading)}")
        blocks += ("\n".join(_paragraph(group, every_place)) for group in section)
    ending = [_totals(scan), *([] if every_place else _left_out(scan)), *notes(scan)]
    return printable("\n\n".join([*blocks, "\n".join(ending)]))


def notes(scan: Scan) -> list[str]:
    """What a reader must know before trusting the list."""
    query = scan.query
    found = [
        f"{side.asked} was not measured, so {side.listed} stands in for it. The two may differ."
        for side in dict.fromkeys(query.sides)
        if side.asked != side.listed
    ]
    found += (
        f"{release} was not measured for {count(number, 'case')}, so a bug there may be missed."
        for release, number in sorted(scan.unmeasured.items())
    )
    if query.device in scan.unused:
        found.append(f"The project says that it does not use {query.device}. Check --device.")
    if query.new:
        found += why_not_compared(query.old.listed, query.new.listed)
        found.append("Bugs that both releases have are left out. Scan without --to for those.")
    if BY_NAME[query.device].is_gpu:
        found.append("Bugs of the CPU's kernels, and variants with no CUDA record, are left out.")
    else:
        found.append("This is for the CPU. --device cuda has the bugs of a GPU.")
    if scan.passed_over:
        found.append(
            f"Passed over, for not being Python: {count(scan.passed_over, 'notebook cell')}."
        )
    if names := scan.without_triggers:
        found.append(f"Not looked for, for want of a triggers.toml: {', '.join(names)}.")
    return found + scan.bad_comments


def _course(problem: KnownProblem) -> tuple[str, str]:
    return problem.symptom, problem.releases


def _heading(first: Finding) -> str:
    problem = first.problem
    if problem.is_relief:
        return "Silent bugs that you lose" if problem.is_silent else "Other bugs that you lose"
    if first.will_break:
        return "What will break"
    if problem.change:
        return "Silent changes and new bugs" if problem.is_silent else "What may break"
    return "Silent wrong results" if problem.is_silent else "Errors and crashes"


def _paragraph(findings: Sequence[Finding], every_place: bool) -> Iterator[str]:
    problem = findings[0].problem
    likely = [finding for finding in findings if finding.is_likely]
    possible = [finding for finding in findings if not finding.is_likely]
    limit = len(possible) if every_place else _MOST_POSSIBLE
    yield f"{problem.title} [{problem.name}]"
    yield f"  Symptom   {problem.symptom}"
    yield f"  Releases  {problem.releases}"
    if not problem.is_relief:
        yield f"  Remedy    {problem.remedy}"
    yield from (_line(finding, problem) for finding in likely)
    if doubts := dict.fromkeys(finding.place.doubt for finding in possible[:limit]):
        yield f"  Only if   {'; or '.join(doubts)}"
    yield from (_line(finding, problem) for finding in possible[:limit])
    if rest := possible[limit:]:
        files = count(len({finding.file for finding in rest}), "file")
        yield f"  and {len(rest)} more possible in {files}, which --all lists"


def _line(finding: Finding, above: KnownProblem) -> str:
    place = finding.place
    text = f"  {finding.file}:{place_in_file(place.cell, place.line)}: {finding.confidence}: "
    text += f"{place.api}, if `{place.unseen}`" if place.unseen else place.api
    if finding.will_break and place.is_at_import and not place.cell:
        text += ", whenever the file is run or imported"
    if _course(finding.problem) != _course(above):
        text += f" ({': '.join(_course(finding.problem))})"
    return text


def _totals(scan: Scan) -> str:
    query = scan.query
    releases = " to ".join(str(side.asked) for side in query.sides)
    levels = Counter(each.level for each in scan.findings if not each.problem.is_relief)
    found = f"{levels['likely']} likely and {count(levels['possible'], 'possible finding')}"
    if not levels["likely"] and not levels["possible"]:
        found = "nothing to change" if scan.findings else "no findings"
    parts = [f"{found} in {count(scan.scanned, 'file')}"]
    if scan.silenced:
        parts.append(f"{scan.silenced} silenced")
    if scan.ruled_out:
        parts.append(f"{scan.ruled_out} ruled out by what you do not use")
    if scan.excluded:
        parts.append(f"{count(scan.excluded, 'file')} excluded")
    if unread := {error.path for error in scan.unread}:
        parts.append(f"{count(len(unread), 'file')} could not be read in full")
    return f"torch {releases} on {query.device}: {'; '.join(parts)}."


def _left_out(scan: Scan) -> Iterator[str]:
    """The findings that only --all prints."""
    ended = [each for each in scan.findings if each.problem.is_relief]
    rare = [each for each in scan.findings if each.place.is_rare and not each.problem.is_relief]
    if rare:
        names = dict.fromkeys(CheckId.named(each.problem.name).case for each in rare)
        yield (
            f"Only in rare conditions, such as a NaN or an empty tensor: {_how_many(rare)} "
            f"({shorten(', '.join(names), _LONGEST_NAMES)}). --all lists them."
        )
    if ended:
        yield f"Fixed by the move: {_how_many(ended)}. --all lists them."


def _how_many(findings: Sequence[Finding]) -> str:
    bugs = {finding.problem.bug for finding in findings}
    return f"{count(len(bugs), 'bug')} in {count(len(findings), 'place')}"


def as_json(scan: Scan) -> dict[str, Any]:
    query = scan.query
    return {
        "format": 1,
        "torch": str(query.old.asked),
        "to": str(query.new.asked) if query.new else None,
        "device": query.device,
        "scanned": scan.scanned,
        "excluded": scan.excluded,
        "silenced": scan.silenced,
        "ruled_out": scan.ruled_out,
        "unread": [
            {"file": shown(error.path), "line": error.line, "problem": error.problem}
            for error in scan.unread
        ],
        "notes": notes(scan),
        "findings": list(map(_finding, scan.findings)),
    }


def as_sarif(scan: Scan, version: str) -> dict[str, Any]:
    rules = {finding.problem.name: finding.problem for finding in scan.findings}
    problems = [
        {
            "level": "error",
            "message": _message(error.problem),
            "locations": [_location(shown(error.path), error.line)],
        }
        for error in scan.unread
    ]
    problems += ({"level": "note", "message": _message(note)} for note in notes(scan))
    driver = {"name": "torchcases", "version": version, "rules": list(map(_rule, rules.values()))}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": problems}],
        "results": list(map(_result, scan.findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _finding(finding: Finding) -> dict[str, Any]:
    problem = finding.problem
    return {
        "case": problem.name,
        "variant": problem.variant.name if problem.variant else None,
        "file": finding.file,
        "cell": finding.place.cell,
        "line": finding.place.line,
        "confidence": finding.confidence,
        "rare": finding.place.is_rare,
        "breaks": finding.will_break,
        "depends_on": finding.depends_on or None,
        "api": finding.place.api,
        "title": problem.title,
        "change": problem.change or None,
        "silent": problem.is_silent,
        "symptom": problem.symptom,
        "releases": problem.releases,
        "remedy": problem.remedy,
    }


def _rule(problem: KnownProblem) -> dict[str, Any]:
    rule = {
        "id": problem.name,
        "shortDescription": {"text": problem.title},
        "fullDescription": {"text": problem.explanation},
        "help": {"text": problem.remedy},
    }
    return rule | ({"helpUri": quote(problem.link, safe=":/?#&=%+")} if problem.link else {})


def _result(finding: Finding) -> dict[str, Any]:
    problem = finding.problem
    parts = [f"{problem.title}.", f"Symptom: {problem.symptom}.", f"Releases: {problem.releases}."]
    if not finding.is_likely:
        parts.append(f"Only if {finding.depends_on}.")
    if finding.place.cell:
        parts.insert(0, f"Cell {finding.place.cell}, line {finding.place.line}:")
    level = "error" if finding.is_likely else "warning"
    return {
        "ruleId": problem.name,
        "level": "note" if problem.is_relief or finding.place.is_rare else level,
        "message": _message(" ".join([*parts, problem.remedy])),
        # A line of a cell is no line of the notebook's file.
        "locations": [_location(finding.file, 1 if finding.place.cell else finding.place.line)],
        "properties": {"confidence": finding.confidence},
    }


def _message(text: str) -> dict[str, str]:
    """SARIF reads [text](target) as a link."""
    return {"text": text.replace("](", "] (")}


def _location(file: str, line: int | None) -> dict[str, Any]:
    uri = Path(file).as_uri() if os.path.isabs(file) else quote(os.fsencode(file))
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}
    return {"physicalLocation": place}
