"""The course of the whole program on two builds: its losses, and what it prints.

Only some of its calls are kept, so this is what shows that the rest hide nothing.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from torchcases.compare.recording import site_of
from torchcases.compare.results import LOSS, OUTPUT, NotCompared, ProgramDifference
from torchcases.compare.runs import BuildRuns, Losses, losses_of
from torchcases.printout.compare import Comparer, Difference, Printout, describe_differences
from torchcases.printout.sampling import confirm
from torchcases.printout.tokens import Tolerance

_ROUNDING, _ROUNDING_OF_HALVES = 1e-4, 2e-2  # shares of a loss
_SMALLEST_SCALE = 1e-3  # of the largest loss, below which one counts as zero
_NUDGES = (2**-20, -(2**-18), 2**-17)  # each is too small to matter, but for the rounding
_AS_FAR = 0.1
_WHOLE_RUN = "the course of the whole run"


def departure(one: Losses, other: Losses, share: float) -> int | None:
    """The first step at which they differ by more than that share."""
    largest = 0.0
    for step in sorted(one.keys() & other.keys()):
        a, b = one[step], other[step]
        largest = max(largest, abs(a)) if math.isfinite(a) else largest
        least = share * _SMALLEST_SCALE * largest
        if repr(a) != repr(b) and not math.isclose(a, b, rel_tol=share, abs_tol=least):
            return step
    return None


@dataclass
class Course:
    good: BuildRuns
    bad: BuildRuns

    @cached_property
    def _share(self) -> float:
        calls = (each.kept for each in self.good.watched.calls)
        texts = (f"{each['context']} {[x['dtype'] for x in each['tensors']]}" for each in calls)
        return _ROUNDING_OF_HALVES if any("float16" in each for each in texts) else _ROUNDING

    @property
    def _tolerance(self) -> Tolerance:
        return Tolerance(rtol=max(self._share, 1e-3), atol=self._share / 10)

    @cached_property
    def step_of_departure(self) -> int | None:
        return departure(self.good.losses, self.bad.losses, self._share)

    def unsteadiness(self) -> NotCompared | None:
        for runs in (self.good, self.bad):
            for again in runs.plain[1:]:
                if step := departure(runs.losses, losses_of(again), self._share):
                    reason = (
                        f"two runs on {runs.label} have another loss at step {step}. "
                        "Seed all that is random, and keep threads and processes in one order"
                    )
                    return NotCompared(what=_WHOLE_RUN, reason=reason)
        return None

    def effect_of_watching(self, *, prints_results: bool) -> NotCompared | None:
        runs, watched = self.good, self.good.watched.run
        same_tests = set(watched.seen.passed_tests) == set(runs.seen.passed_tests)
        if watched.seen.outcome != runs.seen.outcome or not same_tests:
            effect = f"it ends in another way: {watched.seen.fault or watched.seen.describe()}"
        elif step := departure(runs.losses, losses_of(watched), _ROUNDING / 100):
            effect = f"its loss at step {step} is another"
        elif prints_results and not runs.losses and self._prints_otherwise(watched.seen.stdout):
            effect = "it prints something else"
        else:
            return None
        reason = f"when it is watched on {runs.label}, {effect}"
        return NotCompared(what="the program as it runs unwatched", reason=reason)

    def _prints_otherwise(self, text: str) -> bool:
        own = self.good.printout(self._tolerance)
        watched = Printout(text, self._tolerance, own.versions)
        return bool(self._confirmed(own, watched, [(self.good, own)]))

    def is_rounding_that_grows(self) -> bool:
        """Whether the good build departs from itself about as soon, once it rounds otherwise."""
        step = self.step_of_departure
        assert step
        if step == min(self.good.losses):
            return False
        for nudge in _NUDGES:
            own = departure(self.good.losses, self.good.run_nudged(nudge), _AS_FAR * self._share)
            if own and own <= 2 * step:
                return True
        return False

    def describe_departure(self) -> str:
        step = self.step_of_departure
        assert step
        both = (f"{runs.losses[step]:.7g} on {runs.label}" for runs in (self.good, self.bad))
        return f"The losses part at step {step}: {', and '.join(both)}."

    def loss_difference(self) -> ProgramDifference | None:
        counts = [runs.usages[0]["steps"] for runs in (self.good, self.bad)]
        if step := self.step_of_departure:
            good, bad = (f"{r.losses[step]:.7g} at step {step}" for r in (self.good, self.bad))
            return self._unexplained(LOSS, good, bad)
        if counts[0] != counts[1]:
            return self._unexplained(LOSS, *(f"{each} steps" for each in counts))
        return None

    def output_difference(self) -> ProgramDifference | None:
        printouts = [(runs, runs.printout(self._tolerance)) for runs in (self.good, self.bad)]
        if not (lines := self._confirmed(printouts[0][1], printouts[1][1], printouts)):
            return None
        shown = describe_differences(lines[:1])
        good, bad = (next((e[2:] for e in shown if e[0] == sign), "nothing") for sign in "-+")
        return self._unexplained(OUTPUT, good, bad)

    def _confirmed(
        self, before: Printout, after: Printout, to_repeat: Sequence[tuple[BuildRuns, Printout]]
    ) -> list[Difference]:
        def differences() -> list[Difference]:
            return Comparer([before, after], self._tolerance).differences(before, after)

        for runs, printout in to_repeat:
            if differences():
                confirm(runs.runner, runs.script, printout)
        return differences()

    def _unexplained(self, change: str, good: str, bad: str) -> ProgramDifference:
        reason = "No compared call differs for the same inputs."
        found = ProgramDifference(id=change, api="", change=change, good=good, bad=bad)
        on_bad = {site_of(e["api"], e["place"]): e for e in reversed(self.bad.watched.seen)}
        is_close = partial(math.isclose, rel_tol=10 * self._share, abs_tol=1e-6)
        for seen in self.good.watched.seen:
            other = on_bad.pop(site_of(seen["api"], seen["place"]), seen)
            if not all(map(is_close, seen["digests"], other["digests"])):
                found.api = seen["api"]
                found.put_at(seen["place"])
                reason += " This is the first that gets other inputs, so look at what makes them."
                break
        found.reason = f"{reason} Python, numpy, a package or a loaded file may be the cause."
        return found
