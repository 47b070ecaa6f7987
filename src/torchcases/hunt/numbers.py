"""Whether two builds' numbers differ by more than rounding, and which of them is right."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from torchcases.hunt import factors
from torchcases.hunt.programs import Draw, Program, Programs
from torchcases.hunt.search import Suspect
from torchcases.model.results import Verdict

DOUBLE = "a plain call in float64"
_NUDGES = 4
_REPEATS_ON_THREADS = 40  # a race may go one way many times in a row
_STEP = 1e-6
_CLOSER = 3  # a side is right if it is so many times closer to the truth than the other
_MARGIN = 2  # on the ratio of a dtype's rounding to its tolerance
_LARGEST = {"torch.float16": 65504.0, "torch.float64": math.inf, "torch.complex128": math.inf}
_LARGEST_FLOAT = 3.39e38
# These change how a result is computed, and not what it should be.
_NEUTRAL = {
    *factors.STRIDES,
    *factors.RARE_STRIDES,
    *factors.CONTEXTS,
    factors.TWO_THREADS[1],
    *factors.RARE_CONTEXTS,
    *factors.SLOW_CONTEXTS,
} - {*factors.MAPPED}
Notes = Mapping[str, float | None]  # of each question, or None where its program failed


@dataclass(frozen=True)
class NumberVerdict:
    verdict: Verdict | None  # None for rounding
    reason: str = ""


_CONVENTION = NumberVerdict(Verdict.REWORDED, "only overflow or a convention for NaN differs")


def control_of(programs: Programs, draw: Draw) -> Program:
    """The same numbers in double precision, contiguous, and in no special context."""
    dropped = [
        axis
        for axis, value in draw.choices
        if value in _NEUTRAL
        or axis in map(factors.argument, ("out", factors.COMPILER))
        or (axis == factors.argument("dtype") and "float" in value)
    ]
    program = programs.program(draw.without(dropped))
    names = (each.name for each in program.tensors if each.is_continuous)
    return program.adjusted(*(f"{name} = widened({name})" for name in names))


def nudged(program: Program, share: float, seed: int) -> Program:
    names = (each.name for each in program.tensors)
    return program.adjusted(
        *(f"{name} = nudged({name}, {share}, {seed + 10 * at})" for at, name in enumerate(names))
    )


def _nudged_with_its_ties(program: Program, share: float, seed: int) -> Program:
    names = (each.name for each in program.tensors)
    return program.adjusted(
        *(f"{name} = nudged_with_its_ties({name}, {share}, {seed})" for name in names)
    )


def questions(programs: Programs, suspect: Suspect) -> tuple[dict[str, Program], ...]:
    """The programs for the good side and for the bad one. Each notes one number."""
    name, at = (suspect.change.difference[key] for key in ("of", "at"))
    number = f"number_at(seen, {name!r}, {at})"
    itself = programs.program(suspect.draw).adjusted(note=number)
    control = control_of(programs, suspect.draw).adjusted(note=number)
    share = factors.precision_of(suspect.draw.choices)[1]
    both = {"again": itself, "control": control}
    both |= {f"tied {seed}": _nudged_with_its_ties(itself, share, seed) for seed in range(_NUDGES)}
    good = both | {f"nudged {seed}": nudged(itself, share, seed) for seed in range(_NUDGES)}
    if factors.TWO_THREADS in suspect.draw.choices:
        good |= {f"again {number}": itself for number in range(_REPEATS_ON_THREADS)}
    if itself.reference:  # an entry's weights are among its inputs, so any randomness is its own
        for seed in range(1, _NUDGES):
            good[f"reseeded {seed}"] = itself.adjusted(f"torch.manual_seed({seed})")
    has_reference = control.reference and not factors.is_extreme(suspect.draw.choices)
    if name.endswith(".grad") and "complex" not in suspect.change.difference["dtype"]:
        operand = name.removesuffix(".grad")
        for side, step in (("left", -_STEP), ("middle", 0), ("right", _STEP)):
            shift = f"{operand} = shifted({operand}, {at}, {step})"
            good[side] = both[side] = control.adjusted(shift, note="weighted_sum(upstream)")
    elif name.startswith("result") and has_reference and not control.contexts:
        expected = f"expected_at(expected, seen, {name!r}, {at})"
        good["reference"] = control.adjusted(f"expected = {control.reference}", note=expected)
    return good, both


def is_steady(suspect: Suspect, side: str, notes: Notes) -> bool:
    """Whether that side, "good" or "bad", gave the same number again."""
    found = suspect.change.difference
    moved = max(_gap(found[side], each) for key, each in notes.items() if key.startswith("again"))
    return moved < math.inf and moved <= _gap(found["good"], found["bad"]) / 100


def is_noise(suspect: Suspect, on_good: Notes) -> bool:
    """Whether a nudge moves it too. Rounding may depend on where a tensor lies in memory."""
    gap = _gap(*(suspect.change.difference[side] for side in ("good", "bad")))
    moved = (value for key, value in on_good.items() if key.startswith("nudged"))
    return any(_gap(on_good["again"], each) > gap / 4 for each in moved)


def is_one_of_many(entry: str, suspect: Suspect, on_good: Notes, on_bad: Notes) -> bool:
    """Whether both builds may be right. A wrong factor differs from float64, and stays wrong."""
    good, bad = (suspect.change.difference[side] for side in ("good", "bad"))
    if not (factors.has_many_answers(entry, suspect.draw.choices) and math.isfinite(good - bad)):
        return False
    verdict = judged(suspect, on_good, on_bad).verdict
    return verdict is not Verdict.REGRESSION or _moves(suspect, on_bad)


def _moves(suspect: Suspect, on_bad: Notes) -> bool:
    """Whether the bad build's answer is gone after a nudge that keeps the ties."""
    good, bad = (suspect.change.difference[side] for side in ("good", "bad"))
    tied = (value for key, value in on_bad.items() if key.startswith("tied"))
    return any(_gap(bad, each) > _gap(good, bad) / 4 for each in tied)


