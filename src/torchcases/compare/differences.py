"""From the verdicts on single calls to one difference for each line, with its script."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from torchcases.compare.judging import CallVerdict, Replayer
from torchcases.compare.results import ProgramDifference
from torchcases.compare.scripts import script_for, script_with_data
from torchcases.compare.standins import without_data
from torchcases.hunt.changes import GRADIENT, INPUT, NUMBER, VALUE

_MOST_TRIED = 3  # calls of one kind, for a script
_OWN_DATA = "Only your own tensors show it. Add --out DIR for a script that has them."


def differences_of(
    replayer: Replayer, verdicts: Sequence[CallVerdict], out: Path | None
) -> Iterator[ProgramDifference]:
    """In the order in which the program first makes each kind of call."""
    kinds: dict[str, list[CallVerdict]] = {}
    for verdict in verdicts:
        if verdict.change:
            kinds.setdefault(f"{_change(verdict)}-{_api(verdict)}", []).append(verdict)
    for name, same in kinds.items():
        shown, script, remark = _example(replayer, same[:_MOST_TRIED], out and out / f"{name}.py")
        good, bad = _answers(shown, is_of_user=shown in same)
        reason = " ".join(filter(None, [_what_differs(shown), shown.remark, remark]))
        by_line: dict[tuple[str, int, str], CallVerdict] = {}
        for verdict in same:
            by_line.setdefault(verdict.replayed.call.line, verdict)
        for verdict in by_line.values():
            found = ProgramDifference(
                id=name,
                api=_api(verdict),
                change=_change(verdict),
                good=good,
                bad=bad,
                reason=reason,
                operands=_operands(verdict),
                script=script or None,
            )
            found.put_at(verdict.replayed.call.kept["place"])
            yield found


def _example(
    replayer: Replayer, same: Sequence[CallVerdict], path: Path | None
) -> tuple[CallVerdict, str, str]:
    """The call to show, its script, and a remark on that."""
    for verdict in same:
        made_up = without_data(replayer, verdict)
        if made_up and (script := script_for(replayer, made_up)):
            return made_up, script, ""
    if path is None:
        return same[0], "", _OWN_DATA
    if script := script_with_data(replayer, same[0], path):
        return same[0], script, "Only your own tensors show it, so they lie beside its script."
    return same[0], "", "No script shows it in a fresh interpreter."


def _api(verdict: CallVerdict) -> str:
    return verdict.replayed.call.kept["api"]


def _is_of_next_draw(verdict: CallVerdict) -> bool:
    assert verdict.change
    return verdict.change.difference.get("of") in verdict.replayed.call.kept["next_draws"]


def _change(verdict: CallVerdict) -> str:
    assert verdict.change
    is_a_step = verdict.replayed.expression.startswith("updates_of")
    if _is_of_next_draw(verdict) or (is_a_step and verdict.change.kind == INPUT):
        return VALUE
    return verdict.change.kind


def _what_differs(verdict: CallVerdict) -> str:
    assert verdict.change
    kept, name = verdict.replayed.call.kept, verdict.change.difference.get("of", "")
    if _is_of_next_draw(verdict):
        return "It leaves the random stream at another place, so later draws differ."
    if not name or verdict.change.fact != NUMBER:
        return ""
    if verdict.change.kind == GRADIENT:
        return f"The gradient of `{name.removesuffix('.grad')}` differs."
    if kept["expression"].startswith(("updates_of", "rates_of")):
        return "Its steps differ."
    if verdict.change.kind == INPUT:
        return f"It leaves other values in `{name}`."
    if kept["expression"].endswith(".state_dict()"):
        return "It starts with other weights for one seed."
    return (
        "It draws random numbers, and one seed gives another result." if kept["next_draws"] else ""
    )


def _answers(verdict: CallVerdict, *, is_of_user: bool) -> tuple[str, str]:
    """Numbers that come from the user's tensors are not shown."""
    change = verdict.change
    assert change
    if not (is_of_user and change.fact == NUMBER):
        return change.good, change.bad
    good, bad = change.difference["good"], change.difference["bad"]
    if not math.isfinite(good - bad):
        good, bad = ("a finite number" if math.isfinite(e) else str(e) for e in (good, bad))
        return good, bad
    return "a number", f"one that is {abs(good - bad) / max(abs(good), abs(bad)):.1%} off"


def _operands(verdict: CallVerdict) -> list[str]:
    return [
        f"{each['name']}: {each['dtype'].removeprefix('torch.')}{each['shape']} on {each['device']}"
        for each in verdict.replayed.call.kept["tensors"]
    ]
