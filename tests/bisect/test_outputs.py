"""The rules of `bisect --output`, on builds whose output is given."""

from itertools import count
from pathlib import Path
from types import SimpleNamespace

from torchcases.bisect.outputs import BisectedOutputs
from torchcases.engine.settings import Script
from torchcases.model.observation import Observation
from torchcases.model.results import BuildRecord
from torchcases.model.versions import parse_version
from torchcases.printout.tokens import Tolerance

GOOD, MIDDLE, BAD = map(parse_version, ("2.4.1", "2.5.1", "2.6.0"))


def runner_that_prints(text_of_run):
    runs = (Observation(outcome="ok", stdout=text_of_run(run)) for run in count())
    return SimpleNamespace(observe=lambda *_, **__: next(runs), record=BuildRecord(version="2.4.1"))


def tried(printed, tolerance=None):
    """`printed(minor, run)` is what the script prints."""
    outputs = BisectedOutputs(Script(Path("a.py")), tolerance or Tolerance(), GOOD, BAD)
    for version in (GOOD, MIDDLE, BAD):
        runner = runner_that_prints(lambda run, v=version: printed(v.release[1], run))
        outputs.add(version, runner, runner.observe())
        outputs.confirm(version, runner)
    return outputs


def test_a_drift_is_named_as_one():
    outputs = tried(lambda minor, _: f"{100 + minor * 0.6:.1f}", Tolerance(atol=1))
    assert not outputs.is_bad(MIDDLE)
    drift, *difference = outputs.describe(MIDDLE, BAD)
    assert drift.startswith("The output drifts: 2.6.0 is within the tolerance of 2.5.1")
    assert difference == ["output, from 2.4.1 (-) to 2.6.0 (+):", "  - 102.4", "  + 103.6"]


def test_a_line_that_changed_and_changed_back_is_passed_over():
    outputs = tried(lambda minor, _: f"{minor == 5}\n{minor == 6}")
    assert not outputs.is_bad(MIDDLE)
    assert outputs.is_bad(BAD)


def test_a_second_change_is_pointed_at():
    lines = list(tried(lambda minor, _: str(minor)).describe(GOOD, MIDDLE))
    assert lines[-1] == "2.6.0 prints something else again. To find that change, use --good 2.5.1."


def test_nothing_is_compared_if_each_run_shows_another_place_to_vary():
    outputs = tried(lambda minor, run: str([0 if place < run else minor for place in range(20)]))
    assert not outputs.is_bad(BAD)
    assert outputs.varies
