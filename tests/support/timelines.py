"""Timelines and results in shorthand, for tests of what is said about them."""

from torchcases.model.observation import Observation
from torchcases.model.results import BuildRecord, Result, Run, Verdict

_KEYS = {
    "ok": 'outcome = "ok"',
    "warns": 'outcome = "ok"\nwarns = "it is deprecated"',
    "error": 'outcome = "raises"\ntype = "RuntimeError"\nmessage = "bad shape"',
    "reworded": 'outcome = "raises"\ntype = "RuntimeError"\nmessage = "poor shape"',
    "pitfall": 'outcome = "wrong"',
    "silent-bug": 'outcome = "wrong"\nbug = true',
    "loud-bug": 'outcome = "crash"\nbug = true',
    "reported-ok": 'outcome = "ok"\nevidence = "reported"',
    "reported-bug": 'outcome = "wrong"\nbug = true\nevidence = "reported"',
}


def timeline(text, device="cpu"):
    """From pairs such as `1.0.1 ok, 2.4.1 silent-bug`."""
    pairs = (pair.split() for pair in text.split(","))
    return "".join(f'[[{device}]]\nsince = "{since}"\n{_KEYS[what]}\n' for since, what in pairs)


def result(case, outcome, verdict, script="repro", reason="", **seen):
    observed = outcome and Observation(outcome=outcome, **seen)
    verdict = Verdict(verdict)
    return Result(case=case, script=script, observed=observed, verdict=verdict, reason=reason)


def run_of(version, *results, device="cpu", **facts):
    return Run(build=BuildRecord(version=version), device=device, results=list(results), **facts)