def judged(suspect: Suspect, on_good: Notes, on_bad: Notes) -> NumberVerdict:
    found, choices = suspect.change.difference, suspect.draw.choices
    good, bad = found["good"], found["bad"]
    is_float = isinstance(good, float) and isinstance(bad, float)

    def is_near(one: float | None, other: float | None) -> bool:
        if one is None or other is None:
            return False
        if math.isfinite(good) and math.isfinite(bad):
            return _gap(one, other) <= _gap(good, bad) / 4
        return (
            _gap(one, other) <= 0.1 * (1e-3 + abs(one))
            if math.isfinite(one)
            else not _gap(one, other)
        )

    def is_right(one: float) -> bool:
        """An error that is small only beside the other build's is rounding too."""
        tolerance, share = factors.precision_of(choices)
        allowed = _MARGIN * share / tolerance * _gap(good, bad)
        return is_near(one, truth) and _gap(one, truth) <= allowed

    truth, witness = _truth(on_good, on_bad, is_near(on_good["control"], on_bad["control"]))
    if not (math.isfinite(good) and math.isfinite(bad)):
        overflows = truth is not None and not abs(truth) < _LARGEST.get(
            found["dtype"], _LARGEST_FLOAT
        )
        if is_float and not overflows and _is_new_overflow(suspect, on_good):
            return NumberVerdict(Verdict.CHANGED, "it now overflows on the way to a finite answer")
        if factors.is_extreme(choices) or overflows or math.isfinite(good) == math.isfinite(bad):
            return _CONVENTION
    if factors.has_an_integer_at_its_limit(choices):  # it overflows in float64 too
        return _CONVENTION
    # An address that is read as a double is subnormal. Unset stack memory often holds one, and
    # forks share it, so the build does not seem to vary.
    if factors.is_extreme(choices) and 0 < abs(on_good["control"] or 0) < sys.float_info.min:
        return NumberVerdict(Verdict.REWORDED, "the good build seems to return unset memory")
    reseeded = (value for key, value in on_good.items() if key.startswith("reseeded"))
    if any(each is not None and not is_near(good, each) for each in reseeded):
        return NumberVerdict(Verdict.CHANGED, "it draws other random numbers")
    moved = [value for key, value in on_good.items() if key.startswith("nudged")]
    if not all(is_near(good, each) for each in moved):
        # A rule for a kink holds in double precision, and under a nudge that stays on the kink.
        # Rounding that has only two outcomes passes one such trial by chance.
        is_rule = all(
            is_near(own, value)
            for own, notes in ((good, on_good), (bad, on_bad))
            for key, value in notes.items()
            if key.startswith(("control", "tied"))
        )
        is_double = factors.precision_of(choices)[0] < 1e-4
        if not is_rule or is_double or not is_float:
            return NumberVerdict(None)
        if factors.is_extreme(choices):
            return _CONVENTION
        if math.isfinite(good) and math.isfinite(bad):
            return NumberVerdict(Verdict.CHANGED, "the answer jumps there, as at a kink or a tie")
    # Huge operands magnify rounding, and one build's may cancel exactly where the other's does not.
    if factors.is_extreme(choices) and math.isfinite(good - bad) and _moves(suspect, on_bad):
        return NumberVerdict(None)
    if is_right(good) and _gap(bad, truth) > _CLOSER * _gap(good, truth):
        return NumberVerdict(Verdict.REGRESSION, f"{witness} gives {truth:.7g}")
    if is_right(bad) and _gap(good, truth) > _CLOSER * _gap(bad, truth):
        return NumberVerdict(Verdict.RESOLVED, f"{witness} gives {truth:.7g}")
    if math.isfinite(good) != math.isfinite(bad):
        verdict = Verdict.REGRESSION if math.isfinite(good) else Verdict.RESOLVED
        return NumberVerdict(verdict, "its inputs are ordinary numbers")
    if not is_float and (factors.is_extreme(choices) or witness == DOUBLE):
        return _CONVENTION
    if witness == DOUBLE:  # both are far from it
        return NumberVerdict(None)
    if factors.is_extreme(choices):
        return _CONVENTION
    return NumberVerdict(Verdict.CHANGED, "nothing tells which is right")


