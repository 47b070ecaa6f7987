"""The judge of cases: an expectation and an observation give a verdict. See docs/verdicts.md."""

import re
from dataclasses import dataclass, replace

from torchcases.model.expectation import Expectation
from torchcases.model.messages import breakdown_in
from torchcases.model.observation import Observation
from torchcases.model.results import Verdict
from torchcases.model.symptoms import is_same, symptom_of
from torchcases.model.timeline import Expected
from torchcases.util.text import squeeze


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str = ""


def contains(text: str, fragment: str) -> bool:
    return squeeze(fragment) in squeeze(text)


def matches(expected: Expected, seen: Observation) -> bool:
    """Whether `seen` is all that `expected` says."""
    if seen.outcome not in expected.outcomes:
        return False
    if expected.warns and not any(contains(text, expected.warns) for text in seen.warnings):
        return False
    if seen.outcome == "raises" and not (
        expected.type.rpartition(".")[2] in ("", seen.type, *seen.bases)
        and contains(seen.message, expected.message)
    ):
        return False
    if expected.at and seen.outcome in ("raises", "wrong"):
        return any(contains(statement, expected.at) for statement in seen.at)
    return True


def judge(expectation: Expectation, seen: Observation) -> Judgement:
    breakdown = _unforeseen_breakdown(expectation, seen)
    if expectation.loose:
        expectation = _kinds_only(expectation)
    accepted = (expectation.current, *expectation.alternatives)
    match = next((expected for expected in accepted if matches(expected, seen)), None)
    # A case may be about running out of memory, but then it quotes the very message.
    if seen.fault and not (match and match.message and seen.outcome == "raises"):
        return Judgement(Verdict.BROKEN_CASE, seen.fault)
    if breakdown and "raises" in expectation.current.outcomes:
        return _old_bug(expectation, seen) or Judgement(
            Verdict.REGRESSION, f"an error became {breakdown}"
        )
    if match is None or breakdown:
        return _departure(expectation, seen)
    if seen.off_device:
        return Judgement(Verdict.BROKEN_CASE, "the script failed before it touched the GPU")
    if new_way := _new_symptom(expectation, seen):
        return Judgement(Verdict.REWORDED, new_way)
    if match.bug and seen.outcome != "ok":
        return Judgement(Verdict.KNOWN_BUG)
    return Judgement(Verdict.AS_EXPECTED)


def _unforeseen_breakdown(expectation: Expectation, seen: Observation) -> str:
    """The kind of breakdown that was seen, unless an entry quotes it or one of its kind."""
    kind = breakdown_in(seen.message) if seen.outcome == "raises" else ""
    for expected in (expectation.current, *expectation.alternatives):
        if expected.message:
            if contains(seen.message, expected.message) or breakdown_in(expected.message) == kind:
                return ""
        elif expected.bug and "raises" in expected.outcomes and not expectation.loose:
            return ""  # a bug whose error was left open
    return kind


def _new_symptom(expectation: Expectation, seen: Observation) -> str:
    if not expectation.symptoms or seen.outcome in ("ok", "raises"):
        return ""
    now = symptom_of(seen)
    if any(is_same(known, now) for known in expectation.symptoms):
        return ""
    return f'it fails in a new way: it showed "{expectation.symptoms[-1]}", and now "{now}"'


def _departure(expectation: Expectation, seen: Observation) -> Judgement:
    current = expectation.current
    accepted = (current, *expectation.alternatives)
    if expectation.borrowed and seen.outcome == "ok" and any(e.bug for e in accepted):
        return Judgement(Verdict.AS_EXPECTED, "the borrowed timeline's bug does not show here")
    for expected in accepted:
        if expected.warns and matches(replace(expected, warns=""), seen):
            if _still_warns(expectation, expected, seen):
                return Judgement(Verdict.REWORDED, "the warning is in other words")
            return Judgement(Verdict.REGRESSION, f'the warning "{expected.warns}" is gone')
    if old_bug := _old_bug(expectation, seen):
        return old_bug
    if current.outcomes == ("ok",):
        return Judgement(Verdict.REGRESSION, "it used to work")
    if seen.outcome not in ("ok", "raises") and set(current.outcomes) <= {"ok", "raises"}:
        became = "a silent wrong result" if seen.outcome == "wrong" else f"a {seen.outcome}"
        return Judgement(Verdict.REGRESSION, f"an error became {became}")
    if any(_is_reworded_error(expectation, expected, seen) for expected in accepted):
        return Judgement(Verdict.REWORDED, "the same error from the same line, in other words")
    sound = (e for e in (*expectation.earlier, *expectation.later) if not e.bug)
    if current.bug and (seen.outcome == "ok" or any(matches(e, seen) for e in sound)):
        return Judgement(Verdict.RESOLVED, "a known bug is gone: record it")
    return Judgement(Verdict.CHANGED, "it differs from the timeline")


def _old_bug(expectation: Expectation, seen: Observation) -> Judgement | None:
    bugs = (replace(old, warns="") for old in expectation.earlier if old.bug)
    if seen.outcome != "ok" and any(matches(bug, seen) for bug in bugs):
        return Judgement(Verdict.REGRESSION, "an old bug is back")
    return None


def _is_reworded_error(expectation: Expectation, expected: Expected, seen: Observation) -> bool:
    if not (expected.type and expected.at) or _unforeseen_breakdown(Expectation(expected), seen):
        return False
    if expected.warns and not _still_warns(expectation, expected, seen):
        return False
    return matches(replace(expected, message="", warns=""), seen)


def _still_warns(expectation: Expectation, expected: Expected, seen: Observation) -> bool:
    """Whether a warning stands in for the declared one: the fix silences it, or it reads alike."""
    declared = _words(expected.warns)
    for text in seen.warnings:
        if 2 * len(declared & _words(text)) > len(declared):
            return True
        if expectation.incidental is not None and text not in expectation.incidental:
            return True
    return False


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _kinds_only(expectation: Expectation) -> Expectation:
    def blur(*group: Expected) -> tuple[Expected, ...]:
        return tuple(Expected(outcomes=e.outcomes, bug=e.bug) for e in group)

    return replace(
        expectation,
        current=blur(expectation.current)[0],
        alternatives=blur(*expectation.alternatives),
        earlier=blur(*expectation.earlier),
        later=blur(*expectation.later),
        symptoms=(),
    )
