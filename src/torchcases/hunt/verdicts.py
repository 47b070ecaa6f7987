"""The verdict on each suspect: it is run again, and then tried under controls."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from torchcases.hunt import factors, numbers
from torchcases.hunt.changes import (
    ACCEPTS,
    FAILURES,
    GRADIENT,
    HANG,
    INPUT,
    NUMBER,
    VARIES,
    WARNING,
    DrawChange,
)
from torchcases.hunt.programs import Draw, Program
from torchcases.hunt.search import SubjectSearch, Suspect
from torchcases.hunt.sides import BuildAnswer, Side, Sides
from torchcases.model.results import Verdict
from torchcases.variants.template import BACKWARD

# Whether a matrix that is singular but for rounding is refused depends on that rounding.
_BY_ROUNDING = re.compile(r"singular|converge|positive.definite|full rank|diagonal element", re.I)
_NOT_IMPLEMENTED = re.compile(r"not ?(yet )?(implemented|support)", re.I)
_GROSS = 5  # times the tolerance, for a result that the good build has nothing to compare with


@dataclass(frozen=True)
class Judged:
    draw: Draw
    change: DrawChange
    verdict: Verdict
    reason: str = ""

    @property
    def has_an_answer(self) -> bool:
        """Whether a script can pass on the good build."""
        return self.change.kind != VARIES or self.verdict is Verdict.FLAKY


def judge(search: SubjectSearch, suspects: Sequence[Suspect]) -> list[Judged]:
    """Those that are rounding, or that do not come again, are left out."""
    numeric = [each for each in suspects if each.change.fact == NUMBER]
    others = [each for each in suspects if each.change.fact != NUMBER]
    judged = [*_judge_numbers(search, numeric), *_judge_others(search, others)]
    if search.sides.are_on_two_devices:
        return [each for each in judged if _counts_between_devices(each)]
    return judged


def _counts_between_devices(judged: Judged) -> bool:
    """Each device has its own way with ties and NaN, and a GPU adds in any order."""
    if judged.change.fact == NUMBER:
        return judged.verdict in (Verdict.REGRESSION, Verdict.RESOLVED)
    return judged.verdict is not Verdict.REWORDED


def _judge_numbers(search: SubjectSearch, suspects: Sequence[Suspect]) -> Iterator[Judged]:
    asked = [numbers.questions(search.programs, each) for each in suspects]
    sides = search.sides.refilled()
    on_good = _notes(search, sides.good, [good for good, _ in asked])
    on_bad = _notes(search, sides.bad, [bad for _, bad in asked])
    for suspect, *notes in zip(suspects, on_good, on_bad, strict=True):
        varying = [
            side
            for side, own in zip(("good", "bad"), notes, strict=True)
            if not numbers.is_steady(suspect, side, own)
        ]
        if varying and numbers.is_noise(suspect, notes[0]):
            continue
        if varying:
            is_new = varying == ["bad"] and not factors.is_extreme(suspect.draw.choices)
            verdict = Verdict.FLAKY if is_new else Verdict.REWORDED
            yield _varying(suspect, verdict, f"the {varying[0]} build disagrees with itself")
        elif numbers.is_one_of_many(search.programs.subject.entry, suspect, *notes):
            continue
        elif (found := numbers.judged(suspect, *notes)).verdict:
            is_written = suspect.change.kind == INPUT and found.verdict is Verdict.REGRESSION
            verdict = Verdict.CHANGED if is_written else found.verdict
            yield Judged(suspect.draw, suspect.change, verdict, found.reason)


def _notes(
    search: SubjectSearch, side: Side, asked: Sequence[Mapping[str, Program]]
) -> list[numbers.Notes]:
    programs = [program for each in asked for program in each.values()]
    pieces = [each.pieces() for each in programs]
    answers = iter(side.run(search.scope, pieces, timeout=search.timeout_for(programs)))
    return [{key: next(answers).note for key in each} for each in asked]


def _judge_others(search: SubjectSearch, suspects: Sequence[Suspect]) -> Iterator[Judged]:
    """They run again without the other draws, since one of those may have been the cause."""
    changes = SubjectSearch(search.programs, search.sides.refilled()).again(suspects)
    accepted = []
    for suspect, change in zip(suspects, changes, strict=True):
        draw, kind = suspect.draw, suspect.change.kind
        if not change or change.signature != suspect.change.signature:
            continue
        if change.difference != suspect.change.difference and kind != WARNING:
            yield _varying(suspect, Verdict.REWORDED, "a build disagrees with itself")
        elif any(_BY_ROUNDING.search(each.message) for each in change.answers):
            continue
        elif _is_absurd_on_both(suspect):
            yield Judged(draw, change, Verdict.REWORDED, "an integer at its limit fails on both")
        elif kind in FAILURES:
            yield Judged(draw, change, Verdict.REGRESSION)
        elif kind == ACCEPTS and _breaks_in_backward(change.answers[1]):
            yield Judged(draw, change, Verdict.REGRESSION, "it now gets as far as backward")
        elif kind == ACCEPTS:
            accepted.append(suspect)
        elif _is_new_derivative(change):
            yield Judged(draw, change, Verdict.REWORDED, "it now has a derivative")
        elif change.fact in ("stride", "storage"):
            yield Judged(draw, change, Verdict.REWORDED)
        else:
            yield Judged(draw, change, Verdict.CHANGED)
    yield from _judge_accepted(search, accepted)


def _judge_accepted(search: SubjectSearch, suspects: Sequence[Suspect]) -> Iterator[Judged]:
    """The bad build is held to its own control, unless a nudge moves that control as well."""
    controls, tried = [], []
    for suspect in suspects:
        tolerance, share = factors.precision_of(suspect.draw.choices)
        program = search.programs.program(suspect.draw)
        slack = {**program.slack, "tolerance": _GROSS * tolerance, "only_numbers": True}
        control = numbers.control_of(search.programs, suspect.draw)
        controls += [control, control]
        tried += [replace(program, slack=slack)]
        tried += [replace(numbers.nudged(control, 4 * share, 0), slack=slack)]
    answers = Sides(search.sides.bad, search.sides.bad).compare(
        search.scope,
        [each.pieces() for each in controls],
        timeout=search.timeout_for(tried),
        on_bad=[each.pieces() for each in tried],
    )
    differences = [bad.difference for _, bad in answers]
    for suspect, found, by_nudge in zip(suspects, differences[::2], differences[1::2], strict=True):
        is_float = isinstance(found.get("bad"), float) and _has_only_floats(suspect.draw)
        if is_float and not by_nudge and not factors.is_extreme(suspect.draw.choices):
            reason = f"{found['of']} now has {found['bad']:.7g} "
            reason += f"where {numbers.DOUBLE} gives {found['good']:.7g}"
            yield Judged(suspect.draw, suspect.change, Verdict.REGRESSION, reason)
        else:
            yield Judged(suspect.draw, suspect.change, Verdict.REWORDED)


def _is_absurd_on_both(suspect: Suspect) -> bool:
    """Where such a call fails, or whether it ever ends, is a matter of overflow. A crash counts."""
    if not factors.has_an_integer_at_its_limit(suspect.draw.choices):
        return False
    return all(each.outcome in ("raises", HANG) for each in suspect.change.answers)


def _is_new_derivative(change: DrawChange) -> bool:
    before = change.difference.get("good")
    return change.kind == GRADIENT and (before is False or before == "NoneType")


def _breaks_in_backward(answer: BuildAnswer) -> bool:
    """A new kernel often comes before its derivative, and says so."""
    return answer.stage == BACKWARD and not _NOT_IMPLEMENTED.search(answer.type + answer.message)


def _has_only_floats(draw: Draw) -> bool:
    """Integers wrap and divide otherwise, and a real tensor drops part of a complex gradient."""
    dtypes = (value for axis, value in draw.choices if axis.startswith(factors.DTYPE))
    return all("float" in each for each in dtypes)


def _varying(suspect: Suspect, verdict: Verdict, reason: str) -> Judged:
    return Judged(suspect.draw, replace(suspect.change, kind=VARIES), verdict, reason)