def _is_new_overflow(suspect: Suspect, on_good: Notes) -> bool:
    """The operands are far apart in size, and the good build's answer is nowhere near overflow."""
    choices = suspect.draw.choices
    others = tuple(each for each in choices if each not in factors.FAR_APART)
    if others == choices or factors.is_extreme(others):
        return False
    steady = (value for key, value in on_good.items() if key.startswith(("nudged", "again")))
    return all(each is not None and abs(each) < _LARGEST_FLOAT / 1e3 for each in steady)


def _truth(on_good: Notes, on_bad: Notes, controls_agree: bool) -> tuple[float | None, str]:
    if controls_agree:
        return on_good["control"], DOUBLE
    slope, on_other = _slope(on_good), _slope(on_bad)
    # Where the function itself has changed, each build's gradient may be right for its own.
    if slope is not None and (on_other is None or _are_one_slope(slope, on_other)):
        return slope, "a finite difference"
    return on_good.get("reference"), "the reference"


def _slope(notes: Notes) -> float | None:
    """None at a kink."""
    left, middle, right = (notes.get(side) for side in ("left", "middle", "right"))
    if left is None or middle is None or right is None:
        return None
    slopes = (middle - left) / _STEP, (right - middle) / _STEP
    return sum(slopes) / 2 if _are_one_slope(*slopes) else None


def _are_one_slope(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-2, abs_tol=1e-4)


def _gap(one: float | None, other: float | None) -> float:
    if one is None or other is None:
        return math.inf
    if one == other or (math.isnan(one) and math.isnan(other)):
        return 0
    return abs(one - other) if math.isfinite(one - other) else math.inf
