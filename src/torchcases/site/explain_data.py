"""All of `explain` that is data, for the scripts in assets/explain that repeat its logic."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from torchcases.browse.case_text import affected, fix_diff
from torchcases.explain.hints import all_hints
from torchcases.explain.match import HALF_PRECISION, Matcher, Wording, prior
from torchcases.explain.patterns import TABLES
from torchcases.explain.render import next_step, where_said
from torchcases.explain.rules import MatchRule, all_rules
from torchcases.model.case import Case
from torchcases.site.folder import case_url
from torchcases.util.text import printable, squeeze


def explain_data(cases: Sequence[Case]) -> dict[str, Any]:
    matcher = Matcher(cases)
    known = [case for case in cases if case.name in matcher.names]
    numbers = {case.name: number for number, case in enumerate(known)}
    return {
        "tables": TABLES,
        "vocabulary": sorted(matcher.vocabulary),
        "searched": len(cases),
        "cases": [_case(case, matcher) for case in known],
        "wordings": [
            {"text": text, "uses": [_use(each, numbers[each.case.name]) for each in wordings]}
            for text, wordings in matcher.wordings.items()
        ],
        "hints": [asdict(hint) for hint in all_hints()],
        "afterDeviceAssert": next_step("device-side"),
    }


def _case(case: Case, matcher: Matcher) -> dict[str, Any]:
    return {
        "name": case.name,
        "kind": case.kind,
        "names": matcher.names[case.name],
        "prior": prior(case),
        "hasHalf": bool(HALF_PRECISION.search(case.source("repro"))),
        "rule": asdict(all_rules().get(case.name, MatchRule())),
        "url": case_url(case.name),
        "title": printable(case.title),
        "affected": affected(case),
        "explanation": printable(squeeze(case.explanation)),
        "fix": printable(fix_diff(case)).split("\n")[2:],
    }


def _use(wording: Wording, case: int) -> dict[str, Any]:
    return {
        "case": case,
        "type": wording.type,
        "isWarning": wording.is_warning,
        "isWrapper": wording.is_wrapper,
        "known": printable(f"{squeeze(wording.text)} [{where_said(wording)}]"),
        "nextStep": next_step(wording.text) if wording.is_wrapper else "",
    }
