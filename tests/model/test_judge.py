import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import ROOT
from tests.model.strategies import LISTED, case_with, entry_for, observations, timelines
from torchcases.model.case import OUTCOMES
from torchcases.model.expectation import Expectation, expect
from torchcases.model.judge import judge
from torchcases.model.observation import Observation
from torchcases.model.results import Verdict
from torchcases.model.timeline import Expected

ERROR = Expected(outcomes=("raises",), type="RuntimeError", message="bad dtype", at="backward()")
RAISED = Observation(
    outcome="raises", type="RuntimeError", message="a bad\n  dtype here", at=("loss.backward()",)
)
GARBAGE = Expected(outcomes=("wrong",), bug=True)


def documented_table():
    text = (ROOT / "docs" / "verdicts.md").read_text()
    rows = re.findall(r"^\| `(ok|raises|wrong|crash|hang)`(, a bug)? \|(.*)\|$", text, re.M)
    assert len(rows) == 2 * len(OUTCOMES) - 1
    return {
        (expected, bool(bug), observed): verdict.strip()
        for expected, bug, cells in rows
        for observed, verdict in zip(OUTCOMES, cells.split("|"), strict=True)
    }


@pytest.mark.parametrize(("key", "verdict"), documented_table().items())
@given(data=st.data())
def test_the_documented_table_holds(key, verdict, data):
    expected, bug, observed = key
    seen = replace(data.draw(observations()), outcome=observed)
    entry = entry_for(replace(seen, outcome=expected), LISTED[0], bug)
    entry = entry if expected == observed else replace(entry, type="", message="", at="")
    assert judge(Expectation(entry), seen).verdict == verdict


def newest(entries, device="cpu"):
    return expect(case_with(entries), "repro", LISTED[-1], device)


@given(timelines(), observations())
def test_a_strict_run_passes_exactly_when_the_entry_describes_it(entries, seen):
    last = entries[-1]
    described = entry_for(seen, last.since, last.bug) == last
    assert judge(newest(entries), seen).verdict.fails(strict=True) != described


@given(timelines(), observations())
def test_an_old_bug_that_returns_always_fails_the_run(entries, seen):
    returned = any(old.bug and entry_for(seen, old.since, True) == old for old in entries[:-1])
    still_there = entry_for(seen, entries[-1].since, entries[-1].bug) == entries[-1]
    if returned and not still_there:
        assert judge(newest(entries), seen).verdict is Verdict.REGRESSION


@given(timelines(), observations())
def test_a_borrowed_timeline_judges_the_kind_alone_and_forgives_a_missing_bug(entries, seen):
    last = entries[-1]
    passes = seen.outcome in last.outcomes or (last.bug and seen.outcome == "ok")
    assert judge(newest(entries, "cuda"), seen).verdict.fails(strict=True) != passes


@given(timelines(), observations())
def test_a_fault_is_never_blamed_on_torch(entries, seen):
    seen = replace(seen, fault="out of memory", message="out of memory")
    assert judge(newest(entries), seen).verdict is Verdict.BROKEN_CASE


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, "as-expected"),
        ({"type": "NotImplementedError", "bases": ("RuntimeError",)}, "as-expected"),
        ({"message": "new words"}, "reworded"),
        ({"type": "TypeError"}, "changed"),
        ({"at": ("model(x)",)}, "changed"),
        ({"message": "new words", "at": ("model(x)",)}, "changed"),
    ],
)
def test_an_error_is_judged_by_type_words_and_line(change, verdict):
    assert judge(Expectation(ERROR), replace(RAISED, **change)).verdict == verdict


def test_other_words_cannot_pass_as_a_rewording_without_a_line_to_compare():
    seen = replace(RAISED, message="new words")
    assert judge(Expectation(replace(ERROR, at="")), seen).verdict is Verdict.CHANGED


def test_losing_a_declared_warning_is_a_regression_and_gaining_one_is_nothing():
    warned = Observation(outcome="wrong", warnings=("UserWarning: sizes differ",))
    declared = Expectation(Expected(outcomes=("wrong",), warns="sizes differ"))
    assert judge(declared, warned).verdict is Verdict.AS_EXPECTED
    assert judge(declared, replace(warned, warnings=())).verdict is Verdict.REGRESSION
    assert judge(Expectation(Expected(outcomes=("wrong",))), warned).verdict is Verdict.AS_EXPECTED


def test_garbage_that_gives_way_to_the_known_refusal_is_resolved():
    assert judge(Expectation(GARBAGE, later=(ERROR,)), RAISED).verdict is Verdict.RESOLVED


BREAKDOWNS = [
    'false INTERNAL ASSERT FAILED at "RNN.cpp":12, please report a bug to PyTorch.',
    "CUDA error: an illegal memory access was encountered",
    "CUDA error: misaligned address",
    "CUDA error: device-side assert triggered",
    "cuDNN error: CUDNN_STATUS_BAD_PARAM",
    "CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling cublasSgemm",
    "HIP error: an illegal memory access was encountered",
]


@pytest.mark.parametrize("message", BREAKDOWNS)
@pytest.mark.parametrize("loose", [False, True])
def test_a_breakdown_never_passes_for_a_clean_error(message, loose):
    seen = replace(RAISED, message=message)
    assert judge(Expectation(ERROR, loose=loose), seen).verdict is Verdict.REGRESSION


@pytest.mark.parametrize("message", BREAKDOWNS)
def test_an_entry_may_expect_the_breakdown_that_it_quotes(message):
    expectation = Expectation(replace(ERROR, message=message), loose=True)
    assert judge(expectation, replace(RAISED, message=message)).verdict is Verdict.AS_EXPECTED


def test_a_device_side_assert_that_is_due_excuses_no_memory_fault():
    expectation = Expectation(replace(ERROR, message="device-side assert triggered"), loose=True)
    assert judge(expectation, replace(RAISED, message=BREAKDOWNS[1])).verdict is Verdict.REGRESSION
