"""Results of made-up nights."""

from tests.support.wheel_index import commit, night
from torchcases.model.observation import Observation
from torchcases.model.results import BuildRecord, Result, Results, Run, Verdict


def result(case, verdict, message="it differs"):
    verdict = Verdict(verdict)
    if verdict is Verdict.SKIPPED:
        return Result(case=case, script="repro", verdict=verdict, reason="the case needs MKL")
    seen = Observation(outcome="ok")
    if verdict is not Verdict.AS_EXPECTED:
        seen = Observation(outcome="raises", type="Error", message=message, traceback=message)
    facts = {"observed": seen, "verdict": verdict, "reason": "it used to work", "expected": "ok"}
    return Result(case=case, script="repro", **facts)


def run(age, device="cpu", *, error="", message="it differs", **verdicts):
    """A nightly of that age in days, or a release if `age` is its version."""
    version, label = (age, age) if isinstance(age, str) else (night(age), "nightly")
    build = BuildRecord(version=version, commit=commit(version), python="3.12.1")
    results = [result(case, verdict, message) for case, verdict in verdicts.items()]
    return Run(build=build, device=device, label=label, results=results, error=error)


def save(path, *runs):
    Results(runs=list(runs)).write(path)
    return path
