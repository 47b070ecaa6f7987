"""Observe and judge a case's script, until the verdict is sure."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

from torchcases.engine.certainty import HEAPS, VerdictCounts, describe_heap, repeats
from torchcases.engine.needs import lack_of
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.model.case import Case
from torchcases.model.expectation import Expectation, Skip, expect
from torchcases.model.judge import Judgement, contains, judge, matches
from torchcases.model.observation import Observation
from torchcases.model.results import Result, Verdict


def check_all(
    runner: Runner, wanted: Sequence[tuple[Case, str]], *, as_nightly: bool = False, repeat: int = 1
) -> list[Future[Result]]:
    """A future result for each case and script name, in order."""
    checks: list[_Check | Result] = []
    for case, which in wanted:
        plan = _plan(runner, case, which, as_nightly)
        if isinstance(plan, Skip):
            skipped = Result(case=case.name, script=which, verdict=Verdict.SKIPPED)
            checks.append(replace(skipped, reason=plan.reason, skip=plan.kind))
        else:
            checks.append(_Check(runner, case, which, plan, as_nightly))
    for _ in range(repeat - 1):
        list(runner.map(VerdictCounts.sample, [c.counts for c in checks if isinstance(c, _Check)]))
        runner.restart()
    return [runner.submit(_finish, check) for check in checks]


def _finish(check: "_Check | Result") -> Result:
    return check if isinstance(check, Result) else check.finish()


def _plan(runner: Runner, case: Case, which: str, as_nightly: bool) -> Expectation | Skip:
    if runner.unusable:
        return Skip(runner.unusable, "kernels")
    device = runner.condition.device.name
    how = {"as_nightly": as_nightly, "mid_cycle": runner.probed.mid_cycle}
    plan = expect(case, which, runner.version, device, **how)
    return plan if isinstance(plan, Skip) else lack_of(runner, case) or plan


class _Check:
    def __init__(
        self, runner: Runner, case: Case, which: str, plan: Expectation, as_nightly: bool
    ) -> None:
        self.runner, self.case, self.which, self.as_nightly = runner, case, which, as_nightly
        # A new symptom is weighed last: one that varies from run to run does not make it flaky.
        self.plan, self.symptoms = replace(plan, symptoms=()), plan.symptoms
        self.script = Script.of(case, which)
        self.fix = None if case.is_guard else Script.of(case, "fixed")
        if as_nightly:
            self.script = replace(self.script, preload=())
        self.counts = VerdictCounts(runner, self.script, lambda seen: self._judge(seen).verdict)

    def finish(self) -> Result:
        digest = self.case.digest(self.which)
        self.counts.sample()
        note = self.counts.confirm()
        if self._could_hide_a_bug():
            note = self._try_other_heaps() or note
        seen = self.counts.seen
        # Of several, show the one that a reader has to act on.
        observed = seen[max(seen, key=lambda verdict: verdict.fails(strict=True))][0]
        judgement = self._judge(observed)
        if self.counts.disagrees and not self._is_erratic_bug():
            ways = (f"{n} times {each.describe(60)}" for each, n in seen.values())
            judgement = Judgement(Verdict.FLAKY, f"repeats disagree: {'; '.join(ways)}")
        elif not self.counts.is_surprising:
            judgement = self._new_symptom(observed) or judgement
        return Result(
            case=self.case.name,
            script=self.which,
            observed=observed,
            verdict=judgement.verdict,
            reason=judgement.reason,
            expected=self.plan.describe(),
            loose=self.plan.loose,
            unmeasured=self.plan.unmeasured,
            note=note,
            digest=digest,
        )

    def _judge(self, seen: Observation) -> Judgement:
        """If the declared warning is missing, the fix shows which of the others are incidental."""
        warns = self.plan.current.warns
        missing = seen.warnings and not any(contains(text, warns) for text in seen.warnings)
        if warns and missing and self.fix and self.plan.incidental is None:
            self.plan = replace(self.plan, incidental=self.runner.observe(self.fix).warnings)
        return judge(self.plan, seen)

    def _new_symptom(self, observed: Observation) -> Judgement | None:
        plan = replace(self.plan, symptoms=self.symptoms)
        judgement = judge(plan, observed)
        if judgement.verdict is not Verdict.REWORDED:
            return None
        again = (judge(plan, seen).verdict for seen in repeats(self.runner, self.script))
        return judgement if any(verdict is Verdict.REWORDED for verdict in again) else None

    def _try_other_heaps(self) -> str:
        """Look for the old bug alone: any other trouble may be the allocator's doing."""
        for heap in HEAPS:
            seen = self.runner.observe(replace(self.script, default_env=heap), fresh=True)
            if (
                self._judge(seen).verdict is Verdict.REGRESSION
                and any(matches(old, seen) for old in self.plan.erratic_bugs)
                and self._fix_passes_with(heap)
            ):
                self.counts.count(seen)
                return f"it hides on some runs, and showed with {describe_heap(heap)}"
        return ""

    def _fix_passes_with(self, heap: tuple[tuple[str, str], ...]) -> bool:
        if self.fix is None:
            return True
        return self.runner.observe(replace(self.fix, default_env=heap), fresh=True).outcome == "ok"

    def _could_hide_a_bug(self) -> bool:
        """On a build that nobody measured, a pass may be an old bug on one of its lucky runs."""
        if not self._is_erratic_bug() or self.counts.is_surprising:
            return False
        runner = self.runner
        measured = runner.version in self.case.matrix.listed(runner.device)
        return self.as_nightly or runner.probed.mid_cycle or not measured

    def _is_erratic_bug(self) -> bool:
        runs = [observation for observation, _ in self.counts.seen.values()]
        return any(all(matches(old, run) for run in runs) for old in self.plan.erratic_bugs)
