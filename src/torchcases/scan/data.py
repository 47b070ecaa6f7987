"""A scan's findings for a program: as JSON, and as SARIF 2.1.0."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from torchcases.errors import shown
from torchcases.scan.concerns import Concern
from torchcases.scan.findings import Finding, Scan
from torchcases.scan.text import notes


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
        "unread": [
            {"file": shown(error.path), "line": error.line, "problem": error.problem}
            for error in scan.unread
        ],
        "notes": notes(scan),
        "findings": list(map(_finding, scan.findings)),
    }


def as_sarif(scan: Scan, version: str) -> dict[str, Any]:
    rules = {finding.concern.name: finding.concern for finding in scan.findings}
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
    concern = finding.concern
    return {
        "case": concern.name,
        "file": finding.file,
        "cell": finding.cell,
        "line": finding.line,
        "confidence": finding.confidence,
        "depends_on": finding.depends_on or None,
        "api": finding.api,
        "title": concern.title,
        "change": concern.change or None,
        "silent": concern.is_silent,
        "symptom": concern.symptom,
        "releases": concern.releases,
        "remedy": concern.remedy,
    }


def _rule(concern: Concern) -> dict[str, Any]:
    rule = {
        "id": concern.name,
        "shortDescription": {"text": concern.title},
        "fullDescription": {"text": concern.case.explanation},
        "help": {"text": concern.remedy},
    }
    return rule | ({"helpUri": quote(concern.link, safe=":/?#&=%+")} if concern.link else {})


def _result(finding: Finding) -> dict[str, Any]:
    concern = finding.concern
    parts = [f"{concern.title}.", f"Symptom: {concern.symptom}.", f"Releases: {concern.releases}."]
    if finding.doubt:
        parts.append(f"Only if {finding.depends_on}.")
    if finding.cell:
        parts.insert(0, f"Cell {finding.cell}, line {finding.line}:")
    level = "error" if finding.is_likely else "warning"
    return {
        "ruleId": concern.name,
        "level": "note" if concern.change == "lost" else level,
        "message": _message(" ".join([*parts, concern.remedy])),
        # A line of a cell is no line of the notebook's file.
        "locations": [_location(finding.file, 1 if finding.cell else finding.line)],
        "properties": {"confidence": finding.confidence},
    }


def _message(text: str) -> dict[str, str]:
    """SARIF reads [text](target) as a link."""
    return {"text": text.replace("](", "] (")}


def _location(file: str, line: int | None) -> dict[str, Any]:
    uri = Path(file).as_uri() if os.path.isabs(file) else quote(os.fsencode(file))
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}
    return {"physicalLocation": place}
