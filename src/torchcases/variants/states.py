"""What a variant did, in the words of its timeline, and the verdict on that."""

from collections.abc import Collection

from torchcases.model.judge import Judgement
from torchcases.model.messages import DEVICE_SIDE_ASSERT, breakdown_in, lacks_a_kernel
from torchcases.model.observation import Observation
from torchcases.model.results import Verdict
from torchcases.variants.template import BACKWARD, FORWARD, REFERENCE

OK = "ok"
REFUSES = "refuses"
UNCHECKED = "unchecked"  # torch answered, but the reference has no answer
ABSENT = "absent"  # the fix has not passed on any release so far
_RAISES = ("raises", "raises in backward")
WRONG = frozenset({"wrong", "wrong gradient"})
FAILURES = frozenset({*WRONG, *_RAISES, "breaks down", "crash", "hang"})
STATES = FAILURES | {OK, REFUSES, UNCHECKED, ABSENT}


def state_of(seen: Observation, *, may_refuse: bool) -> str:
    if seen.outcome == "wrong" and seen.stage == BACKWARD:
        return "wrong gradient"
    if seen.outcome != "raises":
        return seen.outcome
    if breakdown_in(seen.message):
        return "breaks down"
    if seen.stage == BACKWARD:
        return "raises in backward"
    if seen.stage == REFERENCE:
        return UNCHECKED
    return "raises" if seen.stage == FORWARD and not may_refuse else REFUSES


def judge_state(
    expected: Collection[str], state: str, *, control_passes: bool, as_recorded: bool
) -> Judgement:
    """`as_recorded`: the same kernels run as when it was recorded, so a failure must recur."""
    if state in expected:
        return Judgement(Verdict.KNOWN_BUG if state in FAILURES else Verdict.AS_EXPECTED)
    was_failing = not FAILURES.isdisjoint(expected)
    if was_failing and state in FAILURES:
        return Judgement(Verdict.CHANGED, "it fails in another way")
    if was_failing and state == REFUSES and not control_passes:
        return Judgement(
            Verdict.REGRESSION, "its fix no longer runs either, so its API may be gone"
        )
    if was_failing and not as_recorded:
        return Judgement(Verdict.AS_EXPECTED, "its known failure does not show with these kernels")
    if was_failing:
        return Judgement(Verdict.RESOLVED, "a known failure is gone: record it")
    if OK not in expected:
        if state in FAILURES:
            return Judgement(Verdict.REGRESSION, f"it was no failure, and is now: {state}")
        return Judgement(Verdict.REWORDED, f"it is now: {state}")
    if state == REFUSES and control_passes:
        return Judgement(Verdict.CHANGED, "it has started to refuse")
    if state == UNCHECKED:
        return Judgement(Verdict.BROKEN_CASE, "its reference no longer works")
    return Judgement(Verdict.REGRESSION, "it used to work")


def judge_borrowed(
    on_cpu: Collection[str], state: str, seen: Observation, *, control_passes: bool
) -> Judgement:
    """For a GPU on which it has not been measured."""
    if state in (OK, UNCHECKED):
        return Judgement(Verdict.AS_EXPECTED)
    if state in on_cpu:
        return Judgement(Verdict.KNOWN_BUG if state in FAILURES else Verdict.AS_EXPECTED)
    is_error = state in (REFUSES, *_RAISES)
    if is_error and lacks_a_kernel(seen.message):
        return Judgement(Verdict.SKIPPED, "torch has no kernel for it on this device")
    if OK in on_cpu and state == REFUSES and control_passes:
        return Judgement(Verdict.CHANGED, "it refuses here, and works on the CPU")
    if OK not in on_cpu:
        # A kernel on a GPU has no other way to refuse invalid data than an assert.
        is_invalid = REFUSES in on_cpu or UNCHECKED in on_cpu
        is_assert = breakdown_in(seen.message) == DEVICE_SIDE_ASSERT
        if state == REFUSES or (is_invalid and is_assert):
            return Judgement(Verdict.AS_EXPECTED)
    if FAILURES.isdisjoint(on_cpu):
        return Judgement(Verdict.REGRESSION, "it fails here, and not on the CPU")
    if state in WRONG and not WRONG.isdisjoint(on_cpu):  # one fault can show in either stage
        return Judgement(Verdict.KNOWN_BUG)
    return Judgement(Verdict.CHANGED, "it fails here in another way than on the CPU")


def is_missing_api(seen: Observation) -> bool:
    return seen.type in ("AttributeError", "ModuleNotFoundError")
